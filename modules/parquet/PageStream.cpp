#include "PageStream.h"

#include "Bytes.h"
#include "Codecs.h"
#include "RareEncodings.h"
#include "RunDecoder.h"

namespace millrace::pq {
namespace {

/// Most headers are smaller, and a read of a page takes this much of what follows.
constexpr size_t kHeaderBytes = 256;
constexpr size_t kLeastRead = 8 << 10;

std::string_view takeLevels(std::string_view& bytes, Encoding encoding) {
    if (encoding != Encoding::Runs)
        fail(ErrorCode::NOT_IMPLEMENTED, "Levels in the BIT_PACKED encoding cannot be read");
    return takeLengthPrefixed(bytes);
}

}  // namespace

PageStream::PageStream(ByteSource& source, const Leaf& leaf, const ColumnChunk& chunk, Buffer fetched,
                       bool verifiesChecksums)
    : source_(source),
      leaf_(leaf),
      codec_(chunk.codec),
      verifiesChecksums_(verifiesChecksums),
      position_(chunk.pages.offset),
      end_(chunk.pages.end()),
      entriesLeft_(chunk.entries),
      window_(fetched.view()),
      windowStart_(position_),
      fetched_(std::move(fetched)) {}

bool PageStream::jumpTo(size_t offset) {
    if (offset < position_) return false;
    firstWanted_ = offset;
    return true;
}

std::optional<Page> PageStream::next(size_t& unwanted) {
    while (position_ < end_ && entriesLeft_ != 0) {
        const bool isWanted = position_ >= firstWanted_;
        const PageHeader header = takeHeader();
        const size_t start = std::exchange(position_, position_ + header.compressedSize);
        if (position_ > end_) failDamaged("a page lies outside its column");
        if (header.type == PageType::Data || header.type == PageType::DataV2) {
            if (header.entries > entriesLeft_) failDamaged("a page has more values than its column");
            entriesLeft_ -= header.entries;
            if (!isWanted) {
                // The dictionary, if there is one, has come by now.
                position_ = firstWanted_;
                continue;
            }
            if (header.entries <= unwanted) {
                unwanted -= header.entries;
                continue;
            }
        } else if (header.type != PageType::Dictionary) {
            continue;
        }
        return decode(header, bytesAt(start, header.compressedSize));
    }
    return std::nullopt;
}

std::string_view PageStream::bytesAt(size_t offset, size_t size) {
    if (offset < windowStart_ || offset + size > windowStart_ + window_.size()) {
        read_.clear();
        read_.resize(std::min(std::max(size + kHeaderBytes, kLeastRead), end_ - offset));
        source_.readAt(offset, read_);
        window_ = std::string_view(read_);
        windowStart_ = offset;
    }
    return window_.substr(offset - windowStart_, size);
}

PageHeader PageStream::takeHeader() {
    // Only parsing a header tells its size.
    for (size_t guess = kHeaderBytes;; guess *= 32) {
        const size_t size = std::min(guess, end_ - position_);
        std::string_view bytes = bytesAt(position_, size);
        try {
            const PageHeader header = takePageHeader(bytes);
            position_ += size - bytes.size();
            return header;
        } catch (const Error&) {
            if (size < guess) throw;
        }
    }
}

std::string_view PageStream::decompressed(std::string_view bytes, size_t size) {
    if (codec_ == Codec::None) return bytes;
    if (size == 0) return bytes.substr(0, 0);
    decompress(codec_, bytes, size, decompressed_);
    return std::string_view(decompressed_);
}

Page PageStream::decode(const PageHeader& header, std::string_view bytes) {
    if (verifiesChecksums_ && header.checksum && *header.checksum != checksumOf(bytes)) {
        failDamaged("a page does not match its checksum");
    }
    Page page{.count = header.entries};
    if (header.type == PageType::DataV2) {
        page.repetitions = takeBytes(bytes, header.repetitionBytes);
        page.definitions = takeBytes(bytes, header.definitionBytes);
        const size_t levels = page.repetitions.size() + page.definitions.size();
        if (levels > header.uncompressedSize) failDamaged("a page is smaller than its levels");
        page.values = header.isCompressed ? decompressed(bytes, header.uncompressedSize - levels) : bytes;
    } else {
        page.values = decompressed(bytes, header.uncompressedSize);
    }
    if (header.type == PageType::Data) {
        if (leaf_.maxRepetition != 0) page.repetitions = takeLevels(page.values, header.repetitionEncoding);
        if (leaf_.valueLevel != 0) page.definitions = takeLevels(page.values, header.definitionEncoding);
    }

    const bool isDictionary = header.type == PageType::Dictionary;
    const Encoding encoding = isDictionary ? Encoding::Plain : header.encoding;
    if (isDictionary) page.kind = Page::Kind::Dictionary;
    if (encoding == Encoding::Dictionary || encoding == Encoding::PlainDictionary) {
        page.kind = Page::Kind::Codes;
    } else if (encoding != Encoding::Plain || leaf_.stored == StoredType::Boolean) {
        plain_ = transcodeToPlain(leaf_, encoding, page.values, isDictionary ? page.count : countValues(page));
        page.values = plain_.view();
    }
    return page;
}

size_t PageStream::countValues(const Page& page) const {
    if (leaf_.valueLevel == 0) return page.count;
    RunDecoder runs(page.definitions, std::bit_width(leaf_.valueLevel));
    const size_t leading = runs.skipRepeatsOf(leaf_.valueLevel, page.count);
    PodVector<UInt32> levels(page.count - leading);
    runs.read(levels.data(), levels.size());
    return leading + std::ranges::count(levels, leaf_.valueLevel);
}

}  // namespace millrace::pq
