#include "formats/text/JsonReader.h"

#include <absl/strings/ascii.h>

#include "base/Quoting.h"
#include "formats/ColumnMatching.h"
#include "formats/UnknownColumns.h"
#include "formats/text/RowWriter.h"
#include "formats/text/Sampling.h"
#include "formats/text/TextReader.h"

namespace millrace {
namespace {

constexpr size_t kUnwanted = FieldMap::kUnwanted;

/// Rows that are arrays.
class ArraySyntax final : public RowSyntax {
public:
    ArraySyntax(std::vector<size_t> slotOf, const Settings& settings)
        : slotOf_(std::move(slotOf)),
          raggedRows_(settings.flag("input_format_json_compact_allow_variable_number_of_columns")) {}

    size_t wholeRows(std::string_view text) const override { return wholeJsonRows(text, true); }

    void split(const Segment& segment, std::string_view& rest, FieldTable& fields) const override {
        JsonCursor cursor(rest);
        try {
            for (; !fields.isFull() && findJsonRow(cursor, true); fields.endRow()) splitRow(cursor, fields);
        } catch (const Error&) {
            segment.rethrowAt(cursor.position());
        }
        rest = {cursor.position(), rest.end()};
    }

private:
    void splitRow(JsonCursor& cursor, FieldTable& fields) const {
        if (raggedRows_) fields.clearNext();
        size_t count = 0;
        cursor.forEach('[', [&] {
            const std::string_view value = cursor.value();
            if (count < slotOf_.size() && slotOf_[count] != kUnwanted) fields.next(slotOf_[count]) = value;
            ++count;
        });
        if (count != slotOf_.size() && !raggedRows_) {
            fail(ErrorCode::INCORRECT_NUMBER_OF_COLUMNS, "Expected {} values, but found {}", slotOf_.size(), count);
        }
    }

    std::vector<size_t> slotOf_;
    bool raggedRows_;
};

/// A member's name and colon as they are usually written, to be found with no call.
class Key {
public:
    explicit Key(std::string_view name) : text_(spell(name, TextStyle::Json) + ":") {
        const size_t size = std::min(text_.size(), sizeof(UInt128));
        std::memcpy(&head_, text_.data(), size);
        std::memset(&mask_, 0xFF, size);
    }

    /// Steps over it if it is next in the padded text, which ends at `end`.
    bool skip(JsonCursor& cursor, const char* end) const {
        if (text_.size() > sizeof(UInt128)) return cursor.accept(text_);
        const std::string_view rest(cursor.position(), end);
        UInt128 found = 0;
        std::memcpy(&found, rest.data(), sizeof(found));
        if ((found & mask_) != head_ || rest.size() < text_.size()) return false;
        cursor = JsonCursor({rest.begin() + text_.size(), end});
        return true;
    }

private:
    std::string text_;
    UInt128 head_ = 0;
    UInt128 mask_ = 0;
};

/// Rows that are objects.
class ObjectSyntax final : public RowSyntax {
public:
    /// With `mustCloseArray`, a text that stops after a row was cut short.
    ObjectSyntax(const ReadRequest& request, std::span<const size_t> slotOf, bool mustCloseArray,
                 const Settings& settings)
        : mustCloseArray_(mustCloseArray),
          skipsUnknown_(settings.flag("input_format_skip_unknown_fields")),
          isInferred_(request.inferred),
          importsNested_(settings.flag("input_format_import_nested_json")) {
        for (const Field& field : request.schema) {
            members_.push_back({.name = field.name,
                                .lowerName = request.inferred ? "" : absl::AsciiStrToLower(field.name),
                                .key = Key(field.name),
                                .slot = slotOf[members_.size()]});
        }
        for (const Member& member : members_) {
            positions_.emplace(member.name, &member - members_.data());
            if (!request.inferred) lowerPositions_.emplace(member.lowerName, &member - members_.data());
        }
    }

    size_t wholeRows(std::string_view text) const override { return wholeJsonRows(text, false); }

    size_t lastRows(std::string_view text) const override {
        const size_t last = text.find_last_not_of(" \t\r\n;");
        if (mustCloseArray_ && (last == std::string_view::npos || text[last] != ']'))
            fail(ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED, "The data begins with [, but does not end with ]");
        return text.size();
    }

    void split(const Segment& segment, std::string_view& rest, FieldTable& fields) const override {
        JsonCursor cursor(rest);
        PodVector<char> scratch;
        try {
            for (; !fields.isFull() && findJsonRow(cursor, false); fields.endRow()) {
                fields.clearNext();
                splitRow(cursor, rest.end(), fields, scratch);
            }
        } catch (const Error&) {
            segment.rethrowAt(cursor.position());
        }
        rest = {cursor.position(), rest.end()};
    }

private:
    struct Member {
        std::string name;
        std::string lowerName;
        Key key;
        size_t slot;
    };

    void splitRow(JsonCursor& cursor, const char* textEnd, FieldTable& fields, PodVector<char>& scratch) const {
        const Member* next = members_.data();
        const Member* const end = next + members_.size();
        cursor.forEach('{', [&] {
            // Members mostly come in the order of the columns.
            const Member* member =
                next != end && next->key.skip(cursor, textEnd) ? next : find(cursor.key(scratch), cursor, fields);
            if (member == nullptr) return;
            keep(*member, cursor.value(), fields);
            next = member + 1;
        });
    }

    static void keep(const Member& member, std::string_view value, FieldTable& fields) {
        if (member.slot == kUnwanted) return;
        if (!fields.next(member.slot).empty()) {
            fail(ErrorCode::INCORRECT_DATA, "A row has the member {} twice", quote(member.name));
        }
        fields.next(member.slot) = value;
    }

