#include "interpreter/definition/TableDefinition.h"

#include <bit>

#include "base/NameIndex.h"
#include "base/SettingsTable.h"
#include "base/Stack.h"
#include "interpreter/access/Checks.h"
#include "interpreter/insert/RowCompletion.h"
#include "planner/PlanStep.h"
#include "planner/binder/Engines.h"
#include "sql/Building.h"
#include "sql/Inspecting.h"
#include "sql/OutsideSystems.h"
#include "sql/Printer.h"
#include "sql/Rewriting.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

using ColumnDefinitions = std::vector<ast::ColumnDefinition>;

ast::TypeName nameOf(const DataType& type) { return parseDataType(type.name()); }

ColumnDefinitions definitionsOf(const Header& header) {
    ColumnDefinitions columns;
    for (const Field& field : header) columns.push_back({.name = field.name, .type = nameOf(field.type)});
    return columns;
}

/// Those that the engine's table function finds, given the same arguments.
Header outsideColumns(const ast::Storage& storage, StatementContext& context) {
    const std::string function(findOutsideSystem(storage.engine)->function);
    checkTableFunction(function, context.rights());
    ast::Expressions arguments = storage.engineArguments;
    for (const auto& [name, value] : storage.settings) {
        if (value) arguments.push_back(ast::makeCall("SETTINGS", {ast::makeString(name), ast::makeString(*value)}));
    }
    return context.callTableFunction(*ast::makeCall(function, arguments), context.context())->schema().storedColumns();
}

/// Fills in what `AS table`, `AS function()` or `AS SELECT` stands for.
void copyFromSource(ast::CreateTable& create, const Header& queryColumns, StatementContext& context) {
    pinCurrentDatabase(create, context.context().currentDatabase);
    if (create.asFunction) {
        const TablePtr table = context.callTableFunction(*create.asFunction, context.context());
        if (!create.columns.empty()) {
            fail(ErrorCode::NOT_IMPLEMENTED, "A table made AS a table function takes its columns from the function");
        }
        create.columns = definitionsOf(table->schema().storedColumns());
    } else if (create.asTable) {
        const CatalogEntry source = context.open(*std::exchange(create.asTable, std::nullopt));
        if (!source.definition) {
            create.columns = definitionsOf(source.table->schema().storedColumns());
            return;
        }
        create.columns = source.definition->columns;
        create.constraints = source.definition->constraints;
        if (create.storage.engine.empty() && !create.storage.orderBy && !create.temporary) {
            const ast::SettingChanges settings = create.storage.settings;
            create.storage = source.definition->storage;
            create.asFunction = source.definition->asFunction;
            if (!settings.empty()) create.storage.settings = settings;
            create.indexes = source.definition->indexes;
        }
    } else if (create.columns.empty() && queryColumns.empty() && findOutsideSystem(create.storage.engine) != nullptr) {
        create.columns = definitionsOf(outsideColumns(create.storage, context));
    } else if (create.columns.empty()) {
        const ast::QueryPtr rows = queryColumns.empty() ? selectFromEngine(create.storage) : nullptr;
        create.columns = definitionsOf(rows ? bindQuery(*rows, context)->header() : queryColumns);
    }
    if (create.columns.empty() && !create.isView) {
        fail(ErrorCode::INCORRECT_QUERY, "Table {} needs a list of columns", create.name.table);
    }
}

