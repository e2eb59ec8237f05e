#include "formats/text/RowWriter.h"

#include <simdutf.h>

#include "columns/ColumnOperations.h"
#include "columns/text/ValueText.h"

namespace millrace {
namespace {

/// The texts of so many rows stay in the cache until they are put together.
constexpr size_t kBatchRows = 512;

/// Both sides are padded. Most pieces are a few bytes, for which copyPadded() with its wider block and its call is
/// slower.
char* copyInBlocks(const char* from, size_t size, char* to) {
    constexpr size_t kShort = 16;
    std::memcpy(to, from, kShort);
    for (size_t at = kShort; at < size; at += kPadding) std::memcpy(to + at, from + at, kPadding);
    return to + size;
}

/// Puts rows together from the texts of each column and the fixed text around them.
class Weaver {
public:
    explicit Weaver(size_t rows) : rows_(rows) { fixed_.reserve(256); }

    void addFixed(std::string_view text) { fixed_.append(text); }

    void addValues(const ValueWriter::Texts& texts) {
        addFixed(texts.mark);
        const Column& strings = *held_.emplace_back(texts.strings);
        const Column& flat = strings.isCoded() ? *strings.dictionary() : strings;
        strands_.push_back({.fixedEnd = fixed_.size(),
                            .chars = flat.chars(),
                            .offsets = flat.offsets().data(),
                            .codes = strings.isCoded() ? strings.codes().data() : nullptr});
        addFixed(texts.mark);
        const std::span<const UInt64> offsets = flat.offsets();
        size_t bytes = strings.isCoded() ? 0 : offsets.back() - offsets.front();
        for (const UInt32 code : strings.isCoded() ? strings.codes() : Rows())
            bytes += offsets[code + 1] - offsets[code];
        valueBytes_ += bytes;
    }

    void weave(PodVector<char>& out, PodVector<UInt64>* ends) const {
        out.reserve(1);
        char* at = out.extend(valueBytes_ + (rows_ * fixed_.size()));
        const std::string_view fixed(fixed_);
        const std::span strands(strands_);
        for (size_t row = 0, rows = rows_; row < rows; ++row) {
            size_t copied = 0;
            for (const Strand strand : strands) {
                const UInt64* offsets = strand.offsets + (strand.codes != nullptr ? strand.codes[row] : row);
                const UInt64 start = offsets[0];
                const UInt64 size = offsets[1] - start;
                at = copyInBlocks(fixed.data() + copied, strand.fixedEnd - copied, at);
                at = copyInBlocks(strand.chars + start, size, at);
                copied = strand.fixedEnd;
            }
            at = copyInBlocks(fixed.data() + copied, fixed.size() - copied, at);
            if (ends != nullptr) ends->push_back(at - out.data());
        }
    }

private:
    struct Strand {
        /// Its values stand after so much of the fixed text.
        size_t fixedEnd;
        const char* chars;
        const UInt64* offsets;
        const UInt32* codes;
    };

    size_t rows_;
    PodVector<char> fixed_;
    std::vector<Strand> strands_;
    Columns held_;
    size_t valueBytes_ = 0;
};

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

void RowSpelling::write(const Chunk& chunk, size_t begin, size_t stop, std::string_view between, PodVector<char>& out,
                        PodVector<UInt64>* ends) const {
    Columns columns;
    for (const Cell& cell : cells) {
        ColumnPtr column = chunk[cell.column];
        for (const size_t element : cell.path) column = flatten(column)->children()[element];
        columns.push_back(std::move(column));
    }
    const size_t start = out.size();
    for (size_t first = begin; first < stop; first += kBatchRows) {
        const size_t rows = std::min(kBatchRows, stop - first);
        Weaver weaver(rows);
        weaver.addFixed(between);
        for (size_t i = 0; i < columns.size(); ++i) {
            weaver.addFixed(cells[i].before);
            const ValueWriter::Texts texts = cells[i].writer.writeMany(slice(columns[i], first, rows));
            weaver.addValues(asString ? asString->writeMany(texts.strings) : texts);
        }
        weaver.addFixed(end);
        weaver.weave(out, ends);
        // The first rows show how much room the others need, which saves growing the buffer several times.
        if (first == begin && rows < stop - begin)
            out.reserve(start + std::min<size_t>((out.size() - start) * (stop - begin) / rows * 9 / 8, 16 << 20));
    }
}

ColumnPtr RowSpelling::writeEach(const Chunk& chunk) const {
    PodVector<char> chars;
    PodVector<UInt64> offsets(1, 0);
    write(chunk, 0, chunk.rows(), {}, chars, &offsets);
    return Column::strings(std::move(offsets), std::move(chars));
}

std::string RowSpelling::text(const Chunk& chunk, size_t row) const {
    PodVector<char> out;
    write(chunk, row, row + 1, {}, out);
    return {out.begin(), out.end()};
}

Buffer RowWriter::render(const Chunk& chunk) const {
    PodVector<char> out;
    layout_.row.write(chunk, 0, chunk.rows(), layout_.betweenRows, out);
    return layout_.onlyUtf8 && !simdutf::validate_utf8(out.data(), out.size()) ? mendUtf8(std::string_view(out))
                                                                               : std::move(out);
}

void RowWriter::writeRendered(std::string_view bytes, size_t rows) {
    if (rows == 0) return;
    putAsItIs(rowsWritten_ == 0 ? bytes.substr(layout_.betweenRows.size()) : bytes);
    rowsWritten_ += rows;
}

void RowWriter::finish() {
    put(layout_.suffix);
    sink_->finish();
}

void RowWriter::put(std::string_view bytes) { putAsItIs(layout_.onlyUtf8 ? std::string_view(mendUtf8(bytes)) : bytes); }

void RowWriter::putAsItIs(std::string_view bytes) {
    if (!layout_.prefix.empty()) put(std::exchange(layout_.prefix, {}));
    if (!bytes.empty()) sink_->write(bytes);
}

void RowWriter::putApart(const Chunk& chunk) {
    if (!layout_.showsTotals) return;
    put("\n");
    put(render(chunk).view());
}

std::optional<RowSpelling> spellingOfLoneRow(const FormatWriter& writer) {
    if (typeid(writer) != typeid(RowWriter)) return std::nullopt;
    const RowLayout& layout = dynamic_cast<const RowWriter&>(writer).layout_;
    if (layout.onlyUtf8) return std::nullopt;
    RowSpelling row = layout.row;
    row.cells.front().before.insert(0, layout.prefix);
    row.end += layout.suffix;
    return row;
}

WriterFactory writeRows(std::function<RowLayout(const Header&, const Settings&)> layoutOf) {
    return [layoutOf = std::move(layoutOf)](ByteSinkPtr sink, const Header& header, const Settings& settings,
                                            bool /*appending*/) {
        return std::make_unique<RowWriter>(std::move(sink), layoutOf(header, settings));
    };
}

RowSpelling separatedRow(const Header& header, TextStyle style, const Settings& settings, const std::string& open,
                         const std::string& separator, const std::string& close) {
    const TextOptions options = FieldRules::of(style, settings).options;
    RowSpelling row{.end = close};
    for (const Field& field : header) {
        row.cells.push_back({.before = row.cells.empty() ? open : separator,
                             .writer = ValueWriter(field.type, style, options),
                             .column = row.cells.size()});
    }
    return row;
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
