#include "columns/text/ValueWriter.h"

#include <cmath>

#include "columns/ColumnOperations.h"
#include "columns/text/DateText.h"
#include "columns/text/Escaping.h"
#include "columns/text/ScalarText.h"
#include "columns/text/ValueText.h"
#include "types/Decimal.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

using namespace std::string_view_literals;
using FormPtr = std::shared_ptr<const ValueWriter::Form>;
using Out = PodVector<char>;

template <class Write>
class LambdaForm final : public ValueWriter::Form {
public:
    explicit LambdaForm(Write write) : write_(std::move(write)) {}
    void write(const Column& column, size_t row, Out& out) const override { write_(column, row, out); }

private:
    Write write_;
};

FormPtr share(std::unique_ptr<const ValueWriter::Form> form) { return form; }

template <class Write>
FormPtr form(Write write) {
    return share(std::unique_ptr<const ValueWriter::Form>(new LambdaForm<Write>(std::move(write))));
}

/// `write` takes a T and the output.
template <class T, class Write>
FormPtr fixedForm(Write write) {
    return form([write](const Column& column, size_t row, Out& out) { write(column.values<T>()[row], out); });
}

void writeString(std::string_view text, TextStyle style, bool escapeSlashes, Out& out) {
    switch (style) {
        case TextStyle::Raw: return out.append(text);
        case TextStyle::Escaped: return writeEscaped(text, out);
        case TextStyle::Csv: return writeCsvString(text, out);
        case TextStyle::Quoted: return writeQuoted(text, out);
        case TextStyle::Json: return writeJsonString(text, out, escapeSlashes);
    }
}

/// Builds the forms of one style.
class Forms {
public:
    Forms(TextStyle style, const TextOptions& options) : style_(style), options_(options) {}

    FormPtr of(const DataType& type) const {
        if (type.isNothing()) return form([null = nullText()](const Column&, size_t, Out& out) { out.append(null); });
        if (type.isNullable()) return nullable(type);
        if (type.is(TypeId::Bool)) return boolean();
        if (type.isInteger() || type.is(TypeId::Interval)) {
            return quotedIf(isJson() && options_.jsonQuote64BitIntegers && type.width() >= 8, integer(type));
        }
        switch (type.id()) {
            case TypeId::Float32: return floating<Float32>();
            case TypeId::Float64: return floating<Float64>();
            case TypeId::Decimal: return quotedIf(isJson() && options_.jsonQuoteDecimals, decimal(type));
            case TypeId::Date: return quoted(fixedForm<UInt16>([](UInt16 day, Out& out) { writeDate(day, out); }));
            case TypeId::Date32: return quoted(fixedForm<Int32>(writeDate));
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
                return form(
                    [style = style_, slashes = options_.jsonEscapeSlashes](const Column& column, size_t row, Out& out) {
                        writeString(column.bytesAt(row), style, slashes, out);
                    });
        }
    }

private:
    bool isJson() const { return style_ == TextStyle::Json; }

    std::string nullText() const {
        if (isJson()) return "null";
        return style_ == TextStyle::Quoted ? "NULL" : options_.nullText;
    }

    /// For text that needs no escapes.
    FormPtr quotedIf(bool wanted, const FormPtr& inner) const {
        if (!wanted) return inner;
        return form(
            [inner, mark = style_ == TextStyle::Quoted ? '\'' : '"'](const Column& column, size_t row, Out& out) {
                out.push_back(mark);
                inner->write(column, row, out);
                out.push_back(mark);
            });
    }
    FormPtr quoted(const FormPtr& inner) const {
        return quotedIf(style_ != TextStyle::Raw && style_ != TextStyle::Escaped, inner);
    }

    /// The text of `inner` as a string of this style.
    FormPtr asString(const FormPtr& inner) const {
        return form(
            [inner, style = style_, slashes = options_.jsonEscapeSlashes](const Column& column, size_t row, Out& out) {
                Out text;
                inner->write(column, row, text);
                writeString({text.data(), text.size()}, style, slashes, out);
            });
    }

