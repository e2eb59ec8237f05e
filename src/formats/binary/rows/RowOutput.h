#pragma once

#include "columns/BinaryForm.h"
#include "formats/FormatRegistry.h"
#include "formats/binary/rows/Binding.h"

namespace millrace {

/// Gives the values of a chunk to a format that encodes them. A `row` is one of the binding's own columns.
class RowSource {
public:
    RowSource(const RowMapping& mapping, const Chunk& chunk);

    size_t rows() const { return rows_; }
    const RowMapping& mapping() const { return mapping_; }

    /// Whether the one column that holds the value is NULL.
    bool isNull(const Binding& from, size_t row) const {
        const UInt8* nulls = parts_[from.place].nulls;
        return nulls != nullptr && from.places.size() == 1 && nulls[row] != 0;
    }
    bool isNullable(const Binding& from) const { return parts_[from.place].nulls != nullptr; }
    /// Fails if the value is NULL, for a field that has no way to say so.
    void requireValue(const Binding& from, size_t row) const {
        if (isNull(from, row)) refuseNull(from);
    }

    Int64 integer(const Binding& from, size_t row) const { return from.scalar->integer(values(from), row); }
    Int128 wide(const Binding& from, size_t row) const { return from.scalar->wide(values(from), row); }
    Float64 real(const Binding& from, size_t row) const { return from.scalar->real(values(from), row); }
    /// The view lasts until the next call.
    std::string_view bytes(const Binding& from, size_t row) { return from.scalar->bytes(values(from), row, scratch_); }
    /// The rows of a list's member.
    std::ranges::iota_view<size_t, size_t> elements(const Binding& list, size_t row) const {
        const UInt64* offsets = values(list).offsets().data() + row;
        return std::views::iota(size_t{offsets[0]}, size_t{offsets[1]});
    }

private:
    struct Part {
        const Column* values;
        const UInt8* nulls;
    };

    const Column& values(const Binding& from) const { return *parts_[from.place].values; }
    void addPart(const Column& column);
    void requireEqualSizes(const Binding& binding) const;
    [[noreturn]] void refuseNull(const Binding& from) const;

    const RowMapping& mapping_;
    Columns columns_;
    std::vector<Part> parts_;
    size_t rows_;
    PodVector<char> scratch_;
};

/// Appends the bytes of a chunk. Thread-safe.
using ChunkEncoder = std::function<void(const Chunk&, PodVector<char>&)>;

/// Writes `prefix`, and then what `encode` makes of each chunk.
std::unique_ptr<FormatWriter> makeEncodingWriter(ByteSinkPtr sink, ChunkEncoder encode, Buffer prefix = {});

/// For a format that encodes all the rows of a RowSource.
ChunkEncoder rowEncoder(RowMapping mapping, std::function<void(RowSource&, PodVector<char>&)> encode);

}  // namespace millrace
