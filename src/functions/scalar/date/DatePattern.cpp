#include "functions/scalar/date/DatePattern.h"

#include <absl/strings/ascii.h>

#include "base/Error.h"
#include "base/Settings.h"

namespace millrace {
namespace {

using enum DateField;

struct Letter {
    char letter;
    DateField field;
    UInt32 width = 0;
};

constexpr auto kMySqlLetters = std::to_array<Letter>({
    {'a', WeekdayName, kShortName},
    {'b', MonthName, kShortName},
    {'c', Month, 2},
    {'C', Century, 2},
    {'d', Day, 2},
    {'e', Day, 1},
    {'f', Fraction, 6},
    {'g', ShortIsoYear, 2},
    {'G', IsoYear, 4},
    {'h', HalfDayHourFromOne, 2},
    {'H', Hour, 2},
    {'i', Minute, 2},
    {'I', HalfDayHourFromOne, 2},
    {'j', DayOfYear, 3},
    {'k', Hour, 2},
    {'l', HalfDayHourFromOne, 2},
    {'m', Month, 2},
    {'M', MonthName},
    {'p', Meridiem},
    {'Q', Quarter, 1},
    {'s', Second, 2},
    {'S', Second, 2},
    {'u', Weekday, 1},
    {'V', IsoWeek, 2},
    {'w', WeekdayFromSunday, 1},
    {'W', WeekdayName},
    {'y', ShortYear, 2},
    {'Y', Year, 4},
    {'z', Offset},
});

constexpr auto kJodaLetters = std::to_array<Letter>({
    {'G', Era},         {'C', Century},
    {'Y', Year},        {'y', Year},
    {'x', IsoYear},     {'w', IsoWeek},
    {'e', Weekday},     {'E', WeekdayName},
    {'D', DayOfYear},   {'M', Month},
    {'d', Day},         {'a', Meridiem},
    {'K', HalfDayHour}, {'h', HalfDayHourFromOne},
    {'H', Hour},        {'k', HourFromOne},
    {'m', Minute},      {'s', Second},
    {'S', Fraction},    {'z', ZoneName},
    {'Z', Offset},
});

DatePiece pieceFor(std::span<const Letter> letters, char letter, std::string_view text) {
    const auto found = std::ranges::find(letters, letter, &Letter::letter);
    if (found == letters.end()) {
        fail(ErrorCode::NOT_IMPLEMENTED, "The date format '{}' has '{}', which is not supported", text, letter);
    }
    return {.field = found->field, .width = found->width};
}

void addLiteral(DatePattern& pattern, char character) {
    if (pattern.empty() || pattern.back().field != Literal) pattern.emplace_back();
    pattern.back().literal += character;
}

std::string_view expansionOf(char letter) {
    switch (letter) {
        case 'D': return "%m/%d/%y";
        case 'F': return "%Y-%m-%d";
        case 'r': return "%I:%i %p";
        case 'R': return "%H:%i";
        case 'T': return "%H:%i:%S";
        case 'n': return "\n";
        case 't': return "\t";
        default: return {};
    }
}

void applySettings(DatePiece& piece, char letter, const Settings& settings, unsigned scale) {
    if (letter == 'M' && !settings.flag("formatdatetime_parsedatetime_m_is_month_name")) {
        piece = {.field = Minute, .width = 2};
    } else if (letter == 'e' && settings.flag("formatdatetime_e_with_space_padding")) {
        piece = {.field = Day, .width = 2, .padding = ' '};
    } else if (letter == 'f' && scale > 0 && settings.flag("formatdatetime_f_prints_scale_number_of_digits")) {
        piece.width = scale;
    } else if (std::string_view("ckl").contains(letter) &&
               settings.flag("formatdatetime_format_without_leading_zeros")) {
        piece.width = 1;
    }
}

void compileMySql(std::string_view text, const Settings& settings, unsigned scale, DatePattern& pattern) {
    for (size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '%') {
            addLiteral(pattern, text[at]);
            continue;
        }
        if (++at == text.size()) fail(ErrorCode::BAD_ARGUMENTS, "The date format '{}' ends with a lone '%'", text);
        const char letter = text[at];
        if (!absl::ascii_isalpha(letter)) {
            if (letter != '%') addLiteral(pattern, '%');
            addLiteral(pattern, letter);
        } else if (const std::string_view expansion = expansionOf(letter); !expansion.empty()) {
            compileMySql(expansion, settings, scale, pattern);
        } else {
            applySettings(pattern.emplace_back(pieceFor(kMySqlLetters, letter, text)), letter, settings, scale);
        }
    }
}

void compileJoda(std::string_view text, DatePattern& pattern) {
    bool quoted = false;
    for (size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (text.substr(at).starts_with("''")) {
            addLiteral(pattern, text[++at]);
        } else if (letter == '\'') {
            quoted = !quoted;
        } else if (quoted || !absl::ascii_isalpha(letter)) {
            addLiteral(pattern, letter);
        } else {
            DatePiece& piece = pattern.emplace_back(pieceFor(kJodaLetters, letter, text));
            piece.width = std::min(text.find_first_not_of(letter, at), text.size()) - at;
            at += piece.width - 1;
            if (piece.field == Year && piece.width == 2) piece.field = ShortYear;
            if (piece.field == Month && piece.width >= kShortName) piece.field = MonthName;
            if (!piece.isNumber()) piece.width = piece.width <= kShortName ? kShortName : 0;
        }
    }
    if (quoted) fail(ErrorCode::BAD_ARGUMENTS, "The date format '{}' has a quote that is not closed", text);
}

}  // namespace

DatePattern compileDatePattern(std::string_view text, DateSyntax syntax, const Settings& settings, unsigned scale) {
    DatePattern pattern;
    syntax == DateSyntax::MySql ? compileMySql(text, settings, scale, pattern) : compileJoda(text, pattern);
    return pattern;
}

}  // namespace millrace
