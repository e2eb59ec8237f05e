#include "columns/Accumulator.h"
#include "expression/AggregateRegistry.h"
#include "expression/WindowRegistry.h"
#include "planner/binder/Expressions.h"
#include "sql/Printer.h"

namespace millrace::binder {
namespace {

/// The function and arguments of an aggregate or window call.
struct CallParts {
    std::string name;
    Exprs parameters;
    Exprs arguments;
    /// Says all of the above.
    Bound signature;
};

/// RESPECT NULLS chooses another function, whose name has a suffix before those of any combinators.
std::string withNullsAction(std::string name, ast::Expression::Nulls action) {
    constexpr std::string_view kSuffix = "_respect_nulls";
    if (const size_t found = name.find(kSuffix); found != std::string::npos) name.erase(found, kSuffix.size());
    if (action == ast::Expression::Nulls::Ignore || isWindowFunction(name) || name.contains("RespectNulls")) {
        return name;
    }
    size_t end = name.size();
    while (const CombinatorDefinition* last = AggregateRegistry::instance().lastCombinator(name.substr(0, end))) {
        end -= last->suffix.size();
    }
    return name.insert(end, kSuffix);
}

CallParts bindParts(const ast::Expression& call, Scope& scope) {
    CallParts parts{.name = call.text};
    if (const AggregateDefinition* definition = AggregateRegistry::instance().find(call.text)) {
        parts.name = definition->name;
    }
    if (call.nulls != ast::Expression::Nulls::Unspecified) parts.name = withNullsAction(call.text, call.nulls);

    ast::Expressions arguments = call.arguments;
    const std::string upper = absl::AsciiStrToUpper(call.text);
    if (upper.starts_with("COUNT") && !upper.contains("DISTINCT") && !upper.contains("MERGE")) {
        std::erase_if(arguments, [](const ast::ExpressionPtr& argument) {
            const ast::Matcher* matcher = argument->matcher.get();
            return matcher != nullptr && !matcher->pattern && matcher->columns.empty();
        });
    }
    const Bounds bounds = bindAll(arguments, scope);
    parts.arguments = exprsOf(bounds);
    for (ExprPtr& argument : parts.arguments) {
        if (argument->isColumn()) argument = substitute(argument, scope.block.constants);
    }

    std::string head = parts.name;
    for (const ast::ExpressionPtr& parameter : call.parameters) {
        parts.parameters.push_back(bindConstant(parameter, scope, "A parameter of an aggregate function"));
        head += fmt::format(" {}", bindNode(parameter, scope).identity);
    }
    parts.signature.identity = scope.block.binding.identify(head, bounds);
    return parts;
}

/// In a correlated subquery with no GROUP BY, an outer row that has no rows of its own takes the default of each
/// aggregate's type. Standard SQL wants 0 from a count, and NULL from the rest.
DataType resultTypeIn(const Block& block, const AggregateFunction& function) {
    const bool counts = function.name.starts_with("count") || function.name.starts_with("uniq");
    const bool mayHaveNoRows = !block.outerColumns.empty() && block.keys.empty();
    return mayHaveNoRows && !counts ? function.resultType.nullable() : function.resultType;
}

const ast::Window& findNamedWindow(const std::string& name, const Block& block, size_t& before) {
    for (size_t position = 0; position < before; ++position) {
        if (block.namedWindows[position].name != name) continue;
        before = position;
        return block.namedWindows[position].window;
    }
    fail(ErrorCode::BAD_ARGUMENTS, "Window `{}` is not defined", name);
}

/// The window with all that it takes from named ones.
ast::Window completeWindow(ast::Window window, const Block& block) {
    size_t before = block.namedWindows.size();
    while (!window.base.empty()) {
        const ast::Window& base = findNamedWindow(window.base, block, before);
        if (!window.partitionBy.empty() || (!window.orderBy.empty() && !base.orderBy.empty()) ||
            (window.frame && base.frame)) {
            fail(ErrorCode::BAD_ARGUMENTS, "A window may add to window `{}`, but not override it", window.base);
        }
        window.partitionBy = base.partitionBy;
        if (window.orderBy.empty()) window.orderBy = base.orderBy;
        if (!window.frame) window.frame = base.frame;
        window.base = base.base;
    }
    return window;
}

WindowFrame::Bound bindFrameBound(const ast::FrameBound& bound, Scope& scope, std::string& signature) {
    signature += fmt::format(" {}", std::to_underlying(bound.kind));
    WindowFrame::Bound result{.edge = static_cast<WindowFrame::Edge>(bound.kind)};
    if (!bound.offset) return result;
    const ExprPtr offset = bindConstant(bound.offset, scope, "The offset of a window frame");
    result.offset = offset->value();
    if (!(offset->type.isInteger() || offset->type.isFloat()) || result.offset.isNull() || result.offset.isNegative()) {
        fail(ErrorCode::BAD_ARGUMENTS, "The offset of a window frame must be a number that is not negative, not {}",
             describe(*offset));
    }
    signature += " " + describe(*offset);
    return result;
}

WindowFrame bindFrame(const ast::Frame& frame, Scope& scope, std::string& signature) {
    signature += fmt::format(" {}", std::to_underlying(frame.unit));
    return {.unit = static_cast<WindowFrame::Unit>(frame.unit),
            .begin = bindFrameBound(frame.start, scope, signature),
            .end = bindFrameBound(frame.end, scope, signature)};
}

/// Fills in the partitioning and the order.
PostponedWindow bindWindowKeys(const ast::Window& window, Scope& scope) {
    Bounds keys = bindAll(window.partitionBy, scope);
    PostponedWindow result{.partitionBy = exprsOf(keys)};
    std::string signature = "OVER";
    for (const ast::OrderItem& item : window.orderBy) {
        for (const Bound& key : bindAll({item.expression}, scope)) {
            keys.push_back(key);
            result.orderBy.push_back(toOrderKey(item, key.expr));
            signature += fmt::format(" {} {} {}", item.descending, item.nullsFirst, item.collation);
        }
    }
    result.window = scope.block.binding.identify(signature, keys);
    return result;
}

}  // namespace

OrderKey toOrderKey(const ast::OrderItem& item, ExprPtr expr) {
    return {.expr = std::move(expr),
            .key = {.descending = item.descending, .nullsFirst = item.nullsFirst, .collation = item.collation}};
}

Bound bindAggregateCall(const ast::Expression& call, Scope& scope) {
    Block& block = scope.block;
    const PhaseChange overRows(block, false);
    CallParts parts = bindParts(call, scope);
    return bindOnce("aggregate", {parts.signature}, scope, [&] {
        BoundAggregate bound =
            bindQueryAggregate(parts.name, std::move(parts.parameters), std::move(parts.arguments), block.context());
        const Field result{.name = ast::columnName(*ast::withAlias(ast::finish(call), "")),
                           .type = resultTypeIn(block, *bound.function)};
        block.postponed.aggregateResults.insert(result.id);
        block.postponed.aggregates.push_back({std::move(bound.function), std::move(bound.arguments), result});
        return makeColumn(result);
    });
}

Bound bindWindowCall(const ast::Expression& call, Scope& scope) {
    Block& block = scope.block;
    const ast::Window window = completeWindow(*call.window, block);
    PostponedWindow use = bindWindowKeys(window, scope);
    CallParts parts = bindParts(call, scope);
    std::string head = fmt::format("window {}", use.window);
    if (window.frame) use.call.frame = bindFrame(*window.frame, scope, head);

    return bindOnce(head, {parts.signature}, scope, [&] {
        use.call.result.name = ast::columnName(call);
        if (isWindowFunction(parts.name)) {
            BoundWindow bound = bindWindowFunction(parts.name, parts.parameters, parts.arguments, block.context());
            use.call.result.type = bound.resultType;
            use.call.function = std::move(bound.function);
            use.call.aggregate = std::move(bound.aggregate);
            use.arguments = std::move(bound.arguments);
        } else {
            BoundAggregate bound = bindAggregate(parts.name, parts.parameters, parts.arguments, block.context());
            use.call.result.type = bound.function->resultType;
            use.call.aggregate = std::move(bound.function);
            use.arguments = std::move(bound.arguments);
        }
        block.postponed.windowResults.insert(use.call.result.id);
        block.postponed.windowOrders.insert(use.window);
        return makeColumn(block.postponed.windows.emplace_back(std::move(use)).call.result);
    });
}

Bound bindGrouping(const ast::Expression& call, Scope& scope) {
    const Block& block = scope.block;
    const Bounds arguments = bindAll(call.arguments, scope);
    constexpr size_t kMostArguments = 64;
    if (arguments.empty() || arguments.size() > kMostArguments) {
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "grouping takes from 1 to {} arguments", kMostArguments);
    }
    if (!block.afterGrouping) fail(ErrorCode::ILLEGAL_AGGREGATION, "grouping may be used only after GROUP BY");

