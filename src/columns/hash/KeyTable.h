#pragma once

#include "columns/Column.h"
#include "types/DataType.h"

namespace millrace {

/// Numbers distinct keys from 0, in the order in which they first come. A key is a row of some columns, of any types
/// and in any encoding; with no columns, all rows have one key. NULL equals NULL, and floats are equal if their bits
/// are. A column need not be Nullable where its type is.
class KeyTable {
public:
    static constexpr UInt32 kAbsent = ~UInt32{0};

    explicit KeyTable(const DataTypes& types);
    KeyTable(KeyTable&& other) noexcept;
    KeyTable& operator=(KeyTable&& other) noexcept;
    ~KeyTable();

    size_t size() const;
    size_t byteSize() const;
    /// About the most that a table takes while it is filled with flat columns of this size.
    static size_t bytesToHold(size_t rows, size_t bytes) { return (32 * rows) + (2 * bytes); }
    /// Forgets all keys, and keeps the memory.
    void clear();

    /// Adds the keys that are new, and returns each row's id. Valid until the table next changes.
    Rows insert(const Columns& keys, size_t rows);
    /// For each id that the last insert() added, the first row that had it. They ascend.
    Rows newRows() const;

    /// Each row's id, or kAbsent. Many threads may call it at once.
    PodVector<UInt32> find(const Columns& keys, size_t rows) const;

    /// The keys that have these ids, as flat columns.
    Columns keys(Rows ids) const;
    Columns allKeys() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

/// A well-mixed hash for each row of some columns, the same for keys that a KeyTable holds equal, whatever their
/// encodings. Stored sketches depend on its values.
PodVector<UInt64> hashRows(const Columns& columns, size_t rows);

}  // namespace millrace
