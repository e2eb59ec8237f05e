#include "formats/text/JsonInput.h"

#include <absl/strings/ascii.h>

#include "formats/text/TextReader.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

using Frame = JsonShape::Frame;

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

/// Returns the document's data.
std::string_view readDocument(std::string_view text, JsonInput& json) {
    JsonCursor cursor(text);
    PodVector<char> scratch;
    std::string_view data;
    cursor.forEach('{', [&] {
        const std::string_view key = cursor.key(scratch);
        if (key == "meta") {
            readMeta(cursor, json);
        } else if (const std::string_view value = cursor.value(); key == "data") {
            data = value;
        }
    });
    if (data.empty()) cursor.refuse("a member named \"data\"");
    return data;
}

/// The items of an array or the values of an object, each on a line.
PodVector<char> itemsOf(std::string_view text, char open) {
    PodVector<char> rows;
    PodVector<char> scratch;
    JsonCursor cursor(text);
    cursor.forEach(open, [&] {
        if (open == '{') cursor.key(scratch);
        rows.append(cursor.value());
        rows.push_back('\n');
    });
    return rows;
}

/// An array for each row.
PodVector<char> transposed(std::string_view text, bool named, JsonInput& json) {
    std::vector<PodVector<std::string_view>> columns;
    JsonCursor cursor(text);
    const std::vector<std::string> declared = std::exchange(json.names, {});
    cursor.forEach(named ? '{' : '[', [&] {
        if (named) {
            json.names.push_back(readString(cursor));
            cursor.expect(':');
        }
        PodVector<std::string_view>& values = columns.emplace_back();
        cursor.forEach('[', [&] { values.push_back(cursor.value()); });
        if (values.size() != columns.front().size()) cursor.refuse("as many values as the first column has");
    });
    if (json.names != declared) json.types.clear();
    PodVector<char> rows;
    for (size_t row = 0; !columns.empty() && row < columns.front().size(); ++row) {
        for (const PodVector<std::string_view>& values : columns) {
            rows.push_back(&values == columns.data() ? '[' : ',');
            rows.append(values[row]);
        }
        rows.append(std::string_view("]\n"));
    }
    return rows;
}

void readHeaderLines(JsonInput& json, HeaderLines lines) {
    constexpr size_t kMaxHeaderBytes = 1 << 20;
    const std::string_view head = json.source->peek(kMaxHeaderBytes);
    JsonCursor cursor(head.substr(json.start));
    if (!findJsonRow(cursor, true)) return;
    cursor.forEach('[', [&] { json.names.push_back(readString(cursor)); });
    if (lines == HeaderLines::NamesAndTypes && findJsonRow(cursor, true)) {
        cursor.forEach('[', [&] { json.types.push_back(parseType(readString(cursor))); });
    }
    json.start = cursor.position() - head.begin();
}

PodVector<char> unframe(std::string_view text, Frame frame, JsonInput& json) {
    switch (frame) {
        case Frame::ObjectOfRows: return itemsOf(text, '{');
        case Frame::Columns: return transposed(text, !std::exchange(json.rowsAreArrays, true), json);
        case Frame::ColumnsDocument: json.rowsAreArrays = true; return transposed(readDocument(text, json), true, json);
        default: break;
    }
    PodVector<char> rows = itemsOf(readDocument(text, json), '[');
    json.rowsAreArrays = !rows.empty() && rows[0] == '[';
    return rows;
}

}  // namespace

JsonInput openJson(const ByteSourcePtr& input, const JsonShape& shape) {
    JsonInput json{.source = asUtf8(input), .rowsAreArrays = shape.compact};
    json.start = byteOrderMarkSize(json.source->peek(3));
    const std::string_view head = json.source->peek(4096).substr(json.start);
    const bool maybeRows = shape.frame == Frame::Rows || (shape.frame == Frame::Document && !shape.compact);
    try {
        if (head.empty() || (maybeRows && !startsWithMeta(head))) {
            if (shape.header != HeaderLines::None) readHeaderLines(json, shape.header);
        } else {
            const std::string_view text =
                json.source->peek(std::string_view::npos).substr(std::exchange(json.start, 0));
            json.source = bufferSource(unframe(text, shape.frame, json), "the rows of " + input->name());
        }
    } catch (Error& error) {
        error.addContext("in " + input->name());
        throw;
    }
    if (json.types.size() != json.names.size()) json.types.clear();
    return json;
}

bool findJsonRow(JsonCursor& cursor, bool rowsAreArrays) {
    while (std::string_view(rowsAreArrays ? ",;" : ",;[]").contains(cursor.peek())) cursor.accept(cursor.peek());
    return !cursor.atEnd();
}

size_t wholeJsonRows(std::string_view text, bool rowsAreArrays) {
    // No string holds a raw newline, and two values with no comma between them can only be rows.
    size_t line = text.size();
    for (int tries = 0; tries < 4 && line != 0; ++tries) {
        line = text.rfind(rowsAreArrays ? "\n[" : "\n{", line - 1);
        if (line == std::string_view::npos) break;
        const std::string_view before = absl::StripTrailingAsciiWhitespace(text.substr(0, line));
        if (before.ends_with(rowsAreArrays ? ']' : '}')) return line + 1;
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
