#include "planner/binder/Expressions.h"
#include "planner/binder/Queries.h"
#include "planner/steps/JoinStep.h"
#include "sql/Printer.h"
#include "types/CommonType.h"

namespace millrace::binder {
namespace {

using ast::Join;

/// Makes each name of the relation find a Nullable copy of its column.
void makeNullable(Relation& relation, Block& block) {
    std::vector<Projection> copies;
    std::unordered_map<ColumnId, ColumnId> copyOf;
    for (SourceColumn& column : relation.sources.editColumns()) {
        const Field copy{.name = column.field.name, .type = column.field.type.nullable()};
        if (copy.type == column.field.type) continue;
        const auto [entry, isNew] = copyOf.try_emplace(column.field.id, copy.id);
        if (isNew) copies.push_back({.field = copy, .expr = block.cast(makeColumn(column.field), copy.type)});
        column.field = {.name = copy.name, .type = copy.type, .id = entry->second};
    }
    relation.define(copies, block);
}

JoinKind kindOf(const Join& join) {
    if (join.kind == Join::Kind::Left) return JoinKind::Left;
    if (join.kind == Join::Kind::Right) return JoinKind::Right;
    return join.kind == Join::Kind::Full ? JoinKind::Full : JoinKind::Inner;
}

JoinStrictness strictnessOf(const Join& join, const Settings& settings) {
    switch (join.strictness) {
        case Join::Strictness::All: return JoinStrictness::All;
        case Join::Strictness::Any: return JoinStrictness::Any;
        case Join::Strictness::Semi: return JoinStrictness::Semi;
        case Join::Strictness::Anti: return JoinStrictness::Anti;
        case Join::Strictness::Asof: return JoinStrictness::Asof;
        case Join::Strictness::Unspecified: break;
    }
    const bool isAny = join.kind < Join::Kind::Cross && settings.text("join_default_strictness") == "ANY";
    return isAny ? JoinStrictness::Any : JoinStrictness::All;
}

/// Joins two relations.
class JoinBinder {
public:
    JoinBinder(const Join& join, Relation left, Relation right, Block& block)
        : join_(join),
          block_(block),
          left_(std::move(left)),
          right_(std::move(right)),
          kind_(kindOf(join)),
          strictness_(strictnessOf(join, block.settings())) {}

    Relation bind() {
        if (join_.kind == Join::Kind::Paste) pairByPosition();
        if (join_.on) bindOn();
        for (const ast::ExpressionPtr& column : join_.natural ? sharedColumns() : join_.usingColumns) {
            bindUsing(*column);
        }

        if (strictness_ == JoinStrictness::Asof && !usingColumns_.empty()) {
            const auto [left, right] = usingColumns_.back();
            conditions_.back() = block_.call("greaterOrEquals", {columnOf(left_, left), columnOf(right_, right)});
        }
        if (kind_ == JoinKind::Right || kind_ == JoinKind::Full) allowMissingRows(left_);
        if (kind_ == JoinKind::Left || kind_ == JoinKind::Full) allowMissingRows(right_);
        std::vector<Projection> merged = mergeUsingColumns();

        auto step = std::make_unique<JoinStep>(std::move(left_.plan), std::move(right_.plan));
        step->kind = kind_;
        step->strictness = strictness_;
        step->condition = allOf(conditions_, block_.context());
        PlanBuilder builder(std::move(step), block_);
        builder.define(merged);
        builder.filter(laterConditions_);

        Relation result{
            .plan = builder.release(), .sources = std::move(left_.sources), .constants = std::move(left_.constants)};
        result.sources.append(std::move(right_.sources));
        std::vector<SourceColumn> leading;
        for (const Projection& column : merged) leading.push_back({.field = column.field});
        result.sources.editColumns().insert_range(result.sources.columns().begin(), leading);
        result.constants.merge(right_.constants);
        result.conditions = std::move(left_.conditions);
        result.conditions.append_range(right_.conditions);
        return result;
    }

private:
    static ExprPtr columnOf(const Relation& side, size_t position) {
        return makeColumn(side.sources.columns()[position].field);
    }

