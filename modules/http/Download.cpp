#include "Download.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "base/Quoting.h"

namespace millrace::http {
namespace {

constexpr long kPartialContent = 206;
constexpr long kNotFound = 404;
constexpr long kRangeNotSatisfiable = 416;
/// What a reader that seeks asks for first, to learn the size.
constexpr size_t kProbeBytes = 64 << 10;
/// An object of up to this size comes sooner whole than in ranges.
constexpr size_t kWholeBytes = 2 << 20;

std::optional<size_t> numberIn(std::string_view text) {
    size_t number = 0;
    return absl::SimpleAtoi(text, &number) ? std::optional(number) : std::nullopt;
}

std::string rangeHeader(size_t begin, std::optional<size_t> end) {
    return fmt::format("Range: bytes={}-{}", begin, end ? std::to_string(*end - 1) : "");
}

/// What a response says of the whole object. If it differs between two, so does the object.
struct Version {
    explicit Version(const Exchange& response)
        : tag(response.header("ETag")), modified(response.modified()), encoding(response.header("Content-Encoding")) {
        const std::string range = response.header("Content-Range");
        size = numberIn(response.status() == kPartialContent ? range.substr(range.find('/') + 1)
                                                             : response.header("Content-Length"));
    }

    /// A weak tag does not promise the same bytes.
    bool identifiesBytes() const { return (!tag.empty() && !tag.starts_with("W/")) || (modified && size); }
    bool contradicts(const Version& other) const {
        return tag != other.tag || modified != other.modified || encoding != other.encoding ||
               (size && other.size && size != other.size);
    }

    std::string tag;
    std::optional<Int64> modified;
    std::string encoding;
    std::optional<size_t> size;
};

/// A range of an object, which is asked for again from where it broke off.
class RangeReader {
public:
    /// `response` is null, or gives the bytes from `begin` on. No `end` means the object's.
    RangeReader(const Origin& origin, const Version& version, size_t begin, std::optional<size_t> end,
                ExchangePtr response)
        : origin_(origin), version_(version), position_(begin), end_(end), response_(std::move(response)) {}

    /// Returns 0 only at the end.
    size_t read(std::span<char> out) {
        if (end_) out = out.first(std::min(out.size(), *end_ - position_));
        for (Retries retries(origin_.limits); !out.empty();) {
            if (!response_) ask();
            try {
                if (const size_t count = readResponse(out); count != 0 || !end_) return count;
                // A server may give less of a range than was asked for.
                if (!std::exchange(hasAdvanced_, false))
                    throw Interruption(ErrorCode::NETWORK_ERROR, origin_.name + " is shorter than it claims", true);
            } catch (Interruption& interruption) {
                const bool canResume = position_ == 0 || version_.identifiesBytes();
                if (!canResume) interruption.addContext("and it has no ETag or Last-Modified by which to resume");
                if (!canResume || !retries.pauseForAnother()) throw;
            }
            response_.reset();
        }
        return 0;
    }

private:
    void ask() {
        response_ = origin_.get(rangeHeader(position_, end_));
        if (!response_->succeeded()) origin_.refuse(*response_);
        if (version_.contradicts(Version(*response_)))
            fail(ErrorCode::S3_OBJECT_CHANGED_DURING_READ, "{} changed while it was being read", origin_.name);
        const bool isPartial = response_->status() == kPartialContent;
        if (isPartial && !response_->header("Content-Range").starts_with(fmt::format("bytes {}-", position_)))
            fail(ErrorCode::HTTP_RANGE_NOT_SATISFIABLE, "{} gave another range than was asked for", origin_.name);
        unwanted_ = isPartial ? 0 : position_;
    }

    size_t readResponse(std::span<char> out) {
        while (unwanted_ != 0) {
            const size_t dropped = response_->read(out.first(std::min(out.size(), unwanted_)));
            if (dropped == 0) throw Interruption(ErrorCode::NETWORK_ERROR, origin_.name + " has become shorter", true);
            unwanted_ -= dropped;
        }
        const size_t count = response_->read(out);
        position_ += count;
        hasAdvanced_ = hasAdvanced_ || count != 0;
        return count;
    }

    const Origin& origin_;
    const Version& version_;
    size_t position_;
    std::optional<size_t> end_;
    ExchangePtr response_;
    /// Bytes before the range, from a server that knows no ranges.
    size_t unwanted_ = 0;
    bool hasAdvanced_ = false;
};

class Download final : public ByteSource {
public:
    Download(Origin origin, ExchangePtr first)
        : ByteSource(origin.name),
          origin_(std::move(origin)),
          version_(*first),
          hasRanges_(version_.size &&
                     (first->status() == kPartialContent || first->header("Accept-Ranges") == "bytes")),
          whole_(origin_, version_, 0, version_.size, std::move(first)) {}

    const Version& version() const { return version_; }
    bool isRemote() const override { return seeks(); }
    std::optional<size_t> expectedSize() const override { return version_.size; }
    size_t size() override { return seeks() ? *version_.size : ByteSource::size(); }

    void readAt(size_t offset, std::span<char> out) override {
        if (!seeks()) return ByteSource::readAt(offset, out);
        RangeReader range(origin_, version_, offset, offset + out.size(), nullptr);
        while (!out.empty()) out = out.subspan(range.read(out));
    }

private:
    bool seeks() const { return hasRanges_ && *version_.size > kWholeBytes; }
    size_t readSome(std::span<char> out) override { return whole_.read(out); }

    Origin origin_;
    Version version_;
    bool hasRanges_;
    RangeReader whole_;
};

}  // namespace

std::vector<std::string> takeHeaders(OutsideCall& call) {
    constexpr std::string_view kPrefix = "headers.";
    std::vector<std::string> headers;
    std::erase_if(call.named, [&](const auto& argument) {
        if (!argument.first.starts_with(kPrefix)) return false;
        const std::string name = argument.first.substr(kPrefix.size());
        // With one of these, part of an object could pass for all of it, or a body for another request.
        constexpr std::array kReserved{"range", "content-length", "transfer-encoding"};
        if (name.empty() || escape(name) != name || std::ranges::contains(kReserved, absl::AsciiStrToLower(name)))
            fail(ErrorCode::BAD_ARGUMENTS, "An HTTP header named {} cannot be given", quote(name));
        headers.push_back(fmt::format("{}: {}", name, argument.second));
        return true;
    });
    return headers;
}

ByteSourcePtr download(Origin origin, StoredObject& object, ObjectStore::Access access) {
    const bool probes = access == ObjectStore::Access::Random && !(object.size && *object.size <= kWholeBytes);
    ExchangePtr response = origin.get(probes ? rangeHeader(0, kProbeBytes) : "");
    // An empty object has no range to give, and a range of an unknown whole is of no use.
    if (response->status() == kRangeNotSatisfiable ||
        (response->status() == kPartialContent && !Version(*response).size))
        response = origin.get({});
    if (response->status() == kNotFound && object.mayBeMissing) {
        if (origin.checkAbsence) origin.checkAbsence(*response);
        return nullptr;
    }
    if (!response->succeeded()) origin.refuse(*response);
    const auto source = std::make_shared<Download>(std::move(origin), std::move(response));
    // A connection serves again only once its response has been read.
    if (probes) source->peek(kProbeBytes);
    const Version& version = source->version();
    object.size = version.size;
    object.modified = version.modified;
    // Some stores put a character set there.
    if (isCompressionName(version.encoding)) object.encoding = compressionNamed(version.encoding);
    return source;
}

}  // namespace millrace::http
