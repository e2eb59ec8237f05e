#pragma once

#include <string>
#include <vector>

#include "Metadata.h"
#include "types/DataType.h"

namespace millrace::pq {

/// Of the groups in a schema.
inline constexpr size_t kMaxDepth = 100;

/// One of the columns that Parquet stores: a scalar, at any depth.
struct Leaf {
    /// How a value in the PLAIN encoding becomes one of `type`.
    enum class Coding : UInt8 {
        Verbatim,
        ResizedInteger,
        BigEndianDecimal,
        Uuid,
        JulianTimestamp,
        HalfFloat,
    };

    /// Never Nullable.
    DataType type;
    Coding coding = Coding::Verbatim;
    /// The bytes of a stored value, or 0 if each follows its length.
    size_t width = 0;
    StoredType stored = StoredType::ByteArray;
    /// Whether statistics order its values as we do.
    bool isOrdered = false;
    /// An entry whose definition level reaches `slotLevel` is a row of this leaf's column, and one that reaches
    /// `valueLevel` is not NULL.
    UInt8 slotLevel = 0;
    UInt8 valueLevel = 0;
    UInt8 maxRepetition = 0;

    bool isNullable() const { return valueLevel > slotLevel; }
};

/// A column or a part of one: a leaf, a Tuple, or an Array or Map with one child.
struct Node {
    std::string name;
    DataType type;
    /// The leaves beneath it.
    size_t firstLeaf = 0;
    size_t endLeaf = 0;
    /// Of an Array or Map: the levels at which it has an element, and at which it adds one. Of a Nullable Tuple: the
    /// level at which it is not NULL.
    UInt8 definition = 0;
    UInt8 repetition = 0;
    std::vector<Node> children;
    /// Of a column: as in StoredColumn.
    std::string unsupported;
};

/// A file's columns, with the types that ClickHouse infers for them.
struct Schema {
    /// A time that is in no zone is taken to be in `localZone`, which may be empty.
    Schema(std::span<const SchemaElement> elements, const std::string& localZone);

    std::vector<Node> columns;
    std::vector<Leaf> leaves;
};

}  // namespace millrace::pq
