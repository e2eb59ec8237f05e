// Functions that ask which elements are equal. Each element becomes a word, and the rest works on words.

#include "columns/hash/KeyTable.h"
#include "functions/scalar/cast/NumberKernels.h"
#include "functions/scalar/containers/HigherOrder.h"
#include "types/CommonType.h"

namespace millrace {
namespace {

/// A word for each element, the same for equal ones: a narrow integer itself, and otherwise its number in a KeyTable.
ColumnPtr elementKeys(const ColumnPtr& elements, const DataType& type) {
    if (!type.isNullable() && isInteger(type.physical()) && type.width() <= sizeof(UInt64)) {
        return castNumbers(elements, type.physical(), Physical::UInt64);
    }
    if (type.isNullable() && isInteger(type.physical()) && type.width() <= sizeof(UInt32)) {
        constexpr UInt64 kNull = UInt64{1} << 40;
        PodVector<UInt64> keys(elementKeys(elements->inner(), type.nullable(false))->values<UInt64>());
        std::ranges::transform(keys, elements->nulls(), keys.data(),
                               [](UInt64 key, UInt8 isNull) { return isNull != 0 ? kNull : key; });
        return Column::fixed(std::move(keys));
    }
    PodVector<UInt64> keys(elements->size());
    if (!keys.empty()) std::ranges::copy(KeyTable({type}).insert({elements}, elements->size()), keys.data());
    return Column::fixed(std::move(keys));
}

/// A counter for each distinct element of a row. It is a view, which a loop keeps in registers.
struct Counters {
    struct Slot {
        UInt64 key;
        UInt32 row;
        UInt32 count;
    };

    /// It starts at 0 with each row.
    [[gnu::always_inline]] UInt32& at(size_t row, UInt32 element) const {
        const UInt64 key = keys[element];
        size_t index = (key * 0x9E3779B97F4A7C15) >> shift;
        while (((slots[index].key ^ key) & (slots[index].row == row ? ~UInt64{0} : 0)) != 0)
            index = (index + 1) & (~size_t{0} >> shift);
        Slot& slot = slots[index];
        slot = {.key = key, .row = static_cast<UInt32>(row), .count = slot.count * UInt32{slot.row == row}};
        return slot.count;
    }

    const UInt64* keys;
    Slot* slots;
    int shift;
};

/// The memory of Counters. It is sized for one row, so it stays in the cache.
class CounterTable {
public:
    /// Together, a row of the `arrays` has all the elements that will be counted for it.
    CounterTable(const ColumnPtr& elements, const DataType& type, std::span<const ColumnPtr> arrays)
        : keys_(elementKeys(elements, type)) {
        constexpr size_t kLeastSlots = 512;
        size_t most = 0;
        for (const ColumnPtr& array : arrays) most += ArrayView(*array).longest();
        slots_.resize(std::bit_ceil(std::max(2 * most, kLeastSlots)), {.row = kNoRow});
    }

