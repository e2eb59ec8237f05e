#include "interpreter/insert/Insert.h"

#include <absl/strings/match.h>

#include "base/NameIndex.h"
#include "base/Quoting.h"
#include "formats/ColumnMatching.h"
#include "interpreter/Interpreters.h"
#include "interpreter/access/Checks.h"
#include "interpreter/insert/InsertData.h"
#include "interpreter/insert/MaterializedViews.h"
#include "planner/binder/Engines.h"
#include "planner/steps/ReadStep.h"
#include "sql/Building.h"
#include "sql/Printer.h"
#include "storage/file/ObjectTable.h"
#include "storage/outside/ForeignTable.h"

namespace millrace {
namespace {

using Kind = TableColumn::Kind;

/// `*` for `table.*`.
ast::ExpressionPtr withoutQualifier(const ast::ExpressionPtr& item, const std::string& table) {
    if (!item->matcher || item->matcher->qualifier.empty() || item->matcher->qualifier.back() != table) return item;
    auto matcher = std::make_shared<ast::Matcher>(*item->matcher);
    matcher->qualifier.clear();
    return ast::finish({.kind = item->kind, .matcher = std::move(matcher)});
}

Header listedColumns(const ast::Insert& insert, const TableSchema& schema, StatementContext& context) {
    Header insertable = insertableColumns(schema);
    if (insert.columns.empty()) return insertable;

    const NameIndex positions(schema.columns);
    Header listed;
    for (const ast::ExpressionPtr& item : insert.columns) {
        if (!item->is(ast::Expression::Kind::Identifier)) {
            listed.append_range(bindColumnList({withoutQualifier(item, insert.name.table)}, insertable, context));
            continue;
        }
        const std::string name = fmt::to_string(fmt::join(item->names, "."));
        const std::optional<size_t> position = positions.find(name);
        const TableColumn* column = position ? &schema.columns[*position] : nullptr;
        if (column == nullptr || column->kind == Kind::Alias) {
            fail(ErrorCode::NO_SUCH_COLUMN_IN_TABLE, "The table has no column {} to insert into", name);
        }
        if (column->kind == Kind::Materialized && !context.settings().flag("insert_allow_materialized_columns")) {
            fail(ErrorCode::ILLEGAL_COLUMN, "Column {} is MATERIALIZED, so it takes no inserted values", name);
        }
        listed.push_back({.name = name, .type = column->type});
    }
    std::set<std::string_view> names;
    for (const Field& column : listed) {
        if (!names.insert(column.name).second) {
            fail(ErrorCode::DUPLICATE_COLUMN, "Column {} is listed twice", column.name);
        }
    }
    if (listed.empty()) fail(ErrorCode::EMPTY_LIST_OF_COLUMNS_PASSED, "The INSERT lists no columns");
    return listed;
}

/// Adds a flag for each column that has a DEFAULT, so that a value which the input leaves out can be told from a zero.
Header withOmissionFlags(const Header& columns, const TableSchema& schema) {
    const NameIndex positions(schema.columns);
    Header flagged = columns;
    for (const Field& column : columns) {
        if (schema.columns[positions.at(column.name)].expression) flagged.push_back(omissionFlag(column.name));
    }
    return flagged;
}

/// For an insert into a Buffer, the same insert into the table behind it.
std::optional<ast::Insert> pastBuffers(const ast::Insert& insert, StatementContext& context) {
    std::optional<ast::Insert> passed;
    std::set<TablePtr> buffers;
    while (!insert.function) {
        const CatalogEntry entry = context.open(passed ? passed->name : insert.name);
        if (!entry.definition || entry.definition->storage.engine != "Buffer") break;
        if (!buffers.insert(entry.table).second) {
            fail(ErrorCode::BAD_ARGUMENTS, "The Buffer {} writes to itself", entry.definition->name.table);
        }
        if (!passed) {
            passed.emplace(insert).columns.clear();
            for (const Field& column : listedColumns(insert, entry.table->schema(), context)) {
                passed->columns.push_back(ast::makeIdentifier(column.name));
            }
        }
        passed->name = bufferTarget(entry.definition->storage);
        if (passed->name.database.empty()) passed->name.database = entry.definition->name.database;
        checkWriting(passed->name, context);
    }
    return passed;
}

/// The INSERT's query. If that is `SELECT * FROM file(...)` or the like, the function is offered the table's columns,
/// and the query gives omission flags after its own.
ast::QueryPtr withTargetStructure(const ast::Insert& insert, StatementContext& context) {
    constexpr auto kReaders = std::to_array<std::string_view>({"file", "format", "url", "s3"});
    const ast::Select& select = insert.query->select;
    const bool readsAll = select.from && select.from->function && select.joins.empty() &&
                          std::ranges::contains(kReaders, select.from->function->text) &&
                          select.from->columnAliases.empty() && select.groupBy.empty() && select.groupingSets.empty() &&
                          ast::toSql(select.columns) == "*";
    if (insert.function || !readsAll ||
        context.settings().number("use_structure_from_insertion_table_in_table_functions") == 0) {
        return insert.query;
    }
    const TablePtr table = context.open(insert.name).table;
    if (!table) return insert.query;

    const Header columns = listedColumns(insert, table->schema(), context);
    std::string structure;
    for (const Field& column : columns) {
        structure += fmt::format("{}{} {}", structure.empty() ? "" : ", ", quote(column.name, '`'), column.type);
    }
    ast::Expression call = *select.from->function;
    call.arguments.push_back(makeNamedArgument(std::string(kTargetStructure), ast::makeString(structure)));
    const auto query = std::make_shared<ast::Query>(*insert.query);
    query->select.from->function = ast::finish(std::move(call));
    for (const Field& flag : withOmissionFlags(columns, table->schema()) | std::views::drop(columns.size())) {
        query->select.columns.push_back(ast::makeIdentifier(flag.name));
    }
    return query;
}

void checkColumnCount(size_t given, const InsertLayout& layout) {
    if (given == layout.columns.size()) return;
    fail(ErrorCode::NUMBER_OF_COLUMNS_DOESNT_MATCH, "The query gives {} columns, where the table takes {}", given,
         layout.columns.size());
}

TablePtr openFunction(const ast::Insert& insert, Header columns, StatementContext& context) {
    Insertion insertion{.columns = std::move(columns)};
    if (insert.partitionBy) {
        insertion.partitionKey = [&](const Header& tableColumns) {
            return std::pair(insert.partitionBy, bindExpression(insert.partitionBy, tableColumns, context));
        };
    }
    return context.callTableFunction(*insert.function, context.context(), &insertion);
}

}  // namespace

bool heedsOrder(const Table& table) { return table.engine() != "MergeTree" && table.engine() != "Null"; }

Header insertableColumns(const TableSchema& schema) {
    Header columns;
    for (const TableColumn& column : schema.columns) {
        if (column.kind == Kind::Ordinary) columns.push_back({.name = column.name, .type = column.type});
    }
    return columns;
}

QueryPipeline insertRows(QueryPipelineBuilder rows, const InsertLayout& layout, const CatalogEntry& target,
                         StatementContext& context) {
    if (!layout.flagsDefaults) checkColumnCount(rows.header().size(), layout);
    rows.dropTotals();
    rows.dropExtremes();
    // A materialized view that writes TO a table stands for that table.
    std::vector<ast::TableName> names;
    auto definition = target.definition;
    if (definition) names.push_back(definition->name);
    if (definition && definition->target) {
        names.push_back(*definition->target);
        definition = context.open(names.back()).definition;
    }
    const TableSchema& schema = target.table->schema();
    RowCompletion(rows.header(), layout, schema, definition ? definition->constraints : RowCompletion::Constraints(),
                  context)
        .addTo(rows);

    std::function<void()> atEnd;
    if (const auto views = ViewFeed::find(names, schema, context)) {
        views->tap(rows);
        atEnd = [views] { views->flush(); };
    }
    rows.hold(target.table);
    const SinkFactory sinks =
        givenOnly(target.table, layout.columns)->write(rows, context.transaction(), context.context());
    return std::move(rows).finish(sinks, std::move(atEnd));
}

QueryPipeline interpret(const ast::Insert& insert, StatementContext& context, const InsertData& data) {
    if (const std::optional<ast::Insert> passed = pastBuffers(insert, context)) {
        return interpret(*passed, context, data);
    }
    context.openInput = [&](const Header& structure) {
        const InsertData found = findData(insert, data);
        if (!found.source) fail(ErrorCode::NO_DATA_TO_INSERT, "The INSERT was given no data for input()");
        return dataAsTable(insert, found, structure, context.settings());
    };
    const ast::QueryPtr query = insert.query ? withTargetStructure(insert, context) : nullptr;
    PlanPtr plan = query ? bindQuery(*query, context) : nullptr;
    context.openInput = nullptr;
    CatalogEntry target;
    if (insert.function) {
        target.table = openFunction(insert, plan ? plan->header() : Header(), context);
    } else {
        target = context.open(insert.name);
        if (!target.table) fail(ErrorCode::NOT_IMPLEMENTED, "{} is a view, and takes no rows", insert.name.table);
    }
    const TableSchema& schema = target.table->schema();
    InsertLayout layout{.columns = listedColumns(insert, schema, context)};
    if (query != insert.query) {
        layout.flagsDefaults = true;
        checkColumnCount(plan->header().size() + 1 - query->select.columns.size(), layout);
    }
    if (plan) return insertRows(context.build(std::move(plan), heedsOrder(*target.table)), layout, target, context);

    const size_t threads = context.settings().number("max_threads");
    const InsertData found = findData(insert, data);
    if (!found.source) {
        layout.flagsDefaults = context.settings().flag("insert_header_marks_defaults");
        const Header pushed = layout.flagsDefaults ? withOmissionFlags(layout.columns, schema) : layout.columns;
        return insertRows(QueryPipelineBuilder::forPushing(pushed, threads), layout, target, context);
    }

    layout.flagsDefaults = true;
    if (absl::EqualsIgnoreCase(found.format, "Values")) {
        return insertRows({readValues(*found.source, layout.columns, context), threads}, layout, target, context);
    }
    const TablePtr input = dataAsTable(insert, found, layout.columns, context.settings());
    plan = std::make_unique<ReadStep>(input, withOmissionFlags(layout.columns, schema));
    return insertRows(context.build(std::move(plan), heedsOrder(*target.table)), layout, target, context);
}

}  // namespace millrace
