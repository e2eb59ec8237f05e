#include "columns/text/ValueWriter.h"

#include <cmath>

#include "columns/ColumnOperations.h"
#include "columns/text/Digits.h"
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

/// For a type whose text is never long. `Put` takes a T and where to write, as the functions of Digits.h do.
template <class T, class Put>
class ShortForm final : public ValueWriter::Form {
public:
    ShortForm(size_t longest, Put put) : longest_(longest), put_(put) {}

    void write(const Column& column, size_t row, Out& out) const override {
        digits::append(out, longest_, [&](char* at) { return put_(column.values<T>()[row], at); });
    }

    [[gnu::flatten]] Texts writeMany(const ColumnPtr& column) const override {
        PodVector<UInt64> offsets(column->size() + 1);
        Out chars((column->size() * longest_) + 1);
        // Copies, which no store of a character can be thought to change.
        const Put put = put_;
        char* const start = chars.data();
        char* at = start;
        UInt64* offset = offsets.data();
        *offset = 0;
        for (const T value : column->values<T>()) {
            at = put(value, at);
            *++offset = at - start;
        }
        chars.resize(at - start);
        return {.strings = Column::strings(std::move(offsets), std::move(chars))};
    }

private:
    size_t longest_;
    Put put_;
};

template <class T, class Put>
FormPtr shortForm(size_t longest, Put put) {
    return share(std::unique_ptr<const ValueWriter::Form>(new ShortForm<T, Put>(longest, put)));
}

/// Appends one of some flat texts, with its marks.
void appendText(const Texts& texts, size_t row, Out& out) {
    const std::string_view text = texts.strings->bytesAt(row);
    if (!texts.mark.empty()) out.push_back(texts.mark.front());
    // Both sides are padded.
    constexpr size_t kShort = 32;
    char* copy = out.extend(text.size());
    std::memcpy(copy, text.data(), kShort);
    if (text.size() > kShort) std::memcpy(copy, text.data(), text.size());
    if (!texts.mark.empty()) out.push_back(texts.mark.front());
}

/// `write` takes a row's number and the output.
template <class Write>
ColumnPtr writeRows(size_t rows, Write write) {
    PodVector<UInt64> offsets(rows + 1);
    Out chars;
    chars.reserve((rows + 1) * 16);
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

/// The text of another form, which has no marks, as a string.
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
        return BytesForm(style_, escapeSlashes_, false).writeMany(inner_->writeMany(column).strings);
    }

private:
    FormPtr inner_;
    TextStyle style_;
    bool escapeSlashes_;
};

class NullableForm final : public ValueWriter::Form {
public:
    /// `writesAny` says that `inner` cannot fail on what lies under a NULL.
    NullableForm(FormPtr inner, std::string null, bool writesAny)
        : inner_(std::move(inner)), null_(std::move(null)), writesAny_(writesAny) {}

    void write(const Column& column, size_t row, Out& out) const override {
        column.nulls()[row] != 0 ? out.append(null_) : inner_->write(*column.inner(), row, out);
    }
    Texts writeMany(const ColumnPtr& column) const override {
        const bool hasNulls = column->dataBuffer().view().substr(0, column->size()).contains('\1');
        if (hasNulls && !writesAny_) return Form::writeMany(column);
        Texts values = inner_->writeMany(column->inner());
        if (!hasNulls) return values;
        const Flags nulls = column->nulls();
        return {.strings = writeRows(nulls.size(), [&](size_t row, Out& out) {
                    nulls[row] != 0 ? out.append(null_) : appendText(values, row, out);
                })};
    }

private:
    FormPtr inner_;
    std::string null_;
    bool writesAny_;
};

/// What stands around and between the elements of a nested value.
struct Brackets {
    std::string open;
    std::string separator;
    std::string close;
};

void appendShort(std::string_view text, Out& out) { text.size() == 1 ? out.push_back(text.front()) : out.append(text); }

/// Of an Array or a Map.
class ListForm final : public ValueWriter::Form {
public:
    ListForm(FormPtr element, Brackets brackets, std::string_view empty)
        : element_(std::move(element)), brackets_(std::move(brackets)), empty_(empty) {}

    void write(const Column& column, size_t row, Out& out) const override {
        writeList(column, row, out, [&](size_t each) { element_->write(*column.elements(), each, out); });
    }

    Texts writeMany(const ColumnPtr& column) const override {
        if (column->elements()->size() == 0) return Form::writeMany(column);
        const Texts elements = element_->writeMany(column->elements());
        return {.strings = writeRows(column->size(), [&](size_t row, Out& out) {
                    writeList(*column, row, out, [&](size_t each) { appendText(elements, each, out); });
                })};
    }

private:
    void writeList(const Column& column, size_t row, Out& out, const auto& writeElement) const {
        const size_t first = column.offsets()[row];
        const size_t end = column.offsets()[row + 1];
        if (first == end) return out.append(empty_);
        for (size_t each = first; each < end; ++each) {
            appendShort(each == first ? brackets_.open : brackets_.separator, out);
            writeElement(each);
        }
        appendShort(brackets_.close, out);
    }

    FormPtr element_;
    Brackets brackets_;
    std::string_view empty_;
};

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
