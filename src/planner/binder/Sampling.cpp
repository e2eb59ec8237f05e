#include "planner/binder/Expressions.h"
#include "planner/binder/Tables.h"
#include "sql/Definition.h"
#include "storage/Table.h"

namespace millrace::binder {
namespace {

/// Wide enough to divide the range of a UInt64 exactly.
using Share = long double;

Share shareOf(const ast::ExpressionPtr& node) {
    if (!node) return 0;
    if (node->arguments.empty()) return std::strtold(node->text.c_str(), nullptr);
    return shareOf(node->arguments[0]) / shareOf(node->arguments[1]);
}

}  // namespace

void addSample(Relation& relation, const ResolvedTable& table, const ast::TableSource& source, Block& block) {
    if (!table.definition || !table.definition->storage.sampleBy) {
        fail(ErrorCode::BAD_ARGUMENTS, "SAMPLE needs a table that has SAMPLE BY, and {} has none", table.name);
    }
    Share share = shareOf(source.sample);
    const Share offset = shareOf(source.sampleOffset);
    if (!(share >= 0 && offset >= 0 && offset < 1)) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "SAMPLE must not be negative, and its OFFSET must be from 0 up to 1");
    }
    // Above 1, it is a number of rows.
    if (share > 1) share = std::min<Share>(1, share / std::max<UInt64>(table.table->statistics().rows.value_or(0), 1));
    if (share == 0) share = 1;

    Block own(block, relation.sources);
    const ExprPtr key = bindNode(table.definition->storage.sampleBy, own.scope).expr;
    if (!key->type.isUnsigned() || key->type.width() > sizeof(UInt64)) {
        fail(ErrorCode::ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER, "SAMPLE BY must be an unsigned integer, not {}", key->type);
    }
    const Share values = std::ldexp(Share{1}, static_cast<int>(key->type.width() * 8));
    Exprs conditions;
    for (const auto& [comparison, edge] : {std::pair("greaterOrEquals", offset), std::pair("less", offset + share)}) {
        if (edge <= 0 || edge >= 1) continue;
        const ExprPtr bound = makeConstant(TypeId::UInt128, static_cast<UInt128>(std::ceil(edge * values)));
        conditions.push_back(own.call(comparison, {key, bound}));
    }
    const Field factor{.name = "_sample_factor", .type = TypeId::Float64};
    relation.filter(conditions, own);
    relation.define({{.field = factor, .expr = makeConstant(factor.type, static_cast<Float64>(1 / share))}}, own);
    relation.sources.add({.field = factor, .kind = SourceColumn::Kind::Virtual, .table = 0});
}

}  // namespace millrace::binder
