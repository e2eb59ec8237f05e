#include "formats/text/DelimitedReader.h"

#include <absl/strings/ascii.h>

#include "base/Quoting.h"
#include "columns/text/Escaping.h"
#include "formats/ColumnMatching.h"
#include "formats/text/DelimitedSurvey.h"
#include "formats/text/FieldScanner.h"
#include "formats/text/Sampling.h"
#include "formats/text/TextReader.h"
#include "formats/text/TotalsAndUnits.h"
#include "formats/text/Utf8Source.h"

namespace millrace {
namespace {

class DelimitedSyntax final : public RowSyntax {
public:
    DelimitedSyntax(const Survey& survey, std::vector<size_t> slotOf, bool refusesTotals)
        : dialect_(survey.dialect),
          filler_(survey.filler),
          mayEndInTotals_(survey.mayEndInTotals),
          refusesTotals_(refusesTotals),
          slotOf_(std::move(slotOf)) {}

    /// Filler and totals are held back until it is known whether a row follows.
    size_t wholeRows(std::string_view text) const override {
        return withoutEnding(text.substr(0, FieldScanner::wholeRows(text, dialect_)), false);
    }

    size_t lastRows(std::string_view text) const override {
        // The mark with which old Windows programs end a file.
        if (text.ends_with("\n\x1A")) text.remove_suffix(1);
        return withoutEnding(text, refusesTotals_);
    }

