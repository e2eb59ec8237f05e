#include "expression/Evaluator.h"

#include <deque>

#include "base/Error.h"
#include "columns/ColumnOperations.h"
#include "expression/BlockKernel.h"
#include "expression/CallRunner.h"

namespace millrace {
namespace {

/// From this cost for a row, picking out the rows that need an argument is cheaper than computing it for all.
constexpr double kCostWorthSkipping = 8;

struct Node {
    ExprPtr expr;
    size_t inputPosition = 0;
    std::optional<CallRunner> call;
    std::vector<Node*> operands;
    size_t uses = 0;
    bool isCostly = false;
    /// It has failed on rows that may not have needed it.
    bool hasFailed = false;
    /// Its work is done by the kernel of the one node that uses it.
    bool isAbsorbed = false;
};

/// Null unless the node is a BlockKernel, and NULL wherever an operand is.
const BlockKernel* blockKernelOf(const Node& node) {
    if (!node.call || (node.expr->type.isNullable() && !node.expr->function->propagatesNulls)) return nullptr;
    return node.expr->function->kernel.target<BlockKernel>();
}

/// Joins a node's BlockKernel with those of the operands that only it uses, and so on down.
class Fusion {
public:
    static void apply(Node& root) {
        if (root.isAbsorbed || !blockKernelOf(root) || std::ranges::none_of(root.operands, isAbsorbable)) return;
        Fusion fusion;
        fusion.addSteps(root);
        Exprs arguments;
        for (const Node* leaf : fusion.leaves_) arguments.push_back(leaf->expr);
        Function function{.name = root.expr->function->name, .kernel = std::move(fusion.kernel_)};
        // Not through makeCall(), which would try again to fold constants that failed.
        Expr call = *root.expr;
        call.function = std::make_shared<const Function>(std::move(function));
        call.arguments = std::move(arguments);
        root.call.emplace(std::make_shared<const Expr>(std::move(call)));
        root.operands = std::move(fusion.leaves_);
    }

private:
    using Operand = BlockKernel::Operand;

    static bool isAbsorbable(const Node* node) { return node->uses == 1 && blockKernelOf(*node) != nullptr; }

    Operand addSteps(const Node& node) {
        const std::vector<BlockKernel::Step>& steps = blockKernelOf(node)->steps;
        std::vector<std::optional<Operand>> arguments(node.operands.size());
        const auto argument = [&](size_t index) {
            if (!arguments[index]) arguments[index] = add(*node.operands[index]);
            return *arguments[index];
        };
        std::vector<Operand> results;
        for (BlockKernel::Step step : steps) {
            for (Operand& operand : step.operands)
                operand = operand.isStep ? results[operand.index] : argument(operand.index);
            results.push_back({.index = kernel_.steps.size(), .isStep = true});
            kernel_.steps.push_back(std::move(step));
        }
        const Operand result = results.empty() ? argument(0) : results.back();
        // An argument that no loop reads may still bring NULLs.
        for (size_t i = 0; i < arguments.size(); ++i) {
            if (!arguments[i] && node.operands[i]->expr->type.isNullable()) leaves_.push_back(node.operands[i]);
        }
        return result;
    }

    Operand add(Node& node) {
        node.isAbsorbed = isAbsorbable(&node);
        if (node.isAbsorbed) return addSteps(node);
        leaves_.push_back(&node);
        return {.index = leaves_.size() - 1};
    }

    BlockKernel kernel_;
    std::vector<Node*> leaves_;
};

/// The rows under evaluation: a whole chunk, or those of an outer frame that reach a guarded argument.
struct Frame {
    const Columns& input;
    size_t rows;
    Frame* outer = nullptr;
    Rows outerRows;
    /// The values of nodes that have more than one use.
    std::unordered_map<const Node*, ColumnPtr> shared;
};

/// Follows which rows reach each argument of AND, OR or a conditional.
class Guard {
public:
    Guard(const Expr& call, size_t rows) : call_(call), open_(rows, 1) {}

    /// The rows that need the argument that follows `earlier`.
    PodVector<UInt32> rowsReaching(const Columns& earlier) {
        const size_t next = earlier.size();
        const bool isConditional = call_.role() == Role::Conditional;
        const bool isBranch = isConditional && next % 2 == 1;
        for (; applied_ < (isBranch ? next - 1 : next); applied_ += isConditional ? 2 : 1) close(earlier[applied_]);
        if (!isBranch) return positionsOf(open_);
        PodVector<UInt8> taken(open_.size());
        const Buffer truth = truthFlags(earlier.back(), call_.arguments[next - 1]->type);
        std::ranges::transform(open_, truth.as<UInt8>(), taken.begin(), std::bit_and<UInt8>());
        return positionsOf(taken);
    }

private:
    /// Closes the rows that this condition decides.
    void close(const ColumnPtr& condition) {
        const Buffer buffer = truthFlags(condition, call_.arguments[applied_]->type);
        const UInt8* truth = buffer.as<UInt8>().data();
        const std::span<UInt8> open = open_;
        if (call_.role() != Role::And) {
            for (size_t row = 0; row < open.size(); ++row) open[row] &= truth[row] ^ 1;
        } else if (call_.arguments[applied_]->type.isNullable()) {
            for (size_t row = 0; row < open.size(); ++row) open[row] &= truth[row] != 0 || condition->isNullAt(row);
        } else {
            for (size_t row = 0; row < open.size(); ++row) open[row] &= truth[row];
        }
    }

