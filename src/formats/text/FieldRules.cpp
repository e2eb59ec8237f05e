#include "formats/text/FieldRules.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "base/ByteScan.h"
#include "base/JsonText.h"
#include "columns/text/Escaping.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

std::string_view withoutBlanks(std::string_view field) {
    while (!field.empty() && absl::ascii_isblank(field.front())) field.remove_prefix(1);
    while (!field.empty() && absl::ascii_isblank(field.back())) field.remove_suffix(1);
    return field;
}

void guessText(const FieldText& field, const FieldRules& rules, TypeGuess& guess) {
    // In CSV a tuple would stand for several fields.
    const std::string_view openers = rules.style == TextStyle::Csv ? "[{" : "[{(";
    if (field.text.empty()) {
        if (!field.quoted && rules.empty == FieldRules::Empty::Omitted) guess.addNull();
    } else if (rules.numbers != NumberSpelling::Standard) {
        std::string scratch;
        guess.addBare(respell(field.text, rules.numbers, scratch));
    } else if (openers.contains(field.text.front())) {
        guess.addLiteral(field.text);
    } else if (!field.quoted || rules.quotes == FieldRules::Quotes::MeanNothing) {
        guess.addBare(field.text);
    } else if (rules.quotes == FieldRules::Quotes::MayHoldNumbers) {
        guess.addQuotedNumber(field.text);
    } else {
        guess.addQuoted(field.text);
    }
}

}  // namespace

FieldRules FieldRules::of(TextStyle style, const Settings& settings) {
    FieldRules rules{.style = style, .options = TextOptions::fromSettings(settings)};
    rules.options.dateOrder = dateOrderOf(settings);
    if (style == TextStyle::Csv) {
        rules.options.nullText = settings.text("format_csv_null_representation");
        rules.empty = settings.flag("input_format_csv_empty_as_default") ? Empty::Omitted : Empty::Zero;
        rules.defaultsBadValues = settings.flag("input_format_csv_use_default_on_bad_values");
        if (settings.flag("input_format_csv_try_infer_numbers_from_strings")) rules.quotes = Quotes::MayHoldNumbers;
    } else if (style == TextStyle::Json) {
        if (settings.flag("input_format_json_try_infer_numbers_from_strings")) rules.quotes = Quotes::MayHoldNumbers;
    } else {
        rules.options.nullText = settings.text("format_tsv_null_representation");
        if (settings.flag("input_format_tsv_empty_as_default")) rules.empty = Empty::Omitted;
    }
    return rules;
}

TextStyle styleNamed(std::string_view rule) {
    constexpr std::array<std::pair<std::string_view, TextStyle>, 6> kRules{{{"Raw", TextStyle::Raw},
                                                                            {"Escaped", TextStyle::Escaped},
                                                                            {"Quoted", TextStyle::Quoted},
                                                                            {"CSV", TextStyle::Csv},
                                                                            {"JSON", TextStyle::Json},
                                                                            {"XML", TextStyle::Xml}}};
    for (const auto& [name, style] : kRules) {
        if (absl::EqualsIgnoreCase(rule, name)) return style;
    }
    fail(ErrorCode::BAD_ARGUMENTS, "The escaping rule is '{}', and must be Escaped, Quoted, CSV, JSON, XML or Raw",
         rule);
}

FieldText fieldText(std::string_view field, TextStyle style, PodVector<char>& scratch) {
    if (style != TextStyle::Csv) return {.text = field};
    field = withoutBlanks(field);
    if (!field.starts_with('"')) return {.text = field};
    field = field.substr(0, field.rfind('"') + 1);
    const std::string_view inside = field.substr(1, field.size() - 2);
    if (findByte(inside.begin(), inside.end(), '"') == inside.end()) return {.text = inside, .quoted = true};
    scratch.clear();
    unquoteCsv(field, scratch);
    return {.text = std::string_view(scratch), .quoted = true};
}

std::string fieldString(std::string_view field, TextStyle style) {
    PodVector<char> text;
    if (style == TextStyle::Csv) return std::string(fieldText(field, style, text).text);
    const bool quoted = field.size() > 1 && field.starts_with(quoteOf(style)) && field.ends_with(quoteOf(style));
    if (style == TextStyle::Json && quoted) return std::string(jsonStringText(field, text));
    if (style == TextStyle::Quoted && quoted) {
        unescape(field.substr(1, field.size() - 2), text, '\'');
    } else {
        style == TextStyle::Escaped ? unescape(field, text) : text.append(field);
    }
    return {text.begin(), text.end()};
}

std::optional<DataTypes> typesNamed(std::span<const std::string> cells) {
    DataTypes types;
    try {
        for (const std::string& name : cells) {
            // SQL's aliases, such as `text` and `Year`, are ordinary words.
            if (name.empty() || !absl::ascii_isupper(name[0])) return std::nullopt;
            if (!name.starts_with(types.emplace_back(parseType(name)).name().substr(0, 4))) return std::nullopt;
        }
    } catch (const Error&) {
        return std::nullopt;
    }
    return types;
}

bool isNullField(std::string_view field, const FieldRules& rules) {
    switch (rules.style) {
        case TextStyle::Json:
            return field == "null" || (rules.inStrings && field.size() == kDisplayedNull.size() + 2 &&
                                       field.substr(1).starts_with(kDisplayedNull));
        case TextStyle::Quoted: return absl::EqualsIgnoreCase(field, "NULL");
        case TextStyle::Csv: return withoutBlanks(field) == rules.options.nullText;
        default: return rules.hasNulls && field == rules.options.nullText;
    }
}

bool marksMissingValue(std::string_view text) {
    // clang-format off
    static constexpr auto kWords = std::to_array<std::string_view>({
        "n/a", "n.a.", "<na>", "nat", "null", "(null)", "nil", "none", "(blank)", "unknown", "undefined",
        "no data", "not available", "tbd", "tba", "#n/a", "#value!", "#div/0!", "#ref!", "#num!", "\u2013", "\u2014"});
    // clang-format on
    // `Na` is sodium, and `missing` more often names a count than stands for a value.
    return text == "NA" || text == "na" || text.find_first_not_of("-?.*") == std::string_view::npos ||
           std::ranges::any_of(kWords, [&](std::string_view word) { return absl::EqualsIgnoreCase(text, word); });
}

void failBeyondSample(std::string_view text, const DataType& type) {
    fail(ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED,
         "The value {} does not fit {}, the type that the first rows suggest (give the structure, or raise "
         "input_format_max_rows_to_read_for_schema_inference)",
         excerpt(text), type);
}

void guessField(std::string_view field, const FieldRules& rules, TypeGuess& guess) {
    if (isNullField(field, rules)) return guess.addNull();
    if (guess.isText()) return;
    if (rules.style == TextStyle::Quoted) return guess.addLiteral(field);
    if (rules.style != TextStyle::Json) {
        PodVector<char> scratch;
        return guessText(fieldText(field, rules.style, scratch), rules, guess);
    }
    if (field.empty()) return;
    if (field.front() == '"' && rules.inStrings)
        return guessText({.text = field.substr(1, field.size() - 2)}, rules, guess);
    guess.addJson(field, rules.quotes == FieldRules::Quotes::MayHoldNumbers);
}

}  // namespace millrace
