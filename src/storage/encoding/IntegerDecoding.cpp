#include <array>

#include "base/Cancellation.h"
#include "base/Vectorize.h"
#include "columns/BinaryForm.h"
#include "storage/encoding/BitPacking.h"
#include "storage/encoding/EncodedIntegers.h"
#include "storage/encoding/RowMarks.h"

namespace millrace {
namespace {

constexpr size_t kTileRows = 4096;
/// With fewer than one row in this many wanted, finding each is quicker than decoding them all.
constexpr size_t kPickingGap = 12;
/// With more wanted rows than this for each unwanted one, they are copied in stretches.
constexpr size_t kRowsPerGap = 24;

/// Scratch space on the stack. Each encoding that a tile passes through may widen it by a group at either end.
struct TileBuffer {
    alignas(64) std::array<char, 2 * kTileRows * sizeof(UInt64)> bytes;

    char* data() { return bytes.data(); }
    template <class T>
    T* as() {
        return reinterpret_cast<T*>(bytes.data());
    }
};

size_t groupStart(size_t row) { return row / kPackingGroup * kPackingGroup; }

/// `out[i] = values[positions[i] - first]`
void gather(size_t width, const char* values, Rows positions, size_t first, char* out) {
    dispatchWord(width, [=]<class T>() {
#pragma unroll 4
        for (size_t i = 0; i < positions.size(); ++i) {
            reinterpret_cast<T*>(out)[i] = reinterpret_cast<const T*>(values)[positions[i] - first];
        }
    });
}

/// gather() for ascending positions with few gaps, which copies whole stretches.
void gatherNearlyAll(size_t width, const char* values, Rows positions, size_t first, char* out) {
    constexpr size_t kStretch = 8;
    dispatchWord(width, [=]<class T>() {
        // Each step copies a stretch as if it had no gap, and keeps it up to the first gap that it does have.
        for (size_t done = 0; done < positions.size();) {
            const size_t from = positions[done];
            std::memcpy(out + (done * sizeof(T)), values + ((from - first) * sizeof(T)), kStretch * sizeof(T));
            if (done + kStretch <= positions.size() && positions[done + kStretch - 1] == from + kStretch - 1) {
                done += kStretch;
                continue;
            }
            const size_t start = done++;
            while (done < positions.size() && positions[done] == from + (done - start)) ++done;
        }
    });
}

void fill(size_t width, UInt64 value, size_t count, char* out) {
    dispatchWord(width, [=]<class T>() { std::fill_n(reinterpret_cast<T*>(out), count, static_cast<T>(value)); });
}

using TileWriter = std::function<void(size_t begin, size_t count, char* out)>;

/// The values of `width` bytes that `writeTile` gives for the rows.
Buffer collectTiles(const RowSelection& rows, size_t width, const TileWriter& writeTile) {
    if (rows.count == 0) return {};
    const size_t end = rows.end();
    if (rows.isRange()) {
        const size_t first = groupStart(rows.begin);
        PodVector<char> out((groupStart(end + kPackingGroup - 1) - first) * width);
        for (size_t begin = first; begin < end; begin += kTileRows) {
            writeTile(begin, std::min(kTileRows, end - begin), out.data() + ((begin - first) * width));
        }
        return Buffer(std::move(out)).slice((rows.begin - first) * width, rows.count * width);
    }
    PodVector<char> out(rows.count * width);
    TileBuffer tile;
    for (size_t done = 0; done < rows.count;) {
        const Rows rest = rows.listed().subspan(done);
        const size_t begin = groupStart(rest.front());
        const Rows inTile = rest.first(std::ranges::lower_bound(rest, begin + kTileRows) - rest.begin());
        const size_t count = inTile.back() + 1 - begin;
        writeTile(begin, count, tile.data());
        const bool hasFewGaps = (inTile.back() + 1 - inTile.front() - inTile.size()) * kRowsPerGap < inTile.size();
        (hasFewGaps ? gatherNearlyAll : gather)(width, tile.data(), inTile, begin, out.data() + (done * width));
        done += inTile.size();
    }
    return out;
}

bool isScattered(const RowSelection& rows) {
    return !rows.isRange() && rows.count * kPickingGap < rows.end() - rows.begin;
}

/// Takes the pieces of one sequence from a block's head.
struct SequenceParser {
    /// The most that the encoder makes. A TileBuffer has room for what so many levels add to a tile.
    static constexpr size_t kMostDepth = 5;

