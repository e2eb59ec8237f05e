#include "formats/text/TypeGuess.h"

#include <charconv>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "base/Error.h"
#include "base/JsonText.h"
#include "columns/text/DateText.h"

namespace millrace {
namespace {

constexpr size_t kMaxDepth = 100;
/// An object or a tuple with more members than this is a lookup table or a list, not a record.
constexpr size_t kMaxMembers = 1000;

std::string_view takeDigits(std::string_view& text) {
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, absl::ascii_isdigit));
    text.remove_prefix(digits.size());
    return digits;
}

}  // namespace

void checkTextColumns(size_t columns) {
    constexpr size_t kMaxColumns = 100'000;
    if (columns > kMaxColumns)
        fail(ErrorCode::TOO_MANY_COLUMNS, "A text input may have {} columns at most", kMaxColumns);
}

InferenceOptions::InferenceOptions(const Settings& settings)
    : maxRows(std::max<size_t>(settings.number("input_format_max_rows_to_read_for_schema_inference"), 1)),
      maxBytes(settings.number("input_format_max_bytes_to_read_for_schema_inference")),
      integers(settings.flag("input_format_try_infer_integers")),
      bareExponents(settings.flag("input_format_try_infer_exponent_floats")),
      dates(settings.flag("input_format_try_infer_dates")),
      dateTimes(settings.flag("input_format_try_infer_datetimes")),
      onlyDateTime64(settings.flag("input_format_try_infer_datetimes_only_datetime64")),
      objectsAsTuples(settings.flag("input_format_json_try_infer_named_tuples_from_objects")),
      dateOrder(dateOrderOf(settings)) {
    const std::string nullable = settings.text("schema_inference_make_columns_nullable");
    alwaysNullable = nullable != "auto" && nullable != "2";
    const std::string names = settings.text("column_names_for_schema_inference");
    for (const std::string_view name : absl::StrSplit(names, ',', absl::SkipEmpty()))
        columnNames.emplace_back(absl::StripAsciiWhitespace(name));
}

std::string InferenceOptions::columnName(size_t position) const {
    if (columnNames.empty()) return fmt::format("c{}", position + 1);
    if (position >= columnNames.size()) {
        fail(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE,
             "The input has more columns than the {} of column_names_for_schema_inference", columnNames.size());
    }
    return columnNames[position];
}

std::optional<DateOrder> dateOrderOf(const Settings& settings) {
    if (!settings.isChanged("date_time_input_format")) return DateOrder::Unknown;
    return settings.text("date_time_input_format") == "basic" ? std::nullopt : std::optional(DateOrder::BySetting);
}

void TypeGuess::addBare(std::string_view text) {
    if (isText() || addNumber(text, false)) return;
    if (absl::EqualsIgnoreCase(text, "true") || absl::EqualsIgnoreCase(text, "false")) {
        kinds_ |= kBool;
    } else {
        addQuoted(text);
    }
}

void TypeGuess::addQuoted(std::string_view text) {
    if (!isText() && !addDate(text)) kinds_ |= kText;
}

void TypeGuess::addQuotedNumber(std::string_view text) {
    if (!isText() && !addNumber(text, false)) addQuoted(text);
}

