#pragma once

#include "formats/ByteSink.h"
#include "formats/ByteSource.h"

// ClickHouse's compressed frames, which carry blocks over TCP, and bodies over HTTP with `compress=1`:
//
//     CityHash128 of the rest | method (1) | size from the method on (4) | size when unpacked (4) | packed bytes

namespace millrace {

enum class FrameMethod : UInt8 { None = 0x02, Lz4 = 0x82, Zstd = 0x90 };

/// By a value of `network_compression_method`.
FrameMethod frameMethodNamed(std::string_view name);

void appendFrames(std::string_view bytes, FrameMethod method, PodVector<char>& out);

/// Each write becomes one or more frames.
ByteSinkPtr framed(ByteSinkPtr sink, FrameMethod method);
/// Reads a frame only when its bytes are asked for, so other data may follow the frames in `source`.
ByteSourcePtr unframed(ByteSourcePtr source);

}  // namespace millrace
