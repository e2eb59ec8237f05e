#pragma once

#include <string>
#include <vector>

#include "types/DataType.h"

namespace parquet {
class SchemaDescriptor;
}

namespace millrace::pq {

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
        WideDecimal,  ///< Of more digits than a Decimal has, so it cannot be read.
    };

    /// Never Nullable.
    DataType type;
    Coding coding = Coding::Verbatim;
    /// The bytes of a stored value, or 0 if each follows its length.
    size_t width = 0;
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
    /// Of an Array or Map: the levels at which it has an element, and at which it adds one.
    UInt8 definition = 0;
    UInt8 repetition = 0;
    std::vector<Node> children;
};

/// A file's columns, with the types that ClickHouse infers for them.
struct Schema {
    explicit Schema(const parquet::SchemaDescriptor& descriptor);

    std::vector<Node> columns;
    std::vector<Leaf> leaves;
};

}  // namespace millrace::pq
