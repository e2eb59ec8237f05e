// The functions that collect a group's values.

#include <random>

#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"
#include "columns/Positions.h"
#include "columns/hash/KeyTable.h"
#include "expression/Evaluator.h"
#include "functions/SortRecords.h"
#include "functions/aggregate/ArrayCombinators.h"
#include "functions/aggregate/DerivedArguments.h"
#include "functions/aggregate/KeyedAccumulator.h"
#include "functions/aggregate/ListAccumulator.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

/// Fewer values that stand for these, in no more bytes.
using Reduce = std::function<ColumnPtr(const ColumnPtr& values)>;
using Finish = std::function<void(const ColumnPtr& values, ColumnBuilder& out)>;

void appendList(std::span<const char> list, ColumnBuilder& out) {
    if (out.layout() == Column::Layout::Fixed) return out.bytes().append(list);
    for (ByteReader in({list.data(), list.size()}); !in.atEnd();) in.readValue(out);
}

ColumnPtr decode(std::span<const char> list, const DataType& type) {
    ColumnBuilder values(type);
    appendList(list, values);
    return values.finish();
}

/// A list aggregate that works on columns. `finish` is given values that have been reduced.
AggregateFunction columnAggregate(const DataType& type, const DataType& resultType, const Reduce& reduce,
                                  const Finish& finish) {
    ListLogic logic{.width = type.width(), .finish = [=](std::span<char> list, ColumnBuilder& out) {
                        const ColumnPtr values = decode(list, type);
                        finish(reduce ? reduce(values) : values, out);
                    }};
    if (reduce) {
        logic.compact = [=](std::span<char> list) {
            const ColumnPtr kept = reduce(decode(list, type));
            PodVector<char> bytes;
            for (size_t row = 0; row < kept->size(); ++row) ByteWriter(bytes).writeValue(*kept, row);
            std::ranges::copy(bytes, list.begin());
            return bytes.size();
        };
    }
    return listAggregate(resultType, std::move(logic));
}

void appendAsArray(const ColumnPtr& values, ColumnBuilder& out) {
    out.child().append(*values);
    out.endArray();
}

BoundAggregate arrayOf(const AggregateBinding& call, const Reduce& reduce) {
    return call.returns(columnAggregate(call.type(0), DataType::array(call.type(0)), reduce, appendAsArray));
}

/// A limit on the number of values, or none if the parameter is not given.
size_t sizeParameter(const AggregateBinding& call, size_t index) {
    if (index >= call.parameters().size()) return kAny;
    const UInt64 size = call.unsignedParameter(index);
    if (size == 0)
        fail(ErrorCode::BAD_ARGUMENTS, "Parameter {} of aggregate function {} must be positive", index + 1,
             call.name());
    return size;
}

Reduce keepFirst(size_t limit) {
    if (limit == kAny) return {};
    return [limit](const ColumnPtr& values) { return slice(values, 0, std::min(limit, values->size())); };
}

