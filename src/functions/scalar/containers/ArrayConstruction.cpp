#include "functions/scalar/cast/Unification.h"
#include "functions/scalar/containers/Arrays.h"
#include "types/CommonType.h"

namespace millrace {
namespace {

/// The first row of each column, then the second of each, and so on.
ColumnPtr interleave(const Columns& columns, size_t rows) {
    const size_t count = columns.size();
    const Columns flat = flatten(columns);
    if (flat.front()->layout() == Column::Layout::Fixed && isIntegerWidth(flat.front()->width())) {
        return dispatchWidth(flat.front()->width(), [&]<class T>() {
            PodVector<T> values(rows * count);
            for (T* first = values.data(); const ColumnPtr& column : flat) {
#pragma clang loop unroll_count(4) vectorize(disable)
                for (T* out = first++; const T value : column->values<T>()) *std::exchange(out, out + count) = value;
            }
            return Column::fixed(std::move(values));
        });
    }
    PodVector<UInt32> picks(rows * count);
    UInt32* out = picks.data();
    for (size_t row = 0; row < rows; ++row) out = fillPadded(out, count, row, rows);
    return take(concatenate(flat), picks);
}

ExprPtr bindArray(Call& call) {
    const DataType element = commonTypeOf(call.arguments(), call.context());
    if (call.size() == 0) return makeConstant(DataType::array(element), Value::List{});
    call.castAll(element);
    return call.returns(DataType::array(element), [](const KernelInput& input) {
        const size_t length = input.size();
        checkElementCount(UInt128{input.rows} * length);
        PodVector<UInt64> offsets(input.rows + 1);
        fillPadded(offsets.data(), offsets.size(), 0, length);
        return Column::array(std::move(offsets),
                             length == 1 ? input.columns[0] : interleave(input.columns, input.rows));
    });
}

/// Over Int128 starts, ends and steps.
ColumnPtr ranges(const KernelInput& input, size_t width) {
    const Columns flat = flatten(input.columns);
    const auto starts = flat[0]->values<Int128>();
    const auto ends = flat[1]->values<Int128>();
    const auto steps = flat[2]->values<Int128>();
    PodVector<UInt64> offsets(input.rows + 1);
    offsets[0] = 0;
    for (size_t row = 0; row < input.rows; ++row) {
        const Int128 step = steps[row];
        const Int128 span = step < 0 ? starts[row] - ends[row] : ends[row] - starts[row];
        if (step == 0 && span > 0) fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The step of range cannot be 0");
        Int128 count = std::max<Int128>(span, 0);
        if (step != 1 && count > 0) count = ((span - 1) / (step < 0 ? -step : step)) + 1;
        checkElementCount(offsets[row] + count);
        offsets[row + 1] = offsets[row] + count;
    }
    const ColumnPtr elements = dispatchWidth(width, [&]<class T>() {
        PodVector<T> values(offsets.back());
        for (size_t row = 0; row < input.rows; ++row) {
            fillPadded(&values[offsets[row]], offsets[row + 1] - offsets[row], static_cast<T>(starts[row]),
                       static_cast<T>(steps[row]));
        }
        return Column::fixed(std::move(values));
    });
    return Column::array(std::move(offsets), elements);
}

ExprPtr bindRange(Call& call) {
    for (size_t i = 0; i < call.size(); ++i) {
        if (call.type(i).is(TypeId::IPv4)) call.cast(i, TypeId::UInt32);
        call.require(i, call.type(i).isInteger() && call.type(i).width() <= sizeof(Int64),
                     "an integer of at most 64 bits");
    }
    const DataType element = commonType(call.types());
    if (call.size() == 1) {
        call.append(call[0]);
        call.replace(0, unsignedLiteral(0));
    }
    if (call.size() == 2) call.append(unsignedLiteral(1));
    call.castAll(TypeId::Int128);
    return call.returns(DataType::array(element),
                        [width = element.width()](const KernelInput& input) { return ranges(input, width); });
}

ExprPtr bindWithConstant(Call& call) {
    call.require(0, !call.type(0).isNullable(), "a length that cannot be NULL");
    castToPosition(call, 0);
    const DataType element = call.type(1);
    return call.returns(DataType::array(element), [](const KernelInput& input) {
        const ColumnPtr lengths = input.flat(0);
        ElementPicker out(input[1].isFlat() ? input.columns[1] : input[1].dictionary(), input.rows, input.rows);
        for (size_t row = 0; row < input.rows; ++row) {
            const Int64 length = lengths->values<Int64>()[row];
            if (length < 0) fail(ErrorCode::TOO_LARGE_ARRAY_SIZE, "An array cannot have {} elements", length);
            out.repeat(input[1].cell(row).row, length);
            out.endRow();
        }
        return out.finish();
    });
}

ExprPtr bindConcat(Call& call) {
    const DataType element = unifyArrays(call);
    return call.returns(DataType::array(element), [](const KernelInput& input) {
        const ElementPool pool(input.columns);
        ElementPicker out(pool.elements, input.rows, pool.elements->size() + input.rows);
        for (size_t row = 0; row < input.rows; ++row) {
            for (size_t i = 0; i < input.size(); ++i) out.add(pool.at(i, row));
            out.endRow();
        }
        return out.finish();
    });
}

ExprPtr bindResize(Call& call) {
    if (call[0]->type.isNull()) return call[0];
    DataType element = requireArray(call, 0);
    call.require(1, !call.type(1).isNullable(), "a length that cannot be NULL");
    castToPosition(call, 1);
    if (call.size() == 2) call.append(makeConstant(element, Value()));
    element = commonType(element, call.type(2));
    call.cast(0, DataType::array(element));
    call.cast(2, element);
    return call.returns(DataType::array(element), [](const KernelInput& input) {
        const ArrayView arrays(input[0]);
        const ColumnPtr lengths = input.flat(1);
        size_t unchanged = 0;
        while (unchanged < input.rows && lengths->values<Int64>()[unchanged] == arrays[unchanged].size()) ++unchanged;
        if (unchanged == input.rows) return input.columns[0];
        ElementPicker out(concatenate(Columns{arrays.elements(), input.columns[2]}), input.rows,
                          arrays.elements()->size());
        for (size_t row = 0; row < input.rows; ++row) {
            const Int64 length = lengths->values<Int64>()[row];
            const UInt64 wanted = length < 0 ? -length : length;
            const Extent own = arrays[row];
            const auto kept = static_cast<UInt32>(std::min<UInt64>(wanted, own.size()));
            if (length >= 0) out.add({.begin = own.begin, .end = own.begin + kept});
            out.repeat(arrays.elements()->size() + row, wanted - kept);
            if (length < 0) out.add({.begin = own.end - kept, .end = own.end});
            out.endRow();
        }
        return out.finish();
    });
}

/// The offsets of arrays that have, row by row, the greater of the two lengths.
Buffer offsetsOfLonger(std::span<const UInt64> offsets, auto otherLength) {
    PodVector<UInt64> longer(offsets.size());
    UInt64* out = longer.data();
    UInt64 end = out[0] = 0;
    for (size_t row = 0; row + 1 < offsets.size(); ++row) {
        out[row + 1] = end += std::max<UInt64>(offsets[row + 1] - offsets[row], otherLength(row));
    }
    checkElementCount(end);
    return longer;
}

/// The elements of a flat Array column, with the default of `type` after each row's to make it as long as in `offsets`.
ColumnPtr paddedElements(const Column& arrays, std::span<const UInt64> offsets, const DataType& type) {
    const ColumnPtr& elements = arrays.elements();
    if (elements->size() == offsets.back()) return type.isNullable() ? addNullable(elements) : elements;
    if (elements->size() == 0) return defaultColumn(type, offsets.back());
    PodVector<UInt32> places(offsets.back(), kNoRow);
    const UInt64* own = arrays.offsets().data();
    for (UInt32 element = 0; const UInt32 row : parentRows(arrays)) {
        places[offsets[row] + element - own[row]] = element;
        ++element;
    }
    return takeOrDefault(elements, places, type);
}

ExprPtr bindZip(Call& call, bool pads) {
    if (call.size() == 0) return makeConstant(DataType::array(DataType::tuple({})), Value::List{});
    DataTypes types;
    for (size_t i = 0; i < call.size(); ++i)
        types.push_back(pads ? requireArray(call, i).nullable() : requireArray(call, i));
    return call.returns(DataType::array(DataType::tuple(types)), [=, name = call.name()](const KernelInput& input) {
        const Columns arrays = flatten(input.columns);
        Buffer offsets = arrays.front()->offsetsBuffer();
        for (const ColumnPtr& array : arrays | std::views::drop(1)) {
            if (!pads) {
                requireSameLengths(*arrays.front(), *array, name);
            } else if (array->offsetsBuffer().view() != offsets.view()) {
                offsets = offsetsOfLonger(offsets.as<UInt64>(),
                                          [own = array->offsets()](size_t row) { return own[row + 1] - own[row]; });
            }
        }
        Columns parts;
        for (size_t i = 0; i < arrays.size(); ++i)
            parts.push_back(paddedElements(*arrays[i], offsets.as<UInt64>(), types[i]));
        return Column::array(offsets, Column::tuple(parts, parts.front()->size()));
    });
}

ExprPtr bindFlatten(Call& call) {
    DataType element = requireArray(call, 0);
    size_t depth = 0;
    for (; element.isArray(); ++depth) element = DataType(element.element());
    return call.returns(DataType::array(element), [depth](const KernelInput& input) {
        const ColumnPtr outer = input.flat(0);
        PodVector<UInt64> offsets(outer->offsets());
        ColumnPtr elements = outer->elements();
        for (size_t level = 0; level < depth; ++level) {
            for (UInt64& offset : offsets) offset = elements->offsets()[offset];
            elements = ColumnPtr(elements->elements());
        }
        return Column::array(std::move(offsets), elements);
    });
}

ExprPtr bindEmptyToSingle(Call& call) {
    const DataType element = requireArray(call, 0);
    return call.returns(call.type(0), [element](const KernelInput& input) {
        const ColumnPtr arrays = input.flat(0);
        const Buffer offsets = offsetsOfLonger(arrays->offsets(), [](size_t /*row*/) { return 1; });
        return Column::array(offsets, paddedElements(*arrays, offsets.as<UInt64>(), element));
    });
}

ExprPtr bindPush(const Call& call, bool atFront) {
    if (call[0]->type.isNull()) return call[0];
    requireArray(call, 0);
    const ExprPtr single = call.apply("array", {call[1]});
    return call.apply("arrayConcat", atFront ? Exprs{single, call[0]} : Exprs{call[0], single});
}

void define(FunctionRegistry& registry) {
    registry.add({"array",
                  "x...",
                  "Makes an array of its arguments, as [x, ...] does.",
                  "array(1, 2.5) => [1,2.5]",
                  {0, kAny},
                  bindArray,
                  Nulls::Handle});
    registry.add({"range",
                  "[start, ]end[, step]",
                  "The integers from start, or 0, up to but not including end.",
                  "range(1, 8, 3) => [1,4,7]",
                  {1, 3},
                  bindRange});
    registry.add({"arrayWithConstant",
                  "length, x",
                  "An array of x, repeated.",
                  "arrayWithConstant(2, 'a') => ['a','a']",
                  {2},
                  bindWithConstant,
                  Nulls::Handle});
    registry.add({"arrayConcat",
                  "array...",
                  "The elements of all the arrays.",
                  "arrayConcat([1], [2, 3]) => [1,2,3]",
                  {1, kAny},
                  bindConcat});
    registry.add({"arrayPushBack",
                  "array, x",
                  "Adds an element at the end.",
                  "arrayPushBack([1], 2) => [1,2]",
                  {2},
                  [](Call& call) { return bindPush(call, false); },
                  Nulls::Handle});
    registry.add({"arrayPushFront",
                  "array, x",
                  "Adds an element at the start.",
                  "arrayPushFront([1], 2) => [2,1]",
                  {2},
                  [](Call& call) { return bindPush(call, true); },
                  Nulls::Handle});
    registry.add({"arrayResize",
                  "array, length[, filler]",
                  "Cuts or pads an array at its end, or at its start if the length is negative.",
                  "arrayResize([1], 3) => [1,0,0]",
                  {2, 3},
                  bindResize,
                  Nulls::Handle});
    registry.add({"arrayZip",
                  "array...",
                  "Makes tuples of the elements of arrays of equal length.",
                  "arrayZip([1], ['a']) => [(1,'a')]",
                  {0, kAny},
                  [](Call& call) { return bindZip(call, false); }});
    registry.add({"arrayZipUnaligned",
                  "array...",
                  "As arrayZip, padding shorter arrays with NULL.",
                  "arrayZipUnaligned([1, 2], [3]) => [(1,3),(2,NULL)]",
                  {0, kAny},
                  [](Call& call) { return bindZip(call, true); }});
    registry.add({"arrayFlatten flatten*",
                  "array",
                  "Makes one array of nested ones.",
                  "arrayFlatten([[1], [2, 3]]) => [1,2,3]",
                  {1},
                  bindFlatten});
    registry.add({"arrayEnumerate",
                  "array",
                  "The positions of the elements.",
                  "arrayEnumerate(['a', 'b']) => [1,2]",
                  {1},
                  [](Call& call) {
                      requireArray(call, 0);
                      const ExprPtr one = unsignedLiteral(1);
                      const ExprPtr end = call.apply("plus", {call.apply("length", {call[0]}), one});
                      return call.apply("range", {one, castTo(end, TypeId::UInt32, call.context())});
                  }});
    registry.add({"emptyArrayToSingle",
                  "array",
                  "Gives an empty array one default element.",
                  "emptyArrayToSingle(emptyArrayUInt8()) => [0]",
                  {1},
                  bindEmptyToSingle});
    registry.add({"replicate",
                  "x, array",
                  "An array of x, as long as another.",
                  "replicate(7, ['a', 'b']) => [7,7]",
                  {2},
                  [](Call& call) {
                      requireArray(call, 1);
                      return call.apply("arrayWithConstant", {call.apply("length", {call[1]}), call[0]});
                  },
                  Nulls::Handle});
    using enum TypeId;
    for (const DataType type :
         {UInt8, UInt16, UInt32, UInt64, Int8, Int16, Int32, Int64, Float32, Float64, Date, DateTime, String}) {
        const std::string_view name = registry.keep("emptyArray" + type.name());
        registry.add({name,
                      "",
                      "An empty array of that type.",
                      registry.keep(fmt::format("{}() => []", name)),
                      {0},
                      [type](Call& /*call*/) { return makeConstant(DataType::array(type), Value::List{}); }});
    }
}

const FunctionFamily kFamily("Arrays", define);

}  // namespace
}  // namespace millrace