    const bool marksAbsent = block.settings().flag("force_grouping_standard_compatibility");
    Value::List masks;
    for (size_t set = 0; set < std::max<size_t>(block.groupingSets.size(), 1); ++set) {
        UInt64 mask = 0;
        for (const Bound& argument : arguments) {
            const auto key = block.keys.find(argument.identity);
            if (key == block.keys.end() && !argument.expr->isConstant()) {
                fail(ErrorCode::BAD_ARGUMENTS, "The argument {} of grouping is not in GROUP BY",
                     describe(*argument.expr));
            }
            const bool isPresent = block.groupingSets.empty() || key == block.keys.end() ||
                                   std::ranges::contains(block.groupingSets[set], key->second.id);
            mask = (mask << 1U) | (isPresent == marksAbsent ? 0U : 1U);
        }
        masks.emplace_back(mask);
    }
    return bindOnce("grouping", arguments, scope, [&] {
        if (!block.groupingSetIndex) return makeConstant(TypeId::UInt64, masks[0]);
        const ExprPtr position =
            block.call("plus", {makeColumn(*block.groupingSetIndex), makeConstant(TypeId::UInt8, 1)});
        return block.call("arrayElement", {makeConstant(DataType::array(TypeId::UInt64), masks), position});
    });
}

}  // namespace millrace::binder
