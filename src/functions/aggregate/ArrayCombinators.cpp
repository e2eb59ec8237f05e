// The combinators that take or give collections, and the sumMap family, which is made of the same parts.

#include "functions/aggregate/ArrayCombinators.h"

#include "base/Sequence.h"
#include "columns/Positions.h"
#include "columns/WrappingAccumulator.h"
#include "columns/hash/KeyTable.h"
#include "functions/aggregate/DerivedArguments.h"
#include "functions/aggregate/KeyedAccumulator.h"
#include "functions/scalar/Conversion.h"
#include "functions/scalar/containers/Arrays.h"

namespace millrace {
namespace {

/// Writes each row's group once for each of its elements, in whole blocks, into padded memory.
template <size_t kBlock>
void repeatGroups(Rows groups, std::span<const UInt64> offsets, UInt32* out) {
    for (size_t row = 0; row < groups.size(); ++row) {
        const UInt32 group = groups[row];
        UInt32* const end = out + (offsets[row + 1] - offsets[row]);
#pragma clang loop unroll(disable) vectorize(disable)
        do {
            for (size_t i = 0; i < kBlock; ++i) out[i] = group;
            out += kBlock;
        } while (out < end);
        out = end;
    }
}

class ElementsAccumulator final : public WrappingAccumulator {
public:
    using WrappingAccumulator::WrappingAccumulator;

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        const auto offsets = arguments[0]->offsets().subspan(firstRow, groups.size() + 1);
        const size_t elements = offsets.back() - offsets.front();
        groups_.resize(std::max<size_t>(elements, 1));
        (elements <= 3 * groups.size() ? repeatGroups<4> : repeatGroups<16>)(groups, offsets, groups_.data());
        inner().add(elementsOf(arguments, firstRow, groups.size()), 0, Rows(groups_).first(elements));
    }

    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override {
        const Columns elements = elementsOf(arguments, firstRow, rows);
        if (elements[0]->size() != 0) inner().addToGroup(elements, 0, elements[0]->size(), group);
    }

private:
    static Columns elementsOf(const Columns& arrays, size_t firstRow, size_t rows) {
        const auto model = arrays[0]->offsets().subspan(firstRow, rows + 1);
        Columns elements;
        for (const ColumnPtr& array : arrays) {
            const auto offsets = array->offsets().subspan(firstRow, rows + 1);
            if (offsets.data() != model.data() && !std::ranges::equal(offsets, model, [&](UInt64 own, UInt64 other) {
                    return own - offsets[0] == other - model[0];
                })) {
                fail(ErrorCode::SIZES_OF_ARRAYS_DONT_MATCH, "The arrays given to an aggregate function differ in size");
            }
            elements.push_back(slice(array->elements(), offsets.front(), offsets.back() - offsets.front()));
        }
        return elements;
    }

    PodVector<UInt32> groups_;
};

/// Each group is `buckets` groups of the inner function. The last argument is the bucket, or kNoRow for none.
class BucketsAccumulator final : public Accumulator {
public:
    BucketsAccumulator(const AggregateFunction& inner, size_t buckets)
        : inner_(inner.makeAccumulator()), buckets_(buckets) {}

    void resize(size_t groups) override {
        if (groups * buckets_ >= kNoRow) fail(ErrorCode::TOO_MANY_ROWS, "The groups have too many intervals in all");
        inner_->resize(groups * buckets_);
    }
    void reset() override { inner_->reset(); }

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        const auto buckets = arguments.back()->values<UInt32>().subspan(firstRow);
        const PodVector<UInt32> rows =
            positionsWhere(groups.size(), [buckets](size_t i) { return buckets[i] != kNoRow; });
        PodVector<UInt32> innerGroups(rows.size());
        std::ranges::transform(rows, innerGroups.data(),
                               [&](UInt32 row) { return (groups[row] * buckets_) + buckets[row]; });
        inner_->add(takeArguments({arguments.begin(), arguments.end() - 1}, firstRow, rows), 0, innerGroups);
    }

    void merge(const Accumulator& source, Rows from, Rows into) override {
        inner_->merge(*static_cast<const BucketsAccumulator&>(source).inner_, expand(from), expand(into));
    }

    ColumnPtr results(Rows groups) override {
        PodVector<UInt64> offsets;
        for (size_t row = 0; row <= groups.size(); ++row) offsets.push_back(row * buckets_);
        return Column::array(std::move(offsets), inner_->results(expand(groups)));
    }

