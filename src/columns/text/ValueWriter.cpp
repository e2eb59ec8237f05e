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
using Texts = ValueWriter::Texts;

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

/// `write` takes a row's number and the output.
template <class Write>
ColumnPtr writeRows(size_t rows, Write write) {
    PodVector<UInt64> offsets(rows + 1);
    Out chars;
    chars.reserve(rows * 16);
    offsets[0] = 0;
    for (size_t row = 0; row < rows; ++row) {
        write(row, chars);
        offsets[row + 1] = chars.size();
    }
    return Column::strings(std::move(offsets), std::move(chars));
}

void writeString(std::string_view text, TextStyle style, bool escapeSlashes, Out& out) {
    switch (style) {
        case TextStyle::Raw: return out.append(text);
        case TextStyle::Escaped: return writeEscaped(text, out);
        case TextStyle::Csv: return writeCsvString(text, out);
        case TextStyle::Quoted: return writeQuoted(text, out);
        case TextStyle::Json: return writeJsonString(text, out, escapeSlashes);
        case TextStyle::Xml: return writeXmlString(text, out);
        case TextStyle::Markdown: return writeMarkdownString(text, out);
    }
}

/// Of a String, a FixedString or a state.
class BytesForm final : public ValueWriter::Form {
public:
    BytesForm(TextStyle style, bool escapeSlashes, bool trimsZeros)
        : style_(style), escapeSlashes_(escapeSlashes), trimsZeros_(trimsZeros) {}

    void write(const Column& column, size_t row, Out& out) const override {
        const std::string_view text = column.bytesAt(row);
        writeString(trimsZeros_ ? text.substr(0, text.find_last_not_of('\0') + 1) : text, style_, escapeSlashes_, out);
    }

    Texts writeMany(const ColumnPtr& column) const override {
        if (column->layout() == Column::Layout::String) {
            const std::string_view all(column->chars() + column->offsets().front(),
                                       column->chars() + column->offsets().back());
            if (needsNoEscapes(all, style_)) return {.strings = column, .mark = quoteOf(style_)};
        }
        return Form::writeMany(column);
    }

private:
    TextStyle style_;
    bool escapeSlashes_;
    bool trimsZeros_;
};

/// For text that needs no escapes.
class QuotedForm final : public ValueWriter::Form {
public:
    QuotedForm(FormPtr inner, std::string_view mark) : inner_(std::move(inner)), mark_(mark) {}

    void write(const Column& column, size_t row, Out& out) const override {
        out.push_back(mark_.front());
        inner_->write(column, row, out);
        out.push_back(mark_.front());
    }
    Texts writeMany(const ColumnPtr& column) const override {
        return {.strings = inner_->writeMany(column).strings, .mark = mark_};
    }

private:
    FormPtr inner_;
    std::string_view mark_;
};

/// The text of another form, as a string.
class TextOfForm final : public ValueWriter::Form {
public:
    TextOfForm(FormPtr inner, TextStyle style, bool escapeSlashes)
        : inner_(std::move(inner)), style_(style), escapeSlashes_(escapeSlashes) {}

    void write(const Column& column, size_t row, Out& out) const override {
        Out text;
        inner_->write(column, row, text);
        writeString(std::string_view(text), style_, escapeSlashes_, out);
    }
    Texts writeMany(const ColumnPtr& column) const override {
        return BytesForm(style_, escapeSlashes_, false).writeMany(inner_->Form::writeMany(column).strings);
    }

private:
    FormPtr inner_;
    TextStyle style_;
    bool escapeSlashes_;
};

class NullableForm final : public ValueWriter::Form {
public:
    NullableForm(FormPtr inner, std::string null) : inner_(std::move(inner)), null_(std::move(null)) {}

    void write(const Column& column, size_t row, Out& out) const override {
        column.nulls()[row] != 0 ? out.append(null_) : inner_->write(*column.inner(), row, out);
    }
    Texts writeMany(const ColumnPtr& column) const override {
        const bool hasNulls = column->dataBuffer().view().substr(0, column->size()).contains('\1');
        return hasNulls ? Form::writeMany(column) : inner_->writeMany(column->inner());
    }

private:
    FormPtr inner_;
    std::string null_;
};

/// What stands around and between the elements of a nested value.
struct Brackets {
    std::string open;
    std::string separator;
    std::string close;
};

void appendShort(std::string_view text, Out& out) { text.size() == 1 ? out.push_back(text.front()) : out.append(text); }

/// Builds the forms of one style.
class Forms {
public:
    Forms(TextStyle style, const TextOptions& options) : style_(style), options_(options) {}

    FormPtr of(const DataType& type) const {
        if (type.isNothing()) return form([null = nullText()](const Column&, size_t, Out& out) { out.append(null); });
        if (type.isNullable()) return std::make_shared<NullableForm>(of(type.nullable(false)), nullText());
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
        return fixedForm<T>(
            [=, perSecond = powerOfTen<Int64>(scale), shortens = options_.shortSubseconds](Int64 ticks, Out& out) {
                const Int64 seconds = scale == 0 ? ticks : floorDivide(ticks, perSecond);
                writeLocalTime(zone->toLocal(seconds), iso ? 'T' : ' ', out);
                if (scale > 0) {
                    out.push_back('.');
                    writePadded(ticks - (seconds * perSecond), scale, out);
                    if (shortens) shortenFraction(scale, out);
                }
                if (iso) out.push_back('Z');
            });
    }

    static void shortenFraction(size_t digits, Out& out) {
        for (; digits % 3 != 0; ++digits) out.push_back('0');
        for (; digits != 0 && std::string_view(out).ends_with("000"); digits -= 3) out.resize(out.size() - 3);
        if (digits == 0) out.pop_back();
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
        return form([=](const Column& column, size_t row, Out& out) {
            const auto offsets = column.offsets();
            for (size_t i = offsets[row]; i < offsets[row + 1]; ++i) {
                appendShort(i == offsets[row] ? brackets.open : brackets.separator, out);
                element->write(*column.elements(), i, out);
            }
            appendShort(offsets[row] == offsets[row + 1] ? empty : brackets.close, out);
        });
    }

    TextStyle style_;
    const TextOptions& options_;
};

}  // namespace

ValueWriter::ValueWriter(const DataType& type, TextStyle style, const TextOptions& options)
    : form_(Forms(style, options).of(type)) {}

ColumnPtr ValueWriter::writeAll(const Column& column) const {
    return writeRows(column.size(), [&](size_t row, Out& out) { write(column, row, out); });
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
