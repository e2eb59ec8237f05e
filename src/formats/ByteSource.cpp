#include "formats/ByteSource.h"

#include "base/Error.h"
#include "base/FileSystem.h"

namespace millrace {
namespace {

class FileSource final : public ByteSource {
public:
    FileSource(std::string name, FilePtr file)
        : ByteSource(std::move(name)), file_(std::move(file)), size_(file_->size()) {}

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
};

class MemorySource final : public ByteSource {
public:
    MemorySource(std::string name, std::string bytes) : ByteSource(std::move(name)), bytes_(std::move(bytes)) {}

    std::optional<size_t> expectedSize() const override { return bytes_.size(); }

private:
    size_t readSome(std::span<char> out) override {
        const size_t count = bytes_.copy(out.data(), out.size(), position_);
        position_ += count;
        return count;
    }

    std::string bytes_;
    size_t position_ = 0;
};

}  // namespace

size_t ByteSource::fill(std::span<char> out) {
    size_t filled = 0;
    while (filled < out.size() && !ended_) {
        const size_t count = readSome(out.subspan(filled));
        ended_ = count == 0;
        filled += count;
    }
    return filled;
}

std::string_view ByteSource::peek(size_t count) {
    constexpr size_t kStep = size_t{1} << 20;
    while (peeked_.size() - peekedStart_ < count && !ended_) {
        const size_t held = peeked_.size();
        const size_t step = std::min(count - (held - peekedStart_), kStep);
        peeked_.resize(held + fill({peeked_.extend(step), step}));
    }
    return std::string_view(peeked_).substr(peekedStart_, count);
}

size_t ByteSource::read(std::span<char> out) {
    const size_t copied = std::string_view(peeked_).copy(out.data(), out.size(), peekedStart_);
    peekedStart_ += copied;
    return copied + fill(out.subspan(copied));
}

size_t ByteSource::size() { return peek(std::string_view::npos).size(); }

void ByteSource::readAt(size_t offset, std::span<char> out) {
    std::string_view(peeked_).copy(out.data(), out.size(), offset);
}

ByteSourcePtr fileSource(const std::string& path) {
    return std::make_shared<FileSource>(path, FileSystem::local().open(path, OpenMode::Read));
}

ByteSourcePtr memorySource(std::string bytes, std::string name) {
    return std::make_shared<MemorySource>(std::move(name), std::move(bytes));
}

ByteSourcePtr standardInputSource() {
    static const ByteSourcePtr kSource = std::make_shared<FileSource>("standard input", standardInput());
    return kSource;
}

}  // namespace millrace
