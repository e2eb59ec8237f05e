#include "formats/text/JsonReader.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include "base/JsonText.h"
#include "base/Quoting.h"
#include "formats/text/JsonValueReader.h"
#include "formats/text/RowWriter.h"
#include "formats/text/TextReader.h"
#include "formats/text/TypeGuess.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

/// Steps over what may stand between rows, and returns whether anything follows.
bool findRow(JsonCursor& cursor) {
    while (std::string_view(",[];").contains(cursor.peek())) cursor.accept(cursor.peek());
    return !cursor.atEnd();
}

size_t wholeJsonRows(std::string_view text) {
    // No string holds a raw newline, and two objects with no comma between them can only be rows.
    size_t line = text.size();
    for (int tries = 0; tries < 4 && line != 0; ++tries) {
        line = text.rfind("\n{", line - 1);
        if (line == std::string_view::npos) break;
        if (absl::StripTrailingAsciiWhitespace(text.substr(0, line)).ends_with('}')) return line + 1;
    }
    const char* whole = text.begin();
    for (JsonCursor cursor(text); findRow(cursor); cursor = JsonCursor({whole, text.end()})) {
        const char* stop = skipJsonValue(cursor.position(), text.end());
        if (stop == nullptr) break;
        whole = stop;
    }
    return whole - text.begin();
}

/// An input's rows, and the columns that it declares, if it does.
struct JsonInput {
    ByteSourcePtr source;
    size_t start = 0;
    Header declared;
};

Header readMeta(JsonCursor& cursor) {
    Header header;
    PodVector<char> scratch;
    cursor.forEach('[', [&] {
        Field& field = header.emplace_back();
        cursor.forEach('{', [&] {
            const bool isName = cursor.key(scratch) == "name";
            const std::string_view text = cursor.peek() == '"' ? jsonStringText(cursor.value(), scratch) : "";
            if (isName) {
                field.name = text;
            } else {
                field.type = parseType(text);
            }
        });
    });
    return header;
}

bool startsWithMeta(std::string_view head) {
    JsonCursor cursor(head);
    const auto accept = [&](std::string_view token) { return cursor.peek() != 0 && cursor.accept(token); };
    return std::ranges::all_of(std::array{"{", "\"meta\"", ":", "[", "{", "\"name\"", ":"}, accept) &&
           cursor.peek() == '"' && !cursor.value().empty() && accept(",") && accept("\"type\"");
}

JsonInput openJson(const ByteSourcePtr& input) {
    JsonInput json{.source = asUtf8(input)};
    json.start = byteOrderMarkSize(json.source->peek(3));
    if (!startsWithMeta(json.source->peek(4096).substr(json.start))) return json;
    JsonCursor cursor(json.source->peek(std::string_view::npos).substr(std::exchange(json.start, 0)));
    PodVector<char> scratch;
    std::string_view rows;
    cursor.forEach('{', [&] {
        const std::string_view key = cursor.key(scratch);
        if (key == "meta") {
            json.declared = readMeta(cursor);
        } else if (const std::string_view value = cursor.value(); key == "data") {
            rows = value;
        }
    });
    json.source = memorySource(std::string(rows), "the data of " + input->name());
    return json;
}

class JsonSyntax final : public RowSyntax {
public:
    JsonSyntax(const ReadRequest& request, const Settings& settings)
        : skipsUnknown_(settings.flag("input_format_skip_unknown_fields")) {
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
    }

    size_t wholeRows(std::string_view text) const override { return wholeJsonRows(text); }
    size_t slots() const override { return targets_.size(); }

    void split(const Segment& segment, std::string_view& rest, FieldTable& fields) const override {
        JsonCursor cursor(rest);
        PodVector<char> scratch;
        try {
            while (!fields.isFull() && findRow(cursor)) splitRow(cursor, fields, scratch);
        } catch (const Error&) {
            segment.rethrowAt(cursor.position());
        }
        rest = {cursor.position(), rest.end()};
    }

    ColumnPtr convert(const Segment& segment, const FieldTable& fields, size_t column) const override {
        const Target& target = targets_[column];
        PodVector<char> scratch;
        return convertFields(
            segment, fields.slot(column), target.field.name, target.field.type,
            [&](std::string_view json, ColumnBuilder& out) { target.reader.read(json, out, scratch); });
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

    void splitRow(JsonCursor& cursor, FieldTable& fields, PodVector<char>& scratch) const {
        fields.clearNext();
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
        fields.endRow();
    }

    size_t find(std::string_view name) const {
        if (const auto found = positions_.find(name); found != positions_.end()) return found->second;
        if (const auto found = lowerPositions_.find(absl::AsciiStrToLower(name)); found != lowerPositions_.end()) {
            return found->second;
        }
        if (!skipsUnknown_) fail(ErrorCode::INCORRECT_DATA, "There is no column for the member {}", quote(name));
        return kNone;
    }

    bool skipsUnknown_;
    std::vector<Member> members_;
    absl::flat_hash_map<std::string, size_t> positions_;
    absl::flat_hash_map<std::string, size_t> lowerPositions_;
    std::vector<Target> targets_;
};

}  // namespace

Header inferJson(const ByteSourcePtr& input, const Settings& settings) {
    const JsonInput json = openJson(input);
    if (!json.declared.empty()) return json.declared;
    const InferenceOptions options(settings);
    TypeGuess rows;
    size_t count = 0;
    size_t start = json.start;
    for (size_t bytes = 1 << 20; count < options.maxRows && (count == 0 || start <= options.maxBytes);) {
        const std::string_view all = json.source->peek(start + bytes);
        const std::string_view text = all.substr(start);
        const bool last = text.size() < bytes;
        JsonCursor cursor(last ? text : text.substr(0, wholeJsonRows(text)));
        try {
            for (; count < options.maxRows && findRow(cursor); ++count) rows.addJsonObject(cursor);
        } catch (const Error&) {
            Segment{.text = all, .inputName = json.source->name()}.rethrowAt(cursor.position());
        }
        if (last) break;
        if (cursor.position() == text.begin()) bytes *= 2;
        start = cursor.position() - all.begin();
    }
    Header header;
    for (const std::string& name : rows.memberNames()) {
        header.push_back({.name = name, .type = rows.part(header.size()).type(options)});
    }
    return header;
}

std::unique_ptr<FormatReader> makeJsonReader(const ReadRequest& request, const Settings& settings) {
    const JsonInput json = openJson(request.source);
    json.source->skip(json.start);
    return makeTextReader(json.source, std::make_unique<JsonSyntax>(request, settings), 1);
}

}  // namespace millrace
