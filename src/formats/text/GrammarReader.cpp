#include "formats/text/GrammarReader.h"

#include "base/Quoting.h"
#include "formats/UnknownColumns.h"
#include "formats/text/Sampling.h"
#include "formats/text/TextReader.h"
#include "formats/text/Utf8Source.h"

namespace millrace {
namespace {

class GrammarSyntax final : public RowSyntax {
public:
    GrammarSyntax(Grammar grammar, Header schema, std::vector<size_t> slotOf, bool refusesUnknown)
        : grammar_(std::move(grammar)),
          schema_(std::move(schema)),
          slotOf_(std::move(slotOf)),
          refusesUnknown_(refusesUnknown) {}

    size_t wholeRows(std::string_view text) const override { return grammar_.wholeRows(text); }
    size_t lastRows(std::string_view text) const override { return grammar_.lastRows(text); }

    void split(const Segment& segment, std::string_view& rest, FieldTable& table) const override {
        GrammarFields fields;
        while (!rest.empty() && !table.isFull()) {
            const char* start = rest.data();
            try {
                fields.clear();
                grammar_.readRow(rest, fields);
                if (!fields.empty()) addRow(fields, table);
            } catch (const Error&) {
                segment.rethrowAt(start);
            }
        }
    }

private:
    void addRow(std::span<const GrammarField> fields, FieldTable& table) const {
        const bool named = !fields.front().name.empty();
        if (named || fields.size() != slotOf_.size()) {
            if (!named && !grammar_.raggedRows) {
                fail(ErrorCode::INCORRECT_NUMBER_OF_COLUMNS, "Expected {} values, but found {}", slotOf_.size(),
                     fields.size());
            }
            table.clearNext();
        }
        for (size_t i = 0; i < fields.size(); ++i) {
            const size_t position = named ? positionOf(fields[i].name, i) : i;
            if (position < slotOf_.size() && slotOf_[position] != FieldMap::kUnwanted)
                table.next(slotOf_[position]) = fields[i].text;
        }
        table.endRow();
    }

    size_t positionOf(std::string_view name, size_t likely) const {
        if (likely < schema_.size() && schema_[likely].name == name) return likely;
        const std::string text = fieldString(name, TextStyle::Escaped);
        const std::optional<size_t> position = findColumnNamed(schema_, text);
        if (!position && refusesUnknown_) failUnknown("The field " + quote(text));
        return position.value_or(schema_.size());
    }

    Grammar grammar_;
    Header schema_;
    std::vector<size_t> slotOf_;
    bool refusesUnknown_;
};

/// An input up to its first row.
class Opening {
public:
    Opening(ByteSourcePtr source, Grammar grammar, const Header& schema, const Settings& settings)
        : source_(std::move(source)),
          grammar_(std::move(grammar)),
          start_(byteOrderMarkSize(*source_)),
          names_(grammar_.names) {
        constexpr size_t kHeadBytes = 1 << 20;
        for (const TextStyle style : grammar_.styles) {
            rules_.push_back(FieldRules::of(style, settings));
            rules_.back().hasNulls = grammar_.hasNulls;
        }
        if (!grammar_.prefixSize && grammar_.header == HeaderLines::None && !grammar_.detectsHeader) return;
        try {
            const std::string_view head = source_->peek(kHeadBytes);
            if (grammar_.prefixSize && head.size() != start_) start_ += grammar_.prefixSize(head.substr(start_));
            std::string_view rows = head.substr(start_);
            rows = rows.substr(0, head.size() < kHeadBytes ? grammar_.lastRows(rows) : grammar_.wholeRows(rows));
            readHeader(rows, schema, InferenceOptions(settings));
        } catch (Error& error) {
            error.addContext("at the start of " + source_->name());
            throw;
        }
    }

    Header infer(const Settings& settings) const {
        const InferenceOptions options(settings);
        Header header;
        for (const DataType& type : types_) header.push_back({.name = names_[header.size()], .type = type});
        return header.empty() ? guessColumns(options).columns(options) : header;
    }

