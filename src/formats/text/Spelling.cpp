#include "formats/text/Spelling.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>
#include <re2/re2.h>

namespace millrace {
namespace {

using Respelled = std::optional<std::string>;

Respelled respellNumber(std::string_view text, bool decimalComma) {
    static const RE2 kPoint(R"(-?(\d+|[1-9]\d{0,2}([,'\x{A0}\x{202F}]\d{3})+)(\.\d+)?)");
    static const RE2 kComma(R"(-?(\d+|[1-9]\d{0,2}([.'\x{A0}\x{202F}]\d{3})+)(,\d+)?)");
    if (!RE2::FullMatch(text, decimalComma ? kComma : kPoint)) return std::nullopt;
    std::string number;
    for (const char letter : text) {
        if (absl::ascii_isdigit(letter) || letter == '-') number += letter;
        if (letter == (decimalComma ? ',' : '.')) number += '.';
    }
    return number;
}

/// 0 for a word that is no month's name, nor its first three letters or more.
int monthNumber(std::string_view word) {
    constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                       "may",       "june",     "july",     "august",
                                                       "september", "october",  "november", "december"};
    const auto* found =
        std::ranges::find_if(kMonths, [&](std::string_view month) { return absl::StartsWithIgnoreCase(month, word); });
    return found == kMonths.end() ? 0 : static_cast<int>(found - kMonths.begin()) + 1;
}

Respelled respellTime(std::string_view text) {
    static const RE2 kTime(R"((?i),?[ T](\d\d?)(:\d\d)(:\d\d(?:\.\d+)?)? ?(?:([ap])m)?(Z|[-+][\d:]+)?)");
    if (text.empty()) return "";
    int hour = 0;
    std::string_view minute;
    std::string_view second;
    std::string_view half;
    std::string_view zone;
    if (!RE2::FullMatch(text, kTime, &hour, &minute, &second, &half, &zone)) return std::nullopt;
    if (!half.empty()) hour = (hour % 12) + (absl::EqualsIgnoreCase(half, "p") ? 12 : 0);
    return fmt::format(" {:02}{}{}{}", hour, minute, second.empty() ? ":00" : second, zone);
}

Respelled respellDate(std::string_view text, bool dayFirst) {
    static const RE2 kYearFirst(R"((\d{4})[-/.](\d\d?)[-/.](\d\d?))");
    static const RE2 kYearLast(R"((\d\d?)([-/.])(\d\d?)[-/.](\d{4}))");
    static const RE2 kDayAndName(R"((\d\d?)[- ]([A-Za-z]{3,9})[- ](\d{4}))");
    static const RE2 kNameAndDay(R"(([A-Za-z]{3,9})\.? (\d\d?),? (\d{4}))");
    int year = 0;
    int month = 0;
    int day = 0;
    std::string_view word;
    if (RE2::Consume(&text, kYearLast, &day, &word, &month, &year)) {
        // Wherever dates have dots, the day comes first.
        if (!dayFirst && word != ".") std::swap(day, month);
    } else if (RE2::Consume(&text, kDayAndName, &day, &word, &year) ||
               RE2::Consume(&text, kNameAndDay, &word, &day, &year)) {
        month = monthNumber(word);
    } else if (!RE2::Consume(&text, kYearFirst, &year, &month, &day)) {
        return std::nullopt;
    }
    const Respelled time = respellTime(text);
    if (!time || month < 1 || month > 12) return std::nullopt;
    return fmt::format("{:04}-{:02}-{:02}{}", year, month, day, *time);
}

Respelled tryRespell(std::string_view text, Spelling spelling) {
    switch (spelling) {
        case Spelling::GroupedPoint: return respellNumber(text, false);
        case Spelling::DecimalComma: return respellNumber(text, true);
        case Spelling::DayFirst: return respellDate(text, true);
        case Spelling::MonthFirst: return respellDate(text, false);
        default: return std::nullopt;
    }
}

/// Spares ordinary columns the regular expressions.
bool looksStandard(std::string_view text) {
    const bool isoDate =
        (text.size() == 10 || (text.size() >= 19 && text[16] == ':')) && text[4] == '-' && text[7] == '-';
    const bool number = text.find_first_not_of("-.0123456789") == std::string_view::npos &&
                        text.find('.') == text.rfind('.') && text.find('-', 1) == std::string_view::npos;
    return isoDate || number;
}

/// Nothing if neither of two rival spellings fits all the values.
std::optional<Spelling> choose(std::span<const std::string> values, Spelling first, Spelling second, Spelling both) {
    bool firstFits = true;
    bool secondFits = true;
    bool differ = false;
    for (const std::string& value : values) {
        const Respelled asFirst = tryRespell(value, first);
        const Respelled asSecond = tryRespell(value, second);
        firstFits = firstFits && asFirst;
        secondFits = secondFits && asSecond;
        differ = differ || asFirst != asSecond;
        if (!firstFits && !secondFits) return std::nullopt;
    }
    if (firstFits && secondFits && differ) return both;
    return firstFits ? first : second;
}

}  // namespace

Spelling findSpelling(std::span<const std::string> values) {
    const auto mayBeSpelled = [](const std::string& value) {
        return value.size() <= 48 && std::ranges::any_of(value, absl::ascii_isdigit);
    };
    if (!std::ranges::all_of(values, mayBeSpelled) || std::ranges::all_of(values, looksStandard)) {
        return Spelling::Standard;
    }
    if (const auto number = choose(values, Spelling::GroupedPoint, Spelling::DecimalComma, Spelling::AmbiguousNumber)) {
        return *number;
    }
    return choose(values, Spelling::DayFirst, Spelling::MonthFirst, Spelling::AmbiguousDate)
        .value_or(Spelling::Standard);
}

void shareDecimalComma(std::span<const std::vector<std::string>> columns, std::span<Spelling> spellings) {
    if (!std::ranges::contains(spellings, Spelling::DecimalComma)) return;
    const auto fits = [](const std::string& value) { return respellNumber(value, true).has_value(); };
    for (size_t i = 0; i < columns.size(); ++i) {
        if (!columns[i].empty() && std::ranges::all_of(columns[i], fits)) spellings[i] = Spelling::DecimalComma;
    }
}

std::string_view respell(std::string_view text, Spelling spelling, std::string& scratch) {
    if (std::ranges::all_of(text, absl::ascii_isdigit)) return text;
    Respelled respelled = tryRespell(text, spelling);
    if (!respelled) return text;
    scratch = std::move(*respelled);
    return scratch;
}

}  // namespace millrace
