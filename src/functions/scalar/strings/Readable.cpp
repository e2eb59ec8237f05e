// Sizes, quantities and lengths of time as text for people, and back.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "columns/text/Quantities.h"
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

/// A float with exactly that many decimal places. A half rounds away from zero, where printf would round it to even.
void writeFixed(Text& out, Float64 number, size_t places) {
    constexpr size_t kMostWholeDigits = 310;
    constexpr int kMantissaBits = 53;
    constexpr size_t kMostExactPlaces = 18;
    const Float64 size = std::abs(number);
    if (std::signbit(number) && !std::isnan(number)) out.push_back('-');
    if (!(size < 0x1p52) || places > kMostExactPlaces) {
        char* to = out.extend(kMostWholeDigits + places);
        to = std::to_chars(to, out.end(), size, std::chars_format::fixed, static_cast<int>(places)).ptr;
        return out.resize(to - out.data());
    }
    // The fraction is an integer over a power of two, so 128 bits hold its product with the scale exactly.
    const auto whole = static_cast<UInt64>(size);
    int exponent = 0;
    const auto mantissa = static_cast<UInt64>(std::frexp(size - static_cast<Float64>(whole), &exponent) * 0x1p53);
    const auto scale = static_cast<UInt64>(powerOfTen(places));
    const UInt128 halves = (UInt128{mantissa} * scale) >> std::min(kMantissaBits - exponent - 1, 127);
    const auto fraction = static_cast<UInt64>((halves + 1) / 2);
    writeInteger(whole + (fraction == scale ? 1 : 0), out);
    if (places == 0) return;
    out.push_back('.');
    writePadded(fraction == scale ? 0 : fraction, places, out);
}

Binding inUnits(Names units, Float64 step) {
    return perRow([=](Text& out, Float64 amount) {
        size_t unit = 0;
        for (; unit + 1 < units.size() && std::abs(amount) >= step; ++unit) amount /= step;
        writeFixed(out, amount, 2);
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
        if ((binary || absl::EqualsIgnoreCase(text, kDecimalSizes[power])) && bytes < 0x1p64) {
            return static_cast<UInt64>(bytes);
        }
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

constexpr const TimeUnit& kYears = kTimeUnits.front();
constexpr const TimeUnit& kWeeks = kTimeUnits[2];
constexpr const TimeUnit& kSeconds = kTimeUnits[6];

/// So many of one unit.
struct TimePart {
    Float64 count;
    const TimeUnit* unit;
};
using TimeParts = std::array<TimePart, kTimeUnits.size()>;

/// Fills in the parts that are not zero, and returns how many there are.
size_t splitTime(Float64 seconds, const TimeUnit& largest, const TimeUnit& smallest, TimeParts& parts) {
    // Past what a float holds to the second, only the largest unit means anything.
    if (seconds >= 0x1p53) {
        const TimeUnit& unit = &largest == &kWeeks ? *(&kWeeks + 1) : largest;
        parts[0] = {std::floor(seconds / (static_cast<Float64>(unit.nanoseconds) / kSecond)), &unit};
        return 1;
    }
    const bool isWhole = seconds == std::floor(seconds);
    UInt128 rest = isWhole ? UInt128{static_cast<UInt64>(seconds)} * kSecond : decimalFromFloat(seconds, 9).value_or(0);
    size_t used = 0;
    for (const TimeUnit* unit = &largest; unit <= &smallest; ++unit) {
        const auto length = static_cast<UInt64>(unit->nanoseconds);
        if (unit == &kWeeks || rest < length) continue;
        const UInt128 count = rest / length;
        rest -= count * length;
        parts[used++] = {static_cast<Float64>(count), unit};
    }
    return used;
}

void writeTimeDelta(Text& out, Float64 seconds, std::string_view largestName, std::string_view smallestName) {
    const TimeUnit& largest = largestName.empty() ? kYears : timeUnitNamed(largestName);
    const TimeUnit& usualSmallest = largest.nanoseconds < kSecond ? kTimeUnits.back() : kSeconds;
    const TimeUnit& smallest = smallestName.empty() ? usualSmallest : timeUnitNamed(smallestName);
    if (smallest.nanoseconds > largest.nanoseconds) {
        fail(ErrorCode::BAD_ARGUMENTS, "The smallest unit of time is above the largest");
    }
    if (!std::isfinite(seconds)) return writeFloat(seconds, out);
    TimeParts parts;
    size_t used = splitTime(std::abs(seconds), largest, smallest, parts);
    const bool spansSeconds = smallest.nanoseconds < kSecond && largest.nanoseconds >= kSecond;
    if (used == 0) parts[used++] = {0, spansSeconds ? &kSeconds : &smallest};
    if (seconds < 0) out.push_back('-');
    for (size_t i = 0; i < used; ++i) {
        const auto [count, unit] = parts[i];
        if (i > 0) out.append(std::string_view(i + 1 == used ? " and " : ", "));
        count < 0x1p53 ? writeInteger(static_cast<UInt64>(count), out) : writeFloat(count, out);
        out.push_back(' ');
        out.append(unit->plural.substr(0, unit->plural.size() - (count == 1 ? 1 : 0)));
    }
}

Float64 parseTimeDelta(std::string_view whole) {
    constexpr std::string_view kSeparators = " ;-+,:";
    std::string_view text = whole;
    Float64 seconds = 0;
    do {
        text = absl::StripLeadingAsciiWhitespace(text);
        const std::optional<Float64> amount = takeAmount(text);
        if (!amount) {
            fail(ErrorCode::BAD_ARGUMENTS, "Cannot read '{}' as a length of time: expected a number at '{}'", whole,
                 text);
        }
        const std::string_view name = text.substr(0, text.find_first_of(" ;-+,:.0123456789"));
        seconds += *amount * (static_cast<Float64>(timeUnitNamed(name).nanoseconds) / kSecond);
        text.remove_prefix(std::min(text.find_first_not_of(kSeparators, name.size()), text.size()));
    } while (!text.empty());
    return seconds;
}

ExprPtr bindDecimalString(Call& call) {
    static constexpr UInt8 kMostPlaces = 77;
    requireNumbers(call);
    const auto checked = [](UInt64 places) {
        if (places > kMostPlaces) {
            fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "Cannot print more than {} decimal places", kMostPlaces);
        }
        return places;
    };
    if (call.type(0).isFloat()) {
        return bindRows(call, [checked](Text& out, Float64 x, UInt64 places) { writeFixed(out, x, checked(places)); });
    }
    call.replace(0, call.apply("toString", {call.apply("round", call.arguments())}));
    return bindRows(call, [checked](std::string_view digits, UInt64 places) {
        std::string text(digits);
        if (checked(places) == 0) return text;
        if (!text.contains('.')) text += '.';
        text.resize(text.find('.') + 1 + places, '0');
        return text;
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
