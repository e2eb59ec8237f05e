#include "columns/text/ValueReader.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include "columns/text/DateText.h"
#include "columns/text/Escaping.h"
#include "columns/text/NumberForms.h"
#include "columns/text/ScalarText.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

template <class Read>
class LambdaForm final : public ValueReader::Form {
public:
    explicit LambdaForm(Read read) : read_(std::move(read)) {}
    bool read(std::string_view field, ColumnBuilder& out) const override { return read_(field, out); }

private:
    Read read_;
};

ReaderForm share(std::unique_ptr<const ValueReader::Form> form) { return form; }

template <class Read>
ReaderForm form(Read read) {
    return share(std::unique_ptr<const ValueReader::Form>(new LambdaForm<Read>(std::move(read))));
}

/// `parse` gives an optional number, which is stored as a T.
template <class T, class Parse>
ReaderForm fixedForm(Parse parse) {
    return form([parse = std::move(parse)](std::string_view field, ColumnBuilder& out) {
        const auto value = parse(field);
        if (value) out.push(static_cast<T>(*value));
        return value.has_value();
    });
}

ReaderForm boolForm(const TextOptions& options) {
    return fixedForm<UInt8>([yes = options.trueText, no = options.falseText,
                             exact = options.exact](std::string_view text) -> std::optional<bool> {
        if (text == yes || text == no) return text == yes;
        // False and true by turns.
        static constexpr auto kWords =
            std::to_array<std::string_view>({"0", "1", "false", "true", "f", "t", "no", "yes", "n", "y", "off", "on",
                                             "disable", "enable", "disabled", "enabled"});
        for (size_t i = 0; i < kWords.size(); ++i) {
            if (absl::EqualsIgnoreCase(text, kWords[i]))
                return exact && i / 2 != 1 ? std::nullopt : std::optional(i % 2 == 1);
        }
        return std::nullopt;
    });
}

/// Reads dates and times as one set of options has it.
class DateRules {
public:
    DateRules(const DataType& type, const TextOptions& options)
        : type_(type),
          zone_(type.isAnyDateTime() ? &options.zoneFor(type) : nullptr),
          order_(options.dateOrder),
          monthFirst_(order_ == DateOrder::MonthFirst || options.monthFirst),
          bestEffort_(options.bestEffortDateTime),
          exact_(options.exact) {}

    std::optional<Int32> day(std::string_view text) const {
        constexpr size_t kDateLength = 10;
        std::optional<Int32> day =
            exact_ && (text.size() > kDateLength || isNoDate(text)) ? std::nullopt : parseDate(text);
        if (!day && order_) {
            const std::optional<SpelledDate> spelled = parseSpelledDate(text, monthFirst_);
            if (spelled && isClear(*spelled) && !(exact_ && spelled->hasTime)) day = daysFromCivil(spelled->clock.date);
        }
        const bool fits =
            type_.is(TypeId::Date) ? day >= 0 && day <= UINT16_MAX : day >= kFirstDate32 && day <= kLastDate32;
        return fits ? day : std::nullopt;
    }

    std::optional<Int64> ticks(std::string_view text) const {
        const std::optional<Instant> time = instant(text);
        if (!time || (exact_ && (isNoDate(text) || (type_.scale() == 0 && time->nanoseconds != 0))))
            return std::nullopt;
        return time->toTicks(type_);
    }

private:
    static bool isNoDate(std::string_view text) { return text.starts_with("0000"); }

    bool isClear(const SpelledDate& date) const {
        if (order_ == DateOrder::Unknown) return !date.ambiguous;
        return order_ == DateOrder::BySetting || date.shownOrder == DateOrder::Unknown || date.shownOrder == order_;
    }

    std::optional<Instant> instant(std::string_view text) const {
        if (const std::optional<Instant> usual = parseIsoDateTime(text, *zone_)) return usual;
        if (const auto spelled = order_ ? parseSpelledDate(text, monthFirst_) : std::nullopt) {
            return isClear(*spelled) ? spelled->clock.toInstant(*zone_) : std::nullopt;
        }
        if (exact_) return std::nullopt;
        if (const auto guessed = bestEffort_ ? parseBestEffort(text, *zone_, monthFirst_) : std::nullopt)
            return guessed;
        // A short number is more likely a mistake than a time in the first hours of 1970.
        return text.size() > 4 || text.contains('.') ? parseTimestamp(text, type_.scale()) : std::nullopt;
    }

