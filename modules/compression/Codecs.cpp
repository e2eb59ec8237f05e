// xz, bzip2 and Brotli.

#include <brotli/decode.h>
#include <brotli/encode.h>
#include <bzlib.h>
#include <lzma.h>

#include "formats/Codec.h"

namespace millrace {
namespace {

const char* xzError(lzma_ret status) {
    switch (status) {
        case LZMA_OK:
        case LZMA_STREAM_END:
        case LZMA_BUF_ERROR: return nullptr;
        case LZMA_MEM_ERROR:
        case LZMA_MEMLIMIT_ERROR: return "it needs too much memory";
        case LZMA_FORMAT_ERROR: return "it is not in the xz format";
        default: return "it is damaged";
    }
}

CodingStep xzStep(const std::function<lzma_ret(lzma_stream*)>& start) {
    const auto stream = makeCodingStream<lzma_stream>(lzma_end);
    if (start(stream.get()) != LZMA_OK) throw std::bad_alloc();
    return [stream](std::string_view in, std::span<char> out, bool last) {
        stream->next_in = reinterpret_cast<const UInt8*>(in.data());
        stream->avail_in = in.size();
        stream->next_out = reinterpret_cast<UInt8*>(out.data());
        stream->avail_out = out.size();
        const lzma_ret status = lzma_code(stream.get(), last ? LZMA_FINISH : LZMA_RUN);
        return CodingProgress{in.size() - stream->avail_in, out.size() - stream->avail_out, status == LZMA_STREAM_END,
                              xzError(status)};
    };
}

CodingStep xzDecoder() {
    constexpr UInt64 kMostMemory = UInt64{1} << 30;
    return xzStep([](lzma_stream* stream) { return lzma_auto_decoder(stream, kMostMemory, LZMA_CONCATENATED); });
}

CodingStep xzEncoder(int level) {
    return xzStep([level](lzma_stream* stream) { return lzma_easy_encoder(stream, level, LZMA_CHECK_CRC64); });
}

template <class Code>
CodingProgress bzip2Step(bz_stream& stream, std::string_view in, std::span<char> out, Code code) {
    stream.next_in = const_cast<char*>(in.data());  // NOLINT(cppcoreguidelines-pro-type-const-cast)
    stream.avail_in = in.size();
    stream.next_out = out.data();
    stream.avail_out = out.size();
    const int status = code();
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    const char* error = status == BZ_DATA_ERROR_MAGIC ? "it is not in the bzip2 format" : "it is damaged";
    return {in.size() - stream.avail_in, out.size() - stream.avail_out, status == BZ_STREAM_END,
            status < 0 ? error : nullptr};
}

CodingStep bzip2Decoder() {
    return [stream = std::shared_ptr<bz_stream>()](std::string_view in, std::span<char> out, bool /*last*/) mutable {
        if (!stream) {
            stream = makeCodingStream<bz_stream>(BZ2_bzDecompressEnd);
            if (BZ2_bzDecompressInit(stream.get(), 0, 0) != BZ_OK) throw std::bad_alloc();
        }
        const CodingProgress progress = bzip2Step(*stream, in, out, [&] { return BZ2_bzDecompress(stream.get()); });
        if (progress.frameEnded) stream.reset();
        return progress;
    };
}

CodingStep bzip2Encoder(int level) {
    const auto stream = makeCodingStream<bz_stream>(BZ2_bzCompressEnd);
    if (BZ2_bzCompressInit(stream.get(), level, 0, 0) != BZ_OK) throw std::bad_alloc();
    return [stream](std::string_view in, std::span<char> out, bool last) {
        return bzip2Step(*stream, in, out, [&] { return BZ2_bzCompress(stream.get(), last ? BZ_FINISH : BZ_RUN); });
    };
}

/// What Brotli's functions advance.
struct BrotliCursor {
    BrotliCursor(std::string_view in, std::span<char> out)
        : from(reinterpret_cast<const UInt8*>(in.data())),
          unread(in.size()),
          to(reinterpret_cast<UInt8*>(out.data())),
          room(out.size()) {}

    const UInt8* from;
    size_t unread;
    UInt8* to;
    size_t room;
};

CodingStep brotliDecoder() {
    using State = std::shared_ptr<BrotliDecoderState>;
    return [state = State()](std::string_view in, std::span<char> out, bool /*last*/) mutable {
        if (!state) state = State(BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), BrotliDecoderDestroyInstance);
        if (!state) throw std::bad_alloc();
        BrotliCursor at(in, out);
        const auto status = BrotliDecoderDecompressStream(state.get(), &at.unread, &at.from, &at.room, &at.to, nullptr);
        if (status == BROTLI_DECODER_RESULT_SUCCESS) state.reset();
        return CodingProgress{in.size() - at.unread, out.size() - at.room, !state,
                              status == BROTLI_DECODER_RESULT_ERROR ? "it is damaged, or is not Brotli" : nullptr};
    };
}

CodingStep brotliEncoder(int level) {
    const std::shared_ptr<BrotliEncoderState> state(BrotliEncoderCreateInstance(nullptr, nullptr, nullptr),
                                                    BrotliEncoderDestroyInstance);
    if (!state) throw std::bad_alloc();
    BrotliEncoderSetParameter(state.get(), BROTLI_PARAM_QUALITY, level);
    return [state](std::string_view in, std::span<char> out, bool last) {
        BrotliCursor at(in, out);
        const auto operation = last ? BROTLI_OPERATION_FINISH : BROTLI_OPERATION_PROCESS;
        if (BrotliEncoderCompressStream(state.get(), operation, &at.unread, &at.from, &at.room, &at.to, nullptr) == 0)
            throw std::bad_alloc();
        return CodingProgress{in.size() - at.unread, out.size() - at.room, BrotliEncoderIsFinished(state.get()) != 0};
    };
}

}  // namespace

extern "C" const Codec kXz{.decoder = xzDecoder, .encoder = xzEncoder, .leastLevel = 0};
extern "C" const Codec kBzip2{.decoder = bzip2Decoder, .encoder = bzip2Encoder};
extern "C" const Codec kBrotli{
    .decoder = brotliDecoder, .encoder = brotliEncoder, .leastLevel = 0, .greatestLevel = 11};

}  // namespace millrace
