#include "formats/binary/rows/RowInput.h"

#include "base/Blocking.h"
#include "base/Cancellation.h"
#include "base/Error.h"

namespace millrace {
namespace {

constexpr size_t kMaxEmptyValues = size_t{1} << 27;

struct Input {
    ByteSourcePtr source;
    std::vector<size_t> wanted;
    RowMapping mapping;
    std::unique_ptr<RowDecoder> decoder;
    bool nullAsDefault;

    /// Rethrows the exception being handled, which came after so many good rows.
    [[noreturn]] void rethrowAfter(size_t rows) const {
        Error error = Error::current();
        error.addContext(fmt::format("at row {} of {}", rows + 1, source->name()));
        throw Error(error);
    }
};

class RowPiece final : public InputPiece {
public:
    RowPiece(std::shared_ptr<const Input> input, RowRun run, size_t firstRow)
        : input_(std::move(input)), bytes_(std::move(run.bytes)), row_(firstRow), end_(firstRow + run.rows) {}

    size_t nextBatch(size_t limit) override {
        const size_t rows = std::min(limit, end_ - row_);
        if (rows == 0) return 0;
        RowBuilder& batch = batch_.emplace(input_->mapping, rows, input_->nullAsDefault);
        for (const size_t column : input_->wanted) batch[column].reserve(rows);
        try {
            decode(rows, batch);
        } catch (const Error&) {
            input_->rethrowAfter(row_ + batch.rows());
        }
        row_ += rows;
        columns_.clear();
        for (const size_t column : input_->wanted) columns_.push_back(batch.takeColumn(column));
        omissions_.assign(columns_.size(), nullptr);
        return rows;
    }

    ColumnPtr column(size_t column) override { return columns_[column]; }

    ColumnPtr omissions(size_t column) override {
        if (!omissions_[column]) omissions_[column] = batch_->takeOmissions(input_->wanted[column]);
        return omissions_[column];
    }

private:
    void decode(size_t rows, RowBuilder& batch) {
        const RowDecoder& decoder = *input_->decoder;
        if (!in_) {
            bytes_ = decoder.unpack(std::move(bytes_));
            in_.emplace(std::string_view(bytes_));
        }
        for (; batch.rows() < rows; batch.endRow()) decoder.decode(*in_, input_->mapping.row(), batch);
        if (row_ + rows == end_ && !in_->atEnd())
            fail(ErrorCode::INCORRECT_DATA, "A block has {} bytes more than its rows", in_->rest().size());
    }

    std::shared_ptr<const Input> input_;
    PodVector<char> bytes_;
    std::optional<ByteReader> in_;
    size_t row_;
    size_t end_;
    std::optional<RowBuilder> batch_;
    Columns columns_;
    Columns omissions_;
};

class RowReader final : public FormatReader {
public:
    explicit RowReader(Input input) : input_(std::make_shared<const Input>(std::move(input))) {}

    size_t parallelism() const override {
        return divideRoundingUp(input_->source->expectedSize().value_or(kMaxRunBytes), 2 * kRunBytes);
    }

