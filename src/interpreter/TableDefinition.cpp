#include "interpreter/TableDefinition.h"

#include "base/SettingsTable.h"
#include "interpreter/RowCompletion.h"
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

/// Fills in what `AS table`, `AS function()` or `AS SELECT` stands for.
void copyFromSource(ast::CreateTable& create, const Header& queryColumns, StatementContext& context) {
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
            if (!settings.empty()) create.storage.settings = settings;
            create.indexes = source.definition->indexes;
        }
    } else if (create.columns.empty()) {
        create.columns = definitionsOf(queryColumns);
    }
    if (create.columns.empty()) fail(ErrorCode::INCORRECT_QUERY, "Table {} needs a list of columns", create.name.table);
}

/// Applies NULL and NOT NULL, and makes `n Nested(a T)` the column `n.a Array(T)`.
ColumnDefinitions spellOutTypes(const ColumnDefinitions& declared, bool nullableByDefault, bool flattenNested) {
    ColumnDefinitions columns;
    for (ast::ColumnDefinition column : declared) {
        if (!column.type) {
            columns.push_back(std::move(column));
            continue;
        }
        DataType type = resolveType(*column.type);
        if (column.nullable && (type.isNullable() || (*column.nullable && !type.canBeNullable()))) {
            fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "Column {} of type {} cannot be marked NULL or NOT NULL",
                 column.name, type);
        }
        if (std::exchange(column.nullable, std::nullopt).value_or(nullableByDefault)) type = type.nullable();
        if (column.type->text == "Nested" && flattenNested) {
            for (const auto& [name, element] :
                 std::views::zip(type.element().elementNames(), type.element().children())) {
                columns.push_back({.name = column.name + "." + name, .type = nameOf(DataType::array(element))});
            }
        } else {
            column.type = nameOf(type);
            columns.push_back(std::move(column));
        }
    }
    return columns;
}

/// Gives each column with no type that of its expression, which may read other such columns.
void inferTypes(ColumnDefinitions& columns, StatementContext& context) {
    Header typed;
    std::vector<ast::ColumnDefinition*> untyped;
    for (ast::ColumnDefinition& column : columns) {
        if (column.type) {
            typed.push_back({.name = column.name, .type = resolveType(*column.type)});
        } else if (column.defaultExpression) {
            untyped.push_back(&column);
        } else {
            fail(ErrorCode::INCORRECT_QUERY, "Column {} needs a type or an expression", column.name);
        }
    }
    while (!untyped.empty()) {
        std::exception_ptr unresolved;
        const size_t inferred = std::erase_if(untyped, [&](ast::ColumnDefinition* column) {
            try {
                const DataType type = bindExpression(column->defaultExpression, typed, context)->type;
                typed.push_back(
                    {.name = column->name, .type = column->nullable.value_or(false) ? type.nullable() : type});
            } catch (const Error& error) {
                if (error.code() != ErrorCode::UNKNOWN_IDENTIFIER) throw;
                unresolved = std::current_exception();
                return false;
            }
            column->type = nameOf(typed.back().type);
            column->nullable.reset();
            return true;
        });
        if (inferred == 0) std::rethrow_exception(unresolved);
    }
}

bool canBeStored(const DataType& type) {
    return !type.isNothing() && !type.is(TypeId::Interval) &&
           (type.is(TypeId::AggregateFunction) || std::ranges::all_of(type.children(), canBeStored));
}

void checkColumns(const ast::CreateTable& create, StatementContext& context) {
    const TableSchema schema = TableSchema::of(create);
    std::set<std::string_view> names;
    for (const TableColumn& column : schema.columns) {
        if (!names.insert(column.name).second)
            fail(ErrorCode::DUPLICATE_COLUMN, "There are two columns named {}", column.name);
        if (!create.isView && !canBeStored(column.type)) {
            fail(ErrorCode::DATA_TYPE_CANNOT_BE_USED_IN_TABLES, "Column {} has type {}, which a table cannot store",
                 column.name, column.type);
        }
    }
    if (schema.storedColumns().empty())
        fail(ErrorCode::EMPTY_LIST_OF_COLUMNS_PASSED, "A table needs a column that is stored");
    RowCompletion::check(schema, create.constraints, context);
}

void completeStorage(ast::CreateTable& create, const Settings& settings) {
    ast::Storage& storage = create.storage;
    if (!storage.ttl.empty() ||
        std::ranges::any_of(create.columns, [](const auto& column) { return column.ttl != nullptr; })) {
        fail(ErrorCode::NOT_IMPLEMENTED, "TTL is not supported");
    }
    if (storage.engine.empty()) {
        storage.engine = settings.text(create.temporary ? "default_temporary_table_engine" : "default_table_engine");
    }
    if (!storage.engine.ends_with("MergeTree")) return;

    if (!storage.orderBy) storage.orderBy = storage.primaryKey ? storage.primaryKey : ast::makeCall("tuple", {});
    for (const auto& [name, value] : storage.settings) {
        // ClickHouse takes a query's settings in this clause too.
        const bool isForQueries = !SettingsTable::forMergeTree().find(name) && SettingsTable::forQueries().find(name);
        const SettingDefinition setting =
            (isForQueries ? SettingsTable::forQueries() : SettingsTable::forMergeTree()).get(name);
        if (value) setting.accept(*value);
    }
}

}  // namespace

ast::CreateTable completeDefinition(ast::CreateTable create, const Header& queryColumns, StatementContext& context) {
    const Settings& settings = context.settings();
    if (!create.temporary) create.name.database = context.databaseOf(create.name);
    const bool nullableByDefault = !create.columns.empty() && settings.flag("data_type_default_nullable");
    copyFromSource(create, queryColumns, context);
    create.columns = spellOutTypes(create.columns, nullableByDefault, settings.flag("flatten_nested"));
    inferTypes(create.columns, context);
    checkColumns(create, context);

    if (!create.isView) create.query = nullptr;
    if (!create.isView && !create.asFunction) completeStorage(create, settings);
    create.ifNotExists = create.mustExist = create.empty = false;
    return create;
}

}  // namespace millrace
