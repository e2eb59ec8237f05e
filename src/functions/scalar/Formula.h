#pragma once

#include "expression/FunctionRegistry.h"
#include "functions/scalar/Pairwise.h"
#include "types/Dispatch.h"

namespace millrace {

/// How to compute a number for each row from a kernel's arguments, as a graph of small loops. Functions on numbers and
/// dates are put together from these, so each loop is compiled once, and is simple enough to vectorise.
///
///     const Formula hours = floorQuotient(Formula::argument(call, 0), 3600);
///     return (hours + 1).bind(call, TypeId::UInt32);
///
/// It is immutable and cheap to copy. A part that is used twice is computed once, as is a part that reads only
/// constants.
class Formula {
public:
    /// Any type of an integer's width that is not stored as a number counts as unsigned.
    static Formula argument(size_t index, const DataType& type);
    static Formula argument(const Call& call, size_t index) { return argument(index, call.type(index)); }
    /// A loop over one or two operands, which takes any positive number of rows. Most code uses inVectors() instead.
    Formula(BlockKernel::Loop loop, Physical result, std::initializer_list<Formula> operands);

    Physical physical() const { return physical_; }
    size_t width() const;

    /// Converted as castNumbers() does.
    Formula as(Physical target) const;
    template <class T>
    Formula as() const {
        return as(numberType<T>().physical());
    }

    /// Must throw.
    using Refusal = std::function<void(const Value& culprit)>;
    /// The same numbers, unless a row has 1 in the UInt8 `flags`: then its number in `culprit` is refused.
    Formula unless(const Formula& flags, const Formula& culprit, Refusal refuse) const;

    /// A BlockKernel.
    Kernel kernel() const;
    /// The call as this formula, converted to the way that `type` is stored.
    ExprPtr bind(const Call& call, const DataType& type, Function traits = {}) const;

private:
    friend class Formulas;
    struct Node;

    Formula(Node node, Physical physical);

    std::shared_ptr<const Node> node_;
    Physical physical_;
};

/// Computes several formulas over whole columns, and what they share once. Thread-safe.
class Formulas {
public:
    explicit Formulas(const std::vector<Formula>& results);

    /// The arguments that are read are flat, and have `rows` rows.
    Columns operator()(const Columns& arguments, size_t rows) const;

private:
    friend class Formula;
    using Placed = std::unordered_map<const Formula::Node*, BlockKernel::Operand>;

    BlockKernel::Operand add(const Formula& formula, Placed& placed);

    std::vector<BlockKernel::Step> steps_;
    std::vector<BlockKernel::Operand> results_;
};

// Arithmetic on integers of up to 64 bits, which wraps. The result is an Int64 if an operand or a constant needs 64
// bits, a UInt32 if the first operand is one, and otherwise an Int32.
Formula operator+(const Formula& left, const Formula& right);
Formula operator-(const Formula& left, const Formula& right);
Formula operator+(const Formula& number, Int64 constant);
inline Formula operator-(const Formula& number, Int64 constant) { return number + -constant; }
Formula operator*(const Formula& number, Int64 constant);
/// These round down, and their divisor is positive.
Formula floorQuotient(const Formula& number, Int64 divisor);
inline Formula floorMultiple(const Formula& number, Int64 divisor) { return floorQuotient(number, divisor) * divisor; }
inline Formula floorRemainder(const Formula& number, Int64 divisor) { return number - floorMultiple(number, divisor); }

/// UInt8 flags for the numbers that are not zero.
Formula isNonZero(const Formula& number);

/// As dispatchWidth(), but T is at least a UInt32, which makes for fewer loops.
template <class Visit>
Formula dispatchLane(size_t bytes, Visit&& visit) {
    if (bytes <= sizeof(UInt32)) return visit.template operator()<UInt32>();
    return bytes == sizeof(UInt64) ? visit.template operator()<UInt64>() : visit.template operator()<UInt128>();
}

namespace detail {

template <class Result, class First, class... Second>
struct FormulaSignature {
    using Stored = std::conditional_t<std::is_same_v<Result, bool>, UInt8, Result>;

    template <bool InVectors, class Row>
    static Formula apply(const Row& compute, const Formula& first, const auto&... second) {
        const auto step = [compute](const void* firsts, [[maybe_unused]] const void* seconds, void* out, size_t rows) {
            const auto loop = [compute, rows, left = static_cast<const First*>(firsts),
                               ... right = static_cast<const Second*>(seconds), results = static_cast<Stored*>(out)] {
#pragma clang loop unroll(disable) interleave(disable)
                for (size_t row = 0; row < rows; ++row) {
                    [[clang::always_inline]] results[row] = compute(left[row], right[row]...);
                }
            };
            if constexpr (InVectors && std::max({sizeof(Stored), sizeof(First), sizeof(Second)...}) <= sizeof(UInt64)) {
                vectorizedWidely(loop);
            } else {
                loop();
            }
        };
        return Formula(step, numberType<Stored>().physical(), {first.as<First>(), second.template as<Second>()...});
    }
};

template <class Row, class Result, class... Parameters>
FormulaSignature<Result, Parameters...> formulaSignature(Result (Row::*)(Parameters...) const);

}  // namespace detail

/// A lambda of a few operations on one or two numbers, which are first converted to its parameters' types. It stays in
/// vectors only if all that it calls is small enough to be inlined.
template <class Row>
Formula inVectors(const Row& compute, const auto&... operands) {
    return decltype(detail::formulaSignature(&Row::operator()))::template apply<true>(compute, operands...);
}

/// The same for a lambda that has no use for vectors, and so is compiled only once.
template <class Row>
Formula rowByRow(const Row& compute, const auto&... operands) {
    return decltype(detail::formulaSignature(&Row::operator()))::template apply<false>(compute, operands...);
}

}  // namespace millrace