    void split(const Segment& segment, std::string_view& rest, FieldTable& fields) const override {
        FieldScanner scanner(rest, dialect_);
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

private:
    static constexpr size_t kUnwanted = FieldMap::kUnwanted;

    size_t withoutEnding(std::string_view text, bool refusesTotals) const {
        text = text.substr(0, withoutFiller(text));
        const std::optional<size_t> totals = mayEndInTotals_ ? findLastTotals(text, dialect_) : std::nullopt;
        if (!totals) return text.size();
        if (refusesTotals) refuseLineOf("totals", text.substr(*totals));
        return withoutFiller(text.substr(0, *totals));
    }

    size_t withoutFiller(std::string_view text) const {
        const size_t last = text.find_last_not_of(filler_);
        if (filler_.empty() || last == std::string_view::npos) return filler_.empty() ? text.size() : 0;
        return std::min(text.find(dialect_.newline, last), text.size() - 1) + 1;
    }

    void splitRow(FieldScanner& scanner, FieldTable& fields) const {
        const char* row = scanner.rest().data();
        std::string_view field;
        size_t count = 0;
        for (const size_t slot : slotOf_) {
            field = scanner.next();
            ++count;
            if (slot != kUnwanted) fields.next(slot) = field;
            if (scanner.rowEnded()) break;
        }
        if (count < slotOf_.size() || !scanner.rowEnded()) [[unlikely]] {
            if (count == 1 && scanner.rowEnded() && !dialect_.raggedRows && absl::StripAsciiWhitespace(field).empty())
                return;
            mendRow(row, scanner, fields, count);
        }
        fields.endRow();
    }

    /// For a row whose width is wrong, of which `count` fields have been read. Empty fields may follow any row.
    void mendRow(const char* row, FieldScanner& scanner, FieldTable& fields, size_t count) const {
        bool wrong = count < slotOf_.size();
        for (const size_t slot : std::span(slotOf_).subspan(count)) {
            if (slot != kUnwanted) fields.next(slot) = {};
        }
        for (; !scanner.rowEnded(); ++count) wrong = !scanner.next().empty() || wrong;
        if (wrong && !dialect_.raggedRows) {
            const std::string_view text = absl::StripTrailingAsciiWhitespace({row, scanner.rest().data()});
            fail(ErrorCode::INCORRECT_NUMBER_OF_COLUMNS, "Expected {} fields separated by {}, but found {} in {}",
                 slotOf_.size(), quote({&dialect_.separator, 1}), count, excerpt(text));
        }
    }

    Dialect dialect_;
    std::string filler_;
    bool mayEndInTotals_;
    bool refusesTotals_;
    std::vector<size_t> slotOf_;
};

TypeGuess guessColumns(ByteSource& source, const Survey& survey, const InferenceOptions& options) {
    TypeGuess row = TypeGuess::ofColumns(survey.names);
    const size_t width = survey.rules.size();
    // A column that no row fills is one all the same.
    for (size_t position = 0; position < width; ++position) row.member(position, options);
    const auto rowsIn = [syntax = DelimitedSyntax(survey, {}, false)](std::string_view text, bool last) {
        return last ? syntax.lastRows(text) : syntax.wholeRows(text);
    };
    std::optional<FieldScanner> scanner;
    sampleRows(source, survey.start, options, rowsIn, [&](std::string_view& text) {
        if (!scanner || scanner->atEnd()) scanner.emplace(text, survey.dialect);
        for (size_t position = 0; position == 0 || !scanner->rowEnded(); ++position) {
            const std::string_view field = scanner->next();
            const bool isBlankLine =
                position == 0 && scanner->rowEnded() && width > 1 && absl::StripAsciiWhitespace(field).empty();
            if (position < width && !isBlankLine)
                guessField(field, survey.rules[position], row.member(position, options));
        }
        text = scanner->rest();
    });
    return row;
}

[[noreturn]] void refuseAside(ByteSource& source, const Survey& survey) {
    const std::string_view head = source.peek(survey.start);
    const std::string_view line = head.substr(survey.aside->offset);
    try {
        refuseLineOf(survey.aside->contents, line);
    } catch (const Error&) {
        Segment{.text = head, .inputName = source.name(), .newline = survey.dialect.newline}.rethrowAt(line.data());
    }
}

}  // namespace

Header inferDelimited(const ByteSourcePtr& input, const Dialect& dialect, const Settings& settings) {
    const ByteSourcePtr source = asUtf8(input, Access::Peek);
    const InferenceOptions options(settings);
    const Survey survey = surveyDelimited(*source, dialect, {}, true, settings);
    if (!survey.types.empty()) return declaredColumns(survey.names, survey.types);
    Header header = guessColumns(*source, survey, options).columns(options);
    if (!settings.flag(dialect.isCsv() ? "input_format_csv_use_best_effort_in_schema_inference"
                                       : "input_format_tsv_use_best_effort_in_schema_inference")) {
        for (Field& field : header) field.type = DataType(TypeId::String).nullable();
    }
    return header;
}

std::unique_ptr<FormatReader> makeDelimitedReader(const ReadRequest& request, const Dialect& dialect,
                                                  const Settings& settings) {
    const ByteSourcePtr source = asUtf8(request.source, Access::Consume);
    const Header expected = headerOf(fieldsOf(request.schema, dialect.isCsv()));
    const Survey survey = surveyDelimited(*source, dialect, expected, request.inferred, settings);
    const bool refusesAsides = settings.text("input_format_totals_and_units") == "refuse";
    if (survey.aside && refusesAsides) refuseAside(*source, survey);
    InputFields input{.rules = survey.rules, .splitTuples = dialect.isCsv(), .declaresTypes = !survey.types.empty()};
    if (settings.flag("input_format_with_names_use_header")) input.names = survey.names;
    const auto order = findDateOrder(
        request, settings, [&](const InferenceOptions& options) { return guessColumns(*source, survey, options); });
    for (FieldRules& rules : input.rules) rules.options.dateOrder = order;
    auto fields = std::make_unique<FieldMap>(request, input, settings);
    auto syntax = std::make_unique<DelimitedSyntax>(survey, fields->slotOf(), refusesAsides);
    return makeTextReader({.source = source,
                           .start = survey.start,
                           .fields = std::move(fields),
                           .syntax = std::move(syntax),
                           .newline = survey.dialect.newline,
                           .guessesRowStarts = survey.dialect.isCsv()},
                          settings);
}

}  // namespace millrace