BoundAggregate bindGroupArray(AggregateBinding& call) {
    const size_t limit = sizeParameter(call, 0);
    const size_t width = call.type(0).width();
    if (limit != kAny && width == 0) return arrayOf(call, keepFirst(limit));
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

BoundAggregate bindLast(AggregateBinding& call) {
    return arrayOf(call, [limit = sizeParameter(call, 0)](const ColumnPtr& values) {
        const size_t count = std::min(limit, values->size());
        return slice(values, values->size() - count, count);
    });
}

BoundAggregate bindSorted(AggregateBinding& call) {
    return arrayOf(call, [limit = sizeParameter(call, 0), type = call.type(0)](const ColumnPtr& values) {
        const size_t count = std::min(limit, values->size());
        if (PodVector<UInt64> ranks = ranksOf(values, type); !ranks.empty()) {
            // The first values were kept last time, so the greatest of them rules out most others.
            const UInt64 bound = std::ranges::max(std::span(ranks).first(count));
            const PodVector<UInt32> rows =
                positionsWhere(ranks.size(), [bound, all = ranks.data()](size_t i) { return all[i] <= bound; });
            for (size_t i = 0; i < rows.size(); ++i) ranks[i] = ranks[rows[i]];
            return take(take(values, rows), Rows(stableOrder(std::span(ranks).first(rows.size()))).first(count));
        }
        PodVector<UInt32> order = consecutive(values->size());
        std::partial_sort(order.begin(), order.begin() + count, order.end(), [&](UInt32 left, UInt32 right) {
            return compareCells(*values, left, *values, right, type) < 0;
        });
        return take(values, Rows(order).first(count));
    });
}

BoundAggregate bindSample(AggregateBinding& call) {
    const UInt64 seed = call.parameters().size() > 1 ? call.unsignedParameter(1) : std::random_device()();
    const auto finish = [limit = sizeParameter(call, 0), seed](const ColumnPtr& values, ColumnBuilder& out) {
        PodVector<UInt32> chosen = consecutive(std::min(limit, values->size()));
        const UInt64 salt = values->size() == 0 ? 0 : seed ^ hashRows({values}, 1)[0];
        for (size_t row = limit; row < values->size(); ++row) {
            if (const UInt64 place = (UInt128{scramble(salt + row)} * (row + 1)) >> 64; place < limit)
                chosen[place] = row;
        }
        appendAsArray(take(values, chosen), out);
    };
    return call.returns(columnAggregate(call.type(0), DataType::array(call.type(0)), {}, finish));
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

BoundAggregate bindSingleValue(AggregateBinding& call) {
    const DataType type = call.type(0);
    call.require(0, type.nullable().isNullable(), "a type that can be NULL");
    const auto firstTwoDistinct = [type](const ColumnPtr& values) {
        PodVector<UInt32> kept;
        for (size_t row = 0; row < values->size() && kept.size() < 2; ++row) {
            if (row == 0 || compareCells(*values, 0, *values, row, type) != 0) kept.push_back(row);
        }
        return take(values, kept);
    };
    const auto finish = [](const ColumnPtr& values, ColumnBuilder& out) {
        values->size() == 1 ? out.append(*values) : out.pushNull();
    };
    return call.returns(columnAggregate(type, type.nullable(), firstTwoDistinct, finish));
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
    return call.returns(keyedAggregate(DataType::array(type), logic), {call[1], call[0]});
}

template <class Sum>
BoundAggregate bindMovingAs(const AggregateBinding& call, const DataType& result, bool averages) {
    const auto finish = [averages, window = sizeParameter(call, 0)](std::span<Sum> values, ColumnBuilder& out) {
        const auto divisor = static_cast<Sum>(window == kAny ? values.size() : window);
        // The result has the bytes of a sum, or its low ones.
        const size_t width = out.child().type().width();
        char* to = out.child().bytes().extend(values.size() * width);
        Sum sum = 0;
        for (size_t row = 0; row < values.size(); ++row, to += width) {
            sum += values[row];
            if (row >= window) sum -= values[row - window];
            const Sum shown = averages ? sum / divisor : sum;
            std::memcpy(to, &shown, sizeof(shown));
        }
        out.endArray();
    };
    return call.returns(recordAggregate<Sum>(DataType::array(result), finish),
                        {storedNumber(call[0], numberType<Sum>(), call.context())});
}

BoundAggregate bindMoving(const AggregateBinding& call, bool averages) {
    const DataType type = call.type(0);
    call.require(0, type.isNumber(), "a number");
    if (type.isDecimal())
        return bindMovingAs<Int128>(call, DataType::decimal(DataType::kMaxDecimalDigits, type.scale()), averages);
    if (type.isFloat() || averages) return bindMovingAs<Float64>(call, TypeId::Float64, averages);
    return bindMovingAs<Int128>(call, DataType::integer(type.isSignedInteger(), std::max(type.width(), sizeof(Int64))),
                                false);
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