bool TypeGuess::addNumber(std::string_view text, bool bareExponents) {
    const bool negative = absl::ConsumePrefix(&text, "-");
    if (text == "inf" || text == "Inf" || text == "Infinity" || text == "nan" || text == "NaN") {
        kinds_ |= kExponent;
        return true;
    }
    const std::string_view whole = takeDigits(text);
    const bool point = absl::ConsumePrefix(&text, ".");
    std::string_view fraction = takeDigits(text);
    // Zeros in front mark a code, which a number would lose.
    if ((point ? fraction : whole).empty() || (whole.size() > 1 && whole[0] == '0')) return false;
    const bool exponent = absl::ConsumePrefix(&text, "e") || absl::ConsumePrefix(&text, "E");
    if (exponent) {
        const bool sign = absl::ConsumePrefix(&text, "-") || absl::ConsumePrefix(&text, "+");
        const std::string_view power = takeDigits(text);
        int magnitude = 0;
        std::from_chars(power.begin(), power.end(), magnitude);
        if (power.empty() || power.size() > 3 || magnitude > 308 || !text.empty()) return false;
        if (!sign && !point && !bareExponents) kinds_ |= kBareExponent;
    }
    if (!text.empty()) return false;

    fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
    negative_ = negative_ || negative;
    wholeDigits_ = std::max(wholeDigits_, whole.size());
    fractionDigits_ = std::max(fractionDigits_, fraction.size());
    if (exponent || point) {
        const size_t zeros = whole == "0" && !fraction.empty() ? 1 + fraction.find_first_not_of('0') : 0;
        significantDigits_ = std::max(significantDigits_, exponent ? 0 : whole.size() + fraction.size() - zeros);
        kinds_ |= exponent ? kExponent : kFraction;
        return true;
    }
    if (whole.size() > DataType::kMaxDecimalDigits) return false;
    UInt128 magnitude = 0;
    for (const char digit : whole) magnitude = (magnitude * 10) + (digit - '0');
    greatestInteger_ = std::max(greatestInteger_, negative && magnitude != 0 ? magnitude - 1 : magnitude);
    kinds_ |= kInteger;
    return true;
}

bool TypeGuess::addDate(std::string_view text) {
    constexpr size_t kLongest = 64;
    const std::optional<SpelledDate> date = text.size() <= kLongest ? parseSpelledDate(text) : std::nullopt;
    if (!date) return false;
    firstYear_ = std::min(firstYear_, date->clock.date.year);
    lastYear_ = std::max(lastYear_, date->clock.date.year);
    kinds_ |= kDate | (date->hasTime ? kTime : 0) | (date->fractionDigits != 0 ? kSubsecond : 0);
    onlyIsoLocalTimes_ = onlyIsoLocalTimes_ && !date->clock.offset && parseDate(text);
    dates_.ambiguous = dates_.ambiguous || date->ambiguous;
    dates_.dayFirst = dates_.dayFirst || date->shownOrder == DateOrder::DayFirst;
    dates_.monthFirst = dates_.monthFirst || date->shownOrder == DateOrder::MonthFirst;
    return true;
}

void TypeGuess::addJson(std::string_view json, bool numbersInStrings, size_t depth) {
    if (json == "null") return addNull();
    if (isText()) return;
    if (depth > kMaxDepth) fail(ErrorCode::TOO_DEEP_RECURSION, "JSON values nest over {} deep", kMaxDepth);
    JsonCursor cursor(json);
    if (json.front() == '"') {
        const std::string_view text = json.substr(1, json.size() - 2);
        numbersInStrings ? addQuotedNumber(text) : addQuoted(text);
    } else if (json.front() == '[') {
        kinds_ |= kArray;
        TypeGuess& element = grownPart(0);
        cursor.forEach('[', [&] { element.addJson(cursor.value(), numbersInStrings, depth + 1); });
    } else if (json.front() == '{') {
        kinds_ |= kObject;
        PodVector<char> scratch;
        cursor.forEach('{', [&] {
            const std::string_view name = cursor.key(scratch);
            const std::string_view value = cursor.value();
            if (!isText()) member(name).addJson(value, numbersInStrings, depth + 1);
            if (names_.size() > kMaxMembers) kinds_ |= kText;
        });
    } else if (!addNumber(json, true)) {
        addBare(json);
    }
}

void TypeGuess::addLiteral(std::string_view text) {
    if (!isText() && !(readLiteral(text, 0) && text.empty())) kinds_ |= kText;
}

