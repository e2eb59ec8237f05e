#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Pattern.h"

namespace millrace {
namespace {

/// Copies the bytes between matches whatever rows they are in, and then moves the rows' ends by what each has gained.
ColumnPtr replaceMatches(const KernelInput& input, Occurrences which) {
    ColumnPtr strings = flatStrings(input.columns[0]);
    const std::string_view bytes = allBytes(*strings);
    const char* copied = bytes.begin();
    Text chars;
    PodVector<UInt64> offsets(input.rows + 1, 0);
    findNeedles(*strings, input[1], Folding::None, which, [&](std::span<const Match> found) {
        const TextRows replacements(input[2]);
        if (!found.empty()) chars.reserve(bytes.size() + 1);
        for (const Match& match : found) {
            if (match.begin == match.end) continue;
            const std::string_view before(std::exchange(copied, match.end), match.begin);
            const std::string_view replacement = replacements[match.row];
            copyPadded<kShortText>(replacement, copyPadded(before, chars.extend(before.size() + replacement.size())));
            offsets[match.row + 1] += replacement.size() - (match.end - match.begin);
        }
    });
    if (copied == bytes.begin()) return strings;
    chars.append({copied, bytes.end()});
    const UInt64* old = strings->offsets().data();
    for (UInt64 gained = -old[0]; UInt64& offset : offsets) offset = *old++ + (gained += offset);
    return Column::strings(std::move(offsets), std::move(chars));
}

Binding replacing(Occurrences which) {
    return [which](Call& call) {
        bindHaystack(call);
        requireText(call, 1);
        requireText(call, 2);
        const Kernel kernel = [which](const KernelInput& input) { return replaceMatches(input, which); };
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
        Partners partners;
        std::string_view values = to;
        for (std::string_view keys = from; !keys.empty();) {
            partners.emplace(takeUnit(keys, unit), values.empty() ? "" : takeUnit(values, unit));
        }
        if (!values.empty()) {
            fail(ErrorCode::BAD_ARGUMENTS, "Function {} has more replacements than characters to replace", call.name());
        }
        if (unit == TextUnit::Byte) {
            const ExprPtr translated = bindByteTranslation(call, partners);
            return from.size() == to.size() ? convertTo(call, translated, type) : translated;
        }
        ByteSet starts;
        for (const auto& [key, value] : partners) starts.add(key[0]);
        return bindRows(call, [=](Text& out, std::string_view text) {
            appendRewritten(out, text, starts, [&](const char* at) {
                std::string_view rest(at, text.end());
                const std::string_view character = takeUnit(rest, TextUnit::Character);
                const auto found = partners.find(character);
                out.append(found == partners.end() ? character : found->second);
                return rest.begin();
            });
        });
    };
}

void define(FunctionRegistry& registry) {
    registry.add({"replaceAll replace*",
                  "haystack, needle, replacement",
                  "Replaces every occurrence of the needle.",
                  "replaceAll('a.b.c', '.', '::') => a::b::c",
                  {3},
                  replacing(Occurrences::All)});
    registry.add({"replaceOne",
                  "haystack, needle, replacement",
                  "Replaces the first occurrence of the needle.",
                  "replaceOne('a.b.c', '.', '::') => a::b.c",
                  {3},
                  replacing(Occurrences::First)});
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
