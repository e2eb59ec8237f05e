// Functions on text that has markup in it: XML, HTML, and keys with values.

#include <absl/strings/ascii.h>

#include "base/ByteScan.h"
#include "columns/ColumnBuilder.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Text.h"

namespace millrace {
namespace {

/// From an entity's name to its code points, in hexadecimal with `+` between.
using Entities = std::unordered_map<std::string_view, std::string_view>;

Entities parseEntities(std::string_view table) {
    Entities entities;
    for (size_t equals = 0; (equals = table.find('=')) != std::string_view::npos;) {
        const size_t end = table.find(' ');
        entities.emplace(table.substr(0, equals), table.substr(equals + 1, end - equals - 1));
        table.remove_prefix(end + 1);
    }
    return entities;
}

const Entities& xmlEntities() {
    static const Entities entities = parseEntities("amp=26 apos=27 gt=3E lt=3C quot=22 ");
    return entities;
}

const Entities& htmlEntities() {
    static const Entities entities = parseEntities(
#include "functions/scalar/strings/HtmlEntities.inc"
    );
    return entities;
}

bool appendCode(Text& out, std::string_view digits, int base) {
    constexpr UInt32 kLastCodePoint = 0x10FFFF;
    UInt32 code = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, base);
    if (error != std::errc() || end != digits.end() || code > kLastCodePoint) return false;
    appendCodePoint(out, static_cast<Int32>(code));
    return true;
}

/// `name` is what stands between `&` and `;`.
bool appendEntity(Text& out, std::string_view name, const Entities& entities) {
    if (name.starts_with("#x") || name.starts_with("#X")) return appendCode(out, name.substr(2), 16);
    if (name.starts_with('#')) return appendCode(out, name.substr(1), 10);
    const auto found = entities.find(name);
    if (found == entities.end()) return false;
    for (const auto code : std::views::split(found->second, '+')) appendCode(out, std::string_view(code), 16);
    return true;
}

Binding decoding(const Entities& (*entities)()) {
    return perRow([entities](Text& out, std::string_view text) {
        for (const char *at = text.begin(), *end = text.end(); at != end;) {
            const char* start = findByte(at, end, '&');
            appendPadded(out, {at, start});
            if (start == end) break;
            at = findByte(start + 1, end, '&', ';');
            if (at != end && *at == ';' && appendEntity(out, {start + 1, at}, entities())) {
                ++at;
            } else {
                appendPadded(out, {start, at});
            }
        }
    });
}

void encodeXml(Text& out, std::string_view text) {
    constexpr std::string_view kSpecial = "&<>\"'";
    constexpr auto kEntities = std::to_array<std::string_view>({"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"});
    for (const char* at = text.begin();; ++at) {
        const char* plain = std::exchange(at, findByte(at, text.end(), '&', '<', '>', '"', '\''));
        appendPadded(out, {plain, at});
        if (at == text.end()) return;
        out.append(kEntities[kSpecial.find(*at)]);
    }
}

/// Removes the text up to and including `end`, or all of it, and returns what came before `end`.
std::string_view takeThrough(std::string_view& text, std::string_view end) {
    const std::string_view before = text.substr(0, text.find(end));
    text.remove_prefix(std::min(before.size() + end.size(), text.size()));
    return before;
}

bool startsWithName(std::string_view tag, std::string_view name) {
    return tag.starts_with(name) && (tag.size() == name.size() || absl::ascii_isspace(tag[name.size()]));
}

constexpr std::string_view kRawText = "<![CDATA[";

/// Removes a comment or a tag, and with a script or a style all that it holds.
void skipMarkup(std::string_view& text) {
    const std::string_view tag = takeThrough(text, text.starts_with("<!--") ? "-->" : ">").substr(1);
    for (const std::string_view name : {"script", "style"}) {
        for (bool inside = startsWithName(tag, name); inside && !text.empty();) {
            takeThrough(text, "<");
            if (text.starts_with(kRawText.substr(1))) takeThrough(text, "]]>");
            if (text.starts_with('/')) inside = !startsWithName(takeThrough(text, ">").substr(1), name);
        }
    }
}

void extractText(Text& out, std::string_view html) {
    const size_t start = out.size();
    for (bool spaced = false; !html.empty();) {
        if (html.starts_with(kRawText)) {
            html.remove_prefix(kRawText.size());
            out.append(takeThrough(html, "]]>"));
            spaced = true;
        } else if (html[0] == '<') {
            skipMarkup(html);
            spaced = true;
        } else if (const char byte = takeUnit(html, TextUnit::Byte)[0]; absl::ascii_isspace(byte)) {
            spaced = true;
        } else {
            if (std::exchange(spaced, false) && out.size() > start && out.back() != ' ') out.push_back(' ');
            out.push_back(byte);
        }
    }
}

struct PairSyntax {
    char assignment;
    std::string separators;
    char quote;
};

/// Removes a quoted field, or a plain one up to any of `ends`. Empty if a quote is not closed.
std::optional<std::string_view> takeField(std::string_view& text, char quote, std::string_view ends) {
    const bool quoted = text.starts_with(quote);
    const size_t end = quoted ? text.find(quote, 1) : std::min(text.find_first_of(ends), text.size());
    if (end == std::string_view::npos) return std::nullopt;
    const std::string_view field = quoted ? text.substr(1, end - 1) : text.substr(0, end);
    text.remove_prefix(quoted ? end + 1 : end);
    return field;
}

void extractPairs(std::string_view text, const PairSyntax& syntax, ColumnBuilder& pairs) {
    const std::string keyEnds = syntax.separators + syntax.assignment;
    while (!text.empty()) {
        text.remove_prefix(std::min(text.find_first_not_of(keyEnds), text.size()));
        const std::optional<std::string_view> key = takeField(text, syntax.quote, keyEnds);
        if (!key) return;
        if (key->empty() || !text.starts_with(syntax.assignment)) continue;
        text.remove_prefix(1);
        const std::optional<std::string_view> value = takeField(text, syntax.quote, syntax.separators);
        if (!value) return;
        pairs.child(0).pushString(*key);
        pairs.child(1).pushString(*value);
        pairs.endTuple();
    }
}

ExprPtr bindKeyValuePairs(Call& call) {
    requireText(call, 0);
    const auto given = [&](size_t i, const char* fallback) {
        return i < call.size() ? call.constantString(i) : fallback;
    };
    const std::string assignment = given(1, ":");
    const std::string quote = given(3, "\"");
    const PairSyntax syntax{.assignment = assignment[0], .separators = given(2, " ,;"), .quote = quote[0]};
    if (assignment.size() != 1 || quote.size() != 1 || assignment == quote ||
        syntax.separators.find_first_of(assignment + quote) != std::string::npos) {
        fail(ErrorCode::BAD_ARGUMENTS, "The delimiters and the quote of function {} must be distinct bytes",
             call.name());
    }
    const DataType result = DataType::map(TypeId::String, TypeId::String);
    return call.returns(result, buildingKernel(result, [syntax](const InputRow& row, ColumnBuilder& out) {
                            extractPairs(row.text(0), syntax, out.child());
                            out.endArray();
                        }));
}

void define(FunctionRegistry& registry) {
    registry.add({"encodeXMLComponent",
                  "text",
                  "Writes the five special characters of XML as entities.",
                  "encodeXMLComponent('a<b') => a&lt;b",
                  {1},
                  perRow([](Text& out, std::string_view text) { encodeXml(out, text); })});
    registry.add({"decodeXMLComponent",
                  "text",
                  "Replaces XML's entities and numeric references with their characters.",
                  "decodeXMLComponent('a&lt;&#66;') => a<B",
                  {1},
                  decoding(xmlEntities)});
    registry.add({"decodeHTMLComponent",
                  "text",
                  "Replaces HTML's entities and numeric references with their characters.",
                  "decodeHTMLComponent('caf&eacute;') => café",
                  {1},
                  decoding(htmlEntities)});
    registry.add({"extractTextFromHTML",
                  "html",
                  "The text without tags, comments, scripts and styles, and with its white space collapsed.",
                  "extractTextFromHTML('<p>old  <b>mill</b></p>') => old mill",
                  {1},
                  perRow([](Text& out, std::string_view html) { extractText(out, html); })});
    registry.add({"extractKeyValuePairs str_to_map* mapFromString",
                  "text[, assignment[, separators[, quote]]]",
                  "A map of the `key:value` pairs in a text such as a log line.",
                  "extractKeyValuePairs('a:1, noise b:2') => {'a':'1','b':'2'}",
                  {1, 4},
                  bindKeyValuePairs});
}

const FunctionFamily kFamily("Strings", define);

}  // namespace
}  // namespace millrace
