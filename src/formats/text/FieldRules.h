#pragma once

#include "formats/text/NumberSpelling.h"
#include "formats/text/TypeGuess.h"

namespace millrace {

inline constexpr std::string_view kDisplayedNull = "ᴺᵁᴸᴸ";

/// How an input spells one of its fields.
struct FieldRules {
    /// What a field with nothing in it is, in the Raw, Escaped and Csv styles.
    enum class Empty : UInt8 {
        Omitted,
        Text,  ///< An empty string, and omitted for other types.
        Zero,  ///< An empty string or a zero, and never NULL.
    };
    /// What inference makes of text in quotes.
    enum class Quotes : UInt8 { MarkText, MayHoldNumbers, MeanNothing };

    static FieldRules of(TextStyle style, const Settings& settings);

    TextStyle style = TextStyle::Raw;
    TextOptions options;
    bool hasNulls = true;
    Empty empty = Empty::Text;
    Quotes quotes = Quotes::MarkText;
    NumberSpelling numbers = NumberSpelling::Standard;
    /// In JSON, each value is a string that holds its Raw text.
    bool inStrings = false;
    /// A value that cannot be read becomes the type's default.
    bool defaultsBadValues = false;
};

/// The style that a setting or a template calls an escaping rule.
TextStyle styleNamed(std::string_view rule);

struct FieldText {
    std::string_view text;
    bool quoted = false;
};

/// A CSV field without its quotes, or else without the blanks around it; any other as it is. It may lie in `scratch`.
FieldText fieldText(std::string_view field, TextStyle style, PodVector<char>& scratch);
/// A field of any style as a String, for the cells of a header.
std::string fieldString(std::string_view field, TextStyle style);
/// The types that a line of a header names, unless one of its cells is not exactly a type's name.
std::optional<DataTypes> typesNamed(std::span<const std::string> cells);

bool isNullField(std::string_view field, const FieldRules& rules);
/// Whether text is empty, or is what people write for a value that they lack, such as `n/a`. It is read as it stands,
/// but is no sign of a header.
bool marksMissingValue(std::string_view text);

/// For a value that the type inferred from the rows before it cannot hold.
[[noreturn]] void failBeyondSample(std::string_view text, const DataType& type);

/// Shows a padded field to a guess.
void guessField(std::string_view field, const FieldRules& rules, TypeGuess& guess);

}  // namespace millrace
