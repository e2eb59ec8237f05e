// The functions that keep a few of a group's values: the last, the least, a sample, or the only one.

#include <random>

#include "columns/ColumnOperations.h"
#include "columns/StateAccumulator.h"
#include "columns/WrappingAccumulator.h"
#include "functions/aggregate/DerivedArguments.h"
#include "functions/aggregate/KeptValues.h"
#include "functions/aggregate/ListAccumulator.h"
#include "functions/aggregate/Parameters.h"
#include "functions/aggregate/Random.h"

namespace millrace {
namespace {

/// Passes over the rows of a run that come before its last few.
class LastRows final : public WrappingAccumulator {
public:
    LastRows(const AggregateFunction& function, size_t limit) : WrappingAccumulator(function), limit_(limit) {}

    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override {
        const size_t count = std::min(rows, limit_);
        inner().addToGroup(arguments, firstRow + rows - count, count, group);
    }

private:
    size_t limit_;
};

AggregateFunction lastValues(const DataType& type, size_t limit) {
    const size_t width = type.width();
    if (width == 0) {
        return arrayAggregate(type, [limit](const ColumnPtr& values) {
            const size_t count = std::min(limit, values->size());
            return slice(values, values->size() - count, count);
        });
    }
    const auto lastOf = [=](std::span<char> list) { return list.last(std::min(limit, list.size() / width) * width); };
    const auto finish = [lastOf](std::span<char> list, ColumnBuilder& out) {
        appendList(lastOf(list), out.child());
        out.endArray();
    };
    const auto compact = [lastOf](std::span<char> list) {
        const std::span<char> kept = lastOf(list);
        std::memmove(list.data(), kept.data(), kept.size());
        return kept.size();
    };
    return listAggregate(DataType::array(type),
                         {.width = width, .finish = finish, .compact = compact, .longBytes = 256});
}

BoundAggregate bindLast(AggregateBinding& call) {
    const size_t limit = sizeParameter(call, 0);
    const AggregateFunction inner = lastValues(call.type(0), limit);
    return call.returns({.resultType = inner.resultType,
                         .makeAccumulator = [=] { return AccumulatorPtr(new LastRows(inner, limit)); }});
}

/// The least numbers, as words. It is stored as a list of them in their own type.
struct LeastWords {
    static constexpr UInt64 kUnbounded = ~UInt64{0};

    struct State {
        PodVector<UInt64> words;
        /// Only a number of a lower rank can join the least.
        UInt64 bound = kUnbounded;
    };

    size_t limit;
    WordKind kind;
    size_t width;

    void add(State& state, UInt64 word) const {
        if (rankOf(word, kind) < state.bound || state.bound == kUnbounded) [[unlikely]] {
            keep(state, word);
        }
    }
    void merge(State& state, const State& later) const {
        for (const UInt64 word : later.words) add(state, word);
    }
    void result(State& state, ColumnBuilder& out) const {
        shrink(state);
        for (const UInt64 word : state.words) write(word, out.child().bytes());
        out.endArray();
    }

    void save(const State& state, ByteWriter& out) const {
        State least{.words = PodVector<UInt64>(std::span<const UInt64>(state.words))};
        shrink(least);
        PodVector<char> list;
        for (const UInt64 word : least.words) write(word, list);
        out.writeString({list.data(), list.size()});
    }
    void load(State& state, ByteReader& in) const {
        for (ByteReader list(in.readString()); !list.atEnd();) state.words.push_back(read(list));
    }

private:
    [[gnu::noinline]] void keep(State& state, UInt64 word) const {
        constexpr size_t kLeastToShrink = 8;
        state.words.push_back(word);
        if (state.words.size() >= kLeastToShrink && state.words.size() / 2 >= limit) shrink(state);
    }

    void shrink(State& state) const {
        sortRecords<UInt64>(state.words, [this](UInt64 word) { return rankOf(word, kind); });
        if (state.words.size() < limit) return;
        state.words.resize(limit);
        state.bound = rankOf(state.words.back(), kind);
    }

    bool isFloat32() const { return kind == WordKind::Float && width == sizeof(Float32); }

    void write(UInt64 word, PodVector<char>& list) const {
        if (isFloat32()) word = std::bit_cast<UInt32>(static_cast<Float32>(std::bit_cast<Float64>(word)));
        // The high bytes fall in the padding.
        std::memcpy(list.extend(width), &word, sizeof(word));
    }

