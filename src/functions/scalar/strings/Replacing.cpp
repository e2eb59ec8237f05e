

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
