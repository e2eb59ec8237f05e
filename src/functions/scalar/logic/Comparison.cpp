#include "functions/scalar/Composition.h"
#include "functions/scalar/Conversion.h"
#include "functions/scalar/logic/CompareKernels.h"
#include "types/CommonType.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

/// Whether values of the type compare with numbers, as the numbers that they are stored as.
bool countsAsNumber(const DataType& type) {
    return type.isNumber() || type.isAnyDateTime() || type.isEnum() || type.is(TypeId::IPv4) ||
           type.is(TypeId::Interval);
}

ExprPtr compareAsTheyAre(const Call& call, Role role) {
    return call.returns(TypeId::UInt8, comparisonKernel(role, call.type(0), call.type(1)), {.role = role});
}

/// Orders an integer against a constant with a fraction, by the whole number below that. Null for another constant.
ExprPtr compareWithFloor(const Call& call, size_t index, Role role) {
    const auto number = call[index]->value().as<Float64>();
    if (!(std::floor(number) < number)) return nullptr;
    const bool holdsBelow = (role == Role::Less || role == Role::LessOrEquals) == (index == 1);
    const ExprPtr floor = makeConstant(call[index]->type.plain(), Value(std::floor(number)));
    return call.apply(holdsBelow ? "lessOrEquals" : "greater", {call[1 - index], floor});
}

/// Gives the constant the other operand's type, so that the column stays as it is stored. Null if it has no equal
/// there and only a wider type can order the two.
ExprPtr compareWithConstant(Call& call, size_t index, Role role) {
    const DataType from = call.type(index);
    const DataType to = call.type(1 - index);
    const Value value = call[index]->value();
    const bool parsed = from.isText() && !to.isText();
    const bool converted =
        (from.isNumber() && to.isNumber() && !to.isFloat()) || (from.isTemporal() && to.isTemporal());
    const bool padded = from.isString() && to.is(TypeId::FixedString);
    if (value.isNull() || !(parsed || converted || padded)) return nullptr;
    if (padded && value.string().size() > to.width()) return nullptr;
    if (padded) {
        call.cast(index, to);
        return compareAsTheyAre(call, role);
    }
    if (const std::optional<Value> equal = convertExactly(value, from, to, call.context())) {
        call.replace(index, makeConstant(to.nullable(call[index]->type.isNullable()), *equal));
        return to.isTuple() ? call.apply(call.name(), call.arguments()) : compareAsTheyAre(call, role);
    }
    // Arithmetic can take a decimal past its precision.
    if (to.isDecimal() && !parsed) return nullptr;
    if (role == Role::Equals || role == Role::NotEquals || to.isEnum()) {
        return call.returns(TypeId::UInt8, constantKernel(TypeId::UInt8, role == Role::NotEquals ? 1 : 0));
    }
    if (!parsed) return to.isInteger() && from.isFloat() ? compareWithFloor(call, index, role) : nullptr;
    if (to.isTemporal()) {
        call.cast(index, DataType::dateTime64(std::max(to.scale(), 6U), to.zoneName()));
    } else {
        call.cast(index, to.isInteger() ? TypeId::Int128 : TypeId::Float64);
    }
    return nullptr;
}