    Counters counters() {
        return {.keys = keys_->values<UInt64>().data(),
                .slots = slots_.data(),
                .shift = 64 - std::countr_zero(slots_.size())};
    }

private:
    ColumnPtr keys_;
    PodVector<Counters::Slot> slots_;
};

/// Makes one array of several, whose elements are then compared as tuples.
DataType zipArguments(Call& call) {
    if (call.size() > 1) call.replace(0, call.apply("arrayZip", call.arguments()));
    return requireArray(call, 0);
}

ExprPtr bindDistinct(Call& call) {
    const DataType element = requireArray(call, 0);
    const auto kernel = [element](const KernelInput& input) {
        const ColumnPtr arrays = input.flat(0);
        const ArrayView view(*arrays);
        const ColumnPtr& elements = view.elements();
        CounterTable table(elements, element, {&arrays, 1});
        const Counters counters = table.counters();
        PodVector<UInt8> isFirst(elements->size());
        UInt8* out = isFirst.data();
        for (size_t row = 0; row < input.rows; ++row) {
            for (UInt32 i = view[row].begin, end = view[row].end; i < end; ++i)
                out[i] = counters.at(row, i)++ == 0 ? 1 : 0;
        }
        if (elements->isNullable()) std::ranges::transform(isFirst, elements->nulls(), out, std::greater<>());
        const ColumnPtr result = filterElements(*arrays, isFirst);
        return Column::array(result->offsetsBuffer(), removeNullable(result->elements()));
    };
    return call.returns(DataType::array(element.nullable(false)), kernel);
}

/// Numbers each element: by how often it has come so far, or, if `dense`, by when it first came.
ExprPtr bindEnumerate(Call& call, bool dense) {
    const DataType element = zipArguments(call);
    return call.returns(DataType::array(TypeId::UInt32), [=](const KernelInput& input) {
        const ColumnPtr arrays = input.flat(0);
        const ArrayView view(*arrays);
        CounterTable table(view.elements(), element, {&arrays, 1});
        const Counters counters = table.counters();
        PodVector<UInt32> numbers(view.elements()->size());
        for (size_t row = 0; row < input.rows; ++row) {
            UInt32 distinct = 0;
            const Extent own = view[row];
            for (UInt32 i = own.begin; i < own.end; ++i) {
                UInt32& counter = counters.at(row, i);
                const UInt32 isNew = counter == 0 ? 1 : 0;
                distinct += isNew;
                numbers[i] = counter += dense ? isNew * distinct : 1;
            }
        }
        return Column::array(arrays->offsetsBuffer(), Column::fixed(std::move(numbers)));
    });
}

ExprPtr bindCompact(Call& call) {
    applyLambda(call);
    const DataType key = requireArray(call, 0);
    requireArray(call, 1);
    return call.returns(call.type(1), [key](const KernelInput& input) {
        const ColumnPtr arrays = input.flat(0);
        const ColumnPtr column = elementKeys(arrays->elements(), key);
        const std::span<const UInt64> keys = column->values<UInt64>();
        PodVector<UInt8> differs(keys.size() + 1);
        if (!keys.empty()) std::ranges::transform(keys, keys.subspan(1), differs.data() + 1, std::not_equal_to<>());
        for (const UInt64 start : arrays->offsets()) differs[start] = 1;
        differs.pop_back();
        return filterElements(*input.flat(1), differs);
    });
}

/// Which elements to keep: those that all the arrays have, and those that only some do.
struct Membership {
    bool inAll;
    bool inSome;
};

/// The distinct elements that are kept, in order.
ExprPtr bindByMembership(Call& call, Membership keeps) {
    const DataType element = unifyArrays(call);
    return call.returns(DataType::array(element), [=](const KernelInput& input) {
        const ElementPool pool(input.columns);
        CounterTable table(pool.elements, element, input.columns);
        const Counters counters = table.counters();
        // A counter holds how many arrays have the element, above the last of them that was counted.
        constexpr UInt32 kOneArray = 1 << 16;
        if (input.size() >= kOneArray) fail(ErrorCode::TOO_MANY_ARGUMENTS_FOR_FUNCTION, "Too many arrays to compare");
        PodVector<UInt64> offsets(input.rows + 1);
        PodVector<UInt32> picks;
        offsets[0] = 0;
        for (size_t row = 0; row < input.rows; ++row) {
            size_t most = 1;
            for (size_t array = 0; array < input.size(); ++array) most += pool.at(array, row).size();
            UInt32* const first = picks.extend(most);
            UInt32* end = first;
            for (UInt32 array = 0; array < input.size(); ++array) {
                const Extent own = pool.at(array, row);
                for (UInt32 i = own.begin; i < own.end; ++i) {
                    UInt32& counter = counters.at(row, i);
                    const UInt32 isNew = counter == 0 ? 1 : 0;
                    const UInt32 isNewHere = isNew | (counter % kOneArray != array ? 1 : 0);
                    counter = (((counter / kOneArray) + isNewHere) * kOneArray) + array;
                    *std::exchange(end, end + isNew) = i;
                }
            }
            UInt32* kept = first;
            for (const UInt32 i : std::span(first, end)) {
                const size_t having = counters.at(row, i) / kOneArray;
                *std::exchange(kept, kept + ((having == input.size() ? keeps.inAll : keeps.inSome) ? 1 : 0)) = i;
            }
            picks.resize(offsets[row + 1] = kept - picks.data());
        }
        return Column::array(std::move(offsets), take(pool.elements, picks));
    });
}

/// The common type of `types`, without the NULLs that only some of them can hold.
DataType nullableWhereAllAre(const DataType& common, const DataTypes& types) {
    if (!common.isArray() && !common.isTuple())
        return common.nullable(std::ranges::all_of(types, &DataType::isNullable));
    DataTypes children = common.children();
    for (size_t i = 0; i < children.size(); ++i) {
        DataTypes given;
        for (const DataType& type : types) given.push_back(type.id() == common.id() ? type.children()[i] : type);
        children[i] = nullableWhereAllAre(children[i], given);
    }
    if (common.isArray()) return DataType::array(children[0]);
    return DataType::tuple(children, common.elementNames()).nullable(std::ranges::all_of(types, &DataType::isNullable));
}

ExprPtr bindIntersect(Call& call) {
    DataTypes types;
    for (size_t i = 0; i < call.size(); ++i) types.push_back(requireArray(call, i));
    const auto isNothing = [](const DataType& type) { return type == DataType(); };
    if (std::ranges::any_of(types, isNothing)) return call.apply("array", {});
    const ExprPtr shared = bindByMembership(call, {.inAll = true, .inSome = false});
    return castTo(shared, DataType::array(nullableWhereAllAre(shared->type.element(), types)), call.context());
}

ExprPtr bindExcept(Call& call) {
    const DataType original = call.type(0);
    const DataType element = unifyArrays(call);
    const ExprPtr rest = call.returns(DataType::array(element), [element](const KernelInput& input) {
        const Columns arrays{input.flat(0), input.columns[1]};
        const ElementPool pool(arrays);
        CounterTable table(pool.elements, element, arrays);
        const Counters counters = table.counters();
        PodVector<UInt8> stays(arrays[0]->elements()->size());
        UInt8* out = stays.data();
        for (size_t row = 0; row < input.rows; ++row) {
            const Extent excluded = pool.at(1, row);
            const Extent own = pool.at(0, row);
            for (UInt32 i = excluded.begin; i < excluded.end; ++i) counters.at(row, i) = 1;
            for (UInt32 i = own.begin; i < own.end; ++i) out[i] = counters.at(row, i) == 0 ? 1 : 0;
        }
        return filterElements(*arrays[0], stays);
    });
    return castTo(rest, original, call.context());
}

/// How many of the wanted keys are among the others, by comparing each with blocks of them.
[[gnu::always_inline]] inline UInt32 countPresent(const UInt64* keys, Extent own, Extent wanted) {
    using Block = UInt64 __attribute__((vector_size(kPadding)));
    using Mask = bool __attribute__((ext_vector_type(8)));
    const auto matchesIn = [keys](UInt32 at, UInt64 key) -> UInt32 {
        Block block;
        std::memcpy(&block, keys + at, sizeof(block));
        return std::bit_cast<UInt8>(__builtin_convertvector(block == key, Mask));
    };
    UInt32 present = 0;
    for (UInt32 i = wanted.begin; i < wanted.end; ++i) {
        UInt32 found = 0;
        UInt32 at = own.begin;
        do {
            const UInt32 matches = matchesIn(at, keys[i]) | (matchesIn(std::min(at + 8, own.end), keys[i]) << 8);
            found |= matches & ((1U << std::min(own.end - at, 16U)) - 1);
            at += 16;
        } while (at < own.end);
        present += found != 0 ? 1 : 0;
    }
    return present;
}

/// Whether an array has all the elements of another, or else any.
ExprPtr bindHasElements(Call& call, bool all) {
    const DataType element = unifyArrays(call);
    return call.returns(TypeId::UInt8, [=](const KernelInput& input) {
        constexpr size_t kFewWanted = 32;
        const ElementPool pool(input.columns);
        PodVector<UInt8> result(input.rows);
        const auto answer = [&](auto countIn) {
            for (size_t row = 0; UInt8& holds : result) {
                const Extent wanted = pool.at(1, row);
                holds = countIn(row, pool.at(0, row), wanted) >= (all ? wanted.size() : 1);
                ++row;
            }
        };
        if (pool.views[1].longest() <= kFewWanted) {
            const ColumnPtr keys = elementKeys(pool.elements, element);
            vectorized([&, words = keys->values<UInt64>().data()] {
                answer([words](size_t /*row*/, Extent own, Extent wanted) { return countPresent(words, own, wanted); });
            });
        } else {
            CounterTable table(pool.elements, element, input.columns);
            const Counters counters = table.counters();
            answer([&](size_t row, Extent own, Extent wanted) {
                UInt32 present = 0;
                for (UInt32 i = own.begin; i < own.end; ++i) counters.at(row, i) = 1;
                for (UInt32 i = wanted.begin; i < wanted.end; ++i) present += counters.at(row, i);
                return present;
            });
        }
        return Column::fixed(std::move(result));
    });
}

ExprPtr bindHasSubstr(Call& call) {
    const DataType element = unifyArrays(call);
    return call.returns(TypeId::UInt8, [element](const KernelInput& input) {
        const ElementPool pool(input.columns);
        const ColumnPtr keys = elementKeys(pool.elements, element);
        const auto keysOf = [&](Extent extent) { return keys->values<UInt64>().subspan(extent.begin, extent.size()); };
        PodVector<UInt8> found(input.rows);
        for (size_t row = 0; row < input.rows; ++row) {
            found[row] = std::ranges::contains_subrange(keysOf(pool.at(0, row)), keysOf(pool.at(1, row)));
        }
        return Column::fixed(std::move(found));
    });
}

void define(FunctionRegistry& registry) {
    registry.add({"arrayDistinct",
                  "array",
                  "The first of each element, without NULL.",
                  "arrayDistinct([2, 1, 2, NULL]) => [2,1]",
                  {1},
                  bindDistinct});
    registry.add({"arrayUniq",
                  "array...",
                  "How many distinct elements there are, or tuples of elements.",
                  "arrayUniq([1, 1, 2]) => 2",
                  {1, kAny},
                  [](Call& call) {
                      const ExprPtr occurrences = call.apply("arrayEnumerateUniq", call.arguments());
                      const ExprPtr firsts = call.apply("countEqual", {occurrences, makeConstant(TypeId::UInt32, 1)});
                      return castTo(firsts, TypeId::UInt32, call.context());
                  }});
    registry.add({"arrayEnumerateUniq",
                  "array...",
                  "For each element, how many such there have been so far.",
                  "arrayEnumerateUniq([5, 6, 5]) => [1,1,2]",
                  {1, kAny},
                  [](Call& call) { return bindEnumerate(call, false); }});
    registry.add({"arrayEnumerateDense",
                  "array...",
                  "Numbers the distinct elements in the order in which they first come.",
                  "arrayEnumerateDense([5, 6, 5]) => [1,2,1]",
                  {1, kAny},
                  [](Call& call) { return bindEnumerate(call, true); }});
    registry.add(higherOrder("arrayCompact", "Drops each element that repeats the one before it.",
                             "arrayCompact([1, 1, 2, 1]) => [1,2,1]", bindCompact));
    registry.add({"arrayIntersect",
                  "array...",
                  "The distinct elements that all the arrays have.",
                  "arrayIntersect([1, 2], [2, 3]) => [2]",
                  {1, kAny},
                  bindIntersect});
    registry.add({"arrayUnion",
                  "array...",
                  "The distinct elements that any of the arrays has.",
                  "arrayUnion([1, 2], [2, 3]) => [1,2,3]",
                  {1, kAny},
                  [](Call& call) { return bindByMembership(call, {.inAll = true, .inSome = true}); }});
    registry.add({"arraySymmetricDifference",
                  "array...",
                  "The distinct elements that not all of the arrays have.",
                  "arraySymmetricDifference([1, 2], [2, 3]) => [1,3]",
                  {1, kAny},
                  [](Call& call) { return bindByMembership(call, {.inAll = false, .inSome = true}); }});
    registry.add({"arrayExcept",
                  "array, excluded",
                  "The elements that the second array lacks.",
                  "arrayExcept([1, 2, 1], [2]) => [1,1]",
                  {2},
                  bindExcept});
    registry.add({"hasAll",
                  "array, wanted",
                  "Whether an array has every element of another.",
                  "hasAll([1, 2], [2]) => 1",
                  {2},
                  [](Call& call) { return bindHasElements(call, true); }});
    registry.add({"hasAny",
                  "array, wanted",
                  "Whether two arrays share an element.",
                  "hasAny([1, 2], [2, 3]) => 1",
                  {2},
                  [](Call& call) { return bindHasElements(call, false); }});
    registry.add({"hasSubstr",
                  "array, run",
                  "Whether an array has the elements of another, together and in order.",
                  "hasSubstr([1, 2, 3], [2, 3]) => 1",
                  {2},
                  bindHasSubstr});
    registry.add({"arrayJaccardIndex",
                  "a, b",
                  "The size of the arrays' intersection over that of their union.",
                  "arrayJaccardIndex([1, 2], [2]) => 0.5",
                  {2},
                  [](Call& call) {
                      const auto sizeOf = [&](std::string_view set) {
                          return call.apply("length", {call.apply(set, call.arguments())});
                      };
                      return call.apply("divide", {sizeOf("arrayIntersect"), sizeOf("arrayUnion")});
                  }});
}

const FunctionFamily kFamily("Arrays", define);

}  // namespace
}  // namespace millrace