    Buffer array(size_t bytes) {
        in.readBytes((head.data() - in.rest().data()) & (kArrayAlignment - 1));
        return head.slice(in.readBytes(bytes).data() - head.data(), bytes);
    }
    EncodedIntegersPtr sequence(size_t width, size_t leastSize, size_t mostSize);
    EncodedIntegersPtr sequence(size_t width, size_t size) { return sequence(width, size, size); }
    EncodedIntegersPtr sequenceBelow(size_t width, size_t size, UInt64 limit) {
        EncodedIntegersPtr values = sequence(width, size);
        if (size != 0 && !values->isBelow(limit)) failMalformed("a code, a flag or a length is too large");
        return values;
    }

    ByteReader& in;
    const Buffer& head;
    /// The sequences that hold this one.
    size_t depth = 0;
};

class Plain final : public EncodedIntegers {
public:
    Plain(size_t size, size_t width, SequenceParser& parser)
        : EncodedIntegers(size, width), values_(parser.array(size * width)) {}

    Buffer values(const RowSelection& rows) const override {
        if (rows.isRange()) return values_.slice(rows.begin * width(), rows.count * width());
        PodVector<char> out(rows.count * width());
        pick(rows.listed(), out.data());
        return out;
    }
    void decodeTile(size_t begin, size_t count, char* out) const override {
        std::memcpy(out, values_.data() + (begin * width()), count * width());
    }
    void pick(Rows positions, char* out) const override { gather(width(), values_.data(), positions, 0, out); }

private:
    Buffer values_;
};

class Constant final : public EncodedIntegers {
public:
    Constant(size_t size, size_t width, ByteReader& in) : EncodedIntegers(size, width), value_(in.readVarint()) {}

    bool isUniform(const RowSelection& /*rows*/) const override { return true; }
    bool isBelow(UInt64 limit) const override { return at(0) < limit; }
    void decodeTile(size_t /*begin*/, size_t count, char* out) const override { fill(width(), value_, count, out); }
    void pick(Rows positions, char* out) const override { fill(width(), value_, positions.size(), out); }

private:
    UInt64 value_;
};

class Packed final : public EncodedIntegers {
public:
    Packed(size_t size, size_t width, SequenceParser& parser)
        : EncodedIntegers(size, width),
          packing_{.width = width, .bits = parser.in.read<UInt8>(), .base = parser.in.readVarint()},
          packed_(parser.array(packing_.bytesFor(size))) {
        if (packing_.bits == 0 || packing_.bits >= 8 * width) failMalformed("packed integers have a bad width");
    }

    bool isBelow(UInt64 limit) const override {
        const bool cannotReach = packing_.base < limit && UInt64{1} << packing_.bits <= limit - packing_.base;
        return cannotReach || EncodedIntegers::isBelow(limit);
    }
    void decodeTile(size_t begin, size_t count, char* out) const override {
        unpackBits(packing_, packed_.data() + packing_.bytesFor(begin), divideRoundingUp(count, kPackingGroup), out);
    }
    void pick(Rows positions, char* out) const override {
        unpackBitsAt(packing_, packed_.data(), positions.data(), positions.size(), out);
    }

private:
    Packing packing_;
    Buffer packed_;
};

class Deltas final : public EncodedIntegers {
public:
    Deltas(size_t size, size_t width, SequenceParser& parser)
        : EncodedIntegers(size, width),
          anchors_(parser.sequence(width, divideRoundingUp(size, kDeltaStride))->allValues()),
          steps_(parser.sequence(width, size)) {}

    void decodeTile(size_t begin, size_t count, char* out) const override {
        steps_->decodeTile(begin, count, out);
        dispatchWord(width(), [&]<class T>() {
            T* values = reinterpret_cast<T*>(out);
            T value = anchors_.as<T>()[begin / kDeltaStride];
#pragma unroll 4
            for (size_t i = 0; i < count; ++i) value += std::exchange(values[i], value);
        });
    }
    void pick(Rows positions, char* out) const override {
        TileBuffer tile;
        size_t decoded = size();
        for (size_t i = 0; i < positions.size(); ++i) {
            const size_t begin = groupStart(positions[i]);
            if (std::exchange(decoded, begin) != begin) {
                decodeTile(begin, std::min(kPackingGroup, size() - begin), tile.data());
            }
            gather(width(), tile.data(), positions.subspan(i, 1), begin, out + (i * width()));
        }
    }
    size_t extraBytes() const override { return anchors_.size() + steps_->extraBytes(); }

private:
    Buffer anchors_;
    /// From each value to the next.
    EncodedIntegersPtr steps_;
};

class Dictionary final : public EncodedIntegers {
public:
    Dictionary(size_t size, size_t width, SequenceParser& parser)
        : EncodedIntegers(size, width),
          dictionary_(parser.sequence(width, 1, size)->allValues()),
          codes_(parser.sequenceBelow(sizeof(UInt32), size, dictionary_.size() / width)) {}

