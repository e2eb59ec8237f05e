#include "formats/text/DelimitedReader.h"

#include <absl/strings/ascii.h>

#include "base/Quoting.h"
#include "columns/ColumnOperations.h"
#include "columns/text/ValueReader.h"
#include "formats/ColumnMatching.h"
#include "formats/text/DelimitedSurvey.h"
#include "formats/text/FieldScanner.h"
#include "formats/text/TextReader.h"
#include "formats/text/TypeGuess.h"

namespace millrace {
namespace {

/// Converts one field of each row.
class FieldConverter {
public:
    FieldConverter(Field field, const Dialect& dialect, Spelling spelling, bool inferred)
        : field_(std::move(field)),
          reader_(field_.type.bare(), dialect.style == TextStyle::Escaped ? dialect.style : TextStyle::Raw,
                  dialect.options),
          dialect_(dialect),
          spelling_(field_.type.isNumber() || field_.type.isTemporal() ? spelling : Spelling::Standard),
          inferred_(inferred) {}

    ColumnPtr convert(const Segment& segment, std::span<const std::string_view> fields) const {
        PodVector<char> unquoted;
        std::string respelled;
        const bool isText = field_.type.isText();
        const bool isVerbatim = field_.type.isString() && dialect_.style != TextStyle::Escaped;
        const bool csv = dialect_.isCsv();
        const std::string_view nullText = dialect_.options.nullText;
        return convertFields(
            segment, fields, field_.name, field_.type, [&](std::string_view field, ColumnBuilder& out) {
                const auto [text, quoted] = csv ? csvText(field, unquoted) : FieldText{.text = field};
                if ((text.empty() && !(isText && spellsEmptyText(field, quoted))) || (!quoted && text == nullText)) {
                    out.appendDefaults();
                } else if (isVerbatim) {
                    out.pushNotNull().pushString(text);
                } else {
                    readValue(spelling_ == Spelling::Standard ? text : standardText(text, respelled),
                              out.pushNotNull());
                }
            });
    }

    bool omits(std::string_view field) const {
        PodVector<char> unquoted;
        const auto [text, quoted] = dialect_.isCsv() ? csvText(field, unquoted) : FieldText{.text = field};
        if (!quoted && text == dialect_.options.nullText) return !field_.type.isNullable();
        return text.empty() && !(field_.type.isText() && spellsEmptyText(field, quoted));
    }

private:
    bool spellsEmptyText(std::string_view field, bool quoted) const {
        return quoted || (!dialect_.isCsv() && field.data() != nullptr);
    }

    std::string_view standardText(std::string_view text, std::string& scratch) const {
        if (spelling_ == Spelling::AmbiguousDate && field_.type.isTemporal()) {
            fail(ErrorCode::CANNOT_PARSE_DATE,
                 "The date {} may have its day or its month first. Read it as a String, and use parseDateTime",
                 quote(text));
        }
        if (spelling_ == Spelling::AmbiguousNumber) {
            fail(ErrorCode::CANNOT_PARSE_NUMBER,
                 "In numbers such as {} a comma may mark thousands or decimals. Read them as a String", quote(text));
        }
        return respell(text, spelling_, scratch);
    }

    void readValue(std::string_view text, ColumnBuilder& out) const {
        if (!inferred_) {
            reader_.read(text, out);
        } else if (hasLeadingZero(text) || !reader_.tryRead(text, out)) {
            failBeyondSample(text, field_.type);
        }
    }

    bool hasLeadingZero(std::string_view text) const {
        return field_.type.isNumber() && text.size() > 1 && text[0] == '0' && absl::ascii_isdigit(text[1]);
    }

    Field field_;
    ValueReader reader_;
    const Dialect& dialect_;
    Spelling spelling_;
    bool inferred_;
};

class DelimitedSyntax final : public RowSyntax {
public:
    DelimitedSyntax(const ReadRequest& request, const std::vector<DelimitedField>& fields, const Header& expected,
                    Survey survey, const Settings& settings)
        : survey_(std::move(survey)), slotOf_(survey_.width, kUnwanted) {
        const bool byName = !survey_.names.empty() && settings.flag("input_format_with_names_use_header");
        std::vector<std::optional<size_t>> positions(fields.size());
        if (byName) positions = matchColumns(expected, survey_.names, request.source->name());
        for (const size_t column : request.wanted) {
            Target& target = targets_.emplace_back(request.schema[column].type);
            const auto own = std::ranges::equal_range(fields, column, {}, &DelimitedField::column);
            for (const DelimitedField& field : own) {
                const size_t index = &field - fields.data();
                const size_t position = byName ? positions[index].value_or(kUnwanted) : index;
                target.slots.push_back(position < survey_.width ? converters_.size() : kUnwanted);
                if (position >= survey_.width) continue;
                slotOf_[position] = converters_.size();
                converters_.emplace_back(expected[index], survey_.dialect, survey_.spellings[position],
                                         request.inferred && survey_.types.empty());
            }
        }
    }