    UInt64 read(ByteReader& list) const {
        if (isFloat32()) return std::bit_cast<UInt64>(Float64{list.read<Float32>()});
        std::array<char, sizeof(UInt64)> padded{};
        list.readBytes(width).copy(padded.data(), width);
        return loadWord(padded.data(), width, kind == WordKind::Signed);
    }
};

BoundAggregate bindSorted(AggregateBinding& call) {
    const DataType type = call.type(0);
    const size_t limit = sizeParameter(call, 0);
    if (fitsWord(type)) {
        const LeastWords logic{.limit = limit, .kind = wordKindOf(type), .width = type.width()};
        return call.returns(aggregateOf(DataType::array(type), logic), {storedWord(call[0], call.context())});
    }
    return call.returns(arrayAggregate(type, [limit, type](const ColumnPtr& values) {
        const size_t count = std::min(limit, values->size());
        PodVector<UInt32> order = consecutive(values->size());
        std::partial_sort(order.begin(), order.begin() + count, order.end(), [&](UInt32 left, UInt32 right) {
            return compareCells(*values, left, *values, right, type) < 0;
        });
        return take(values, Rows(order).first(count));
    }));
}

/// Gives each row a random priority and keeps those with the lowest, which is a fair sample however states merge.
///
/// A state that has dropped no row is stored as the list of its values, which take new priorities when it is merged.
/// Any other is kSampledMark, its priorities, and then the list.
struct RandomSample {
    /// As the length of a list, this would be a zero written in two bytes.
    static constexpr std::string_view kSampledMark{"\x80\x00", 2};

    struct Entry {
        UInt64 priority;
        /// Of the value's binary form in `bytes`.
        UInt64 offset;
        UInt64 length;
    };
    struct State {
        RandomWords random;
        /// Only a row of a lower priority can be in the sample.
        UInt64 ceiling = ~UInt64{0};
        PodVector<Entry> entries;
        PodVector<char> bytes;

        bool isWhole() const { return ceiling == ~UInt64{0}; }
        std::string_view valueOf(const Entry& entry) const { return {bytes.data() + entry.offset, entry.length}; }
    };

    DataType type;
    size_t limit;
    UInt64 seed;

    void add(State& state, const Columns& arguments, size_t row) const {
        if (const UInt64 priority = state.random.next(seed); priority < state.ceiling) [[unlikely]] {
            keepRow(state, priority, *arguments[0], row);
        }
    }
    void addAll(State& state, const Columns& arguments, size_t firstRow, size_t rows) const {
        RandomWords random = state.random;
        for (size_t row = firstRow; row < firstRow + rows; ++row) {
            if (const UInt64 priority = random.next(seed); priority < state.ceiling) [[unlikely]] {
                state.random = random;
                keepRow(state, priority, *arguments[0], row);
                random = state.random;
            }
        }
        state.random = random;
    }

    void merge(State& state, const State& later) const {
        for (const Entry& entry : later.entries) {
            const UInt64 priority = later.isWhole() ? state.random.next(seed) : entry.priority;
            if (priority >= state.ceiling) continue;
            state.bytes.append(later.valueOf(entry));
            enter(state, priority, entry.length);
        }
        state.ceiling = std::min(state.ceiling, later.ceiling);
    }

    void result(State& state, ColumnBuilder& out) const {
        shrink(state);
        appendList(state.bytes, out.child());
        out.endArray();
    }

    static void save(const State& state, ByteWriter& out) {
        if (!state.isWhole()) {
            out.writeBytes(kSampledMark);
            out.write(state.ceiling);
            out.writeVarint(state.entries.size());
            for (const Entry& entry : state.entries) out.write(entry.priority);
        }
        out.writeString({state.bytes.data(), state.bytes.size()});
    }

    void load(State& state, ByteReader& in) const {
        std::optional<ByteReader> priorities;
        if (in.rest().starts_with(kSampledMark)) {
            in.readBytes(kSampledMark.size());
            state.ceiling = in.read<UInt64>();
            priorities.emplace(in.readBytes(in.readCount(sizeof(UInt64)) * sizeof(UInt64)));
        }
        ByteReader list(in.readString());
        state.bytes.append(list.rest());
        for (ColumnBuilder values(type); !list.atEnd();) {
            const size_t before = list.rest().size();
            list.readValue(values);
            state.entries.push_back({.priority = priorities ? priorities->read<UInt64>() : 0,
                                     .offset = state.bytes.size() - before,
                                     .length = before - list.rest().size()});
        }
    }

private:
    [[gnu::noinline]] void keepRow(State& state, UInt64 priority, const Column& values, size_t row) const {
        const size_t offset = state.bytes.size();
        ByteWriter(state.bytes).writeValue(values, row);
        enter(state, priority, state.bytes.size() - offset);
    }

    /// For the value that ends `bytes`.
    void enter(State& state, UInt64 priority, size_t length) const {
        constexpr size_t kLeastToShrink = 8;
        state.entries.push_back({.priority = priority, .offset = state.bytes.size() - length, .length = length});
        // Or all groups would keep the rows in the same positions.
        state.random.next(std::hash<std::string_view>()(state.valueOf(state.entries.back())));
        if (state.entries.size() >= kLeastToShrink && state.entries.size() / 2 >= limit) shrink(state);
    }