    void bindOn() {
        Sources both = left_.sources;
        both.append(right_.sources);
        block_.setSources(std::move(both));
        const ColumnSet leftColumns = idsOf(left_.plan->header());
        const ColumnSet rightColumns = idsOf(right_.plan->header());
        for (const ExprPtr& condition : conjunctsOf(bindNode(join_.on, block_.scope).expr)) {
            const bool isPlain = std::ranges::all_of(columnsOf(condition), [&](ColumnId column) {
                return leftColumns.contains(column) || rightColumns.contains(column);
            });
            if (!isPlain && (kind_ != JoinKind::Inner || strictness_ != JoinStrictness::All)) {
                fail(ErrorCode::INVALID_JOIN_ON_EXPRESSION,
                     "The condition {} must read only the columns of the two sides", describe(*condition));
            }
            // In an inner join, ON means the same as WHERE, which can do more.
            if (isPlain) {
                conditions_.push_back(condition);
                noteEquated(*condition);
            } else {
                (block_.outerColumns.empty() ? laterConditions_ : left_.conditions).push_back(condition);
            }
        }
    }

    void noteEquated(const Expr& condition) {
        if (condition.role() != Role::Equals || kind_ != JoinKind::Inner) return;
        const Exprs& sides = condition.arguments;
        if (!sides[0]->isColumn() || !sides[1]->isColumn() || sides[0]->columnName != sides[1]->columnName) return;
        for (const ExprPtr& side : sides) {
            const std::optional<size_t> position = right_.sources.positionOf(side->column);
            if (position) right_.sources.editColumns()[*position].yields = true;
        }
    }

    /// PASTE JOIN pairs rows by their position.
    void pairByPosition() {
        Exprs positions;
        for (Relation* side : {&left_, &right_}) {
            PlanBuilder builder(std::move(side->plan), block_);
            positions.push_back(builder.addWindowOverAll("row_number"));
            side->plan = builder.release();
        }
        conditions_.push_back(block_.call("equals", std::move(positions)));
    }

    ast::Expressions sharedColumns() const {
        ast::Expressions names;
        for (const SourceColumn& column : left_.sources.columns()) {
            if (column.merged || column.kind != SourceColumn::Kind::Ordinary) continue;
            if (findSource(right_, {&column.field.name, 1})) names.push_back(ast::makeIdentifier(column.field.name));
        }
        return names;
    }

    static std::optional<size_t> findSource(const Relation& side, Path path) {
        for (const Sources::Match& match : side.sources.find(path, true)) {
            if (match.length == path.size() && !match.isNested) return match.columns[0];
        }
        return std::nullopt;
    }

    /// The column of one side that USING names. On the left, an alias of the SELECT list may stand for one.
    size_t findUsing(Relation& side, const std::vector<std::string>& path) {
        const bool aliasFirst = block_.settings().flag("analyzer_compatibility_join_using_top_level_identifier");
        const ast::ExpressionPtr alias = &side == &left_ ? findAlias(joinPath(path), block_.scope) : nullptr;
        const std::optional<size_t> column = findSource(side, path);
        if (column && !(alias && aliasFirst)) return *column;

        block_.setSources(side.sources);
        const std::optional<Bound> bound = alias || path.size() > 1 ? tryBindName(path, block_.scope) : std::nullopt;
        if (!bound) {
            fail(ErrorCode::UNKNOWN_IDENTIFIER, "The {} side of the join has no column `{}` for USING",
                 &side == &left_ ? "left" : "right", joinPath(path));
        }
        const Field field{.name = joinPath(path), .type = bound->expr->type};
        side.define({{.field = field, .expr = bound->expr}}, block_);
        side.sources.add({.field = field, .kind = SourceColumn::Kind::Virtual});
        return side.sources.columns().size() - 1;
    }

    void convert(Relation& side, size_t position, const DataType& type) {
        const Field before = side.sources.columns()[position].field;
        if (before.type == type) return;
        const Field after{.name = before.name, .type = type};
        side.define({{.field = after, .expr = block_.cast(makeColumn(before), type)}}, block_);
        side.sources.editColumns()[position].field = after;
    }