/// Gives each column with no type that of its expression, which may read other such columns.
void inferTypes(ColumnDefinitions& columns, StatementContext& context) {
    if (std::ranges::all_of(columns, [](const auto& column) { return column.type.has_value(); })) return;
    RowBinder binder({}, context);
    for (const ast::ColumnDefinition& column : columns) {
        if (column.type) binder.add({.name = column.name, .type = resolveType(*column.type)});
    }

    const NameIndex positions(columns);
    std::vector<bool> isEntered(columns.size());
    const auto infer = [&](this const auto& self, size_t position) -> void {
        ast::ColumnDefinition& column = columns[position];
        if (column.type || isEntered[position]) return;
        if (!column.defaultExpression) {
            fail(ErrorCode::INCORRECT_QUERY, "Column {} needs a type or an expression", column.name);
        }
        isEntered[position] = true;
        checkStack();
        for (const std::string& name : ast::namesRead(column.defaultExpression)) {
            if (const std::optional<size_t> read = positions.find(name)) self(*read);
        }
        DataType type = binder.bind(column.defaultExpression)->type;
        if (std::exchange(column.nullable, std::nullopt).value_or(false)) type = type.nullable();
        column.type = nameOf(type);
        binder.add({.name = column.name, .type = type});
    };
    for (size_t position = 0; position < columns.size(); ++position) infer(position);
}

bool hasEngine(const ast::CreateTable& create) {
    return !create.asFunction && (!create.isView || (create.materialized && !create.target));
}

bool canBeStored(const DataType& type) {
    return !type.isNothing() &&
           (type.is(TypeId::AggregateFunction) || std::ranges::all_of(type.children(), canBeStored));
}

void checkColumns(const ast::CreateTable& create, StatementContext& context) {
    const TableSchema schema = TableSchema::of(create);
    std::set<std::string_view> names;
    for (const TableColumn& column : schema.columns) {
        if (!names.insert(column.name).second) {
            fail(ErrorCode::DUPLICATE_COLUMN, "There are two columns named {}", column.name);
        }
        if (hasEngine(create) && !canBeStored(column.type)) {
            fail(ErrorCode::DATA_TYPE_CANNOT_BE_USED_IN_TABLES, "Column {} has type {}, which a table cannot store",
                 column.name, column.type);
        }
    }
    if (schema.storedColumns().empty() && !create.isView) {
        fail(ErrorCode::EMPTY_LIST_OF_COLUMNS_PASSED, "A table needs a column that is stored");
    }
    RowCompletion::check(schema, create.constraints, context);
}

/// Every column that a materialized view's query gives must have a place in the table that it writes to.
void checkViewColumns(const ast::CreateTable& view, const Header& queryColumns, StatementContext& context) {
    if (context.settings().flag("allow_materialized_view_with_bad_select")) return;
    const TableSchema table =
        view.target ? context.openForWriting(*view.target).table->schema() : TableSchema::of(view);
    const NameIndex present(table.columns);
    for (const Field& column : queryColumns) {
        if (present.contains(column.name)) continue;
        fail(ErrorCode::THERE_IS_NO_COLUMN,
             "The view's query gives a column {}, which its table does not have. AS can name it", column.name);
    }
}

void completeStorage(ast::CreateTable& create, const Settings& settings) {
    ast::Storage& storage = create.storage;
    if (storage.engine.empty()) {
        storage.engine = settings.text(create.temporary ? "default_temporary_table_engine" : "default_table_engine");
    }
    if (!ast::isMergeTree(storage)) {
        const auto hasTtl = [](const ast::ColumnDefinition& column) { return column.ttl != nullptr; };
        if (storage.ttl.empty() && std::ranges::none_of(create.columns, hasTtl)) return;
        fail(ErrorCode::BAD_ARGUMENTS, "Engine {} has no TTL", storage.engine);
    }

    if (!storage.orderBy) storage.orderBy = storage.primaryKey ? storage.primaryKey : ast::makeCall("tuple", {});
    // ClickHouse always spells this setting out, and tools that compare definitions expect it.
    if (!std::ranges::contains(storage.settings, "index_granularity", &ast::SettingChange::name)) {
        storage.settings.push_back({.name = "index_granularity", .value = "8192"});
    }
    for (const auto& [name, value] : storage.settings) {
        // ClickHouse takes a query's settings in this clause too.
        const bool isForQueries = !SettingsTable::forMergeTree().find(name) && SettingsTable::forQueries().find(name);
        const SettingDefinition setting =
            (isForQueries ? SettingsTable::forQueries() : SettingsTable::forMergeTree()).get(name);
        if (value) setting.accept(*value);
    }
}

