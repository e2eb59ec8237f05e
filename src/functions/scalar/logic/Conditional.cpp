#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"
#include "expression/Evaluator.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/Formula.h"
#include "functions/scalar/cast/Unification.h"
#include "types/CommonType.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

template <class T>
void blendLoop(const UInt8* flags, const void* ifSet, const void* ifClear, void* out, size_t count) {
    vectorizedFor<T>([=] {
        for (size_t i = 0; i < count; ++i) {
            const T first = static_cast<const T*>(ifSet)[i];
            const T second = static_cast<const T*>(ifClear)[i];
            static_cast<T*>(out)[i] = flags[i] != 0 ? first : second;
        }
    });
}

/// Of two columns with an integer's width, in any encoding. A flag is set unless it is 0.
ColumnPtr blend(Flags flags, const ColumnPtr& ifSet, const ColumnPtr& ifClear) {
    const ColumnPtr first = ifSet->isCoded() ? flatten(ifSet) : ifSet;
    const ColumnPtr second = ifClear->isCoded() ? flatten(ifClear) : ifClear;
    const NumberBlocks firstValues(*first);
    const NumberBlocks secondValues(*second);
    const size_t width = first->cell(0).column.width();
    const auto loop = dispatchWidth(width, []<class T>() { return blendLoop<T>; });
    PodVector<char> out(flags.size() * width);
    const size_t step = first->isFlat() && second->isFlat() ? flags.size() : NumberBlocks::kRows;
    for (size_t row = 0; row < flags.size(); row += step) {
        loop(&flags[row], firstValues.at(row), secondValues.at(row), &out[row * width],
             std::min(flags.size() - row, step));
    }
    return Column::fixed(std::move(out), width);
}

ColumnPtr nullsOf(const ColumnPtr& column) {
    if (column->isFlat()) return Column::fixed(column->dataBuffer(), 1);
    const ColumnPtr flags = nullsOf(column->dictionary());
    return column->isCoded() ? Column::coded(column->dataBuffer(), flags) : Column::constant(flags, column->size());
}

ColumnPtr chooseStrings(Rows choices, const Columns& values) {
    std::vector<TextRows> texts;
    for (const ColumnPtr& value : values) texts.emplace_back(*value);
    TextWriter out(choices.size());
    for (size_t row = 0; row < choices.size(); out.endRow(row++)) appendPadded(out.text(), texts[choices[row]][row]);
    return out.finish();
}

/// For each row, the value that goes with its first true condition, or else the last value.
ColumnPtr choose(std::span<const Buffer> conditions, const Columns& values, const DataType& type) {
    const size_t rows = values.front()->size();
    Columns parts;
    if (type.isNullable()) {
        for (const ColumnPtr& value : values) parts.push_back(nullsOf(value));
        const Buffer nulls = choose(conditions, parts, TypeId::UInt8)->dataBuffer();
        std::ranges::transform(values, parts.begin(), removeNullable);
        return Column::nullable(choose(conditions, parts, type.nullable(false)), nulls);
    }
    if (isIntegerWidth(type.width())) {
        ColumnPtr result = values.back();
        for (size_t i = conditions.size(); i-- > 0;) result = blend(conditions[i].as<UInt8>(), values[i], result);
        return result;
    }
    for (size_t i = 0; i < values.size(); ++i) parts.push_back(constantColumn(TypeId::UInt32, i, rows));
    const ColumnPtr choices = choose(conditions, parts, TypeId::UInt32);
    ColumnBuilder builder(type);
    if (std::ranges::all_of(values, &Column::isConstant)) {
        for (const ColumnPtr& value : values) builder.appendRow(*value, 0);
        return Column::coded(choices->dataBuffer(), builder.finish());
    }
    if (type.isString()) return chooseStrings(choices->values<UInt32>(), values);
    builder.reserve(rows);
    for (size_t row = 0; const UInt32 choice : choices->values<UInt32>()) builder.appendRow(*values[choice], row++);
    return builder.finish();
}

ColumnPtr selectRows(const KernelInput& input, const DataTypes& types) {
    std::vector<Buffer> conditions;
    Columns values;
    ColumnPtr otherwise = input.columns.back();
    for (size_t i = 0; i + 1 < input.size(); i += 2) {
        Buffer flags = input[i].width() == 1 ? input[i].dataBuffer() : truthFlags(input.columns[i], types[i]);
        const std::string_view bytes(flags.data(), input.rows);
        const bool allAlike = bytes.starts_with(bytes.substr(1));
        if (allAlike && bytes.front() == 0) continue;
        if (!bytes.contains('\0')) {
            otherwise = input.columns[i + 1];
            break;
        }
        conditions.push_back(std::move(flags));
        values.push_back(input.columns[i + 1]);
    }
    if (conditions.empty()) return otherwise;
    values.push_back(otherwise);
    return choose(conditions, values, types.back());
}

