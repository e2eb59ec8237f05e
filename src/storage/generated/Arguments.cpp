#include "storage/generated/Arguments.h"

#include "functions/scalar/Conversion.h"

namespace millrace {

void requireArguments(const TableFunctionCall& call, Arity arity) {
    const size_t given = call.arguments.size();
    if (given >= arity.least && given <= arity.most) return;
    fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Table function {} takes at {} {} arguments, and was given {}",
         call.name, given < arity.least ? "least" : "most", given < arity.least ? arity.least : arity.most, given);
}

UInt64 unsignedArgument(const TableFunctionCall& call, size_t index) {
    const Expr& argument = *call.arguments[index];
    if (argument.type.isNumber()) {
        const auto number = convertExactly(argument.value(), argument.type, TypeId::UInt64, call.context);
        if (number) return number->as<UInt64>();
    }
    fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "Argument {} of table function {} must be an unsigned integer, not {}",
         index + 1, call.name, describe(argument));
}

}  // namespace millrace