    void serialize(UInt32 group, ByteWriter& out) const override {
        for (const UInt32 bucket : expand({&group, 1})) inner_->serialize(bucket, out);
    }
    void mergeSerialized(UInt32 group, ByteReader& in) override {
        for (const UInt32 bucket : expand({&group, 1})) inner_->mergeSerialized(bucket, in);
    }

private:
    PodVector<UInt32> expand(Rows groups) const {
        PodVector<UInt32> expanded;
        for (const UInt32 group : groups) expanded.append(consecutive(buckets_, group * buckets_));
        return expanded;
    }

    AccumulatorPtr inner_;
    size_t buckets_;
};

BoundAggregate bindArray(AggregateBinding& call, std::string_view inner) {
    return call.returns(
        overElements(*bindAggregateToTypes(inner, call.parameters(), elementTypes(call), call.context())));
}

/// For each element of an array, its position there.
ExprPtr positionsIn(const ExprPtr& array) {
    const auto kernel = [](const KernelInput& input) {
        const ColumnPtr arrays = input.flat(0);
        const auto offsets = arrays->offsets();
        PodVector<UInt32> positions(offsets.back());
        for (size_t row = 0; row < input.rows; ++row) {
            fillPadded(&positions[offsets[row]], offsets[row + 1] - offsets[row], 0, 1);
        }
        return Column::array(arrays->offsetsBuffer(), Column::fixed(std::move(positions)));
    };
    return derive("elementPositions", DataType::array(TypeId::UInt32), kernel, {array});
}

BoundAggregate bindForEach(AggregateBinding& call, std::string_view inner) {
    const auto function = bindAggregateToTypes(inner, call.parameters(), elementTypes(call), call.context());
    Exprs arguments = call.arguments();
    arguments.insert(arguments.begin(), positionsIn(call[0]));
    const auto finish = [](const KeyedEntries& entries) { return Column::array(entries.offsets, entries.values[0]); };
    const KeyedLogic logic{.keyType = TypeId::UInt32, .values = {function}, .finish = finish};
    return call.returns(overElements(keyedAggregate(DataType::array(function->resultType), logic)), arguments);
}

/// An array of keys. Those are told apart by their bits, and adding zero makes a negative zero positive.
ExprPtr withOneZero(const AggregateBinding& call, const ExprPtr& keys) {
    if (!keys->type.element().isFloat()) return keys;
    const auto plusZero = [&](const Exprs& key) { return call.apply("plus", {key[0], unsignedLiteral(0)}); };
    return castTo(mapElements(call, {keys}, plusZero), keys->type, call.context());
}

BoundAggregate bindMap(AggregateBinding& call, std::string_view inner) {
    if (call.size() != 1)
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Aggregate function {} takes one Map", call.name());
    const DataType type = call.type(0);
    call.require(0, type.isMap(), "a Map");
    const auto function = bindAggregateToTypes(inner, call.parameters(), {type.mapValue()}, call.context());
    const auto finish = [](const KeyedEntries& entries) {
        return Column::array(entries.offsets, Column::tuple({entries.keys, entries.values[0]}, entries.keys->size()));
    };
    const KeyedLogic logic{.keyType = type.mapKey(), .values = {function}, .sorted = true, .finish = finish};
    return call.returns(overElements(keyedAggregate(DataType::map(type.mapKey(), function->resultType), logic)),
                        {withOneZero(call, call.apply("mapKeys", {call[0]})), call.apply("mapValues", {call[0]})});
}

/// The number of the interval that holds a key, or kNoRow.
ExprPtr bucketOf(const ExprPtr& key, Int128 start, Int128 end, UInt64 step, const FunctionContext& context) {
    const auto bucketsAs = [&]<class T>() {
        const auto kernel = [=](const KernelInput& input) {
            const ColumnPtr keys = input.flat(0);
            PodVector<UInt32> buckets(input.rows);
            std::ranges::transform(keys->values<T>(), buckets.data(), [=](Int128 value) -> UInt32 {
                return value >= start && value < end ? static_cast<UInt128>(value - start) / step : kNoRow;
            });
            return Column::fixed(std::move(buckets));
        };
        return derive(fmt::format("bucket[{}, {}, {}]", start, end, step), TypeId::UInt32, kernel,
                      {storedNumber(key, numberType<T>(), context)});
    };
    if (key->type.physical() == Physical::UInt64) return bucketsAs.operator()<UInt64>();
    return key->type.width() <= sizeof(Int64) ? bucketsAs.operator()<Int64>() : bucketsAs.operator()<Int128>();
}

