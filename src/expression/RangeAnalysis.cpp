#include "expression/RangeAnalysis.h"

#include <cmath>

#include "base/Error.h"
#include "columns/ColumnOperations.h"
#include "expression/ValueSet.h"

namespace millrace {
namespace {

/// What a predicate may give for some rows.
struct Outcomes {
    bool isTrue = true;
    bool isFalse = true;
    bool isNull = true;

    Outcomes negated() const { return {.isTrue = isFalse, .isFalse = isTrue, .isNull = isNull}; }
    Outcomes conjoined(Outcomes other) const {
        return {.isTrue = isTrue && other.isTrue,
                .isFalse = isFalse || other.isFalse,
                .isNull = (isNull && (other.isTrue || other.isNull)) || (other.isNull && isTrue)};
    }
    Verdict verdict() const {
        if (!isTrue) return Verdict::None;
        return isFalse || isNull ? Verdict::Some : Verdict::All;
    }
};

}  // namespace

/// A part of a predicate. Null stands for one about which nothing can be told.
class RangeAnalysis::Node {
public:
    virtual ~Node() = default;
    virtual Outcomes outcomes(const Ranges& ranges) const = 0;
};

namespace {

using Ranges = RangeAnalysis::Ranges;
using NodePtr = std::shared_ptr<const RangeAnalysis::Node>;

/// Larger predicates cost more to judge than a block does to scan.
constexpr size_t kLargestPredicate = 4096;

bool isNaN(const Value& value) { return value.kind() == Value::Kind::Float && std::isnan(value.as<Float64>()); }

bool isScalar(const DataType& type) { return type.physical() < Physical::Array && !type.isNothing(); }

/// Whether SQL compares values of the two types as Value does.
bool compareAsValues(const DataType& left, const DataType& right) {
    if (left.isInteger() && right.isInteger()) return true;
    return isScalar(left) && left.id() == right.id() && left.width() == right.width() &&
           left.scale() == right.scale() && (left.isAnyDateTime() || left.bare() == right.bare());
}

bool reachesBelow(const ValueRange& range, const Value& value) { return !range.low || *range.low < value; }
bool reachesAbove(const ValueRange& range, const Value& value) { return !range.high || *range.high > value; }
bool liesAbove(const ValueRange& range, const Value& value) {
    return range.low && (range.lowExcluded ? *range.low >= value : *range.low > value);
}
bool liesBelow(const ValueRange& range, const Value& value) {
    return range.high && (range.highExcluded ? *range.high <= value : *range.high < value);
}

/// A subject, seen through any number of increasing functions.
class Operand {
public:
    static std::optional<Operand> of(const ExprPtr& expr, const Exprs& subjects) {
        for (size_t index = 0; index < subjects.size(); ++index) {
            const Expr& subject = *subjects[index];
            if (expr->isColumn() ? subject.isColumn() && subject.column == expr->column : sameExpr(subject, *expr)) {
                return Operand(index);
            }
        }
        if (!expr->isCall() || !isScalar(expr->type)) return std::nullopt;
        const auto varies = [](const ExprPtr& argument) { return !argument->isConstant(); };
        if (std::ranges::count_if(expr->arguments, varies) != 1) return std::nullopt;
        const ExprPtr& argument = *std::ranges::find_if(expr->arguments, varies);
        const bool keepsValues = expr->role() == Role::LosslessCast && compareAsValues(argument->type, expr->type);
        if (!keepsValues && (!expr->function->increasing || !isScalar(argument->type))) return std::nullopt;
        std::optional<Operand> operand = of(argument, subjects);
        if (operand && !keepsValues) operand->calls_.push_back(expr);
        return operand;
    }

    ValueRange range(const Ranges& ranges) const {
        ValueRange range = ranges(subject_);
        for (const ExprPtr& call : calls_) {
            if (range.mayBeNull && !call->function->propagatesNulls) return {};
            range = {.low = image(*call, range.low),
                     .high = image(*call, range.high),
                     .mayBeNull = call->type.isNullable(),
                     .mayHaveValue = range.mayHaveValue};
        }
        return range;
    }

private:
    explicit Operand(size_t subject) : subject_(subject) {}

    /// Nothing if the call gives no value there.
    static std::optional<Value> image(const Expr& call, const std::optional<Value>& bound) {
        if (!bound || isNaN(*bound)) return std::nullopt;
        Exprs arguments = call.arguments;
        for (ExprPtr& argument : arguments) {
            if (!argument->isConstant()) argument = makeConstant(argument->type, *bound);
        }
        const ExprPtr result = makeCall(call.function, call.type, std::move(arguments));
        if (!result->isConstant()) return std::nullopt;
        Value value = result->value();
        return value.isNull() || isNaN(value) ? std::nullopt : std::optional(std::move(value));
    }