ExprPtr bindConditional(Call& call) {
    if (call.size() % 2 == 0) {
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
             "Function {} takes conditions and values in pairs, and a last value", call.name());
    }
    const auto isValue = [&](size_t i) { return i % 2 == 1 || i + 1 == call.size(); };
    Exprs values;
    for (size_t i = 0; i < call.size(); ++i) {
        const DataType type = call.type(i);
        if (isValue(i)) values.push_back(call[i]);
        call.require(i, isValue(i) || type.isInteger() || type.isFloat() || type.isNothing(), "a condition");
    }
    const DataType result = commonTypeOf(values, call.context()).plain();
    for (size_t i = 0; i < call.size(); ++i) {
        if (!isValue(i)) continue;
        // As in ClickHouse, only `if` keeps the zero bytes of a FixedString that becomes a String.
        call.replace(i,
                     castTo(call.name() == "if" ? convertTo(call, call[i], result) : call[i], result, call.context()));
    }
    for (size_t i = 0; isValue(i) || call.isConstant(i); i += 2) {
        if (isValue(i)) return call[i];
        const Value condition = call[i]->value();
        if (!condition.isNull() && condition != Value(0)) return call[i + 1];
    }
    return call.returns(result, [types = call.types()](const KernelInput& input) { return selectRows(input, types); },
                        {.role = Role::Conditional, .acceptsCodes = true});
}

ExprPtr bindCase(Call& call) {
    Exprs arguments(call.arguments().begin() + 1, call.arguments().end());
    for (size_t i = 0; i + 1 < arguments.size(); i += 2) {
        arguments[i] =
            call.apply(arguments[i]->type.isNullable() ? "isNotDistinctFrom" : "equals", {call[0], arguments[i]});
    }
    return call.apply("multiIf", arguments);
}

ExprPtr bindTransform(Call& call) {
    for (size_t i = 1; i <= 2; ++i) call.require(i, call.type(i).isArray(), "an array");
    if (call.constant(1).list().size() != call.constant(2).list().size()) {
        fail(ErrorCode::BAD_ARGUMENTS, "The two arrays of function transform differ in length");
    }
    if (call.size() == 3) call.append(call[0]);
    const DataType result = commonType(call.type(2).element(), call.type(3));
    const DataType key =
        tryCommonType(call.type(0), call.type(1).element())
            .value_or(call.type(0).nullable(call.type(0).isNullable() || call.type(1).element().isNullable()));
    const DataTypes types{key, DataType::array(key), DataType::array(result), result};
    for (size_t i = 0; i < types.size(); ++i) call.replace(i, castTo(call[i], types[i], call.context()));

    // The dictionary has a value for each distinct key, and then the default.
    const ColumnPtr from = evaluateConstant(call[1])->elements();
    const auto keys = std::make_shared<KeyTable>(DataTypes{key.plain()});
    Columns pieces{call.isConstant(3) ? call[3]->constant : defaultColumn(result, 1)};
    if (from->size() != 0) {
        keys->insert({from}, from->size());
        pieces.insert(pieces.begin(), take(evaluateConstant(call[2])->elements(), keys->newRows()));
    }
    const bool fixedDefault = call.isConstant(3);
    return call.returns(result, [=, dictionary = concatenate(pieces)](const KernelInput& input) {
        PodVector<UInt32> codes = keys->find({input.columns[0]}, input.rows);
        const auto otherwise = static_cast<UInt32>(keys->size());
        for (UInt32& code : codes) code = std::min(code, otherwise);
        ColumnPtr found = Column::coded(std::move(codes), dictionary);
        if (fixedDefault) return found;
        PodVector<UInt8> known(input.rows);
        std::ranges::transform(found->codes(), known.begin(), [=](UInt32 code) { return code != otherwise; });
        return choose(std::array{Buffer(std::move(known))}, {found, input.columns[3]}, result);
    });
}

/// Of two arguments of one type that is stored as integers.
ExprPtr bindIntegerExtreme(const Call& call, bool greatest) {
    const DataType type = call.type(0);
    const auto pick = [&]<class T>() {
        // With these bits flipped, it is the least of two signed numbers, which every vector unit can compare.
        const T sign = isSignedInteger(type.physical()) ? 0 : T{1} << ((8 * sizeof(T)) - 1);
        const auto least = [flip = static_cast<T>(greatest ? ~sign : sign)](T a, T b) -> T {
            return std::min<std::make_signed_t<T>>(a ^ flip, b ^ flip) ^ flip;
        };
        return inVectors(least, Formula::argument(call, 0), Formula::argument(call, 1));
    };
    return dispatchWidth(type.width(), pick).bind(call, type);
}

