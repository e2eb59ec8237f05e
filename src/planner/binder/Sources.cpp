#include "planner/binder/Sources.h"

#include <fmt/ranges.h>

#include "base/Error.h"
#include "base/Quoting.h"
#include "sql/Inspecting.h"

namespace millrace::binder {

std::string joinPath(Path path) { return path.size() == 1 ? path[0] : fmt::to_string(fmt::join(path, ".")); }

Sources::Sources(SourceTable table, std::vector<SourceColumn> columns)
    : tables_{std::move(table)}, columns_(std::move(columns)) {
    for (SourceColumn& column : columns_) column.table = 0;
}

Sources::Sources(SourceTable table, const Header& columns) : tables_{std::move(table)} {
    for (const Field& field : columns) columns_.push_back({.field = field, .table = 0});
}

std::vector<SourceColumn>& Sources::editColumns() {
    index_.clear();
    indexed_ = 0;
    return columns_;
}

void Sources::add(SourceColumn column) { columns_.push_back(std::move(column)); }

void Sources::append(Sources other) {
    for (SourceColumn& column : other.columns_) {
        if (column.table) *column.table += tables_.size();
        add(std::move(column));
    }
    for (SourceTable& table : other.tables_) {
        const auto sameAlias = [&](const SourceTable& present) { return present.alias == table.alias; };
        if (!table.alias.empty() && std::ranges::any_of(tables_, sameAlias)) {
            fail(ErrorCode::MULTIPLE_EXPRESSIONS_FOR_ALIAS, "Two tables have the alias {}", quote(table.alias, '`'));
        }
        tables_.push_back(std::move(table));
    }
}

const std::vector<size_t>& Sources::named(const std::string& name) const {
    for (; indexed_ < columns_.size(); ++indexed_) {
        const std::string& columnName = columns_[indexed_].field.name;
        index_[columnName].push_back(indexed_);
        const size_t dot = columnName.find('.');
        if (dot < columnName.size() - 1) index_[columnName.substr(0, dot + 1)].push_back(indexed_);
    }
    return index_[name];
}

bool Sources::isReachable(size_t column, std::optional<size_t> table) const {
    return table ? columns_[column].table == table : !columns_[column].merged;
}

std::optional<size_t> Sources::findColumn(const std::string& name, std::optional<size_t> table, bool preferLeft) const {
    std::optional<size_t> found;
    bool ambiguous = false;
    for (const size_t position : named(name)) {
        const SourceColumn& column = columns_[position];
        if (!isReachable(position, table) || column.field.name != name) continue;
        if (!column.table) return position;
        if (!found || (columns_[*found].yields && columns_[*found].table == column.table)) {
            found = position;
        } else if (!column.yields && columns_[*found].table != column.table) {
            ambiguous = true;
        }
    }
    if (ambiguous && !(preferLeft && tables_.size() == 2)) {
        fail(ErrorCode::AMBIGUOUS_IDENTIFIER, "Several tables have a column {}: name the table too", quote(name, '`'));
    }
    return found;
}

std::vector<size_t> Sources::findNested(const std::string& name, std::optional<size_t> table) const {
    std::vector<size_t> members;
    for (const size_t position : named(name + ".")) {
        const bool sameTable = members.empty() || columns_[members[0]].table == columns_[position].table;
        if (sameTable && isReachable(position, table)) members.push_back(position);
    }
    return members;
}

void Sources::findWithin(Path path, size_t skipped, std::optional<size_t> table, bool preferLeft,
                         std::vector<Match>& matches) const {
    for (size_t length = std::min(path.size(), skipped + ast::kMostPartsOfName); length > skipped; --length) {
        const std::string name = joinPath(path.subspan(skipped, length - skipped));
        if (const std::optional<size_t> column = findColumn(name, table, preferLeft)) {
            matches.push_back({.columns = {*column}, .length = length});
        } else if (std::vector<size_t> members = findNested(name, table); !members.empty() && length == path.size()) {
            matches.push_back({.columns = std::move(members), .isNested = true, .length = length});
        }
    }
}

std::vector<Sources::Match> Sources::find(Path path, bool preferLeft) const {
    std::vector<Match> matches;
    for (size_t qualifier = 1; qualifier <= 2 && qualifier < path.size(); ++qualifier) {
        if (const std::optional<size_t> table = findTable(path.first(qualifier))) {
            findWithin(path, qualifier, table, preferLeft, matches);
        }
    }
    if (matches.empty() || matches[0].length < path.size()) findWithin(path, 0, std::nullopt, preferLeft, matches);
    return matches;
}

std::optional<size_t> Sources::findTable(Path path) const {
    std::optional<size_t> found;
    for (size_t position = 0; position < tables_.size() && path.size() <= 2; ++position) {
        const SourceTable& table = tables_[position];
        if (path.size() == 1 && table.alias == path[0]) return position;
        const bool matches = table.name == path.back() && (path.size() == 1 || table.database == path[0]);
        if (matches && (!found || (table.alias.empty() && !tables_[*found].alias.empty()))) found = position;
    }
    return found;
}

std::optional<size_t> Sources::positionOf(ColumnId id) const {
    for (size_t position = 0; position < columns_.size(); ++position) {
        if (columns_[position].field.id == id) return position;
    }
    return std::nullopt;
}

std::string Sources::displayName(size_t column) const {
    const SourceColumn& own = columns_[column];
    const std::string& name = own.field.name;
    if (!own.table || tables_.size() == 1) return name;

    const bool isShared = std::ranges::any_of(
        named(name), [&](size_t other) { return columns_[other].table && columns_[other].table != own.table; });
    const SourceTable& table = tables_[*own.table];
    const std::string& qualifier = table.alias.empty() ? table.name : table.alias;
    const bool isPreferred = *own.table == 0 && (tables_.size() == 2 || own.merged);
    return !isShared || isPreferred || qualifier.empty() ? name : qualifier + "." + name;
}

}  // namespace millrace::binder