ExprPtr compareNumbers(Call& call, Role role) {
    for (size_t i = 0; i < 2; ++i) {
        const DataType type = call.type(i);
        if (type.is(TypeId::DateTime64)) {
            call.cast(i, DataType::decimal(DataType::kMaxDecimalDigits, type.scale()));
        } else if (!type.isNumber()) {
            call.cast(i, DataType::integer(isSignedInteger(type.physical()), type.width()));
        }
    }
    for (size_t i = 0; i < 2; ++i) {
        const DataType other = call.type(1 - i);
        if (!call.type(i).is(TypeId::UInt64) || !other.isSignedInteger() || other.width() >= sizeof(Int64)) continue;
        // Held to the greatest Int64 it still beats the other, which spares both 128 bits.
        call.replace(i, nullWhereNull(call, call[i], call.apply("least", {call[i], unsignedLiteral(INT64_MAX)})));
        call.cast(i, TypeId::Int64);
    }
    const DataType left = call.type(0);
    const DataType right = call.type(1);
    const bool anyFloat = left.isFloat() || right.isFloat();
    std::optional<DataType> common = tryCommonType(left, right);
    if (left.isDecimal() || right.isDecimal()) {
        if (anyFloat) common = TypeId::Float64;
        if (!common) common = DataType::decimal(DataType::kMaxDecimalDigits, std::max(left.scale(), right.scale()));
    } else if (!common && !anyFloat && !left.is(TypeId::UInt128) && !right.is(TypeId::UInt128)) {
        common = TypeId::Int128;
    }
    if (common) {
        call.castAll(*common);
        return compareAsTheyAre(call, role);
    }
    for (size_t i = 0; i < 2; ++i) {
        if (call.type(i).isFloat()) call.cast(i, TypeId::Float64);
        if (!anyFloat && call.type(i).isSignedInteger()) call.cast(i, TypeId::Int128);
    }
    return call.returns(TypeId::UInt8, mixedComparisonKernel(role, call.type(0), call.type(1)), {.role = role});
}

/// Orders by the first half of the elements and then the second, which keeps the expression shallow.
ExprPtr orderElements(const Call& call, std::span<const ExprPtr> left, std::span<const ExprPtr> right,
                      std::string_view function, std::string_view strictFunction) {
    if (left.size() == 1) return call.apply(function, {left[0], right[0]});
    const size_t half = left.size() / 2;
    Exprs tied;
    for (size_t i = 0; i < half; ++i) tied.push_back(call.apply("equals", {left[i], right[i]}));
    tied.push_back(orderElements(call, left.subspan(half), right.subspan(half), function, strictFunction));
    const ExprPtr decided = orderElements(call, left.first(half), right.first(half), strictFunction, strictFunction);
    return call.apply("or", {decided, call.apply("and", tied)});
}

ExprPtr compareTuples(const Call& call, Role role) {
    const Exprs left = tupleElements(call, call[0]);
    const Exprs right = tupleElements(call, call[1]);
    call.require(1, left.size() == right.size(), "a tuple of the same size");
    if (left.empty()) return compareAsTheyAre(call, role);
    for (size_t i = 0; i < left.size(); ++i) {
        if (left[i]->type.isNull() || right[i]->type.isNull()) return makeConstant(DataType::null(), Value());
    }
    if (role != Role::Equals && role != Role::NotEquals) {
        return orderElements(call, left, right, call.name(),
                             role == Role::Less || role == Role::LessOrEquals ? "less" : "greater");
    }
    Exprs pairs;
    for (size_t i = 0; i < left.size(); ++i) pairs.push_back(call.apply(call.name(), {left[i], right[i]}));
    return pairs.size() == 1 ? pairs.front() : call.apply(role == Role::Equals ? "and" : "or", pairs);
}

