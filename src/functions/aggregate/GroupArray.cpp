// The functions that collect a group's values.

#include "columns/ColumnOperations.h"
#include "columns/WrappingAccumulator.h"
#include "columns/hash/KeyTable.h"
#include "expression/Evaluator.h"
#include "functions/aggregate/ArrayCombinators.h"
#include "functions/aggregate/DerivedArguments.h"
#include "functions/aggregate/KeyedAccumulator.h"
#include "functions/aggregate/ListAccumulator.h"
#include "functions/aggregate/Parameters.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

ReduceValues keepFirst(size_t limit) {
    if (limit == kAny) return {};
    return [limit](const ColumnPtr& values) { return slice(values, 0, std::min(limit, values->size())); };
}

BoundAggregate bindGroupArray(AggregateBinding& call) {
    const size_t limit = sizeParameter(call, 0);
    const size_t width = call.type(0).width();
    if (limit != kAny && width == 0) return call.returns(arrayAggregate(call.type(0), keepFirst(limit)));
    const auto finish = [](std::span<char> list, ColumnBuilder& out) {
        appendList(list, out.child());
        out.endArray();
    };
    const size_t mostBytes = width == 0 || limit > kAny / width ? kAny : limit * width;
    return call.returns(
        listAggregate(DataType::array(call.type(0)), {.width = width, .finish = finish, .mostBytes = mostBytes}));
}

BoundAggregate bindConcatenatedArrays(AggregateBinding& call) {
    return call.returns(
        overElements(*bindAggregateToTypes("groupArray", call.parameters(), elementTypes(call), call.context())));
}

BoundAggregate bindIntersect(AggregateBinding& call) {
    const DataType element = elementTypes(call)[0];
    const auto intersect = [element](const ColumnPtr& arrays) {
        if (arrays->size() == 0) return arrays;
        const ColumnPtr& elements = arrays->elements();
        const auto offsets = arrays->offsets();
        KeyTable table({element});
        const Rows ids = table.insert({elements}, elements->size());
        // For each value, how many of the first arrays in a row have it.
        PodVector<UInt32> streaks(table.size(), 0);
        PodVector<UInt32> common;
        for (size_t row = 0; row < arrays->size(); ++row) {
            for (size_t at = offsets[row]; at < offsets[row + 1]; ++at) {
                if (streaks[ids[at]] != row) continue;
                ++streaks[ids[at]];
                if (row + 1 == arrays->size()) common.push_back(at);
            }
        }
        PodVector<UInt64> bounds(2, 0);
        bounds[1] = common.size();
        return Column::array(std::move(bounds), take(elements, common));
    };
    const auto finish = [](const ColumnPtr& arrays, ColumnBuilder& out) {
        arrays->size() == 0 ? out.appendDefaults() : out.append(*arrays);
    };
    return call.returns(columnAggregate(call.type(0), call.type(0), intersect, finish));
}

BoundAggregate bindConcat(AggregateBinding& call) {
    std::string separator = call.parameters().empty() ? "" : call.stringParameter(0);
    if (call.size() == 2) separator = call.constantString(1);
    call.cast(0, TypeId::String);
    const auto finish = [separator](const ColumnPtr& values, ColumnBuilder& out) {
        for (size_t row = 0; row < values->size(); ++row) {
            if (row != 0) out.bytes().append(separator);
            out.bytes().append(values->bytesAt(row));
        }
        out.endString();
    };
    return call.returns(columnAggregate(TypeId::String, TypeId::String, keepFirst(sizeParameter(call, 1)), finish),
                        {call[0]});
}

BoundAggregate bindUnique(AggregateBinding& call) {
    const auto finish = [limit = sizeParameter(call, 0)](KeyedEntries entries) {
        if (limit != kAny)
            entries = entries.filtered([&](size_t first, size_t entry) { return entry - first < limit; });
        return Column::array(entries.offsets, entries.keys);
    };
    return call.returns(keyedAggregate(DataType::array(call.type(0)), {.keyType = call.type(0), .finish = finish}));
}

BoundAggregate bindInsertAt(AggregateBinding& call) {
    constexpr UInt64 kLongest = 0xFFFFFF;
    const DataType type = call.type(0);
    call.require(1, call.type(1).isUnsigned(), "an unsigned position");
    call.cast(1, TypeId::UInt64);
    const Value filler = call.parameters().empty()
                             ? defaultValue(type)
                             : valueAt(*evaluateConstant(castTo(call.parameters()[0], type, call.context())), 0, type);
    const size_t fixedLength = sizeParameter(call, 1);

    const auto finish = [=](const KeyedEntries& entries) {
        const auto offsets = entries.offsets.as<UInt64>();
        const auto positions = entries.keys->values<UInt64>();
        ColumnBuilder out(DataType::array(type));
        for (size_t group = 0; group < entries.groups(); ++group) {
            size_t entry = offsets[group];
            const size_t end = offsets[group + 1];
            const UInt64 needed = entry == end ? 0 : std::min(positions[end - 1], kLongest) + 1;
            const UInt64 length = fixedLength == kAny ? needed : fixedLength;
            if (length > kLongest)
                fail(ErrorCode::TOO_LARGE_ARRAY_SIZE, "groupArrayInsertAt makes no array longer than {}", kLongest);
            for (UInt64 position = 0; position < length; ++position) {
                const bool given = entry < end && positions[entry] == position;
                given ? out.child().appendRow(*entries.values[0], entry++) : out.child().appendValue(filler);
            }
            out.endArray();
        }
        return out.finish();
    };
    const KeyedLogic logic{.keyType = TypeId::UInt64,
                           .values = {bindAggregateToTypes("any", {}, {type}, call.context())},
                           .sorted = true,
                           .finish = finish};
    const auto function = std::make_shared<const AggregateFunction>(keyedAggregate(DataType::array(type), logic));
    if (fixedLength == kAny) return call.returns(*function, {call[1], call[0]});
    const ExprPtr isInside = call.apply("less", {call[1], makeConstant(TypeId::UInt64, Value(fixedLength))});
    return call.returns(*onlyWhereTrue(function, isInside->type), {call[1], call[0], isInside});
}

