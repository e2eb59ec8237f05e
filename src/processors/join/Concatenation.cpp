#include "processors/join/Concatenation.h"

#include <numeric>

#include "base/ThreadPool.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/NullKeys.h"

namespace millrace {
namespace {

const Column* valuesOf(const Column& column) { return column.isFlat() ? &column : column.dictionary().get(); }

/// The bytes of the values of a Fixed or String column, in any encoding.
size_t valueBytes(const Column& column) {
    const Column& values = *valuesOf(column);
    if (values.layout() == Column::Layout::Fixed) return column.size() * values.width();
    if (column.isFlat()) return column.offsets().back() - column.offsets().front();
    if (column.isConstant()) return column.size() * values.bytesAt(0).size();
    const UInt64* offsets = values.offsets().data();
    size_t bytes = 0;
    for (const size_t code : column.codes()) bytes += offsets[code + 1] - offsets[code];
    return bytes;
}

/// Of Fixed or String columns.
ColumnPtr concatenatePlain(Columns pieces, size_t threads) {
    const bool isString = valuesOf(*pieces.front())->layout() == Column::Layout::String;
    const size_t width = valuesOf(*pieces.front())->width();
    std::vector<size_t> firstRows(pieces.size() + 1);
    std::vector<size_t> firstBytes(pieces.size() + 1);
    parallelFor(pieces.size(), isString ? threads : 1, [&](size_t i) {
        firstRows[i + 1] = pieces[i]->size();
        firstBytes[i + 1] = valueBytes(*pieces[i]);
    });
    std::inclusive_scan(firstRows.begin(), firstRows.end(), firstRows.begin());
    std::inclusive_scan(firstBytes.begin(), firstBytes.end(), firstBytes.begin());

    PodVector<char> bytes(firstBytes.back());
    PodVector<UInt64> offsets(isString ? firstRows.back() + 1 : 1);
    offsets[0] = 0;
    // Each task has about a huge page, so that threads seldom fault in the same ones.
    constexpr size_t kTaskBytes = 2 << 20;
    const size_t tasks = std::min(pieces.size(), 1 + ((bytes.size() + offsets.sizeInBytes()) / kTaskBytes));
    parallelFor(tasks, threads, [&](size_t task) {
        for (size_t i = pieces.size() * task / tasks; i < pieces.size() * (task + 1) / tasks; ++i) {
            const ColumnPtr piece = flatten(std::exchange(pieces[i], nullptr));
            const UInt64 start = isString ? piece->offsets().front() : 0;
            std::copy_n(piece->chars() + start, firstBytes[i + 1] - firstBytes[i], bytes.data() + firstBytes[i]);
            if (!isString) continue;
            std::ranges::transform(piece->offsets().subspan(1), offsets.data() + firstRows[i] + 1,
                                   [shift = firstBytes[i] - start](UInt64 end) { return end + shift; });
        }
    });
    return isString ? Column::strings(std::move(offsets), std::move(bytes)) : Column::fixed(std::move(bytes), width);
}

ColumnPtr concatenateColumn(Columns pieces, size_t threads) {
    const Column::Layout layout = valuesOf(*pieces.front())->layout();
    if (pieces.size() == 1) return flatten(pieces.front());
    if (layout == Column::Layout::Fixed || layout == Column::Layout::String) {
        return concatenatePlain(std::move(pieces), threads);
    }
    if (layout != Column::Layout::Nullable) return concatenate(pieces);

    std::vector<PodVector<UInt8>> nulls(pieces.size());
    parallelFor(pieces.size(), threads, [&](size_t i) {
        stripNulls(pieces[i], nulls[i]);
        nulls[i].resize(pieces[i]->size(), 0);
    });
    PodVector<UInt8> flags;
    for (const PodVector<UInt8>& ofPiece : nulls) flags.append(ofPiece);
    return Column::nullable(concatenateColumn(std::move(pieces), threads), std::move(flags));
}

}  // namespace

Columns concatenateInParallel(std::vector<Chunk> chunks, size_t threads) {
    std::vector<Columns> pieces(chunks.front().columns().size());
    size_t rows = 0;
    for (Chunk& chunk : chunks) {
        rows += chunk.rows();
        const Columns columns = chunk.takeColumns();
        for (size_t i = 0; i < columns.size(); ++i) pieces[i].push_back(columns[i]);
    }
    const size_t workers = rows > kChunkRows ? threads : 1;
    Columns columns(pieces.size());
    parallelFor(columns.size(), workers,
                [&](size_t i) { columns[i] = concatenateColumn(std::move(pieces[i]), workers); });
    return columns;
}

}  // namespace millrace
