#pragma once

#include "functions/scalar/strings/Needle.h"
#include "functions/scalar/strings/Text.h"

namespace millrace {

/// An ending that makes another search function from a plain one.
struct TextVariant {
    std::string_view suffix;
    std::string_view difference;
    Folding folding;
    TextUnit unit;
};

inline constexpr std::array<TextVariant, 4> kTextVariants{{
    {"", "", Folding::None, TextUnit::Byte},
    {"CaseInsensitive", " Ignores the case of ASCII letters.", Folding::Ascii, TextUnit::Byte},
    {"UTF8", " Works on UTF-8 characters.", Folding::None, TextUnit::Character},
    {"CaseInsensitiveUTF8", " Works on UTF-8 characters, and ignores case.", Folding::Unicode, TextUnit::Character},
}};

/// The definition has the plain name, and an example that leaves the name out. `moreNames` follows the full name.
inline void addVariant(FunctionRegistry& registry, const TextVariant& variant, FunctionDefinition definition,
                       std::string_view moreNames = {}) {
    const std::string name = fmt::format("{}{}", definition.names, variant.suffix);
    definition.names = registry.keep(name + std::string(moreNames));
    definition.summary = registry.keep(fmt::format("{}{}", definition.summary, variant.difference));
    definition.example = registry.keep(name + std::string(definition.example));
    registry.add(std::move(definition));
}

/// Puts all the arguments in lower case, as far as `folding` says.
inline void lowerArguments(Call& call, Folding folding) {
    for (size_t i = 0; i < call.size() && folding != Folding::None; ++i) {
        call.replace(i, call.apply(folding == Folding::Ascii ? "lower" : "lowerUTF8", {call[i]}));
    }
}

}  // namespace millrace
