#include "columns/text/ValueWriter.h"

#include <cmath>

#include "columns/ColumnOperations.h"
#include "columns/text/ScalarText.h"
#include "columns/text/ValueText.h"
#include "columns/text/WriterForms.h"
#include "types/Decimal.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

using namespace forms;
using namespace std::string_view_literals;

/// Builds the forms of one style.
class Forms {
public:
    Forms(TextStyle style, const TextOptions& options) : style_(style), options_(options) {}

    FormPtr of(const DataType& type) const {
        if (type.isNothing()) return form([null = nullText()](const Column&, size_t, Out& out) { out.append(null); });
        if (type.isNullable()) {
            return std::make_shared<NullableForm>(of(type.nullable(false)), nullText(),
                                                  !type.isEnum() && !type.isTuple());
        }
        if (type.is(TypeId::Bool)) return boolean();
        if (type.isInteger() || type.is(TypeId::Interval)) {
            return quotedIf(isJson() && options_.jsonQuote64BitIntegers && type.width() >= 8, integer(type));
        }
        switch (type.id()) {
            case TypeId::Float32: return floating<Float32>();
            case TypeId::Float64: return floating<Float64>();
            case TypeId::Decimal: return quotedIf(isJson() && options_.jsonQuoteDecimals, decimal(type));
            case TypeId::Date: return quoted(date<UInt16>());
            case TypeId::Date32: return quoted(date<Int32>());
            case TypeId::DateTime: return quoted(dateTime<UInt32>(type));
            case TypeId::DateTime64: return quoted(dateTime<Int64>(type));
            case TypeId::UUID: return quoted(fixedForm<UInt128>(writeUuid));
            case TypeId::IPv4: return quoted(fixedForm<UInt32>(writeIPv4));
            case TypeId::IPv6: return quoted(fixedForm<UInt128>(writeIPv6));
            case TypeId::Enum8:
            case TypeId::Enum16: return enumeration(type);
            case TypeId::Array:
            case TypeId::Tuple:
            case TypeId::Map: return nested(type);
            default:
                return std::make_shared<BytesForm>(style_, options_.jsonEscapeSlashes,
                                                   options_.trimFixedStrings && type.is(TypeId::FixedString));
        }
    }

private:
    bool isJson() const { return style_ == TextStyle::Json; }

    std::string nullText() const {
        if (isJson()) return "null";
        return style_ == TextStyle::Quoted ? "NULL" : options_.nullText;
    }

    FormPtr quotedIf(bool wanted, const FormPtr& inner) const {
        return wanted ? std::make_shared<QuotedForm>(inner, quoteOf(style_)) : inner;
    }
    FormPtr quoted(const FormPtr& inner) const { return quotedIf(!quoteOf(style_).empty(), inner); }

    FormPtr asString(const FormPtr& inner) const {
        return std::make_shared<TextOfForm>(inner, style_, options_.jsonEscapeSlashes);
    }

    FormPtr boolean() const {
        const bool custom = !isJson() && style_ != TextStyle::Quoted;
        return form([yes = custom ? options_.trueText : "true", no = custom ? options_.falseText : "false"](
                        const Column& column, size_t row, Out& out) {
            out.append(column.values<UInt8>()[row] != 0 ? yes : no);
        });
    }

    static FormPtr integer(const DataType& type) {
        return dispatchInteger(type.physical(), []<class T>() {
            if constexpr (sizeof(T) == 16) {
                return fixedForm<T>([](T number, Out& out) { out.append(fmt::format("{}", number)); });
            } else {
                // A sign, and one digit more than the type always holds.
                return shortForm<T>(std::numeric_limits<T>::digits10 + 2, [](T number, char* at) {
                    return digits::putInteger(std::conditional_t<std::is_signed_v<T>, Int64, UInt64>{number}, at);
                });
            }
        });
    }

    template <class T>
    FormPtr floating() const {
        if (!isJson())
            return shortForm<T>(digits::kLongestNumber,
                                [](T number, char* at) { return digits::putFloat(number, at); });
        return fixedForm<T>([quoteAll = options_.jsonQuote64BitFloats && sizeof(T) == 8,
                             quoteDenormals = options_.jsonQuoteDenormals](T number, Out& out) {
            const bool finite = std::isfinite(number);
            if (!finite && !quoteDenormals) return out.append("null"sv);
            if (quoteAll || !finite) out.push_back('"');
            writeFloat(number, out);
            if (quoteAll || !finite) out.push_back('"');
        });
    }

