#include "expression/Expr.h"

#include <algorithm>
#include <limits>
#include <unordered_set>

#include "base/Error.h"
#include "columns/ColumnOperations.h"
#include "columns/text/ValueText.h"
#include "expression/BlockKernel.h"
#include "expression/Evaluator.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

/// Keeps every recursion over an expression well inside a thread's stack.
constexpr UInt32 kDeepestExpression = 3000;

size_t mix(size_t hash, size_t more) { return std::rotl((hash ^ more) * 0x9E3779B97F4A7C15, 29); }

/// Reads the first few values, which is enough to spread constants.
size_t hashContents(const Column& column) {
    constexpr size_t kRowsRead = 8;
    size_t hash = column.size();
    if (column.isNullable()) return column.size() == 0 || column.isNullAt(0) ? hash : hashContents(*column.inner());
    for (const ColumnPtr& child : column.children()) hash = mix(hash, child->size());
    if (column.layout() != Column::Layout::Fixed && column.layout() != Column::Layout::String) return hash;
    for (size_t row = 0; row < std::min(column.size(), kRowsRead); ++row) {
        hash = mix(hash, std::hash<std::string_view>()(column.bytesAt(row)));
    }
    return hash;
}

/// Bit for bit, so that 0.0 and -0.0 differ.
bool sameContents(const Column& left, const Column& right) {
    if (left.size() != right.size()) return false;
    if (left.layout() == Column::Layout::String) {
        for (size_t row = 0; row < left.size(); ++row) {
            if (left.bytesAt(row) != right.bytesAt(row)) return false;
        }
        return true;
    }
    return left.dataBuffer().view() == right.dataBuffer().view() &&
           left.offsetsBuffer().view() == right.offsetsBuffer().view() &&
           std::ranges::equal(left.children(), right.children(),
                              [](const ColumnPtr& a, const ColumnPtr& b) { return sameContents(*a, *b); });
}

/// A lambda's body with its parameters known by their position and depth, so that equal lambdas have equal bodies.
ExprPtr anonymousBody(const Expr& lambda) {
    const ExprPtr& body = lambda.arguments.front();
    Substitutions renamed;
    for (size_t i = 0; i < lambda.parameters.size(); ++i) {
        const Field& parameter = lambda.parameters[i];
        renamed[parameter.id] = makeColumn({.type = parameter.type, .id = ~((ColumnId{body->depth} << 32) | i)});
    }
    return substitute(body, renamed);
}

/// Fills in what follows from a node's arguments.
ExprPtr finishNode(Expr node, size_t ownHash) {
    node.hash = mix(ownHash, std::to_underlying(node.type.id()));
    node.deterministic = !node.function || node.function->deterministic;
    UInt64 treeSize = 1;
    node.depth = 1;
    for (const ExprPtr& argument : node.arguments) {
        if (node.isCall()) node.hash = mix(node.hash, argument->hash);
        treeSize += argument->treeSize;
        node.depth = std::max(node.depth, argument->depth + 1);
        node.deterministic = node.deterministic && argument->deterministic;
    }
    if (node.depth > kDeepestExpression) {
        fail(ErrorCode::TOO_DEEP_AST, "An expression is nested more than {} deep", kDeepestExpression);
    }
    node.treeSize = std::min<UInt64>(treeSize, std::numeric_limits<UInt32>::max());
    return std::make_shared<const Expr>(std::move(node));
}

bool isFoldable(const ExprPtr& call) {
    if (!call->deterministic) return false;
    const Exprs& arguments = call->arguments;
    // A constant condition may pass by an argument that could not be folded because it fails.
    const bool guarded = call->role() == Role::Conditional || call->role() == Role::And || call->role() == Role::Or;
    if (guarded && arguments.front()->isConstant()) return columnsOf(call).empty();
    return std::ranges::all_of(arguments, [](const ExprPtr& argument) {
        return argument->isConstant() || (argument->isLambda() && columnsOf(argument).empty());
    });
}

