#include "sql/parser/TokenStream.h"

#include <algorithm>

#include "base/Quoting.h"
#include "base/Stack.h"
#include "sql/OutsideSystems.h"

namespace millrace::sql {
namespace {

/// Every later stage recurses over the tree, so no setting allows more levels than a thread's stack holds.
constexpr size_t kDepthCeiling = 2000;
constexpr size_t kMostRepeatedTokens = 500'000;
constexpr size_t kMostTokensOfFragment = 1'000'000;
constexpr size_t kExcerptBytes = 40;

bool startsCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

std::string describePlace(std::string_view text, const Token& token, bool concealsText) {
    const std::string_view before = text.substr(0, token.begin);
    const std::string_view lineBefore = before.substr(before.rfind('\n') + 1);
    std::string place = fmt::format("line {}, column {}", std::ranges::count(before, '\n') + 1,
                                    std::ranges::count_if(lineBefore, startsCharacter) + 1);
    if (token.is(Token::Kind::End)) return place + ", at the end of the query";
    if (concealsText || callsOutsideSystem(text.substr(0, token.begin + kExcerptBytes))) return place;

    const std::string_view rest = text.substr(token.begin);
    size_t length = std::min({rest.size(), rest.substr(0, kExcerptBytes).find('\n'), kExcerptBytes});
    while (length > 0 && length < rest.size() && !startsCharacter(rest[length])) --length;
    const std::string_view excerpt = rest.substr(0, length);
    // A URL may hold a password.
    return excerpt.contains("://") ? place : fmt::format("{}, near {}", place, quote(excerpt));
}

}  // namespace

TokenStream::TokenStream(std::string_view text, size_t offset, const ParseOptions& options)
    : text_(text),
      options_(options),
      mostTokens_(options.maxQuerySize != 0 ? options.maxQuerySize : SIZE_MAX),
      offset_(offset),
      start_(peek().begin) {
    if (options_.maxDepth == 0 || options_.maxDepth > kDepthCeiling) options_.maxDepth = kDepthCeiling;
}

TokenStream TokenStream::forFragment(std::string_view text, size_t offset, const ParseOptions& options) {
    TokenStream stream(text, offset, options);
    stream.mostTokens_ = std::min(stream.mostTokens_, kMostTokensOfFragment);
    return stream;
}

const Token& TokenStream::peek(size_t ahead) {
    if (ahead == 0 && !ahead_.empty()) return ahead_.front();
    while (ahead_.size() <= ahead) {
        if (ahead_.size() > mostTokens_) refuseLength();
        ahead_.push_back(scanToken(text_, ahead_.empty() ? offset_ : ahead_.back().end));
    }
    return ahead_[ahead];
}

Token TokenStream::next() {
    const Token token = peek();
    const bool isTooLong = options_.maxQuerySize != 0 && token.end - start_ > options_.maxQuerySize;
    if (isTooLong || taken_ == mostTokens_) refuseLength();
    ahead_.pop_front();
    offset_ = token.end;
    ++taken_;
    return token;
}

size_t TokenStream::match(std::string_view phrase, size_t ahead) {
    // Most phrases are ruled out by their first character.
    const std::string_view first = peek(ahead).text;
    if (first.empty() || absl::ascii_toupper(first[0]) != phrase[0]) return 0;
    for (size_t count = 0;; ++count) {
        const size_t space = phrase.find(' ');
        if (!peek(ahead + count).spells(phrase.substr(0, space))) return 0;
        if (space == std::string_view::npos) return count + 1;
        phrase.remove_prefix(space + 1);
    }
}

bool TokenStream::atAny(std::initializer_list<std::string_view> phrases, size_t ahead) {
    return std::ranges::any_of(phrases, [&](std::string_view phrase) { return at(phrase, ahead); });
}

bool TokenStream::accept(std::string_view phrase) {
    const size_t count = match(phrase, 0);
    for (size_t index = 0; index < count; ++index) next();
    return count > 0;
}

void TokenStream::expect(std::string_view phrase) {
    if (!accept(phrase)) expected(phrase.size() == 1 ? quote(phrase) : phrase);
}

bool TokenStream::atName() { return peek().isName() || (at("{") && at(": IDENTIFIER }", 2)); }

std::string TokenStream::name() {
    if (!atName()) expected("a name");
    if (peek().text.size() == 2 && at(Token::Kind::QuotedName)) expected("a name that is not empty");
    if (!accept("{")) return decode(next());

    const std::string_view parameter = peek().text;
    if (options_.parameters == nullptr || !options_.parameters->contains(parameter)) {
        refuse(ErrorCode::UNKNOWN_QUERY_PARAMETER, fmt::format("Query parameter {} is not set", quote(parameter)));
    }
    const std::string& value = options_.parameters->find(parameter)->second;
    if (value.empty()) refuse(ErrorCode::BAD_QUERY_PARAMETER, "An Identifier parameter is empty");
    next();
    expect(": IDENTIFIER }");
    return value;
}

std::string TokenStream::string() {
    if (!at(Token::Kind::String)) expected("a string in single quotes");
    return decode(next());
}

void TokenStream::expected(std::string_view what) {
    const Token& token = peek();
    std::string problem = fmt::format("expected {}", what);
    if (token.is(Token::Kind::Invalid)) {
        const bool isOpen = token.end == text_.size() && token.text.size() > 1;
        problem = isOpen ? "this is never closed, or is not a valid token" : "this is not a valid token";
    }
    fail(ErrorCode::SYNTAX_ERROR, "Syntax error at {}: {}", describePlace(text_, token, concealsText_), problem);
}

void TokenStream::refuse(ErrorCode code, std::string_view problem) {
    fail(code, "{}, at {}", problem, describePlace(text_, peek(), concealsText_));
}

void TokenStream::refuseLength() {
    if (options_.maxQuerySize == 0) {
        refuse(ErrorCode::TOO_BIG_AST, fmt::format("The text has more than {} tokens", mostTokens_));
    }
    refuse(ErrorCode::SYNTAX_ERROR,
           fmt::format("Max query size exceeded: max_query_size allows {} bytes", options_.maxQuerySize));
}

void TokenStream::notSupported(std::string_view feature) {
    refuse(ErrorCode::NOT_IMPLEMENTED, fmt::format("{} is not supported", feature));
}

TokenStream::Nesting::Nesting(TokenStream& stream) : stream_(stream) {
    checkStack();
    if (++stream.nesting_ <= stream.options_.maxDepth) return;
    stream.refuse(ErrorCode::TOO_DEEP_RECURSION,
                  fmt::format("The query nests more than {} levels (max_parser_depth)", stream.options_.maxDepth));
}

void TokenStream::noteDepth(size_t depth) {
    deepest_ = std::max(deepest_, depth);
    if (depth <= options_.maxDepth) return;
    refuse(ErrorCode::TOO_DEEP_AST, fmt::format("The query is more than {} levels deep", options_.maxDepth));
}

void TokenStream::noteRepeat(size_t weight) {
    repeated_ += weight;
    if (repeated_ > kMostRepeatedTokens) {
        refuse(ErrorCode::TOO_BIG_AST, "The query is too big once BETWEEN is expanded");
    }
}

}  // namespace millrace::sql
