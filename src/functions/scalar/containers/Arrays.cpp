#include "functions/scalar/containers/Arrays.h"

#include "types/CommonType.h"

namespace millrace {

void refuseElementCount(UInt128 elements) {
    fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The arrays of one chunk would hold {} elements, and the most is {}",
         elements, kMostArrayElements);
}

size_t ArrayView::longest() const {
    const auto offsets = arrays_.offsets();
    UInt32 most = 0;
    for (size_t row = 1; row < offsets.size(); ++row) most = std::max<UInt32>(most, offsets[row] - offsets[row - 1]);
    return most;
}

ElementPicker::ElementPicker() : offsets_(1, 0), picks_(0) {}

ColumnPtr ElementPicker::finish(const ColumnPtr& elements) {
    return Column::array(std::move(offsets_), take(elements, picks_));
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

DataType unifyArrays(Call& call, size_t first) {
    DataTypes elements;
    for (size_t i = first; i < call.size(); ++i) elements.push_back(requireArray(call, i));
    DataType common = commonType(elements);
    for (size_t i = first; i < call.size(); ++i) call.cast(i, DataType::array(common));
    return common;
}

void castToPosition(Call& call, size_t index) {
    const DataType type = call.type(index);
    call.require(index, type.isInteger() && type.width() <= sizeof(Int64), "an integer of at most 64 bits");
    if (type.is(TypeId::UInt64)) {
        const ExprPtr largest = makeConstant(type, std::numeric_limits<Int64>::max());
        call.replace(index, call.apply("if", {call.apply("greater", {call[index], largest}), largest, call[index]}));
    }
    call.cast(index, TypeId::Int64);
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

ExprPtr mapElements(const Call& call, const Exprs& arrays, const std::function<ExprPtr(const Exprs&)>& body) {
    DataTypes types;
    for (const ExprPtr& array : arrays) types.push_back(array->type);
    Header parameters;
    for (DataType& type : elementParameters(types)) {
        parameters.push_back({.name = fmt::format("x{}", parameters.size() + 1), .type = std::move(type)});
    }
    Exprs arguments{makeLambda(parameters, body(makeColumns(parameters)))};
    arguments.append_range(arrays);
    return call.apply("arrayMap", std::move(arguments));
}

Exprs tupleElements(const ExprPtr& tuple) {
    Exprs elements;
    for (const DataType& type : tuple->type.children()) {
        const size_t position = elements.size();
        const auto kernel = [position](const KernelInput& input) {
            const Column& tuples = input[0];
            if (tuples.isFlat()) return tuples.children()[position];
            const ColumnPtr& values = tuples.dictionary()->children()[position];
            return tuples.isCoded() ? Column::coded(tuples.dataBuffer(), values) : Column::constant(values, input.rows);
        };
        const Function function{.name = "tupleElement", .kernel = kernel, .acceptsCodes = true, .cost = 0.01F};
        elements.push_back(makeCall(std::make_shared<const Function>(function),
                                    tuple->type.isNullable() ? type.nullable() : type,
                                    {tuple, makeConstant(TypeId::UInt32, position + 1)}));
    }
    return elements;
}

}  // namespace millrace