    void decodeTile(size_t begin, size_t count, char* out) const override {
        TileBuffer codes;
        codes_->decodeTile(begin, count, codes.data());
        gather(width(), dictionary_.data(), {codes.as<UInt32>(), count}, 0, out);
    }
    void pick(Rows positions, char* out) const override {
        TileBuffer codes;
        codes_->pick(positions, codes.data());
        gather(width(), dictionary_.data(), {codes.as<UInt32>(), positions.size()}, 0, out);
    }

    size_t entryCount() const override { return dictionary_.size() / width(); }
    ColumnPtr entries() const override { return Column::fixed(dictionary_, width()); }
    Buffer spread(Flags entryFlags, const RowSelection& rows) const override {
        return codes_->lookUp(entryFlags, rows);
    }
    size_t extraBytes() const override { return dictionary_.size() + codes_->extraBytes(); }

private:
    Buffer dictionary_;
    EncodedIntegersPtr codes_;
};

/// Runs, or a sparse column.
class Marked final : public EncodedIntegers {
public:
    Marked(size_t size, size_t width, RowMarks::Gaps gaps, SequenceParser& parser)
        : EncodedIntegers(size, width),
          marks_(parseMarks(size, parser), gaps),
          entries_(parser.sequence(width, size_t{marks_.marksThrough(size - 1)} + 1)),
          firstEntry_(gaps == RowMarks::Gaps::FirstEntry ? entries_->at(0) : 0) {}

    bool isUniform(const RowSelection& rows) const override {
        const UInt32 last = marks_.marksThrough(rows.end() - 1);
        return marks_.marksThrough(rows.begin) == last &&
               (marks_.gaps() == RowMarks::Gaps::Repeat || marks_.entryOf(rows.begin) == 0);
    }
    bool isBelow(UInt64 limit) const override { return entries_->isBelow(limit); }
    void decodeTile(size_t begin, size_t count, char* out) const override {
        const EntrySpan span = entriesOf(begin, count);
        TileBuffer entries;
        entries_->decodeTile(span.begin, span.count, entries.data());
        marks_.expand(begin, count, width(), entries.data() + (span.skipped * width()), firstEntry_, out);
    }
    void lookUpTile(size_t begin, size_t count, const UInt8* table, char* out) const override {
        const EntrySpan span = entriesOf(begin, count);
        TileBuffer flags;
        entries_->lookUpTile(span.begin, span.count, table, flags.data());
        marks_.expand(begin, count, 1, flags.data() + span.skipped, table[firstEntry_], out);
    }
    void pick(Rows positions, char* out) const override {
        TileBuffer entries;
        std::ranges::transform(positions, entries.as<UInt32>(), [&](UInt32 row) { return marks_.entryOf(row); });
        entries_->pick({entries.as<UInt32>(), positions.size()}, out);
    }

    size_t entryCount() const override { return entries_->size(); }
    ColumnPtr entries() const override { return Column::fixed(entries_->allValues(), width()); }
    Buffer spread(Flags entryFlags, const RowSelection& rows) const override {
        return collectTiles(rows, 1, [&](size_t begin, size_t count, char* out) {
            const UInt8* flags = entryFlags.data() + marks_.marksBefore(begin);
            marks_.expand(begin, count, 1, reinterpret_cast<const char*>(flags), entryFlags[0], out);
        });
    }
    size_t extraBytes() const override { return marks_.byteSize() + entries_->extraBytes(); }

private:
    /// A tile of entries, of which the first `skipped` are there only so that it starts a group.
    struct EntrySpan {
        size_t begin;
        size_t count;
        size_t skipped;
    };

    EntrySpan entriesOf(size_t begin, size_t count) const {
        const size_t first = marks_.marksBefore(begin);
        const size_t start = groupStart(first);
        return {.begin = start, .count = marks_.marksThrough(begin + count - 1) + 1 - start, .skipped = first - start};
    }

    static Buffer parseMarks(size_t rows, SequenceParser& parser) {
        const size_t wordCount = divideRoundingUp(rows, RowMarks::kWordRows);
        const bool isList = parser.in.read<UInt8>() != 0;
        if (!isList) {
            Buffer words = parser.array(wordCount * sizeof(UInt64));
            const UInt64 fromLastRow = words.as<UInt64>().back() >> ((rows - 1) % RowMarks::kWordRows);
            if (fromLastRow > 1) failMalformed("a mark lies past the last row");
            return words;
        }
        PodVector<UInt64> words(wordCount, 0);
        const Buffer marked = parser.sequence(sizeof(UInt32), 0, rows)->allValues();
        for (const UInt32 row : marked.as<UInt32>()) {
            if (row >= rows) failMalformed("a mark lies past the last row");
            words[row / RowMarks::kWordRows] |= UInt64{1} << (row % RowMarks::kWordRows);
        }
        return words;
    }

