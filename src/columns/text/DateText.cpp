#include "columns/text/DateText.h"

#include <absl/strings/ascii.h>

#include "columns/text/Digits.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

constexpr unsigned kNanosecondScale = 9;
/// Of `2020-01-31 23:59:59`.
constexpr size_t kUsualLength = 19;
constexpr std::string_view kDateMarks = "-/. _:";

bool readDate(TextCursor& in, CivilDate& date) {
    if (!in.number(date.year, 4, 4)) return false;
    if (!in.skip(kDateMarks)) return in.number(date.month, 2, 2) && in.number(date.day, 2, 2);
    if (!in.number(date.month, 1, 2) || !in.skip(kDateMarks) || !in.number(date.day, 1, 2)) return false;
    // MySQL's spelling of no date.
    if (date.year == 0 && date.month == 0 && date.day == 0) date = {};
    return true;
}

/// Reads `2020-01-31 23:59:59` or just its date, by far the commonest forms, with no branch for each character.
template <bool WithTime>
[[gnu::always_inline]] inline bool readUsualForm(std::string_view text, ClockReading& clock) {
    if (text.size() != (WithTime ? kUsualLength : 10)) return false;
    UInt64 misfit = 0;
    // Gives eight bytes, in each of which is the number that it and the next spell. `least` and `most` bound them.
    const auto pairsAt = [&](size_t at, const char* least, const char* most) {
        const auto wordOf = [](const char* bytes) {
            UInt64 word = 0;
            std::memcpy(&word, bytes, sizeof(word));
            return word;
        };
        const UInt64 digits = wordOf(text.data() + at) ^ wordOf(least);
        misfit |= digits | (digits + 0x7F7F7F7F7F7F7F7F - (wordOf(most) ^ wordOf(least)));
        return std::bit_cast<std::array<UInt8, 8>>((digits * 10) + (digits >> 8));
    };
    const auto year = pairsAt(0, "0000-00-", "9999-19-");
    const auto day = WithTime ? pairsAt(8, "00 00:00", "39 29:59") : pairsAt(2, "00-00-00", "99-19-39");
    const auto time = WithTime ? pairsAt(11, "00:00:00", "29:59:59") : std::array<UInt8, 8>();
    if ((misfit & 0x8080808080808080) != 0 || year[5] == 0) return false;
    clock = {.date = {.year = (year[0] * 100) + year[2], .month = year[5], .day = day[WithTime ? 0 : 6]},
             .hour = time[0],
             .minute = time[3],
             .second = time[6]};
    return true;
}

/// Reads all that may follow a date.
bool readTime(TextCursor& in, ClockReading& clock) {
    if (in.atEnd()) return true;
    if (!in.skip(" T") || !in.number(clock.hour, 1, 2)) return false;
    const bool colons = in.skip(":");
    if ((!colons && !in.skip("-.")) || !in.number(clock.minute, 2, 2)) return false;
    if (in.skip(colons ? ":" : "-.") && !in.number(clock.second, 2, 2)) return false;
    if (in.skip(".")) clock.nanoseconds = in.fraction();
    if (!in.atEnd()) clock.offset = in.offset();
    return in.atEnd();
}

}  // namespace

Instant Instant::fromTicks(Int64 ticks, unsigned scale) {
    const auto perSecond = powerOfTen<Int64>(scale);
    return {.seconds = floorDivide(ticks, perSecond),
            .nanoseconds =
                static_cast<UInt32>(floorModulo(ticks, perSecond) * powerOfTen<Int64>(kNanosecondScale - scale))};
}

std::optional<Int64> Instant::toTicks(const DataType& type) const {
    if (type.is(TypeId::DateTime)) return seconds >= 0 && seconds <= UINT32_MAX ? std::optional(seconds) : std::nullopt;
    if (seconds < Int64{kFirstDay} * kSecondsPerDay || seconds >= Int64{kLastDay + 1} * kSecondsPerDay) {
        return std::nullopt;
    }
    const Int128 ticks =
        (seconds * powerOfTen(type.scale())) + (nanoseconds / powerOfTen<UInt32>(kNanosecondScale - type.scale()));
    return ticks == static_cast<Int64>(ticks) ? std::optional<Int64>(ticks) : std::nullopt;
}