    const Expr& call_;
    PodVector<UInt8> open_;
    size_t applied_ = 0;
};

ColumnPtr evaluate(Node& node, Frame& frame);

bool isKnown(const Node& node, const Frame* frame) {
    for (; frame && node.uses > 1; frame = frame->outer) {
        if (frame->shared.contains(&node)) return true;
    }
    return false;
}

/// Evaluates an argument of AND, OR or a conditional, raising no error for a row that `earlier` decide.
ColumnPtr evaluateGuarded(Node& node, Frame& frame, const Expr& call, const Columns& earlier,
                          std::optional<Guard>& guard) {
    if (!node.call || isKnown(node, &frame)) return evaluate(node, frame);
    const auto rowsReaching = [&] { return (guard ? *guard : guard.emplace(call, frame.rows)).rowsReaching(earlier); };
    std::optional<PodVector<UInt32>> needed;
    if (node.isCostly || node.hasFailed) needed = rowsReaching();
    if (!node.hasFailed && (!needed || needed->size() > frame.rows / 4 * 3)) {
        try {
            return evaluate(node, frame);
        } catch (const Error&) {
            node.hasFailed = true;
        }
    }
    if (!needed) needed = rowsReaching();
    if (needed->empty()) return defaultColumn(node.expr->type, frame.rows);
    if (needed->size() == frame.rows) return evaluate(node, frame);
    Frame inner{.input = frame.input, .rows = needed->size(), .outer = &frame, .outerRows = *needed};
    return spread(evaluate(node, inner), *needed, frame.rows);
}

ColumnPtr compute(Node& node, Frame& frame) {
    const Expr& expr = *node.expr;
    if (expr.isConstant()) return Column::constant(expr.constant, frame.rows);
    // All uses of one rand() must agree, so a frame does not draw its own.
    const bool belongsToChunk = expr.isColumn() || (!expr.function->deterministic && node.uses > 1);
    if (frame.outer && (belongsToChunk || isKnown(node, frame.outer))) {
        return select({evaluate(node, *frame.outer)}, frame.outerRows).front();
    }
    if (expr.isColumn()) return frame.input[node.inputPosition];

    const bool guards = expr.role() == Role::And || expr.role() == Role::Or || expr.role() == Role::Conditional;
    std::optional<Guard> guard;
    Columns operands;
    operands.reserve(node.operands.size());
    for (Node* operand : node.operands) {
        operands.push_back(guards && !operands.empty() ? evaluateGuarded(*operand, frame, expr, operands, guard)
                                                       : evaluate(*operand, frame));
    }
    return node.call->run(std::move(operands), frame.rows);
}

ColumnPtr evaluate(Node& node, Frame& frame) {
    if (node.uses == 1 || node.expr->isConstant()) return compute(node, frame);
    if (const auto found = frame.shared.find(&node); found != frame.shared.end()) return found->second;
    ColumnPtr value = compute(node, frame);
    frame.shared.emplace(&node, value);
    return value;
}

}  // namespace

/// The outputs as a graph in which equal subtrees are one node.
class Evaluator::Program {
public:
    Program(const Header& input, const Exprs& exprs) {
        Index index;
        for (size_t i = 0; i < input.size(); ++i) index.positions.emplace(input[i].id, i);
        for (const ExprPtr& expr : exprs) outputs.push_back(add(expr, index));
        // A node that has one use comes after its user.
        for (Node& node : nodes_) Fusion::apply(node);
    }

    std::vector<Node*> outputs;

private:
    struct Index {
        std::unordered_map<ColumnId, size_t> positions;
        ExprMap<Node*> nodes;
    };

    Node* add(const ExprPtr& expr, Index& index) {
        Node*& node = index.nodes[expr];
        if (!node) {
            node = &nodes_.emplace_back(Node{.expr = expr});
            if (expr->isColumn()) {
                const auto found = index.positions.find(expr->column);
                if (found == index.positions.end()) {
                    fail(ErrorCode::NOT_FOUND_COLUMN_IN_BLOCK, "Column {} is not available here", expr->columnName);
                }
                node->inputPosition = found->second;
            } else if (expr->isCall()) {
                node->isCostly = estimateCost(*expr) >= kCostWorthSkipping;
                for (const ExprPtr& operand : node->call.emplace(expr).operands()) {
                    node->operands.push_back(add(operand, index));
                }
            } else if (expr->isLambda()) {
                fail(ErrorCode::BAD_ARGUMENTS, "A lambda can only be the first argument of a higher-order function");
            }
        }
        ++node->uses;
        return node;
    }

    std::deque<Node> nodes_;
};

Evaluator::Evaluator(const Header& input, const Exprs& outputs) : program_(std::make_unique<Program>(input, outputs)) {}
Evaluator::Evaluator(Evaluator&& other) noexcept = default;
Evaluator& Evaluator::operator=(Evaluator&& other) noexcept = default;
Evaluator::~Evaluator() = default;

Columns Evaluator::evaluate(const Columns& input, size_t rows) {
    Frame frame{.input = input, .rows = rows};
    Columns results;
    results.reserve(program_->outputs.size());
    for (Node* output : program_->outputs) {
        results.push_back(rows == 0 ? flatten(defaultColumn(output->expr->type, 0))
                                    : millrace::evaluate(*output, frame));
    }
    return results;
}

ColumnPtr evaluateConstant(const ExprPtr& expr) {
    return expr->isConstant() ? expr->constant : flatten(Evaluator({}, {expr}).evaluate({}, 1).front());
}

}  // namespace millrace
