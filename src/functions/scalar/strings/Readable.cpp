// Numbers as text for people, and back.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#include <utf8proc.h>

#include "columns/ColumnBuilder.h"
#include "columns/text/ScalarText.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/numbers/Operators.h"
#include "functions/scalar/strings/Text.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

using Names = std::span<const std::string_view>;

constexpr auto kBinarySizes =
    std::to_array<std::string_view>({"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", "ZiB", "YiB"});
constexpr auto kDecimalSizes = std::to_array<std::string_view>({"B", "KB", "MB", "GB", "TB", "PB", "EB", "ZB", "YB"});
constexpr auto kQuantities = std::to_array<std::string_view>({"",
                                                              "thousand",
                                                              "million",
                                                              "billion",
                                                              "trillion",
                                                              "quadrillion",
                                                              "quintillion",
                                                              "sextillion",
                                                              "septillion",
                                                              "octillion",
                                                              "nonillion",
                                                              "decillion",
                                                              "undecillion",
                                                              "duodecillion",
                                                              "tredecillion",
                                                              "quattuordecillion",
                                                              "quindecillion",
                                                              "sexdecillion",
                                                              "septendecillion",
                                                              "octodecillion",
                                                              "novemdecillion",
                                                              "vigintillion"});

Binding inUnits(Names units, Float64 step) {
    return perRow([=](Text& out, Float64 amount) {
        constexpr size_t kLongest = 320;
        size_t unit = 0;
        for (; unit + 1 < units.size() && std::abs(amount) >= step; ++unit) amount /= step;
        char* to = out.extend(kLongest);
        to = std::to_chars(to, to + kLongest, std::isnan(amount) ? std::abs(amount) : amount, std::chars_format::fixed,
                           2)
                 .ptr;
        out.resize(to - out.data());
        if (!units[unit].empty()) out.push_back(' ');
        out.append(units[unit]);
    });
}

/// Removes a number that is not negative from the front of the text.
std::optional<Float64> takeAmount(std::string_view& text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    Float64 amount = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
    if (error != std::errc() || !std::isfinite(amount) || std::signbit(amount)) return std::nullopt;
    text = absl::StripLeadingAsciiWhitespace(text.substr(end - text.data()));
    return amount;
}

std::optional<UInt64> parseSize(std::string_view text) {
    const std::optional<Float64> amount = takeAmount(text);
    for (int power = 0; amount && power < std::ssize(kBinarySizes); ++power) {
        const bool binary = absl::EqualsIgnoreCase(text, kBinarySizes[power]);
        const Float64 bytes = std::ceil(*amount * std::pow(binary ? 1024 : 1000, power));
        if ((binary || absl::EqualsIgnoreCase(text, kDecimalSizes[power])) && bytes < 0x1p64)
            return static_cast<UInt64>(bytes);
    }
    return std::nullopt;
}

struct TimeUnit {
    std::string_view plural;
    /// Other spellings.
    std::array<std::string_view, 4> others;
    Int64 nanoseconds;
};

constexpr Int64 kSecond = 1'000'000'000;
constexpr Int64 kDay = 86400 * kSecond;
constexpr auto kTimeUnits = std::to_array<TimeUnit>({{"years", {"yr", "y"}, 365 * kDay},
                                                     {"months", {"mo"}, 61 * kDay / 2},
                                                     {"weeks", {"w"}, 7 * kDay},
                                                     {"days", {"d"}, kDay},
                                                     {"hours", {"hr", "h"}, 3600 * kSecond},
                                                     {"minutes", {"min", "m"}, 60 * kSecond},
                                                     {"seconds", {"sec", "s"}, kSecond},
                                                     {"milliseconds", {"millisec", "ms"}, 1'000'000},
                                                     {"microseconds", {"microsec", "μs", "µs", "us"}, 1000},
                                                     {"nanoseconds", {"nanosec", "ns"}, 1}});

