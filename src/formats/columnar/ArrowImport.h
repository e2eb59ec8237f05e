#pragma once

#include "formats/columnar/ArrowAbi.h"
#include "formats/columnar/ColumnarFile.h"

namespace millrace {

/// Copies the arrays of one field of the Arrow C data interface into columns. Thread-safe.
class ArrowImporter {
public:
    explicit ArrowImporter(const ArrowSchema& field);

    const StoredColumn& column() const { return column_; }

    /// Rows of an array of that field. The interface gives no sizes of buffers, so the caller vouches that they suit
    /// the array's length and its first and last offset. All else is checked here.
    ColumnPtr read(const std::shared_ptr<const ArrowArray>& array, size_t begin, size_t count) const;

    struct Node;

private:
    StoredColumn column_;
    std::shared_ptr<const Node> root_;
};

}  // namespace millrace
