// numbers, zeros and generate_series: tables whose one column is an arithmetic sequence.

#include "base/Usage.h"
#include "base/Vectorize.h"
#include "columns/ColumnOperations.h"
#include "expression/ScanFilter.h"
#include "pipeline/Pipe.h"
#include "storage/generated/Arguments.h"

namespace millrace {
namespace {

/// No query lives to read this many rows.
constexpr UInt64 kEndless = ~UInt64{0};

/// `count` terms, which wrap around as UInt64 does. With a step of 0 it is the zeros, as UInt8.
struct Sequence final : LazyBlock {
    Sequence(UInt64 firstTerm, Int128 difference, UInt64 terms) : first(firstTerm), step(difference), count(terms) {}

    UInt64 at(UInt64 index) const { return first + (index * static_cast<UInt64>(step)); }
    Sequence part(UInt64 begin, UInt64 terms) const { return {at(begin), step, terms}; }

    ValueRange range(size_t /*column*/) override {
        const UInt128 distance = static_cast<UInt128>(step < 0 ? -step : step) * (count - 1);
        const bool wraps = distance > (step < 0 ? first : ~first);
        if (wraps) return {.mayBeNull = false};
        const UInt64 last = at(count - 1);
        return {.low = std::min(first, last), .high = std::max(first, last), .mayBeNull = false};
    }

    ColumnPtr load(size_t /*column*/, const RowSelection& rows) override {
        if (step == 0) return Column::fixed(PodVector<UInt8>(rows.count, 0));
        PodVector<UInt64> terms(rows.count);
        if (rows.isRange()) {
            vectorized([next = at(rows.begin), difference = static_cast<UInt64>(step), out = std::span(terms)] mutable {
                for (UInt64& term : out) term = std::exchange(next, next + difference);
            });
        } else {
            std::ranges::transform(rows.listed(), terms.begin(),
                                   [sequence = *this](UInt32 row) { return sequence.at(row); });
        }
        return Column::fixed(std::move(terms));
    }

    UInt64 first;
    Int128 step;
    UInt64 count;
};

/// Drops the terms at either end that the filters rule out, so that `WHERE number < 10` ends an endless scan.
Sequence trim(const Sequence& whole, const ScanRequest& request) {
    ScanFilter filter(request.inputs(), request.filters, {});
    const auto longestRuledOut = [&](const Sequence& sequence, bool atStart) {
        UInt64 length = 0;
        for (UInt64 more = std::bit_floor(sequence.count); more != 0; more /= 2) {
            if (more > sequence.count - length) continue;
            Sequence end = sequence.part(atStart ? 0 : sequence.count - length - more, length + more);
            if (filter.enter(end) == Verdict::None) length += more;
        }
        return length;
    };
    const UInt64 skipped = longestRuledOut(whole, true);
    const Sequence rest = whole.part(skipped, whole.count - skipped);
    return rest.part(0, rest.count - longestRuledOut(rest, false));
}

class SequenceSource final : public Source {
public:
    SequenceSource(const ScanRequest& request, Sequence sequence, std::shared_ptr<std::atomic<UInt64>> nextChunk)
        : Source(request.columns),
          sequence_(std::move(sequence)),
          chunkRows_(request.chunkRows),
          nextChunk_(std::move(nextChunk)),
          filter_(request.inputs(), request.filters, request.dynamicFilters) {}

    std::string name() const override { return sequence_.step == 0 ? "Zeros" : "Numbers"; }

private:
    std::optional<Chunk> generate() override {
        const UInt64 chunk = nextChunk_->fetch_add(1, std::memory_order_relaxed);
        if (chunk >= divideRoundingUp(sequence_.count, chunkRows_)) return {};
        const UInt64 begin = chunk * chunkRows_;
        Sequence block = sequence_.part(begin, std::min<UInt64>(chunkRows_, sequence_.count - begin));

        countRowsRead(block.count);
        RowSelection rows = RowSelection::range(0, block.count);
        if (const Verdict verdict = filter_.enter(block); verdict != Verdict::All) {
            selected_.clear();
            if (verdict == Verdict::Some) filter_.select(block, 0, block.count, selected_);
            if (selected_.empty()) return Chunk();
            rows = RowSelection::of(selected_);
        }
        Chunk read(header().empty() ? Columns() : Columns(header().size(), block.load(0, rows)), rows.count);
        countBytesRead(read.byteSize());
        return read;
    }

