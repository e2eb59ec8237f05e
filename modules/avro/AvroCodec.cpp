#include "AvroCodec.h"

#include <snappy.h>

#define ZLIB_CONST
#include <zlib.h>

#include "base/BlockCodecs.h"
#include "base/Quoting.h"
#include "formats/Compression.h"
#include "formats/binary/rows/RowInput.h"

namespace millrace::avro {
namespace {

/// The room that a stream is given to decompress into at a time.
constexpr size_t kStep = 64 << 10;
/// With no header and no checksum.
constexpr int kRawDeflate = -MAX_WBITS;

[[noreturn]] void failDamaged(std::string_view codec) {
    fail(ErrorCode::CANNOT_DECOMPRESS, "A block that is compressed with {} is damaged", codec);
}

void copy(std::string_view bytes, PodVector<char>& out) { out.append(bytes); }

const Bytef* zlibBytes(std::string_view bytes) { return reinterpret_cast<const Bytef*>(bytes.data()); }

/// Runs a zlib stream to its end. `step` is inflate or deflate.
void runZlib(z_stream& stream, int (*step)(z_stream*, int), int flush, PodVector<char>& out) {
    for (int status = Z_OK; status != Z_STREAM_END;) {
        checkedLength(out.size());
        stream.next_out = reinterpret_cast<Bytef*>(out.extend(kStep));
        stream.avail_out = kStep;
        status = step(&stream, flush);
        out.resize(out.size() - stream.avail_out);
        if (status != Z_OK && status != Z_STREAM_END) failDamaged("deflate");
    }
}

void inflateBlock(std::string_view block, PodVector<char>& out) {
    z_stream stream{.next_in = zlibBytes(block), .avail_in = static_cast<uInt>(block.size())};
    if (inflateInit2(&stream, kRawDeflate) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, inflateEnd);
    runZlib(stream, inflate, Z_NO_FLUSH, out);
}

void deflateBlock(std::string_view rows, PodVector<char>& out) {
    z_stream stream{.next_in = zlibBytes(rows), .avail_in = static_cast<uInt>(rows.size())};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kRawDeflate, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, deflateEnd);
    runZlib(stream, deflate, Z_FINISH, out);
}

/// What follows a block of Snappy.
UInt32 checksumOf(std::string_view rows) { return std::byteswap<UInt32>(crc32_z(0, zlibBytes(rows), rows.size())); }

void decompressSnappy(std::string_view block, PodVector<char>& out) {
    constexpr size_t kMaxExpansion = 32;
    ByteReader in(block);
    const std::string_view packed = in.readBytes(block.size() - std::min(block.size(), sizeof(UInt32)));
    size_t length = 0;
    if (!snappy::GetUncompressedLength(packed.data(), packed.size(), &length) || length > packed.size() * kMaxExpansion)
        failDamaged("snappy");
    checkedLength(out.size() + length);
    char* rows = out.extend(length);
    if (!snappy::RawUncompress(packed.data(), packed.size(), rows) || in.read<UInt32>() != checksumOf({rows, length}))
        failDamaged("snappy");
}

void compressSnappy(std::string_view rows, PodVector<char>& out) {
    const size_t start = out.size();
    size_t length = snappy::MaxCompressedLength(rows.size());
    snappy::RawCompress(rows.data(), rows.size(), out.extend(length), &length);
    out.resize(start + length);
    ByteWriter(out).write(checksumOf(rows));
}

/// For the codecs that files are also compressed with.
void decompressAs(std::string_view compression, std::string_view block, PodVector<char>& out) {
    const ByteSourcePtr source = decompressed(memorySource(block, "a block"), compressionNamed(compression));
    for (size_t added = kStep; added == kStep;) {
        const size_t held = checkedLength(out.size());
        added = source->read({out.extend(kStep), kStep});
        out.resize(held + added);
    }
}

void zstdBlock(std::string_view rows, PodVector<char>& out) {
    const size_t start = out.size();
    const size_t room = compressedSizeBound(rows.size());
    const size_t length = compressZstd(rows, {out.extend(room), room});
    if (length == 0) fail(ErrorCode::CANNOT_COMPRESS, "Cannot compress a block of {} bytes", rows.size());
    out.resize(start + length);
}

constexpr std::array<Codec, 6> kCodecs{{
    {"null", copy, copy},
    {"deflate", inflateBlock, deflateBlock},
    {"snappy", decompressSnappy, compressSnappy},
    {"zstandard", [](std::string_view block, PodVector<char>& out) { decompressAs("zstd", block, out); }, zstdBlock},
    {"bzip2", [](std::string_view block, PodVector<char>& out) { decompressAs("bz2", block, out); }},
    {"xz", [](std::string_view block, PodVector<char>& out) { decompressAs("xz", block, out); }},
}};

}  // namespace

const Codec& Codec::named(std::string_view name) {
    const auto* found = std::ranges::find(kCodecs, name == "zstd" ? "zstandard" : name, &Codec::name);
    if (found == kCodecs.end()) fail(ErrorCode::BAD_ARGUMENTS, "The Avro codec {:.100} is not known", quote(name));
    return *found;
}

}  // namespace millrace::avro
