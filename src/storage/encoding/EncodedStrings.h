#pragma once

#include "storage/encoding/EncodedColumn.h"

/// Strings, and values of any fixed width that no integer has; Nullable or not. A block keeps each distinct value once,
/// unless few repeat. Its rows decode as codes into one dictionary that all of them share.
namespace millrace {

ColumnPtr encodeStrings(const ColumnPtr& column, const DataType& type, Compression compression, EncodedBytes& out);
EncodedColumnPtr parseStrings(ByteReader& in, const Buffer& head, const DataType& type, size_t rows,
                              const FrameLocation& frames);

}  // namespace millrace
