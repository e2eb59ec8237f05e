#include "formats/text/JsonInput.h"

#include <absl/strings/ascii.h>

#include "formats/text/RowWriter.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

using Frame = JsonShape::Frame;

constexpr size_t kMaxHeaderBytes = 1 << 20;

std::string readString(JsonCursor& cursor) {
    PodVector<char> scratch;
    if (cursor.peek() != '"') cursor.refuse("a string");
    return std::string(jsonStringText(cursor.value(), scratch));
}

bool startsWithMeta(std::string_view head) {
    JsonCursor cursor(head);
    const auto accept = [&](std::string_view token) { return cursor.peek() != 0 && cursor.accept(token); };
    return std::ranges::all_of(std::array{"{", "\"meta\"", ":", "[", "{", "\"name\"", ":"}, accept) &&
           cursor.peek() == '"' && !cursor.value().empty() && accept(",") && accept("\"type\"");
}

void readMeta(JsonCursor& cursor, JsonInput& json) {
    cursor.forEach('[', [&] {
        cursor.forEach('{', [&] {
            const std::string key = readString(cursor);
            cursor.expect(':');
            const std::string text = readString(cursor);
            if (key == "name") json.names.push_back(text);
            if (key == "type") json.types.push_back(parseType(text));
        });
    });
}

/// Steps to the value of a document's "data".
void findData(JsonCursor& cursor, JsonInput& json) {
    PodVector<char> scratch;
    cursor.expect('{');
    while (true) {
        if (cursor.peek() != '"') cursor.refuse("a member named \"data\"");
        const std::string_view key = cursor.key(scratch);
        if (key == "data") return;
        if (key == "meta") {
            readMeta(cursor, json);
        } else {
            cursor.value();
        }
        cursor.accept(',');
    }
}

/// The items of an array or the values of an object, with nothing but line breaks between them.
class ItemSource final : public RewritingSource {
public:
    /// The first item follows `start` bytes. With a `keyMember`, each value gets its key as a member of that name.
    ItemSource(const ByteSourcePtr& source, Access access, size_t start, char close, std::string_view keyMember)
        : RewritingSource(source, access),
          start_(start),
          close_(close),
          keyMember_(keyMember.empty() ? "" : "{" + spell(keyMember, TextStyle::Json) + ":") {}

private:
    std::optional<size_t> rewrite(std::string_view text, bool last, PodVector<char>& out) override {
        const char* done = text.begin();
        JsonCursor cursor(text.substr(std::min(start_, text.size())));
        for (cursor.accept(','); !cursor.accept(close_); cursor.accept(',')) {
            const std::optional<std::string_view> key = close_ == '}' ? wholeValue(cursor, text) : "";
            if (key && close_ == '}' && !cursor.atEnd()) cursor.expect(':');
            const std::optional<std::string_view> value = key ? wholeValue(cursor, text) : std::nullopt;
            if (!value && last && done == text.begin()) cursor.refuse(fmt::format("a row or {} in {}", close_, name()));
            if (!value) return done - text.begin();
            out.resize(out.size() + std::count(done, value->begin(), '\n'), '\n');
            const bool named = !keyMember_.empty() && value->starts_with('{');
            if (named) out.append(fmt::format("{}{},", keyMember_, *key));
            out.append(value->substr(named ? 1 : 0));
            done = value->end();
            start_ = 0;
        }
        return std::nullopt;
    }

    static std::optional<std::string_view> wholeValue(JsonCursor& cursor, std::string_view text) {
        if (cursor.atEnd()) return std::nullopt;
        const char* start = cursor.position();
        const char* stop = skipJsonValue(start, text.end());
        if (stop == nullptr || stop == text.end()) return std::nullopt;
        cursor = JsonCursor({stop, text.end()});
        return std::string_view(start, stop);
    }

    size_t start_;
    char close_;
    std::string keyMember_;
};

/// An array for each row, from an array for each column.
class TransposingSource final : public GeneratingSource {
public:
    /// The columns lie in what has been peeked at of `source`.
    TransposingSource(ByteSourcePtr source, const std::vector<std::string_view>& columns)
        : GeneratingSource("the rows of " + source->name()), source_(std::move(source)) {
        for (const std::string_view column : columns) columns_.emplace_back(column).expect('[');
    }

    std::optional<size_t> expectedSize() const override { return source_->expectedSize(); }

private:
    void generate(PodVector<char>& out) override {
        constexpr size_t kStretchBytes = 128 << 10;
        while (out.size() < kStretchBytes && !columns_.empty()) addRow(out);
    }

