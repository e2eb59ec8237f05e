#include "sql/Building.h"
#include "sql/Printer.h"
#include "sql/parser/Grammar.h"

namespace millrace::sql {
namespace {

using ast::ExpressionPtr;
using ast::Query;
using ast::QueryPtr;
using ast::Select;
using Kind = ast::Expression::Kind;

/// Whether `name AS (` or `name (a, b) AS (` comes next.
bool atCommonTable(TokenStream& in) {
    if (!in.peek().isName()) return false;
    size_t ahead = 1;
    if (in.at("(", ahead)) {
        while (in.peek(ahead + 1).isName() && in.atAny({"(", ","}, ahead)) ahead += 2;
        if (!in.at(")", ahead++)) return false;
    }
    return in.atAny({"AS (", "AS MATERIALIZED (", "AS NOT MATERIALIZED ("}, ahead);
}

void readSelectList(TokenStream& in, Select& select) {
    if (in.accept("DISTINCT ON (")) {
        select.limitBy = readArguments(in);
        select.limitPerGroup.count = ast::makeNumber("1");
    } else if (in.atAny({"DISTINCT", "ALL"}) && startsExpression(in, 1)) {
        select.distinct = in.next().spells("DISTINCT");
    }
    if (in.at("TOP") && (in.peek(1).is(Token::Kind::Number) || in.at("(", 1))) {
        in.next();
        select.limit.count = readOperand(in);
        select.withTies = in.accept("WITH TIES");
    }
    select.columns = {readLooselyAliased(in)};
    while (in.accept(",") && startsExpression(in)) select.columns.push_back(readLooselyAliased(in));
}

ast::Expressions readGroupingSet(TokenStream& in) {
    const ExpressionPtr set = readAliased(in);
    return set->isCall("tuple") && set->isOperator ? set->arguments : ast::Expressions{set};
}

void readGroupBy(TokenStream& in, Select& select) {
    if (in.accept("GROUPING SETS (")) {
        select.grouping = Select::Grouping::Sets;
        select.groupingSets = readList(in, readGroupingSet);
        in.expect(")");
    } else if (in.atAny({"ROLLUP (", "CUBE ("})) {
        select.grouping = in.next().spells("CUBE") ? Select::Grouping::Cube : Select::Grouping::Rollup;
        in.next();
        select.groupBy = readArguments(in);
    } else if (!in.at("ALL ,") && in.accept("ALL")) {
        select.groupByAll = true;
    } else {
        select.groupBy = readList(in, readAliased);
    }
}

void readGroupingModifiers(TokenStream& in, Select& select) {
    if (in.atAny({"WITH ROLLUP", "WITH CUBE"})) {
        if (select.grouping != Select::Grouping::Plain) {
            in.notSupported("More than one of ROLLUP, CUBE and GROUPING SETS");
        }
        in.next();
        select.grouping = in.next().spells("CUBE") ? Select::Grouping::Cube : Select::Grouping::Rollup;
    }
    select.withTotals = in.accept("WITH TOTALS");
}

ast::NamedWindow readNamedWindow(TokenStream& in) {
    std::string name = in.name();
    in.expect("AS");
    return {.name = std::move(name), .window = readWindow(in)};
}

ast::Interpolation readInterpolation(TokenStream& in) {
    return {.column = in.name(), .expression = in.accept("AS") ? readExpression(in) : nullptr};
}

void readOrderBy(TokenStream& in, Select& select) {
    select.orderBy = readList(in, readOrderItem);
    if (!in.accept("INTERPOLATE")) return;
    select.interpolate.emplace();
    if (in.accept("( )") || !in.accept("(")) return;
    select.interpolate = readList(in, readInterpolation);
    in.expect(")");
}

/// `n`, `offset, n` or `n OFFSET offset`.
ast::Limit readLimit(TokenStream& in) {
    const ExpressionPtr first = readAliased(in);
    if (in.accept(",")) return {.count = readAliased(in), .offset = first};
    return {.count = first, .offset = in.accept("OFFSET") ? readAliased(in) : nullptr};
}

bool acceptRows(TokenStream& in) { return in.accept("ROWS") || in.accept("ROW"); }

void readLimits(TokenStream& in, Select& select) {
    while (in.at("LIMIT")) {
        if (select.limit.count) in.expected("only one LIMIT or TOP");
        in.next();
        const ast::Limit limit = readLimit(in);
        if (!in.at("BY")) {
            select.limit = limit;
            select.withTies = in.accept("WITH TIES");
            return;
        }
        if (!select.limitBy.empty()) in.expected("only one LIMIT BY or DISTINCT ON");
        in.next();
        select.limitPerGroup = limit;
        select.limitBy = readList(in, readAliased);
    }
    if (in.accept("OFFSET")) {
        select.limit.offset = readAliased(in);
        acceptRows(in);
    }
    if (select.limit.count || !(in.accept("FETCH FIRST") || in.accept("FETCH NEXT"))) return;
    select.limit.count = in.atAny({"ROW", "ROWS"}) ? ast::makeNumber("1") : readExpression(in);
    if (!acceptRows(in)) in.expected("ROW or ROWS");
    select.withTies = in.accept("WITH TIES");
    if (!select.withTies) in.expect("ONLY");
}

QueryPtr readSetOperand(TokenStream& in) {
    if (in.accept("(")) {
        QueryPtr query = readQuery(in);
        in.expect(")");
        return query;
    }
    const auto query = std::make_shared<Query>();
    readWith(in, query->select);
    readSelect(in, query->select);
    return query;
}

Query::Quantifier readQuantifier(TokenStream& in) {
    if (in.accept("ALL")) return Query::Quantifier::All;
    return in.accept("DISTINCT") ? Query::Quantifier::Distinct : Query::Quantifier::Unspecified;
}

/// Joins operands from left to right. A run of one operation makes one node.
class SetChain {
public:
    SetChain(TokenStream& in, QueryPtr first) : in_(in), result_(std::move(first)) {}