    Sequence sequence_;
    size_t chunkRows_;
    std::shared_ptr<std::atomic<UInt64>> nextChunk_;
    ScanFilter filter_;
    PodVector<UInt32> selected_;
};

/// One stream gives the terms in order.
enum class Streams : UInt8 { One, Many };

class SequenceTable final : public Table {
public:
    SequenceTable(std::string column, const Sequence& sequence, Streams streams)
        : Table(TableSchema::of(
              {{.name = std::move(column), .type = sequence.step == 0 ? TypeId::UInt8 : TypeId::UInt64}})),
          sequence_(sequence),
          streams_(streams) {}

    std::string_view engine() const override { return sequence_.step == 0 ? "SystemZeros" : "SystemNumbers"; }
    bool appliesFilters() const override { return true; }
    TableStatistics statistics() const override { return {.rows = sequence_.count}; }

    Pipe read(const ScanRequest& request) override {
        Sequence sequence = request.filters.empty() ? sequence_ : trim(sequence_, request);
        if (request.limit && request.filters.empty() && request.dynamicFilters.empty()) {
            sequence.count = std::min<UInt64>(sequence.count, *request.limit);
        }
        if (sequence_.count != kEndless) countRowsToRead(sequence.count);
        const size_t chunks = divideRoundingUp(sequence.count, request.chunkRows);
        const auto nextChunk = std::make_shared<std::atomic<UInt64>>(0);
        Sources sources;
        while (sources.size() < std::min(chunks, streams_ == Streams::Many ? request.streams : 1)) {
            sources.push_back(std::make_unique<SequenceSource>(request, sequence, nextChunk));
        }
        return {request.columns, std::move(sources)};
    }

private:
    Sequence sequence_;
    Streams streams_;
};

UInt64 stepArgument(const TableFunctionCall& call) {
    const UInt64 step = call.arguments.size() == 3 ? unsignedArgument(call, 2) : 1;
    if (step == 0) fail(ErrorCode::BAD_ARGUMENTS, "The step of table function {} cannot be 0", call.name);
    return step;
}

/// numbers([[first,] length[, step]]). The length is that of the range, whatever the step.
template <Streams kStreams>
TablePtr makeNumbers(const TableFunctionCall& call) {
    requireArguments(call, {0, 3});
    const size_t given = call.arguments.size();
    const UInt64 first = given > 1 ? unsignedArgument(call, 0) : 0;
    const UInt64 length = given > 0 ? unsignedArgument(call, given > 1 ? 1 : 0) : kEndless;
    const UInt64 step = stepArgument(call);
    return std::make_shared<SequenceTable>("number", Sequence(first, step, divideRoundingUp(length, step)), kStreams);
}

/// zeros([count])
template <Streams kStreams>
TablePtr makeZeros(const TableFunctionCall& call) {
    requireArguments(call, {0, 1});
    const UInt64 count = call.arguments.empty() ? kEndless : unsignedArgument(call, 0);
    return std::make_shared<SequenceTable>("zero", Sequence(0, 0, count), kStreams);
}

/// generate_series(first, last[, step])
TablePtr makeSeries(const TableFunctionCall& call) {
    requireArguments(call, {2, 3});
    const UInt64 first = unsignedArgument(call, 0);
    const Int128 distance = Int128{unsignedArgument(call, 1)} - first;
    const bool descends = call.arguments.size() == 3 && call.arguments[2]->type.isSignedInteger() &&
                          call.arguments[2]->value().isNegative();
    const Int128 step = descends ? Int128{call.arguments[2]->value().as<Int64>()} : Int128{stepArgument(call)};
    const Int128 count = distance != 0 && (distance < 0) != descends ? 0 : (distance / step) + 1;
    const Sequence sequence(first, step, static_cast<UInt64>(std::min<Int128>(count, kEndless)));
    return std::make_shared<SequenceTable>("generate_series", sequence, Streams::One);
}

const TableFunction kNumbers("numbers", makeNumbers<Streams::One>);
const TableFunction kParallelNumbers("numbers_mt", makeNumbers<Streams::Many>);
const TableFunction kZeros("zeros", makeZeros<Streams::One>);
const TableFunction kParallelZeros("zeros_mt", makeZeros<Streams::Many>);
const TableFunction kSeries("generate_series", makeSeries);
const TableFunction kCamelCaseSeries("generateSeries", makeSeries);

}  // namespace
}  // namespace millrace
