#pragma once

#include <deque>

#include "base/Error.h"
#include "sql/Lexer.h"
#include "sql/Parser.h"

namespace millrace::sql {

/// The parser's input, which also enforces its limits. It looks ahead and never goes back, so parsing is linear.
///
/// A phrase is a run of symbols and upper-case keywords with spaces between: "GROUP BY", "AS (".
class TokenStream {
public:
    TokenStream(std::string_view text, size_t offset, const ParseOptions& options);

    /// For a text that max_query_size does not cover, such as the name of a type or a value in an INSERT's data.
    static TokenStream forFragment(std::string_view text, size_t offset = 0, const ParseOptions& options = {});

    const Token& peek(size_t ahead = 0);
    Token next();
    bool at(Token::Kind kind) { return peek().is(kind); }
    bool at(std::string_view phrase, size_t ahead = 0) { return match(phrase, ahead) > 0; }
    bool atAny(std::initializer_list<std::string_view> phrases, size_t ahead = 0);
    bool accept(std::string_view phrase);
    void expect(std::string_view phrase);

    /// Whether a word, a quoted name or `{name:Identifier}` comes next.
    bool atName();
    std::string name();
    std::string string();

    std::string_view text() const { return text_; }
    /// Where the last token taken ends.
    size_t offset() const { return offset_; }

    /// "Syntax error at line L, column C, near 'x': expected `what`".
    [[noreturn]] void expected(std::string_view what);
    [[noreturn]] void refuse(ErrorCode code, std::string_view problem);
    [[noreturn]] void notSupported(std::string_view feature);

    /// From now on errors give only the place, since the text may hold a password.
    void concealText() { concealsText_ = true; }

    /// Held by every rule that can recurse.
    class Nesting {
    public:
        explicit Nesting(TokenStream& stream);
        Nesting(const Nesting&) = delete;
        Nesting& operator=(const Nesting&) = delete;
        ~Nesting() { --stream_.nesting_; }

    private:
        TokenStream& stream_;
    };

    /// Notes the depth of a tree just built, which can pass the limit with no recursion: `1 + 1 + 1 ...`.
    void noteDepth(size_t depth);
    /// The greatest depth noted since the last call, which starts again from `depth`.
    size_t exchangeDeepest(size_t depth) { return std::exchange(deepest_, depth); }

    /// Tokens taken, counting again those that the tree holds twice.
    size_t weight() const { return taken_ + repeated_; }
    /// Notes that the tree holds a second copy of what weighed `weight`.
    void noteRepeat(size_t weight);

private:
    /// The number of tokens in the phrase if it matches, or 0.
    size_t match(std::string_view phrase, size_t ahead);
    [[noreturn]] void refuseLength();

    std::string_view text_;
    ParseOptions options_;
    /// To take, or to look ahead.
    size_t mostTokens_;
    std::deque<Token> ahead_;
    size_t offset_;
    size_t start_;
    size_t nesting_ = 0;
    size_t deepest_ = 0;
    size_t taken_ = 0;
    size_t repeated_ = 0;
    bool concealsText_ = false;
};

}  // namespace millrace::sql
