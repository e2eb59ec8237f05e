#pragma once

#include "sql/Query.h"

namespace millrace::ast {

/// `*`
ExpressionPtr makeAsterisk();
/// `SELECT * FROM source`, which the caller may add to.
std::shared_ptr<Query> selectAllFrom(TableSource source);
/// The table that a string such as `db.t` names.
TableName splitTableName(std::string_view text);

}  // namespace millrace::ast