ExprPtr bindComparison(Call& call, Role role) {
    if (call.type(0).isTuple() && call.type(1).isTuple()) return compareTuples(call, role);
    call.require(0, !call.type(0).is(TypeId::AggregateFunction), "a type whose values can be compared");
    if (call.type(0) == call.type(1)) return compareAsTheyAre(call, role);
    for (const size_t index : {1, 0}) {
        // Of two constants, only text takes the other's type.
        if (!call.isConstant(index) || (call.isConstant(1 - index) && !call.type(index).isText())) continue;
        if (ExprPtr compared = compareWithConstant(call, index, role)) return compared;
    }
    for (size_t i = 0; i < 2; ++i) {
        if (call.type(i).isEnum() && call.type(1 - i).isText()) call.cast(i, TypeId::String);
    }
    const DataType left = call.type(0);
    const DataType right = call.type(1);
    if (left.isText() && right.isText()) return compareAsTheyAre(call, role);
    if (left.is(TypeId::DateTime) && right.is(TypeId::DateTime)) return compareAsTheyAre(call, role);
    const bool numeric = left.isNumber() || right.isNumber() || (left.isEnum() && right.isEnum());
    if (numeric && countsAsNumber(left) && countsAsNumber(right)) return compareNumbers(call, role);
    const auto isAddress = [](const DataType& type) { return type.is(TypeId::IPv4) || type.is(TypeId::IPv6); };
    const std::optional<DataType> common =
        isAddress(left) && isAddress(right) ? TypeId::IPv6 : tryCommonType(left, right);
    if (!common) {
        const bool text = left.isText() || right.isText();
        fail(text ? ErrorCode::NO_COMMON_TYPE : ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT,
             "Function {} cannot compare {} with {}", call.name(), left, right);
    }
    call.castAll(*common);
    return compareAsTheyAre(call, role);
}

Binding comparison(Role role) {
    return [role](Call& call) { return bindComparison(call, role); };
}

ExprPtr notDistinct(const Call& call, const ExprPtr& left, const ExprPtr& right) {
    const size_t size = left->type.isTuple() ? left->type.children().size() : 0;
    const bool mayBeNull = left->type.isNullable() || right->type.isNullable();
    if (size > 0 && !mayBeNull && right->type.isTuple() && right->type.children().size() == size) {
        Exprs pairs = tupleElements(call, left);
        const Exprs others = tupleElements(call, right);
        for (size_t i = 0; i < size; ++i) pairs[i] = notDistinct(call, pairs[i], others[i]);
        return combineAll(call, "and", pairs);
    }
    ExprPtr equal = call.apply("equals", {left, right});
    if (!equal->type.isNullable()) return equal;
    const ExprPtr bothNull = call.apply("and", {call.apply("isNull", {left}), call.apply("isNull", {right})});
    return call.apply("ifNull", {equal, bothNull});
}

void define(FunctionRegistry& registry) {
    registry.add({"equals",
                  "a, b",
                  "Whether `a = b`. Numbers compare exactly, whatever their types.",
                  "equals(-1, 18446744073709551615) => 0",
                  {2},
                  comparison(Role::Equals)});
    registry.add(
        {"notEquals", "a, b", "Whether `a != b`.", "notEquals('a', 'b') => 1", {2}, comparison(Role::NotEquals)});
    registry.add({"less", "a, b", "Whether `a < b`.", "less(1, 1.5) => 1", {2}, comparison(Role::Less)});
    registry.add(
        {"lessOrEquals", "a, b", "Whether `a <= b`.", "lessOrEquals(2, 2) => 1", {2}, comparison(Role::LessOrEquals)});
    registry.add({"greater", "a, b", "Whether `a > b`.", "greater('b', 'ab') => 1", {2}, comparison(Role::Greater)});
    registry.add({"greaterOrEquals",
                  "a, b",
                  "Whether `a >= b`.",
                  "greaterOrEquals(1, 2) => 0",
                  {2},
                  comparison(Role::GreaterOrEquals)});
    registry.add({"isNotDistinctFrom",
                  "a, b",
                  "Whether `a <=> b`: equality in which NULL equals NULL.",
                  "isNotDistinctFrom(NULL, NULL) => 1",
                  {2},
                  [](Call& call) { return notDistinct(call, call[0], call[1]); },
                  Nulls::Handle});
    registry.add({"isDistinctFrom",
                  "a, b",
                  "The opposite of isNotDistinctFrom.",
                  "isDistinctFrom(1, NULL) => 1",
                  {2},
                  [](Call& call) { return call.apply("not", {notDistinct(call, call[0], call[1])}); },
                  Nulls::Handle});
}

const FunctionFamily kFamily("Comparison", define);

}  // namespace
}  // namespace millrace