void collectColumns(const Expr& expr, ColumnSet& columns, std::unordered_set<const Expr*>& visited) {
    if (expr.isColumn()) columns.insert(expr.column);
    if (expr.arguments.empty() || !visited.insert(&expr).second) return;
    if (expr.isLambda()) {
        ColumnSet captured = columnsOf(expr.arguments.front());
        for (const Field& parameter : expr.parameters) captured.erase(parameter.id);
        columns.merge(captured);
        return;
    }
    for (const ExprPtr& argument : expr.arguments) collectColumns(*argument, columns, visited);
}

using Replace = std::function<ExprPtr(const ExprPtr&)>;

ExprPtr rewrite(const ExprPtr& expr, const Replace& replace, std::unordered_map<const Expr*, ExprPtr>& done) {
    if (const auto found = done.find(expr.get()); found != done.end()) return found->second;
    ExprPtr result = replace(expr);
    if (!result) {
        Exprs arguments = expr->arguments;
        for (ExprPtr& argument : arguments) argument = rewrite(argument, replace, done);
        if (arguments == expr->arguments) {
            result = expr;
        } else if (expr->isLambda()) {
            result = makeLambda(expr->parameters, arguments.front());
        } else {
            result = makeCall(expr->function, expr->type, std::move(arguments));
        }
    }
    return done[expr.get()] = result;
}

double costWithin(const Expr& expr, size_t& nodesLeft) {
    constexpr double kNumberCost = 0.3;
    constexpr double kVariableLengthCost = 10;
    if (expr.arguments.empty() || nodesLeft == 0) return 0;
    --nodesLeft;
    double cost = 0;
    bool variableLength = expr.type.width() == 0;
    for (const ExprPtr& argument : expr.arguments) {
        cost += costWithin(*argument, nodesLeft);
        variableLength = variableLength || (argument->type.width() == 0 && !argument->isConstant());
    }
    if (expr.function && expr.function->cost > 0) return cost + expr.function->cost;
    return cost + (variableLength ? kVariableLengthCost : kNumberCost);
}

void describe(const Expr& expr, std::string& text) {
    constexpr size_t kLongestDescription = 2000;
    if (text.size() > kLongestDescription) {
        if (!text.ends_with("...")) text += "...";
        return;
    }
    if (expr.isColumn()) text += expr.columnName;
    if (expr.isConstant()) text += valueText(*expr.constant, 0, expr.type);
    if (expr.isLambda()) {
        for (const Field& parameter : expr.parameters) {
            text += parameter.name + (&parameter == &expr.parameters.back() ? " -> " : ", ");
        }
        describe(*expr.arguments.front(), text);
    }
    if (!expr.isCall()) return;
    text += expr.function->name + '(';
    for (const ExprPtr& argument : expr.arguments) {
        if (&argument != &expr.arguments.front() && text.size() <= kLongestDescription) text += ", ";
        describe(*argument, text);
    }
    text += ')';
}

}  // namespace

ColumnPtr KernelInput::flat(size_t index) const { return flatten(columns[index]); }

Value Expr::value() const { return valueAt(*constant, 0, type); }

ExprPtr makeColumn(const Field& field) {
    return finishNode({.kind = Expr::Kind::Column, .type = field.type, .column = field.id, .columnName = field.name},
                      field.id << 8);
}

Exprs makeColumns(const Header& header) {
    Exprs columns;
    columns.reserve(header.size());
    for (const Field& field : header) columns.push_back(makeColumn(field));
    return columns;
}

ExprPtr makeConstant(const DataType& type, const Value& value) {
    return makeConstant(type, constantColumn(type, value, 1));
}

ExprPtr makeConstant(const DataType& type, const ColumnPtr& column) {
    const ColumnPtr row = Column::constant(column, 1)->dictionary();
    return finishNode({.kind = Expr::Kind::Constant, .type = type, .constant = row}, hashContents(*row));
}

ExprPtr makeLambda(Header parameters, ExprPtr body) {
    Expr lambda{.kind = Expr::Kind::Lambda, .type = body->type, .parameters = std::move(parameters)};
    // The body's own hash depends on the parameters' ids, which differ between equal lambdas.
    const size_t hash = mix(body->treeSize, body->function ? std::hash<std::string>()(body->function->name) : 0);
    lambda.arguments.push_back(std::move(body));
    return finishNode(std::move(lambda), hash);
}