    FormPtr decimal(const DataType& type) const {
        const auto write = [scale = type.scale(), zeros = options_.decimalTrailingZeros](Int128 unscaled, Out& out) {
            writeDecimal(unscaled, scale, zeros, out);
        };
        const auto put = [scale = type.scale(), zeros = options_.decimalTrailingZeros](Int64 unscaled, char* at) {
            return digits::putScaled(unscaled, scale, zeros, at);
        };
        if (type.width() == 16) return fixedForm<Int128>(write);
        if (type.scale() > digits::kMostPlaces)
            return type.width() == 4 ? fixedForm<Int32>(write) : fixedForm<Int64>(write);
        return type.width() == 4 ? shortForm<Int32>(digits::kLongestNumber, put)
                                 : shortForm<Int64>(digits::kLongestNumber, put);
    }

    template <class T>
    static FormPtr date() {
        return shortForm<T>(digits::kDateLength, [](T day, char* at) { return digits::putDate(day, at); });
    }

    template <class T>
    FormPtr dateTime(const DataType& type) const {
        const unsigned scale = type.scale();
        if (options_.dateTimeOutput == TextOptions::DateTimeOutput::UnixTimestamp) {
            return fixedForm<T>([scale](T ticks, Out& out) { writeDecimal(ticks, scale, true, out); });
        }
        const bool iso = options_.dateTimeOutput == TextOptions::DateTimeOutput::Iso;
        const TimeZone* zone = iso ? &TimeZone::utc() : &options_.zoneFor(type);
        const size_t longest = digits::kDateTimeLength + (scale == 0 ? "Z"sv : ".123456789Z"sv).size();
        return shortForm<T>(longest, [=, perSecond = powerOfTen<Int64>(scale), shortens = options_.shortSubseconds](
                                         Int64 ticks, char* at) {
            const Int64 seconds = scale == 0 ? ticks : floorDivide(ticks, perSecond);
            at = digits::putLocalTime(zone->toLocal(seconds), iso ? 'T' : ' ', at);
            if (scale != 0) {
                const UInt64 nanoseconds = floorModulo(ticks, perSecond) * powerOfTen<Int64>(9 - scale);
                at = digits::putNanoseconds(nanoseconds, shortens ? digitsInGroups(nanoseconds) : scale, at);
            }
            *at = 'Z';
            return iso ? at + 1 : at;
        });
    }

    /// The fewest groups of three that hold a fraction of a second.
    static size_t digitsInGroups(UInt64 nanoseconds) {
        size_t count = 9;
        for (; count != 0 && nanoseconds % 1000 == 0; count -= 3) nanoseconds /= 1000;
        return count;
    }

    FormPtr enumeration(const DataType& type) const {
        return form([type, style = style_, slashes = options_.jsonEscapeSlashes](const Column& column, size_t row,
                                                                                 Out& out) {
            const Int16 number = column.width() == 1 ? Int16{column.values<Int8>()[row]} : column.values<Int16>()[row];
            const EnumValues& values = type.enumValues();
            const auto found = std::ranges::lower_bound(values, number, {}, &EnumValues::value_type::second);
            if (found == values.end() || found->second != number) {
                fail(ErrorCode::UNKNOWN_ELEMENT_OF_ENUM, "{} has no value {}", type, number);
            }
            writeString(found->first, style, slashes, out);
        });
    }

    FormPtr nested(const DataType& type) const {
        if (isJson()) return json(type);
        if (style_ == TextStyle::Xml) return xml(type);
        if (style_ != TextStyle::Quoted) {
            const FormPtr text = Forms(TextStyle::Quoted, options_).nested(type);
            return style_ == TextStyle::Csv ? asString(text) : text;
        }
        if (type.isArray()) return list(of(type.element()), {"[", ",", "]"}, "[]");
        if (type.isMap()) return list(entry(of(type.mapKey()), ":", of(type.mapValue())), {"{", ",", "}"}, "{}");
        if (!options_.namedTuplesAsJson || type.elementNames().empty()) return tuple(type, {"(", ",", ")"}, "");
        const TextOptions indented{.zone = options_.zone, .jsonIndent = "  "};
        return Forms(TextStyle::Json, indented).json(type);
    }

    FormPtr xml(const DataType& type) const {
        const auto around = [](std::string_view tag) {
            return Brackets{fmt::format("<{}><elem>", tag), "</elem><elem>", fmt::format("</elem></{}>", tag)};
        };
        if (type.isArray()) return list(of(type.element()), around("array"), "<array></array>");
        if (type.isTuple())
            return type.children().empty() ? sequence({}, {"<tuple></tuple>"}) : tuple(type, around("tuple"), "");
        const FormPtr pair = sequence({of(type.mapKey()), of(type.mapValue())}, {"<key>", "</key><value>", "</value>"});
        return list(pair, around("map"), "<map></map>");
    }