    /// `name`, or `left AS right`.
    void bindUsing(const ast::Expression& column) {
        if (!column.is(ast::Expression::Kind::Identifier)) {
            fail(ErrorCode::BAD_ARGUMENTS, "USING takes names of columns, not {}", ast::toSql(column));
        }
        const size_t left = findUsing(left_, column.names);
        const size_t right = findUsing(right_, column.alias.empty() ? column.names : std::vector{column.alias});
        if (!paired_.emplace(left, right).second) return;
        const DataType type = commonType(columnOf(left_, left)->type, columnOf(right_, right)->type);
        convert(left_, left, type);
        convert(right_, right, type);
        conditions_.push_back(block_.call("equals", {columnOf(left_, left), columnOf(right_, right)}));
        usingColumns_.emplace_back(left, right);
    }

    void allowMissingRows(Relation& side) {
        if (!side.conditions.empty()) {
            fail(ErrorCode::NOT_IMPLEMENTED,
                 "A column of an outer query is not supported on this side of an outer join");
        }
        side.constants.clear();
        if (block_.settings().flag("join_use_nulls")) makeNullable(side, block_);
    }

    /// The one column that each pair of USING becomes: that of a side which has the row.
    std::vector<Projection> mergeUsingColumns() {
        ExprPtr hasLeft;
        if (kind_ == JoinKind::Full && !usingColumns_.empty()) {
            const Field matched{.name = "matched", .type = TypeId::UInt8};
            left_.define({{.field = matched, .expr = makeConstant(matched.type, 1)}}, block_);
            hasLeft = makeColumn(matched);
        }
        std::vector<Projection> merged;
        std::unordered_set<std::string> names;
        for (const auto& [leftPosition, rightPosition] : usingColumns_) {
            const SourceColumn& left = left_.sources.columns()[leftPosition];
            SourceColumn& right = right_.sources.editColumns()[rightPosition];
            right.merged = true;
            names.insert(left.field.name);
            Field field = kind_ == JoinKind::Right ? right.field : left.field;
            field.name = left.field.name;
            ExprPtr value = makeColumn(field);
            if (hasLeft) {
                value = block_.cast(block_.call("if", {hasLeft, value, makeColumn(right.field)}), field.type);
                field.id = newColumnId();
            }
            merged.push_back({.field = field, .expr = value});
        }
        for (SourceColumn& column : left_.sources.editColumns()) {
            column.merged = column.merged || names.contains(column.field.name);
        }
        return merged;
    }

    const Join& join_;
    Block& block_;
    Relation left_;
    Relation right_;
    JoinKind kind_;
    JoinStrictness strictness_;
    Exprs conditions_;
    /// Parts of ON that need a step of their own, and so filter the join's result.
    Exprs laterConditions_;
    /// Positions among the columns of each side.
    std::vector<std::pair<size_t, size_t>> usingColumns_;
    std::set<std::pair<size_t, size_t>> paired_;
};

}  // namespace

bool filtersBeforeJoins(const ast::Select& select) {
    return select.prewhere && std::ranges::any_of(select.joins, [](const Join& join) {
               return join.kind == Join::Kind::Right || join.kind == Join::Kind::Full || join.isArrayJoin();
           });
}

Relation bindFrom(const ast::Select& select, Block& block) {
    static const ast::TableSource kNoTable{.name = {.database = "system", .table = "one"}};
    Relation relation = bindTable(select.from ? *select.from : kNoTable, block.scope);
    if (filtersBeforeJoins(select)) {
        block.setSources(relation.sources);
        relation.filter({bindNode(select.prewhere, block.scope).expr}, block);
    }
    for (const Join& join : select.joins) {
        block.constants = relation.constants;
        if (join.isArrayJoin()) {
            bindArrayJoin(join, relation, block);
        } else {
            Relation right = bindTable(join.table, block.scope);
            block.constants.clear();
            relation = JoinBinder(join, std::move(relation), std::move(right), block).bind();
        }
    }
    block.setSources(std::move(relation.sources));
    block.constants = relation.constants;
    return relation;
}

}  // namespace millrace::binder
