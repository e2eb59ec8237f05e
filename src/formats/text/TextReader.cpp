#include "formats/text/TextReader.h"

#include <future>
#include <mutex>

#include "base/Blocking.h"
#include "base/Quoting.h"
#include "base/Vectorize.h"
#include "formats/UnknownColumns.h"

namespace millrace {
namespace {

constexpr size_t kSegmentBytes = size_t{256} << 10;
/// Room before a block for the start of its first row, which the block before it holds.
constexpr size_t kHeadroom = size_t{16} << 10;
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
        if (!columns_[column]) columns_[column] = input_->fields->convert(segment_, *fields_, column);
        return columns_[column];
    }

    ColumnPtr omissions(size_t column) override { return input_->fields->omissions(*fields_, column); }

private:
    size_t split(size_t limit) {
        const size_t slots = input_->fields->slots();
        fields_.emplace(slots, std::min(limit, (rest_.size() / (slots + 1)) + 1));
        columns_.assign(input_->fields->columns(), nullptr);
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
                if (error.code() == ErrorCode::MEMORY_LIMIT_EXCEEDED || error.code() == kUnknownToInference) throw;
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

/// What one block passes on to the next: the start of a row.
struct Carry {
    PodVector<char> text;
    /// Of the text's start, and of its end.
    size_t firstLine = 1;
    size_t lastLine = 1;
    /// The text is not searched for rows again until it has this size, so a long row takes linear time.
    size_t searchFrom = 0;
};

/// Threads take blocks of one size in turn, and read and scan them at once. Each then waits only for the Carry.
class TextReader final : public FormatReader {
public:
    TextReader(TextInput input, const Settings& settings)
        : input_(new Input{std::move(input), ErrorAllowance(settings)}),
          source_(*input_->source),
          offset_(input_->start) {
        const size_t line = 1 + countBytes(source_.peek(offset_), input_->newline);
        source_.skip(offset_);
        std::promise<Carry> first;
        first.set_value({.firstLine = line, .lastLine = line});
        carry_ = first.get_future();
    }

    size_t parallelism() const override {
        return divideRoundingUp(source_.expectedSize().value_or(kMaxRowBytes), 4 * kSegmentBytes);
    }

    std::unique_ptr<InputPiece> nextPiece() override {
        std::unique_lock lock(mutex_);
        if (ended_) return nullptr;
        std::promise<Carry> next;
        std::future<Carry> previous = std::exchange(carry_, next.get_future());
        try {
            return cut(readBlock(std::move(lock)), previous, next);
        } catch (...) {
            next.set_exception(std::current_exception());
            throw;
        }
    }

private:
    struct Block {
        /// The text follows kHeadroom bytes.
        PodVector<char> bytes;
        bool last;
    };

    Block readBlock(std::unique_lock<BlockingMutex> lock) {
        if (!source_.isLocalFile()) {
            // A small input takes a small block.
            const size_t room = source_.peekAtLeast(kHeadroom).size() < kHeadroom ? kHeadroom : kSegmentBytes;
            PodVector<char> bytes(kHeadroom + room);
            bytes.resize(kHeadroom + source_.read({&bytes[kHeadroom], room}));
            ended_ = bytes.size() < kHeadroom + room;
            return {.bytes = std::move(bytes), .last = ended_};
        }
        const size_t offset = std::min(offset_, source_.size());
        const size_t size = std::min(kSegmentBytes, source_.size() - offset);
        offset_ += size;
        ended_ = size < kSegmentBytes;
        Block block{.bytes = PodVector<char>(kHeadroom + size), .last = ended_};
        lock.unlock();
        source_.readAt(offset, std::span(block.bytes).subspan(kHeadroom));
        return block;
    }

    /// Makes a piece of the block's whole rows, and passes on the rest as its last step that can fail.
    std::unique_ptr<InputPiece> cut(Block block, std::future<Carry>& previous, std::promise<Carry>& next) const {
        const RowSyntax& syntax = *input_->syntax;
        const std::string_view own = std::string_view(block.bytes).substr(kHeadroom);
        const size_t lines = countBytes(own, input_->newline);
        const size_t guessedStart = input_->guessesRowStarts && !block.last ? own.find(input_->newline) + 1 : 0;
        const size_t guessedLength = guessedStart != 0 ? syntax.wholeRows(own.substr(guessedStart)) : 0;

        Carry carry = previous.get();
        const size_t start = carry.text.size() + guessedStart;
        const std::string_view text = join(carry.text, block.bytes);
        size_t length = 0;
        if (block.last) {
            length = lastRows(text, carry.firstLine);
        } else if (text.size() >= carry.searchFrom) {
            const bool guessedRight = guessedLength != 0 && syntax.wholeRows(text.substr(0, start + 1)) == start;
            length = guessedRight ? start + guessedLength : syntax.wholeRows(text);
            carry.searchFrom = length == 0 ? text.size() * 2 : 0;
        }
        const Segment segment{.text = text.substr(0, length),
                              .inputName = source_.name(),
                              .firstLine = carry.firstLine,
                              .newline = input_->newline};
        carry.lastLine += lines;
        if (length == 0 && text.data() == block.bytes.data()) {
            carry.text = std::move(block.bytes);
        } else {
            carry.text = PodVector<char>(text.substr(length));
            carry.firstLine = carry.lastLine - countBytes(text.substr(length), input_->newline);
        }
        if (carry.text.size() >= kMaxRowBytes) {
            fail(ErrorCode::INCORRECT_DATA, "The row at line {} of {} is over 1 GiB long. Is a quote left open?",
                 carry.firstLine, source_.name());
        }
        auto piece = std::make_unique<TextPiece>(input_, std::move(block.bytes), segment);
        next.set_value(std::move(carry));
        return piece;
    }

    size_t lastRows(std::string_view text, size_t firstLine) const {
        try {
            return input_->syntax->lastRows(text);
        } catch (const Error&) {
            Segment{.text = text, .inputName = source_.name(), .firstLine = firstLine, .newline = input_->newline}
                .rethrowAt(text.begin() + (text.find_last_not_of("\r\n") + 1));
        }
    }

    /// Makes `block` hold the text that was carried over and then its own, and returns both.
    static std::string_view join(PodVector<char>& carried, PodVector<char>& block) {
        if (carried.size() <= kHeadroom) {
            std::ranges::copy(carried, &block[kHeadroom - carried.size()]);
            return std::string_view(block).substr(kHeadroom - carried.size());
        }
        carried.append(std::span(block).subspan(kHeadroom));
        block = std::move(carried);
        return std::string_view(block);
    }

    std::shared_ptr<Input> input_;
    ByteSource& source_;
    BlockingMutex mutex_;
    size_t offset_;
    std::future<Carry> carry_;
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

}  // namespace millrace
