
#include "base/NameIndex.h"
#include "base/Re2.h"
#include "planner/binder/Expressions.h"
#include "sql/Printer.h"
#include "sql/Rewriting.h"

namespace millrace::binder {
namespace {

using ast::ColumnTransformer;
using Kind = ast::Expression::Kind;

/// One column that a matcher stands for.
struct Item {
    /// What EXCEPT and REPLACE know it by, until APPLY makes it something else.
    std::string name;
    ast::ExpressionPtr node;
};
using Items = std::vector<Item>;

void keepMatching(Items& items, const std::string& pattern, bool wanted) {
    const Re2 regex(pattern);
    std::erase_if(items, [&](const Item& item) { return regex.occursIn(item.name) != wanted; });
}

bool isMatched(const SourceColumn& column, const ast::Matcher& matcher, const Settings& settings) {
    switch (column.kind) {
        case SourceColumn::Kind::Ordinary: return true;
        case SourceColumn::Kind::Materialized:
            return matcher.pattern || settings.flag("asterisk_include_materialized_columns");
        case SourceColumn::Kind::Alias: return matcher.pattern || settings.flag("asterisk_include_alias_columns");
        default: return false;
    }
}

/// The columns of one table, or of all. Each node is tied to its column, so no alias can hide that.
Items sourceItems(const ast::Matcher& matcher, std::optional<size_t> table, Block& block) {
    Items items;
    const std::vector<SourceColumn>& columns = block.sources.columns();
    for (size_t position = 0; position < columns.size(); ++position) {
        const SourceColumn& column = columns[position];
        if (!(table ? column.table == table : !column.merged) || !isMatched(column, matcher, block.settings())) {
            continue;
        }
        items.push_back({.name = column.field.name, .node = ast::makeIdentifier(block.sources.displayName(position))});
        block.matched.emplace(items.back().node, column.field);
    }
    return items;
}

/// The names of the elements of a tuple, or of the tuples in an array.
std::vector<std::string> elementNames(DataType type, const ast::Expression& written) {
    while (type.isArray()) type = DataType(type.element());
    if (type.isMap()) return {"keys", "values"};
    if (!type.isTuple()) {
        fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "{} needs a tuple, and is given {}", ast::toSql(written), type);
    }
    std::vector<std::string> names = type.elementNames();
    while (names.size() < type.children().size()) names.push_back(std::to_string(names.size() + 1));
    return names;
}

Items matchedItems(const ast::Expression& node, Scope& scope) {
    const ast::Matcher& matcher = *node.matcher;
    Items items;
    for (const ast::ExpressionPtr& column : matcher.columns) {
        if (!column->is(Kind::Identifier)) fail(ErrorCode::BAD_ARGUMENTS, "COLUMNS takes a pattern, or names");
        ast::Expression qualified = *column;
        qualified.names.insert_range(qualified.names.begin(), matcher.qualifier);
        items.push_back({.name = column->names.back(), .node = ast::finish(std::move(qualified))});
    }
    if (!items.empty()) return items;
    if (matcher.qualifier.empty()) return sourceItems(matcher, std::nullopt, scope.block);
    if (const auto table = scope.block.sources.findTable(matcher.qualifier)) {
        return sourceItems(matcher, table, scope.block);
    }
    const std::optional<Bound> whole = tryBindName(matcher.qualifier, scope);
    if (!whole) failUnknownName(matcher.qualifier, scope);
    for (const std::string& name : elementNames(whole->expr->type, node)) {
        ast::Expression element{.kind = Kind::Identifier, .names = matcher.qualifier};
        element.names.push_back(name);
        items.push_back({.name = name, .node = ast::finish(std::move(element))});
    }
    return items;
}

/// `node` with `replacement` for each identifier that is `name`.
ast::ExpressionPtr replaceName(const ast::ExpressionPtr& node, const std::string& name,
                               const ast::ExpressionPtr& replacement) {
    const auto replace = [&](const ast::ExpressionPtr& part) {
        return part->isSimpleName() && part->names[0] == name ? replacement : part;
    };
    return ast::rewritten(node, replace, name);
}

void applyToEach(Items& items, const ast::Expression& function) {
    if (function.is(Kind::Lambda) && function.names.size() != 1) {
        fail(ErrorCode::BAD_ARGUMENTS, "The lambda of APPLY must have one parameter");
    }
    for (Item& item : items) {
        const ast::ExpressionPtr argument = ast::withAlias(item.node, "");
        if (function.is(Kind::Lambda)) {
            item.node = replaceName(function.arguments[0], function.names[0], argument);
        } else {
            ast::Expression call = function;
            call.arguments = {argument};
            item.node = ast::finish(std::move(call));
        }
        item.name.clear();
    }
}

/// The operands of EXCEPT or REPLACE, by the column that each names.
using OperandsByName = std::unordered_map<std::string_view, ast::ExpressionPtr>;

OperandsByName namedBy(const ColumnTransformer& transformer, const Items& items) {
    const NameIndex present(items);
    OperandsByName operands;
    for (const ast::ExpressionPtr& operand : transformer.operands) {
        const bool replaces = transformer.kind == ColumnTransformer::Kind::Replace;
        if (!replaces && operand->is(Kind::String)) continue;
        const std::string& name = replaces ? operand->alias : operand->names[0];
        if (transformer.strict && !present.contains(name)) {
            fail(ErrorCode::BAD_ARGUMENTS, "STRICT is given the name `{}`, which no column has", name);
        }
        if (!operands.emplace(name, operand).second && replaces) {
            fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "REPLACE is given the name `{}` twice", name);
        }
    }
    return operands;
}