    /// If the name is no column's, it steps over the value and gives null.
    const Member* find(std::string_view name, JsonCursor& cursor, FieldTable& fields) const {
        if (const auto found = positions_.find(name); found != positions_.end()) return &members_[found->second];
        if (const auto found = lowerPositions_.find(absl::AsciiStrToLower(name)); found != lowerPositions_.end()) {
            return &members_[found->second];
        }
        if (importsNested_ && cursor.peek() == '{' && importNested(std::string(name) + ".", cursor, fields))
            return nullptr;
        if (!skipsUnknown_ && isInferred_) failUnknown("The member " + quote(name));
        if (!skipsUnknown_) fail(ErrorCode::INCORRECT_DATA, "There is no column for the member {}", quote(name));
        cursor.value();
        return nullptr;
    }

    /// Reads `{"b": 1}` into the column `a.b`, if any column has the prefix `a.`.
    bool importNested(const std::string& prefix, JsonCursor& cursor, FieldTable& fields) const {
        if (std::ranges::none_of(members_, [&](const Member& member) { return member.name.starts_with(prefix); }))
            return false;
        PodVector<char> scratch;
        cursor.forEach('{', [&] {
            const Member* member = find(prefix + std::string(cursor.key(scratch)), cursor, fields);
            if (member != nullptr) keep(*member, cursor.value(), fields);
        });
        return true;
    }

    bool mustCloseArray_;
    bool skipsUnknown_;
    bool isInferred_;
    bool importsNested_;
    /// In the order of the columns.
    std::vector<Member> members_;
    std::unordered_map<std::string_view, size_t> positions_;
    std::unordered_map<std::string_view, size_t> lowerPositions_;
};

FieldRules rulesOf(const JsonShape& shape, const Settings& settings) {
    FieldRules rules = FieldRules::of(TextStyle::Json, settings);
    rules.inStrings = shape.strings;
    return rules;
}

TypeGuess guessColumns(const JsonInput& json, const FieldRules& rules, const InferenceOptions& options) {
    TypeGuess row = TypeGuess::ofColumns(json.names);
    PodVector<char> scratch;
    const auto readRow = [&](std::string_view& text) {
        JsonCursor cursor(text);
        size_t count = 0;
        const auto guessValue = [&] {
            if (!json.rowsAreArrays) {
                TypeGuess& guess = row.member(cursor.key(scratch));
                return guessField(cursor.value(), rules, guess);
            }
            const std::string_view value = cursor.value();
            if (json.names.empty() || count < json.names.size()) guessField(value, rules, row.member(count++, options));
        };
        if (findJsonRow(cursor, json.rowsAreArrays)) cursor.forEach(json.rowsAreArrays ? '[' : '{', guessValue);
        text = {cursor.position(), text.end()};
    };
    const auto rowsIn = [&](std::string_view text, bool last) {
        return last ? text.size() : wholeJsonRows(text, json.rowsAreArrays);
    };
    sampleRows(*json.source, json.start, options, rowsIn, readRow);
    return row;
}

Header inferJson(const ByteSourcePtr& source, const JsonShape& shape, const Settings& settings) {
    const JsonInput json = openJson(source, Access::Peek, shape, settings);
    if (!json.types.empty()) return declaredColumns(json.names, json.types);
    const InferenceOptions options(settings);
    Header header = guessColumns(json, rulesOf(shape, settings), options).columns(options);
    const bool keyed = shape.frame == JsonShape::Frame::ObjectOfRows &&
                       !settings.text("format_json_object_each_row_column_for_object_name").empty();
    if (keyed && !header.empty()) header.front().type = TypeId::String;
    return header;
}

std::unique_ptr<FormatReader> readJson(const ReadRequest& request, const JsonShape& shape, const Settings& settings) {
    const JsonInput json = openJson(request.source, Access::Consume, shape, settings);
    FieldRules rules = rulesOf(shape, settings);
    rules.options.dateOrder = findDateOrder(
        request, settings, [&](const InferenceOptions& options) { return guessColumns(json, rules, options); });
    InputFields input{.declaresTypes = !json.types.empty()};
    if (json.rowsAreArrays && settings.flag("input_format_with_names_use_header")) input.names = json.names;
    input.rules.assign(input.names.empty() ? request.schema.size() : input.names.size(), rules);
    TextInput text{
        .source = json.source, .start = json.start, .fields = std::make_unique<FieldMap>(request, input, settings)};
    if (json.rowsAreArrays) {
        text.syntax = std::make_unique<ArraySyntax>(text.fields->slotOf(), settings);
    } else {
        const bool isArray = JsonCursor(json.source->peek(json.start + 4096).substr(json.start)).peek() == '[';
        const bool allowsErrors = settings.number("input_format_allow_errors_num") != 0 ||
                                  settings.real("input_format_allow_errors_ratio") > 0;
        text.syntax =
            std::make_unique<ObjectSyntax>(request, text.fields->slotOf(), isArray && !allowsErrors, settings);
    }
    return makeTextReader(std::move(text), settings);
}

}  // namespace

void readAsJson(FormatDefinition& format, const JsonShape& shape) {
    format.inferSchema = [shape](const ByteSourcePtr& source, const Settings& settings) {
        return inferJson(source, shape, settings);
    };
    format.read = [shape](const ReadRequest& request, const Settings& settings) {
        return readJson(request, shape, settings);
    };
}

}  // namespace millrace