    size_t subject_;
    /// Innermost first.
    Exprs calls_;
};

/// Any test of one operand.
class Test final : public RangeAnalysis::Node {
public:
    using Rule = std::function<Outcomes(const ValueRange&)>;

    Test(Operand operand, Rule rule) : operand_(std::move(operand)), rule_(std::move(rule)) {}
    Outcomes outcomes(const Ranges& ranges) const override { return rule_(operand_.range(ranges)); }

private:
    Operand operand_;
    Rule rule_;
};

/// And, Or or Not.
class Connective final : public RangeAnalysis::Node {
public:
    Connective(Role role, std::vector<NodePtr> operands) : role_(role), operands_(std::move(operands)) {}

    Outcomes outcomes(const Ranges& ranges) const override {
        Outcomes all{.isFalse = false, .isNull = false};
        for (const NodePtr& operand : operands_) {
            const Outcomes one = operand ? operand->outcomes(ranges) : Outcomes{};
            all = all.conjoined(role_ == Role::Or ? one.negated() : one);
            if (!all.isTrue && !all.isNull) break;
        }
        return role_ == Role::And ? all : all.negated();
    }

private:
    Role role_;
    std::vector<NodePtr> operands_;
};

Role mirrored(Role role) {
    switch (role) {
        case Role::Less: return Role::Greater;
        case Role::LessOrEquals: return Role::GreaterOrEquals;
        case Role::Greater: return Role::Less;
        case Role::GreaterOrEquals: return Role::LessOrEquals;
        default: return role;
    }
}

Test::Rule comparisonRule(Role role, const Value& constant, bool isFloat) {
    return [=](const ValueRange& range) {
        Outcomes outcomes{.isTrue = false, .isFalse = false, .isNull = range.mayBeNull};
        if (!range.mayHaveValue) return outcomes;
        const auto consider = [&](bool isPossible, bool holds) {
            (holds ? outcomes.isTrue : outcomes.isFalse) |= isPossible;
        };
        const bool differs = role == Role::NotEquals;
        consider(reachesBelow(range, constant), differs || role == Role::Less || role == Role::LessOrEquals);
        consider(reachesAbove(range, constant), differs || role == Role::Greater || role == Role::GreaterOrEquals);
        const bool isWithin = !liesAbove(range, constant) && !liesBelow(range, constant);
        consider(isWithin && (role != Role::Equals || !range.mayContain || range.mayContain(constant)),
                 role == Role::Equals || role == Role::LessOrEquals || role == Role::GreaterOrEquals);
        consider(isFloat && (!range.high || isNaN(*range.high)), differs);
        return outcomes;
    };
}

/// What membership may be for the values of a range that are not NULL.
Outcomes membership(const ValueSet& set, const ValueRange& range) {
    const ColumnPtr values = set.sortedValues();
    const auto member = [&](size_t row) { return valueAt(*values, row, set.types().front().nullable(false)); };
    const auto rows = std::views::iota(size_t{0}, values->size());
    auto next = std::ranges::partition_point(rows, [&](size_t row) { return liesAbove(range, member(row)); });
    const auto isWithin = [&] { return next != rows.end() && !liesBelow(range, member(*next)); };
    // Of many members, one soon passes a Bloom filter by chance.
    while (range.mayContain && isWithin() && !range.mayContain(member(*next))) ++next;
    const bool meets = isWithin();
    const bool isPoint = range.low && range.high && *range.low == *range.high;
    return {.isTrue = meets, .isFalse = !meets || !isPoint, .isNull = false};
}

Test::Rule membershipRule(const ExprPtr& call) {
    return [call](const ValueRange& range) {
        const ValueSet& set = setOf(*call);
        if (!set.isListable() || (range.mayBeNull && (set.nullsMatch() || !call->type.isNullable()))) return Outcomes{};
        Outcomes outcomes = range.mayHaveValue ? membership(set, range) : Outcomes{.isTrue = false, .isFalse = false};
        outcomes.isNull = range.mayBeNull;
        return call->role() == Role::In ? outcomes : outcomes.negated();
    };
}

class Analyzer {
public:
    explicit Analyzer(const Exprs& subjects) : subjects_(subjects) {}

