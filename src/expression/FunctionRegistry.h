#pragma once

#include <initializer_list>

#include "base/Error.h"
#include "base/Settings.h"
#include "expression/Expr.h"

namespace millrace {

/// What a function may know of the query that calls it.
struct FunctionContext {
    Settings settings;
    std::string currentDatabase = "default";
    std::string user = "default";
    std::string queryId;
    /// When the query began, in nanoseconds since 1970, so that every now() in it agrees.
    Int64 startTime = 0;
};

class Call;

enum class Nulls : UInt8 {
    /// Call::type() hides Nullable, and a NULL in any argument makes the result NULL.
    Propagate,
    /// The function sees Nullable types and columns, and decides its own result.
    Handle,
};

/// How many arguments a function takes: `{1}`, `{1, 3}` or `{2, kAny}`.
struct Arity {
    size_t least = 0;
    size_t most = least;
};
inline constexpr size_t kAny = ~size_t{0};

/// A scalar function as users know it. All text is static.
struct FunctionDefinition {
    /// The name, then any aliases, with spaces between. A trailing `*` makes one case-insensitive: "lower* lcase*".
    std::string_view names;
    /// For the reference: "haystack, needle[, start]".
    std::string_view signature;
    /// One sentence.
    std::string_view summary;
    /// An expression and its TabSeparated result, which the tests check: "lower('Ab') => ab".
    std::string_view example;
    Arity arity;
    /// Checks the arguments and returns the expression that computes the call. Capture what varies within a family.
    std::function<ExprPtr(Call&)> bind;
    Nulls nulls = Nulls::Propagate;
    /// Set when the first argument may be a lambda: the types of its parameters, given those of the other arguments.
    DataTypes (*lambdaParameters)(const DataTypes& others) = nullptr;
    /// Set by the registry.
    std::string_view name;
    std::string_view family;
};

/// One call of a function while it is being bound.
class Call {
public:
    Call(const FunctionDefinition& definition, Exprs arguments, const FunctionContext& context);

    std::string_view name() const { return definition_.name; }
    const FunctionContext& context() const { return context_; }
    const Settings& settings() const { return context_.settings; }

    size_t size() const { return arguments_.size(); }
    const Exprs& arguments() const { return arguments_; }
    /// The argument itself, Nullable or not.
    const ExprPtr& operator[](size_t index) const { return arguments_[index]; }
    /// Its plain() type, or its bare() one under Nulls::Propagate.
    DataType type(size_t index) const;
    DataTypes types() const;

    bool isConstant(size_t index) const { return arguments_[index]->isConstant(); }
    /// These refuse an argument that is not a constant, or not of the kind asked for.
    Value constant(size_t index) const;
    std::string constantString(size_t index) const;
    Int64 constantInteger(size_t index) const;

    /// Unless `holds`, fails with "Illegal type T of argument N of function F: expected `expected`".
    void require(size_t index, bool holds, std::string_view expected) const;
    [[noreturn]] void refuse(size_t index, std::string_view expected) const;

    /// Converts an argument as CAST would. A Nullable one stays Nullable.
    void cast(size_t index, const DataType& type);
    void castAll(const DataType& type);
    void replace(size_t index, ExprPtr argument) { arguments_[index] = std::move(argument); }
    /// Adds an argument, such as the default for an optional one.
    void append(ExprPtr argument) { arguments_.push_back(std::move(argument)); }

    /// The call as a kernel over the arguments as they now are. Under Nulls::Propagate, `type` becomes Nullable if an
    /// argument is. `traits` gives any other fields of Function: `{.role = Role::Less}`.
    ExprPtr returns(const DataType& type, Kernel kernel, Function traits = {}) const;
    /// Calls another function, to define this one as a composition.
    ExprPtr apply(std::string_view name, Exprs arguments) const;

private:
    const FunctionDefinition& definition_;
    Exprs arguments_;
    const FunctionContext& context_;
};

/// All scalar functions. Filled on first use, and read-only from then on.
class FunctionRegistry {
public:
    static const FunctionRegistry& instance();

    void add(FunctionDefinition definition);
    /// Keeps a name or a sentence that was put together at run time, for a definition to refer to.
    std::string_view keep(std::string text);

    /// By name or alias; null if there is none.
    const FunctionDefinition* find(std::string_view name) const;
    /// As find, but fails with UNKNOWN_FUNCTION and the nearest names.
    const FunctionDefinition& get(std::string_view name) const;
    std::vector<const FunctionDefinition*> all() const;

private:
    FunctionRegistry();
    ~FunctionRegistry();

    struct Contents;
    std::unique_ptr<Contents> contents_;
};

/// A constant of this type in a family's file registers it: `const FunctionFamily kFamily("Rounding", define);`
struct FunctionFamily {
    FunctionFamily(std::string_view title, void (*define)(FunctionRegistry&)) noexcept;
};

/// Binds a call by name: checks the arity, and applies the rules for NULL, Nothing and LowCardinality.
ExprPtr callFunction(std::string_view name, Exprs arguments, const FunctionContext& context);

/// CAST to exactly `type`. Returns `expr` if it has that type already.
ExprPtr castTo(const ExprPtr& expr, const DataType& type, const FunctionContext& context);

/// The AND of the predicates, or null if there are none.
ExprPtr conjunction(Exprs predicates, const FunctionContext& context);

}  // namespace millrace