bool TypeGuess::readLiteral(std::string_view& text, size_t depth) {
    text = absl::StripLeadingAsciiWhitespace(text);
    if (text.empty() || depth > kMaxDepth) return false;
    switch (text.front()) {
        case '[': return readItems(text, kArray, ']', depth);
        case '(': return readItems(text, kTuple, ')', depth);
        case '{': return readItems(text, kMap, '}', depth);
        case '\'': {
            size_t end = 1;
            while (end < text.size() && text[end] != '\'') end += text[end] == '\\' ? 2 : 1;
            if (end >= text.size()) return false;
            addQuoted(text.substr(1, end - 1));
            text.remove_prefix(end + 1);
            return true;
        }
        default: break;
    }
    const std::string_view word = text.substr(0, text.find_first_of(",:]}) "));
    text.remove_prefix(word.size());
    if (word == "true" || word == "false") addBare(word);
    if (absl::EqualsIgnoreCase(word, "NULL")) addNull();
    return word == "true" || word == "false" || absl::EqualsIgnoreCase(word, "NULL") || addNumber(word, true);
}

bool TypeGuess::readItems(std::string_view& text, Kind kind, char close, size_t depth) {
    const auto accept = [&](char mark) {
        text = absl::StripLeadingAsciiWhitespace(text);
        return absl::ConsumePrefix(&text, {&mark, 1});
    };
    const size_t knownParts = parts_.size();
    kinds_ |= kind;
    grownPart(kind == kMap ? 1 : 0);
    text.remove_prefix(1);
    size_t count = 0;
    for (; !accept(close); ++count) {
        if ((count != 0 && !accept(',')) || (kind == kTuple && count == kMaxMembers)) return false;
        if (!grownPart(kind == kTuple ? count : 0).readLiteral(text, depth + 1)) return false;
        if (kind == kMap && !(accept(':') && parts_[1].readLiteral(text, depth + 1))) return false;
    }
    // Unlike JSON, this syntax has no way to read a number as text.
    const auto isMixed = [](const TypeGuess& part) {
        return (part.kinds_ & kQuotedKinds) != 0 && (part.kinds_ & ~kQuotedKinds) != 0;
    };
    if (std::ranges::any_of(parts_, isMixed)) return false;
    // (5) is how accountants write -5.
    return kind != kTuple || (count > 1 && (knownParts == 0 || knownParts == count));
}

TypeGuess& TypeGuess::grownPart(size_t index) {
    if (index >= parts_.size()) {
        checkTextColumns(index + 1);
        parts_.resize(index + 1);
    }
    return parts_[index];
}

TypeGuess& TypeGuess::member(std::string_view name) {
    if (nextMember_ >= names_.size() || names_[nextMember_] != name) {
        const auto [found, added] = positions_.try_emplace(std::string(name), names_.size());
        if (added) names_.emplace_back(name);
        nextMember_ = found->second;
    }
    return grownPart(nextMember_++);
}

TypeGuess TypeGuess::ofColumns(std::vector<std::string> names) {
    TypeGuess row;
    if (!names.empty()) row.grownPart(names.size() - 1);
    row.names_ = std::move(names);
    return row;
}

TypeGuess& TypeGuess::member(size_t position, const InferenceOptions& options) {
    if (position == names_.size()) names_.push_back(options.columnName(position));
    return grownPart(position);
}

DateOrder TypeGuess::Dates::order() const {
    if (dayFirst == monthFirst) return DateOrder::Unknown;
    return dayFirst ? DateOrder::DayFirst : DateOrder::MonthFirst;
}

TypeGuess::Dates TypeGuess::dates() const {
    if (isText()) return {};
    Dates all = dates_;
    all.places = (kinds_ & kDate) != 0 ? 1 : 0;
    for (const TypeGuess& part : parts_) {
        const Dates own = part.dates();
        all = {.places = all.places + own.places,
               .ambiguous = all.ambiguous || own.ambiguous,
               .dayFirst = all.dayFirst || own.dayFirst,
               .monthFirst = all.monthFirst || own.monthFirst};
    }
    return all;
}