BoundAggregate bindResample(AggregateBinding& call, std::string_view inner) {
    constexpr Int128 kMostBuckets = 1 << 20;
    const Exprs& parameters = call.parameters();
    if (call.size() == 0 || parameters.size() < 3) {
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
             "Aggregate function {} takes the parameters start, end and step, and a key as its last argument",
             call.name());
    }
    const size_t key = call.size() - 1;
    call.require(key, call.type(key).isInteger() || call.type(key).isTemporal(), "an integer");
    const auto bound = [&](size_t fromLast) -> Int128 {
        const ExprPtr& parameter = parameters[parameters.size() - 1 - fromLast];
        if (!parameter->type.isInteger() || parameter->type.width() > sizeof(Int64) || parameter->type.isNullable()) {
            fail(ErrorCode::BAD_ARGUMENTS, "The start, end and step of aggregate function {} must be integers",
                 call.name());
        }
        return parameter->value().as<Int128>();
    };
    const Int128 start = bound(2);
    const Int128 end = bound(1);
    const Int128 step = bound(0);
    if (step <= 0 || (end - start) / step > kMostBuckets) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "Aggregate function {} needs a positive step, and at most {} intervals",
             call.name(), kMostBuckets);
    }
    const size_t buckets = end > start ? (end - start + step - 1) / step : 0;

    BoundAggregate each = bindAggregate(inner, {parameters.begin(), parameters.end() - 3},
                                        {call.arguments().begin(), call.arguments().end() - 1}, call.context());
    const ExprPtr bucket = bucketOf(call[key], start, end, step, call.context());
    each.arguments.push_back(call.apply("ifNull", {bucket, makeConstant(TypeId::UInt32, Value(kNoRow))}));
    const auto make = [function = each.function, buckets] {
        return AccumulatorPtr(new BucketsAccumulator(*function, buckets));
    };
    return call.returns({.resultType = DataType::array(each.function->resultType), .makeAccumulator = make},
                        each.arguments);
}

/// The keys that sumMapFiltered keeps.
std::shared_ptr<const KeyTable> wantedKeys(const AggregateBinding& call, const DataType& keyType) {
    if (!call.parameters()[0]->type.isArray())
        fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "The parameter of {} is an array of keys", call.name());
    const ExprPtr list = withOneZero(call, call.parameters()[0]);
    const ColumnPtr keys =
        convertThoseThatFit(list->constant->elements(), list->type.element(), keyType, call.context());
    auto table = std::make_shared<KeyTable>(DataTypes{keyType});
    table->insert({keys}, keys->size());
    return table;
}

/// sumMap(keys, values, ...) and its like, where `inner` combines the values of one key.
BoundAggregate bindMappedArrays(AggregateBinding& outer, std::string_view inner) {
    if (outer.size() == 1 && outer.type(0).isMap() && outer.parameters().empty()) return bindMap(outer, inner);
    AggregateBinding call = outer;
    if (outer.size() == 1) {
        const DataType tuple = outer.type(0);
        outer.require(0, tuple.isTuple() && tuple.children().size() > 1,
                      "arrays of keys and values, or a tuple of them");
        for (size_t index = 0; index < tuple.children().size(); ++index) {
            const ExprPtr element =
                outer.apply("tupleElement", {outer[0], makeConstant(TypeId::UInt64, Value(index + 1))});
            index == 0 ? call.replace(0, element) : call.append(element);
        }
    }
    const DataTypes types = elementTypes(call);
    call.replace(0, withOneZero(call, call[0]));
    KeyedLogic logic{.keyType = types[0].plain(), .sorted = true};
    DataTypes results{DataType::array(logic.keyType)};
    for (const DataType& type : std::span(types).subspan(1)) {
        logic.values.push_back(bindAggregateToTypes(inner, {}, {type}, call.context()));
        results.push_back(DataType::array(logic.values.back()->resultType.bare()));
    }

    const auto wanted = call.parameters().empty() ? nullptr : wantedKeys(call, logic.keyType);
    logic.finish = [wanted, dropsZeros = inner.starts_with("sum")](KeyedEntries entries) {
        const PodVector<UInt32> found =
            wanted ? wanted->find({entries.keys}, entries.keys->size()) : PodVector<UInt32>();
        entries = entries.filtered([&](size_t /*first*/, size_t entry) {
            const auto isDefault = [&](const ColumnPtr& values) {
                if (values->isNullable()) return values->isNullAt(entry);
                return values->bytesAt(entry).find_first_not_of('\0') == std::string_view::npos;
            };
            return (!wanted || found[entry] != KeyTable::kAbsent) &&
                   !(dropsZeros && std::ranges::all_of(entries.values, isDefault));
        });
        Columns arrays{Column::array(entries.offsets, entries.keys)};
        for (const ColumnPtr& values : entries.values)
            arrays.push_back(Column::array(entries.offsets, removeNullable(values)));
        return Column::tuple(std::move(arrays), entries.groups());
    };
    return call.returns(overElements(keyedAggregate(DataType::tuple(results), std::move(logic))));
}