    FormPtr nullable(const DataType& type) const {
        return form([inner = of(type.nullable(false)), null = nullText()](const Column& column, size_t row, Out& out) {
            column.nulls()[row] != 0 ? out.append(null) : inner->write(*column.inner(), row, out);
        });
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
            return fixedForm<T>([](T number, Out& out) {
                if constexpr (sizeof(T) == 16) {
                    out.append(fmt::format("{}", number));
                } else {
                    writeInteger(std::conditional_t<std::is_signed_v<T>, Int64, UInt64>{number}, out);
                }
            });
        });
    }

    template <class T>
    FormPtr floating() const {
        if (!isJson()) return fixedForm<T>([](T number, Out& out) { writeFloat(number, out); });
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
        if (type.width() == 4) return fixedForm<Int32>(write);
        return type.width() == 8 ? fixedForm<Int64>(write) : fixedForm<Int128>(write);
    }

    template <class T>
    FormPtr dateTime(const DataType& type) const {
        const unsigned scale = type.scale();
        if (options_.dateTimeOutput == TextOptions::DateTimeOutput::UnixTimestamp) {
            return fixedForm<T>([scale](T ticks, Out& out) { writeDecimal(ticks, scale, true, out); });
        }
        const bool iso = options_.dateTimeOutput == TextOptions::DateTimeOutput::Iso;
        const TimeZone* zone = iso ? &TimeZone::utc() : &options_.zoneFor(type);
        return fixedForm<T>([=, perSecond = powerOfTen<Int64>(scale)](Int64 ticks, Out& out) {
            const Int64 seconds = scale == 0 ? ticks : floorDivide(ticks, perSecond);
            writeLocalTime(zone->toLocal(seconds), iso ? 'T' : ' ', out);
            if (scale > 0) {
                out.push_back('.');
                writePadded(ticks - (seconds * perSecond), scale, out);
            }
            if (iso) out.push_back('Z');
        });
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
        if (!isJson() && style_ != TextStyle::Quoted) {
            const FormPtr text = Forms(TextStyle::Quoted, options_).nested(type);
            return style_ == TextStyle::Csv ? asString(text) : text;
        }
        if (type.isArray()) return list('[', of(type.element()), ']');
        if (type.isMap()) {
            const FormPtr key =
                isJson() ? asString(Forms(TextStyle::Raw, options_).of(type.mapKey())) : of(type.mapKey());
            return list('{', sequence({key, of(type.mapValue())}, {"", ":", ""}), '}');
        }
        return tuple(type);
    }

    FormPtr tuple(const DataType& type) const {
        const bool object = isJson() && options_.jsonNamedTuplesAsObjects && !type.elementNames().empty();
        std::string_view brackets = isJson() ? "[]" : "()";
        if (object) brackets = "{}";
        std::vector<FormPtr> elements;
        std::vector<std::string> gaps{std::string(1, brackets[0])};
        for (const DataType& element : type.children()) {
            if (!elements.empty()) gaps.back() += ',';
            if (object) {
                Out name;
                writeJsonString(type.elementNames()[elements.size()], name, options_.jsonEscapeSlashes);
                gaps.back().append(name.data(), name.size()).push_back(':');
            }
            elements.push_back(of(element));
            gaps.emplace_back();
        }
        gaps.back() += brackets[1];
        return sequence(std::move(elements), std::move(gaps));
    }

    /// The elements of a tuple, with a gap before each and one at the end.
    static FormPtr sequence(std::vector<FormPtr> elements, std::vector<std::string> gaps) {
        return form(
            [elements = std::move(elements), gaps = std::move(gaps)](const Column& column, size_t row, Out& out) {
                for (size_t i = 0; i < elements.size(); ++i) {
                    out.append(gaps[i]);
                    elements[i]->write(*column.children()[i], row, out);
                }
                out.append(gaps.back());
            });
    }

    static FormPtr list(char open, const FormPtr& element, char close) {
        return form([=](const Column& column, size_t row, Out& out) {
            const auto offsets = column.offsets();
            out.push_back(open);
            for (size_t i = offsets[row]; i < offsets[row + 1]; ++i) {
                if (i > offsets[row]) out.push_back(',');
                element->write(*column.elements(), i, out);
            }
            out.push_back(close);
        });
    }

    TextStyle style_;
    const TextOptions& options_;
};

}  // namespace

ValueWriter::ValueWriter(const DataType& type, TextStyle style, const TextOptions& options)
    : form_(Forms(style, options).of(type)) {}

ColumnPtr ValueWriter::writeAll(const Column& column) const {
    PodVector<UInt64> offsets(column.size() + 1);
    Out chars;
    chars.reserve(column.size() * 8);
    offsets[0] = 0;
    for (size_t row = 0; row < column.size(); ++row) {
        write(column, row, chars);
        offsets[row + 1] = chars.size();
    }
    return Column::strings(std::move(offsets), std::move(chars));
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
