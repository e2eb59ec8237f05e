#include <absl/strings/str_replace.h>

#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Pattern.h"

namespace millrace {
namespace {

Binding replacing(bool all) {
    return [all](Call& call) {
        bindHaystack(call);
        requireText(call, 2);
        const Kernel kernel = [all, needle = NeedleArgument(call, 1, Folding::None)](const KernelInput& input) {
            auto needles = needle.read(input);
            detail::TextWriter out(input.rows);
            for (size_t row = 0; row < input.rows; ++row) {
                const InputRow arguments(input, row);
                const Needle& wanted = needles.at(row);
                std::string_view text = arguments.text(0);
                for (bool more = wanted.size() > 0; more; more = all) {
                    const size_t at = wanted.find(text);
                    if (at == std::string_view::npos) break;
                    appendPadded(out.text(), text.substr(0, at));
                    appendPadded(out.text(), arguments.text(2));
                    text.remove_prefix(at + wanted.size());
                }
                out.set(row, text);
            }
            return out.finish();
        };
        return call.returns(TypeId::String, kernel, {.cost = 25});
    };
}

/// Characters of `from` that have no partner in `to` are removed.
Binding translating(TextUnit unit) {
    return [unit](Call& call) {
        const DataType type = call.type(0);
        const std::string from = call.constantString(1);
        const std::string to = call.constantString(2);
        if (textLength(to, unit) > textLength(from, unit)) {
            fail(ErrorCode::BAD_ARGUMENTS, "Function {} has more replacements than characters to replace", call.name());
        }
        std::map<std::string, std::string, std::less<>> partners;
        for (std::string_view keys = from, values = to; !keys.empty();) {
            partners.emplace(takeUnit(keys, unit), values.empty() ? "" : takeUnit(values, unit));
        }
        std::array<bool, 256> startsKey{};
        for (const auto& [key, value] : partners) startsKey[static_cast<UInt8>(key[0])] = true;
        const ExprPtr translated = bindRows(call, [=](Text& out, std::string_view text) {
            while (!text.empty()) {
                const std::string_view character = takeUnit(text, unit);
                const auto found =
                    startsKey[static_cast<UInt8>(character[0])] ? partners.find(character) : partners.end();
                out.append(found == partners.end() ? character : found->second);
            }
        });
        return unit == TextUnit::Byte && from.size() == to.size() ? convertTo(call, translated, type) : translated;
    };
}

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kXmlEntities{
    {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&apos;"}}};

/// Appends what the entity at the start of `text` stands for, and returns its length, or 0 if there is none.
size_t appendEntity(Text& out, std::string_view text) {
    for (const auto& [character, entity] : kXmlEntities) {
        if (!text.starts_with(entity)) continue;
        out.append(character);
        return entity.size();
    }
    if (!text.starts_with("&#")) return 0;
    const bool hex = text.starts_with("&#x") || text.starts_with("&#X");
    Int32 code = 0;
    const auto [end, error] =
        std::from_chars(text.data() + (hex ? 3 : 2), text.data() + text.size(), code, hex ? 16 : 10);
    const size_t length = end - text.data();
    constexpr Int32 kLastCodePoint = 0x10FFFF;
    if (error != std::errc() || code < 0 || code > kLastCodePoint || !text.substr(length).starts_with(';')) return 0;
    appendCodePoint(out, code);
    return length + 1;
}

void decodeXml(Text& out, std::string_view text) {
    while (!text.empty()) {
        const size_t length = text[0] == '&' ? appendEntity(out, text) : 0;
        if (length == 0) out.push_back(text[0]);
        text.remove_prefix(std::max<size_t>(length, 1));
    }
}

void define(FunctionRegistry& registry) {
    registry.add({"replaceAll replace*",
                  "haystack, needle, replacement",
                  "Replaces every occurrence of the needle.",
                  "replaceAll('a.b.c', '.', '::') => a::b::c",
                  {3},
                  replacing(true)});
    registry.add({"replaceOne",
                  "haystack, needle, replacement",
                  "Replaces the first occurrence of the needle.",
                  "replaceOne('a.b.c', '.', '::') => a::b.c",
                  {3},
                  replacing(false)});
    registry.add({"translate",
                  "text, from, to",
                  "Replaces each byte of `from` with the one at its place in `to`, or removes it.",
                  "translate('a-b_c', '-_', '+') => a+bc",
                  {3},
                  translating(TextUnit::Byte)});
    registry.add({"translateUTF8",
                  "text, from, to",
                  "As translate, in characters.",
                  "translateUTF8('größe', 'öß', 'os') => grose",
                  {3},
                  translating(TextUnit::Character)});
    registry.add({"encodeXMLComponent",
                  "text",
                  "Writes the five special characters of XML as entities.",
                  "encodeXMLComponent('a<b') => a&lt;b",
                  {1},
                  perRow([](std::string_view text) { return absl::StrReplaceAll(text, kXmlEntities); })});
    registry.add({"decodeXMLComponent",
                  "text",
                  "Replaces XML's entities and numeric references with their characters.",
                  "decodeXMLComponent('a&lt;&#66;') => a<B",
                  {1},
                  perRow([](Text& out, std::string_view text) { decodeXml(out, text); })});
}

const FunctionFamily kFamily("String replacement", define);

}  // namespace
}  // namespace millrace
