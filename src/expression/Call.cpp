// Binding of one scalar call: the rules that all functions share.

#include <algorithm>
#include <limits>

#include "expression/CastProvider.h"
#include "expression/Evaluator.h"
#include "expression/FunctionNames.h"
#include "expression/FunctionRegistry.h"

namespace millrace {
namespace {

CastProvider::Bind bindCast = nullptr;

void checkArguments(const FunctionDefinition& definition, const Exprs& arguments) {
    const auto [least, most] = definition.arity;
    if (arguments.size() < least || arguments.size() > most) {
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function {} takes {} arguments, but was given {}",
             definition.name, describe(definition.arity), arguments.size());
    }
    for (size_t i = definition.lambdaParameters ? 1 : 0; i < arguments.size(); ++i) {
        if (arguments[i]->isLambda()) {
            fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "Argument {} of function {} cannot be a lambda", i + 1,
                 definition.name);
        }
    }
}

/// A result is LowCardinality when it could be computed on one such argument's distinct values.
bool keepsLowCardinality(const Exprs& arguments) {
    size_t varying = 0;
    bool labelled = false;
    for (const ExprPtr& argument : arguments) {
        const bool isLabelled = argument->type.isLowCardinality() && !argument->isLambda();
        if (!argument->isConstant() && (!isLabelled || ++varying > 1)) return false;
        labelled = labelled || isLabelled;
    }
    return labelled;
}

}  // namespace

CastProvider::CastProvider(Bind bind) noexcept { bindCast = bind; }

Call::Call(const FunctionDefinition& definition, Exprs arguments, const FunctionContext& context)
    : definition_(definition), arguments_(std::move(arguments)), context_(context) {}

DataType Call::type(size_t index) const {
    const ExprPtr& argument = arguments_[index];
    const bool hidesNullable = definition_.nulls == Nulls::Propagate && !argument->isLambda();
    return hidesNullable ? argument->type.bare() : argument->type.plain();
}

DataTypes Call::types() const {
    DataTypes result;
    result.reserve(size());
    for (size_t i = 0; i < size(); ++i) result.push_back(type(i));
    return result;
}

Value Call::constant(size_t index) const {
    const ExprPtr& argument = arguments_[index];
    if (argument->isConstant()) return argument->value();
    // What could have been folded and was not has an error of its own, which is the real cause.
    if (argument->isCall() && argument->deterministic && columnsOf(argument).empty()) {
        return makeConstant(argument->type, evaluateConstant(argument))->value();
    }
    fail(ErrorCode::ILLEGAL_COLUMN, "Argument {} of function {} must be a constant", index + 1, name());
}

std::string Call::constantString(size_t index) const {
    require(index, type(index).isText(), "a constant string");
    const Value value = constant(index);
    require(index, !value.isNull(), "a string that is not NULL");
    return value.string();
}

Int64 Call::constantInteger(size_t index) const {
    require(index, type(index).isInteger(), "a constant integer");
    const Value value = constant(index);
    require(index, !value.isNull(), "an integer that is not NULL");
    using Limits = std::numeric_limits<Int64>;
    return std::clamp(value, Value(Limits::min()), Value(Limits::max())).as<Int64>();
}

void Call::require(size_t index, bool holds, std::string_view expected) const {
    if (!holds) refuse(index, expected);
}

void Call::refuse(size_t index, std::string_view expected) const {
    fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "Illegal type {} of argument {} of function {}: expected {}",
         arguments_[index]->type, index + 1, name(), expected);
}

void Call::cast(size_t index, const DataType& type) {
    ExprPtr& argument = arguments_[index];
    const DataType target = argument->type.isNullable() ? type.nullable() : type;
    if (argument->type.plain() != target.plain()) argument = castTo(argument, target, context_);
}

void Call::castAll(const DataType& type) {
    for (size_t i = 0; i < size(); ++i) cast(i, type);
}

ExprPtr Call::returns(const DataType& type, Kernel kernel, Function traits) const {
    if (traits.name.empty()) traits.name = name();
    traits.kernel = std::move(kernel);
    traits.propagatesNulls = traits.propagatesNulls && definition_.nulls == Nulls::Propagate;
    const bool addsNulls = traits.propagatesNulls && std::ranges::any_of(arguments_, [](const ExprPtr& argument) {
                               return argument->type.isNullable() && !argument->isLambda();
                           });
    return makeCall(std::make_shared<const Function>(std::move(traits)), addsNulls ? type.nullable() : type,
                    arguments_);
}

ExprPtr Call::apply(std::string_view name, Exprs arguments) const {
    return callFunction(name, std::move(arguments), context_);
}

ExprPtr callFunction(std::string_view name, Exprs arguments, const FunctionContext& context) {
    const FunctionDefinition& definition = FunctionRegistry::instance().get(name);
    checkArguments(definition, arguments);
    bool lowCardinality = false;
    if (definition.nulls == Nulls::Propagate) {
        for (const DataType& absorbing : {DataType::null(), DataType(TypeId::Nothing)}) {
            const auto absorbs = [&](const ExprPtr& argument) {
                return argument->type == absorbing && !argument->isLambda();
            };
            if (std::ranges::any_of(arguments, absorbs)) return makeConstant(absorbing, Value());
        }
        lowCardinality = keepsLowCardinality(arguments);
    }
    Call call(definition, std::move(arguments), context);
    const ExprPtr result = definition.bind(call);
    return lowCardinality ? relabel(result, result->type.lowCardinality()) : result;
}

ExprPtr castTo(const ExprPtr& expr, const DataType& type, const FunctionContext& context) {
    return expr->type.plain() == type.plain() ? relabel(expr, type) : bindCast(expr, type, context);
}

ExprPtr conjunction(Exprs predicates, const FunctionContext& context) {
    if (predicates.size() <= 1) return predicates.empty() ? nullptr : predicates.front();
    return callFunction("and", std::move(predicates), context);
}

}  // namespace millrace
