#include "formats/text/TextReader.h"

#include <mutex>

#include <simdutf.h>

#include "base/Cancellation.h"
#include "base/Quoting.h"
#include "base/Vectorize.h"

namespace millrace {
namespace {

constexpr size_t kSegmentBytes = size_t{512} << 10;
constexpr size_t kMaxRowBytes = size_t{1} << 30;

size_t countBytes(std::string_view text, char byte) {
    return vectorized([text, byte] {
        // A count that fits a byte lets the loop use the narrowest lanes.
        constexpr size_t kStep = 128;
        size_t total = 0;
        size_t start = 0;
        for (; start + kStep <= text.size(); start += kStep) {
            UInt8 count = 0;
            for (size_t i = 0; i < kStep; ++i) count += text[start + i] == byte ? 1 : 0;
            total += count;
        }
        return total + std::ranges::count(text.substr(start), byte);
    });
}

struct Input {
    ByteSourcePtr source;
    std::unique_ptr<RowSyntax> syntax;
};

class TextPiece final : public InputPiece {
public:
    TextPiece(std::shared_ptr<const Input> input, PodVector<char> bytes, Segment segment)
        : input_(std::move(input)), bytes_(std::move(bytes)), segment_(segment), rest_(segment.text) {}

    size_t nextBatch(size_t limit) override {
        const size_t slots = input_->syntax->slots();
        if (!fields_) fields_.emplace(slots, std::min(limit, (rest_.size() / (slots + 1)) + 1));
        fields_->clear();
        columns_.assign(columns_.size(), nullptr);
        input_->syntax->split(segment_, rest_, *fields_);
        return fields_->rows();
    }

    ColumnPtr column(size_t column) override {
        if (column >= columns_.size()) columns_.resize(column + 1);
        if (!columns_[column]) columns_[column] = input_->syntax->convert(segment_, *fields_, column);
        return columns_[column];
    }

private:
    std::shared_ptr<const Input> input_;
    PodVector<char> bytes_;
    Segment segment_;
    std::string_view rest_;
    std::optional<FieldTable> fields_;
    Columns columns_;
};

class TextReader final : public FormatReader {
public:
    TextReader(Input input, size_t firstLine, char newline)
        : input_(std::make_shared<Input>(std::move(input))), line_(firstLine), newline_(newline) {}

    size_t parallelism() const override {
        return divideRoundingUp(input_->source->expectedSize().value_or(kMaxRowBytes), 4 * kSegmentBytes);
    }

    std::unique_ptr<InputPiece> nextPiece() override {
        const std::scoped_lock lock(mutex_);
        if (ended_) return nullptr;
        PodVector<char> bytes;
        bytes.reserve(leftOver_.size() + kSegmentBytes);
        bytes.append(leftOver_);
        const size_t length = readWholeRows(bytes);
        const std::string_view all(bytes);
        const Segment segment{.text = all.substr(0, length),
                              .inputName = input_->source->name(),
                              .firstLine = line_,
                              .newline = newline_};
        leftOver_.clear();
        leftOver_.append(all.substr(length));
        line_ += countBytes(segment.text, newline_);
        return std::make_unique<TextPiece>(input_, std::move(bytes), segment);
    }

private:
    size_t readWholeRows(PodVector<char>& bytes) {
        for (size_t step = kSegmentBytes;; step = bytes.size()) {
            const size_t held = bytes.size();
            bytes.resize(held + input_->source->read({bytes.extend(step), step}));
            ended_ = bytes.size() < held + step;
            if (ended_) return bytes.size();
            if (const size_t length = input_->syntax->wholeRows(std::string_view(bytes))) return length;
            checkCancelled();
            if (bytes.size() >= kMaxRowBytes) {
                fail(ErrorCode::INCORRECT_DATA, "The row at line {} of {} is over 1 GiB long. Is a quote left open?",
                     line_, input_->source->name());
            }
        }
    }

    std::shared_ptr<const Input> input_;
    std::mutex mutex_;
    PodVector<char> leftOver_;
    size_t line_;
    char newline_;
    bool ended_ = false;
};

}  // namespace

void Segment::rethrowAt(const char* at, std::string_view column) const {
    Error error = Error::current();
    const size_t line = firstLine + countBytes({text.begin(), at != nullptr ? at : text.begin()}, newline);
    const std::string where = column.empty() ? "" : fmt::format("in column {}, ", quoteIfNeeded(column));
    error.addContext(fmt::format("{}at line {} of {}", where, line, inputName));
    throw Error(error);
}

std::unique_ptr<FormatReader> makeTextReader(ByteSourcePtr source, std::unique_ptr<RowSyntax> syntax, size_t firstLine,
                                             char newline) {
    return std::make_unique<TextReader>(Input{.source = std::move(source), .syntax = std::move(syntax)}, firstLine,
                                        newline);
}

ByteSourcePtr asUtf8(const ByteSourcePtr& source) {
    const std::string_view mark = source->peek(2);
    const bool little = mark == "\xFF\xFE";
    if (!little && mark != "\xFE\xFF") return source;
    const std::string_view bytes = source->peek(std::string_view::npos);
    const auto* units = reinterpret_cast<const char16_t*>(bytes.data());
    const size_t count = bytes.size() / 2;
    std::string text(count * 3, '\0');
    text.resize(little ? simdutf::convert_utf16le_to_utf8(units, count, text.data())
                       : simdutf::convert_utf16be_to_utf8(units, count, text.data()));
    if (text.empty()) fail(ErrorCode::INCORRECT_DATA, "{} is marked as UTF-16, but is not valid", source->name());
    return memorySource(std::move(text), source->name());
}

size_t byteOrderMarkSize(std::string_view text) { return text.starts_with("\xEF\xBB\xBF") ? 3 : 0; }

}  // namespace millrace
