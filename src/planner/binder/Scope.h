#pragma once

#include <array>

#include "planner/binder/Binder.h"
#include "planner/binder/Postponed.h"
#include "planner/binder/Sources.h"

namespace millrace {
class Lookup;
}

/// The binder's state, from the outside in: a Binding for the statement, a Block for each SELECT, and a Scope for each
/// place that defines names, which is a SELECT or a lambda.
namespace millrace::binder {

/// Stands for what an expression says once its names are resolved, however it was spelled. It is how GROUP BY keys are
/// recognised, and how a repeated aggregate or subquery is computed once.
using Identity = UInt32;

struct Bound {
    ExprPtr expr;
    Identity identity = 0;
    /// It reads a parameter of a lambda around it, so it means nothing elsewhere.
    bool isLocal = false;
};
using Bounds = std::vector<Bound>;

Exprs exprsOf(const Bounds& bounds);

/// The set of `IN (subquery)`, and the plan whose output fills it.
struct PendingSet {
    std::shared_ptr<ValueSet> set;
    PlanPtr plan;
};

/// What all the queries of one statement share.
class Binding {
public:
    explicit Binding(BindingEnvironment& session);

    /// The same number for the same signature.
    Identity identify(std::string signature);
    /// Refuses an expression that would be too large if each part that it shares were written out.
    Identity identify(std::string_view head, const Bounds& parts);
    Identity newIdentity() { return identify(fmt::format("#{}", identities_.size())); }

    /// Held while one node is bound. Aliases, functions and views can make a short text stand for a huge query.
    class Visit {
    public:
        explicit Visit(Binding& binding, size_t weight = 1);
        Visit(const Visit&) = delete;
        Visit& operator=(const Visit&) = delete;
        ~Visit() { --binding_.depth_; }

    private:
        Binding& binding_;
    };

    /// Held while a query is bound over again, which does not make the statement larger.
    class Repetition {
    public:
        explicit Repetition(Binding& binding) : binding_(binding), visits_(binding.visits_) {}
        Repetition(const Repetition&) = delete;
        Repetition& operator=(const Repetition&) = delete;
        ~Repetition() { binding_.visits_ = visits_; }

    private:
        Binding& binding_;
        size_t visits_;
    };

    /// Held while an alias, a named lambda or a common table is replaced by its definition, which does not see itself.
    class Expansion {
    public:
        Expansion(Binding& binding, const void* definition);
        Expansion(const Expansion&) = delete;
        Expansion& operator=(const Expansion&) = delete;
        ~Expansion();

        /// Whether the result would be the same from anywhere: it met no definitions that refer to each other.
        bool isSelfContained() const { return binding_.cycles_ == cyclesBefore_; }

    private:
        Binding& binding_;
        const void* definition_;
        size_t cyclesBefore_;
        bool isFirst_;
    };
    /// Whether the definition is being expanded, and so must be passed over.
    bool hides(const void* definition);

    BindingEnvironment& environment;
    /// Sets that no CreatingSets step fills yet.
    std::vector<PendingSet> sets;
    /// The dictionaries and Join tables that have been loaded.
    std::unordered_map<std::shared_ptr<Table>, std::shared_ptr<const Lookup>> lookups;

private:
    std::unordered_map<std::string, Identity> identities_;
    /// The elements that each identity stands for.
    std::vector<size_t> sizes_;
    std::unordered_map<const void*, size_t> expansionLevels_;
    size_t cycles_ = 0;
    size_t depth_ = 0;
    size_t visits_ = 0;
    size_t maxSize_;
};

/// Rows that were computed while binding.
struct Materialized {
    Header header;
    Columns columns;
    /// A recursion was cut off after these rows.
    bool isCutOff = false;
};

struct CommonTable {
    const ast::CommonTable* definition = nullptr;
    bool recursive = false;
    /// Of a recursive table: the last round's rows while it is computed, and then all of them.
    std::shared_ptr<const Materialized> rows;
    size_t reads = 0;
};

using ViewParameters = std::unordered_map<std::string, ExprPtr>;

struct Block;

struct Scope {
    Block& block;
    Scope* parent = nullptr;

