#include "columns/FlatSize.h"

#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

/// Of consecutive rows of a flat column.
size_t bytesOfRows(const Column& column, size_t begin, size_t end) {
    using enum Column::Layout;
    if (column.layout() == Fixed) return (end - begin) * column.width();
    size_t bytes = column.isNullable() ? end - begin : 0;
    if (column.layout() == String || column.layout() == Array) {
        bytes = (end - begin) * sizeof(UInt64);
        begin = column.offsets()[begin];
        end = column.offsets()[end];
    }
    if (column.layout() == String) return bytes + end - begin;
    for (const ColumnPtr& child : column.children()) bytes += bytesOfRows(*child, begin, end);
    return bytes;
}

}  // namespace

size_t flatByteSize(const Column& column) {
    constexpr size_t kSamples = 31;
    if (column.isFlat()) return column.byteSize();
    const size_t samples = std::min(column.size(), kSamples);
    size_t bytes = 0;
    for (size_t i = 0; i < samples; ++i) {
        const Column::Cell cell = column.cell(i * column.size() / samples);
        bytes += bytesOfRows(cell.column, cell.row, cell.row + 1);
    }
    return samples == 0 ? 0 : bytes * column.size() / samples;
}

size_t flatByteSize(const Chunk& chunk) {
    size_t bytes = 0;
    for (const ColumnPtr& column : chunk.columns()) bytes += flatByteSize(*column);
    return bytes;
}

std::vector<Chunk> cutByFlatSize(const Chunk& chunk, size_t mostBytes) {
    const size_t step = divideRoundingUp(chunk.rows(), (flatByteSize(chunk) / mostBytes) + 1);
    std::vector<Chunk> slices;
    for (size_t begin = 0; begin < chunk.rows(); begin += step) {
        const size_t count = std::min(step, chunk.rows() - begin);
        slices.emplace_back(slice(chunk.columns(), begin, count), count);
    }
    return slices;
}

}  // namespace millrace
