#pragma once

#include "Metadata.h"
#include "columns/Header.h"
#include "functions/scalar/Conversion.h"

namespace millrace::pq {

/// Some whole rows of one leaf.
struct Shredded {
    /// Of the entries that have one, as the leaf's `type` and in any encoding.
    ColumnPtr values;
    /// For each entry. Empty if the leaf's greatest level is 0.
    PodVector<UInt8> definitions;
    PodVector<UInt8> repetitions;
};

/// One of Parquet's columns, and the way to it from a column of a result.
struct LeafPath {
    Shredded shred(ColumnPtr rows) const;

    size_t column = 0;
    /// The element to take of each Tuple on the way.
    std::vector<size_t> elements;
    UInt8 maxDefinition = 0;
    UInt8 maxRepetition = 0;
    /// It has the width of the stored values.
    DataType type;
    /// Empty if the result's values have that type.
    ColumnConverter convert;
};

/// How a result is stored, with ClickHouse's mapping of types and its `output_format_parquet_*` settings.
struct OutputSchema {
    OutputSchema(const Header& header, const Settings& settings);

    std::vector<SchemaElement> elements;
    std::vector<LeafPath> leaves;
};

}  // namespace millrace::pq
