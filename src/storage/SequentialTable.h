#pragma once

#include "storage/Table.h"

namespace millrace {

/// A table whose rows may have an order of their own, as the lines of a file do.
class SequentialTable : public Table {
public:
    using Table::Table;

    /// The same table, whose scans give every chunk a ChunkOrder. Null if it has no order that is cheap to keep.
    virtual TablePtr numbered() const = 0;
};

}  // namespace millrace
