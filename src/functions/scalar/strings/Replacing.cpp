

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
            ColumnPtr strings = flatStrings(input.columns[0]);
            const TextRows texts(*strings);
            const TextRows replacements(input[2]);
            PodVector<UInt64> firsts;
            const PodVector<UInt32> rows =
                (needle.constant() != nullptr ? *needle.constant() : Needle()).rowsContaining(*strings, &firsts);
            if (rows.empty()) return strings;
            TextWriter out(input.rows);
            out.text().reserve(allBytes(*strings).size());
            for (size_t row = 0, next = 0; row < input.rows; out.endRow(row++)) {
                std::string_view text = texts[row];
                if (next < rows.size() && rows[next] == row) {
                    const Needle& wanted = needles.at(row);
                    size_t at = needle.constant() != nullptr ? firsts[next] : wanted.find(text);
                    for (++next; wanted.size() > 0 && at != std::string_view::npos;
                         at = all ? wanted.find(text) : std::string_view::npos) {
                        appendPadded(out.text(), text.substr(0, at));
                        appendPadded(out.text(), replacements[row]);
                        text.remove_prefix(at + wanted.size());
                    }
                }
                appendPadded(out.text(), text);
            }
            return out.finish();
        };
        return call.returns(TypeId::String, kernel, {.cost = 25});
    };
}

using Partners = std::map<std::string, std::string, std::less<>>;

/// Where each partner is one byte, or none.
ExprPtr bindByteTranslation(Call& call, const Partners& partners) {
    std::array<char, 256> becomes{};
    std::array<UInt8, 256> length{};
    std::ranges::iota(becomes, 0);
    length.fill(1);
    for (const auto& [key, value] : partners) {
        becomes[static_cast<UInt8>(key[0])] = value[0];
        length[static_cast<UInt8>(key[0])] = value.size();
    }
    return bindRows(call, [=](Text& out, std::string_view text) {
        char* to = out.extend(text.size());
        for (const char byte : text) {
            *to = becomes[static_cast<UInt8>(byte)];
            to += length[static_cast<UInt8>(byte)];
        }
        out.resize(to - out.data());
    });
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
        Partners partners;
        for (std::string_view keys = from, values = to; !keys.empty();) {
            partners.emplace(takeUnit(keys, unit), values.empty() ? "" : takeUnit(values, unit));
        }
        if (unit == TextUnit::Byte) {
            const ExprPtr translated = bindByteTranslation(call, partners);
            return from.size() == to.size() ? convertTo(call, translated, type) : translated;
        }
        std::array<bool, 256> startsKey{};
        for (const auto& [key, value] : partners) startsKey[static_cast<UInt8>(key[0])] = true;
        return bindRows(call, [=](Text& out, std::string_view text) {
            while (!text.empty()) {
                const std::string_view character = takeUnit(text, unit);
                const auto found =
                    startsKey[static_cast<UInt8>(character[0])] ? partners.find(character) : partners.end();
                found == partners.end() ? appendPadded(out, character) : out.append(found->second);
            }
        });
    };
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
}

const FunctionFamily kFamily("String replacement", define);

}  // namespace
}  // namespace millrace
