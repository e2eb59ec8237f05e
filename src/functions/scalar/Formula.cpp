#include "functions/scalar/Formula.h"

#include "functions/scalar/cast/NumberKernels.h"
#include "functions/scalar/numbers/Reciprocal.h"

namespace millrace {

/// With no loop, it is its last operand once the others have been computed or, having none, an argument.
struct Formula::Node {
    BlockKernel::Loop loop;
    std::vector<Formula> operands;
    size_t argument = 0;
};

namespace {

/// Calls `visit` with the type that arithmetic is done in, and gives the result its type.
Formula inWords(const Formula& first, bool needs64Bits, auto visit) {
    if (needs64Bits || first.width() == sizeof(Int64)) return visit.template operator()<Int64>();
    const Formula result = visit.template operator()<Int32>();
    return first.physical() == Physical::UInt32 ? result.as(Physical::UInt32) : result;
}

}  // namespace

Formula::Formula(Node node, Physical physical)
    : node_(std::make_shared<const Node>(std::move(node))), physical_(physical) {}

Formula::Formula(BlockKernel::Loop loop, Physical result, std::initializer_list<Formula> operands)
    : Formula(Node{.loop = std::move(loop), .operands = operands}, result) {}

Formula Formula::argument(size_t index, const DataType& type) {
    const DataType stored = isNumber(type.physical()) ? type : DataType::integer(false, type.width());
    return {Node{.argument = index}, stored.physical()};
}

size_t Formula::width() const { return widthOf(physical_); }

Formula Formula::as(Physical target) const {
    if (physical_ == Physical::Float32 && isInteger(target)) return as(Physical::Float64).as(target);
    if (const PairLoop loop = castLoop(physical_, target)) return Formula(loop, target, {*this});
    Formula same = *this;
    same.physical_ = target;
    return same;
}

Formula Formula::unless(const Formula& flags, const Formula& culprit, Refusal refuse) const {
    const auto check = [refuse = std::move(refuse), physical = culprit.physical()](
                           const void* set, const void* culprits, void* /*out*/, size_t rows) {
        const size_t row = std::string_view(static_cast<const char*>(set), rows).find('\1');
        if (row == std::string_view::npos) return;
        refuse(dispatchNumber(physical, [&]<class T>() { return Value(static_cast<const T*>(culprits)[row]); }));
    };
    return {Node{.operands = {Formula(check, Physical::UInt8, {flags, culprit}), *this}}, physical_};
}

Kernel Formula::kernel() const {
    Formulas program({*this});
    std::vector<BlockKernel::Step>& steps = program.steps_;
    const BlockKernel::Operand result = program.results_.front();
    const bool comesLast = result.isStep ? result.index + 1 == steps.size() : steps.empty() && result.index == 0;
    if (!comesLast) {
        const auto copy = [bytes = width()](const void* values, const void* /*second*/, void* out, size_t rows) {
            std::memcpy(out, values, rows * bytes);
        };
        steps.push_back({.loop = copy, .operands = {result}, .resultWidth = width()});
    }
    return BlockKernel{.steps = std::move(steps)};
}

ExprPtr Formula::bind(const Call& call, const DataType& type, Function traits) const {
    return call.returns(type, as(type.physical()).kernel(), std::move(traits));
}

Formulas::Formulas(const std::vector<Formula>& results) {
    Placed placed;
    for (const Formula& result : results) results_.push_back(add(result, placed));
}

BlockKernel::Operand Formulas::add(const Formula& formula, Placed& placed) {
    const Formula::Node& node = *formula.node_;
    if (node.operands.empty()) return {.index = node.argument};
    if (const auto found = placed.find(&node); found != placed.end()) return found->second;
    std::vector<BlockKernel::Operand> operands;
    for (const Formula& operand : node.operands) operands.push_back(add(operand, placed));
    if (!node.loop) return placed[&node] = operands.back();
    steps_.push_back({.loop = node.loop, .operands = std::move(operands), .resultWidth = formula.width()});
    return placed[&node] = {.index = steps_.size() - 1, .isStep = true};
}

Columns Formulas::operator()(const Columns& arguments, size_t rows) const {
    Columns computed;
    const auto columnOf = [&](BlockKernel::Operand operand) {
        return (operand.isStep ? computed : arguments)[operand.index];
    };
    for (const auto& [loop, operands, width] : steps_) {
        PodVector<char> out(rows * width);
        if (rows != 0) loop(columnOf(operands.front())->chars(), columnOf(operands.back())->chars(), out.data(), rows);
        computed.push_back(Column::fixed(std::move(out), width));
    }
    Columns results;
    for (const BlockKernel::Operand result : results_) results.push_back(columnOf(result));
    return results;
}

Formula operator+(const Formula& left, const Formula& right) {
    return inWords(left, right.width() == sizeof(Int64),
                   [&]<class T>() { return inVectors([](T a, T b) { return a + b; }, left, right); });
}

Formula operator-(const Formula& left, const Formula& right) {
    return inWords(left, right.width() == sizeof(Int64),
                   [&]<class T>() { return inVectors([](T a, T b) { return a - b; }, left, right); });
}

Formula operator+(const Formula& number, Int64 constant) {
    return inWords(number, !std::in_range<Int32>(constant), [&]<class T>() {
        if (constant == 0) return number.as<T>();
        return inVectors([term = static_cast<T>(constant)](T x) { return x + term; }, number);
    });
}

Formula operator*(const Formula& number, Int64 constant) {
    return inWords(number, !std::in_range<Int32>(constant), [&]<class T>() {
        if (constant == 1) return number.as<T>();
        return inVectors([factor = static_cast<T>(constant)](T x) { return x * factor; }, number);
    });
}

Formula floorQuotient(const Formula& number, Int64 divisor) {
    if (divisor == 1) return number;
    // A negative number is divided as its complement.
    const auto divide = [&]<class T>() {
        using Bits = std::make_unsigned_t<T>;
        const T signs = number.physical() == Physical::UInt32 ? 0 : -1;
        const auto quotient = [signs, reciprocal = Reciprocal<Bits>(divisor)](T x) -> T {
            const T sign = (x >> std::numeric_limits<T>::digits) & signs;
            return reciprocal.divide(static_cast<Bits>(x ^ sign)) ^ sign;
        };
        if constexpr (sizeof(T) == sizeof(Int32)) {
            return inVectors(quotient, number);
        } else {
            return rowByRow(quotient, number);
        }
    };
    return inWords(number, !std::in_range<Int32>(divisor), divide);
}

Formula isNonZero(const Formula& number) {
    if (number.width() == 1) return inVectors([](UInt8 x) { return x != 0; }, number);
    if (isInteger(number.physical()) && number.width() <= sizeof(UInt32)) {
        return inVectors([](UInt32 x) { return x != 0; }, number);
    }
    return inVectors([](Float64 x) { return x != 0; }, number);
}

}  // namespace millrace