    std::unique_ptr<InputPiece> nextPiece() override {
        const std::scoped_lock lock(mutex_);
        if (ended_) return nullptr;
        // After a failure the source stands anywhere, and other threads must not report what they find there.
        ended_ = true;
        try {
            RowRun run = input_->decoder->cut(*input_->source);
            if (run.rows == 0) return nullptr;
            ended_ = false;
            const size_t firstRow = std::exchange(rows_, rows_ + run.rows);
            return std::make_unique<RowPiece>(input_, std::move(run), firstRow);
        } catch (const Error&) {
            input_->rethrowAfter(rows_);
        }
    }

private:
    std::shared_ptr<const Input> input_;
    BlockingMutex mutex_;
    size_t rows_ = 0;
    bool ended_ = false;
};

}  // namespace

RowBuilder::RowBuilder(const RowMapping& mapping, size_t rows, bool nullAsDefault)
    : mapping_(mapping),
      omitted_(mapping.header().size()),
      seen_(mapping.bindingCount()),
      capacity_(rows),
      nullAsDefault_(nullAsDefault) {
    for (const Field& field : mapping.header()) columns_.emplace_back(field.type);
    for (ColumnBuilder& column : columns_) builders_.push_back(&column);
    for (size_t place = 0; place < builders_.size(); ++place) {
        const DataType& type = mapping.parts()[place].type;
        if (type.physical() < Physical::Array) continue;
        ColumnBuilder& parent = type.isNullable() ? builders_[place]->child() : *builders_[place];
        for (size_t i = 0; i < type.children().size(); ++i) builders_.push_back(&parent.child(i));
    }
}

void RowBuilder::putDefault(Place place) {
    builders_[place]->appendDefaults();
    if (place >= omitted_.size()) return;
    if (omitted_[place].empty()) omitted_[place].resize(capacity_, 0);
    omitted_[place][row_] = 1;
}

void RowBuilder::putNull(const Binding& to) {
    for (const Place place : to.places) {
        if (builders_[place]->type().isNullable()) {
            builders_[place]->pushNull();
        } else if (nullAsDefault_) {
            putDefault(place);
        } else {
            fail(ErrorCode::CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN, "A NULL does not fit {:.200}, in column {}",
                 builders_[place]->type(), mapping_.columnName(place));
        }
    }
}

void RowBuilder::putAbsent(const Binding& to) {
    if (to.isSkipped()) return;
    if (to.form != Binding::Form::Other && builders_[to.place]->type().isNullable()) {
        builders_[to.place]->pushNull();
    } else if (to.form == Binding::Form::Scalar) {
        putFallback(to);
    } else if (to.kind == Shape::Kind::Record) {
        for (const Binding& member : to.members) putAbsent(member);
        endRecord(to);
    } else {
        for (const Place place : to.places) builders_[place]->appendDefaults();
    }
}

void RowBuilder::putFallback(const Binding& scalar) {
    const Value& value = scalar.fallback;
    switch (value.kind()) {
        case Value::Kind::Integer:
            return value.as<Int128>() == 0 ? putInteger(scalar, 0) : putWide(scalar, value.as<Int128>());
        case Value::Kind::Float: return putFloat(scalar, value.as<Float64>());
        case Value::Kind::String: return putBytes(scalar, value.string());
        default: return builders_[scalar.place]->pushNotNull().appendDefaults();
    }
}

void RowBuilder::countEmptyValue() {
    if (++emptyValues_ > kMaxEmptyValues)
        fail(ErrorCode::TOO_LARGE_ARRAY_SIZE, "A block has over {} values that take no bytes", kMaxEmptyValues);
}

ColumnPtr RowBuilder::takeOmissions(size_t column) {
    omitted_[column].resize(capacity_, 0);
    return Column::fixed(std::move(omitted_[column]));
}

RowRun cutRows(ByteSource& source, const std::function<void(ByteReader&)>& skipRow) {
    for (size_t wanted = kRunBytes;; wanted *= 2) {
        const std::string_view bytes = source.peek(wanted);
        ByteReader in(bytes);
        size_t rows = 0;
        size_t length = 0;
        try {
            for (; !in.atEnd(); ++rows) {
                skipRow(in);
                const size_t end = bytes.size() - in.rest().size();
                if (std::exchange(length, end) == end)
                    fail(ErrorCode::INCORRECT_DATA, "The rows have no bytes to read");
            }
        } catch (const Error& error) {
            // A bad row is left to begin the next run, so that its number is known.
            const bool mayGoOn = error.code() == ErrorCode::CANNOT_READ_ALL_DATA && bytes.size() == wanted;
            if (rows == 0 && !mayGoOn) throw;
        }
        if (rows != 0 || bytes.empty()) {
            RowRun run{.bytes = PodVector<char>(bytes.substr(0, length)), .rows = rows};
            source.skip(length);
            return run;
        }
        checkedLength(wanted + 1);
        checkCancelled();
    }
}

std::unique_ptr<FormatReader> makeRowReader(const ReadRequest& request, const Settings& settings, RowMapping mapping,
                                            std::unique_ptr<RowDecoder> decoder) {
    mapping.keepOnly(request.wanted);
    return std::make_unique<RowReader>(Input{.source = request.source,
                                             .wanted = request.wanted,
                                             .mapping = std::move(mapping),
                                             .decoder = std::move(decoder),
                                             .nullAsDefault = settings.flag("input_format_null_as_default")});
}

}  // namespace millrace
