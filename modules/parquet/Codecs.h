#pragma once

#include "Metadata.h"
#include "base/PodVector.h"

namespace millrace::pq {

/// By the names of `output_format_parquet_compression_method`.
Codec codecNamed(std::string_view name);

/// The result may lie in `room`. A codec that has levels uses its fastest unless one is given.
std::string_view compress(Codec codec, std::optional<int> level, std::string_view bytes, PodVector<char>& room);
/// Replaces `out` with the `size` bytes that the padded `bytes` hold.
void decompress(Codec codec, std::string_view bytes, size_t size, PodVector<char>& out);

UInt32 checksumOf(std::string_view bytes);

}  // namespace millrace::pq
