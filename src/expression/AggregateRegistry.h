#pragma once

#include "columns/Accumulator.h"
#include "expression/FunctionRegistry.h"

namespace millrace {

/// A call of an aggregate function, ready to plan.
struct BoundAggregate {
    AggregateFunctionPtr function;
    /// What to compute for each row and hand to its accumulators. These may differ from the arguments as written.
    Exprs arguments;
};

class AggregateBinding;

enum class AggregateNulls : UInt8 {
    /// Rows with a NULL in any argument are skipped, and a group with no other row gives NULL, if its type can.
    Skip,
    /// They are skipped, and the result does not become Nullable: uniq.
    SkipAndKeepType,
    /// The function sees Nullable types and columns.
    Handle,
};

/// An aggregate function as users know it. The text is as in FunctionDefinition.
struct AggregateDefinition {
    std::string_view names;
    /// "x", or with parameters "level)(x".
    std::string_view signature;
    std::string_view summary;
    /// Over `numbers(5)`: "sum(number) => 10".
    std::string_view example;
    Arity arity;
    std::function<BoundAggregate(AggregateBinding&)> bind;
    Arity parameters = {0};
    AggregateNulls nulls = AggregateNulls::Skip;
    /// Set by the registry.
    std::string_view name;
    std::string_view family;
};

/// One call of an aggregate function while it is being bound. Call's methods check and convert its arguments.
class AggregateBinding : public Call {
public:
    AggregateBinding(const FunctionDefinition& definition, Exprs parameters, Exprs arguments,
                     const FunctionContext& context);

    /// Constants.
    const Exprs& parameters() const { return parameters_; }
    /// These refuse a parameter of another kind.
    Float64 numberParameter(size_t index) const;
    UInt64 unsignedParameter(size_t index) const;
    std::string stringParameter(size_t index) const;

    /// The function over the arguments as they now are. Fills in its name and argumentTypes.
    BoundAggregate returns(AggregateFunction function) const;
    /// Likewise, over other arguments.
    BoundAggregate returns(AggregateFunction function, Exprs arguments) const;

private:
    Exprs parameters_;
};

/// A suffix that makes a new function of any other: the `If` of `sumIf`.
struct CombinatorDefinition {
    std::string_view suffix;
    std::string_view summary;
    std::string_view example;
    /// Binds `inner`, the name without the suffix, through bindAggregate() or bindAggregateToTypes(), and wraps it.
    /// The call shows Nullable types. The inner function deals with NULLs in the arguments that it is given.
    std::function<BoundAggregate(AggregateBinding& call, std::string_view inner)> bind;
};

/// All aggregate functions and combinators. Filled on first use, and read-only from then on.
class AggregateRegistry {
public:
    static const AggregateRegistry& instance();

    void add(AggregateDefinition definition);
    void addCombinator(CombinatorDefinition definition);
    /// Keeps a name or a sentence that was put together at run time, for a definition to refer to.
    std::string_view keep(std::string text);

    /// By name or alias, with no suffix; null if there is none.
    const AggregateDefinition* find(std::string_view name) const;
    /// The function that a name begins with, if only suffixes follow it; otherwise null.
    const AggregateDefinition* findStem(std::string_view name) const;
    bool contains(std::string_view name) const;
    /// The combinator that ends such a name; null if it has none.
    const CombinatorDefinition* lastCombinator(std::string_view name) const;
    /// didYouMean() over the functions' names.
    std::string suggestionsFor(std::string_view name) const;

    std::vector<const AggregateDefinition*> all() const;
    const std::vector<CombinatorDefinition>& combinators() const;

private:
    AggregateRegistry();
    ~AggregateRegistry();

    struct Contents;
    std::unique_ptr<Contents> contents_;
};

/// A constant of this type in a family's file registers it: `const AggregateFamily kFamily("Sums", define);`
struct AggregateFamily {
    AggregateFamily(std::string_view title, void (*define)(AggregateRegistry&)) noexcept;
};

/// Binds a name, with any suffixes, to constant parameters and to arguments. `f(DISTINCT x)` is `fDistinct`.
BoundAggregate bindAggregate(std::string_view name, Exprs parameters, Exprs arguments, const FunctionContext& context);

/// bindAggregate() for a call that a query spells out, which `aggregate_functions_null_for_empty` applies to.
BoundAggregate bindQueryAggregate(std::string_view name, Exprs parameters, Exprs arguments,
                                  const FunctionContext& context);

/// A function whose accumulators take columns of exactly these types, and convert them as needed. Its states are
/// those of bindAggregate() for the same types.
AggregateFunctionPtr bindAggregateToTypes(std::string_view name, Exprs parameters, const DataTypes& types,
                                          const FunctionContext& context);

}  // namespace millrace
