#include "sql/Parser.h"

#include <array>

#include "sql/parser/Grammar.h"

namespace millrace {
namespace {

using sql::Token;
using sql::TokenStream;

/// The semicolon that ends the statement in which `offset` lies, or the end of the text.
Token findTerminator(std::string_view text, size_t offset) {
    // The data of an INSERT can be long, so only what may open a quote or a comment is scanned as a token.
    static constexpr auto kMatters = [] {
        std::array<bool, 256> table{};
        for (const char c : std::string_view(";'\"`$-/#\xE2")) table.at(static_cast<UInt8>(c)) = true;
        return table;
    }();
    while (true) {
        while (offset < text.size() && !kMatters.at(static_cast<UInt8>(text[offset]))) ++offset;
        const Token token = sql::scanToken(text, offset);
        if (token.is(Token::Kind::End) || token.spells(";")) return token;
        offset = token.end;
    }
}

/// Takes the data that starts at `offset`, and returns where the next statement may start.
size_t takeInlineData(ast::Insert& insert, std::string_view text, size_t offset) {
    if (absl::EqualsIgnoreCase(insert.format, "VALUES")) {
        const size_t begin = sql::scanToken(text, offset).begin;
        const Token terminator = findTerminator(text, begin);
        insert.data = text.substr(begin, terminator.begin - begin);
        return terminator.end;
    }
    // Blanks and one line break come before the data. Any further blank belongs to its first value.
    size_t begin = std::min(text.find_first_not_of(" \t\f", offset), text.size());
    if (text.substr(begin).starts_with(';')) return begin + 1;
    if (text.substr(begin).starts_with('\r')) ++begin;
    if (text.substr(begin).starts_with('\n')) ++begin;
    const size_t end = std::min(text.find("\n\n", begin), text.size());
    insert.data = text.substr(begin, end - begin);
    return end;
}

template <class Read>
auto parseWhole(std::string_view text, Read read) {
    TokenStream in = TokenStream::forFragment(text);
    auto result = read(in);
    if (!in.at(Token::Kind::End)) in.expected("the end of the text");
    return result;
}

}  // namespace

std::shared_ptr<const ast::Statement> parseStatement(std::string_view text, size_t& offset,
                                                     const ParseOptions& options) {
    Token first = sql::scanToken(text, offset);
    while (first.spells(";")) first = sql::scanToken(text, first.end);
    offset = first.begin;
    if (first.is(Token::Kind::End)) return nullptr;

    TokenStream in(text, offset, options);
    try {
        const auto statement = std::make_shared<ast::Statement>(sql::readStatement(in));
        auto* insert = std::get_if<ast::Insert>(&statement->body);
        if (insert != nullptr && !insert->format.empty()) {
            offset = takeInlineData(*insert, text, in.offset());
            return statement;
        }
        if (!in.at(Token::Kind::End) && !in.at(";")) in.expected("the end of the statement");
        offset = in.peek().end;
        return statement;
    } catch (const Error&) {
        offset = findTerminator(text, in.offset()).end;
        throw;
    }
}

std::shared_ptr<const ast::Statement> parseStatement(std::string_view text, const ParseOptions& options) {
    size_t offset = 0;
    auto statement = parseStatement(text, offset, options);
    if (!statement) fail(ErrorCode::SYNTAX_ERROR, "Empty query");
    TokenStream rest(text, offset, options);
    while (rest.at(";")) rest.next();
    if (!rest.at(Token::Kind::End)) rest.expected("only one statement");
    return statement;
}

ast::ExpressionPtr parseExpression(std::string_view text) { return parseWhole(text, sql::readAliased); }

ast::Expressions parseExpressionList(std::string_view text) {
    return parseWhole(text, [](TokenStream& in) {
        return in.at(Token::Kind::End) ? ast::Expressions() : sql::readList(in, sql::readAliased);
    });
}

ast::TypeName parseDataType(std::string_view text) { return parseWhole(text, sql::readType); }

std::vector<ast::TypeName> parseStructure(std::string_view text) {
    return parseWhole(text, [](TokenStream& in) { return sql::readList(in, sql::readNamedType); });
}

ast::ExpressionPtr parseExpressionAt(std::string_view text, size_t& offset, const ParseOptions& options) {
    TokenStream in = TokenStream::forFragment(text, offset, options);
    ast::ExpressionPtr expression = sql::readAliased(in);
    offset = in.peek().begin;
    return expression;
}

}  // namespace millrace
