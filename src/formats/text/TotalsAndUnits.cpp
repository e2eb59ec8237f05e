#include "formats/text/TotalsAndUnits.h"

#include <cmath>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "base/Error.h"
#include "columns/text/DateText.h"
#include "columns/text/Escaping.h"
#include "columns/text/ScalarText.h"
#include "formats/text/FieldScanner.h"

namespace millrace {
namespace {

// Commas set the words of these apart.
constexpr std::string_view kUnits =
    "-,%,‰,°,°C,°F,deg,$,€,£,¥,USD,EUR,GBP,JPY,CNY,CHF,mg,g,kg,t,lb,lbs,oz,nm,µm,mm,cm,m,km,in,ft,mi,"
    "m2,m²,m3,m³,ha,ml,l,ns,us,µs,ms,s,sec,min,h,hours,days,years,Hz,kHz,MHz,rpm,mph,mV,V,mA,W,kW,MW,"
    "Wh,kWh,MWh,J,kJ,kcal,Pa,hPa,kPa,bar,psi,dB,ppm,mol,bytes,KB,MB,GB,TB,pcs";
constexpr std::string_view kTotalsLabels =
    "Total,Totals,Grand total,Sum,Summe,Gesamt,Gesamtergebnis,Totale,Totaal,Total général,Summa,Итого,合计,合計";

bool isAmong(std::string_view word, std::string_view list) {
    return absl::c_any_of(absl::StrSplit(list, ','),
                          [&](std::string_view each) { return absl::EqualsIgnoreCase(word, each); });
}

/// `kg`, `m/s`, or any word in brackets.
bool isUnit(std::string_view text) {
    const bool bracketed =
        (text.starts_with('(') && text.ends_with(')')) || (text.starts_with('[') && text.ends_with(']'));
    if (!bracketed)
        return absl::c_all_of(absl::StrSplit(text, '/'), [](std::string_view part) { return isAmong(part, kUnits); });
    // `[true]` is an array.
    const std::string_view inside = text.substr(1, text.size() - 2);
    TypeGuess guess;
    guess.addLiteral(text);
    const bool isWord =
        absl::ascii_isalpha(text[1]) && guess.isText() && !marksMissingValue(text) && !marksMissingValue(inside);
    return isWord || isAmong(inside, kUnits);
}

std::optional<Float64> numberIn(std::string_view text, NumberSpelling spelling) {
    std::string scratch;
    return parseFloat(respell(text, spelling, scratch));
}

/// But for the rounding of what a spreadsheet shows.
bool isSum(const Line& line, std::span<const Line> rows, size_t position, NumberSpelling spelling,
           const Dialect& dialect) {
    constexpr Float64 kTolerance = 0.005;
    const std::optional<Float64> total = numberIn(line.cell(position, dialect), spelling);
    if (!total) return false;
    Float64 sum = 0;
    for (const Line& row : rows) sum += numberIn(row.cell(position, dialect), spelling).value_or(0);
    return sum != 0 && std::abs(*total - sum) <= kTolerance * std::abs(sum);
}

constexpr std::array kSpellings{NumberSpelling::GroupedPoint, NumberSpelling::DecimalComma};

}  // namespace

bool isUnitsLine(const Line& line, std::span<const Line> rows, const Dialect& dialect) {
    const std::vector<std::string> cells = line.cells(dialect);
    const auto mayBeUnit = [](const std::string& cell) { return cell.empty() || isUnit(cell); };
    if (cells.size() < 2 || !std::ranges::all_of(cells, mayBeUnit)) return false;
    const std::vector<FieldRules> rules = judgeRows(rows, cells.size(), dialect, true);
    return std::ranges::any_of(std::views::iota(size_t{0}, cells.size()), [&](size_t position) {
        // A dash stands for a missing number as often as for a missing unit.
        return !marksMissingValue(cells[position]) && isTypedColumn(rows, position, rules[position]);
    });
}

bool hasLookOfTotals(const Line& line, const Dialect& dialect) {
    bool labelled = false;
    bool hasNumber = false;
    for (size_t position = 0; position < line.fields.size(); ++position) {
        const std::string cell = line.cell(position, dialect);
        if (marksMissingValue(cell)) continue;
        if (!std::exchange(labelled, true)) {
            if (!isAmong(absl::StripSuffix(cell, ":"), kTotalsLabels)) return false;
        } else if (std::ranges::any_of(kSpellings,
                                       [&](NumberSpelling each) { return numberIn(cell, each).has_value(); })) {
            hasNumber = true;
        } else if (std::ranges::any_of(cell, absl::ascii_isalpha) || parseSpelledDate(cell)) {
            return false;
        }
    }
    return hasNumber;
}

bool isTotalsLine(const Line& line, std::span<const Line> rows, bool allRows, const Dialect& dialect) {
    const auto looksSo = [&](const Line& each) { return hasLookOfTotals(each, dialect); };
    if (rows.size() < 2 || !looksSo(line) || std::ranges::any_of(rows, looksSo)) return false;
    if (!allRows) return true;
    for (size_t position = 0; position < line.fields.size(); ++position) {
        for (const NumberSpelling spelling : kSpellings) {
            if (isSum(line, rows, position, spelling, dialect)) return true;
        }
    }
    return false;
}

std::optional<size_t> findLastTotals(std::string_view text, const Dialect& dialect) {
    constexpr size_t kLongestLine = 64 << 10;
    const size_t start = text.rfind(dialect.newline, text.find_last_not_of("\r\n")) + 1;
    if (text.size() - start > kLongestLine) return std::nullopt;
    const std::vector<Line> last = splitLines(text.substr(start), dialect).lines;
    if (last.empty() || !hasLookOfTotals(last.front(), dialect)) return std::nullopt;
    // The line break may be part of a value.
    return FieldScanner::wholeRows(text.substr(0, start), dialect) == start ? std::optional(start) : std::nullopt;
}

void refuseLineOf(std::string_view contents, std::string_view text) {
    fail(ErrorCode::INCORRECT_DATA,
         "The line {} seems to hold {}, and not a row (set input_format_totals_and_units to 'skip' to leave it out, or "
         "to 'keep' to read it as a row)",
         excerpt(text.substr(0, text.find_first_of("\r\n"))), contents);
}

}  // namespace millrace