const TimeUnit& timeUnitNamed(std::string_view name) {
    for (const TimeUnit& unit : kTimeUnits) {
        if (unit.plural.starts_with(name) && name.size() + 1 >= unit.plural.size()) return unit;
        if (!name.empty() && std::ranges::contains(unit.others, name)) return unit;
    }
    fail(ErrorCode::BAD_ARGUMENTS, "'{}' is not a unit of time, from nanoseconds to years", name);
}

void writeTimeDelta(Text& out, Float64 seconds, std::string_view largestName, std::string_view smallestName) {
    const Int64 largest = timeUnitNamed(largestName.empty() ? "years" : largestName).nanoseconds;
    if (smallestName.empty()) smallestName = largest < kSecond ? "nanoseconds" : "seconds";
    const TimeUnit& smallest = timeUnitNamed(smallestName);
    if (smallest.nanoseconds > largest)
        fail(ErrorCode::BAD_ARGUMENTS, "The smallest unit of time is above the largest");
    if (!std::isfinite(seconds)) return writeFloat(seconds, out);
    // Past what a float holds to the second, only the largest unit means anything.
    const bool huge = std::abs(seconds) >= 0x1p53;
    const std::string_view unitOfZero =
        smallest.nanoseconds < kSecond && largest >= kSecond ? "seconds" : smallest.plural;
    std::array<std::pair<Float64, std::string_view>, kTimeUnits.size()> parts;
    size_t used = 0;
    for (Int128 rest = huge ? 0 : decimalFromFloat(std::abs(seconds), 9).value_or(0);
         const TimeUnit& unit : kTimeUnits) {
        if (unit.nanoseconds > largest || unit.nanoseconds < smallest.nanoseconds || unit.plural == "weeks") continue;
        const Int128 whole = rest / unit.nanoseconds;
        const Float64 count = huge ? std::floor(std::abs(seconds) / (static_cast<Float64>(unit.nanoseconds) / kSecond))
                                   : static_cast<Float64>(whole);
        rest %= unit.nanoseconds;
        if (count == 0) continue;
        parts[used++] = {count, unit.plural.substr(0, unit.plural.size() - (count == 1 ? 1 : 0))};
        if (huge) break;
    }
    if (used == 0) parts[used++] = {0, unitOfZero};
    if (seconds < 0) out.push_back('-');
    for (size_t i = 0; i < used; ++i) {
        if (i > 0) out.append(std::string_view(i + 1 == used ? " and " : ", "));
        writeFloat(parts[i].first, out);
        out.push_back(' ');
        out.append(parts[i].second);
    }
}

Float64 parseTimeDelta(std::string_view whole) {
    constexpr std::string_view kSeparators = " ;-+,:";
    std::string_view text = whole;
    Float64 seconds = 0;
    do {
        text = absl::StripLeadingAsciiWhitespace(text);
        const std::optional<Float64> amount = takeAmount(text);
        if (!amount)
            fail(ErrorCode::BAD_ARGUMENTS, "Cannot read '{}' as a length of time: expected a number at '{}'", whole,
                 text);
        const std::string_view name = text.substr(0, text.find_first_of(" ;-+,:.0123456789"));
        seconds += *amount * (static_cast<Float64>(timeUnitNamed(name).nanoseconds) / kSecond);
        text.remove_prefix(std::min(text.find_first_not_of(kSeparators, name.size()), text.size()));
    } while (!text.empty());
    return seconds;
}

ExprPtr bindBar(Call& call) {
    if (call.size() == 3) call.append(unsignedLiteral(80));
    return bindRows(call, [](Text& out, Float64 x, Float64 low, Float64 high, Float64 width) {
        constexpr Int32 kFullBlock = U'█';
        if (std::isnan(width) || width < 1 || width > 1000)
            fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "A bar's width is from 1 to 1000, not {}", width);
        const Float64 filled = x >= high ? width : (x - low) / (high - low) * width;
        if (x <= low || !std::isfinite(filled)) return;
        for (auto eighths = static_cast<Int32>(filled * 8); eighths > 0; eighths -= 8)
            appendCodePoint(out, kFullBlock + std::max(8 - eighths, 0));
    });
}

