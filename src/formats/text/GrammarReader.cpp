#include "formats/text/GrammarReader.h"

#include "base/Quoting.h"
#include "formats/ColumnMatching.h"
#include "formats/UnknownColumns.h"
#include "formats/text/Sampling.h"
#include "formats/text/TextReader.h"
#include "formats/text/Utf8Source.h"

namespace millrace {
namespace {

class GrammarSyntax final : public RowSyntax {
public:
    GrammarSyntax(Grammar grammar, const Header& schema, std::vector<size_t> slotOf, bool refusesUnknown)
        : grammar_(std::move(grammar)),
          names_(columnNames(schema)),
          slotOf_(std::move(slotOf)),
          refusesUnknown_(refusesUnknown) {
        for (size_t position = 0; position < names_.size(); ++position) positions_.emplace(names_[position], position);
    }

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
        const bool named = !fields[0].name.empty();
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
        if (likely < names_.size() && names_[likely] == name) return likely;
        const std::string text = fieldString(name, TextStyle::Escaped);
        if (const auto found = positions_.find(text); found != positions_.end()) return found->second;
        if (refusesUnknown_) failUnknown("The field " + quote(text));
        return names_.size();
    }

    Grammar grammar_;
    std::vector<std::string> names_;
    std::unordered_map<std::string_view, size_t> positions_;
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
        return types_.empty() ? guessColumns(options).columns(options) : declaredColumns(names_, types_);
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
        const auto namesValues = [](const Field& field) {
            return !field.type.isString() && !marksMissingValue(field.name);
        };
        return std::ranges::all_of(names_, isText) &&
               (!types_.empty() || std::ranges::any_of(guessColumns(options).columns(options), namesValues));
    }

    TypeGuess guessColumns(const InferenceOptions& options) const {
        TypeGuess row = TypeGuess::ofColumns(names_);
        GrammarFields fields;
        const auto rowsIn = [&](std::string_view text, bool last) {
            return last ? grammar_.lastRows(text) : grammar_.wholeRows(text);
        };
        sampleRows(*source_, start_, options, rowsIn, [&](std::string_view& text) {
            fields.clear();
            grammar_.readRow(text, fields);
            for (size_t i = 0; i < fields.size(); ++i) {
                const auto& [name, value] = fields[i];
                if (name.empty() && !names_.empty() && i == names_.size()) break;
                guessField(value, rulesAt(i),
                           name.empty() ? row.member(i, options) : row.member(fieldString(name, TextStyle::Escaped)));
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
