#pragma once

#include "formats/ByteSource.h"

namespace millrace {

/// Whether reading what is made of a source consumes it.
enum class Access : UInt8 { Peek, Consume };

/// The source, unless a byte order mark says UTF-16: then the same text as UTF-8, with its mark.
ByteSourcePtr asUtf8(const ByteSourcePtr& source, Access access);
/// The length of the byte order mark that a source of UTF-8 starts with, if any.
size_t byteOrderMarkSize(ByteSource& source);

/// Makes its bytes from those of another source, a stretch at a time.
class RewritingSource : public ByteSource {
public:
    RewritingSource(const ByteSourcePtr& source, Access access)
        : ByteSource(source->name()),
          expectedSize_(source->expectedSize()),
          source_(access == Access::Peek ? lookAhead(source) : source) {}

    std::optional<size_t> expectedSize() const final { return expectedSize_; }

protected:
    /// Appends what it makes of the start of the padded text. Returns the bytes that it used: 0 to be shown more
    /// text, or to end if that is the `last`; nothing to end at once.
    virtual std::optional<size_t> rewrite(std::string_view text, bool last, PodVector<char>& out) = 0;

private:
    size_t readSome(std::span<char> out) final;

    std::optional<size_t> expectedSize_;
    /// Null after the end.
    ByteSourcePtr source_;
    PodVector<char> made_;
    size_t given_ = 0;
};

}  // namespace millrace