void leaveOut(Items& items, const ColumnTransformer& transformer) {
    const OperandsByName named = namedBy(transformer, items);
    std::erase_if(items, [&](const Item& item) { return named.contains(item.name); });
    for (const ast::ExpressionPtr& operand : transformer.operands) {
        if (operand->is(Kind::String)) keepMatching(items, operand->text, false);
    }
}

void replaceEach(Items& items, const ColumnTransformer& transformer) {
    const OperandsByName named = namedBy(transformer, items);
    for (Item& item : items) {
        const auto found = named.find(item.name);
        if (found == named.end()) continue;
        const ast::ExpressionPtr value = replaceName(ast::withAlias(found->second, ""), item.name, item.node);
        item.node = value == item.node ? value : ast::withAlias(value, item.name);
    }
}

/// Counts the whole tree against the statement's limits, since each transformer may double it, and so its name.
void weigh(const ast::Expression& node, Binding& binding) {
    constexpr size_t kNameBytesPerElement = 16;
    const size_t nameBytes = node.names.empty() ? 0 : node.names[0].size();
    const Binding::Visit visit(binding, {.elements = 1 + (nameBytes / kNameBytesPerElement)});
    for (const ast::ExpressionPtr& argument : node.arguments) weigh(*argument, binding);
}

void transform(Items& items, const ColumnTransformer& transformer, Binding& binding) {
    switch (transformer.kind) {
        case ColumnTransformer::Kind::Except: leaveOut(items, transformer); break;
        case ColumnTransformer::Kind::Replace: replaceEach(items, transformer); break;
        case ColumnTransformer::Kind::Apply: applyToEach(items, *transformer.operands[0]); break;
    }
    for (const Item& item : items) weigh(*item.node, binding);
}

void appendElements(const ast::Expression& untuple, Scope& scope, ast::Expressions& nodes) {
    const ast::Expressions arguments = expandMatchers(untuple.arguments, scope);
    if (arguments.size() != 1) fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "untuple takes one argument");
    for (const std::string& name : elementNames(bindNode(arguments[0], scope).expr->type, untuple)) {
        const bool isNumber = name.find_first_not_of("0123456789") == std::string::npos;
        const ast::ExpressionPtr element = ast::makeCall(
            "tupleElement", {arguments[0], ast::makeLiteral(isNumber ? Kind::Number : Kind::String, name)});
        const std::string label = untuple.alias.empty()
                                      ? fmt::format("tupleElement({}, '{}')", resultName(*arguments[0], scope), name)
                                      : untuple.alias + "." + name;
        nodes.push_back(ast::withAlias(element, label));
    }
}

}  // namespace

ast::Expressions expandMatchers(const ast::Expressions& nodes, Scope& scope) {
    ast::Expressions expanded;
    expanded.reserve(nodes.size());
    for (const ast::ExpressionPtr& node : nodes) {
        if (node->isCall("untuple")) {
            appendElements(*node, scope, expanded);
        } else if (!node->is(Kind::Matcher) || !node->alias.empty()) {
            expanded.push_back(node);
        } else {
            Items items = matchedItems(*node, scope);
            if (node->matcher->pattern) keepMatching(items, *node->matcher->pattern, true);
            for (const ColumnTransformer& transformer : node->matcher->transformers) {
                transform(items, transformer, scope.block.binding);
            }
            for (const Item& item : items) expanded.push_back(item.node);
        }
    }
    return expanded;
}

}  // namespace millrace::binder