    NodePtr connective(Role role, const Exprs& arguments) const {
        std::vector<NodePtr> operands;
        for (const ExprPtr& argument : arguments) operands.push_back(analyze(argument));
        if (std::ranges::none_of(operands, [](const NodePtr& node) { return node != nullptr; })) return nullptr;
        return std::make_shared<Connective>(role, std::move(operands));
    }

private:
    NodePtr analyze(const ExprPtr& predicate) const {
        if (predicate->treeSize > kLargestPredicate) return nullptr;
        const Exprs& arguments = predicate->arguments;
        switch (const Role role = predicate->role()) {
            case Role::And:
            case Role::Or:
            case Role::Not: return connective(role, arguments);
            case Role::Equals:
            case Role::NotEquals:
            case Role::Less:
            case Role::LessOrEquals:
            case Role::Greater:
            case Role::GreaterOrEquals:
                return arguments[0]->isConstant() ? comparison(mirrored(role), arguments[1], *arguments[0])
                                                  : comparison(role, arguments[0], *arguments[1]);
            case Role::IsNull:
            case Role::IsNotNull:
                return test(arguments[0], [role](const ValueRange& range) {
                    const Outcomes isNull{.isTrue = range.mayBeNull, .isFalse = range.mayHaveValue, .isNull = false};
                    return role == Role::IsNull ? isNull : isNull.negated();
                });
            case Role::In:
            case Role::NotIn: {
                // A set tells floats apart by their bits, which a range does not.
                const DataType& type = arguments[0]->type;
                if (arguments.size() != 1 || !isScalar(type) || type.isFloat()) return nullptr;
                return test(arguments[0], membershipRule(predicate));
            }
            default:
                if (!predicate->type.isInteger()) return nullptr;
                return test(predicate, comparisonRule(Role::NotEquals, 0, false));
        }
    }

    NodePtr test(const ExprPtr& expr, Test::Rule rule) const {
        std::optional<Operand> operand = Operand::of(expr, subjects_);
        return operand ? std::make_shared<Test>(std::move(*operand), std::move(rule)) : nullptr;
    }

    NodePtr comparison(Role role, const ExprPtr& left, const Expr& right) const {
        if (!right.isConstant() || !compareAsValues(left->type, right.type)) return nullptr;
        const Value constant = right.value();
        if (constant.isNull() || isNaN(constant)) return nullptr;
        return test(left, comparisonRule(role, constant, left->type.isFloat()));
    }

    const Exprs& subjects_;
};

/// The values from `low` to `high`, in an order where NULL comes last. A null pointer leaves that side open.
ValueRange between(const Value* low, const Value* high, bool excludesBounds) {
    ValueRange range{.lowExcluded = excludesBounds, .highExcluded = excludesBounds};
    if (low && low->isNull()) return {.mayBeNull = !excludesBounds, .mayHaveValue = false};
    if (low) range.low = *low;
    if (high && !high->isNull()) range.high = *high;
    range.mayBeNull = !high || (high->isNull() && !excludesBounds);
    return range;
}

}  // namespace

ValueRange ValueRange::point(const Value& value) { return between(&value, &value, false); }

void ValueRange::widen(ValueRange other) {
    mayBeNull |= other.mayBeNull;
    if (!other.mayHaveValue) return;
    const bool isFirst = !std::exchange(mayHaveValue, true);
    if (isFirst || !other.low || (low && *other.low < *low)) low = std::move(other.low);
    if (isFirst || !other.high || (high && *other.high > *high)) high = std::move(other.high);
}

RangeAnalysis::RangeAnalysis(const Exprs& conjuncts, const Exprs& subjects)
    : root_(Analyzer(subjects).connective(Role::And, conjuncts)) {}

bool RangeAnalysis::isUseful() const { return root_ != nullptr; }

Verdict RangeAnalysis::judge(const Ranges& ranges) const {
    return root_ ? root_->outcomes(ranges).verdict() : Verdict::Some;
}

Verdict RangeAnalysis::judgeBetween(std::span<const Value> first, std::span<const Value> last) const {
    // The keys fall into boxes. Each shares a prefix with one end, has a range in the next part, and is free after it.
    const auto judgeBox = [&](std::span<const Value> prefix, const ValueRange& next) {
        return judge([&](size_t index) {
            if (index < prefix.size()) return ValueRange::point(prefix[index]);
            return index == prefix.size() ? next : ValueRange{};
        });
    };
    const size_t shared = std::ranges::mismatch(first, last).in1 - first.begin();
    if (shared == first.size()) return judgeBox(first, {});
    const Verdict enclosing = judgeBox(first.first(shared), between(&first[shared], &last[shared], false));
    if (enclosing != Verdict::Some || shared + 1 == first.size()) return enclosing;

    bool mayHold = judgeBox(first.first(shared), between(&first[shared], &last[shared], true)) != Verdict::None;
    for (size_t part = shared + 1; part < first.size() && !mayHold; ++part) {
        const bool isStrict = part + 1 < first.size();
        mayHold = judgeBox(first.first(part), between(&first[part], nullptr, isStrict)) != Verdict::None ||
                  judgeBox(last.first(part), between(nullptr, &last[part], isStrict)) != Verdict::None;
    }
    return mayHold ? Verdict::Some : Verdict::None;
}

}  // namespace millrace
