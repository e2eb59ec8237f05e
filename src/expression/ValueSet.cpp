#include "expression/ValueSet.h"

#include <mutex>

#include <hwy/contrib/sort/vqsort.h>

#include "base/Error.h"
#include "base/MemoryPressure.h"
#include "base/Stretches.h"
#include "base/Vectorize.h"
#include "columns/Accumulator.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/IntegerKeys.h"
#include "columns/hash/KeyFolder.h"
#include "columns/hash/KeyIndex.h"
#include "columns/hash/KeyPacker.h"
#include "columns/hash/NullKeys.h"
#include "columns/spill/SpilledKeySet.h"

namespace millrace {
namespace {

constexpr size_t kFewValues = 6;

PodVector<UInt8> equalsAny(const Column& words, const Column& few) {
    PodVector<UInt8> flags(words.size(), 0);
    dispatchWord(words.width(), [&]<class T>() {
        for (const T wanted : few.values<T>()) {
            vectorized([wanted, values = words.values<T>(), out = flags.data()] {
                for (size_t row = 0; row < values.size(); ++row) out[row] |= values[row] == wanted;
            });
        }
    });
    return flags;
}

ColumnPtr sortDistinct(const ColumnPtr& values, const DataType& type) {
    if (holdsWords(*values) && isInteger(type.physical())) {
        PodVector<UInt64> words = orderedWords(*values, type);
        hwy::VQSort(words.data(), words.size(), hwy::SortAscending());
        words.resize(std::ranges::unique(words).begin() - words.begin());
        ColumnBuilder sorted(type);
        dispatchWord(type.width(), [&]<class T>() {
            const T sign = isSignedInteger(type.physical()) ? std::numeric_limits<T>::min() : 0;
            for (const UInt64 word : words) sorted.push<T>(static_cast<T>(word) ^ sign);
        });
        return sorted.finish();
    }
    const auto compare = [&](UInt32 left, UInt32 right) { return compareCells(*values, left, *values, right, type); };
    PodVector<UInt32> rows = consecutive(values->size());
    std::ranges::sort(rows, [&](UInt32 left, UInt32 right) { return compare(left, right) < 0; });
    const auto repeats =
        std::ranges::unique(rows, [&](UInt32 left, UInt32 right) { return compare(left, right) == 0; });
    return take(values, Rows(rows.begin(), repeats.begin()));
}

DataTypes storedTypes(DataTypes types, bool nullsMatch) {
    for (DataType& type : types) type = type.nullable(nullsMatch);
    return types;
}

/// Packed keys that are not yet in the index, with their strings.
struct Piece {
    PodVector<UInt64> keys;
    TextStore texts;
};

/// What it takes to add keys to an index one chunk after another.
struct Intake {
    explicit Intake(const KeyLayout& layout) : packer(layout) {}

    void add(const Columns& keys, size_t rows, KeyIndex& index) {
        const size_t before = index.size();
        folder.assign(keys, rows, [&](const Columns& some, size_t count, UInt32* ids) {
            index.insert(packer.pack(some, count), count, ids);
            packer.keepTexts(index.keysFrom(before), texts);
        });
    }

    KeyPacker packer;
    KeyFolder folder;
    TextStore texts;
};

}  // namespace

struct ValueSet::Contents {
    Contents(DataTypes columnTypes, bool nullIsValue)
        : types(std::move(columnTypes)),
          nullsMatch(nullIsValue),
          layout(storedTypes(types, nullsMatch)),
          index(layout.shape()),
          sorted(types.size()) {}

    /// Unless NULLs match, takes them out of the columns and flags their rows.
    PodVector<UInt8> setNullsAside(Columns& columns) const {
        PodVector<UInt8> anyNull;
        if (nullsMatch) return anyNull;
        for (ColumnPtr& column : columns) stripNulls(column, anyNull);
        return anyNull;
    }