    DataType type_;
    const TimeZone* zone_;
    std::optional<DateOrder> order_;
    bool monthFirst_;
    bool bestEffort_;
    bool exact_;
};

ReaderForm temporalForm(const DataType& type, const TextOptions& options) {
    return form([rules = DateRules(type, options), isDate = type.isAnyDate(), width = type.width()](
                    std::string_view text, ColumnBuilder& out) {
        const std::optional<Int64> value = isDate ? std::optional<Int64>(rules.day(text)) : rules.ticks(text);
        if (value) std::memcpy(out.bytes().extend(width), &*value, sizeof(Int64));
        return value.has_value();
    });
}

/// By name, or else by number.
ReaderForm enumForm(const DataType& type) {
    EnumValues byName = type.enumValues();
    std::ranges::sort(byName);
    return form([type, byName = std::move(byName)](std::string_view text, ColumnBuilder& out) {
        const auto named = std::ranges::lower_bound(byName, text, std::less(), &EnumValues::value_type::first);
        const bool isName = named != byName.end() && named->first == text;
        Int32 number = isName ? named->second : 0;
        const auto valueOf = [](const EnumValues::value_type& element) { return Int32{element.second}; };
        if (!isName &&
            !(absl::SimpleAtoi(text, &number) && std::ranges::binary_search(type.enumValues(), number, {}, valueOf))) {
            return false;
        }
        type.is(TypeId::Enum8) ? out.push(static_cast<Int8>(number)) : out.push(static_cast<Int16>(number));
        return true;
    });
}

ReaderForm fixedStringForm(size_t width) {
    return form([width](std::string_view text, ColumnBuilder& out) {
        if (text.size() > width) return false;
        out.bytes().append(text);
        out.bytes().resize(out.bytes().size() + width - text.size(), 0);
        return true;
    });
}

/// Of a type that is neither Nullable nor nested.
ReaderForm rawForm(const DataType& type, const TextOptions& options) {
    switch (type.id()) {
        case TypeId::Nothing: return form([](std::string_view, ColumnBuilder&) { return false; });
        case TypeId::Bool: return boolForm(options);
        case TypeId::Enum8:
        case TypeId::Enum16: return enumForm(type);
        case TypeId::UUID: return fixedForm<UInt128>(parseUuid);
        case TypeId::IPv4: return fixedForm<UInt32>(parseIPv4);
        case TypeId::IPv6: return fixedForm<UInt128>(parseIPv6);
        case TypeId::FixedString: return fixedStringForm(type.width());
        case TypeId::String:
        case TypeId::AggregateFunction:
            return form([](std::string_view text, ColumnBuilder& out) {
                out.pushString(text);
                return true;
            });
        default: return type.isTemporal() ? temporalForm(type, options) : numberForm(type, options);
    }
}

ReaderForm quotedForm(const DataType& type, const TextOptions& options) {
    if (type.isNullable()) return quotedNullable(quotedForm(type.nullable(false), options));
    const auto element = [&](const DataType& child) {
        return quotedNullable(quotedForm(child.nullable(false), options));
    };
    if (type.isArray()) return quotedArray(element(type.element()));
    if (type.isMap()) return quotedMap(quotedForm(type.mapKey(), options), element(type.mapValue()));
    if (type.isTuple()) {
        std::vector<ReaderForm> elements;
        for (const DataType& child : type.children()) elements.push_back(element(child));
        return quotedTuple(std::move(elements));
    }
    const ReaderForm raw = rawForm(type, options);
    if (type.isNumber() || type.is(TypeId::Interval)) return quotedScalar(raw, raw);
    // Without quotes, a time is a whole number of ticks.
    if (type.isAnyDateTime())
        return quotedScalar(raw, rawForm(type.is(TypeId::DateTime) ? TypeId::UInt32 : TypeId::Int64, options));
    return quotedScalar(raw, nullptr);
}

