#include <ctime>

#include "columns/text/DateText.h"

namespace millrace {
namespace {

/// Takes the parts of a date and time in whatever order they come, and tells them apart by their shape.
class BestEffortParser {
public:
    BestEffortParser(std::string_view text, bool monthFirst) : in_(text), monthFirst_(monthFirst) {}

    std::optional<Instant> parse(const TimeZone& zone) {
        if (!readParts()) return std::nullopt;
        if (year_ == kUnknown && month_ == kUnknown && day_ == kUnknown && !hasTime_) return std::nullopt;
        clock_.date = {.year = year_, .month = month_ == kUnknown ? 1 : month_, .day = day_ == kUnknown ? 1 : day_};
        if (year_ == kUnknown) {
            // As in a system log: the latest such date that is not in the future.
            const CivilDate today = civilFromDays(zone.dayOf(std::time(nullptr)));
            const bool future = std::pair(clock_.date.month, clock_.date.day) > std::pair(today.month, today.day);
            clock_.date.year = today.year - (future ? 1 : 0);
        }
        return clock_.toInstant(zone);
    }

    std::optional<SpelledDate> parseSpelled() {
        if (!readParts() || terse_ || year_ == kUnknown || month_ == kUnknown || day_ == kUnknown) return std::nullopt;
        clock_.date = {.year = year_, .month = month_, .day = day_};
        const bool validTime = clock_.hour < 24 && clock_.minute < 60 && clock_.second < 60 && fractionDigits_ <= 9;
        if (!isValid(clock_.date) || !validTime || hasHourOnly_) return std::nullopt;
        return SpelledDate{.clock = clock_,
                           .hasTime = hasTime_ || clock_.offset.has_value(),
                           .fractionDigits = fractionDigits_,
                           .ambiguous = ambiguous_,
                           .shownOrder = shownOrder_};
    }

private:
    static constexpr Int32 kUnknown = -1;
    static constexpr std::string_view kMarks = "-/.";

    bool readParts() {
        while (!in_.atEnd()) {
            if (in_.skip(" ,")) continue;
            const size_t digits = in_.digitsAhead();
            terse_ = terse_ || digits > 4;
            if (!(digits > 0 ? readNumbers(digits) : readWord())) return false;
        }
        return true;
    }

    /// Reads a field that has not been given yet.
    bool read(Int32& field, size_t least, size_t most) { return field == kUnknown && in_.number(field, least, most); }

    bool readNumbers(size_t digits) {
        const bool hasDate = year_ != kUnknown && month_ != kUnknown;
        switch (digits) {
            case 14: return read(year_, 4, 4) && read(month_, 2, 2) && read(day_, 2, 2) && readTime();
            case 8: return read(year_, 4, 4) && read(month_, 2, 2) && read(day_, 2, 2);
            case 6: return hasDate ? readTime() : read(year_, 4, 4) && read(month_, 2, 2);
            case 4: return year_ != kUnknown ? readTime() : readFromYear();
            case 2:
            case 1: return startsTime(digits) ? readTime() : readFromDay();
            default: return false;
        }
    }

    bool startsTime(size_t digits) const {
        TextCursor after = in_;
        after.advance(digits);
        if (after.peek() == ':') return true;
        after.skip(" ");
        return after.skipWord("AM") || after.skipWord("PM") || (day_ != kUnknown && year_ != kUnknown);
    }

    bool readFromYear() {
        read(year_, 4, 4);
        const std::string_view start = in_.rest();
        if (month_ != kUnknown || !in_.skip("-/.:")) return true;
        if (!readMonth()) return false;
        const bool marked = in_.skip(start.starts_with(':') ? ":" : kMarks);
        if (!marked && in_.digitsAhead() == 0) return true;
        // 2020.1.2 is more likely a version.
        terse_ = terse_ || !marked || (start.starts_with('.') && (start[2] == '.' || in_.digitsAhead() == 1));
        return read(day_, 1, 2);
    }

    bool readFromDay() {
        if (day_ != kUnknown) return readYear();
        read(day_, 1, 2);
        if (in_.peek() >= 'A' && (in_.skipWord("st") || in_.skipWord("nd") || in_.skipWord("rd") || in_.skipWord("th")))
            return true;
        const bool dotted = in_.peek() == '.';
        if (!in_.skip(kMarks)) return true;
        if (month_ == kUnknown) {
            const bool numeric = in_.digitsAhead() > 0;
            if (!readMonth()) return false;
            if (numeric) noteOrder(dotted);
            if (numeric && monthFirst_) std::swap(day_, month_);
            if (month_ > 12) std::swap(day_, month_);
            if (!in_.skip(kMarks)) return true;
        }
        return readYear();
    }