    RowMarks marks_;
    EncodedIntegersPtr entries_;
    UInt64 firstEntry_;
};

EncodedIntegersPtr SequenceParser::sequence(size_t width, size_t leastSize, size_t mostSize) {
    const auto encoding = in.read<IntegerEncoding>();
    const size_t size = in.readVarint();
    if (size < leastSize || size > mostSize || (size == 0 && encoding != IntegerEncoding::Plain))
        failMalformed("a sequence has the wrong length");
    if (depth == kMostDepth) failMalformed("sequences nest too deeply");
    SequenceParser inner{.in = in, .head = head, .depth = depth + 1};
    switch (encoding) {
        case IntegerEncoding::Plain: return std::make_unique<Plain>(size, width, inner);
        case IntegerEncoding::Constant: return std::make_unique<Constant>(size, width, in);
        case IntegerEncoding::Packed: return std::make_unique<Packed>(size, width, inner);
        case IntegerEncoding::Deltas: return std::make_unique<Deltas>(size, width, inner);
        case IntegerEncoding::Dictionary: return std::make_unique<Dictionary>(size, width, inner);
        case IntegerEncoding::Runs: return std::make_unique<Marked>(size, width, RowMarks::Gaps::Repeat, inner);
        case IntegerEncoding::Sparse: return std::make_unique<Marked>(size, width, RowMarks::Gaps::FirstEntry, inner);
    }
    failMalformed("integers have an unknown encoding");
}

}  // namespace

EncodedIntegersPtr EncodedIntegers::parse(ByteReader& in, const Buffer& head, size_t width, size_t size) {
    return SequenceParser{.in = in, .head = head}.sequence(width, size);
}

EncodedIntegersPtr EncodedIntegers::parseUpTo(ByteReader& in, const Buffer& head, size_t width, size_t mostSize) {
    return SequenceParser{.in = in, .head = head}.sequence(width, 0, mostSize);
}

EncodedIntegersPtr EncodedIntegers::parseBelow(ByteReader& in, const Buffer& head, size_t width, size_t size,
                                               UInt64 limit) {
    return SequenceParser{.in = in, .head = head}.sequenceBelow(width, size, limit);
}

bool EncodedIntegers::isBelow(UInt64 limit) const {
    TileBuffer tile;
    for (size_t begin = 0; begin < size_; begin += kTileRows) {
        checkCancelled();
        const size_t count = std::min(kTileRows, size_ - begin);
        decodeTile(begin, count, tile.data());
        const UInt64 greatest = dispatchWord(width_, [&]<class T>() -> UInt64 {
            return vectorized([values = tile.as<T>(), count] {
                T most = 0;
                for (size_t i = 0; i < count; ++i) most = std::max(most, values[i]);
                return most;
            });
        });
        if (greatest >= limit) return false;
    }
    return true;
}

ColumnPtr EncodedIntegers::decode(const RowSelection& rows) const {
    if (rows.count < 2 || !isUniform(rows)) return Column::fixed(values(rows), width_);
    return Column::constant(Column::fixed(values(RowSelection::range(rows.begin, 1)), width_), rows.count);
}

Buffer EncodedIntegers::values(const RowSelection& rows) const {
    if (rows.count != 1 && !isScattered(rows)) {
        return collectTiles(rows, width_,
                            [&](size_t begin, size_t count, char* out) { decodeTile(begin, count, out); });
    }
    const auto first = static_cast<UInt32>(rows.begin);
    const Rows positions = rows.isRange() ? Rows(&first, 1) : rows.listed();
    PodVector<char> out(rows.count * width_);
    for (size_t done = 0; done < rows.count; done += kTileRows) {
        pick(positions.subspan(done, std::min(kTileRows, rows.count - done)), out.data() + (done * width_));
    }
    return out;
}

UInt64 EncodedIntegers::at(size_t row) const {
    const auto position = static_cast<UInt32>(row);
    UInt64 value = 0;
    pick({&position, 1}, reinterpret_cast<char*>(&value));
    return value;
}

Buffer EncodedIntegers::lookUp(Flags table, const RowSelection& rows) const {
    if (!isScattered(rows)) {
        return collectTiles(
            rows, 1, [&](size_t begin, size_t count, char* out) { lookUpTile(begin, count, table.data(), out); });
    }
    PodVector<char> flags(rows.count);
    gather(1, reinterpret_cast<const char*>(table.data()), values(rows).as<UInt32>(), 0, flags.data());
    return flags;
}

void EncodedIntegers::lookUpTile(size_t begin, size_t count, const UInt8* table, char* out) const {
    TileBuffer codes;
    decodeTile(begin, count, codes.data());
    gather(1, reinterpret_cast<const char*>(table), {codes.as<UInt32>(), count}, 0, out);
}

}  // namespace millrace