ExprPtr bindVisibleWidth(Call& call) {
    call.replace(0, call.apply("ifNull", {call.apply("toString", {call[0]}), stringLiteral("NULL")}));
    return bindRows(call, [](std::string_view text) {
        if (isAscii(text))
            return static_cast<UInt64>(
                std::ranges::count_if(text, [](char byte) { return byte >= ' ' && byte <= '~'; }));
        UInt64 width = 0;
        while (!text.empty()) width += utf8proc_charwidth(codePointOf(takeUnit(text, TextUnit::Character)));
        return width;
    });
}

/// Lets Abseil format into accounted memory, so that a huge width meets the query's limit.
struct TextSink {
    Text& text;
    // NOLINTNEXTLINE(readability-identifier-naming)
    friend void AbslFormatFlush(TextSink* sink, std::string_view part) { sink->text.append(part); }
};

ExprPtr bindPrintf(Call& call) {
    requireText(call, 0);
    for (size_t i = 1; i < call.size(); ++i) {
        const DataType type = call.type(i);
        call.require(i, type.isInteger() || type.isFloat() || type.isText(), "an integer, a float or a string");
        if (!type.isText())
            call.cast(i, type.isFloat() ? DataType(TypeId::Float64) : DataType::integer(hasSign(type), sizeof(Int64)));
    }
    return call.returns(
        TypeId::String, buildingKernel(TypeId::String, [types = call.types()](const InputRow& row, ColumnBuilder& out) {
            std::vector<std::string_view> texts(types.size());
            std::vector<absl::FormatArg> arguments;
            for (size_t i = 1; i < types.size(); ++i) {
                const char* value = (texts[i] = row.text(i)).data();
                if (types[i].isText()) arguments.emplace_back(texts[i]);
                if (types[i].isFloat()) arguments.emplace_back(*reinterpret_cast<const Float64*>(value));
                if (types[i].isSignedInteger()) arguments.emplace_back(*reinterpret_cast<const Int64*>(value));
                if (types[i].isUnsigned()) arguments.emplace_back(*reinterpret_cast<const UInt64*>(value));
            }
            TextSink sink{out.bytes()};
            if (!absl::FormatUntyped(&sink, absl::UntypedFormatSpec(row.text(0)), arguments)) {
                fail(ErrorCode::BAD_ARGUMENTS, "The format '{}' does not fit the arguments of printf", row.text(0));
            }
            out.endString();
        }));
}

ExprPtr bindDecimalString(Call& call) {
    static constexpr UInt8 kMostPlaces = 77;
    requireNumbers(call);
    const auto checked = [](UInt64 places) {
        if (places > kMostPlaces)
            fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "Cannot print more than {} decimal places", kMostPlaces);
        return places;
    };
    if (call.type(0).isFloat())
        return bindRows(call,
                        [checked](Float64 x, UInt64 places) { return fmt::format("{:.{}f}", x, checked(places)); });
    call.replace(0, call.apply("toString", {call.apply("round", call.arguments())}));
    return bindRows(call, [checked](std::string_view digits, UInt64 places) {
        std::string text(digits);
        if (checked(places) == 0) return text;
        if (!text.contains('.')) text += '.';
        text.resize(text.find('.') + 1 + places, '0');
        return text;
    });
}

ExprPtr bindConv(Call& call) {
    call.cast(0, TypeId::String);
    return bindRows(call, [](std::string_view digits, Int64 from, Int64 to) {
        if (std::min(from, to) < 2 || std::max(from, to) > 36) fail(ErrorCode::BAD_ARGUMENTS, "A base is from 2 to 36");
        digits = absl::StripLeadingAsciiWhitespace(digits);
        const bool negative = digits.starts_with('-');
        UInt64 number = 0;
        const auto read = std::from_chars(digits.data() + (negative ? 1 : 0), digits.data() + digits.size(), number,
                                          static_cast<int>(from));
        if (read.ec == std::errc::result_out_of_range) number = ~UInt64{0};
        std::array<char, 64> text{};
        const char* end =
            std::to_chars(text.begin(), text.end(), negative ? -number : number, static_cast<int>(to)).ptr;
        return absl::AsciiStrToUpper(std::string_view(text.data(), end));
    });
}

