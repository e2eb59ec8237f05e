#pragma once

#include "planner/PlanStep.h"
#include "planner/binder/Binder.h"

namespace millrace {
class Lookup;
class ValueSet;
}  // namespace millrace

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

/// What binding one node costs, against the limits on the size and the depth of a statement.
struct Weight {
    size_t elements = 1;
    size_t levels = 1;
};

/// A query takes far longer to plan and start than an expression to compute, and more of the stack.
inline constexpr Weight kWeightOfQuery{.elements = 20, .levels = 5};

/// What all the queries of one statement share.
class Binding {
public:
    explicit Binding(BindingEnvironment& session);

    /// The same number for the same signature.
    Identity identify(std::string signature);
    /// Refuses an expression that would be too large if each part that it shares were written out.
    Identity identify(std::string_view head, const Bounds& parts);
    Identity newIdentity() { return identify(fmt::format("#{}", identities_.size())); }

    /// Adds to the statement's size, and fails past max_expanded_ast_elements. Aliases, functions and views can make a
    /// short text stand for a huge query.
    void count(size_t elements);

    /// Held while one node is bound. It is counted, and refused if it lies too deep.
    class Visit {
    public:
        explicit Visit(Binding& binding, Weight weight = {});
        Visit(const Visit&) = delete;
        Visit& operator=(const Visit&) = delete;
        ~Visit() { binding_.depth_ -= levels_; }

    private:
        Binding& binding_;
        size_t levels_;
    };

    /// Held while a query is bound over again, which does not make the statement larger.
    class Repetition {
    public:
        explicit Repetition(Binding& binding) : binding_(binding), elements_(binding.elements_) {}
        Repetition(const Repetition&) = delete;
        Repetition& operator=(const Repetition&) = delete;
        ~Repetition() { binding_.elements_ = elements_; }

    private:
        Binding& binding_;
        size_t elements_;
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
    size_t elements_ = 0;
    size_t maxSize_;
};

}  // namespace millrace::binder
