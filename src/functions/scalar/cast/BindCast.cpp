#include "functions/scalar/cast/BindCast.h"

#include "columns/ColumnOperations.h"
#include "columns/text/ValueText.h"
#include "expression/CastProvider.h"
#include "functions/scalar/Conversion.h"
#include "functions/scalar/cast/ScalarConversion.h"

namespace millrace {
namespace {

ColumnConverter strictConverter(const DataType& from, const DataType& to, const CastRules& rules) {
    return [=, convert = makeConverter(from, to, rules)](const ColumnPtr& column) {
        if (!column->isFlat() && column->dictionary()->size() < column->size()) {
            const Converted values = convert(column->dictionary());
            if (countSet(values.failed) == 0) {
                return column->isCoded() ? Column::coded(column->dataBuffer(), values.column)
                                         : Column::constant(values.column, column->size());
            }
        }
        const ColumnPtr flat = flatten(column);
        return requireConverted(convert(flat), *flat, from, to);
    };
}

/// A conversion between stored numbers leaves NULLs to the evaluator, which can then join it with other loops.
Function conversionFunction(const DataType& from, const DataType& to, const CastRules& rules) {
    const bool isOfNumbers = from.isNullable() == to.isNullable() && isNumber(from.physical());
    const std::optional<ScalarConversion> scalar = isOfNumbers ? scalarConversion(from, to, rules) : std::nullopt;
    if (!scalar) {
        const ColumnConverter convert = strictConverter(from, to, rules);
        return {.kernel = [convert](const KernelInput& input) { return convert(input.columns[0]); },
                .propagatesNulls = false};
    }
    if (!scalar->failed) return {.kernel = scalar->value.kernel()};
    const auto refuse = [=](const Value& value) { refuseMisfit(valueText(value, from), from, to); };
    return {.kernel = scalar->value.unless(*scalar->failed, Formula::argument(0, from), refuse).kernel()};
}

bool keepsOrder(const DataType& from, const DataType& to) {
    if (from.isTemporal() && to.isTemporal()) return true;
    if (from.is(TypeId::Date) || from.is(TypeId::DateTime)) {
        return isLossless(DataType::integer(false, from.width()), to);
    }
    return isLossless(from, to) || (from.isNumber() && to.isFloat());
}

ExprPtr makeConversion(std::string_view name, const DataType& type, Exprs arguments, Function function) {
    function.name = name;
    return makeCall(std::make_shared<const Function>(std::move(function)), type, std::move(arguments));
}

ExprPtr bindCast(const ExprPtr& expr, const DataType& type, const FunctionContext& context) {
    return bindConversion("CAST", expr, type, CastRules(Strictness::Wrapping, context.settings));
}

const CastProvider kProvider(bindCast);

CastRules insertRules(const Settings& settings) {
    CastRules rules(Strictness::Checked, settings);
    rules.nullAsDefault = settings.flag("insert_null_as_default");
    return rules;
}

/// A type that reads any text which `type` would, were its range wider.
DataType widestLike(const DataType& type) {
    if (type.isNumber() && !type.is(TypeId::Bool)) return TypeId::Float64;
    if (type.isTemporal()) return DataType::dateTime64(0);
    return type.isText() || type.isEnum() ? TypeId::String : type.bare();
}

}  // namespace

ExprPtr bindConversion(std::string_view name, const ExprPtr& expr, const DataType& type, const CastRules& rules) {
    const DataType& from = expr->type;
    if (from.plain() == type.plain()) return relabel(expr, type);
    const bool keepsNulls = type.isNullable() || !from.isNullable();
    Function function = conversionFunction(from, type, rules);
    if (keepsNulls && isLossless(from, type)) function.role = Role::LosslessCast;
    function.increasing = keepsNulls && keepsOrder(from, type);
    return makeConversion(name, type, {expr}, std::move(function));
}

ExprPtr bindConversionOrNull(std::string_view name, const ExprPtr& expr, const DataType& type, const CastRules& rules) {
    const Converter convert = makeConverter(expr->type, type.nullable(expr->type.isNullable()), rules);
    const auto kernel = [=](const KernelInput& input) { return failuresAsNull(convert(input.flat(0)), type); };
    return makeConversion(name, type.nullable(), {expr}, {.kernel = kernel, .propagatesNulls = false});
}

ExprPtr bindConversionOr(std::string_view name, const ExprPtr& expr, const ExprPtr& otherwise, const CastRules& rules) {
    const Converter convert = makeConverter(expr->type, otherwise->type, rules);
    const auto kernel = [=](const KernelInput& input) {
        return replaceFailures(convert(input.flat(0)), input.columns[1]);
    };
    return makeConversion(name, otherwise->type, {expr, otherwise}, {.kernel = kernel, .propagatesNulls = false});
}

ExprPtr castChecked(const ExprPtr& expr, const DataType& type, const FunctionContext& context) {
    return bindConversion("checkedCast", expr, type, insertRules(context.settings));
}

ColumnConverter checkedConverter(const DataType& from, const DataType& to, const Settings& settings) {
    if (from.plain() == to.plain()) return std::identity();
    return strictConverter(from, to, insertRules(settings));
}

ColumnPtr convertThoseThatFit(const ColumnPtr& column, const DataType& from, const DataType& to,
                              const FunctionContext& context) {
    const CastRules rules(Strictness::Exact, context.settings);
    const ColumnPtr flat = flatten(column);
    const Converted converted = makeConverter(from, to, rules)(flat);
    if (countSet(converted.failed) == 0) return converted.column;
    if (from.isText()) {
        const DataType widest = widestLike(to);
        const ColumnPtr misfits = take(flat, positionsOf(converted.failed));
        requireConverted(makeConverter(from, widest.nullable(), rules)(misfits), *misfits, from, to);
    }
    return take(converted.column, positionsOf(converted.failed, false));
}

std::optional<Value> convertExactly(const Value& value, const DataType& from, const DataType& to,
                                    const FunctionContext& context) {
    const ColumnPtr fitting = convertThoseThatFit(constantColumn(from, value, 1), from, to, context);
    return fitting->size() == 0 ? std::nullopt : std::optional(valueAt(*fitting, 0, to));
}

}  // namespace millrace
