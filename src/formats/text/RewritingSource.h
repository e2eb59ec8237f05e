#pragma once

#include "formats/ByteSource.h"

namespace millrace {

/// Makes its bytes a stretch at a time.
class GeneratingSource : public ByteSource {
public:
    using ByteSource::ByteSource;

protected:
    /// Fills the empty `out` with the next stretch, or leaves it so at the end.
    virtual void generate(PodVector<char>& out) = 0;

private:
    size_t readSome(std::span<char> out) final {
        if (given_ == made_.size()) {
            made_.clear();
            given_ = 0;
            generate(made_);
        }
        const size_t count = std::string_view(made_).copy(out.data(), out.size(), given_);
        given_ += count;
        return count;
    }

    PodVector<char> made_;
    size_t given_ = 0;
};

/// Whether reading what is made of a source consumes it.
enum class Access : UInt8 { Peek, Consume };

/// Makes its bytes from those of another source.
class RewritingSource : public GeneratingSource {
public:
    RewritingSource(const ByteSourcePtr& source, Access access)
        : GeneratingSource(source->name()),
          expectedSize_(source->expectedSize()),
          source_(access == Access::Peek ? lookAhead(source) : source) {}

    std::optional<size_t> expectedSize() const final { return expectedSize_; }

protected:
    /// Appends what it makes of the start of the padded text. Returns the bytes that it used: 0 to be shown more
    /// text, or to end if that is the `last`; nothing to end at once.
    virtual std::optional<size_t> rewrite(std::string_view text, bool last, PodVector<char>& out) = 0;

private:
    void generate(PodVector<char>& out) final {
        for (size_t step = 128 << 10; source_ && out.empty();) {
            const std::string_view text = source_->peek(step);
            const bool last = text.size() < step;
            const std::optional<size_t> used = rewrite(text, last, out);
            source_->skip(used.value_or(0));
            if (!used || (last && used == 0)) source_ = nullptr;
            if (used == 0) step *= 2;
        }
    }

    std::optional<size_t> expectedSize_;
    /// Null after the end.
    ByteSourcePtr source_;
};

}  // namespace millrace
