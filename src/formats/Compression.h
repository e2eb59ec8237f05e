#pragma once

#include "formats/ByteSink.h"
#include "formats/ByteSource.h"

namespace millrace {

enum class Compression : UInt8 { None, Gzip, Deflate, Zstd, Lz4, Xz, Bzip2, Brotli };

inline constexpr int kUsualCompressionLevel = 3;

bool isCompressionName(std::string_view name);
/// By a name or an extension, such as `gzip` or `gz`. Fails for one that is unknown or not supported.
Compression compressionNamed(std::string_view name);
/// By the last extension, which may well name none.
Compression compressionOfPath(std::string_view path);
/// By `name`, unless that is empty or `auto`.
Compression chooseCompression(std::string_view name, std::string_view path);
std::string_view withoutCompressionExtension(std::string_view path);
/// As HTTP's Content-Encoding spells it.
std::string_view contentCoding(Compression compression);
/// Whether other programs read on past the end of a frame, so that more may be added to a file.
bool allowsAppending(Compression compression);

ByteSourcePtr decompressed(ByteSourcePtr source, Compression compression);
/// For a file. Where allowsAppending(), it writes independent frames, several of which are compressed at once.
ByteSinkPtr compressed(ByteSinkPtr sink, Compression compression, int level = kUsualCompressionLevel);
/// For the body of an HTTP message, of which some clients read only the first gzip frame.
ByteSinkPtr contentEncoded(ByteSinkPtr sink, Compression compression);

}  // namespace millrace