    std::unique_ptr<FormatReader> read(const ReadRequest& request, const Settings& settings) const {
        InputFields input{.declaresTypes = !types_.empty()};
        if (!grammar_.names.empty() || settings.flag("input_format_with_names_use_header")) input.names = names_;
        const auto order =
            findDateOrder(request, settings, [&](const InferenceOptions& options) { return guessColumns(options); });
        while (input.rules.size() < (input.names.empty() ? request.schema.size() : input.names.size())) {
            input.rules.push_back(rulesAt(input.rules.size()));
            input.rules.back().options.dateOrder = order;
        }
        TextInput text{.source = source_,
                       .start = start_,
                       .fields = std::make_unique<FieldMap>(request, input, settings),
                       .guessesRowStarts = grammar_.guessesRowStarts};
        text.syntax = std::make_unique<GrammarSyntax>(grammar_, request.schema, text.fields->slotOf(),
                                                      refusesUnknown(request, settings));
        return makeTextReader(std::move(text), settings);
    }

private:
    const FieldRules& rulesAt(size_t position) const { return rules_[std::min(position, rules_.size() - 1)]; }

    /// Consumes a row, if there is one.
    std::vector<std::string> readCells(std::string_view& rows) const {
        GrammarFields fields;
        if (!rows.empty()) grammar_.readRow(rows, fields);
        std::vector<std::string> cells;
        for (const GrammarField& field : fields) cells.push_back(fieldString(field.text, rulesAt(cells.size()).style));
        return cells;
    }

    void readHeader(std::string_view rows, const Header& schema, InferenceOptions options) {
        const bool declared = grammar_.header != HeaderLines::None;
        if (rows.empty() || !(declared || grammar_.detectsHeader)) return;
        const size_t first = start_;
        const char* origin = rows.data() - start_;
        names_ = readCells(rows);
        start_ = rows.data() - origin;
        if (grammar_.header != HeaderLines::Names) {
            const std::vector<std::string> cells = readCells(rows);
            if (cells.size() == names_.size()) types_ = typesNamed(cells).value_or(DataTypes());
            if (declared || !types_.empty()) start_ = rows.data() - origin;
        }
        options.maxRows = std::min<size_t>(options.maxRows, 100);
        if (declared || looksLikeHeader(schema, options)) return;
        start_ = first;
        names_.clear();
        types_.clear();
    }

    bool looksLikeHeader(const Header& schema, const InferenceOptions& options) const {
        const auto isColumn = [&](const std::string& name) { return findColumnNamed(schema, name).has_value(); };
        if (!schema.empty()) return std::ranges::all_of(names_, isColumn);
        const auto isText = [](const std::string& name) {
            TypeGuess guess;
            guessField(name, {}, guess);
            return guess.isText();
        };
        const auto isTyped = [](const Field& field) { return !field.type.isString(); };
        return std::ranges::all_of(names_, isText) &&
               (!types_.empty() || std::ranges::any_of(guessColumns(options).columns(options), isTyped));
    }

    TypeGuess guessColumns(const InferenceOptions& options) const {
        TypeGuess row;
        for (const std::string& name : names_) row.addMember(name);
        size_t width = names_.size();
        GrammarFields fields;
        const auto rowsIn = [&](std::string_view text, bool last) {
            return last ? grammar_.lastRows(text) : grammar_.wholeRows(text);
        };
        sampleRows(*source_, start_, options, rowsIn, [&](std::string_view& text) {
            fields.clear();
            grammar_.readRow(text, fields);
            for (size_t i = 0; i < fields.size(); ++i) {
                const auto& [name, value] = fields[i];
                if (name.empty() && i == width && names_.empty()) row.addMember(options.columnName(width++));
                if (name.empty() && i >= width) break;
                guessField(value, rulesAt(i),
                           name.empty() ? row.member(i) : row.member(fieldString(name, TextStyle::Escaped)));
            }
        });
        return row;
    }

    ByteSourcePtr source_;
    Grammar grammar_;
    size_t start_;
    std::vector<FieldRules> rules_;
    std::vector<std::string> names_;
    DataTypes types_;
};

}  // namespace

void readByGrammar(FormatDefinition& format,
                   const std::function<Grammar(const Header& schema, const Settings&)>& grammarOf) {
    format.inferSchema = [grammarOf](const ByteSourcePtr& source, const Settings& settings) {
        return Opening(asUtf8(source, Access::Peek), grammarOf({}, settings), {}, settings).infer(settings);
    };
    format.read = [grammarOf](const ReadRequest& request, const Settings& settings) {
        return Opening(asUtf8(request.source, Access::Consume), grammarOf(request.schema, settings), request.schema,
                       settings)
            .read(request, settings);
    };
}

}  // namespace millrace
