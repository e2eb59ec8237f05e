#pragma once

#include "sql/Alter.h"
#include "sql/Printer.h"

/// What the files of the printer share.
namespace millrace::ast {

/// The name, in backquotes unless it is a plain word that the parser cannot take for a keyword.
std::string nameToSql(std::string_view name);
/// Each name as nameToSql gives it.
std::string namesToSql(const std::vector<std::string>& names, std::string_view separator);

/// In parentheses if it has an alias, so that it may stand where AS would mean something else.
std::string toEnclosedSql(const Expression& expression);
std::string toSql(const OrderItem& item);
/// Without its parentheses.
std::string toSql(const Window& window);
std::string toSql(const TableName& name);
std::string toSql(const TableSource& source);
std::string toSql(const SettingChanges& changes);
std::string toSql(const ColumnDefinition& column);
/// These two start at the name.
std::string toSql(const IndexDefinition& index);
std::string toSql(const ConstraintDefinition& constraint);
std::string toSql(const TtlRule& rule);
std::string sortingKeyToSql(const ExpressionPtr& key);

std::string toSql(const Partition& partition);

inline std::string_view when(bool condition, std::string_view text) { return condition ? text : ""; }

/// Appends `prefix` and the expression, if there is one.
void appendClause(std::string& out, std::string_view prefix, const ExpressionPtr& expression);

/// What `print` gives for each item, with commas between.
template <class Items, class Print>
std::string commaSeparated(const Items& items, Print print) {
    std::string out;
    for (const auto& item : items) {
        if (!out.empty()) out += ", ";
        out += print(item);
    }
    return out;
}

}  // namespace millrace::ast
