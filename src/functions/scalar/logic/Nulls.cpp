#include "base/Vectorize.h"
#include "columns/ColumnOperations.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/cast/Unification.h"
#include "types/CommonType.h"

namespace millrace {
namespace {

Binding nullTest(Role role) {
    return [role](Call& call) {
        const bool negated = role == Role::IsNotNull;
        if (!call.type(0).isNullable()) return unsignedLiteral(negated ? 1 : 0);
        const Kernel kernel = [negated](const KernelInput& input) {
            const ColumnPtr column = input.flat(0);
            if (!negated) return Column::fixed(column->dataBuffer(), 1);
            PodVector<UInt8> present(input.rows);
            vectorized([nulls = column->nulls(), out = present.data()] {
                for (size_t row = 0; row < nulls.size(); ++row) out[row] = nulls[row] ^ 1;
            });
            return Column::fixed(std::move(present));
        };
        return call.returns(TypeId::UInt8, kernel, {.role = role});
    };
}

ExprPtr bindAssumeNotNull(Call& call) {
    if (!call.type(0).isNullable()) return call[0];
    return call.returns(call.type(0).nullable(false),
                        [](const KernelInput& input) { return removeNullable(input.columns[0]); },
                        {.acceptsCodes = true, .cost = 0.1});
}

ExprPtr bindCoalesce(Call& call) {
    Exprs candidates;
    for (const ExprPtr& argument : call.arguments()) {
        if (!argument->type.isNull()) candidates.push_back(argument);
        if (!argument->type.isNullable()) break;
    }
    if (candidates.empty()) return makeConstant(DataType::null(), Value());
    if (candidates.size() == 1) return candidates.front();
    if (const ExprPtr& first = candidates.front(); candidates.size() == 2) {
        // The NULL flags serve as the condition just as they are.
        Exprs values{call.apply("assumeNotNull", {first}), candidates.back()};
        const DataType type = commonTypeOf(values, call.context()).plain();
        for (ExprPtr& value : values) value = castTo(convertTo(call, value, type), type, call.context());
        return call.apply("if", {call.apply("isNull", {first}), values[1], values[0]});
    }
    Exprs branches;
    for (const ExprPtr& candidate : std::span(candidates).first(candidates.size() - 1)) {
        branches.push_back(call.apply("isNotNull", {candidate}));
        branches.push_back(call.apply("assumeNotNull", {candidate}));
    }
    branches.push_back(candidates.back());
    return call.apply("multiIf", branches);
}

ExprPtr bindNullIf(Call& call) {
    const DataType type = call.type(0);
    call.require(0, type.nullable().isNullable(), "a type that can be Nullable");
    call.replace(1, call.apply("equals", call.arguments()));
    return call.returns(type.nullable(), [equal = call.type(1)](const KernelInput& input) {
        const bool isFlags = input[1].layout() == Column::Layout::Fixed;
        return Column::nullable(input.columns[0],
                                isFlags ? input[1].dataBuffer() : truthFlags(input.columns[1], equal));
    });
}

ExprPtr bindFirstNonDefault(Call& call) {
    Exprs branches;
    for (const ExprPtr& candidate : call.arguments()) {
        const ExprPtr standard = makeConstant(candidate->type, defaultValue(candidate->type));
        branches.push_back(call.apply("isDistinctFrom", {candidate, standard}));
        branches.push_back(candidate);
    }
    const DataType result = commonType(call.types());
    branches.push_back(makeConstant(result, defaultValue(result)));
    return call.apply("multiIf", branches);
}

/// The result stays LowCardinality if the first argument is, and the others are constants.
Binding keepingLabel(ExprPtr (*bind)(Call&)) {
    return [bind](Call& call) {
        const bool labelled = call.size() > 0 && call[0]->type.isLowCardinality() &&
                              std::ranges::all_of(std::span(call.arguments()).subspan(1), &Expr::isConstant);
        const ExprPtr result = bind(call);
        return labelled ? relabel(result, result->type.lowCardinality()) : result;
    };
}

void define(FunctionRegistry& registry) {
    const auto add = [&](FunctionDefinition definition) {
        definition.nulls = Nulls::Handle;
        registry.add(std::move(definition));
    };
    add({"isNull*", "x", "Whether `x` is NULL.", "isNull(NULL) => 1", {1}, nullTest(Role::IsNull)});
    add({"isNotNull", "x", "Whether `x` is not NULL.", "isNotNull(NULL) => 0", {1}, nullTest(Role::IsNotNull)});
    add({"isNullable", "x", "Whether the type of `x` is Nullable.", "isNullable(1) => 0", {1}, [](Call& call) {
             return unsignedLiteral(call.type(0).isNullable() ? 1 : 0);
         }});
    add({"isZeroOrNull", "x", "Whether the number is zero or NULL.", "isZeroOrNull(0) => 1", {1}, [](Call& call) {
             return call.apply("ifNull", {call.apply("equals", {call[0], unsignedLiteral(0)}), unsignedLiteral(1)});
         }});
    add({"coalesce*",
         "x, ...",
         "The first argument that is not NULL.",
         "coalesce(NULL, 2, 3) => 2",
         {0, kAny},
         keepingLabel(bindCoalesce)});
    add({"ifNull*",
         "x, otherwise",
         "`x`, or `otherwise` where it is NULL.",
         "ifNull(NULL, 'b') => b",
         {2},
         keepingLabel(bindCoalesce)});
    add({"nullIf*",
         "x, y",
         "NULL where the two are equal, and otherwise `x`.",
         "nullIf(1, 1) => \\N",
         {2},
         keepingLabel(bindNullIf)});
    add({"firstNonDefault*",
         "x, ...",
         "The first argument that is not the default value of its type.",
         "firstNonDefault(0, 7, 8) => 7",
         {1, kAny},
         bindFirstNonDefault});
    add({"assumeNotNull",
         "x",
         "`x` without Nullable in its type. A NULL becomes an arbitrary value.",
         "assumeNotNull(toNullable(1)) => 1",
         {1},
         keepingLabel(bindAssumeNotNull)});
    add({"toNullable",
         "x",
         "`x` with a Nullable type.",
         "toTypeName(toNullable(1)) => Nullable(UInt8)",
         {1},
         [](Call& call) {
             call.require(0, call.type(0).nullable().isNullable(), "a type that can be Nullable");
             return castTo(call[0], call[0]->type.nullable(), call.context());
         }});
}

const FunctionFamily kFamily("NULL", define);

}  // namespace
}  // namespace millrace