    PodVector<UInt8> lookUp(const Columns& columns, size_t rows) const {
        if (onDisk) return onDisk->contains(columns, rows);
        if (few) return equalsAny(*flatten(columns[0]), *few);
        if (dense) return dense->contains(*flatten(columns[0]));
        PodVector<UInt32> ids(rows);
        KeyPacker packer(layout);
        index.find(packer.pack(columns, rows), rows, ids.data());
        PodVector<UInt8> flags(rows);
        std::ranges::transform(ids, flags.begin(), [](UInt32 id) { return id != KeyIndex::kAbsent; });
        return flags;
    }

    /// Returns how many rows are left.
    size_t dropUnmatchable(Columns& keys, size_t rows) const {
        const PodVector<UInt8> anyNull = setNullsAside(keys);
        if (anyNull.empty()) return rows;
        const PodVector<UInt32> whole = positionsOf(anyNull, false);
        keys = select(std::move(keys), whole);
        return whole.size();
    }

    size_t byteSize() const { return index.byteSize() + (intake ? intake->texts.byteSize() : 0) + bytesInPieces; }

    /// Adds the rows to the set on disk if there is one, and otherwise calls `addInMemory`.
    void add(const Columns& keys, size_t rows, const std::function<void()>& addInMemory) {
        const auto change = [&]() -> size_t {
            if (!onDisk && spillable && !hasRoomToDouble(byteSize())) spill();
            if (onDisk) {
                onDisk->insert(keys, rows);
                return 0;
            }
            addInMemory();
            return byteSize();
        };
        const std::scoped_lock lock(mutex);
        // A plan that runs again, as a recursive one does, finds its sets already made.
        if (isFinished) return;
        if (spillable) return spillable->update(change);
        change();
    }

    void spill() {
        onDisk = std::make_unique<SpilledKeySet>("IN", storedTypes(types, nullsMatch));
        const auto write = [this](std::span<const UInt64> keys) {
            for (size_t first = 0, total = keys.size() / layout.shape().words; first < total; first += kChunkRows) {
                const size_t rows = std::min(kChunkRows, total - first);
                onDisk->insert(layout.unpack(keys.data(), consecutive(rows, first)), rows);
            }
        };
        for (; !pieces.empty(); pieces.pop_back()) write(pieces.back().keys);
        rowsInPieces = bytesInPieces = 0;
        write(index.keysFrom(0));
        index = KeyIndex(layout.shape());
        intake.reset();
    }

    /// Decides where a set that may spill is to stay.
    void settle() {
        constexpr size_t kIndexBytesPerRow = 32;
        spillable->pin();
        // Index analysis sorts a copy.
        const size_t more = byteSize() + (kIndexBytesPerRow * rowsInPieces);
        if (!onDisk) grant = MemoryGrant::request(SpillKind::Join, byteSize(), more);
        if (!onDisk && !grant) spill();
        if (onDisk) onDisk->finish(threads);
    }

    /// Of the index and then the pieces, which are left only their strings.
    PodVector<UInt64> gatherKeys() {
        const std::span<const UInt64> indexed = index.keysFrom(0);
        std::vector<size_t> starts{indexed.size()};
        for (const Piece& piece : pieces) starts.push_back(starts.back() + piece.keys.size());
        PodVector<UInt64> keys(starts.back());
        std::ranges::copy(indexed, keys.data());
        parallelFor(pieces.size(), threads,
                    [&](size_t i) { std::ranges::copy(std::exchange(pieces[i].keys, {}), keys.data() + starts[i]); });
        return keys;
    }

    void finishInMemory() {
        if (rowsInPieces <= kStretchRows) threads = 1;
        if (!pieces.empty()) index.adopt(gatherKeys(), threads);
        if (!nullsMatch && types.size() == 1 && types[0].width() != 0) {
            const ColumnPtr values = columns().front();
            if (holdsWords(*values) && index.size() <= kFewValues) {
                few = values;
            } else {
                dense = DenseKeys::of(*values, threads);
            }
        }
        if (pieces.empty() || few || dense) return;
        forEachStretch(index.size(), threads, [this](size_t first, size_t count) {
            index.link(first, count, PodVector<UInt32>(count).data());
        });
    }

