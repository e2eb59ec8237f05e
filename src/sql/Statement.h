#pragma once

#include <string_view>
#include <variant>

#include "sql/Alter.h"

namespace millrace::ast {

struct AccessCommand;
struct Statement;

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

/// A dictionary is a Table.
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
    ExpressionPtr partitionBy;
    /// Identifiers and matchers. Empty for all columns.
    Expressions columns;

    QueryPtr query;
    /// FROM INFILE, and its COMPRESSION.
    std::string inputFile;
    std::string inputCompression;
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
    /// SHOW DICTIONARIES
    bool onlyDictionaries = false;
    std::string database;
    /// A condition on the column `name`, from LIKE or WHERE.
    ExpressionPtr where;
    ExpressionPtr limit;
};

/// SYSTEM STOP [TTL] MERGES and SYSTEM START [TTL] MERGES.
struct SystemMerges {
    bool start = false;
    bool onlyTtl = false;
    /// Absent for all tables.
    std::optional<TableName> name;
};

/// RENAME and EXCHANGE, of tables, dictionaries or a database.
struct Rename {
    struct Pair {
        TableName from;
        TableName to;
        bool ifExists = false;
    };

    /// Table or Database.
    ObjectKind kind = ObjectKind::Table;
    bool exchange = false;
    std::vector<Pair> pairs;
};

/// DETACH, and ATTACH with only a name.
struct Attachment {
    bool attach = false;
    /// Table or Database.
    ObjectKind kind = ObjectKind::Table;
    std::vector<TableName> names;
    /// IF EXISTS for DETACH, and IF NOT EXISTS for ATTACH.
    bool conditional = false;
    bool permanently = false;
};

struct CheckTable {
    TableName name;
    std::optional<Partition> partition;
};

/// BACKUP and RESTORE. Their SETTINGS are here, since they are not those of a query.
struct Backup {
    /// A Table or a Database, and the name that AS gives it.
    struct Item {
        ObjectKind kind = ObjectKind::Table;
        TableName name;
        std::optional<TableName> as;
    };

    bool restore = false;
    /// Empty for ALL.
    std::vector<Item> items;
    /// A Call, such as `File('path')`.
    ExpressionPtr place;
    SettingChanges settings;
};

/// SYSTEM RELOAD DICTIONARY.
struct ReloadDictionaries {
    /// Absent for all.
    std::optional<TableName> name;
};

/// A SYSTEM command that flushes or drops what Millrace never holds back, such as `SYSTEM DROP MARK CACHE`.
struct SystemHint {
    std::string words;
};

/// A statement about users, roles or grants.
struct ManageAccess {
    std::shared_ptr<const AccessCommand> command;
};

struct KillQuery {
    /// A condition on system.processes.
    ExpressionPtr where;
    /// SYNC
    bool waits = false;
    /// TEST
    bool onlyLists = false;
};

struct OutputFile {
    enum class Mode : UInt8 { Create, Append, Truncate };
    std::string path;
    Mode mode = Mode::Create;
    bool andStdout = false;
    std::string compression;
    std::optional<UInt8> level;
};

struct Statement {
    std::variant<SelectStatement, Explain, CreateTable, CreateDatabase, CreateFunction, Drop, Exists, ShowCreate,
                 Truncate, Insert, Optimize, Set, Use, Describe, ShowList, SystemMerges, Alter, Rename, Attachment,
                 CheckTable, Backup, ReloadDictionaries, SystemHint, ManageAccess, KillQuery>
        body;

    /// INTO OUTFILE and FORMAT, for the result.
    std::optional<OutputFile> outputFile;
    std::string format;
    /// Settings for the whole statement, in order: those of an INSERT, those after FORMAT, and also those that end the
    /// statement's outermost SELECT.
    SettingChanges settings;
};

}  // namespace millrace::ast
