// Functions that ask which elements are equal. A KeyTable numbers a chunk's elements, and the rest works on numbers.

#include "columns/hash/KeyTable.h"
#include "functions/scalar/containers/HigherOrder.h"
#include "types/CommonType.h"

namespace millrace {
namespace {

/// Gives equal elements one id, and keeps a counter for each id that starts again at 0 with each row.
class ElementIds {
public:
    ElementIds(const ColumnPtr& elements, const DataType& type) : table_({type}) {
        if (elements->size() != 0) ids_ = table_.insert({elements}, elements->size());
        counters_.resize(table_.size(), {});
    }

    UInt32 id(UInt32 element) const { return ids_[element]; }
    UInt32& counter(size_t row, UInt32 element) {
        Counter& counter = counters_[ids_[element]];
        if (counter.row != row) counter = {.row = static_cast<UInt32>(row), .value = 0};
        return counter.value;
    }

private:
    struct Counter {
        UInt32 row;
        UInt32 value;
    };

    KeyTable table_;
    Rows ids_;
    PodVector<Counter> counters_;
};

/// Makes one array of several, whose elements are then compared as tuples.
DataType zipArguments(Call& call) {
    if (call.size() > 1) call.replace(0, call.apply("arrayZip", call.arguments()));
    return requireArray(call, 0);
}

ExprPtr bindDistinct(Call& call) {
    const DataType element = requireArray(call, 0);
    const auto kernel = [element](const KernelInput& input) {
        const ColumnPtr& elements = ArrayView(input[0]).elements();
        ElementIds ids(elements, element);
        const ColumnPtr result = pickElements(input[0], element, [&](ElementPicker& out, size_t row, Extent own) {
            for (UInt32 i = own.begin; i < own.end; ++i) {
                if (ids.counter(row, i)++ == 0 && !elements->isNullAt(i)) out.add(i);
            }
        });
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
        ElementIds ids(view.elements(), element);
        PodVector<UInt32> numbers(view.elements()->size());
        for (size_t row = 0; row < input.rows; ++row) {
            UInt32 distinct = 0;
            for (UInt32 i = view[row].begin; i < view[row].end; ++i) {
                UInt32& counter = ids.counter(row, i);
                if (!dense) ++counter;
                if (counter == 0) counter = ++distinct;
                numbers[i] = counter;
            }
        }
        return Column::array(arrays->offsetsBuffer(), Column::fixed(std::move(numbers)));
    });
}

ExprPtr bindCompact(Call& call) {
    applyLambda(call);
    const DataType key = requireArray(call, 0);
    return call.returns(call.type(1), [key, element = requireArray(call, 1)](const KernelInput& input) {
        const ElementIds ids(input.flat(0)->elements(), key);
        return pickElements(*input.flat(1), element, [&](ElementPicker& out, size_t /*row*/, Extent own) {
            for (UInt32 i = own.begin; i < own.end; ++i) {
                if (i == own.begin || ids.id(i) != ids.id(i - 1)) out.add(i);
            }
        });
    });
}

/// The distinct elements, in order, for which `keeps` holds of the number of arrays that have them and of all arrays.
ExprPtr bindByMembership(Call& call, bool (*keeps)(size_t having, size_t arrays)) {
    const DataType element = unifyArrays(call);
    return call.returns(DataType::array(element), [=](const KernelInput& input) {
        const ElementPool pool(input.columns);
        ElementIds ids(pool.elements, element);
        // A counter holds how many arrays have the element, above the last of them that was counted.
        constexpr UInt32 kOneArray = 1 << 16;
        if (input.size() >= kOneArray) fail(ErrorCode::TOO_MANY_ARGUMENTS_FOR_FUNCTION, "Too many arrays to compare");
        ElementPicker out;
        for (size_t row = 0; row < input.rows; ++row) {
            for (UInt32 array = 0; array < input.size(); ++array) {
                const Extent own = pool.at(array, row);
                for (UInt32 i = own.begin; i < own.end; ++i) {
                    UInt32& counter = ids.counter(row, i);
                    if (counter == 0) out.add(i);
                    if (counter == 0 || counter % kOneArray != array)
                        counter = (((counter / kOneArray) + 1) * kOneArray) + array;
                }
            }
            const auto dropped = std::ranges::remove_if(
                out.row(), [&](UInt32 i) { return !keeps(ids.counter(row, i) / kOneArray, input.size()); });
            out.keepInRow(out.row().size() - dropped.size());
            out.endRow();
        }
        return out.finish(pool.elements, element);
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
    const ExprPtr shared = bindByMembership(call, [](size_t having, size_t arrays) { return having == arrays; });
    return castTo(shared, DataType::array(nullableWhereAllAre(shared->type.element(), types)), call.context());
}

ExprPtr bindExcept(Call& call) {
    const DataType original = call.type(0);
    const DataType element = unifyArrays(call);
    const ExprPtr rest = call.returns(DataType::array(element), [element](const KernelInput& input) {
        const ElementPool pool(input.columns);
        ElementIds ids(pool.elements, element);
        return pickElements(input[0], element, [&](ElementPicker& out, size_t row, Extent own) {
            const Extent excluded = pool.at(1, row);
            for (UInt32 i = excluded.begin; i < excluded.end; ++i) ids.counter(row, i) = 1;
            for (UInt32 i = own.begin; i < own.end; ++i) {
                if (ids.counter(row, i) == 0) out.add(i);
            }
        });
    });
    return castTo(rest, original, call.context());
}

ExprPtr bindHasSubstr(Call& call) {
    const DataType element = unifyArrays(call);
    return call.returns(TypeId::UInt8, [element](const KernelInput& input) {
        const ElementPool pool(input.columns);
        const ElementIds ids(pool.elements, element);
        const auto idsOf = [&](Extent extent) {
            return std::views::iota(extent.begin, extent.end) |
                   std::views::transform([&](UInt32 i) { return ids.id(i); });
        };
        PodVector<UInt8> found(input.rows);
        for (size_t row = 0; row < input.rows; ++row) {
            found[row] = std::ranges::contains_subrange(idsOf(pool.at(0, row)), idsOf(pool.at(1, row)));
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
                  [](Call& call) { return bindByMembership(call, [](size_t, size_t) { return true; }); }});
    registry.add({"arraySymmetricDifference",
                  "array...",
                  "The distinct elements that not all of the arrays have.",
                  "arraySymmetricDifference([1, 2], [2, 3]) => [1,3]",
                  {1, kAny},
                  [](Call& call) {
                      return bindByMembership(call, [](size_t having, size_t arrays) { return having < arrays; });
                  }});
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
                  [](Call& call) {
                      unifyArrays(call);
                      return call.apply("empty", {call.apply("arrayExcept", {call[1], call[0]})});
                  }});
    registry.add({"hasAny",
                  "array, wanted",
                  "Whether two arrays share an element.",
                  "hasAny([1, 2], [2, 3]) => 1",
                  {2},
                  [](Call& call) { return call.apply("notEmpty", {call.apply("arrayIntersect", call.arguments())}); }});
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
