#include <algorithm>
#include <array>

#include "sql/Building.h"
#include "sql/Printer.h"
#include "sql/parser/Grammar.h"

namespace millrace::sql {
namespace {

using ast::ExpressionPtr;
using ast::makeCall;
using ast::makeLiteral;
using ast::makeNumber;
using Kind = ast::Expression::Kind;

struct TimeUnit {
    /// Follows `toInterval`.
    std::string_view name;
    /// The function that EXTRACT calls.
    std::string_view extractor;
    std::array<std::string_view, 2> abbreviations;
};

constexpr auto kTimeUnits = std::to_array<TimeUnit>({
    {"Year", "toYear", {"YYYY", "YY"}},
    {"Quarter", "toQuarter", {"QQ", "Q"}},
    {"Month", "toMonth", {"MM", "M"}},
    {"Week", "toISOWeek", {"WK", "WW"}},
    {"Day", "toDayOfMonth", {"DD", "D"}},
    {"Hour", "toHour", {"HH", "H"}},
    {"Minute", "toMinute", {"MI", "N"}},
    {"Second", "toSecond", {"SS", "S"}},
    {"Millisecond", "toMillisecond", {"MS"}},
    {"Microsecond", "toMicrosecond", {"MCS"}},
    {"Nanosecond", "toNanosecond", {"NS"}},
});

const TimeUnit* findUnit(const Token& token) {
    if (!token.is(Token::Kind::Word)) return nullptr;
    const std::string word = absl::AsciiStrToUpper(token.text);
    for (const TimeUnit& unit : kTimeUnits) {
        const std::string name = absl::AsciiStrToUpper(unit.name);
        if (word == name || word == name + "S" || word == "SQL_TSI_" + name) return &unit;
        if (std::ranges::contains(unit.abbreviations, word)) return &unit;
    }
    return nullptr;
}

const TimeUnit& readUnit(TokenStream& in) {
    const TimeUnit* unit = findUnit(in.peek());
    if (unit == nullptr) in.expected("a unit of time, such as DAY");
    in.next();
    return *unit;
}

ExpressionPtr makeInterval(const TimeUnit& unit, ExpressionPtr count) {
    return makeCall(fmt::format("toInterval{}", unit.name), {std::move(count)});
}

ExpressionPtr oneOrTuple(ast::Expressions parts) {
    return parts.size() == 1 ? parts[0] : makeCall("tuple", std::move(parts));
}

/// INTERVAL '1 day 2 hours'
ExpressionPtr readSpelledInterval(TokenStream& in) {
    const std::string text = decode(in.peek());
    TokenStream words(text, 0, {});
    ast::Expressions parts;
    while (words.at(Token::Kind::Number) || words.atAny({"-", "+"})) {
        const ExpressionPtr count = makeNumber(readNumber(words));
        parts.push_back(makeInterval(readUnit(words), count));
    }
    if (parts.empty() || !words.at(Token::Kind::End)) in.expected("an interval such as '1 day 2 hours'");
    in.next();
    return oneOrTuple(std::move(parts));
}

/// INTERVAL '1:30' HOUR TO MINUTE
ExpressionPtr readIntervalRange(TokenStream& in) {
    const std::string text = in.string();
    const TimeUnit* first = &readUnit(in);
    in.expect("TO");
    const TimeUnit* last = &readUnit(in);

    ast::Expressions parts;
    size_t position = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
    for (const TimeUnit* unit = first; unit <= last; ++unit) {
        if (unit->name == "Quarter" || unit->name == "Week") continue;
        const size_t end = std::min(text.find_first_not_of("0123456789", position), text.size());
        if (end <= position) break;
        const std::string field = (text[0] == '-' ? "-" : "") + text.substr(position, end - position);
        TokenStream number(field, 0, {});
        parts.push_back(makeInterval(*unit, makeNumber(readNumber(number))));
        position = end + 1;
        if (unit == last && end == text.size()) return oneOrTuple(std::move(parts));
    }
    in.refuse(ErrorCode::SYNTAX_ERROR, "The interval does not have one number for each of its units");
}

/// Tells `INTERVAL -x DAY` from a column named `interval`.
bool atInterval(TokenStream& in) {
    if (!in.at("INTERVAL") || !startsExpression(in, 1) || in.atAny({"*", "["}, 1)) return false;
    if (in.peek(1).is(Token::Kind::Number) || in.peek(1).is(Token::Kind::String)) return true;
    if (in.peek(1).is(Token::Kind::Word) && endsExpression(in.peek(1).text) && !in.at("(", 2)) return false;

    constexpr size_t kFarthest = 100;
    size_t open = 0;
    for (size_t ahead = 1; ahead < kFarthest; ++ahead) {
        if (open == 0 && ahead > 1 && findUnit(in.peek(ahead)) != nullptr) return true;
        if (open == 0 && in.atAny({",", ")", "]", ";", "FROM", "AS"}, ahead)) return false;
        if (in.peek(ahead).is(Token::Kind::End)) return false;
        if (in.atAny({"(", "["}, ahead)) ++open;
        if (in.atAny({")", "]"}, ahead)) --open;
    }
    return true;
}

ExpressionPtr readInterval(TokenStream& in) {
    if (in.at(Token::Kind::String)) {
        if (findUnit(in.peek(1)) != nullptr && in.at("TO", 2)) return readIntervalRange(in);
        const bool namesUnits = decode(in.peek()).find_first_not_of("+-0123456789. ") != std::string::npos;
        if (namesUnits) return readSpelledInterval(in);
    }
    const ExpressionPtr count = readAliased(in);
    return makeInterval(readUnit(in), count);
}

ExpressionPtr readCase(TokenStream& in) {
    ast::Expressions arguments;
    const bool hasSubject = !in.at("WHEN");
    if (hasSubject) arguments.push_back(readAliased(in));
    if (!in.at("WHEN")) in.expected("WHEN");
    while (in.accept("WHEN")) {
        arguments.push_back(readAliased(in));
        in.expect("THEN");
        arguments.push_back(readAliased(in));
    }
    arguments.push_back(in.accept("ELSE") ? readAliased(in) : makeLiteral(Kind::Null));
    in.expect("END");
    return makeCall(hasSubject ? "caseWithExpression" : "multiIf", std::move(arguments));
}

// The forms below start after `NAME(`, and read the closing parenthesis.

/// The arguments from where the plain syntax takes over.
ExpressionPtr finishCall(TokenStream& in, std::string_view function, ast::Expressions arguments) {
    while (in.accept(",") && !in.at(")")) arguments.push_back(readLooselyAliased(in));
    in.expect(")");
    return makeCall(std::string(function), std::move(arguments));
}

ExpressionPtr readCast(TokenStream& in, std::string_view function) {
    ExpressionPtr operand = readExpression(in);
    if (in.at("AS") ? in.atAny({",", "AS"}, 2) : in.atName()) operand = ast::withAlias(operand, readAlias(in));
    if (!in.accept("AS")) return finishCall(in, function, {operand});
    ExpressionPtr cast = makeCast(operand, readType(in));
    in.expect(")");
    return cast;
}

ExpressionPtr readExtract(TokenStream& in, std::string_view function) {
    if (!in.at("FROM", 1)) return finishCall(in, function, {readLooselyAliased(in)});
    const Token part = in.next();
    in.next();
    const ExpressionPtr time = readLooselyAliased(in);
    if (const TimeUnit* unit = findUnit(part)) return finishCall(in, unit->extractor, {time});
    if (part.spells("EPOCH")) return finishCall(in, "toUnixTimestamp", {time});
    if (part.spells("DOY")) return finishCall(in, "toDayOfYear", {time});
    if (part.spells("ISOYEAR")) return finishCall(in, "toISOYear", {time});
    if (part.spells("ISODOW")) return finishCall(in, "toDayOfWeek", {time});
    if (part.spells("DOW")) return finishCall(in, "toDayOfWeek", {time, makeNumber("2")});

    const ExpressionPtr year = makeCall("toYear", {time});
    if (part.spells("DECADE")) return finishCall(in, "intDiv", {year, makeNumber("10")});
    if (!part.spells("CENTURY") && !part.spells("MILLENNIUM")) in.expected("a part of a date before FROM");
    const ExpressionPtr length = makeNumber(part.spells("CENTURY") ? "100" : "1000");
    const ExpressionPtr one = makeNumber("1");
    return finishCall(in, "plus", {makeCall("intDiv", {makeCall("minus", {year, one}), length}), one});
}

/// SUBSTRING(s FROM a FOR n) and OVERLAY(s PLACING t FROM a FOR n)
ExpressionPtr readSlice(TokenStream& in, std::string_view function) {
    ast::Expressions arguments = {readExpression(in)};
    if (!in.at("PLACING")) {
        if (std::string alias = readAlias(in); !alias.empty()) arguments[0] = ast::withAlias(arguments[0], alias);
    }
    for (const std::string_view keyword : {"PLACING", "FROM", "FOR"}) {
        if (!in.accept(keyword)) continue;
        if (keyword == "FOR" && arguments.size() == 1) arguments.push_back(makeNumber("1"));
        arguments.push_back(readLooselyAliased(in));
    }
    return finishCall(in, function, std::move(arguments));
}

ExpressionPtr readTrim(TokenStream& in, std::string_view function) {
    if (in.atAny({"BOTH", "LEADING", "TRAILING"}) && !in.atAny({",", ")"}, 1)) {
        const Token side = in.next();
        if (!side.spells("BOTH")) function = side.spells("LEADING") ? "trimLeft" : "trimRight";
        if (in.accept("FROM")) return finishCall(in, function, {readLooselyAliased(in)});
    }
    const ExpressionPtr first = readLooselyAliased(in);
    if (in.accept("FROM")) return finishCall(in, function, {readLooselyAliased(in), first});
    return finishCall(in, function, {first});
}

ExpressionPtr readPosition(TokenStream& in, std::string_view function) {
    const ExpressionPtr first = readLooselyAliased(in);
    if (in.accept("IN")) return finishCall(in, function, {readLooselyAliased(in), first});
    if (!in.at(")") || !first->isCall("in") || !first->isOperator) return finishCall(in, function, {first});
    return finishCall(in, function, {first->arguments[1], first->arguments[0]});
}

/// DATE_ADD(unit, n, time) or DATE_ADD(time, interval)
ExpressionPtr readDateShift(TokenStream& in, std::string_view function) {
    const Token first = in.peek();
    const ExpressionPtr time = readLooselyAliased(in);
    in.expect(",");
    const ExpressionPtr amount = readLooselyAliased(in);
    if (!in.accept(",")) return finishCall(in, function, {time, amount});

    const TimeUnit* unit = time->is(Kind::String) ? findUnit(scanToken(time->text, 0)) : findUnit(first);
    if (unit == nullptr) in.expected("a unit of time as the first of three arguments");
    return finishCall(in, function, {readLooselyAliased(in), makeInterval(*unit, amount)});
}

ExpressionPtr readDateDiff(TokenStream& in, std::string_view function) {
    if (findUnit(in.peek()) == nullptr || !in.at(",", 1)) return finishCall(in, function, {readLooselyAliased(in)});
    return finishCall(in, function, {ast::makeString(absl::AsciiStrToLower(readUnit(in).name))});
}

struct SpecialFunction {
    std::string_view opening;
    std::string_view function;
    ExpressionPtr (*read)(TokenStream&, std::string_view function);
};

constexpr auto kSpecialFunctions = std::to_array<SpecialFunction>({
    {"CAST (", "CAST", readCast},
    {"EXTRACT (", "extract", readExtract},
    {"SUBSTRING (", "substring", readSlice},
    {"OVERLAY (", "overlay", readSlice},
    {"OVERLAYUTF8 (", "overlayUTF8", readSlice},
    {"TRIM (", "trimBoth", readTrim},
    {"LTRIM (", "trimLeft", readTrim},
    {"RTRIM (", "trimRight", readTrim},
    {"POSITION (", "position", readPosition},
    {"DATEADD (", "plus", readDateShift},
    {"DATE_ADD (", "plus", readDateShift},
    {"TIMESTAMPADD (", "plus", readDateShift},
    {"TIMESTAMP_ADD (", "plus", readDateShift},
    {"DATESUB (", "minus", readDateShift},
    {"DATE_SUB (", "minus", readDateShift},
    {"TIMESTAMPSUB (", "minus", readDateShift},
    {"TIMESTAMP_SUB (", "minus", readDateShift},
    {"DATEDIFF (", "dateDiff", readDateDiff},
    {"DATE_DIFF (", "dateDiff", readDateDiff},
    {"TIMESTAMPDIFF (", "dateDiff", readDateDiff},
    {"TIMESTAMP_DIFF (", "dateDiff", readDateDiff},
});

}  // namespace

ExpressionPtr tryReadSpecialForm(TokenStream& in) {
    if (in.at("CASE") && (in.at("WHEN", 1) || startsExpression(in, 1))) {
        in.next();
        return readCase(in);
    }
    if (atInterval(in)) {
        in.next();
        return readInterval(in);
    }
    if (in.peek(1).is(Token::Kind::String)) {
        if (in.accept("DATE")) return makeCall("toDate", {readOperand(in)});
        if (in.accept("TIMESTAMP")) return makeCall("toDateTime", {readOperand(in)});
    }
    if (!in.at("(", 1)) return nullptr;
    for (const SpecialFunction& special : kSpecialFunctions) {
        if (in.accept(special.opening)) return special.read(in, special.function);
    }
    return nullptr;
}

ExpressionPtr makeCast(ExpressionPtr operand, const ast::TypeName& type) {
    return makeCall("CAST", {std::move(operand), ast::makeString(ast::toSql(type))});
}

}  // namespace millrace::sql
