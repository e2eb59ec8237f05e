// The SQL standard's views, over the system tables.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "interpreter/SystemTables.h"
#include "sql/Statement.h"

namespace millrace {
namespace {

struct View {
    std::string_view name;
    std::string_view query;
};

constexpr auto kViews = std::to_array<View>({
    {"columns", R"(
        SELECT database AS table_catalog, database AS table_schema, table AS table_name, name AS column_name,
            position AS ordinal_position, default_expression AS column_default,
            toString(type LIKE 'Nullable(%' OR type LIKE 'LowCardinality(Nullable(%') AS is_nullable, type AS data_type,
            character_octet_length AS character_maximum_length, character_octet_length, numeric_precision,
            numeric_precision_radix, numeric_scale, datetime_precision, comment AS column_comment, type AS column_type
        FROM system.columns)"},
    {"key_column_usage", R"(
        SELECT 'def' AS constraint_catalog, database AS constraint_schema, toNullable('PRIMARY') AS constraint_name,
            'def' AS table_catalog, database AS table_schema, table AS table_name, toNullable(name) AS column_name,
            toUInt32(1) AS ordinal_position, NULL::Nullable(String) AS referenced_table_schema,
            NULL::Nullable(String) AS referenced_table_name, NULL::Nullable(String) AS referenced_column_name
        FROM system.columns WHERE is_in_primary_key)"},
    {"schemata", R"(
        SELECT name AS catalog_name, name AS schema_name, 'default' AS schema_owner FROM system.databases)"},
    {"tables", R"(
        SELECT database AS table_catalog, database AS table_schema, name AS table_name,
            multiIf(is_temporary, 'LOCAL TEMPORARY', engine LIKE '%View', 'VIEW', engine LIKE 'System%', 'SYSTEM VIEW',
                has_own_data, 'BASE TABLE', 'FOREIGN TABLE') AS table_type,
            total_rows AS table_rows, total_bytes AS data_length, toNullable(comment) AS table_comment
        FROM system.tables)"},
    {"views", R"(
        SELECT database AS table_catalog, database AS table_schema, name AS table_name, as_select AS view_definition,
            'NONE' AS check_option, 'NO' AS is_updatable, if(engine = 'View', 'NO', 'YES') AS is_insertable_into
        FROM system.tables WHERE engine LIKE '%View')"},
});

}  // namespace

std::vector<std::string_view> informationSchemaNames() {
    std::vector<std::string_view> names;
    for (const View& view : kViews) names.push_back(view.name);
    return names;
}

std::shared_ptr<const ast::CreateTable> informationSchemaView(std::string_view name) {
    const auto* view =
        std::ranges::find_if(kViews, [&](const View& one) { return absl::EqualsIgnoreCase(one.name, name); });
    if (view == kViews.end()) {
        fail(ErrorCode::UNKNOWN_TABLE, "There is no view {} in information_schema, which has {}", name,
             fmt::join(informationSchemaNames(), ", "));
    }
    // Each column is there in upper case too, since tools write both.
    std::string columns = "*";
    const auto inner = parseStatement(view->query);
    for (const ast::ExpressionPtr& column : std::get<ast::SelectStatement>(inner->body).query->select.columns) {
        const std::string& lower = column->alias.empty() ? column->names[0] : column->alias;
        columns += fmt::format(", {} AS {}", lower, absl::AsciiStrToUpper(lower));
    }
    const auto statement = parseStatement(
        fmt::format("CREATE VIEW information_schema.{} AS SELECT {} FROM ({})", view->name, columns, view->query));
    return {statement, &std::get<ast::CreateTable>(statement->body)};
}

}  // namespace millrace
