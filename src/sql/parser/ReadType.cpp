#include <array>

#include "sql/Printer.h"
#include "sql/parser/Grammar.h"

namespace millrace::sql {
namespace {

using ast::TypeName;

/// Appends the words that carry on a name of standard SQL or MySQL, such as `DOUBLE PRECISION`.
void readFurtherWords(TokenStream& in, std::string& name) {
    struct Continuation {
        std::string_view after;
        std::string_view words;
    };
    static constexpr auto kContinuations = std::to_array<Continuation>({
        {"NATIONAL", "CHARACTER"},
        {"NATIONAL", "CHAR"},
        {"CHARACTER", "VARYING"},
        {"CHARACTER", "LARGE OBJECT"},
        {"CHAR", "VARYING"},
        {"CHAR", "LARGE OBJECT"},
        {"BINARY", "VARYING"},
        {"BINARY", "LARGE OBJECT"},
        {"DOUBLE", "PRECISION"},
    });
    for (const auto& [after, words] : kContinuations) {
        if (absl::AsciiStrToUpper(name).ends_with(after) && in.accept(words)) name += fmt::format(" {}", words);
    }
}

TypeName readArgument(TokenStream& in) {
    if (in.at(Token::Kind::String)) {
        TypeName argument{.kind = TypeName::Kind::String, .text = in.string()};
        if (in.accept("=")) argument.enumNumber = readNumber(in);
        return argument;
    }
    if (in.at(Token::Kind::Number) || in.atAny({"-", "+"})) {
        return {.kind = TypeName::Kind::Number, .text = readNumber(in)};
    }
    if (!in.atName() || in.at("=", 1)) return {.kind = TypeName::Kind::Other, .text = ast::toSql(*readExpression(in))};

    const bool continuesName = in.atAny({"PRECISION", "VARYING", "SIGNED", "UNSIGNED", "LARGE OBJECT"}, 1);
    return in.peek(1).isName() && !continuesName ? readNamedType(in) : readType(in);
}

}  // namespace

TypeName readType(TokenStream& in) {
    const TokenStream::Nesting nesting(in);
    if (!in.atName()) in.expected("a data type");
    TypeName type{.text = in.name()};
    readFurtherWords(in, type.text);
    if (in.accept("(")) {
        while (!in.accept(")")) {
            type.arguments.push_back(readArgument(in));
            if (!in.accept(",") && !in.at(")")) in.expected("a comma or ')'");
        }
    }
    if (in.atAny({"SIGNED", "UNSIGNED"}) && absl::AsciiStrToUpper(type.text).contains("INT")) {
        type.text += " " + absl::AsciiStrToUpper(in.next().text);
        type.arguments.clear();  // MySQL's display width.
    }
    return type;
}

TypeName readNamedType(TokenStream& in) {
    std::string name = in.name();
    TypeName type = readType(in);
    type.elementName = std::move(name);
    return type;
}

}  // namespace millrace::sql
