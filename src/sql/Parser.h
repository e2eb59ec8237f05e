#pragma once

#include <map>
#include <string_view>

#include "sql/Expression.h"
#include "sql/TypeName.h"

/// Text to AST, in linear time. Errors are SYNTAX_ERROR with a line and a column; a statement of ClickHouse's that
/// Millrace does not have is NOT_IMPLEMENTED.
namespace millrace {

namespace ast {
struct Statement;
}

using QueryParameters = std::map<std::string, std::string, std::less<>>;

struct ParseOptions {
    /// max_query_size: bytes in one statement, apart from an INSERT's data. 0 for no limit.
    size_t maxQuerySize = 0;
    /// max_parser_depth and max_ast_depth: levels of nesting. The parser has a ceiling of its own, for its stack.
    size_t maxDepth = 1000;
    /// Gives `{name:Identifier}` its value. Other parameters stay in the AST.
    const QueryParameters* parameters = nullptr;
};

/// Parses the statement at `offset` in a text of several, and moves `offset` past it and its semicolon. Returns null if
/// only blanks, comments and semicolons remain. After an error `offset` has moved past the next semicolon.
///
/// The data of INSERT ... VALUES ends at a semicolon. That of any other format ends at an empty line or with the text.
std::shared_ptr<const ast::Statement> parseStatement(std::string_view text, size_t& offset,
                                                     const ParseOptions& options = {});

/// Each of these takes the whole text.
std::shared_ptr<const ast::Statement> parseStatement(std::string_view text, const ParseOptions& options = {});
ast::ExpressionPtr parseExpression(std::string_view text);
ast::Expressions parseExpressionList(std::string_view text);
ast::TypeName parseDataType(std::string_view text);
/// A structure, `a UInt8, b String`, as types with element names.
std::vector<ast::TypeName> parseStructure(std::string_view text);

/// Parses the longest expression at `offset`, and moves `offset` to the token after it, such as a comma.
ast::ExpressionPtr parseExpressionAt(std::string_view text, size_t& offset, const ParseOptions& options = {});

}  // namespace millrace
