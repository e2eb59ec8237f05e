#include "formats/ByteSource.h"

#include "base/Error.h"
#include "base/FileSystem.h"
#include "base/UserFiles.h"
#include "formats/Compression.h"

namespace millrace {
namespace {

class FileSource final : public ByteSource {
public:
    /// `isAtStart` is false for a file that another program opened.
    FileSource(std::string name, FilePtr file, bool isAtStart)
        : ByteSource(std::move(name)), file_(std::move(file)), size_(file_->size()), isAtStart_(isAtStart) {}

    /// Files such as those of /proc claim to be empty.
    bool isLocalFile() const override { return isAtStart_ && size_.value_or(0) != 0; }
    std::optional<size_t> expectedSize() const override { return size_; }
    size_t size() override { return size_ ? *size_ : ByteSource::size(); }

    void readAt(size_t offset, std::span<char> out) override {
        if (size_) {
            file_->readAt(offset, out);
        } else {
            ByteSource::readAt(offset, out);
        }
    }

private:
    size_t readSome(std::span<char> out) override { return file_->read(out); }

    FilePtr file_;
    std::optional<size_t> size_;
    bool isAtStart_;
};

class BufferSource final : public ByteSource {
public:
    BufferSource(std::string name, PodVector<char> bytes)
        : ByteSource(std::move(name), std::move(bytes)), size_(peekAtLeast(0).size()) {
        markEnded();
    }

    std::optional<size_t> expectedSize() const override { return size_; }

private:
    size_t readSome(std::span<char> /*out*/) override { return 0; }

    size_t size_;
};

class LookAhead final : public ByteSource {
public:
    explicit LookAhead(ByteSourcePtr source) : ByteSource(source->name()), source_(std::move(source)) {}

private:
    size_t readSome(std::span<char> out) override {
        const size_t count = source_->peekAtLeast(position_ + 1).copy(out.data(), out.size(), position_);
        position_ += count;
        return count;
    }

    ByteSourcePtr source_;
    size_t position_ = 0;
};

}  // namespace

void ByteSource::fetch(size_t count) {
    constexpr size_t kLeastStep = 64 << 10;
    constexpr size_t kGreatestStep = 4 << 20;
    if (ended_) return;
    if (peekedStart_ != 0) {
        std::shift_left(peeked_.begin(), peeked_.end(), static_cast<Int64>(peekedStart_));
        peeked_.resize(peeked_.size() - std::exchange(peekedStart_, 0));
    }
    while (peeked_.size() < count && !ended_) {
        const size_t step = std::clamp(count - peeked_.size(), kLeastStep, kGreatestStep);
        peeked_.reserve(peeked_.size() + step);
        const size_t added = readSome({peeked_.end(), step});
        peeked_.extend(added);
        ended_ = added == 0;
    }
}

size_t ByteSource::read(std::span<char> out) {
    size_t filled = peekAtLeast(0).copy(out.data(), out.size());
    skip(filled);
    while (filled < out.size() && !ended_) {
        const size_t added = readSome(out.subspan(filled));
        filled += added;
        ended_ = added == 0;
    }
    return filled;
}

size_t ByteSource::size() { return peek(std::string_view::npos).size(); }

void ByteSource::readAt(size_t offset, std::span<char> out) {
    std::string_view(peeked_).copy(out.data(), out.size(), offset);
}

ByteSourcePtr fileSource(const std::string& path) { return decompressed(rawFileSource(path), compressionOfPath(path)); }

ByteSourcePtr rawFileSource(const std::string& path) {
    checkUserFile(path);
    return std::make_shared<FileSource>(path, FileSystem::local().open(path, OpenMode::Read), true);
}

ByteSourcePtr bufferSource(PodVector<char> bytes, std::string name) {
    // An empty vector has no padding to read.
    bytes.reserve(1);
    return std::make_shared<BufferSource>(std::move(name), std::move(bytes));
}

ByteSourcePtr memorySource(std::string_view bytes, std::string name) {
    return bufferSource(PodVector<char>(bytes), std::move(name));
}

ByteSourcePtr lookAhead(ByteSourcePtr source) { return std::make_shared<LookAhead>(std::move(source)); }

ByteSourcePtr standardInputSource() {
    static const ByteSourcePtr kSource = std::make_shared<FileSource>("standard input", standardInput(), false);
    return kSource;
}

}  // namespace millrace
