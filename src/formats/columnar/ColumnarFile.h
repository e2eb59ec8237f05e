#pragma once

#include "formats/FormatRegistry.h"

namespace millrace {

/// A column as a file stores it.
struct StoredColumn {
    std::string name;
    /// A structure that may be absent is a Nullable Tuple.
    DataType type;
    /// If it cannot be read, what its type is called in the format.
    std::string unsupported;
};

/// An InputPiece in the file's own terms: columns have their stored positions and types, and each is asked for at most
/// once in a batch.
class StoredPiece {
public:
    virtual ~StoredPiece() = default;

    virtual ValueRange range(size_t /*column*/) { return {}; }
    virtual size_t nextBatch(size_t limit) = 0;
    virtual ValueRange batchRange(size_t /*column*/) { return {}; }
    virtual ColumnPtr column(size_t column) = 0;
};

/// An open input of a format that stores named, typed columns.
class ColumnarFile {
public:
    virtual ~ColumnarFile() = default;

    virtual std::vector<StoredColumn> columns() const = 0;
    /// Called once, before any piece is asked for, with the ascending positions of the columns that will be read.
    virtual void select(std::vector<size_t> columns) = 0;

    // As in FormatReader. The file outlives its pieces.
    virtual std::unique_ptr<StoredPiece> nextPiece() = 0;
    virtual size_t parallelism() const = 0;
    virtual std::optional<size_t> rowCount() const = 0;
};

struct ColumnarFormat {
    /// As in the names of its settings, `input_format_NAME_allow_missing_columns`.
    std::string_view name;
    /// Unless `willRead`, it consumes nothing of the source.
    std::unique_ptr<ColumnarFile> (*open)(const ByteSourcePtr& source, const Settings& settings, bool willRead);
    /// If not, an unsigned integer is stored as the signed one with the same bits.
    bool hasUnsignedIntegers = true;
};

/// The inference and the reader of such a format. They match stored columns to wanted ones by name, convert them, and
/// turn whatever a library throws into an Error that says where it happened.
FormatDefinition columnarInput(ColumnarFormat format) noexcept;

}  // namespace millrace
