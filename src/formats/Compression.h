#pragma once

#include "formats/ByteSink.h"
#include "formats/ByteSource.h"

namespace millrace {

enum class Compression : UInt8 { None, Gzip, Zstd, Lz4 };

/// By a name or an extension, such as `gzip` or `gz`. Fails for one that is unknown or not supported.
Compression compressionNamed(std::string_view name);
/// By the last extension, which may well name none.
Compression compressionOfPath(std::string_view path);
std::string_view withoutCompressionExtension(std::string_view path);

ByteSourcePtr decompressed(ByteSourcePtr source, Compression compression);
/// Writes a sequence of independent frames, several of which are compressed at once.
ByteSinkPtr compressed(ByteSinkPtr sink, Compression compression);

}  // namespace millrace