/// Unless it is given, ZSTD's level is 1, and the width that Delta and Gorilla take is that of the column's type.
void spellOutCodecs(ast::Expressions& codecs, const DataType& type) {
    const bool hasWidth = std::has_single_bit(type.width()) && type.width() <= sizeof(UInt64);
    for (ast::ExpressionPtr& codec : codecs) {
        const std::string name = ast::toSql(*codec);
        if (name != "ZSTD" && !(hasWidth && (name == "Delta" || name == "Gorilla"))) continue;
        const size_t argument = name == "ZSTD" ? 1 : type.width();
        codec = ast::makeCall(name, {ast::makeNumber(std::to_string(argument))});
    }
}

}  // namespace

ColumnDefinitions spellOutTypes(const ColumnDefinitions& declared, bool nullableByDefault, bool flattenNested) {
    ColumnDefinitions columns;
    for (ast::ColumnDefinition column : declared) {
        if (!column.type) {
            if (nullableByDefault && !column.nullable) column.nullable = true;
            columns.push_back(std::move(column));
            continue;
        }
        DataType type = resolveType(*column.type);
        if (column.nullable && (type.isNullable() || (*column.nullable && !type.canBeNullable()))) {
            fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "Column {} of type {} cannot be marked NULL or NOT NULL",
                 column.name, type);
        }
        const bool defaultsToNull =
            column.defaultExpression && column.defaultExpression->is(ast::Expression::Kind::Null);
        if (std::exchange(column.nullable, std::nullopt)
                .value_or((nullableByDefault || defaultsToNull) && !type.isTuple())) {
            type = type.nullable();
        }
        if (column.type->text == "Nested" && flattenNested) {
            for (const auto& [name, element] :
                 std::views::zip(type.element().elementNames(), type.element().children())) {
                columns.push_back({.name = column.name + "." + name, .type = nameOf(DataType::array(element))});
            }
        } else {
            const bool nested = column.type->text == "Nested";
            column.type = nameOf(nested ? type.element() : type);
            if (nested) column.type->text = "Nested";
            spellOutCodecs(column.codecs, type);
            columns.push_back(std::move(column));
        }
    }
    return columns;
}

ast::CreateTable completeDefinition(ast::CreateTable create, const Header& queryColumns, StatementContext& context) {
    const Settings& settings = context.settings();
    if (!create.temporary) create.name.database = context.databaseOf(create.name);
    if (create.target) create.target->database = context.databaseOf(*create.target);
    const bool nullableByDefault = !create.columns.empty() && settings.flag("data_type_default_nullable");
    copyFromSource(create, queryColumns, context);
    create.columns = spellOutTypes(create.columns, nullableByDefault, settings.flag("flatten_nested"));
    if (!create.isView) create.query = nullptr;
    create.ifNotExists = create.mustExist = create.empty = create.populate = create.attach = false;
    create = reviseDefinition(std::move(create), queryColumns, context);
    if (create.materialized) checkViewColumns(create, queryColumns, context);
    authorizeDefinition(create, context);
    return create;
}

ast::CreateTable reviseDefinition(ast::CreateTable create, const Header& queryColumns, StatementContext& context) {
    // With a database in each name, a view means the same in any session.
    if (create.query) {
        create.query =
            ast::withTableNames(create.query, [&](ast::TableName& name) { name.database = context.databaseOf(name); });
    }
    create.columns = create.columns.empty() ? definitionsOf(queryColumns) : spellOutTypes(create.columns, false, false);
    inferTypes(create.columns, context);
    checkColumns(create, context);
    if (hasEngine(create)) completeStorage(create, context.settings());
    return create;
}

bool storesAlike(const ast::CreateTable& left, const ast::CreateTable& right) {
    const auto layout = [](const ast::CreateTable& table) {
        return std::array{describe(TableSchema::of(table).storedColumns()), ast::keyToSql(table.storage.partitionBy),
                          ast::keyToSql(table.storage.orderBy)};
    };
    return layout(left) == layout(right);
}

}  // namespace millrace
