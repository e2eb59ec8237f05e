#include "interpreter/Insert.h"

#include <absl/strings/match.h>

#include "formats/ColumnMatching.h"
#include "formats/FormatRegistry.h"
#include "interpreter/InsertValues.h"
#include "interpreter/Interpreters.h"
#include "interpreter/MaterializedViews.h"
#include "interpreter/access/Checks.h"
#include "planner/binder/Engines.h"
#include "planner/steps/ReadStep.h"
#include "storage/FileTable.h"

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

    Header listed;
    for (const ast::ExpressionPtr& item : insert.columns) {
        if (!item->is(ast::Expression::Kind::Identifier)) {
            listed.append_range(bindColumnList({withoutQualifier(item, insert.name.table)}, insertable, context));
            continue;
        }
        const std::string name = fmt::to_string(fmt::join(item->names, "."));
        const TableColumn* column = schema.find(name);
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
        if (!names.insert(column.name).second)
            fail(ErrorCode::DUPLICATE_COLUMN, "Column {} is listed twice", column.name);
    }
    if (listed.empty()) fail(ErrorCode::EMPTY_LIST_OF_COLUMNS_PASSED, "The INSERT lists no columns");
    return listed;
}

/// Adds a flag for each column that has a DEFAULT, so that a value which the input leaves out can be told from a zero.
Header withOmissionFlags(const Header& columns, const TableSchema& schema) {
    Header flagged = columns;
    for (const Field& column : columns) {
        if (schema.find(column.name)->expression) flagged.push_back(omissionFlag(column.name));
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

}  // namespace

InsertData findData(const ast::Insert& insert, InsertData data) {
    if (!insert.inputFile.empty()) {
        const FormatDefinition* format = formatOfPath(insert.inputFile);
        data = {.source = fileSource(insert.inputFile), .format = format != nullptr ? format->name : ""};
    } else if (!insert.data.empty()) {
        data.source = memorySource(std::string(insert.data));
    }
    if (!insert.format.empty()) data.format = insert.format;
    if (data.source && data.format.empty()) data.format = detectFormat(*data.source).name;
    return data;
}

Header insertableColumns(const TableSchema& schema) {
    Header columns;
    for (const TableColumn& column : schema.columns) {
        if (column.kind == Kind::Ordinary) columns.push_back({.name = column.name, .type = column.type});
    }
    return columns;
}

QueryPipeline insertRows(QueryPipelineBuilder rows, const InsertLayout& layout, const CatalogEntry& target,
                         StatementContext& context) {
    if (!layout.flagsDefaults && rows.header().size() != layout.columns.size()) {
        fail(ErrorCode::NUMBER_OF_COLUMNS_DOESNT_MATCH, "The query gives {} columns, where the table takes {}",
             rows.header().size(), layout.columns.size());
    }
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
    const SinkFactory sinks = target.table->write(rows, context.transaction(), context.context());
    return std::move(rows).finish(sinks, std::move(atEnd));
}

QueryPipeline interpret(const ast::Insert& insert, StatementContext& context, const InsertData& data) {
    if (const std::optional<ast::Insert> passed = pastBuffers(insert, context))
        return interpret(*passed, context, data);
    context.openInput = [&](const Header& structure) {
        const auto [source, format] = findData(insert, data);
        if (!source) fail(ErrorCode::NO_DATA_TO_INSERT, "The INSERT was given no data for input()");
        return makeStreamTable(source, {.format = format, .structure = structure}, context.settings());
    };
    PlanPtr plan = insert.query ? bindQuery(*insert.query, context) : nullptr;
    context.openInput = nullptr;
    CatalogEntry target;
    if (insert.function) {
        target.table = context.callTableFunction(*insert.function, context.context(), plan ? plan->header() : Header());
    } else {
        target = context.open(insert.name);
        if (!target.table) fail(ErrorCode::NOT_IMPLEMENTED, "{} is a view, and takes no rows", insert.name.table);
    }
    const TableSchema& schema = target.table->schema();
    InsertLayout layout{.columns = listedColumns(insert, schema, context)};
    if (plan) return insertRows(context.build(std::move(plan)), layout, target, context);

    const size_t threads = context.settings().number("max_threads");
    const auto [source, format] = findData(insert, data);
    if (!source) {
        layout.flagsDefaults = context.settings().flag("insert_header_marks_defaults");
        const Header pushed = layout.flagsDefaults ? withOmissionFlags(layout.columns, schema) : layout.columns;
        return insertRows(QueryPipelineBuilder::forPushing(pushed, threads), layout, target, context);
    }

    layout.flagsDefaults = true;
    if (absl::EqualsIgnoreCase(format, "Values")) {
        return insertRows({readValues(*source, layout.columns, context), threads}, layout, target, context);
    }
    const TablePtr input = makeStreamTable(source, {.format = format, .structure = layout.columns}, context.settings());
    plan = std::make_unique<ReadStep>(input, withOmissionFlags(layout.columns, schema));
    return insertRows(context.build(std::move(plan)), layout, target, context);
}

}  // namespace millrace