ExprPtr makeCall(std::shared_ptr<const Function> function, DataType type, Exprs arguments) {
    // Calls such as those of IN differ only in their state.
    const size_t hash = mix(std::hash<std::string>()(function->name), std::hash<const void*>()(function->state.get()));
    ExprPtr call = finishNode({.kind = Expr::Kind::Call,
                               .type = std::move(type),
                               .function = std::move(function),
                               .arguments = std::move(arguments)},
                              hash);
    if (!isFoldable(call)) return call;
    try {
        return makeConstant(call->type, evaluateConstant(call));
    } catch (const Error&) {
        return call;
    }
}

ExprPtr relabel(const ExprPtr& expr, const DataType& type) {
    if (expr->type == type) return expr;
    if (expr->isConstant()) return makeConstant(type, expr->constant);
    const bool onlyLabels = expr->type.plain() == type.plain();
    if (onlyLabels && expr->isCall()) return makeCall(expr->function, type, expr->arguments);
    Function function{.name = "relabel",
                      .kernel = [](const KernelInput& input) { return input.columns.front(); },
                      .role = onlyLabels ? Role::LosslessCast : Role::Other,
                      .propagatesNulls = false,
                      .acceptsCodes = true,
                      .increasing = expr->type.physical() == type.physical(),
                      .cost = std::numeric_limits<float>::min()};
    // This does the same, and lets the loops on either side be joined.
    if (isNumber(type.physical())) function.kernel = BlockKernel();
    return makeCall(std::make_shared<const Function>(std::move(function)), type, {expr});
}

bool sameExpr(const Expr& left, const Expr& right) {
    if (&left == &right) return true;
    if (left.hash != right.hash || left.kind != right.kind || left.type != right.type) return false;
    switch (left.kind) {
        case Expr::Kind::Column: return left.column == right.column;
        case Expr::Kind::Constant: return sameContents(*left.constant, *right.constant);
        case Expr::Kind::Lambda:
            return sameLayout(left.parameters, right.parameters) &&
                   sameExpr(*anonymousBody(left), *anonymousBody(right));
        case Expr::Kind::Call:
            return left.function->name == right.function->name && left.function->state == right.function->state &&
                   std::ranges::equal(left.arguments, right.arguments, ExprEqual());
    }
    std::unreachable();
}

void collectColumns(const ExprPtr& expr, ColumnSet& columns) {
    std::unordered_set<const Expr*> visited;
    collectColumns(*expr, columns, visited);
}

ColumnSet columnsOf(const ExprPtr& expr) {
    ColumnSet columns;
    collectColumns(expr, columns);
    return columns;
}

bool isComputableFrom(const ExprPtr& expr, const Header& header) {
    return std::ranges::all_of(columnsOf(expr), [&](ColumnId id) { return findColumn(header, id).has_value(); });
}

ExprPtr rewrite(const ExprPtr& expr, const Replace& replace) {
    std::unordered_map<const Expr*, ExprPtr> done;
    return rewrite(expr, replace, done);
}

ExprPtr substitute(const ExprPtr& expr, const Substitutions& substitutions) {
    return rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
        const auto found = node->isColumn() ? substitutions.find(node->column) : substitutions.end();
        return found == substitutions.end() ? nullptr : found->second;
    });
}

Exprs conjunctsOf(const ExprPtr& predicate) {
    if (!predicate) return {};
    if (predicate->role() != Role::And) return {predicate};
    Exprs conjuncts;
    for (const ExprPtr& argument : predicate->arguments) conjuncts.append_range(conjunctsOf(argument));
    return conjuncts;
}

double estimateCost(const Expr& expr) {
    size_t nodesLeft = 200;
    return costWithin(expr, nodesLeft);
}

std::string describe(const Expr& expr) {
    std::string text;
    describe(expr, text);
    return text;
}

}  // namespace millrace
