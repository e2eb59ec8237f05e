#include "functions/scalar/containers/Arrays.h"

#include "types/CommonType.h"

namespace millrace {

void refuseElementCount(UInt128 elements) {
    fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The arrays of one chunk would hold {} elements, and the most is {}",
         elements, kMostArrayElements);
}

size_t ArrayView::longest() const {
    return vectorized([offsets = arrays_.offsets()] {
        UInt32 most = 0;
        for (size_t row = 1; row < offsets.size(); ++row)
            most = std::max<UInt32>(most, offsets[row] - offsets[row - 1]);
        return most;
    });
}

PodVector<UInt64> ArrayView::flatOffsets(size_t rows) const {
    PodVector<UInt64> offsets(rows + 1);
    UInt64 end = offsets[0] = 0;
    for (size_t row = 0; row < rows; ++row) offsets[row + 1] = end += (*this)[row].size();
    checkElementCount(end);
    return offsets;
}

ElementPicker::ElementPicker(ColumnPtr elements, size_t rows, size_t expected)
    : elements_(std::move(elements)),
      values_(elements_->layout() == Column::Layout::Fixed && isIntegerWidth(elements_->width()) ? elements_->chars()
                                                                                                 : nullptr),
      widthShift_(std::countr_zero(values_ != nullptr ? elements_->width() : sizeof(UInt32))),
      offsets_(rows + 1),
      picked_(expected << widthShift_) {
    offsets_.resize(1);
    offsets_[0] = 0;
    picked_.clear();
}

void ElementPicker::repeat(UInt32 element, UInt64 count) {
    checkElementCount(UInt128{size()} + count);
    char* out = picked_.extend(count << widthShift_);
    dispatchWidth(size_t{1} << widthShift_, [&]<class T>() {
        const T value = values_ != nullptr ? reinterpret_cast<const T*>(values_)[element] : static_cast<T>(element);
        fillPadded(reinterpret_cast<T*>(out), count, value);
    });
}

ColumnPtr ElementPicker::finish() {
    const Buffer picked = std::move(picked_);
    return Column::array(std::move(offsets_), values_ != nullptr ? Column::fixed(picked, elements_->width())
                                                                 : take(elements_, picked.as<UInt32>()));
}

ElementPool::ElementPool(std::span<const ColumnPtr> arrays) {
    Columns pieces;
    size_t total = 0;
    for (const ColumnPtr& array : arrays) {
        starts.push_back(total);
        total += pieces.emplace_back(views.emplace_back(*array).elements())->size();
    }
    checkElementCount(total);
    elements = concatenate(pieces);
}

void requireSameLengths(const Column& left, const Column& right, std::string_view function) {
    if (left.offsets().data() != right.offsets().data() && !std::ranges::equal(left.offsets(), right.offsets())) {
        fail(ErrorCode::SIZES_OF_ARRAYS_DONT_MATCH, "The arrays given to {} must have equal lengths", function);
    }
}

DataType requireArray(const Call& call, size_t index) {
    call.require(index, call.type(index).isArray() && !call[index]->isLambda(), "an array");
    return call.type(index).element();
}

DataType unifyArrays(Call& call) {
    DataTypes elements;
    for (size_t i = 0; i < call.size(); ++i) elements.push_back(requireArray(call, i));
    DataType common = commonType(elements);
    for (size_t i = 0; i < call.size(); ++i) call.cast(i, DataType::array(common));
    return common;
}

void castToPosition(Call& call, size_t index) {
    const DataType type = call.type(index);
    call.require(index, type.isInteger() && type.width() <= sizeof(Int64), "an integer of at most 64 bits");
    if (type.is(TypeId::UInt64)) {
        const Kernel kernel =
            vectorKernel([](UInt64 number) { return std::min<UInt64>(number, std::numeric_limits<Int64>::max()); });
        const DataType result = DataType(TypeId::Int64).nullable(call[index]->type.isNullable());
        call.replace(index, callStep({.name = "toPosition", .kernel = kernel}, result, {call[index]}));
    }
    call.cast(index, TypeId::Int64);
}

ExprPtr callStep(Function step, const DataType& type, Exprs arguments) {
    return makeCall(std::make_shared<const Function>(std::move(step)), type, std::move(arguments));
}

DataTypes elementParameters(const DataTypes& arrays) {
    DataTypes parameters;
    for (const DataType& type : arrays) {
        if (type.isMap()) {
            parameters.append_range(type.plain().element().children());
        } else if (type.isArray()) {
            parameters.push_back(type.plain().element());
        } else {
            fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "A lambda runs over arrays or maps, not over {}", type);
        }
    }
    return parameters;
}

ExprPtr applyToElements(const Call& call, std::string_view function, const Exprs& arrays, const LambdaBody& body) {
    DataTypes types;
    for (const ExprPtr& array : arrays) types.push_back(array->type);
    Header parameters;
    for (DataType& type : elementParameters(types)) {
        parameters.push_back({.name = fmt::format("x{}", parameters.size() + 1), .type = std::move(type)});
    }
    Exprs arguments{makeLambda(parameters, body(makeColumns(parameters)))};
    arguments.append_range(arrays);
    return call.apply(function, std::move(arguments));
}

ExprPtr keepElements(const Call& call, const ExprPtr& array, const ExprPtr& conditions) {
    return applyToElements(call, "arrayFilter", {array, conditions},
                           [](const Exprs& element) { return element.back(); });
}

ExprPtr dropElements(const Call& call, const ExprPtr& array, const ExprPtr& conditions) {
    return applyToElements(call, "arrayFilter", {array, conditions},
                           [&](const Exprs& element) { return call.apply("not", {element.back()}); });
}

}  // namespace millrace