bool TextCursor::skipWord(std::string_view word) {
    const auto sameLetter = [](char a, char b) { return absl::ascii_tolower(a) == absl::ascii_tolower(b); };
    if (rest_.size() < word.size() || !std::equal(word.begin(), word.end(), rest_.begin(), sameLetter)) return false;
    advance(word.size());
    return true;
}

std::optional<Int32> TextCursor::name(std::span<const std::string_view> names) {
    const char first = absl::ascii_toupper(peek());
    for (size_t i = 0; i < names.size(); ++i) {
        if (names[i].front() != first || !skipWord(names[i].substr(0, 3))) continue;
        if (names[i].size() > 3) skipWord(names[i].substr(3));
        return static_cast<Int32>(i);
    }
    return std::nullopt;
}

UInt32 TextCursor::fraction() {
    const size_t before = rest_.size();
    Int32 value = 0;
    number(value, 0, kNanosecondScale);
    const size_t digits = before - rest_.size();
    if (digits == kNanosecondScale) advance(digitsAhead());
    return value * powerOfTen<UInt32>(kNanosecondScale - digits);
}

std::optional<Int32> TextCursor::offset() {
    if (skip("Z")) return 0;
    TextCursor in = *this;
    const Int32 sign = in.peek() == '-' ? -1 : 1;
    if (!in.skip("+-")) return std::nullopt;
    const size_t digits = in.digitsAhead();
    Int32 hours = 0;
    Int32 minutes = 0;
    if (digits > 4 || !in.number(hours, 1, digits == 3 ? 1 : 2)) return std::nullopt;
    if ((digits > 2 || in.skip(":")) && !in.number(minutes, 2, 2)) return std::nullopt;
    if (hours > 23 || minutes > 59) return std::nullopt;
    *this = in;
    return sign * ((hours * 60) + minutes) * 60;
}

void writeDate(Int32 day, PodVector<char>& out) { digits::putDate(day, out.extend(digits::kDateLength)); }

std::optional<Int32> parseDate(std::string_view text) {
    const auto dayOf = [](CivilDate date) { return isValid(date) ? std::optional(daysFromCivil(date)) : std::nullopt; };
    if (ClockReading usual; readUsualForm<false>(text, usual)) {
        // Every month has these days, and to ask which month it is would be mispredicted.
        const CivilDate date = usual.date;
        return date.month <= 12 && date.day >= 1 && date.day <= 28 ? daysFromCivil(date) : dayOf(date);
    }
    TextCursor in(text);
    ClockReading clock;
    return readDate(in, clock.date) && readTime(in, clock) ? dayOf(clock.date) : std::nullopt;
}

std::optional<Instant> parseIsoDateTime(std::string_view text, const TimeZone& zone) {
    TextCursor in(text);
    ClockReading clock;
    if (readUsualForm<true>(text, clock)) return clock.toInstant(zone);
    if (text.size() > kUsualLength && text[kUsualLength] == '.' &&
        readUsualForm<true>(text.substr(0, kUsualLength), clock)) {
        TextCursor rest(text.substr(kUsualLength + 1));
        clock.nanoseconds = rest.fraction();
        if (rest.atEnd()) return clock.toInstant(zone);
    }
    // Eight digits alone are a timestamp.
    if (in.digitsAhead() != 4 || !readDate(in, clock.date) || !readTime(in, clock)) return std::nullopt;
    if (text.starts_with("0000-00-00")) return Instant{};
    return clock.toInstant(zone);
}

std::optional<Instant> parseTimestamp(std::string_view text, unsigned scale) {
    if (text.find_first_of("eE") != std::string_view::npos) return std::nullopt;
    std::optional<Int128> nanoseconds = parseDecimal(text, kNanosecondScale);
    if (!nanoseconds) return std::nullopt;
    constexpr Int128 kPerSecond = powerOfTen(kNanosecondScale);
    if (*nanoseconds >= kPerSecond * (kLastDate32 + 1) * kSecondsPerDay && !text.contains('.')) {
        *nanoseconds /= powerOfTen(scale);
    }
    const Int128 seconds = floorDivide(*nanoseconds, kPerSecond);
    if (seconds != static_cast<Int64>(seconds)) return std::nullopt;
    return Instant{.seconds = static_cast<Int64>(seconds),
                   .nanoseconds = static_cast<UInt32>(*nanoseconds - (seconds * kPerSecond))};
}

}  // namespace millrace