    void add(Query::Kind kind, Query::Quantifier quantifier, QueryPtr operand) {
        if (!open_ || open_->kind != kind || open_->quantifier != quantifier) {
            in_.noteDepth(in_.exchangeDeepest(0) + 1);
            open_ = std::make_shared<Query>();
            open_->kind = kind;
            open_->quantifier = quantifier;
            open_->operands = {result_};
            result_ = open_;
        }
        open_->operands.push_back(std::move(operand));
    }

    const QueryPtr& result() const { return result_; }

private:
    TokenStream& in_;
    QueryPtr result_;
    std::shared_ptr<Query> open_;
};

QueryPtr readIntersection(TokenStream& in, QueryPtr first) {
    SetChain chain(in, first ? std::move(first) : readSetOperand(in));
    while (in.accept("INTERSECT")) {
        const Query::Quantifier quantifier = readQuantifier(in);
        chain.add(Query::Kind::Intersect, quantifier, readSetOperand(in));
    }
    return chain.result();
}

}  // namespace

bool startsQuery(TokenStream& in, size_t ahead) {
    if (!in.atAny({"SELECT", "WITH", "FROM"}, ahead)) return false;
    return !in.at("FROM", ahead) ? startsExpression(in, ahead + 1) : !startsExpression(in, ahead);
}

void readWith(TokenStream& in, Select& select) {
    if (!in.accept("WITH")) return;
    select.recursive = in.peek(1).isName() && !in.at("AS", 1) && in.accept("RECURSIVE");
    while (true) {
        if (atCommonTable(in)) {
            ast::CommonTable table{.name = in.name(), .columnAliases = readColumnAliases(in)};
            while (!in.accept("(")) in.next();
            table.query = readQuery(in);
            in.expect(")");
            select.commonTables.push_back(std::move(table));
        } else {
            select.with.push_back(readAliased(in));
        }
        if (!in.accept(",") || in.at("SELECT")) return;
    }
}

void readSelect(TokenStream& in, Select& select) {
    if (in.accept("FROM")) readTables(in, select);
    in.expect("SELECT");
    readSelectList(in, select);
    if (!select.from && in.accept("FROM")) readTables(in, select);
    if (in.accept("PREWHERE")) select.prewhere = readAliased(in);
    if (in.accept("WHERE")) select.where = readAliased(in);
    if (in.accept("GROUP BY")) readGroupBy(in, select);
    readGroupingModifiers(in, select);
    if (in.accept("HAVING")) select.having = readAliased(in);
    if (in.accept("WINDOW")) select.windows = readList(in, readNamedWindow);
    if (in.accept("QUALIFY")) select.qualify = readAliased(in);
    if (in.accept("ORDER BY")) readOrderBy(in, select);
    readLimits(in, select);
    if (in.accept("SETTINGS")) readSettings(in, select.settings);
}

QueryPtr readQuery(TokenStream& in, QueryPtr first) {
    const TokenStream::Nesting nesting(in);
    SetChain chain(in, readIntersection(in, std::move(first)));
    while (in.atAny({"UNION", "EXCEPT"})) {
        const Query::Kind kind = in.next().spells("UNION") ? Query::Kind::Union : Query::Kind::Except;
        const Query::Quantifier quantifier = readQuantifier(in);
        chain.add(kind, quantifier, readIntersection(in, nullptr));
    }
    return chain.result();
}

ast::OrderItem readOrderItem(TokenStream& in) {
    ast::OrderItem item{.expression = readAliased(in)};
    if (in.atAny({"ASC", "ASCENDING", "DESC", "DESCENDING"})) {
        item.descending = absl::AsciiStrToUpper(in.next().text).starts_with("DESC");
    }
    item.nullsFirst = !in.accept("NULLS LAST") && in.accept("NULLS FIRST");
    if (in.accept("COLLATE")) item.collation = in.string();
    item.withFill = in.accept("WITH FILL");
    if (!item.withFill) return item;
    if (in.accept("FROM")) item.fillFrom = readExpression(in);
    if (in.accept("TO")) item.fillTo = readExpression(in);
    if (in.accept("STEP")) item.fillStep = readExpression(in);
    if (in.accept("STALENESS")) item.fillStaleness = readExpression(in);
    return item;
}

std::string readSettingValue(TokenStream& in) {
    const ExpressionPtr value = readOperators(in, Precedence::Negation);
    if (value->is(Kind::String)) return value->text;
    if (value->isSimpleName()) return value->names[0];
    if (!value->isCall("map") || value->arguments.size() % 2 != 0) return ast::toSql(*value);

    std::string entries;
    for (size_t index = 0; index < value->arguments.size(); ++index) {
        if (index > 0) entries += index % 2 == 0 ? ',' : ':';
        entries += ast::toSql(*value->arguments[index]);
    }
    return "{" + entries + "}";
}

void readSettings(TokenStream& in, ast::SettingChanges& changes) {
    while (true) {
        ast::SettingChange change{.name = in.name(), .value = "1"};
        while (in.accept(".")) change.name += "." + in.name();
        if (in.accept("= DEFAULT")) {
            change.value.reset();
        } else if (in.accept("=")) {
            change.value = readSettingValue(in);
        }
        changes.push_back(std::move(change));
        if (!in.accept(",")) return;
    }
}

}  // namespace millrace::sql