    void addRow(PodVector<char>& out) {
        const bool ended = columns_.front().peek() == ']';
        for (JsonCursor& column : columns_) {
            if ((column.peek() == ']') != ended)
                column.refuse(fmt::format("as many values as the first column of {} has", source_->name()));
            if (ended) continue;
            out.push_back(&column == columns_.data() ? '[' : ',');
            out.append(column.value());
            if (!column.accept(',') && column.peek() != ']') column.refuse("a comma or ]");
        }
        ended ? columns_.clear() : out.append(std::string_view("]\n"));
    }

    ByteSourcePtr source_;
    /// Empty after the end.
    std::vector<JsonCursor> columns_;
};

ByteSourcePtr transposed(JsonCursor& cursor, bool named, JsonInput& json) {
    std::vector<std::string_view> columns;
    const std::vector<std::string> declared = std::exchange(json.names, {});
    cursor.forEach(named ? '{' : '[', [&] {
        if (named) {
            json.names.push_back(readString(cursor));
            cursor.expect(':');
        }
        columns.push_back(cursor.value());
        checkTextColumns(columns.size());
    });
    if (json.names != declared) json.types.clear();
    return std::make_shared<TransposingSource>(json.source, columns);
}

void readHeaderLines(JsonInput& json, HeaderLines lines) {
    const std::string_view head = json.source->peek(kMaxHeaderBytes);
    JsonCursor cursor(head.substr(json.start));
    if (!findJsonRow(cursor, true)) return;
    cursor.forEach('[', [&] { json.names.push_back(readString(cursor)); });
    if (lines == HeaderLines::NamesAndTypes && findJsonRow(cursor, true)) {
        cursor.forEach('[', [&] { json.types.push_back(parseType(readString(cursor))); });
    }
    json.start = cursor.position() - head.begin();
}

ByteSourcePtr unframe(const JsonShape& shape, Access access, const Settings& settings, JsonInput& json) {
    const bool columns = shape.frame == Frame::Columns || shape.frame == Frame::ColumnsDocument;
    const std::string_view text = json.source->peek(columns ? std::string_view::npos : kMaxHeaderBytes);
    JsonCursor cursor(text.substr(std::exchange(json.start, 0)));
    if (shape.frame != Frame::Columns && shape.frame != Frame::ObjectOfRows) findData(cursor, json);
    if (columns) {
        json.rowsAreArrays = true;
        return transposed(cursor, !shape.compact, json);
    }
    const bool keyed = shape.frame == Frame::ObjectOfRows;
    cursor.expect(keyed ? '{' : '[');
    json.rowsAreArrays = !keyed && cursor.peek() == '[';
    return std::make_shared<ItemSource>(
        json.source, access, cursor.position() - text.begin(), keyed ? '}' : ']',
        keyed ? settings.text("format_json_object_each_row_column_for_object_name") : "");
}

}  // namespace

JsonInput openJson(const ByteSourcePtr& input, Access access, const JsonShape& shape, const Settings& settings) {
    JsonInput json{.source = asUtf8(input, access), .rowsAreArrays = shape.compact};
    json.start = byteOrderMarkSize(*json.source);
    const std::string_view head = json.source->peek(4096).substr(json.start);
    const bool maybeRows = shape.frame == Frame::Rows || (shape.frame == Frame::Document && !shape.compact);
    try {
        if (head.empty() || (maybeRows && !startsWithMeta(head))) {
            if (shape.header != HeaderLines::None) readHeaderLines(json, shape.header);
        } else {
            json.source = unframe(shape, access, settings, json);
        }
    } catch (Error& error) {
        error.addContext("in " + input->name());
        throw;
    }
    if (json.types.size() != json.names.size()) json.types.clear();
    return json;
}

bool findJsonRow(JsonCursor& cursor, bool rowsAreArrays) {
    for (char next = cursor.peek(); next == ',' || next == ';' || (!rowsAreArrays && (next == '[' || next == ']'));
         next = cursor.peek()) {
        cursor.accept(next);
    }
    return !cursor.atEnd();
}

size_t wholeJsonRows(std::string_view text, bool rowsAreArrays) {
    // No string holds a raw newline, and two values with no comma between them can only be rows.
    const char open = rowsAreArrays ? '[' : '{';
    constexpr size_t kTail = 8 << 10;
    for (size_t line = text.rfind('\n'); line != 0 && line < text.size() && text.size() - line < kTail;
         line = text.rfind('\n', line - 1)) {
        const std::string_view before = absl::StripTrailingAsciiWhitespace(text.substr(0, line));
        if (text.substr(line + 1).starts_with(open) && before.ends_with(rowsAreArrays ? ']' : '}')) return line + 1;
    }
    const char* whole = text.begin();
    for (JsonCursor cursor(text); findJsonRow(cursor, rowsAreArrays); cursor = JsonCursor({whole, text.end()})) {
        const char* stop = skipJsonValue(cursor.position(), text.end());
        if (stop == nullptr) break;
        whole = stop;
    }
    return whole - text.begin();
}

}  // namespace millrace
