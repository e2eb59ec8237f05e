#include "processors/join/Concatenation.h"

#include <numeric>

#include "base/ThreadPool.h"
#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

/// The bytes of the values of a Fixed or String column, in any encoding.
size_t valueBytes(const Column& column) {
    const Column& values = column.isFlat() ? column : *column.dictionary();
    if (values.layout() == Column::Layout::Fixed) return column.size() * values.width();
    if (column.isFlat()) return column.offsets().back() - column.offsets().front();
    if (column.isConstant()) return column.size() * values.bytesAt(0).size();
    const UInt64* offsets = values.offsets().data();
    size_t bytes = 0;
    for (const size_t code : column.codes()) bytes += offsets[code + 1] - offsets[code];
    return bytes;
}

}  // namespace

ColumnPtr concatenateInParallel(Columns pieces, size_t threads) {
    const Column& sample = pieces.front()->isFlat() ? *pieces.front() : *pieces.front()->dictionary();
    const bool isString = sample.layout() == Column::Layout::String;
    const size_t width = sample.width();
    if (pieces.size() == 1 || (!isString && sample.layout() != Column::Layout::Fixed)) return concatenate(pieces);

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
    // Each task has a long stretch, so that threads do not fault in the same pages.
    const size_t tasks = std::min(pieces.size(), 2 * threads);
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

}  // namespace millrace