ReaderForm unescaping(const ReaderForm& inner) {
    return form([inner](std::string_view field, ColumnBuilder& out) {
        if (!field.contains('\\')) return inner->read(field, out);
        PodVector<char> text;
        unescape(field, text);
        return inner->read({text.data(), text.size()}, out);
    });
}

ReaderForm unquoting(const ReaderForm& inner) {
    return form([inner](std::string_view field, ColumnBuilder& out) {
        if (!field.starts_with('"')) return inner->read(field, out);
        if (field.find('"', 1) == field.size() - 1) return inner->read(field.substr(1, field.size() - 2), out);
        PodVector<char> text;
        unquoteCsv(field, text);
        return inner->read({text.data(), text.size()}, out);
    });
}

ReaderForm fieldForm(const DataType& type, TextStyle style, const TextOptions& options) {
    if (type.isNullable()) {
        return form([inner = fieldForm(type.nullable(false), style, options), null = options.nullText,
                     takesAnyText = type.isText()](std::string_view field, ColumnBuilder& out) {
            if (field != null) {
                if (inner->read(field, out.child())) {
                    out.pushNotNull();
                    return true;
                }
                if (takesAnyText || field != "NULL") return false;
            }
            out.pushNull();
            return true;
        });
    }
    const bool nested = type.isArray() || type.isTuple() || type.isMap();
    const ReaderForm raw = nested ? quotedForm(type, options) : rawForm(type, options);
    if (style == TextStyle::Csv) return unquoting(raw);
    const bool hasEscapes = type.isText() || type.isEnum() || type.is(TypeId::AggregateFunction);
    return style == TextStyle::Escaped && hasEscapes ? unescaping(raw) : raw;
}

}  // namespace

ValueReader::ValueReader(const DataType& type, TextStyle style, const TextOptions& options)
    : type_(type), form_(style == TextStyle::Quoted ? quotedForm(type, options) : fieldForm(type, style, options)) {}

size_t ValueReader::Form::readMany(std::span<const std::string_view> fields, ColumnBuilder& out) const {
    size_t count = 0;
    while (count < fields.size() && read(fields[count], out)) ++count;
    return count;
}

bool ValueReader::Form::readPrefix(std::string_view& /*text*/, ColumnBuilder& /*out*/) const {
    fail(ErrorCode::LOGICAL_ERROR, "Only quoted values end by themselves");
}

void ValueReader::refuse(std::string_view field) const {
    ErrorCode code = ErrorCode::CANNOT_PARSE_TEXT;
    std::string_view cause;
    if (type_.isNumber() && parseFloat(field)) cause = ": the type cannot hold that number";
    if (type_.isTemporal()) {
        code = type_.isAnyDate() ? ErrorCode::CANNOT_PARSE_DATE : ErrorCode::CANNOT_PARSE_DATETIME;
        cause = parseIsoDateTime(field, TimeZone::utc()) ? ": it is outside the range of the type"
                                                         : ": there is no such date";
        if (const std::optional<SpelledDate> date = parseSpelledDate(field)) {
            if (date->shownOrder != DateOrder::Unknown)
                cause = ": its day and month are not in the order of the other dates";
            if (date->ambiguous) {
                cause =
                    ": its day or its month may come first. Set date_time_input_format to best_effort for the day, or "
                    "to best_effort_us for the month";
            }
        }
    }
    if (type_.is(TypeId::Bool)) code = ErrorCode::CANNOT_PARSE_BOOL;
    if (type_.is(TypeId::UUID)) code = ErrorCode::CANNOT_PARSE_UUID;
    if (type_.is(TypeId::IPv4)) code = ErrorCode::CANNOT_PARSE_IPV4;
    if (type_.is(TypeId::IPv6)) code = ErrorCode::CANNOT_PARSE_IPV6;
    if (type_.isEnum()) code = ErrorCode::UNKNOWN_ELEMENT_OF_ENUM;
    if (type_.is(TypeId::FixedString)) {
        code = ErrorCode::TOO_LARGE_STRING_SIZE;
        cause = ": it is too long";
    }
    fail(code, "Cannot parse {} as {}{}", excerpt(field), type_, cause);
}

}  // namespace millrace
