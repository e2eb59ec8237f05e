#pragma once

#include <string_view>
#include <variant>

#include "sql/Query.h"
#include "sql/TypeName.h"

namespace millrace::ast {

struct Statement;

struct ColumnDefinition {
    enum class DefaultKind : UInt8 { None, Default, Materialized, Alias, Ephemeral };

    std::string name;
    /// Absent when the default expression gives it.
    std::optional<TypeName> type;
    /// Set by NULL or NOT NULL.
    std::optional<bool> nullable;
    DefaultKind defaultKind = DefaultKind::None;
    /// Null for None, and for a bare EPHEMERAL.
    ExpressionPtr defaultExpression;
    std::string comment;
    Expressions codecs;
    ExpressionPtr ttl;
};

/// A data-skipping index.
struct IndexDefinition {
    std::string name;
    ExpressionPtr expression;
    ExpressionPtr type;
    ExpressionPtr granularity;
};

struct ConstraintDefinition {
    std::string name;
    /// ASSUME, not CHECK.
    bool assumed = false;
    ExpressionPtr condition;
};

struct TtlRule {
    enum class Action : UInt8 { Delete, GroupBy, Recompress, ToDisk, ToVolume };

    ExpressionPtr expression;
    Action action = Action::Delete;
    ExpressionPtr where;
    /// GroupBy: the keys. Recompress: the codecs. ToDisk and ToVolume: the name, as a string.
    Expressions operands;
    /// After GroupBy, `SET column = expression`, each as `equals(column, expression)`.
    Expressions assignments;
};

/// The ENGINE clause and those that go with it. Each may be absent. A key is one expression, often a `tuple` call.
struct Storage {
    std::string engine;
    Expressions engineArguments;
    ExpressionPtr partitionBy;
    /// Wherever it was written, the list of columns included.
    ExpressionPtr primaryKey;
    /// A part written with DESC is wrapped in a call of kDescendingKey.
    ExpressionPtr orderBy;
    ExpressionPtr sampleBy;
    std::vector<TtlRule> ttl;
    SettingChanges settings;
};
inline constexpr std::string_view kDescendingKey = "__descendingKey";

struct SelectStatement {
    QueryPtr query;
};

struct Explain {
    enum class Kind : UInt8 { Plan, Ast, Syntax, Pipeline, Analyze };

    Kind kind = Kind::Plan;
    /// `header = 1, graph = 1`
    SettingChanges options;
    std::shared_ptr<const Statement> statement;
};

/// CREATE TABLE, and CREATE VIEW, whose definition is `query`.
struct CreateTable {
    TableName name;
    bool isView = false;
    bool temporary = false;
    bool orReplace = false;
    /// REPLACE TABLE: as `orReplace`, which is set too, but the table must exist.
    bool mustExist = false;
    bool ifNotExists = false;

    std::vector<ColumnDefinition> columns;
    std::vector<IndexDefinition> indexes;
    std::vector<ConstraintDefinition> constraints;
    Storage storage;

    /// AS another table, AS a table function, or AS a query.
    std::optional<TableName> asTable;
    ExpressionPtr asFunction;
    QueryPtr query;
    /// EMPTY AS: take the query's columns and none of its rows.
    bool empty = false;
    std::string comment;
};

struct CreateDatabase {
    std::string name;
    bool ifNotExists = false;
    Storage storage;
    std::string comment;
};

struct CreateFunction {
    std::string name;
    bool orReplace = false;
    bool ifNotExists = false;
    ExpressionPtr lambda;
};

enum class ObjectKind : UInt8 { Table, View, Database, Function };

/// In Drop, Exists and ShowCreate, the name of a database or a function is in TableName::table.
struct Drop {
    ObjectKind kind = ObjectKind::Table;
    std::vector<TableName> names;
    bool temporary = false;
    bool ifExists = false;
    bool ifEmpty = false;
};

struct Exists {
    ObjectKind kind = ObjectKind::Table;
    TableName name;
    bool temporary = false;
};

struct ShowCreate {
    ObjectKind kind = ObjectKind::Table;
    TableName name;
    bool temporary = false;
};

struct Truncate {
    TableName name;
    bool temporary = false;
    bool ifExists = false;
};

struct Insert {
    /// The target: a table, or INTO FUNCTION.
    TableName name;
    ExpressionPtr function;
    /// Identifiers and matchers. Empty for all columns.
    Expressions columns;

    QueryPtr query;
    /// FROM INFILE
    std::string inputFile;
    /// Of the data: `Values` for VALUES. With a `query`, it is the format that input() reads.
    std::string format;
    /// The inline data, a view into the text that was parsed. Empty if it comes from elsewhere.
    std::string_view data;
};

struct Optimize {
    TableName name;
    /// PARTITION value, or PARTITION ID 'id'.
    ExpressionPtr partition;
    bool partitionIsId = false;
    bool final = false;
    bool deduplicate = false;
    Expressions deduplicateBy;
};

/// A query parameter is set as `param_NAME`.
struct Set {
    SettingChanges changes;
};

struct Use {
    std::string database;
};

struct Describe {
    TableSource source;
};

/// SHOW TABLES and SHOW DATABASES.
struct ShowList {
    /// Table or Database.
    ObjectKind kind = ObjectKind::Table;
    bool temporary = false;
    std::string database;
    /// A condition on the column `name`, from LIKE or WHERE.
    ExpressionPtr where;
    ExpressionPtr limit;
};

/// SYSTEM STOP MERGES and SYSTEM START MERGES.
struct SystemMerges {
    bool start = false;
    /// Absent for all tables.
    std::optional<TableName> name;
};

struct OutputFile {
    enum class Mode : UInt8 { Create, Append, Truncate };
    std::string path;
    Mode mode = Mode::Create;
};

struct Statement {
    std::variant<SelectStatement, Explain, CreateTable, CreateDatabase, CreateFunction, Drop, Exists, ShowCreate,
                 Truncate, Insert, Optimize, Set, Use, Describe, ShowList, SystemMerges>
        body;

    /// INTO OUTFILE and FORMAT, for the result.
    std::optional<OutputFile> outputFile;
    std::string format;
    /// Settings for the whole statement, in order: those of an INSERT, those after FORMAT, and also those that end the
    /// statement's outermost SELECT.
    SettingChanges settings;
};

}  // namespace millrace::ast
