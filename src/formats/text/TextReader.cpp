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

/// The bad rows that a query puts up with. Thread-safe.
class ErrorAllowance {
public:
    explicit ErrorAllowance(const Settings& settings)
        : count_(settings.number("input_format_allow_errors_num")),
          ratio_(settings.real("input_format_allow_errors_ratio")) {}

    bool allowsAny() const { return count_ != 0 || ratio_ > 0; }
    void addGoodRows(size_t rows) { rows_ += rows; }
    /// Whether one more bad row is allowed.
    bool addBadRow() {
        const size_t errors = ++errors_;
        const size_t rows = ++rows_;
        return errors <= count_ || static_cast<Float64>(errors) <= ratio_ * static_cast<Float64>(rows);
    }

private:
    size_t count_;
    Float64 ratio_;
    std::atomic<size_t> rows_ = 0;
    std::atomic<size_t> errors_ = 0;
};

struct Input : TextInput {
    ErrorAllowance allowance;
};

class TextPiece final : public InputPiece {
public:
    TextPiece(std::shared_ptr<Input> input, PodVector<char> bytes, Segment segment)
        : input_(std::move(input)), bytes_(std::move(bytes)), segment_(segment), rest_(segment.text) {}

    size_t nextBatch(size_t limit) override {
        return input_->allowance.allowsAny() ? nextGoodBatch(limit) : split(limit);
    }

    ColumnPtr column(size_t column) override {
        if (!columns_[column]) columns_[column] = input_->syntax->convert(segment_, *fields_, column);
        return columns_[column];
    }

    ColumnPtr omissions(size_t column) override {
        PodVector<UInt8> flags(fields_->rows());
        for (size_t row = 0; row < flags.size(); ++row)
            flags[row] = input_->syntax->omits(*fields_, column, row) ? 1 : 0;
        return Column::fixed(std::move(flags));
    }

private:
    size_t split(size_t limit) {
        const size_t slots = input_->syntax->slots();
        fields_.emplace(slots, std::min(limit, (rest_.size() / (slots + 1)) + 1));
        columns_.assign(input_->columns, nullptr);
        input_->syntax->split(segment_, rest_, *fields_);
        return fields_->rows();
    }

    /// Halves the batch until a bad row stands alone, and then lets it grow again.
    size_t nextGoodBatch(size_t limit) {
        while (true) {
            const std::string_view start = rest_;
            size_t rows = 0;
            try {
                rows = split(std::min(limit, stride_));
                for (size_t i = 0; i < columns_.size(); ++i) column(i);
                stride_ = std::min(limit, stride_) * 2;
                input_->allowance.addGoodRows(rows);
                return rows;
            } catch (const Error& error) {
                if (error.code() == ErrorCode::MEMORY_LIMIT_EXCEEDED) throw;
                if (stride_ > 1) {
                    stride_ /= 2;
                    rest_ = start;
                } else if (!input_->allowance.addBadRow()) {
                    throw;
                } else if (rows == 0) {
                    const size_t newline = start.find(segment_.newline, start.find_first_not_of(" \t\r\n"));
                    rest_ = start.substr(std::min(newline, start.size() - 1) + 1);
                }
            }
        }
    }

    std::shared_ptr<Input> input_;
    PodVector<char> bytes_;
    Segment segment_;
    std::string_view rest_;
    std::optional<FieldTable> fields_;
    Columns columns_;
    size_t stride_ = kChunkRows;
};

class TextReader final : public FormatReader {
public:
    TextReader(TextInput input, const Settings& settings)
        : input_(new Input{std::move(input), ErrorAllowance(settings)}), line_(input_->firstLine) {}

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
                              .newline = input_->newline};
        leftOver_.clear();
        leftOver_.append(all.substr(length));
        line_ += countBytes(segment.text, segment.newline);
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

    std::shared_ptr<Input> input_;
    std::mutex mutex_;
    PodVector<char> leftOver_;
    size_t line_;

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

std::unique_ptr<FormatReader> makeTextReader(TextInput input, const Settings& settings) {
    return std::make_unique<TextReader>(std::move(input), settings);
}

void sampleRows(ByteSource& source, size_t start, const InferenceOptions& options,
                const std::function<size_t(std::string_view)>& wholeRows,
                const std::function<void(std::string_view&)>& readRow) {
    size_t rows = 0;
    for (size_t step = kSegmentBytes; rows < options.maxRows && (rows == 0 || start <= options.maxBytes);) {
        const std::string_view all = source.peek(start + step);
        const bool last = all.size() < start + step;
        std::string_view text = all.substr(start, last ? step : wholeRows(all.substr(start)));
        step *= text.empty() ? 2 : 1;
        start += text.size();
        for (const char* row = text.data(); !text.empty() && rows < options.maxRows; ++rows, row = text.data()) {
            try {
                readRow(text);
            } catch (const Error&) {
                // The rows so far settle the types, and reading will report this one or leave it out.
                if (rows != 0) return;
                Segment{.text = all, .inputName = source.name()}.rethrowAt(row);
            }
        }
        if (last) return;
    }
}

ByteSourcePtr asUtf8(const ByteSourcePtr& source) {
    const std::string_view mark = source->peek(2);
    const bool little = mark == "\xFF\xFE";
    if (!little && mark != "\xFE\xFF") return source;
    const std::string_view bytes = source->peek(std::string_view::npos);
    const auto* units = reinterpret_cast<const char16_t*>(bytes.data());
    const size_t count = bytes.size() / 2;
    PodVector<char> text(count * 3);
    text.resize(little ? simdutf::convert_utf16le_to_utf8(units, count, text.data())
                       : simdutf::convert_utf16be_to_utf8(units, count, text.data()));
    if (text.empty()) fail(ErrorCode::INCORRECT_DATA, "{} is marked as UTF-16, but is not valid", source->name());
    return bufferSource(std::move(text), source->name());
}

size_t byteOrderMarkSize(std::string_view text) { return text.starts_with("\xEF\xBB\xBF") ? 3 : 0; }

}  // namespace millrace
