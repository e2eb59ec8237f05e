#pragma once

#include "storage/encoding/EncodedColumn.h"

/// Floats that are all short decimals, such as prices, are stored as integers and a power of ten. Others are stored as
/// their bits. Either way they come back exactly.
namespace millrace {

/// `column` is flat.
ColumnPtr encodeFloats(const ColumnPtr& column, PodVector<char>& head);
EncodedColumnPtr parseFloats(ByteReader& in, const Buffer& head, size_t width, size_t rows);

}  // namespace millrace