void define(FunctionRegistry& registry) {
    registry.add({"formatReadableSize FORMAT_BYTES*",
                  "bytes",
                  "A size in KiB, MiB and so on.",
                  "formatReadableSize(1536) => 1.50 KiB",
                  {1},
                  inUnits(kBinarySizes, 1024)});
    registry.add({"formatReadableDecimalSize",
                  "bytes",
                  "A size in KB, MB and so on.",
                  "formatReadableDecimalSize(1500) => 1.50 KB",
                  {1},
                  inUnits(kDecimalSizes, 1000)});
    registry.add({"formatReadableQuantity",
                  "x",
                  "A number in thousands, millions and so on.",
                  "formatReadableQuantity(2500000) => 2.50 million",
                  {1},
                  inUnits(kQuantities, 1000)});
    registry.add({"formatReadableTimeDelta",
                  "seconds[, largest[, smallest]]",
                  "A length of time in words, with units between the two that are named.",
                  "formatReadableTimeDelta(3720) => 1 hour and 2 minutes",
                  {1, 3},
                  [](Call& call) {
                      while (call.size() < 3) call.append(stringLiteral(""));
                      return bindRows(
                          call, [](Text& out, Float64 seconds, std::string_view largest, std::string_view smallest) {
                              writeTimeDelta(out, seconds, largest, smallest);
                          });
                  }});
    registry.add({"parseTimeDelta",
                  "text",
                  "The seconds in a length of time.",
                  "parseTimeDelta('1h 30min') => 5400",
                  {1},
                  perRow([](std::string_view text) { return parseTimeDelta(text); })});
    registry.add({"parseReadableSize",
                  "text",
                  "The bytes in a size with a unit, rounded up.",
                  "parseReadableSize('1.5 KiB') => 1536",
                  {1},
                  perRow([](std::string_view text) {
                      if (const std::optional<UInt64> size = parseSize(text)) return *size;
                      fail(ErrorCode::CANNOT_PARSE_TEXT, "Cannot read '{}' as a size, such as '1.5 KiB'", text);
                  })});
    registry.add({"parseReadableSizeOrNull",
                  "text",
                  "As parseReadableSize, but NULL for what is not a size.",
                  "parseReadableSizeOrNull('big') => \\N",
                  {1},
                  perRow([](std::string_view text) { return parseSize(text); })});
    registry.add({"parseReadableSizeOrZero",
                  "text",
                  "As parseReadableSize, but 0 for what is not a size.",
                  "parseReadableSizeOrZero('big') => 0",
                  {1},
                  perRow([](std::string_view text) { return parseSize(text).value_or(0); })});
    registry.add({"bar",
                  "x, low, high[, width]",
                  "A bar for a chart, up to 80 characters long unless told.",
                  "bar(5, 0, 10, 5) => ██▌",
                  {3, 4},
                  bindBar});
    registry.add({"visibleWidth",
                  "x",
                  "The columns that the value's text takes on a terminal.",
                  "visibleWidth([1, 2]) => 5",
                  {1},
                  bindVisibleWidth,
                  Nulls::Handle});
    registry.add({"printf",
                  "format, x, ...",
                  "Formats the arguments as C's printf does.",
                  "printf('%s=%.1f', 'a', 2.5) => a=2.5",
                  {1, kAny},
                  bindPrintf});
    registry.add({"conv",
                  "number, from, to",
                  "Rewrites an integer from one base in another.",
                  "conv('ff', 16, 2) => 11111111",
                  {3},
                  bindConv});
    registry.add({"toDecimalString",
                  "x, places",
                  "A number with exactly that many decimal places.",
                  "toDecimalString(2.5, 3) => 2.500",
                  {2},
                  bindDecimalString});
}

const FunctionFamily kFamily("Formatting", define);

}  // namespace
}  // namespace millrace
