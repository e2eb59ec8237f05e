#include "functions/aggregate/DerivedArguments.h"

#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"
#include "types/Dispatch.h"

namespace millrace {

namespace {

ExprPtr callOf(Function function, const DataType& type, Exprs arguments) {
    const bool nullable =
        std::ranges::any_of(arguments, [](const ExprPtr& argument) { return argument->type.isNullable(); });
    return makeCall(std::make_shared<const Function>(std::move(function)), type.nullable(nullable),
                    std::move(arguments));
}

}  // namespace

ExprPtr derive(std::string name, const DataType& type, Kernel kernel, Exprs arguments) {
    return callOf({.name = std::move(name), .kernel = std::move(kernel)}, type, std::move(arguments));
}

ExprPtr hashed(Exprs arguments) {
    const auto kernel = [](const KernelInput& input) { return Column::fixed(hashRows(input.columns, input.rows)); };
    return callOf({.name = "hashRows", .kernel = kernel, .acceptsCodes = true}, TypeId::UInt64, std::move(arguments));
}

ExprPtr packed(Exprs fields) {
    size_t width = 0;
    for (const ExprPtr& field : fields) width += field->type.width();
    const auto kernel = [width](const KernelInput& input) {
        PodVector<char> records(input.rows * width);
        char* first = records.data();
        for (const ColumnPtr& field : flatten(input.columns)) {
            dispatchWidth(field->width(), [&]<class T>() {
                char* out = first;
                for (const T& value : field->values<T>())
                    std::memcpy(std::exchange(out, out + width), &value, sizeof(T));
            });
            first += field->width();
        }
        return Column::fixed(std::move(records), width);
    };
    return derive("packFields", DataType::fixedString(width), kernel, std::move(fields));
}

ExprPtr storedNumber(const ExprPtr& argument, const DataType& type, const FunctionContext& context) {
    const bool nullable = argument->type.isNullable();
    const DataType stored = dispatchNumber(argument->type.physical(), []<class T>() { return numberType<T>(); });
    return castTo(relabel(argument, stored.nullable(nullable)), type.nullable(nullable), context);
}

void castNumbersToFloat(AggregateBinding& call) {
    for (size_t index = 0; index < call.size(); ++index) call.require(index, call.type(index).isNumber(), "a number");
    call.castAll(TypeId::Float64);
}

}  // namespace millrace
