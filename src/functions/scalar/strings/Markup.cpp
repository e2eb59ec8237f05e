// Functions on XML and HTML.

#include <absl/strings/ascii.h>

#include "base/ByteScan.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Text.h"

namespace millrace {
namespace {

/// The characters that XML has names for, and those names.
constexpr std::string_view kXmlSpecials = "&<>\"'";
constexpr auto kXmlNames = std::to_array<std::string_view>({"amp", "lt", "gt", "quot", "apos"});

/// From an entity's name to its code points, in hexadecimal with `+` between.
using Entities = std::unordered_map<std::string_view, std::string_view>;

const Entities& htmlEntities() {
    static const Entities entities = [] {
        std::string_view table =
#include "functions/scalar/strings/HtmlEntities.inc"
            ;
        Entities parsed;
        for (size_t equals = 0; (equals = table.find('=')) != std::string_view::npos;) {
            const size_t end = table.find(' ');
            parsed.emplace(table.substr(0, equals), table.substr(equals + 1, end - equals - 1));
            table.remove_prefix(end + 1);
        }
        return parsed;
    }();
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
bool appendEntity(Text& out, std::string_view name, bool isHtml) {
    if (name.starts_with("#x") || name.starts_with("#X")) return appendCode(out, name.substr(2), 16);
    if (name.starts_with('#')) return appendCode(out, name.substr(1), 10);
    for (size_t i = 0; i < kXmlNames.size(); ++i) {
        if (name != kXmlNames[i]) continue;
        out.push_back(kXmlSpecials[i]);
        return true;
    }
    if (!isHtml) return false;
    const auto found = htmlEntities().find(name);
    if (found == htmlEntities().end()) return false;
    for (const auto code : std::views::split(found->second, '+')) appendCode(out, std::string_view(code), 16);
    return true;
}

Binding decoding(bool isHtml) {
    return perRow([isHtml](Text& out, std::string_view text) {
        static constexpr ByteSet kAmpersand("&");
        appendRewritten(out, text, kAmpersand, [&](const char* start) {
            const char* end = findByte(start + 1, text.end(), '&', ';');
            if (end != text.end() && *end == ';' && appendEntity(out, {start + 1, end}, isHtml)) return end + 1;
            appendPadded(out, {start, end});
            return end;
        });
    });
}

void encodeXml(Text& out, std::string_view text) {
    static constexpr ByteSet kSpecial(kXmlSpecials);
    appendRewritten(out, text, kSpecial, [&](const char* at) {
        out.push_back('&');
        out.append(kXmlNames[kXmlSpecials.find(*at)]);
        out.push_back(';');
        return at + 1;
    });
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
                  decoding(false)});
    registry.add({"decodeHTMLComponent",
                  "text",
                  "Replaces HTML's entities and numeric references with their characters.",
                  "decodeHTMLComponent('caf&eacute;') => café",
                  {1},
                  decoding(true)});
    registry.add({"extractTextFromHTML",
                  "html",
                  "The text without tags, comments, scripts and styles, and with its white space collapsed.",
                  "extractTextFromHTML('<p>old  <b>mill</b></p>') => old mill",
                  {1},
                  perRow([](Text& out, std::string_view html) { extractText(out, html); })});
}

const FunctionFamily kFamily("Strings", define);

}  // namespace
}  // namespace millrace