/// The first of the arguments that no other beats. NULLs are passed over, and then NaNs.
Binding extreme(std::string_view beats) {
    return [beats](Call& call) {
        DataTypes types = call.types();
        const auto isWord = [](const DataType& type) { return type.isInteger() && type.width() <= sizeof(UInt64); };
        if (!tryCommonType(types) && std::ranges::all_of(types, isWord)) types.emplace_back(TypeId::Int128);
        if (!tryCommonType(types) && std::ranges::all_of(types, &DataType::isNumber)) types = {TypeId::Float64};
        call.castAll(commonType(types).nullable(false));
        const size_t half = call.size() / 2;
        if (half == 0) return call[0];
        const bool anyNullable = std::ranges::any_of(call.types(), &DataType::isNullable);
        if (call.size() == 2 && !anyNullable && isInteger(call.type(0).physical()) && !call.type(0).isNothing()) {
            return bindIntegerExtreme(call, beats == "greater");
        }
        const auto middle = call.arguments().begin() + static_cast<ptrdiff_t>(half);
        const ExprPtr first = call.apply(call.name(), Exprs(call.arguments().begin(), middle));
        const ExprPtr second = call.apply(call.name(), Exprs(middle, call.arguments().end()));
        ExprPtr wins = call.apply(beats, {second, first});
        if (first->type.isNullable()) wins = call.apply("or", {call.apply("isNull", {first}), wins});
        if (first->type.isFloat()) {
            const ExprPtr yields = call.apply("and", {call.apply("isNaN", {first}), call.apply("isNotNull", {second})});
            wins = call.apply("or", {yields, wins});
        }
        ExprPtr winner = call.apply("if", {wins, second, first});
        if (!call.settings().flag("least_greatest_legacy_null_behavior")) return winner;
        return nullWhereNull(call, first, nullWhereNull(call, second, winner));
    };
}

ExprPtr bindClamp(Call& call) {
    const ExprPtr inverted = call.apply("greater", {call[1], call[2]});
    const ExprPtr check = call.apply("throwIf", {inverted, stringLiteral("The minimum of clamp is above its maximum")});
    return call.apply("multiIf", {check, call[0], call.apply("less", {call[0], call[1]}), call[1],
                                  call.apply("greater", {call[0], call[2]}), call[2], call[0]});
}

void define(FunctionRegistry& registry) {
    registry.add({"if*",
                  "condition, then, else",
                  "`then` where the condition is true, and `else` where it is zero or NULL.",
                  "if(1 < 2, 'yes', 'no') => yes",
                  {3},
                  bindConditional,
                  Nulls::Handle});
    registry.add({"multiIf caseWithoutExpression caseWithoutExpr",
                  "condition, then, ..., else",
                  "The value after the first true condition, or the last argument.",
                  "multiIf(0, 'a', 1, 'b', 'c') => b",
                  {3, kAny},
                  bindConditional,
                  Nulls::Handle});
    registry.add({"caseWithExpression caseWithExpr",
                  "x, when, then, ..., else",
                  "The value after the first `when` that equals `x`, or the last argument.",
                  "caseWithExpression(2, 1, 'a', 2, 'b', 'c') => b",
                  {4, kAny},
                  bindCase,
                  Nulls::Handle});
    registry.add({"transform",
                  "x, from, to[, default]",
                  "The element of the constant array `to` at the place of `x` in `from`, or else the default, or `x`.",
                  "transform(2, [1, 2], ['a', 'b'], '?') => b",
                  {3, 4},
                  bindTransform,
                  Nulls::Handle});
    registry.add({"least*",
                  "x, ...",
                  "The smallest argument that is not NULL.",
                  "least(3, NULL, 2) => 2",
                  {1, kAny},
                  extreme("less"),
                  Nulls::Handle});
    registry.add({"greatest*",
                  "x, ...",
                  "The largest argument that is not NULL.",
                  "greatest(3, NULL, 2) => 3",
                  {1, kAny},
                  extreme("greater"),
                  Nulls::Handle});
    registry.add({"clamp",
                  "x, minimum, maximum",
                  "The value within the bounds that is nearest to `x`.",
                  "clamp(15, 1, 10) => 10",
                  {3},
                  bindClamp,
                  Nulls::Handle});
}

const FunctionFamily kFamily("Conditionals", define);

}  // namespace
}  // namespace millrace
