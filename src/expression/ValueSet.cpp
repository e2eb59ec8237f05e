#include "expression/ValueSet.h"

#include <mutex>

#include <hwy/contrib/sort/vqsort.h>

#include "base/Error.h"
#include "base/MemoryPressure.h"
#include "base/Vectorize.h"
#include "columns/Accumulator.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/IntegerKeys.h"
#include "columns/hash/KeyTable.h"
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

}  // namespace

struct ValueSet::Contents {
    Contents(DataTypes columnTypes, bool nullIsValue)
        : types(std::move(columnTypes)),
          nullsMatch(nullIsValue),
          table(storedTypes(types, nullsMatch)),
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
        PodVector<UInt8> flags(rows);
        std::ranges::transform(table.find(columns, rows), flags.begin(),
                               [](UInt32 id) { return id != KeyTable::kAbsent; });
        return flags;
    }

    /// Returns the bytes that a spill would free.
    size_t add(const Columns& keys, size_t rows) {
        if (!onDisk && spillable && !hasRoomToDouble(table.byteSize())) spill();
        if (onDisk) {
            onDisk->insert(keys, rows);
            return 0;
        }
        table.insert(keys, rows);
        return table.byteSize();
    }

    void spill() {
        onDisk = std::make_unique<SpilledKeySet>("IN", storedTypes(types, nullsMatch));
        for (size_t first = 0; first < table.size(); first += kChunkRows) {
            const size_t rows = std::min(kChunkRows, table.size() - first);
            onDisk->insert(table.keys(consecutive(rows, first)), rows);
        }
        table = KeyTable(storedTypes(types, nullsMatch));
    }

    /// Decides where a set that may spill is to stay.
    void settle() {
        spillable->pin();
        // Index analysis sorts a copy.
        if (!onDisk) grant = MemoryGrant::request(SpillKind::Join, table.byteSize(), table.byteSize());
        if (!onDisk && !grant) spill();
        if (onDisk) onDisk->finish(threads);
    }

    DataTypes types;
    bool nullsMatch;
    std::mutex mutex;
    KeyTable table;
    std::atomic<bool> isFinished = false;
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
size_t ValueSet::size() const { return contents_->table.size(); }
Columns ValueSet::columns() const { return contents_->table.allKeys(); }

void ValueSet::allowSpilling(size_t threads) {
    Contents& set = *contents_;
    if (set.spillable) return;
    set.threads = threads;
    set.spillable = std::make_unique<Spillable>(SpillKind::Join, [&set] { set.spill(); });
}

void ValueSet::insert(const Columns& columns, size_t rows) {
    Columns keys = columns;
    if (const PodVector<UInt8> anyNull = contents_->setNullsAside(keys); !anyNull.empty()) {
        const PodVector<UInt32> whole = positionsOf(anyNull, false);
        keys = select(std::move(keys), whole);
        rows = whole.size();
    }
    Contents& set = *contents_;
    const std::scoped_lock lock(set.mutex);
    // A plan that runs again, as a recursive one does, finds its sets already made.
    if (set.isFinished) return;
    if (set.spillable) return set.spillable->update([&] { return set.add(keys, rows); });
    set.add(keys, rows);
}

void ValueSet::finish() {
    Contents& set = *contents_;
    const std::scoped_lock lock(set.mutex);
    if (set.isFinished) return;
    if (set.spillable) set.settle();
    if (!set.onDisk && !set.nullsMatch && set.types.size() == 1 && set.types[0].width() != 0) {
        const ColumnPtr values = columns().front();
        if (holdsWords(*values) && size() <= kFewValues) {
            set.few = values;
        } else {
            set.dense = DenseKeys::of(*values);
        }
    }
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
