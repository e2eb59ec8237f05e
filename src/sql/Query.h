#pragma once

#include "sql/Expression.h"

namespace millrace::ast {

struct SettingChange {
    std::string name;
    /// A string's bytes, or the SQL of any other value. Absent for `= DEFAULT`.
    std::optional<std::string> value;
};
using SettingChanges = std::vector<SettingChange>;

struct TableName {
    /// Empty for the current one.
    std::string database;
    std::string table;
};

/// One table in FROM: a `name`, a `function` or a `query`.
struct TableSource {
    TableName name;
    /// A Call. `FROM 'a.csv'` is `file('a.csv')`.
    ExpressionPtr function;
    QueryPtr query;
    std::string alias;
    /// `AS t (a, b)`
    std::vector<std::string> columnAliases;
    bool final = false;
    /// SAMPLE and its OFFSET: each a Number, or a `divide` call of two.
    ExpressionPtr sample;
    ExpressionPtr sampleOffset;
};

/// What follows the first table in FROM: a join, or an ARRAY JOIN.
struct Join {
    enum class Kind : UInt8 { Inner, Left, Right, Full, Cross, Comma, Paste, Array, LeftArray };
    enum class Strictness : UInt8 { Unspecified, All, Any, Semi, Anti, Asof };

    Kind kind = Kind::Inner;
    Strictness strictness = Strictness::Unspecified;
    bool natural = false;
    TableSource table;
    ExpressionPtr on;
    Expressions usingColumns;
    Expressions arrays;

    bool isArrayJoin() const { return kind == Kind::Array || kind == Kind::LeftArray; }
};

/// `WITH name (columns) AS (query)`
struct CommonTable {
    std::string name;
    std::vector<std::string> columnAliases;
    QueryPtr query;
};

struct NamedWindow {
    std::string name;
    Window window;
};

struct Limit {
    ExpressionPtr count;
    ExpressionPtr offset;
};

struct Interpolation {
    std::string column;
    /// Null to repeat the last value.
    ExpressionPtr expression;
};

struct Select {
    enum class Grouping : UInt8 { Plain, Rollup, Cube, Sets };

    bool recursive = false;
    std::vector<CommonTable> commonTables;
    /// `WITH expression AS name`
    Expressions with;

    bool distinct = false;
    Expressions columns;
    std::optional<TableSource> from;
    std::vector<Join> joins;
    ExpressionPtr prewhere;
    ExpressionPtr where;

    Grouping grouping = Grouping::Plain;
    bool groupByAll = false;
    Expressions groupBy;
    std::vector<Expressions> groupingSets;
    bool withTotals = false;
    ExpressionPtr having;

    std::vector<NamedWindow> windows;
    ExpressionPtr qualify;

    /// `ORDER BY ALL` is one item, the identifier `ALL`.
    std::vector<OrderItem> orderBy;
    /// Present and empty for a bare INTERPOLATE.
    std::optional<std::vector<Interpolation>> interpolate;

    /// `DISTINCT ON (a)` is `LIMIT 1 BY a`.
    Expressions limitBy;
    Limit limitPerGroup;
    Limit limit;
    bool withTies = false;

    SettingChanges settings;
};

/// A SELECT, or a set operation over two or more queries from left to right.
struct Query {
    enum class Kind : UInt8 { Select, Union, Intersect, Except };
    enum class Quantifier : UInt8 { Unspecified, All, Distinct };

    Kind kind = Kind::Select;
    Select select;
    Quantifier quantifier = Quantifier::Unspecified;
    std::vector<QueryPtr> operands;
};

}  // namespace millrace::ast
