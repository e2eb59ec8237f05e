#include "sql/Building.h"

namespace millrace::ast {

ExpressionPtr makeAsterisk() {
    return finish({.kind = Expression::Kind::Matcher, .matcher = std::make_shared<const Matcher>()});
}

std::shared_ptr<Query> selectAllFrom(TableSource source) {
    auto query = std::make_shared<Query>();
    query->select.columns = {makeAsterisk()};
    query->select.from = std::move(source);
    return query;
}

TableName splitTableName(std::string_view text) {
    const size_t dot = text.find('.');
    if (dot == std::string_view::npos) return {.table = std::string(text)};
    return {.database = std::string(text.substr(0, dot)), .table = std::string(text.substr(dot + 1))};
}

}  // namespace millrace::ast
