#include "formats/text/JsonReader.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include "base/Quoting.h"
#include "formats/ColumnMatching.h"
#include "formats/text/Display.h"
#include "formats/text/JsonValueReader.h"
#include "formats/text/RowWriter.h"
#include "formats/text/TextReader.h"
#include "formats/text/TypeGuess.h"

namespace millrace {
namespace {

bool isDisplayedNull(std::string_view json) {
    return json.size() == kDisplayedNull.size() + 2 && json.substr(1).starts_with(kDisplayedNull);
}

class JsonSyntax final : public RowSyntax {
public:
    JsonSyntax(const ReadRequest& request, const JsonInput& input, bool strings, const Settings& settings)
        : rowsAreArrays_(input.rowsAreArrays),
          strings_(strings),
          skipsUnknown_(settings.flag("input_format_skip_unknown_fields")),
          raggedRows_(settings.flag("input_format_json_compact_allow_variable_number_of_columns")) {
        for (const Field& field : request.schema) {
            positions_.emplace(field.name, members_.size());
            if (!request.inferred) lowerPositions_.emplace(absl::AsciiStrToLower(field.name), members_.size());
            members_.push_back({.key = spell(field.name, TextStyle::Json) + ":"});
        }
        const TextOptions options = TextOptions::fromSettings(settings);
        for (const size_t column : request.wanted) {
            const Field& field = request.schema[column];
            members_[column].slot = targets_.size();
            targets_.push_back({.field = field, .reader = JsonValueReader(field.type, options, request.inferred)});
        }
        if (rowsAreArrays_ && !input.names.empty() && settings.flag("input_format_with_names_use_header")) {
            const auto positions = matchColumns(request.schema, input.names, request.source->name());
            const std::vector<Member> byColumn = std::exchange(members_, std::vector<Member>(input.names.size()));
            for (size_t column = 0; column < positions.size(); ++column) {
                if (const std::optional<size_t> position = positions[column]) members_[*position] = byColumn[column];
            }
        }
    }

    size_t wholeRows(std::string_view text) const override { return wholeJsonRows(text, rowsAreArrays_); }
    size_t slots() const override { return targets_.size(); }

    void split(const Segment& segment, std::string_view& rest, FieldTable& fields) const override {
        JsonCursor cursor(rest);
        PodVector<char> scratch;
        try {
            while (!fields.isFull() && findJsonRow(cursor, rowsAreArrays_)) {
                fields.clearNext();
                rowsAreArrays_ ? splitArray(cursor, fields) : splitObject(cursor, fields, scratch);
                fields.endRow();
            }
        } catch (const Error&) {
            segment.rethrowAt(cursor.position());
        }
        rest = {cursor.position(), rest.end()};
    }

    ColumnPtr convert(const Segment& segment, const FieldTable& fields, size_t column) const override {
        const Target& target = targets_[column];
        PodVector<char> scratch;
        return convertFields(segment, fields.slot(column), target.field.name, target.field.type,
                             [&](std::string_view json, ColumnBuilder& out) {
                                 target.reader.read(strings_ && isDisplayedNull(json) ? "null" : json, out, scratch);
                             });
    }

    bool omits(const FieldTable& fields, size_t column, size_t row) const override {
        const std::string_view json = fields.slot(column)[row];
        const Target& target = targets_[column];
        const bool isNull = target.reader.isNull(json) || (strings_ && isDisplayedNull(json));
        return json.empty() || (isNull && !target.field.type.isNullable());
    }

private:
    static constexpr size_t kNone = ~size_t{0};

    struct Member {
        /// As it is usually written, up to its value.
        std::string key;
        size_t slot = kNone;
    };
    struct Target {
        Field field;
        JsonValueReader reader;
    };

    void splitArray(JsonCursor& cursor, FieldTable& fields) const {
        size_t count = 0;
        cursor.forEach('[', [&] {
            const std::string_view value = cursor.value();
            if (count < members_.size() && members_[count].slot != kNone) fields.next(members_[count].slot) = value;
            ++count;
        });
        if (count != members_.size() && !raggedRows_) {
            fail(ErrorCode::INCORRECT_NUMBER_OF_COLUMNS, "Expected {} values, but found {}", members_.size(), count);
        }
    }