    FormPtr json(const DataType& type) const {
        TextOptions deeper = options_;
        ++deeper.jsonDepth;
        const Forms inside(style_, deeper);
        const std::string_view colon = options_.jsonIndent.empty() ? ":" : ": ";
        if (type.isTuple()) {
            const bool object = options_.jsonNamedTuplesAsObjects && !type.elementNames().empty();
            return inside.tuple(type, object ? jsonBrackets('{', '}') : jsonBrackets('[', ']'), object ? colon : "");
        }
        if (type.isMap() && !options_.jsonMapsAsArrays) {
            const FormPtr key = asString(Forms(TextStyle::Raw, options_).of(type.mapKey()));
            return list(entry(key, colon, inside.of(type.mapValue())), jsonBrackets('{', '}'), "{}");
        }
        const DataType& element = type.element();
        const bool isFlat = !element.isArray() && !element.isTuple() && !element.isMap();
        return list(inside.of(element), isFlat ? Brackets{"[", ",", "]"} : jsonBrackets('[', ']'), "[]");
    }

    Brackets jsonBrackets(char open, char close) const {
        std::string line = options_.jsonIndent.empty() ? "" : "\n";
        for (size_t level = 0; level < options_.jsonDepth; ++level) line += options_.jsonIndent;
        return {open + line + options_.jsonIndent, "," + line + options_.jsonIndent, line + close};
    }

    /// With a `colon`, each element follows its name.
    FormPtr tuple(const DataType& type, const Brackets& brackets, std::string_view colon) const {
        std::vector<FormPtr> elements;
        std::vector<std::string> gaps{brackets.open};
        for (const DataType& element : type.children()) {
            if (!elements.empty()) gaps.back() += brackets.separator;
            if (!colon.empty()) {
                Out name;
                writeJsonString(type.elementNames()[elements.size()], name, options_.jsonEscapeSlashes);
                gaps.back().append(name.data(), name.size()).append(colon);
            }
            elements.push_back(of(element));
            gaps.emplace_back();
        }
        gaps.back() += brackets.close;
        return sequence(std::move(elements), std::move(gaps));
    }

    static FormPtr entry(const FormPtr& key, std::string_view colon, const FormPtr& value) {
        return sequence({key, value}, {"", std::string(colon), ""});
    }

    /// The elements of a tuple, with a gap before each and one at the end.
    static FormPtr sequence(std::vector<FormPtr> elements, std::vector<std::string> gaps) {
        return form(
            [elements = std::move(elements), gaps = std::move(gaps)](const Column& column, size_t row, Out& out) {
                for (size_t i = 0; i < elements.size(); ++i) {
                    appendShort(gaps[i], out);
                    elements[i]->write(*column.children()[i], row, out);
                }
                appendShort(gaps.back(), out);
            });
    }

    static FormPtr list(const FormPtr& element, const Brackets& brackets, std::string_view empty) {
        return std::make_shared<ListForm>(element, brackets, empty);
    }

    TextStyle style_;
    const TextOptions& options_;
};

}  // namespace

ValueWriter::ValueWriter(const DataType& type, TextStyle style, const TextOptions& options)
    : form_(Forms(style, options).of(type)) {}

ColumnPtr ValueWriter::writeAll(const Column& column) const {
    const Texts texts = form_->writeMany(flatten(std::make_shared<const Column>(column)));
    if (texts.mark.empty()) return texts.strings;
    return writeRows(column.size(), [&](size_t row, Out& out) { appendText(texts, row, out); });
}

Texts ValueWriter::writeMany(const ColumnPtr& column) const {
    if (column->isFlat() || column->dictionary()->size() > column->size()) return form_->writeMany(flatten(column));
    const auto [entries, mark] = form_->writeMany(column->dictionary());
    return {.strings = column->isCoded() ? Column::coded(column->dataBuffer(), entries)
                                         : flatten(Column::constant(entries, column->size())),
            .mark = mark};
}

Texts ValueWriter::Form::writeMany(const ColumnPtr& column) const {
    return {.strings = writeRows(column->size(), [&](size_t row, Out& out) { write(*column, row, out); })};
}

std::string valueText(const Column& column, size_t row, const DataType& type, TextStyle style) {
    Out text;
    ValueWriter(type, style).write(column, row, text);
    return {text.begin(), text.end()};
}

std::string valueText(const Value& value, const DataType& type, TextStyle style) {
    return valueText(*constantColumn(type, value, 1), 0, type, style);
}

}  // namespace millrace
