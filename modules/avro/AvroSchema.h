#pragma once

#include "base/Settings.h"
#include "formats/binary/rows/Shape.h"

namespace millrace::avro {

enum class Encoding : UInt8 {
    Null,
    Boolean,
    Varint,    ///< An int, a long or an enum.
    Unsigned,  ///< A long that holds the bits of a UInt64.
    Float,
    Double,
    Bytes,    ///< Also a string or a fixed.
    Decimal,  ///< Bytes that are a big-endian integer.
    Blocks,   ///< An array or a map.
    Record,
    Union,
};

struct AvroShape : Shape {
    Encoding encoding = Encoding::Null;
    /// Of a fixed; otherwise each value gives its own.
    std::optional<size_t> length;
};

/// From the JSON of a record.
Schema parseSchema(std::string_view json);

/// The JSON of a record that holds these columns.
std::string schemaFor(const Header& header, const Settings& settings);

}  // namespace millrace::avro
