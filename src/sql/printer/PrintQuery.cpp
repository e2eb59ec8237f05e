#include <array>

#include <fmt/format.h>

#include "base/Quoting.h"
#include "sql/printer/Printing.h"

namespace millrace::ast {
namespace {

std::string columnAliasesToSql(const std::vector<std::string>& names) {
    return names.empty() ? "" : " (" + namesToSql(names, ", ") + ")";
}

std::string withToSql(const Select& select) {
    std::string items = commaSeparated(select.commonTables, [](const CommonTable& table) {
        return nameToSql(table.name) + columnAliasesToSql(table.columnAliases) + " AS (" + toSql(*table.query) + ")";
    });
    if (!select.with.empty()) items += (items.empty() ? "" : ", ") + toSql(select.with);
    return items.empty() ? "" : fmt::format("WITH {}{} ", select.recursive ? "RECURSIVE " : "", items);
}

std::string joinToSql(const Join& join) {
    static constexpr std::array kKinds = {"INNER", "LEFT",  "RIGHT", "FULL",      "CROSS",
                                          "",      "PASTE", "ARRAY", "LEFT ARRAY"};
    static constexpr std::array kStrictnesses = {"", "ALL ", "ANY ", "SEMI ", "ANTI ", "ASOF "};
    if (join.kind == Join::Kind::Comma) return ", " + toSql(join.table);
    std::string out = fmt::format(
        " {}{}{} JOIN {}", join.natural ? "NATURAL " : "", kStrictnesses.at(std::to_underlying(join.strictness)),
        kKinds.at(std::to_underlying(join.kind)), join.isArrayJoin() ? toSql(join.arrays) : toSql(join.table));
    appendClause(out, " ON ", join.on);
    if (!join.usingColumns.empty()) out += " USING (" + toSql(join.usingColumns) + ")";
    return out;
}

std::string groupingToSql(const Select& select) {
    std::string out;
    if (select.groupByAll) out += " GROUP BY ALL";
    if (!select.groupBy.empty()) out += " GROUP BY " + toSql(select.groupBy);
    if (select.grouping == Select::Grouping::Sets) {
        const auto setToSql = [](const Expressions& set) { return "(" + toSql(set) + (set.size() == 1 ? ",)" : ")"); };
        out += " GROUP BY GROUPING SETS (" + commaSeparated(select.groupingSets, setToSql) + ")";
    }
    if (select.grouping == Select::Grouping::Rollup) out += " WITH ROLLUP";
    if (select.grouping == Select::Grouping::Cube) out += " WITH CUBE";
    if (select.withTotals) out += " WITH TOTALS";
    return out;
}

std::string orderingToSql(const Select& select) {
    if (select.orderBy.empty()) return "";
    std::string out = " ORDER BY " + commaSeparated(select.orderBy, [](const OrderItem& item) { return toSql(item); });
    if (!select.interpolate) return out;
    const auto itemToSql = [](const Interpolation& item) {
        std::string text = nameToSql(item.column);
        appendClause(text, " AS ", item.expression);
        return text;
    };
    return out + " INTERPOLATE (" + commaSeparated(*select.interpolate, itemToSql) + ")";
}

void appendLimit(std::string& out, const Limit& limit) {
    appendClause(out, " LIMIT ", limit.count);
    appendClause(out, " OFFSET ", limit.offset);
}

std::string selectToSql(const Select& select) {
    std::string out = withToSql(select) + (select.distinct ? "SELECT DISTINCT " : "SELECT ") + toSql(select.columns);
    if (select.from) out += " FROM " + toSql(*select.from);
    for (const Join& join : select.joins) out += joinToSql(join);
    appendClause(out, " PREWHERE ", select.prewhere);
    appendClause(out, " WHERE ", select.where);
    out += groupingToSql(select);
    appendClause(out, " HAVING ", select.having);
    if (!select.windows.empty()) {
        out += " WINDOW " + commaSeparated(select.windows, [](const NamedWindow& named) {
                   return nameToSql(named.name) + " AS (" + toSql(named.window) + ")";
               });
    }
    appendClause(out, " QUALIFY ", select.qualify);
    out += orderingToSql(select);
    if (!select.limitBy.empty()) {
        appendLimit(out, select.limitPerGroup);
        out += " BY " + toSql(select.limitBy);
    }
    appendLimit(out, select.limit);
    if (select.withTies) out += " WITH TIES";
    if (!select.settings.empty()) out += " SETTINGS " + toSql(select.settings);
    return out;
}

/// A number that reads back as the same text.
bool isPlainInteger(std::string_view text) {
    constexpr size_t kMostDigits = 19;
    return !text.empty() && text.size() <= kMostDigits && (text[0] != '0' || text.size() == 1) &&
           text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

std::string toSql(const TableName& name) {
    return (name.database.empty() ? "" : nameToSql(name.database) + ".") + nameToSql(name.table);
}

std::string toSql(const TableSource& source) {
    std::string out;
    if (source.query) {
        out = "(" + toSql(*source.query) + ")";
    } else {
        out = source.function ? toSql(*source.function) : toSql(source.name);
    }
    if (!source.alias.empty()) out += " AS " + nameToSql(source.alias);
    out += columnAliasesToSql(source.columnAliases) + (source.final ? " FINAL" : "");
    appendClause(out, " SAMPLE ", source.sample);
    appendClause(out, " OFFSET ", source.sampleOffset);
    return out;
}

std::string toSql(const SettingChanges& changes) {
    return commaSeparated(changes, [](const SettingChange& change) {
        const std::string name = quoteIfNeeded(change.name) + " = ";
        if (!change.value) return name + "DEFAULT";
        return name + (isPlainInteger(*change.value) ? *change.value : quote(*change.value));
    });
}

std::string toSql(const Query& query) {
    if (query.kind == Query::Kind::Select) return selectToSql(query.select);
    static constexpr std::array kOperations = {"", "UNION", "INTERSECT", "EXCEPT"};
    static constexpr std::array kQuantifiers = {"", "ALL ", "DISTINCT "};
    std::string out;
    for (const QueryPtr& operand : query.operands) {
        if (!out.empty()) {
            out += fmt::format(" {} {}", kOperations.at(std::to_underlying(query.kind)),
                               kQuantifiers.at(std::to_underlying(query.quantifier)));
        }
        out += operand->kind == Query::Kind::Select ? toSql(*operand) : "(" + toSql(*operand) + ")";
    }
    return out;
}

}  // namespace millrace::ast