void define(AggregateRegistry& registry) {
    registry.addCombinator(
        {"Array", "Takes arrays, and aggregates all of their elements.", "sumArray([number, 1]) => 15", bindArray});
    registry.addCombinator({"ForEach", "Takes arrays, and aggregates the elements at each position.",
                            "sumForEach([number, 1]) => [10,5]", bindForEach});
    registry.addCombinator({"Map", "Takes a Map, and aggregates the values of each key.",
                            "avgMap(map(number % 2, number)) => {0:2,1:2}", bindMap});
    registry.addCombinator(
        {"Resample",
         "Takes the parameters start, end and step and a last argument, the key, and aggregates each interval of keys.",
         "sumResample(0, 4, 2)(number, number) => [1,5]", bindResample});

    const auto with = [](std::string_view inner) {
        return [inner](AggregateBinding& call) { return bindMappedArrays(call, inner); };
    };
    registry.add({"sumMap sumMappedArrays",
                  "keys, values, ...",
                  "The sorted keys and their sums, without those whose sums are all zero.",
                  "sumMap([number % 2], [number]) => ([0,1],[6,4])",
                  {1, kAny},
                  with("sum")});
    registry.add({"minMap minMappedArrays",
                  "keys, values, ...",
                  "The sorted keys and their least values.",
                  "minMap([number % 2], [number]) => ([0,1],[0,1])",
                  {1, kAny},
                  with("min")});
    registry.add({"maxMap maxMappedArrays",
                  "keys, values, ...",
                  "The sorted keys and their greatest values.",
                  "maxMap([number % 2], [number]) => ([0,1],[4,3])",
                  {1, kAny},
                  with("max")});
    registry.add({"sumMapWithOverflow",
                  "keys, values, ...",
                  "As sumMap, but each sum wraps in the type of its values.",
                  "sumMapWithOverflow([1], [100]) => ([1],[244])",
                  {1, kAny},
                  with("sumWithOverflow")});
    registry.add({"sumMapFiltered",
                  "wanted)(keys, values, ...",
                  "As sumMap, for the keys in an array.",
                  "sumMapFiltered([1])([number % 2], [number]) => ([1],[4])",
                  {1, kAny},
                  with("sum"),
                  {1}});
    registry.add({"sumMapFilteredWithOverflow",
                  "wanted)(keys, values, ...",
                  "As sumMapWithOverflow, for the keys in an array.",
                  "sumMapFilteredWithOverflow([1])([1, 2], [100, 1]) => ([1],[244])",
                  {1, kAny},
                  with("sumWithOverflow"),
                  {1}});
}

const AggregateFamily kFamily("Aggregating by key", define);

}  // namespace

AggregateFunction overElements(const AggregateFunction& inner) {
    return {.resultType = inner.resultType,
            .makeAccumulator = [inner] { return AccumulatorPtr(new ElementsAccumulator(inner)); },
            .smallStates = inner.smallStates,
            .dependsOnOrder = inner.dependsOnOrder};
}

DataTypes elementTypes(const Call& call, size_t firstArgument) {
    if (call.size() <= firstArgument)
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function {} needs an array", call.name());
    DataTypes types;
    for (size_t index = firstArgument; index < call.size(); ++index) {
        call.require(index, call.type(index).isArray(), "an array");
        types.push_back(call.type(index).element());
    }
    return types;
}

}  // namespace millrace
