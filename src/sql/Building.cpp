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

}  // namespace millrace::ast
