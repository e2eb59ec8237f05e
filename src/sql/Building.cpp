#include "sql/Building.h"

namespace millrace::ast {

ExpressionPtr makeString(std::string bytes) { return makeLiteral(Expression::Kind::String, std::move(bytes)); }

ExpressionPtr makeNumber(std::string text) { return makeLiteral(Expression::Kind::Number, std::move(text)); }

ExpressionPtr makeAsterisk() {
    return finish({.kind = Expression::Kind::Matcher, .matcher = std::make_shared<const Matcher>()});
}

std::shared_ptr<Query> selectFrom(Expressions columns, TableSource source) {
    auto query = std::make_shared<Query>();
    query->select.columns = std::move(columns);
    query->select.from = std::move(source);
    return query;
}

std::shared_ptr<Query> selectAllFrom(TableSource source) { return selectFrom({makeAsterisk()}, std::move(source)); }

TableName splitTableName(std::string_view text) {
    const size_t dot = text.find('.');
    if (dot == std::string_view::npos) return {.table = std::string(text)};
    return {.database = std::string(text.substr(0, dot)), .table = std::string(text.substr(dot + 1))};
}

}  // namespace millrace::ast
