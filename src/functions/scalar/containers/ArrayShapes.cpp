// Functions that take some of an array's elements, or put them in another order, whatever their values.

#include <random>

#include "functions/scalar/containers/Arrays.h"
#include "types/Calendar.h"

namespace millrace {
namespace {

/// A row's further arguments.
using Numbers = std::array<Int64, 2>;

/// `reshape(out, own, numbers)` picks a row's elements.
ExprPtr bindReshape(Call& call, auto reshape) {
    const DataType element = requireArray(call, 0);
    for (size_t i = 1; i < call.size(); ++i) castToPosition(call, i);
    const auto kernel = [reshape](const KernelInput& input) {
        const Columns arguments = flatten(Columns(input.columns.begin() + 1, input.columns.end()));
        const auto valuesOf = [&](size_t i) {
            return i < arguments.size() ? arguments[i]->values<Int64>().data() : nullptr;
        };
        return pickElements(
            input[0], [reshape, first = valuesOf(0), second = valuesOf(1)](ElementPicker& out, size_t row, Extent own) {
                reshape(out, own, Numbers{first ? first[row] : 0, second ? second[row] : 0});
            });
    };
    return call.returns(DataType::array(element), kernel, {.acceptsCodes = true});
}

Binding reshaping(auto reshape) {
    return [=](Call& call) { return bindReshape(call, reshape); };
}

[[gnu::always_inline]] inline void slice(ElementPicker& out, Extent own, Numbers numbers) {
    // Numbers past these bounds mean the same as the bounds do, and cannot overflow.
    constexpr Int64 kFar = Int64{1} << 61;
    const Int64 size = own.size();
    const Int64 offset = std::clamp(numbers[0], -kFar, kFar);
    const Int64 length = std::clamp(numbers[1], -kFar, 2 * kFar);
    if (offset == 0) return;
    const Int64 begin = offset > 0 ? offset - 1 : size + offset;
    const Int64 end = std::max(begin, length < 0 ? size + length : begin + length);
    const auto within = [&](Int64 index) { return own.begin + static_cast<UInt32>(std::clamp<Int64>(index, 0, size)); };
    out.add({.begin = within(begin), .end = within(end)});
}

ExprPtr bindSlice(Call& call) {
    if (call[0]->type.isNull()) return call[0];
    const std::array whenNull{makeConstant(TypeId::Int64, 1),
                              makeConstant(TypeId::Int64, std::numeric_limits<Int64>::max())};
    if (call.size() == 2) call.append(whenNull[1]);
    for (size_t i = 1; i < call.size(); ++i) {
        if (!call[i]->type.isNull()) castToPosition(call, i);
        if (call[i]->type.isNullable()) call.replace(i, call.apply("ifNull", {call[i], whenNull[i - 1]}));
    }
    return bindReshape(call, [](ElementPicker& out, Extent own, Numbers numbers) { slice(out, own, numbers); });
}

void rotate(ElementPicker& out, Extent own, Int64 distance, bool toLeft) {
    if (own.size() == 0) return;
    const auto moved = static_cast<UInt32>(floorModulo<Int64>(distance, own.size()));
    const UInt32 middle = toLeft ? own.begin + moved : own.end - moved;
    out.add({.begin = middle, .end = own.end});
    out.add({.begin = own.begin, .end = middle});
}

ExprPtr bindShift(Call& call, bool toLeft) {
    const DataType element = requireArray(call, 0);
    castToPosition(call, 1);
    if (call.size() == 2) call.append(makeConstant(element, Value()));
    call.replace(2, castTo(call[2], element, call.context()));
    // A NULL distance leaves none of the elements.
    if (call[1]->type.isNullable()) {
        call.replace(1,
                     call.apply("ifNull", {call[1], makeConstant(TypeId::Int64, std::numeric_limits<Int64>::max())}));
    }
    return call.returns(call.type(0), [toLeft](const KernelInput& input) {
        const ArrayView arrays(input[0]);
        const ColumnPtr distances = input.flat(1);
        ElementPicker out(concatenate(Columns{arrays.elements(), input.columns[2]}), input.rows,
                          arrays.elements()->size());
        for (size_t row = 0; row < input.rows; ++row) {
            const Extent own = arrays[row];
            const Int64 size = own.size();
            const Int64 left = std::clamp(distances->values<Int64>()[row], -size, size) * (toLeft ? 1 : -1);
            const auto fromStart = static_cast<UInt32>(std::max<Int64>(left, 0));
            const auto fromEnd = static_cast<UInt32>(std::max<Int64>(-left, 0));
            const UInt32 filler = arrays.elements()->size() + row;
            if (fromEnd > 0) out.repeat(filler, fromEnd);
            out.add({.begin = own.begin + fromStart, .end = own.end - fromEnd});
            if (fromStart > 0) out.repeat(filler, fromStart);
            out.endRow();
        }
        return out.finish();
    });
}

ExprPtr bindShingles(Call& call) {
    requireArray(call, 0);
    castToPosition(call, 1);
    return call.returns(DataType::array(call.type(0)), [](const KernelInput& input) {
        const ArrayView arrays(input[0]);
        const ColumnPtr lengths = input.flat(1);
        ElementPicker shingles(arrays.elements(), input.rows, arrays.elements()->size());
        PodVector<UInt64> offsets(1, 0);
        for (size_t row = 0; row < input.rows; ++row) {
            const Extent own = arrays[row];
            const Int64 length = lengths->values<Int64>()[row];
            if (length < 1 || std::cmp_greater(length, own.size())) {
                fail(ErrorCode::BAD_ARGUMENTS, "An array of {} elements has no shingles of {}", own.size(), length);
            }
            const UInt32 count = own.size() - length + 1;
            checkElementCount(UInt128{count} * length);
            for (UInt32 first = own.begin; first < own.begin + count; ++first) {
                shingles.add({.begin = first, .end = first + static_cast<UInt32>(length)});
                shingles.endRow();
            }
            offsets.push_back(offsets.back() + count);
        }
        return Column::array(std::move(offsets), shingles.finish());
    });
}

ExprPtr bindReverse(Call& call) {
    requireArray(call, 0);
    return call.returns(call.type(0), [](const KernelInput& input) {
        return arrangeElements(*input.flat(0), [](size_t /*row*/, Extent own, UInt32* places) {
            fillPadded(places, own.size(), own.end - 1, ~UInt32{0});
        });
    });
}

ExprPtr bindShuffle(Call& call) {
    requireArray(call, 0);
    if (call.size() > 1) castToPosition(call, 1);
    const Kernel kernel = [](const KernelInput& input) {
        thread_local std::minstd_rand unseeded(std::random_device{}());
        const ColumnPtr seeds = input.size() > 1 ? input.flat(1) : nullptr;
        return arrangeElements(*input.flat(0), [&](size_t row, Extent own, UInt32* places) {
            std::minstd_rand seeded(seeds ? seeds->values<Int64>()[row] : 0);
            std::shuffle(places, fillPadded(places, own.size(), own.begin, 1), seeds ? seeded : unseeded);
        });
    };
    return call.returns(call.type(0), kernel, {.deterministic = false});
}

ExprPtr bindRandomSample(Call& call) {
    call.require(1, call.type(1).isUnsigned(), "an unsigned integer");
    const ExprPtr count = call[1]->type.isNullable() ? call.apply("ifNull", {call[1], unsignedLiteral(0)}) : call[1];
    return call.apply("arraySlice", {call.apply("arrayShuffle", {call[0]}), unsignedLiteral(1), count});
}

void define(FunctionRegistry& registry) {
    registry.add({"arraySlice",
                  "array, offset[, length]",
                  "Part of an array. A negative offset or length counts back from its end.",
                  "arraySlice([1, 2, 3, 4], 2, 2) => [2,3]",
                  {2, 3},
                  bindSlice,
                  Nulls::Handle});
    registry.add({"arrayPopBack",
                  "array",
                  "Drops the last element.",
                  "arrayPopBack([1, 2]) => [1]",
                  {1},
                  reshaping([](ElementPicker& out, Extent own, Numbers) { slice(out, own, {1, -1}); })});
    registry.add({"arrayPopFront",
                  "array",
                  "Drops the first element.",
                  "arrayPopFront([1, 2]) => [2]",
                  {1},
                  reshaping([](ElementPicker& out, Extent own, Numbers) { slice(out, own, {2, own.size()}); })});
    registry.add({"arrayReverse",
                  "array",
                  "The elements from last to first.",
                  "arrayReverse([1, 2]) => [2,1]",
                  {1},
                  bindReverse});
    registry.add({"arrayRotateLeft",
                  "array, n",
                  "Moves the first n elements to the end.",
                  "arrayRotateLeft([1, 2, 3], 1) => [2,3,1]",
                  {2},
                  reshaping([](ElementPicker& out, Extent own, Numbers n) { rotate(out, own, n[0], true); })});
    registry.add({"arrayRotateRight",
                  "array, n",
                  "Moves the last n elements to the start.",
                  "arrayRotateRight([1, 2, 3], 1) => [3,1,2]",
                  {2},
                  reshaping([](ElementPicker& out, Extent own, Numbers n) { rotate(out, own, n[0], false); })});
    registry.add({"arrayShiftLeft",
                  "array, n[, filler]",
                  "Drops n elements from the start, and pads the end.",
                  "arrayShiftLeft([1, 2, 3], 1) => [2,3,0]",
                  {2, 3},
                  [](Call& call) { return bindShift(call, true); },
                  Nulls::Handle});
    registry.add({"arrayShiftRight",
                  "array, n[, filler]",
                  "Drops n elements from the end, and pads the start.",
                  "arrayShiftRight([1, 2, 3], 1, 9) => [9,1,2]",
                  {2, 3},
                  [](Call& call) { return bindShift(call, false); },
                  Nulls::Handle});
    registry.add({"arrayShingles",
                  "array, length",
                  "Every run of consecutive elements of that length.",
                  "arrayShingles([1, 2, 3], 2) => [[1,2],[2,3]]",
                  {2},
                  bindShingles});
    registry.add({"arrayShuffle",
                  "array[, seed]",
                  "The elements in a random order.",
                  "arraySort(arrayShuffle([2, 1])) => [1,2]",
                  {1, 2},
                  bindShuffle});
    registry.add({"arrayRandomSample",
                  "array, n",
                  "At most n elements, chosen at random.",
                  "length(arrayRandomSample([1, 2, 3], 2)) => 2",
                  {2},
                  bindRandomSample});
}

const FunctionFamily kFamily("Arrays", define);

}  // namespace
}  // namespace millrace
