// Only arrayMap and arrayFold run a lambda. The others are functions of an array and of arrayMap's result for it.

#include "functions/scalar/containers/HigherOrder.h"

#include "base/ByteScan.h"
#include "base/Cancellation.h"
#include "columns/Accumulator.h"

namespace millrace {
namespace {

/// The elements that a lambda's parameters take from flat Array or Map columns.
Columns parameterColumns(std::span<const ColumnPtr> arrays, const DataTypes& types, std::string_view function) {
    Columns parameters;
    for (size_t i = 0; i < arrays.size(); ++i) {
        requireSameLengths(*arrays.front(), *arrays[i], function);
        const ColumnPtr& elements = arrays[i]->elements();
        parameters.append_range(types[i].isMap() ? elements->children() : Columns{elements});
    }
    return parameters;
}

ExprPtr bindMap(Call& call) {
    call.require(0, call[0]->isLambda(), "a lambda");
    DataTypes types = call.types();
    types.erase(types.begin());
    const bool captures = !columnsOf(call[0]).empty();
    return call.returns(DataType::array(call.type(0)), [types, captures](const KernelInput& input) {
        const Columns arrays = flatten(Columns(input.columns.begin() + 1, input.columns.end()));
        const Column& first = *arrays.front();
        // With nothing captured, only their number is read.
        const PodVector<UInt32> outerRows = captures ? parentRows(first) : PodVector<UInt32>(first.elements()->size());
        return Column::array(first.offsetsBuffer(),
                             input.lambda->run(parameterColumns(arrays, types, "a lambda"), outerRows));
    });
}

DataTypes foldParameters(const DataTypes& others) {
    if (others.size() < 2) {
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "arrayFold takes arrays and an initial value");
    }
    DataTypes parameters{others.back().plain()};
    parameters.append_range(elementParameters(DataTypes(others.begin(), others.end() - 1)));
    return parameters;
}

/// Round n folds in the nth element of every row that has one.
ColumnPtr fold(const KernelInput& input, const DataTypes& types) {
    const Columns arrays = flatten(Columns(input.columns.begin() + 1, input.columns.end() - 1));
    const Columns elements = parameterColumns(arrays, types, "arrayFold");
    const ArrayView view(*arrays.front());
    ColumnPtr running = input.columns.back();
    PodVector<UInt32> active = consecutive(input.rows);
    Columns finished;
    PodVector<UInt32> places(input.rows);
    UInt32 finishedRows = 0;
    for (UInt32 round = 0;; ++round) {
        checkCancelled();
        PodVector<UInt8> continues(active.size());
        for (size_t i = 0; i < active.size(); ++i) continues[i] = round < view[active[i]].size();
        if (const PodVector<UInt32> ending = positionsOf(continues, false); !ending.empty()) {
            for (const UInt32 i : ending) places[active[i]] = finishedRows++;
            finished.push_back(take(running, ending));
            PodVector<UInt32> remaining = positionsOf(continues);
            running = take(running, remaining);
            for (UInt32& i : remaining) i = active[i];
            active = std::move(remaining);
        }
        if (active.empty()) return take(concatenate(finished), places);
        PodVector<UInt32> next(active.size());
        for (size_t i = 0; i < active.size(); ++i) next[i] = view[active[i]].begin + round;
        Columns parameters{running};
        parameters.append_range(take(elements, next));
        running = input.lambda->run(std::move(parameters), active);
    }
}

ExprPtr bindFold(Call& call) {
    call.require(0, call[0]->isLambda(), "a lambda");
    DataTypes types = call.types();
    if (types.front() != types.back()) {
        fail(ErrorCode::TYPE_MISMATCH, "The lambda of arrayFold gives {}, but its initial value is {}", types.front(),
             types.back());
    }
    types.erase(types.begin());
    return call.returns(types.back(), [types](const KernelInput& input) { return fold(input, types); });
}

/// Computes a result from flat arrays and a byte for each of their elements, which is 0 if its condition is false.
using OverFlags = std::function<ColumnPtr(const Column& arrays, Flags flags)>;

ExprPtr bindOverFlags(Call& call, const DataType& result, OverFlags compute) {
    applyLambda(call);
    const DataType condition = call.type(0).element();
    call.require(0, condition.isInteger() || condition.isNothing(), "conditions that are integers");
    return call.returns(result, [condition, compute = std::move(compute)](const KernelInput& input) {
        const ColumnPtr conditions = input.flat(0)->elements();
        const Buffer truths = condition.width() == 1 && !condition.isNullable() ? conditions->dataBuffer()
                                                                                : truthFlags(conditions, condition);
        return compute(*input.flat(1), truths.as<UInt8>());
    });
}

/// The type of the first array that a call is given, after any lambda.
DataType subjectType(const Call& call) {
    const size_t index = call[0]->isLambda() ? 1 : 0;
    call.require(index, call.type(index).physical() == Physical::Array, "an array");
    return call.type(index);
}

/// Of one row's flags. Positions count from 1, and are 0 if none is set.
struct Tally {
    UInt32 size = 0;
    UInt32 set = 0;
    UInt32 first = 0;
    UInt32 last = 0;
};

/// How many flags are read at once, as a word of bits.
constexpr UInt32 kTallyStep = 32;

/// Of at most kTallyStep flags. The caller's use decides what is computed.
[[gnu::always_inline]] inline Tally tallyFew(const UInt8* flags, UInt32 count) {
    const UInt64 bits = ~matchingBytes(reinterpret_cast<const char*>(flags), 0) & ((UInt64{1} << count) - 1);
    return {.size = count,
            .set = static_cast<UInt32>(std::popcount(bits)),
            .first = static_cast<UInt32>(std::countr_zero(bits << 1) % 64),
            .last = static_cast<UInt32>(std::bit_width(bits))};
}

[[gnu::always_inline]] inline Tally tally(const UInt8* flags, Extent own) {
    if (own.size() <= kTallyStep) [[likely]] {
        return tallyFew(flags + own.begin, own.size());
    }
    Tally found{.size = own.size()};
    for (UInt32 done = 0; done < own.size(); done += kTallyStep) {
        const Tally some = tallyFew(flags + own.begin + done, std::min(own.size() - done, kTallyStep));
        found.set += some.set;
        found.first = found.first == 0 && some.first != 0 ? done + some.first : found.first;
        found.last = some.last != 0 ? done + some.last : found.last;
    }
    return found;
}

/// Calls `visit(row, own, tally)` for each row of a flat Array column.
void forEachTally(const Column& arrays, Flags flags, auto visit) {
    vectorized([visit, offsets = arrays.offsets().data(), rows = arrays.size(), bytes = flags.data()] mutable {
        for (size_t row = 0; row < rows; ++row) {
            __builtin_prefetch(offsets + row + 256);
            visit(row, extentAt(offsets, row), tally(bytes, extentAt(offsets, row)));
        }
    });
}

/// The offsets of arrays that have an element for each flag that is set.
PodVector<UInt64> offsetsOfFlagged(const Column& arrays, Flags flags) {
    PodVector<UInt64> offsets(arrays.size() + 1);
    offsets[0] = 0;
    forEachTally(arrays, flags,
                 [out = offsets.data(), end = UInt64{0}](size_t row, Extent /*own*/, Tally found) mutable {
                     out[row + 1] = end += found.set;
                 });
    return offsets;
}

PodVector<UInt8> asFlags(Flags truths) {
    PodVector<UInt8> flags(truths.size());
    vectorized([truths, out = flags.data()] {
        for (size_t i = 0; i < truths.size(); ++i) out[i] = truths[i] != 0 ? 1 : 0;
    });
    return flags;
}

ExprPtr bindFilter(Call& call) {
    return bindOverFlags(call, subjectType(call),
                         [](const Column& arrays, Flags truths) { return filterElements(arrays, asFlags(truths)); });
}

template <class Result>
Binding summarizing(auto summarize) {
    return [=](Call& call) {
        return bindOverFlags(call, numberType<Result>(), [=](const Column& arrays, Flags flags) {
            PodVector<Result> results(arrays.size());
            forEachTally(arrays, flags, [summarize, out = results.data()](size_t row, Extent /*own*/, Tally found) {
                out[row] = summarize(found);
            });
            return Column::fixed(std::move(results));
        });
    };
}

/// The element at one of a Tally's positions, or else the default or NULL.
template <UInt32 Tally::* Position>
Binding elementAt(bool orNull) {
    return [orNull](Call& call) {
        call.require(0, subjectType(call).isArray(), "an array");
        const DataType element = orNull ? subjectType(call).element().nullable() : subjectType(call).element();
        return bindOverFlags(call, element, [element](const Column& arrays, Flags flags) {
            PodVector<UInt32> picks(arrays.size());
            forEachTally(arrays, flags, [out = picks.data()](size_t row, Extent own, Tally found) {
                out[row] = (own.begin + found.*Position - 1) | (found.*Position == 0 ? kNoRow : 0);
            });
            return takeOrDefault(arrays.elements(), picks, element);
        });
    };
}

ExprPtr bindFill(Call& call, bool reverse) {
    return bindOverFlags(call, subjectType(call), [reverse](const Column& arrays, Flags flags) {
        // With each row's first element kept, or its last, one loop serves all rows. The flags start at index 1.
        PodVector<UInt8> kept(flags.size() + 2);
        std::ranges::copy(flags, kept.data() + 1);
        for (const UInt64 edge : arrays.offsets()) kept[reverse ? edge : edge + 1] = 1;
        PodVector<UInt32> picks(flags.size());
        UInt32 source = 0;
        for (size_t step = 0, count = flags.size(); step < count; ++step) {
            const UInt32 i = reverse ? count - 1 - step : step;
            picks[i] = source = __builtin_unpredictable(kept[i + 1] != 0) ? i : source;
        }
        return Column::array(arrays.offsetsBuffer(), take(arrays.elements(), picks));
    });
}

ExprPtr bindSplit(Call& call, bool cutsAfter) {
    return bindOverFlags(call, DataType::array(subjectType(call)), [=](const Column& arrays, Flags flags) {
        // Flags the offsets at which a piece starts or ends.
        PodVector<UInt8> ends(flags.size() + 1);
        std::ranges::copy(asFlags(flags), ends.data() + (cutsAfter ? 1 : 0));
        for (const UInt64 end : arrays.offsets()) ends[end] = 1;
        PodVector<UInt64> rowOffsets = offsetsOfFlagged(arrays, Flags(ends).subspan(1));
        PodVector<UInt64> pieceOffsets(rowOffsets.back() + 1);
        std::ranges::copy(positionsOf(ends), pieceOffsets.data());
        return Column::array(std::move(rowOffsets), Column::array(std::move(pieceOffsets), arrays.elements()));
    });
}

void define(FunctionRegistry& registry) {
    registry.add({"arrayMap",
                  "lambda, array...",
                  "The lambda's result for each element.",
                  "arrayMap(x -> x * 2, [1, 2]) => [2,4]",
                  {2, kAny},
                  bindMap,
                  Nulls::Propagate,
                  elementParameters});
    registry.add({"arrayFold",
                  "lambda, array..., initial",
                  "Carries a value through the lambda, element by element.",
                  "arrayFold((sum, x) -> sum + x, [1, 2], toUInt64(10)) => 13",
                  {3, kAny},
                  bindFold,
                  Nulls::Handle,
                  foldParameters});
    const auto add = [&](std::string_view names, std::string_view summary, std::string_view example, Binding bind) {
        registry.add(higherOrder(names, summary, example, std::move(bind)));
    };
    add("arrayFilter mapFilter", "The elements, or a map's entries, that satisfy the lambda.",
        "arrayFilter(x -> x > 1, [1, 2]) => [2]", bindFilter);
    add("arrayCount", "How many elements satisfy it.", "arrayCount(x -> x > 1, [1, 2, 3]) => 2",
        summarizing<UInt32>([](Tally flags) { return flags.set; }));
    add("arrayExists mapExists", "Whether any element satisfies it.", "arrayExists(x -> x > 1, [1, 2]) => 1",
        summarizing<UInt8>([](Tally flags) { return flags.set != 0; }));
    add("arrayAll mapAll", "Whether every element satisfies it.", "arrayAll(x -> x > 1, [1, 2]) => 0",
        summarizing<UInt8>([](Tally flags) { return flags.set == flags.size; }));
    add("arrayFirstIndex", "The position of the first element that satisfies it, or 0.",
        "arrayFirstIndex(x -> x > 1, [1, 5, 6]) => 2", summarizing<UInt32>([](Tally flags) { return flags.first; }));
    add("arrayLastIndex", "The position of the last element that satisfies it, or 0.",
        "arrayLastIndex(x -> x > 1, [1, 5, 6]) => 3", summarizing<UInt32>([](Tally flags) { return flags.last; }));
    add("arrayFirst", "The first element that satisfies it, or the default.", "arrayFirst(x -> x > 1, [1, 5, 6]) => 5",
        elementAt<&Tally::first>(false));
    add("arrayLast", "The last element that satisfies it, or the default.", "arrayLast(x -> x > 1, [1, 5, 6]) => 6",
        elementAt<&Tally::last>(false));
    add("arrayFirstOrNull", "The first element that satisfies it, or NULL.", "arrayFirstOrNull(x -> x > 1, [1]) => \\N",
        elementAt<&Tally::first>(true));
    add("arrayLastOrNull", "The last element that satisfies it, or NULL.", "arrayLastOrNull(x -> x > 1, [1]) => \\N",
        elementAt<&Tally::last>(true));
    add("arrayFill", "Replaces each element that fails it with the one before.",
        "arrayFill(x -> x > 0, [1, 0, 2]) => [1,1,2]", [](Call& call) { return bindFill(call, false); });
    add("arrayReverseFill", "Replaces each element that fails it with the one after.",
        "arrayReverseFill(x -> x > 0, [1, 0, 2]) => [1,2,2]", [](Call& call) { return bindFill(call, true); });
    add("arraySplit", "Cuts an array before each element that satisfies it.",
        "arraySplit(x -> x = 2, [1, 2, 3]) => [[1],[2,3]]", [](Call& call) { return bindSplit(call, false); });
    add("arrayReverseSplit", "Cuts an array after each element that satisfies it.",
        "arrayReverseSplit(x -> x = 2, [1, 2, 3]) => [[1,2],[3]]", [](Call& call) { return bindSplit(call, true); });
}

const FunctionFamily kFamily("Arrays", define);

}  // namespace

FunctionDefinition higherOrder(std::string_view names, std::string_view summary, std::string_view example,
                               Binding bind) {
    return {names,     "[lambda, ]array...", summary,          example,
            {1, kAny}, std::move(bind),      Nulls::Propagate, elementParameters};
}

ColumnPtr filterElements(const Column& arrays, Flags flags) {
    return Column::array(offsetsOfFlagged(arrays, flags), take(arrays.elements(), positionsOf(flags)));
}

void applyLambda(Call& call) {
    if (call[0]->isLambda()) return call.replace(0, call.apply("arrayMap", call.arguments()));
    call.require(0, call.type(0).physical() == Physical::Array && call.size() == 1, "a lambda, or one array alone");
    call.append(call[0]);
}

}  // namespace millrace