    std::unordered_map<std::string, Bound> parameters;
    std::unordered_map<std::string, ast::ExpressionPtr> aliases;
    /// Expressions whose alias an earlier one has. They must agree with it.
    std::unordered_set<const ast::Expression*> repeatedAliases;
    /// The aliased expressions bound so far from this scope, for each Block::version().
    std::array<std::unordered_map<ast::ExpressionPtr, Bound>, 2> boundAliases;
    /// Lambdas around this scope, within its block.
    size_t lambdaDepth = 0;

    /// Collects the aliases in an expression, apart from those in its lambdas and subqueries.
    void declareAliases(const ast::ExpressionPtr& expression);
    void declareAliases(const ast::Expressions& expressions);
    void declareAliases(const ast::Window& window);
};

/// How a query stands to the one around it.
enum class Nesting : UInt8 {
    /// In FROM or WITH: it sees the outer query's aliases and common tables, but not its columns.
    Table,
    /// In an expression: it sees the columns too.
    Expression,
};

/// The state of one SELECT while it is bound.
struct Block {
    /// The outermost block of a statement or of a view.
    Block(Binding& statement, const FunctionContext& settings);
    Block(Scope& parent, Nesting how);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    const FunctionContext& context() const { return *context_; }
    const Settings& settings() const { return context_->settings; }
    /// The block's own copy of the context, to change.
    FunctionContext& editContext();
    void applySettings(const ast::SettingChanges& changes);
    /// Makes the aliases and tables of a WITH clause known.
    void declareWith(const ast::Select& select);

    /// Replaces the columns that names find.
    void setSources(Sources replacement);

    /// Refuses a SELECT with so many joins, windows, arrayJoin() calls and correlated subqueries that it is slow to
    /// plan.
    void checkStepCount() const;

    /// One expression binds in two ways only after a GROUP BY: 1 where keys stand for their expressions, and else 0.
    size_t version() const { return afterGrouping && !keys.empty() ? 1 : 0; }

    Binding& binding;
    Scope scope;
    Nesting nesting = Nesting::Table;
    /// Queries around this one.
    size_t depth = 0;

    std::unordered_map<std::string, CommonTable> commonTables;
    /// In the outermost block of a view: the values that `view(name = value)` gives to `{name:Type}`.
    ViewParameters viewParameters;
    std::span<const ast::NamedWindow> namedWindows;
    Sources sources;
    /// Columns of the sources that have one value, for functions that need a constant.
    Substitutions constants;
    /// Identifiers that a matcher made, and the column that each stands for.
    std::unordered_map<ast::ExpressionPtr, Field> matched;

    /// Set while the clauses that follow aggregation are bound, apart from the arguments of their aggregates.
    bool afterGrouping = false;
    /// The GROUP BY keys, as the aggregation gives them.
    std::unordered_map<Identity, Field> keys;
    /// For grouping(): the keys of each grouping set, and the column that says which set a row is of.
    std::vector<std::vector<ColumnId>> groupingSets;
    std::optional<Field> groupingSetIndex;

    /// The calls and subqueries bound so far, for each version().
    std::array<std::unordered_map<Identity, ExprPtr>, 2> known;
    Postponed postponed;

    /// A column of a query around this one that this one reads, itself or in a subquery.
    struct OuterColumn {
        Field field;
        Block* owner;
    };
    std::vector<OuterColumn> outerColumns;
    /// The SELECT, if the block has one.
    const ast::Select* select = nullptr;
    /// The sets of IN are filled at once, since no plan will do it.
    bool fillsSetsNow = false;

private:
    const FunctionContext* context_;
    std::unique_ptr<FunctionContext> ownContext_;
};

/// Sets Block::afterGrouping for as long as it lives.
class PhaseChange {
public:
    PhaseChange(Block& block, bool afterGrouping)
        : block_(block), before_(std::exchange(block.afterGrouping, afterGrouping)) {}
    PhaseChange(const PhaseChange&) = delete;
    PhaseChange& operator=(const PhaseChange&) = delete;
    ~PhaseChange() { block_.afterGrouping = before_; }

private:
    Block& block_;
    bool before_;
};

}  // namespace millrace::binder