/// `Sum` is Float64, UInt64 for the sums of words, which wrap alike with or without a sign, or Int128.
template <class Sum>
BoundAggregate bindMovingAs(const AggregateBinding& call, const DataType& result, bool averages) {
    const auto finish = [averages, window = sizeParameter(call, 0)](std::span<Sum> values, ColumnBuilder& out) {
        const auto divisor = static_cast<Sum>(window == kAny ? values.size() : window);
        auto* shown = reinterpret_cast<Sum*>(out.child().bytes().extend(values.size_bytes()));
        Sum sum = 0;
        for (size_t row = 0; row < values.size(); ++row) {
            sum += values[row];
            if (row >= window) sum -= values[row - window];
            shown[row] = averages ? sum / divisor : sum;
        }
        out.endArray();
    };
    std::vector<StoredField> stored;
    if (std::is_same_v<Sum, UInt64>) stored = {StoredField::asInt128(sizeof(Sum), wordKindOf(call.type(0)))};
    return call.returns(recordAggregate<Sum>(DataType::array(result), finish, stored),
                        {storedNumber(call[0], numberType<Sum>(), call.context())});
}

BoundAggregate bindMoving(const AggregateBinding& call, bool averages) {
    const DataType type = call.type(0);
    call.require(0, type.isNumber(), "a number");
    if (type.isDecimal()) {
        return bindMovingAs<Int128>(call, DataType::decimal(DataType::kMaxDecimalDigits, type.scale()), averages);
    }
    if (type.isFloat() || averages) return bindMovingAs<Float64>(call, TypeId::Float64, averages);
    if (fitsWord(type)) return bindMovingAs<UInt64>(call, wordType(wordKindOf(type)), false);
    return bindMovingAs<Int128>(call, type, false);
}

void define(AggregateRegistry& registry) {
    constexpr auto kKeep = AggregateNulls::SkipAndKeepType;
    registry.add({"groupArray array_agg*",
                  "[limit])(x",
                  "The values, or the first of them, as an array.",
                  "groupArray(3)(number) => [0,1,2]",
                  {1},
                  bindGroupArray,
                  {0, 1}});
    registry.add({"array_concat_agg*",
                  "array",
                  "The elements of all the arrays.",
                  "array_concat_agg(range(number % 2)) => [0,0]",
                  {1},
                  bindConcatenatedArrays,
                  {0, 1},
                  kKeep});
    registry.add({"groupArrayIntersect",
                  "array",
                  "The elements that all the arrays have.",
                  "groupArrayIntersect([number, 9]) => [9]",
                  {1},
                  bindIntersect,
                  {0},
                  kKeep});
    registry.add({"groupUniqArray",
                  "[limit])(x",
                  "The distinct values.",
                  "groupUniqArray(number % 2) => [0,1]",
                  {1},
                  bindUnique,
                  {0, 1},
                  kKeep});
    registry.add({"groupArrayInsertAt",
                  "[filler[, length]])(x, position",
                  "An array with each value at its position, counted from 0.",
                  "groupArrayInsertAt(9, 4)(number, number * 2) => [0,9,1,9]",
                  {2},
                  bindInsertAt,
                  {0, 2},
                  kKeep});
    registry.add({"groupArrayMovingSum",
                  "[window])(x",
                  "For each value, the sum of the window that ends with it.",
                  "groupArrayMovingSum(2)(number) => [0,1,3,5,7]",
                  {1},
                  [](AggregateBinding& call) { return bindMoving(call, false); },
                  {0, 1},
                  kKeep});
    registry.add({"groupArrayMovingAvg",
                  "[window])(x",
                  "For each value, the sum of the window that ends with it, over the window's size.",
                  "groupArrayMovingAvg(2)(number) => [0,0.5,1.5,2.5,3.5]",
                  {1},
                  [](AggregateBinding& call) { return bindMoving(call, true); },
                  {0, 1},
                  kKeep});
    registry.add({"groupConcat group_concat* string_agg*",
                  "[separator[, limit]])(x[, separator]",
                  "The values as one string.",
                  "groupConcat('-')(number) => 0-1-2-3-4",
                  {1, 2},
                  bindConcat,
                  {0, 2}});
}

const AggregateFamily kFamily("Collecting values", define);

}  // namespace
}  // namespace millrace
