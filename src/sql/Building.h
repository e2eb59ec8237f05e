#pragma once

#include "sql/Query.h"

namespace millrace::ast {

/// Making trees that nobody wrote.

ExpressionPtr makeString(std::string bytes);
/// `text` is as Expression::text keeps it.
ExpressionPtr makeNumber(std::string text);
/// `*`
ExpressionPtr makeAsterisk();

/// `SELECT columns FROM source`, which the caller may add to.
std::shared_ptr<Query> selectFrom(Expressions columns, TableSource source);
std::shared_ptr<Query> selectAllFrom(TableSource source);

/// The table that a string such as `db.t` names.
TableName splitTableName(std::string_view text);

}  // namespace millrace::ast