    void splitObject(JsonCursor& cursor, FieldTable& fields, PodVector<char>& scratch) const {
        size_t next = 0;
        cursor.forEach('{', [&] {
            // Members mostly come in the order of the columns.
            const bool expected = next < members_.size() && cursor.accept(members_[next].key);
            const size_t position = expected ? next : find(cursor.key(scratch));
            const std::string_view value = cursor.value();
            if (position == kNone) return;
            next = position + 1;
            const size_t slot = members_[position].slot;
            if (slot == kNone) return;
            if (!fields.next(slot).empty()) {
                fail(ErrorCode::INCORRECT_DATA, "A row has the member {} twice", quote(targets_[slot].field.name));
            }
            fields.next(slot) = value;
        });
    }

    size_t find(std::string_view name) const {
        if (const auto found = positions_.find(name); found != positions_.end()) return found->second;
        if (const auto found = lowerPositions_.find(absl::AsciiStrToLower(name)); found != lowerPositions_.end()) {
            return found->second;
        }
        if (!skipsUnknown_) fail(ErrorCode::INCORRECT_DATA, "There is no column for the member {}", quote(name));
        return kNone;
    }

    bool rowsAreArrays_;
    bool strings_;
    bool skipsUnknown_;
    bool raggedRows_;
    /// In the order of the columns, or of the items of a row that is an array.
    std::vector<Member> members_;
    absl::flat_hash_map<std::string, size_t> positions_;
    absl::flat_hash_map<std::string, size_t> lowerPositions_;
    std::vector<Target> targets_;
};

void addValue(TypeGuess& guess, std::string_view json, bool strings) {
    if (!strings || json.front() != '"') {
        guess.addJson(json);
    } else if (!isDisplayedNull(json)) {
        guess.addBare(json.substr(1, json.size() - 2));
    }
}

Header inferJson(const JsonInput& json, bool strings, const Settings& settings) {
    Header header;
    for (const DataType& type : json.types) header.push_back({.name = json.names[header.size()], .type = type});
    if (!header.empty()) return header;

    const InferenceOptions options(settings);
    TypeGuess row;
    for (const std::string& name : json.names) row.member(name);
    PodVector<char> scratch;
    const auto readRow = [&](std::string_view& text) {
        JsonCursor cursor(text);
        size_t count = 0;
        const auto nextName = [&] {
            return count++ < json.names.size() ? json.names[count - 1] : fmt::format("c{}", count);
        };
        if (findJsonRow(cursor, json.rowsAreArrays)) {
            cursor.forEach(json.rowsAreArrays ? '[' : '{', [&] {
                TypeGuess& guess = json.rowsAreArrays ? row.member(nextName()) : row.member(cursor.key(scratch));
                addValue(guess, cursor.value(), strings);
            });
        }
        text = {cursor.position(), text.end()};
    };
    sampleRows(*json.source, json.start, options, std::bind_back(wholeJsonRows, json.rowsAreArrays), readRow);
    header = row.columns(options);
    if (!json.names.empty()) header.resize(json.names.size());
    return header;
}

}  // namespace

void readAsJson(FormatDefinition& format, const JsonShape& shape) {
    format.inferSchema = [shape](const ByteSourcePtr& source, const Settings& settings) {
        const bool strings = shape.strings || settings.flag("input_format_json_try_infer_numbers_from_strings");
        return inferJson(openJson(source, shape), strings, settings);
    };
    format.read = [shape](const ReadRequest& request, const Settings& settings) {
        const JsonInput json = openJson(request.source, shape);
        const size_t firstLine = 1 + std::ranges::count(json.source->peek(json.start), '\n');
        json.source->skip(json.start);
        return makeTextReader({.source = json.source,
                               .syntax = std::make_unique<JsonSyntax>(request, json, shape.strings, settings),
                               .columns = request.wanted.size(),
                               .firstLine = firstLine},
                              settings);
    };
}

}  // namespace millrace
