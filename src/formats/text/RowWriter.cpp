#include "formats/text/RowWriter.h"

#include <simdutf.h>

#include "columns/ColumnOperations.h"
#include "columns/text/Escaping.h"
#include "columns/text/ValueText.h"

namespace millrace {
namespace {

void appendPiece(std::string_view piece, PodVector<char>& out) {
    if (piece.size() == 1) {
        out.push_back(piece.front());
    } else {
        out.append(piece);
    }
}

PodVector<char> mendUtf8(std::string_view text) {
    PodVector<char> mended;
    while (true) {
        const simdutf::result valid = simdutf::validate_utf8_with_errors(text.data(), text.size());
        mended.append(text.substr(0, valid.count));
        if (valid.is_ok()) return mended;
        mended.append(std::string_view("\uFFFD"));
        text.remove_prefix(valid.count + 1);
    }
}

}  // namespace

void RowSpelling::write(const Chunk& chunk, size_t begin, size_t stop, std::string_view between,
                        PodVector<char>& out) const {
    Columns columns;
    for (const Cell& cell : cells) {
        ColumnPtr column = chunk[cell.column];
        for (const size_t element : cell.path) column = flatten(column)->children()[element];
        columns.push_back(std::move(column));
    }
    PodVector<char> bare;
    for (size_t row = begin; row < stop; ++row) {
        out.append(between);
        for (size_t i = 0; i < columns.size(); ++i) {
            appendPiece(cells[i].before, out);
            cells[i].writer.write(*columns[i], row, inJsonStrings ? bare : out);
            if (inJsonStrings) {
                writeJsonString(std::string_view(bare), out);
                bare.clear();
            }
        }
        appendPiece(end, out);
    }
}

std::string RowSpelling::text(const Chunk& chunk, size_t row) const {
    PodVector<char> out;
    write(chunk, row, row + 1, {}, out);
    return {out.begin(), out.end()};
}

Buffer RowWriter::render(const Chunk& chunk) const {
    // The first rows show how much room the others need, which saves growing the buffer several times.
    const size_t sample = std::min<size_t>(chunk.rows(), 64);
    PodVector<char> out;
    layout_.row.write(chunk, 0, sample, layout_.betweenRows, out);
    if (sample < chunk.rows()) {
        out.reserve(std::min<size_t>(out.size() * chunk.rows() / sample * 9 / 8, 16 << 20));
        layout_.row.write(chunk, sample, chunk.rows(), layout_.betweenRows, out);
    }
    return layout_.onlyUtf8 && !simdutf::validate_utf8(out.data(), out.size()) ? mendUtf8(std::string_view(out))
                                                                               : std::move(out);
}

void RowWriter::writeRendered(std::string_view bytes, size_t rows) {
    if (rows == 0) return;
    put(rowsWritten_ == 0 ? bytes.substr(layout_.betweenRows.size()) : bytes);
    rowsWritten_ += rows;
}

void RowWriter::writeTotals(const Chunk& totals) {
    if (layout_.showsTotals) putApart(totals);
}

void RowWriter::writeExtremes(const Chunk& extremes) {
    if (layout_.showsExtremes) putApart(extremes);
}

void RowWriter::finish() {
    put(layout_.suffix);
    sink_->finish();
}

void RowWriter::put(std::string_view bytes) {
    if (!layout_.prefix.empty()) sink_->write(std::exchange(layout_.prefix, {}));
    if (!bytes.empty()) sink_->write(bytes);
}

void RowWriter::putApart(const Chunk& chunk) {
    put("\n");
    put(render(chunk).view());
}

WriterFactory writeRows(std::function<RowLayout(const Header&, const Settings&)> layoutOf) {
    return [layoutOf = std::move(layoutOf)](ByteSinkPtr sink, const Header& header, const Settings& settings,
                                            bool /*appending*/) {
        return std::make_unique<RowWriter>(std::move(sink), layoutOf(header, settings));
    };
}

std::string headerText(const Header& header, HeaderLines lines, TextStyle style, std::string_view open,
                       std::string_view separator, std::string_view close) {
    std::string text;
    for (size_t line = 0; line < std::to_underlying(lines); ++line) {
        for (const Field& field : header) {
            text += &field == header.data() ? open : separator;
            text += spell(line == 0 ? field.name : field.type.name(), style);
        }
        text += close;
    }
    return text;
}

std::string spell(std::string_view name, TextStyle style) { return valueText(Value(name), TypeId::String, style); }

}  // namespace millrace
