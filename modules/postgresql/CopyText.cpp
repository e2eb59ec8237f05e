#include "CopyText.h"

#include <absl/strings/escaping.h>
#include <absl/strings/strip.h>

#include "base/Error.h"
#include "base/Quoting.h"

namespace millrace::postgresql {
namespace {

// COPY writes a backslash and a letter of the first for the byte in the same place of the second.
constexpr std::string_view kEscapes = "bfnrtv\\";
constexpr std::string_view kEscaped = "\b\f\n\r\t\v\\";

Spelling spellingOf(const ForeignColumn& column) {
    if (column.typeThere == "bool") return Spelling::Boolean;
    if (column.typeThere == "bytea") return Spelling::Bytes;
    return column.isUtc && !column.declared.isText() ? Spelling::Instant : Spelling::Plain;
}

void unescape(std::string_view field, std::string& out) {
    out.clear();
    for (size_t i = 0; i < field.size(); ++i) {
        const bool isEscape = field[i] == '\\' && i + 1 < field.size();
        const size_t known = isEscape ? kEscapes.find(field[++i]) : std::string_view::npos;
        out += known == std::string_view::npos ? field[i] : kEscaped[known];
    }
}

bool consume(std::string_view& text, char byte) {
    if (!text.starts_with(byte)) return false;
    text.remove_prefix(1);
    return true;
}

/// Moves `text` past an array's element. Nothing for NULL.
std::optional<std::string> takeElement(std::string_view& text) {
    std::string element;
    const bool isQuoted = consume(text, '"');
    while (!text.empty() && (isQuoted ? !consume(text, '"') : text[0] != ',' && text[0] != '}')) {
        if (text.size() > 1) consume(text, '\\');
        element += text[0];
        text.remove_prefix(1);
    }
    return !isQuoted && element == "NULL" ? std::nullopt : std::optional(std::move(element));
}

}  // namespace

CopyReader::CopyReader(const ForeignColumns& columns, const Settings& settings)
    : columns_(columns), rows_(columns, settings) {
    for (const ForeignColumn& column : columns) spellings_.push_back(spellingOf(column));
}

bool CopyReader::addRow(std::string_view line) {
    const bool hasEscapes = line.contains('\\');
    for (size_t column = 0; column < columns_.size(); ++column) {
        const size_t end = line.find(column + 1 == columns_.size() ? '\n' : '\t');
        if (end == std::string_view::npos)
            fail(ErrorCode::INCORRECT_DATA, "PostgreSQL sent a row with too few columns");
        std::string_view field = line.substr(0, end);
        line.remove_prefix(end + 1);
        if (hasEscapes && field == "\\N") {
            rows_.addNull(column);
            continue;
        }
        if (hasEscapes && field.contains('\\')) {
            unescape(field, unescaped_);
            field = unescaped_;
        }
        ColumnBuilder& builder = rows_.builder(column);
        if (!builder.type().isArray() || !columns_[column].type.isArray()) {
            addScalar(column, field, builder);
            continue;
        }
        // An array that does not begin at index 1 has its bounds before it.
        if (field.starts_with('[')) field.remove_prefix(field.find('=') + 1);
        addArray(column, field, builder);
    }
    return rows_.endRow();
}

void CopyReader::addScalar(size_t column, std::string_view text, ColumnBuilder& out) {
    const Spelling spelling = spellings_[column];
    if (spelling == Spelling::Boolean && text.size() == 1) text = text == "t" ? "1" : "0";
    if (spelling == Spelling::Instant) absl::ConsumeSuffix(&text, "+00");
    if (spelling != Spelling::Bytes) return rows_.add(column, text, out);
    std::string bytes;
    const bool isHex = text.starts_with("\\x") && absl::HexStringToBytes(text.substr(2), &bytes);
    rows_.add(column, isHex ? bytes : text, out);
}

void CopyReader::addArray(size_t column, std::string_view& text, ColumnBuilder& out) {
    if (!consume(text, '{')) refuseArray(column);
    ColumnBuilder& elements = out.child();
    for (bool hasMore = !text.starts_with('}'); hasMore; hasMore = consume(text, ',')) {
        if (elements.type().isArray()) {
            addArray(column, text, elements);
        } else if (text.starts_with('{')) {
            refuseArray(column);
        } else if (const std::optional<std::string> element = takeElement(text)) {
            addScalar(column, *element, elements);
        } else {
            elements.appendDefaults();
        }
    }
    if (!consume(text, '}')) refuseArray(column);
    out.endArray();
}

void CopyReader::refuseArray(size_t column) const {
    fail(ErrorCode::INCORRECT_DATA, "An array in the column {} has other dimensions than {}",
         quoteIfNeeded(columns_[column].name), columns_[column].declared);
}

CopyWriter::CopyWriter(const ForeignColumns& columns, const Settings& settings)
    : columns_(columns), writers_(foreignWriters(columns, settings)) {}

void CopyWriter::writeRow(const Chunk& chunk, size_t row, PodVector<char>& out) const {
    const auto isEscaped = [](char byte) { return byte == '\\' || (byte >= '\b' && byte <= '\r'); };
    for (size_t column = 0; column < columns_.size(); ++column) {
        const size_t start = out.size();
        if (chunk[column]->isNullAt(row)) {
            out.append(std::string_view("\\N"));
        } else if (writeValue(column, *chunk[column], row, out);
                   std::any_of(out.begin() + start, out.end(), isEscaped)) {
            const std::string plain(out.begin() + start, out.end());
            out.resize(start);
            for (const char byte : plain) {
                if (isEscaped(byte)) out.push_back('\\');
                out.push_back(isEscaped(byte) ? kEscapes[kEscaped.find(byte)] : byte);
            }
        }
        out.push_back(column + 1 == columns_.size() ? '\n' : '\t');
    }
}

void CopyWriter::writeValue(size_t column, const Column& values, size_t row, PodVector<char>& out) const {
    const auto [flat, at] = values.cell(row);
    if (flat.layout() != Column::Layout::Array || !columns_[column].type.isArray()) {
        const size_t start = out.size();
        writers_[column].write(flat, at, out);
        if (spellingOf(columns_[column]) != Spelling::Bytes) return;
        const std::string hex = "\\x" + absl::BytesToHexString({out.data() + start, out.size() - start});
        out.resize(start);
        return out.append(hex);
    }
    const Column& elements = *flat.elements();
    out.push_back('{');
    for (size_t i = flat.offsets()[at]; i < flat.offsets()[at + 1]; ++i) {
        if (i != flat.offsets()[at]) out.push_back(',');
        if (elements.isNullAt(i)) {
            out.append(std::string_view("NULL"));
        } else if (elements.layout() == Column::Layout::Array) {
            writeValue(column, elements, i, out);
        } else {
            PodVector<char> element;
            writeValue(column, elements, i, element);
            out.push_back('"');
            for (const char byte : element) {
                if (byte == '"' || byte == '\\') out.push_back('\\');
                out.push_back(byte);
            }
            out.push_back('"');
        }
    }
    out.push_back('}');
}

}  // namespace millrace::postgresql
