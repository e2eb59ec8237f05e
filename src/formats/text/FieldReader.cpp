#include "formats/text/FieldReader.h"

#include "base/ByteScan.h"
#include "base/Quoting.h"
#include "columns/text/Escaping.h"
#include "expression/RowKernel.h"

namespace millrace {
namespace {

bool isQuoted(std::string_view field, char quote) {
    return field.size() > 1 && field.front() == quote && field.back() == quote;
}

std::string_view inside(std::string_view quoted) { return {quoted.data() + 1, quoted.size() - 2}; }

/// Blanks and the quote come before all letters and digits.
bool isBareCsv(std::string_view field) {
    return static_cast<UInt8>(field.front()) > '"' && static_cast<UInt8>(field.back()) > ' ';
}

}  // namespace

FieldReader::FieldReader(Field field, FieldRules rules, bool refusesUnknown)
    : field_(std::move(field)),
      rules_(std::move(rules)),
      text_(field_.type.bare(),
            rules_.style == TextStyle::Escaped || rules_.style == TextStyle::Quoted ? rules_.style : TextStyle::Raw,
            rules_.options) {
    const DataType& type = field_.type;
    if (rules_.style == TextStyle::Xml) fail(ErrorCode::BAD_ARGUMENTS, "The escaping rule XML is only for writing");
    if (rules_.style == TextStyle::Json) json_.emplace(type, rules_.options, refusesUnknown);
    if (!type.isNumber() || type.is(TypeId::Bool)) rules_.numbers = NumberSpelling::Standard;
    hasPlainValues_ =
        type.width() != 0 && !type.isText() && !type.isEnum() && rules_.numbers == NumberSpelling::Standard;
    if (hasPlainValues_ && rules_.options.nullText != "\\N") {
        ColumnBuilder scratch(type.bare());
        hasPlainValues_ = !text_.tryRead(rules_.options.nullText, scratch);
    }
}

ColumnPtr FieldReader::convert(const Segment& segment, std::span<const std::string_view> fields) const {
    ColumnBuilder out(field_.type);
    out.reserve(fields.size());
    ColumnBuilder& values = field_.type.isNullable() ? out.child() : out;
    const bool isString = field_.type.isString();
    if (isString) {
        size_t bytes = 1;
        for (const std::string_view field : fields) bytes += field.size();
        values.bytes().reserve(bytes);
    }
    Scratch scratch;
    for (size_t row = 0; row < fields.size(); ++row) {
        if (isString || hasPlainValues_) {
            row +=
                isString ? readPlainStrings(fields.subspan(row), values) : readPlainValues(fields.subspan(row), values);
            if (&values != &out) out.bytes().resize(row, 0);
            if (row == fields.size()) break;
        }
        try {
            read(fields[row], out, scratch);
        } catch (const Error& error) {
            if (!rules_.defaultsBadValues || error.code() == ErrorCode::MEMORY_LIMIT_EXCEEDED) {
                segment.rethrowAt(fields[row].data(), field_.name);
            }
            out.truncate(row);
            out.appendDefaults();
        }
    }
    return out.finish();
}

size_t FieldReader::readPlainValues(std::span<const std::string_view> fields, ColumnBuilder& out) const {
    const bool mayBeQuoted = rules_.style == TextStyle::Csv || rules_.style == TextStyle::Json;
    const bool likelyBare = field_.type.isNumber() && !isQuoted(fields.front(), '"');
    if (!mayBeQuoted || likelyBare) return text_.tryReadMany(fields, out);
    // In JSON, a date without quotes is a count of days or seconds.
    const bool needsQuotes = rules_.style == TextStyle::Json && !field_.type.isNumber();
    size_t count = 0;
    for (std::string_view field : fields) {
        const bool quoted = isQuoted(field, '"');
        if (quoted) field = inside(field);
        if ((!quoted && needsQuotes) || field.empty() || !text_.tryRead(field, out)) break;
        ++count;
    }
    return count;
}

size_t FieldReader::readPlainStrings(std::span<const std::string_view> fields, ColumnBuilder& out) const {
    const TextStyle style = rules_.style;
    const char quote = quoteOf(style).empty() ? '\0' : quoteOf(style).front();
    const char escape = style == TextStyle::Csv ? '"' : '\\';
    const char otherEscape = style == TextStyle::Quoted ? '\'' : escape;
    const bool takesEmpty = quote == 0 && rules_.empty != FieldRules::Empty::Omitted;
    const std::string_view nullText = rules_.inStrings ? kDisplayedNull : std::string_view(rules_.options.nullText);
    size_t count = 0;
    for (std::string_view field : fields) {
        bool mayHaveEscapes = style == TextStyle::Escaped;
        if (quote != 0 && isQuoted(field, quote)) {
            field = inside(field);
            mayHaveEscapes = true;
        } else if (field.empty() ? !takesEmpty || field.data() == nullptr
                                 : quote != 0 && !(style == TextStyle::Csv && isBareCsv(field))) {
            break;
        }
        if (field == nullText) break;
        if (mayHaveEscapes && findByte(field.begin(), field.end(), escape, otherEscape) != field.end()) break;
        copyPadded(field, out.bytes().extend(field.size()));
        out.endString();
        ++count;
    }
    return count;
}

void FieldReader::read(std::string_view field, ColumnBuilder& out, Scratch& scratch) const {
    if (field.data() == nullptr || isNullField(field, rules_)) return out.appendDefaults();
    if (json_) return json_->read(field, out, scratch.text);
    const FieldText value = fieldText(field, rules_.style, scratch.text);
    if (!value.text.empty()) return readText(value.text, out.pushNotNull(), scratch);
    (isOmitted(value) ? out : out.pushNotNull()).appendDefaults();
}

void FieldReader::readText(std::string_view text, ColumnBuilder& out, Scratch& scratch) const {
    if (rules_.numbers == NumberSpelling::Ambiguous) {
        fail(ErrorCode::CANNOT_PARSE_NUMBER,
             "In numbers such as {} a comma may mark thousands or decimals. Read them as a String", quote(text));
    }
    if (text_.tryRead(respell(text, rules_.numbers, scratch.number), out)) return;
    if (rules_.options.exact) failBeyondSample(text, field_.type);
    text_.refuse(text);
}

bool FieldReader::isOmitted(const FieldText& field) const {
    if (!field.text.empty() || rules_.empty == FieldRules::Empty::Zero) return false;
    return !field_.type.isText() || (!field.quoted && rules_.empty == FieldRules::Empty::Omitted);
}

bool FieldReader::omits(std::string_view field) const {
    if (field.data() == nullptr) return true;
    if (isNullField(field, rules_) || (json_ && json_->isNull(field))) return !field_.type.isNullable();
    PodVector<char> scratch;
    return isOmitted(fieldText(field, rules_.style, scratch));
}

}  // namespace millrace