    /// For two numbers that have been read as day and month. Wherever dates have dots, the day comes first.
    void noteOrder(bool dotted) {
        if (dotted) {
            terse_ = terse_ || month_ > 12;
        } else if (day_ > 12 || month_ > 12) {
            shownOrder_ = day_ > 12 ? DateOrder::DayFirst : DateOrder::MonthFirst;
        } else {
            ambiguous_ = day_ != month_;
        }
    }

    /// A name wins over an earlier number.
    bool readMonth() {
        if (in_.digitsAhead() > 0) return read(month_, 1, 2);
        const std::optional<Int32> month = in_.name(kMonthNames);
        if (!month) return false;
        ambiguous_ = ambiguous_ || (month_ != kUnknown && month_ != *month + 1);
        month_ = *month + 1;
        return true;
    }

    bool readYear() {
        const size_t digits = in_.digitsAhead();
        if ((digits != 2 && digits != 4) || !read(year_, digits, digits)) return false;
        terse_ = terse_ || digits == 2;
        if (digits == 2) year_ += year_ < 70 ? 2000 : 1900;
        return true;
    }

    /// A time wins over an earlier number that stands alone.
    bool readTime() {
        if (hasTime_ && !hasHourOnly_) return false;
        const bool replaces = std::exchange(hasTime_, true);
        if (!in_.number(clock_.hour, 1, 2) || (replaces && in_.peek() != ':')) return false;
        ambiguous_ = ambiguous_ || replaces;
        hasHourOnly_ = in_.peek() != ':' && in_.digitsAhead() == 0;
        for (Int32* field : {&clock_.minute, &clock_.second}) {
            terse_ = terse_ || in_.digitsAhead() > 0;
            if ((in_.skip(":") || in_.digitsAhead() > 0) && !in_.number(*field, 1, 2)) return false;
        }
        if (!in_.skip(".")) return true;
        fractionDigits_ = in_.digitsAhead();
        clock_.nanoseconds = in_.fraction();
        return true;
    }

    bool readWord() {
        // The commonest, and no name begins so.
        if (in_.peek() == 'T' && TextCursor(in_.rest().substr(1, 1)).digitsAhead() != 0)
            return in_.skip("T") && readTime();
        if (readMonth()) {
            in_.skip(kMarks);
            return true;
        }
        if (in_.name(kWeekdayNames)) return true;
        if (const bool afternoon = in_.skipWord("PM"); afternoon || in_.skipWord("AM")) {
            if (clock_.hour <= 12) clock_.hour = (clock_.hour % 12) + (afternoon ? 12 : 0);
            return true;
        }
        constexpr std::array<std::pair<std::string_view, Int32>, 4> kZones = {
            {{"UTC", 0}, {"GMT", 0}, {"MSK", 3}, {"MSD", 4}}};
        for (const auto& [zone, hours] : kZones) {
            if (!in_.skipWord(zone)) continue;
            clock_.offset = hours * 3600;
            return true;
        }
        if (in_.skip("T")) return readTime();
        // After a date, six digits are a time even if a plus sign leads them.
        const bool leadsTime = in_.peek() != '+' || TextCursor(in_.rest().substr(1)).digitsAhead() == 6;
        if (!hasTime_ && leadsTime && in_.skip(":-+")) return readTime();
        clock_.offset = in_.offset();
        return clock_.offset.has_value();
    }

    TextCursor in_;
    bool monthFirst_;
    Int32 year_ = kUnknown;
    Int32 month_ = kUnknown;
    Int32 day_ = kUnknown;
    bool hasTime_ = false;
    bool hasHourOnly_ = false;
    ClockReading clock_;
    /// Parts run together or are cut short.
    bool terse_ = false;
    size_t fractionDigits_ = 0;
    bool ambiguous_ = false;
    DateOrder shownOrder_ = DateOrder::Unknown;
};

}  // namespace

std::optional<Instant> parseBestEffort(std::string_view text, const TimeZone& zone, bool monthFirst) {
    const size_t digits = TextCursor(text).digitsAhead();
    if (const auto instant = digits == 4 ? parseIsoDateTime(text, zone) : std::nullopt) return instant;
    // Ten digits or so are a timestamp in seconds, and each three more are a finer unit.
    if (digits == 9 || digits == 10) return parseTimestamp(text, 0);
    if (digits == 13 || digits == 16 || digits == 19) return parseTimestamp(text, digits - 10);
    return BestEffortParser(text, monthFirst).parse(zone);
}

std::optional<SpelledDate> parseSpelledDate(std::string_view text, bool monthFirst) {
    return BestEffortParser(text, monthFirst).parseSpelled();
}

}  // namespace millrace