    Columns columns() const { return layout.unpack(index.keys(), consecutive(index.size())); }

    DataTypes types;
    bool nullsMatch;
    KeyLayout layout;
    std::mutex mutex;
    /// Of insert().
    std::optional<Intake> intake;
    /// Of insertDistinct().
    std::vector<Piece> pieces;
    size_t rowsInPieces = 0;
    size_t bytesInPieces = 0;

    std::atomic<bool> isFinished = false;
    KeyIndex index;
    /// Quicker forms of a set of words.
    ColumnPtr few;
    std::optional<DenseKeys> dense;
    Columns sorted;

    size_t threads = 1;
    std::unique_ptr<SpilledKeySet> onDisk;
    std::optional<MemoryGrant> grant;
    std::unique_ptr<Spillable> spillable;
};

ValueSet::ValueSet(DataTypes types, bool nullsMatch)
    : contents_(std::make_unique<Contents>(std::move(types), nullsMatch)) {}

ValueSet::~ValueSet() = default;

const DataTypes& ValueSet::types() const { return contents_->types; }
bool ValueSet::nullsMatch() const { return contents_->nullsMatch; }
bool ValueSet::isListable() const { return contents_->isFinished && !contents_->onDisk; }
size_t ValueSet::size() const { return contents_->index.size(); }
Columns ValueSet::columns() const { return contents_->columns(); }

void ValueSet::allowSpilling(size_t threads) {
    Contents& set = *contents_;
    if (set.spillable) return;
    set.threads = threads;
    set.spillable = std::make_unique<Spillable>(SpillKind::Join, [&set] { set.spill(); });
}

void ValueSet::insert(Columns columns, size_t rows) {
    Contents& set = *contents_;
    rows = set.dropUnmatchable(columns, rows);
    set.add(columns, rows, [&] {
        Intake& intake = set.intake ? *set.intake : set.intake.emplace(set.layout);
        intake.add(columns, rows, set.index);
    });
}

void ValueSet::insertDistinct(Columns columns, size_t rows) {
    Contents& set = *contents_;
    rows = set.dropUnmatchable(columns, rows);
    if (rows == 0) return;
    KeyPacker packer(set.layout);
    Piece piece;
    piece.keys.append({packer.pack(columns, rows), rows * set.layout.shape().words});
    packer.keepTexts(piece.keys, piece.texts);
    set.add(columns, rows, [&] {
        set.rowsInPieces += rows;
        set.bytesInPieces += piece.keys.sizeInBytes() + piece.texts.byteSize();
        set.pieces.push_back(std::move(piece));
    });
}

void ValueSet::finish() {
    Contents& set = *contents_;
    const std::scoped_lock lock(set.mutex);
    if (set.isFinished) return;
    if (set.spillable) set.settle();
    if (!set.onDisk) set.finishInMemory();
    set.isFinished = true;
}

PodVector<UInt8> ValueSet::contains(const Columns& columns, size_t rows, bool negated) const {
    if (!contents_->isFinished) fail(ErrorCode::LOGICAL_ERROR, "The set of an IN was read before its subquery had run");
    Columns keys = columns;
    const PodVector<UInt8> anyNull = contents_->setNullsAside(keys);
    PodVector<UInt8> flags = contents_->lookUp(keys, rows);
    std::ranges::transform(anyNull, flags, flags.begin(), [](UInt8 isNull, UInt8 found) { return found & ~isNull; });
    if (negated) {
        for (UInt8& flag : flags) flag ^= 1;
    }
    return flags;
}

ColumnPtr ValueSet::sortedValues(size_t column) const {
    const std::scoped_lock lock(contents_->mutex);
    ColumnPtr& sorted = contents_->sorted[column];
    if (sorted) return sorted;
    ColumnPtr values = columns()[column];
    if (values->isNullable()) values = take(values->inner(), positionsOf(values->nulls(), false));
    sorted = sortDistinct(values, types()[column].bare());
    return sorted;
}

}  // namespace millrace
