#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "planner/binder/Queries.h"
#include "planner/steps/ConstantStep.h"
#include "planner/steps/CutOffRecursionStep.h"
#include "sql/Inspecting.h"

namespace millrace::binder {
namespace {

/// Runs `anchor UNION ALL step ...`, where each round of steps reads the rows of the round before.
class Recursion {
public:
    Recursion(CommonTable& table, Scope& scope)
        : table_(table), query_(*table.definition->query), block_(scope, Nesting::Table) {
        block_.declareWith(ast::firstSelect(query_));
    }

    std::shared_ptr<const Materialized> run() {
        if (isDistinct(query_, block_.settings())) {
            fail(ErrorCode::NOT_IMPLEMENTED, "A recursive table takes UNION ALL, and not UNION DISTINCT");
        }
        settleTypes();
        std::vector<ColumnBuilder> all(builders());
        const UInt64 maxRounds = block_.settings().number("max_recursive_cte_evaluation_depth");
        Columns round = runRound(std::span(query_.operands).first(1));
        for (UInt64 rounds = 1; rounds <= maxRounds && (round[0]->size() > 0 || (rounds == 1 && !readsItself_));
             ++rounds) {
            for (size_t index = 0; index < all.size(); ++index) all[index].append(*round[index]);
            if (rounds > 1 && !readsItself_) return finish(all, false);
            setRows(std::move(round));
            round = runRound(std::span(query_.operands).subspan(1));
        }
        return finish(all, round[0]->size() > 0);
    }

private:
    std::vector<ColumnBuilder> builders() const {
        std::vector<ColumnBuilder> columns;
        for (const Field& field : header_) columns.emplace_back(field.type);
        return columns;
    }

    static Columns finishAll(std::vector<ColumnBuilder>& builders) {
        Columns columns;
        for (ColumnBuilder& builder : builders) columns.push_back(builder.finish());
        return columns;
    }

    std::shared_ptr<const Materialized> finish(std::vector<ColumnBuilder>& all, bool isCutOff) const {
        return std::make_shared<const Materialized>(header_, finishAll(all), isCutOff);
    }

    void setRows(Columns columns) { table_.rows = std::make_shared<const Materialized>(header_, std::move(columns)); }

    BoundQuery bindOperand(const ast::Query& operand, Scope& scope) {
        BoundQuery bound = bindQuery(operand, scope, Nesting::Table);
        if (bound.correlation) {
            fail(ErrorCode::NOT_IMPLEMENTED, "A recursive table cannot read an outer query's columns");
        }
        return bound;
    }

    /// A step may widen the types that it reads, as `n + 1` does, so they are widened until they hold its results.
    void settleTypes() {
        constexpr size_t kMostWidenings = 10;
        const size_t firstSet = block_.binding.sets.size();
        header_ = bindOperand(*query_.operands[0], block_.scope).columns;
        renameColumns(header_, table_.definition->columnAliases);
        for (size_t attempt = 0; attempt < kMostWidenings; ++attempt) {
            std::vector<ColumnBuilder> empty = builders();
            setRows(finishAll(empty));
            const size_t readsBefore = table_.reads;
            std::vector<Header> headers = {header_};
            for (const ast::QueryPtr& step : query_.operands | std::views::drop(1)) {
                headers.push_back(bindOperand(*step, block_.scope).columns);
            }
            readsItself_ = table_.reads > readsBefore;
            const DataTypes types = commonTypes(headers);
            if (types == typesOf(header_)) break;
            for (size_t index = 0; index < types.size(); ++index) header_[index].type = types[index];
        }
        block_.binding.sets.resize(firstSet);
        table_.rows = nullptr;
    }

    Columns runRound(std::span<const ast::QueryPtr> operands) {
        const Binding::Repetition repetition(block_.binding);
        std::vector<ColumnBuilder> round = builders();
        for (const ast::QueryPtr& operand : operands) {
            const size_t firstSet = block_.binding.sets.size();
            BoundQuery bound = convertColumns(bindOperand(*operand, block_.scope), typesOf(header_), block_.context());
            const Columns columns = runNow(std::move(bound.plan), kAllRows, block_, firstSet);
            for (size_t index = 0; index < round.size(); ++index) round[index].append(*columns[index]);
        }
        return finishAll(round);
    }

    CommonTable& table_;
    const ast::Query& query_;
    Block block_;
    Header header_;
    bool readsItself_ = false;
};

}  // namespace

BoundQuery bindRecursiveTable(CommonTable& table, Scope& scope) {
    if (!table.rows) table.rows = Recursion(table, scope).run();
    ++table.reads;
    const Materialized& rows = *table.rows;
    BoundQuery query;
    for (const Field& field : rows.header) query.columns.push_back({.name = field.name, .type = field.type});
    if (rows.isCutOff) {
        query.plan = std::make_unique<CutOffRecursionStep>(query.columns, rows.columns);
    } else {
        query.plan = std::make_unique<ConstantStep>(query.columns, rows.columns, rows.columns[0]->size());
    }
    return query;
}

}  // namespace millrace::binder
