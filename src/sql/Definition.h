#pragma once

#include <string_view>

#include "sql/Query.h"
#include "sql/TypeName.h"

/// The parts of a table's definition.
namespace millrace::ast {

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

    /// Of a dictionary's attribute: how its source computes it, and whether it holds the key of a parent.
    ExpressionPtr sourceExpression;
    bool hierarchical = false;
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

struct DictionaryDefinition {
    /// `SOURCE(CLICKHOUSE(TABLE 't'))` or `LAYOUT(HASHED())`. Its name and its keys are in upper case.
    struct Choice {
        std::string name;
        std::vector<std::pair<std::string, ExpressionPtr>> options;
    };

    Choice source;
    Choice layout;
    /// Seconds after which it is loaded again; 0 for never.
    UInt64 minLifetime = 0;
    UInt64 maxLifetime = 0;
    /// `RANGE(MIN a MAX b)`: the attributes that say when a row applies.
    std::string rangeMin;
    std::string rangeMax;
};

/// CREATE TABLE, CREATE DICTIONARY, and CREATE [MATERIALIZED] VIEW, whose definition is `query`.
struct CreateTable {
    TableName name;
    bool isView = false;
    /// A materialized view, which is also `isView`. Its rows go TO a table, or else are kept as `storage` says.
    bool materialized = false;
    std::optional<TableName> target;
    bool populate = false;
    /// Of a dictionary, whose engine is `Dictionary`, and whose key is the storage's primary key.
    std::optional<DictionaryDefinition> dictionary;
    /// Of a materialized view or a dictionary: the user with whose rights it reads. Empty for the default user.
    std::string definer;
    /// ATTACH with a whole definition, in place of CREATE.
    bool attach = false;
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

}  // namespace millrace::ast