    /// Keeps the order of the rows.
    void shrink(State& state) const {
        if (state.entries.size() <= limit) return;
        PodVector<UInt64> priorities(state.entries.size());
        std::ranges::transform(state.entries, priorities.data(), &Entry::priority);
        LeastRanks least(priorities, limit);
        state.ceiling = std::min(state.ceiling, least.bound());
        size_t kept = 0;
        size_t bytes = 0;
        for (const Entry entry : state.entries) {
            if (!least.admits(entry.priority)) continue;
            std::memmove(state.bytes.data() + bytes, state.bytes.data() + entry.offset, entry.length);
            state.entries[kept++] = {.priority = entry.priority, .offset = bytes, .length = entry.length};
            bytes += entry.length;
        }
        state.entries.resize(kept);
        state.bytes.resize(bytes);
    }
};

BoundAggregate bindSample(AggregateBinding& call) {
    const UInt64 seed = call.parameters().size() > 1 ? call.unsignedParameter(1) : std::random_device()();
    const RandomSample logic{.type = call.type(0), .limit = sizeParameter(call, 0), .seed = scramble(seed)};
    return call.returns(aggregateOf(DataType::array(call.type(0)), logic));
}

/// Keeps a group's first value and the first that differs from it, and stores them as a list.
class SingleValue final : public Accumulator {
public:
    explicit SingleValue(const DataType& type) : first_(type), other_(type) {}

    void resize(size_t groups) override {
        first_.resize(groups);
        other_.resize(groups);
    }
    void reset() override {
        first_.reset();
        other_.reset();
    }

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        for (size_t i = 0; i < groups.size(); ++i) {
            if (!other_.has(groups[i])) offer(groups[i], arguments[0]->cell(firstRow + i));
        }
        commit();
    }
    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override {
        for (size_t i = 0; i < rows && !other_.has(group); ++i) offer(group, arguments[0]->cell(firstRow + i));
        commit();
    }

    void merge(const Accumulator& source, Rows from, Rows into) override {
        const auto& later = static_cast<const SingleValue&>(source);
        for (size_t i = 0; i < from.size(); ++i) {
            for (const KeptValues* values : {&later.first_, &later.other_}) {
                if (values->has(from[i]) && !other_.has(into[i])) offer(into[i], values->at(from[i]));
            }
        }
        commit();
    }

    ColumnPtr results(Rows groups) override {
        PodVector<UInt8> nulls(groups.size());
        std::ranges::transform(groups, nulls.data(),
                               [&](UInt32 group) { return !first_.has(group) || other_.has(group); });
        return Column::nullable(first_.values(groups), std::move(nulls));
    }

    void serialize(UInt32 group, ByteWriter& out) const override {
        PodVector<char> list;
        for (const KeptValues* values : {&first_, &other_}) {
            if (values->has(group)) ByteWriter(list).writeValue(values->at(group).column, values->at(group).row);
        }
        out.writeString({list.data(), list.size()});
    }
    void mergeSerialized(UInt32 group, ByteReader& in) override {
        ColumnBuilder values(first_.type());
        for (ByteReader list(in.readString()); !list.atEnd();) list.readValue(values);
        const size_t rows = values.size();
        addToGroup({values.finish()}, 0, rows, group);
    }

private:
    bool areEqual(Column::Cell left, Column::Cell right) const {
        const bool isBytes = left.column.layout() <= Column::Layout::String;
        if (isBytes && left.column.bytesAt(left.row) == right.column.bytesAt(right.row)) return true;
        return compareCells(left.column, left.row, right.column, right.row, first_.type()) == 0;
    }

    void offer(UInt32 group, Column::Cell value) {
        if (!first_.has(group)) return first_.set(group, value);
        if (!areEqual(first_.at(group), value)) other_.set(group, value);
    }

    void commit() {
        first_.commit();
        other_.commit();
    }

    KeptValues first_;
    KeptValues other_;
};

BoundAggregate bindSingleValue(AggregateBinding& call) {
    const DataType type = call.type(0);
    call.require(0, type.nullable().isNullable(), "a type that can be NULL");
    return call.returns(
        {.resultType = type.nullable(), .makeAccumulator = [type] { return AccumulatorPtr(new SingleValue(type)); }});
}

void define(AggregateRegistry& registry) {
    constexpr auto kKeep = AggregateNulls::SkipAndKeepType;
    registry.add({"groupArrayLast",
                  "limit)(x",
                  "The last values.",
                  "groupArrayLast(2)(number) => [3,4]",
                  {1},
                  bindLast,
                  {1},
                  kKeep});
    registry.add({"groupArraySorted",
                  "limit)(x",
                  "The least values, in order.",
                  "groupArraySorted(2)(-number) => [-4,-3]",
                  {1},
                  bindSorted,
                  {1},
                  kKeep});
    registry.add({"groupArraySample",
                  "size[, seed])(x",
                  "A random sample of the values.",
                  "length(groupArraySample(3)(number)) => 3",
                  {1},
                  bindSample,
                  {1, 2},
                  kKeep});
    registry.add({"singleValueOrNull",
                  "x",
                  "The value that all rows have, or NULL if they differ.",
                  "singleValueOrNull(number) => \\N",
                  {1},
                  bindSingleValue});
}

const AggregateFamily kFamily("Collecting values", define);

}  // namespace
}  // namespace millrace