Header TypeGuess::columns(InferenceOptions options) const {
    if (options.dateOrder == DateOrder::Unknown) options.dateOrder = dates().order();
    Header header;
    for (const std::string& name : names_)
        header.push_back({.name = name, .type = parts_[header.size()].type(options)});
    return header;
}

DataType TypeGuess::type(const InferenceOptions& options) const {
    const DataType type = parts_.empty() ? scalarType(options) : nestedType(options);
    return type.nullable(!type.isTuple() && (options.alwaysNullable || hasNull_ || kinds_ == 0));
}

DataType TypeGuess::scalarType(const InferenceOptions& options) const {
    const auto isOnly = [&](unsigned kinds) { return kinds_ != 0 && (kinds_ & ~kinds) == 0; };
    if (isOnly(kBool)) return TypeId::Bool;
    if (isOnly(kInteger | kFraction | kExponent | (options.bareExponents ? kBareExponent : 0)))
        return numberType(options);
    return isOnly(kDateKinds) ? dateType(options) : TypeId::String;
}

DataType TypeGuess::numberType(const InferenceOptions& options) const {
    if (kinds_ == kInteger && options.integers) {
        if (greatestInteger_ <= std::numeric_limits<Int64>::max()) return TypeId::Int64;
        return greatestInteger_ <= std::numeric_limits<UInt64>::max() && !negative_ ? TypeId::UInt64 : TypeId::Int128;
    }
    if (significantDigits_ <= std::numeric_limits<Float64>::max_digits10 && greatestInteger_ < UInt64{1} << 53) {
        return TypeId::Float64;
    }
    const bool fits = (kinds_ & kExponent) == 0 && wholeDigits_ + fractionDigits_ <= DataType::kMaxDecimalDigits;
    return fits ? DataType::decimal(DataType::kMaxDecimalDigits, fractionDigits_) : TypeId::String;
}

DataType TypeGuess::dateType(const InferenceOptions& options) const {
    const auto within = [&](int first, int last) { return firstYear_ >= first && lastYear_ <= last; };
    const bool unclear =
        options.dateOrder == DateOrder::Unknown && (dates_.ambiguous || (dates_.dayFirst && dates_.monthFirst));
    if (unclear || !(options.dateOrder || onlyIsoLocalTimes_)) return TypeId::String;
    // Only date_time_input_format tells what such a date means, and it is a setting for times.
    const bool isDay = kinds_ == kDate && !(dates_.ambiguous && options.dateOrder == DateOrder::BySetting);
    if (!within(1900, 2299) || !(isDay ? options.dates : options.dateTimes)) return TypeId::String;
    if (isDay) return within(1970, 2148) ? TypeId::Date : TypeId::Date32;
    if ((kinds_ & kSubsecond) == 0 && !options.onlyDateTime64 && within(1970, 2105)) return TypeId::DateTime;
    return within(1900, 2261) ? DataType::dateTime64(9) : TypeId::String;
}

DataType TypeGuess::nestedType(const InferenceOptions& options) const {
    if (!std::has_single_bit(kinds_)) return TypeId::String;
    DataTypes types;
    for (const TypeGuess& part : parts_) types.push_back(part.type(options));
    switch (kinds_) {
        case kArray: return DataType::array(types[0]);
        case kMap: return DataType::map(types[0].bare(), types[1]);
        case kTuple: return DataType::tuple(std::move(types));
        case kObject: break;
        default: return TypeId::String;
    }
    if (!options.objectsAsTuples || positions_.contains("")) return TypeId::String;
    DataTypes sortedTypes;
    std::vector<std::string> sortedNames;
    for (const auto& [name, position] : positions_) {
        sortedNames.push_back(name);
        sortedTypes.push_back(types[position]);
    }
    return DataType::tuple(std::move(sortedTypes), std::move(sortedNames));
}

}  // namespace millrace
