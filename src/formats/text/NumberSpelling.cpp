#include "formats/text/NumberSpelling.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include "columns/text/ScalarText.h"

namespace millrace {
namespace {

size_t moveDigits(std::string_view& text, std::string& number) {
    const size_t count = std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin();
    number += text.substr(0, count);
    text.remove_prefix(count);
    return count;
}

/// As accountants mark a debt. A lone digit before a minus is more likely a grade.
bool isMarkedAsDebt(std::string_view text) {
    return (text.starts_with('(') && text.ends_with(')')) || (text.size() > 2 && text.ends_with('-'));
}

bool tryRespell(std::string_view text, bool decimalComma, std::string& number) {
    const bool debt = isMarkedAsDebt(text);
    if (debt) text = absl::StripPrefix(text.substr(0, text.size() - 1), text.ends_with(')') ? "(" : "");
    number = debt || absl::ConsumePrefix(&text, "-") || absl::ConsumePrefix(&text, "\u2212") ? "-" : "";
    const bool mayGroup = !text.starts_with('0');
    const size_t first = moveDigits(text, number);
    const auto consumeGroupMark = [&] {
        const std::array<std::string_view, 5> marks{decimalComma ? "." : ",", "'", "\u2019", "\u00A0", "\u202F"};
        return std::ranges::any_of(marks, [&](std::string_view mark) { return absl::ConsumePrefix(&text, mark); });
    };
    while (!text.empty() && mayGroup && first <= 3 && consumeGroupMark()) {
        if (moveDigits(text, number) != 3) return false;
    }
    if (absl::ConsumePrefix(&text, decimalComma ? "," : ".")) {
        number += '.';
        if (moveDigits(text, number) == 0) return false;
    }
    return first != 0 && text.empty();
}

/// How the values of a column read with each decimal mark.
struct Evidence {
    explicit Evidence(std::span<const std::string> values) {
        // Footnotes and addresses have the look of numbers.
        const auto isAddress = [](const std::string& value) { return parseIPv4(value).has_value(); };
        pointFits = commaFits = !std::ranges::all_of(values, isMarkedAsDebt) && !std::ranges::all_of(values, isAddress);
        std::string number;
        for (const std::string& value : values) {
            if (!pointFits && !commaFits) return;
            pointFits = pointFits && tryRespell(value, false, number);
            standard = standard && pointFits && number == value;
            commaFits = commaFits && tryRespell(value, true, number);
            hasMark = hasMark || value.contains('.') || value.contains(',');
        }
    }

    bool pointFits;
    bool commaFits;
    bool standard = true;
    bool hasMark = false;
};

}  // namespace

std::vector<NumberSpelling> findNumberSpellings(std::span<const std::vector<std::string>> columns) {
    std::vector<Evidence> evidence;
    bool points = false;
    bool commas = false;
    for (const std::vector<std::string>& values : columns) {
        const Evidence& column = evidence.emplace_back(values);
        points = points || (column.pointFits && !column.commaFits);
        commas = commas || (column.commaFits && !column.pointFits);
    }
    const auto spellingOf = [&](const Evidence& column) {
        if (column.commaFits && (!column.pointFits || commas)) return NumberSpelling::DecimalComma;
        if (!column.pointFits || column.standard) return NumberSpelling::Standard;
        return column.commaFits && column.hasMark && !points ? NumberSpelling::Ambiguous : NumberSpelling::GroupedPoint;
    };
    std::vector<NumberSpelling> spellings;
    for (const Evidence& column : evidence) spellings.push_back(spellingOf(column));
    return spellings;
}

std::string_view respell(std::string_view text, NumberSpelling spelling, std::string& scratch) {
    const bool known = spelling == NumberSpelling::GroupedPoint || spelling == NumberSpelling::DecimalComma;
    return known && tryRespell(text, spelling == NumberSpelling::DecimalComma, scratch) ? scratch : text;
}

}  // namespace millrace
