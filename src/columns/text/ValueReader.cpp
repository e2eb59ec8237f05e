#include "columns/text/ValueReader.h"

#include <charconv>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fast_float/fast_float.h>

#include "base/Quoting.h"
#include "columns/text/DateText.h"
#include "columns/text/Escaping.h"
#include "columns/text/QuotedForms.h"
#include "columns/text/ScalarText.h"
#include "types/Decimal.h"
#include "types/Dispatch.h"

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

template <class T>
std::optional<T> parseInteger(std::string_view text) {
    const bool negative = std::is_signed_v<T> && text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    if (text.empty()) return std::nullopt;
    using Unsigned = std::conditional_t<sizeof(T) == 16, UInt128, UInt64>;
    Unsigned magnitude = 0;
    if (text.size() <= std::numeric_limits<UInt64>::digits10) [[likely]] {
        for (const char c : text) {
            const auto digit = static_cast<UInt8>(c - '0');
            if (digit > 9) return std::nullopt;
            magnitude = (magnitude * 10) + digit;
        }
    } else {
        const auto [stop, error] = std::from_chars(text.begin(), text.end(), magnitude);
        if (error != std::errc() || stop != text.end()) return std::nullopt;
    }
    if (magnitude > static_cast<Unsigned>(std::numeric_limits<T>::max()) + (negative ? 1 : 0)) return std::nullopt;
    return static_cast<T>(negative ? -magnitude : magnitude);
}

template <class T>
std::optional<T> parseReal(std::string_view text, bool mayOverflow) {
    if (text.starts_with('+')) text.remove_prefix(1);
    T number = 0;
    const auto [stop, error] = fast_float::from_chars(text.begin(), text.end(), number);
    const bool overflows = error == std::errc::result_out_of_range && std::isinf(number);
    return error != std::errc::invalid_argument && (mayOverflow || !overflows) && stop == text.end()
               ? std::optional(number)
               : std::nullopt;
}

template <class T>
ReaderForm floatForm(const TextOptions& options) {
    return fixedForm<T>(
        [overflows = options.floatsOverflow](std::string_view text) { return parseReal<T>(text, overflows); });
}

ReaderForm boolForm(const TextOptions& options) {
    return fixedForm<UInt8>(
        [yes = options.trueText, no = options.falseText](std::string_view text) -> std::optional<bool> {
            if (text == yes || text == no) return text == yes;
            // False and true by turns.
            static constexpr auto kWords =
                std::to_array<std::string_view>({"0", "1", "false", "true", "f", "t", "no", "yes", "n", "y", "off",
                                                 "on", "disable", "enable", "disabled", "enabled"});
            for (size_t i = 0; i < kWords.size(); ++i) {
                if (absl::EqualsIgnoreCase(text, kWords[i])) return i % 2 == 1;
            }
            return std::nullopt;
        });
}

ReaderForm decimalForm(const DataType& type) {
    return form([scale = type.scale(), precision = type.precision(), width = type.width()](std::string_view text,
                                                                                           ColumnBuilder& out) {
        const std::optional<Int128> unscaled = parseDecimal(text, scale);
        if (!unscaled || !fitsPrecision(*unscaled, precision)) return false;
        out.bytes().append({reinterpret_cast<const char*>(&*unscaled), width});
        return true;
    });
}

template <class T>
ReaderForm dateForm(Int32 first, Int32 last) {
    return fixedForm<T>([=](std::string_view text) {
        const std::optional<Int32> day = parseDate(text);
        return day && *day >= first && *day <= last ? day : std::nullopt;
    });
}

template <class T>
ReaderForm dateTimeForm(const DataType& type, const TextOptions& options) {
    return fixedForm<T>([type, zone = &options.zoneFor(type), bestEffort = options.bestEffortDateTime,
                         monthFirst = options.monthFirst](std::string_view text) {
        auto instant = bestEffort ? parseBestEffort(text, *zone, monthFirst) : parseIsoDateTime(text, *zone);
        // A short number is more likely a mistake than a time in the first hours of 1970.
        if (!instant && (text.size() > 4 || text.contains('.'))) instant = parseTimestamp(text, type.scale());
        return instant ? instant->toTicks(type) : std::nullopt;
    });
}

/// By name, or else by number.
ReaderForm enumForm(const DataType& type) {
    EnumValues byName = type.enumValues();
    std::ranges::sort(byName);
    return form([type, byName = std::move(byName)](std::string_view text, ColumnBuilder& out) {
        const auto named = std::ranges::lower_bound(byName, text, std::less(), &EnumValues::value_type::first);
        const bool isName = named != byName.end() && named->first == text;
        const std::optional<Int16> number = isName ? named->second : parseInteger<Int16>(text);
        if (!number ||
            (!isName && !std::ranges::binary_search(type.enumValues(), *number, {}, &EnumValues::value_type::second))) {
            return false;
        }
        type.is(TypeId::Enum8) ? out.push(static_cast<Int8>(*number)) : out.push(*number);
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
        case TypeId::Float32: return floatForm<Float32>(options);
        case TypeId::Float64: return floatForm<Float64>(options);
        case TypeId::Decimal: return decimalForm(type);
        case TypeId::Date: return dateForm<UInt16>(0, UINT16_MAX);
        case TypeId::Date32: return dateForm<Int32>(kFirstDate32, kLastDate32);
        case TypeId::DateTime: return dateTimeForm<UInt32>(type, options);
        case TypeId::DateTime64: return dateTimeForm<Int64>(type, options);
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
        default:
            return dispatchInteger(type.physical(), []<class T>() {
                return fixedForm<T>([](std::string_view text) { return parseInteger<T>(text); });
            });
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

std::optional<Float64> parseFloat(std::string_view text) { return parseReal<Float64>(text, true); }

ValueReader::ValueReader(const DataType& type, TextStyle style, const TextOptions& options)
    : type_(type), form_(style == TextStyle::Quoted ? quotedForm(type, options) : fieldForm(type, style, options)) {}

bool ValueReader::Form::readPrefix(std::string_view& /*text*/, ColumnBuilder& /*out*/) const {
    fail(ErrorCode::LOGICAL_ERROR, "Only quoted values end by themselves");
}

void ValueReader::refuse(std::string_view field) const {
    constexpr size_t kShownBytes = 100;
    ErrorCode code = ErrorCode::CANNOT_PARSE_TEXT;
    std::string_view cause;
    if (type_.isNumber() && parseFloat(field)) cause = ": the type cannot hold that number";
    if (type_.isTemporal()) {
        code = type_.isAnyDate() ? ErrorCode::CANNOT_PARSE_DATE : ErrorCode::CANNOT_PARSE_DATETIME;
        cause = parseIsoDateTime(field, TimeZone::utc()) ? ": it is outside the range of the type"
                                                         : ": there is no such date";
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
    fail(code, "Cannot parse {}{} as {}{}", quote(field.substr(0, kShownBytes)),
         field.size() > kShownBytes ? "..." : "", type_, cause);
}

}  // namespace millrace
