#include "sql/Inspecting.h"

namespace millrace::ast {
namespace {

using Kind = Expression::Kind;

/// `visible` are the common tables of the queries around this one, outermost first.
void collectSources(const Query& query, std::vector<const CommonTable*> visible, std::vector<TableName>& found) {
    for (const CommonTable& table : firstSelect(query).commonTables) {
        if (!std::ranges::contains(visible, &table)) visible.push_back(&table);
    }
    for (const QueryPtr& operand : query.operands) collectSources(*operand, visible, found);

    const std::optional<TableSource>& from = query.select.from;
    if (!from || from->function) return;
    if (from->query) return collectSources(*from->query, std::move(visible), found);
    const auto common = std::ranges::find_last(visible, from->name.table, &CommonTable::name).begin();
    if (!from->name.database.empty() || common == visible.end()) return found.push_back(from->name);
    collectSources(*(*common)->query, {visible.begin(), common}, found);
}

}  // namespace

const std::string& wordOf(const Expression& argument) {
    return argument.isSimpleName() ? argument.names[0] : argument.text;
}

std::optional<TableName> asTableName(const Expression& expression) {
    const std::vector<std::string>& parts = expression.names;
    if (!expression.is(Kind::Identifier) || parts.size() > 2) return std::nullopt;
    return TableName{.database = parts.size() == 2 ? parts[0] : "", .table = parts.back()};
}

Expressions partsOfKey(const ExpressionPtr& key) {
    if (!key) return {};
    return key->isCall("tuple") ? key->arguments : Expressions{key};
}

bool isMergeTree(const Storage& storage) { return storage.engine.ends_with("MergeTree"); }

bool hasCall(const Expression& expression, const std::function<bool(const std::string&)>& test) {
    return (expression.is(Kind::Call) && test(expression.text)) ||
           std::ranges::any_of(expression.arguments, [&](const auto& argument) { return hasCall(*argument, test); });
}

std::set<std::string> namesRead(const ExpressionPtr& expression) {
    std::set<std::string> names;
    if (!expression) return names;
    for (const ExpressionPtr& argument : expression->arguments) names.merge(namesRead(argument));
    if (expression->is(Kind::Lambda)) {
        for (const std::string& parameter : expression->names) names.erase(parameter);
    } else if (expression->is(Kind::Identifier)) {
        std::string name;
        for (const std::string& part : expression->names | std::views::take(kMostPartsOfName)) {
            name += name.empty() ? part : "." + part;
            names.insert(name);
        }
    }
    return names;
}

bool mentionsColumn(const ExpressionPtr& expression, const std::string& column) {
    return namesRead(expression).contains(column);
}

const Select& firstSelect(const Query& query) {
    return query.kind == Query::Kind::Select ? query.select : firstSelect(*query.operands[0]);
}

std::vector<TableName> sourceTables(const Query& query) {
    std::vector<TableName> found;
    collectSources(query, {}, found);
    return found;
}

}  // namespace millrace::ast