    size_t wholeRows(std::string_view text) const override { return FieldScanner::wholeRows(text, survey_.dialect); }
    size_t slots() const override { return converters_.size(); }

    void split(const Segment& segment, std::string_view& rest, FieldTable& fields) const override {
        FieldScanner scanner(rest, survey_.dialect);
        const char* row = nullptr;
        try {
            while (!scanner.atEnd() && !fields.isFull()) {
                row = scanner.rest().data();
                splitRow(scanner, fields);
            }
        } catch (const Error&) {
            segment.rethrowAt(row);
        }
        rest = scanner.rest();
    }

    ColumnPtr convert(const Segment& segment, const FieldTable& fields, size_t column) const override {
        std::span<const size_t> slots = targets_[column].slots;
        return assemble(segment, fields, targets_[column].type, slots);
    }

    bool omits(const FieldTable& fields, size_t column, size_t row) const override {
        return std::ranges::all_of(targets_[column].slots, [&](size_t slot) {
            return slot == kUnwanted || converters_[slot].omits(fields.slot(slot)[row]);
        });
    }

private:
    static constexpr size_t kUnwanted = ~size_t{0};

    struct Target {
        DataType type;
        /// For each of its fields.
        std::vector<size_t> slots;
    };

    void splitRow(FieldScanner& scanner, FieldTable& fields) const {
        const size_t width = slotOf_.size();
        std::string_view field;
        size_t count = 0;
        while (count < width) {
            field = scanner.next();
            if (const size_t slot = slotOf_[count++]; slot != kUnwanted) fields.next(slot) = field;
            if (scanner.rowEnded()) break;
        }
        if (count < width && count == 1 && !survey_.dialect.raggedRows && absl::StripAsciiWhitespace(field).empty())
            return;
        if (count < width || !scanner.rowEnded()) mendRow(scanner, fields, count);
        fields.endRow();
    }

    /// For a row whose width is wrong, of which `count` fields have been read. Empty fields may follow any row.
    void mendRow(FieldScanner& scanner, FieldTable& fields, size_t count) const {
        bool wrong = count < slotOf_.size();
        for (const size_t slot : std::span(slotOf_).subspan(count)) {
            if (slot != kUnwanted) fields.next(slot) = {};
        }
        for (; !scanner.rowEnded(); ++count) wrong = !scanner.next().empty() || wrong;
        if (wrong && !survey_.dialect.raggedRows) {
            fail(ErrorCode::INCORRECT_NUMBER_OF_COLUMNS, "Expected {} fields separated by {}, but found {}",
                 slotOf_.size(), quote({&survey_.dialect.separator, 1}), count);
        }
    }

    ColumnPtr assemble(const Segment& segment, const FieldTable& fields, const DataType& type,
                       std::span<const size_t>& slots) const {
        if (survey_.dialect.isCsv() && type.isTuple() && !type.isNullable() && !type.children().empty()) {
            Columns elements;
            for (const DataType& child : type.children()) elements.push_back(assemble(segment, fields, child, slots));
            return Column::tuple(std::move(elements), fields.rows());
        }
        const size_t slot = slots.front();
        slots = slots.subspan(1);
        if (slot == kUnwanted) return defaultColumn(type, fields.rows());
        return converters_[slot].convert(segment, fields.slot(slot));
    }

    Survey survey_;
    /// For each field of a row.
    std::vector<size_t> slotOf_;
    std::vector<FieldConverter> converters_;
    std::vector<Target> targets_;
};

}  // namespace

std::unique_ptr<FormatReader> makeDelimitedReader(const ReadRequest& request, const Dialect& dialect,
                                                  const Settings& settings) {
    const ByteSourcePtr source = asUtf8(request.source);
    const std::vector<DelimitedField> fields = fieldsOf(request.schema, dialect.isCsv());
    Header expected;
    for (const DelimitedField& field : fields) expected.push_back({.name = field.name, .type = field.type});
    const Survey survey = surveyDelimited(*source, dialect, expected, request.inferred, settings);
    source->skip(survey.start);
    return makeTextReader({.source = source,
                           .syntax = std::make_unique<DelimitedSyntax>(request, fields, expected, survey, settings),
                           .columns = request.wanted.size(),
                           .firstLine = survey.firstLine,
                           .newline = survey.dialect.newline},
                          settings);
}

}  // namespace millrace
