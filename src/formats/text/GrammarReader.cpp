#include "formats/text/GrammarReader.h"

#include "columns/text/ValueReader.h"
#include "formats/text/TextReader.h"
#include "formats/text/TypeGuess.h"

namespace millrace {
namespace {

bool isNull(std::string_view text, TextStyle style) {
    if (style == TextStyle::Quoted) return text == "NULL" || text == "null";
    return style == TextStyle::Escaped && text == "\\N";
}

class GrammarSyntax final : public RowSyntax {
public:
    GrammarSyntax(Grammar grammar, const ReadRequest& request, const Settings& settings)
        : grammar_(std::move(grammar)), schema_(request.schema), wanted_(request.wanted), slotOf_(schema_.size()) {
        for (const size_t column : wanted_) {
            slotOf_[column] = readers_.size();
            readers_.emplace_back(schema_[column].type, grammar_.style, TextOptions::fromSettings(settings));
        }
    }

    size_t wholeRows(std::string_view text) const override { return grammar_.wholeRows(text); }
    size_t slots() const override { return wanted_.size(); }

    void split(const Segment& segment, std::string_view& rest, FieldTable& table) const override {
        std::vector<GrammarField> fields;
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

    ColumnPtr convert(const Segment& segment, const FieldTable& table, size_t column) const override {
        const Field& field = schema_[wanted_[column]];
        return convertFields(segment, table.slot(column), field.name, field.type,
                             [&](std::string_view text, ColumnBuilder& out) {
                                 if (text.data() == nullptr || isNull(text, grammar_.style)) {
                                     out.appendDefaults();
                                 } else {
                                     readers_[column].read(text, out);
                                 }
                             });
    }

    bool omits(const FieldTable& table, size_t column, size_t row) const override {
        const std::string_view text = table.slot(column)[row];
        return text.data() == nullptr || (isNull(text, grammar_.style) && !schema_[wanted_[column]].type.isNullable());
    }

private:
    void addRow(std::span<const GrammarField> fields, FieldTable& table) const {
        const bool named = !fields.front().name.empty();
        if (!named && fields.size() != schema_.size()) {
            fail(ErrorCode::INCORRECT_NUMBER_OF_COLUMNS, "Expected {} values, but found {}", schema_.size(),
                 fields.size());
        }
        table.clearNext();
        for (size_t i = 0; i < fields.size(); ++i) {
            const bool inPlace = !named || (i < schema_.size() && schema_[i].name == fields[i].name);
            const std::optional<size_t> column = inPlace ? i : findColumnNamed(schema_, fields[i].name);
            if (const auto slot = column ? slotOf_[*column] : std::nullopt) table.next(*slot) = fields[i].text;
        }
        table.endRow();
    }

    Grammar grammar_;
    Header schema_;
    std::vector<size_t> wanted_;
    std::vector<std::optional<size_t>> slotOf_;
    std::vector<ValueReader> readers_;
};

void addField(TypeGuess& guess, std::string_view text, TextStyle style) {
    if (isNull(text, style) || text.empty()) return;
    if (style == TextStyle::Quoted || std::string_view("[({").contains(text.front())) {
        guess.addLiteral(text);
    } else {
        guess.addBare(text);
    }
}

Header inferByGrammar(const Grammar& grammar, ByteSource& source, const Settings& settings) {
    const InferenceOptions options(settings);
    TypeGuess row;
    std::vector<GrammarField> fields;
    sampleRows(source, byteOrderMarkSize(source.peek(3)), options, grammar.wholeRows, [&](std::string_view& text) {
        fields.clear();
        grammar.readRow(text, fields);
        for (size_t i = 0; i < fields.size(); ++i) {
            const std::string name = fields[i].name.empty() ? fmt::format("c{}", i + 1) : std::string(fields[i].name);
            addField(row.member(name), fields[i].text, grammar.style);
        }
    });
    return row.columns(options);
}

}  // namespace

void readByGrammar(FormatDefinition& format, const std::function<Grammar(const Settings&)>& grammarOf) {
    format.inferSchema = [grammarOf](const ByteSourcePtr& source, const Settings& settings) {
        return inferByGrammar(grammarOf(settings), *asUtf8(source), settings);
    };
    format.read = [grammarOf](const ReadRequest& request, const Settings& settings) {
        const ByteSourcePtr source = asUtf8(request.source);
        source->skip(byteOrderMarkSize(source->peek(3)));
        return makeTextReader({.source = source,
                               .syntax = std::make_unique<GrammarSyntax>(grammarOf(settings), request, settings),
                               .columns = request.wanted.size()},
                              settings);
    };
}

}  // namespace millrace
