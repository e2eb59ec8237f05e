#include "columns/hash/KeyFolder.h"

#include <numeric>
#include <ranges>

#include "base/Vectorize.h"
#include "columns/Positions.h"
#include "columns/hash/IntegerKeys.h"

namespace millrace {
namespace {

constexpr size_t kFewestRowsToFold = 64;
constexpr size_t kLongRun = 24;
constexpr size_t kLargestArray = size_t{1} << 18;
constexpr size_t kCreditPerRow = 8;
constexpr size_t kChunksBetweenAttempts = 7;
constexpr UInt32 kUnknown = ~UInt32{0};

void markChanges(const char* bytes, size_t width, size_t rows, UInt8* __restrict changes) {
    dispatchWord(width, [=]<class T>() {
        vectorized([=, values = reinterpret_cast<const T*>(bytes)] {
            for (size_t row = 1; row < rows; ++row) changes[row] |= values[row] != values[row - 1];
        });
    });
}

/// Marks at least the rows that differ from the one before. Returns false where that would not be cheap.
bool markChanges(const Column& column, UInt8* changes) {
    const size_t rows = column.size();
    if (column.isConstant()) return true;
    if (column.isNullable()) {
        markChanges(column.chars(), 1, rows, changes);
        return markChanges(*column.inner(), changes);
    }
    if (!column.isCoded() && !holdsWords(column)) return false;
    markChanges(column.chars(), column.isCoded() ? sizeof(UInt32) : column.width(), rows, changes);
    return true;
}

/// Makes each place a number in one more digit, whose value is `values[row] - least`.
void appendDigit(const char* bytes, size_t width, Int64 least, UInt32 base, std::span<UInt32> places) {
    dispatchWord(width, [=]<class T>() {
        vectorized([=, values = reinterpret_cast<const T*>(bytes)] {
            for (size_t row = 0; row < places.size(); ++row) {
                places[row] = (places[row] * base) + (static_cast<UInt32>(values[row]) - static_cast<UInt32>(least));
            }
        });
    });
}

}  // namespace

bool KeyFolder::Axis::covers(const Axis& other) const {
    return dictionary == other.dictionary && nullable == other.nullable && least <= other.least &&
           Int128{other.least} + other.size <= Int128{least} + size;
}

KeyFolder::Axis KeyFolder::Axis::widenedFor(const Axis& other) const {
    if (covers(other)) return *this;
    if (dictionary || other.dictionary) return other;
    const Int64 begin = std::min(least, other.least);
    const Int128 span = std::max(Int128{least} + size, Int128{other.least} + other.size) - begin;
    if (span > kLargestArray) return other;
    return {.least = begin, .size = static_cast<size_t>(span + (span / 8)), .nullable = other.nullable};
}

std::optional<KeyFolder::Axis> KeyFolder::axisOf(const Column& column) {
    if (!column.isFlat()) return Axis{.dictionary = column.dictionary(), .size = column.dictionary()->size()};
    const Column& bare = column.isNullable() ? *column.inner() : column;
    if (!holdsWords(bare)) return std::nullopt;
    const WordRange range = rangeOf(bare);
    if (range.span >= kLargestArray) return std::nullopt;
    return Axis{.least = range.least, .size = range.span + 1, .nullable = column.isNullable()};
}

bool KeyFolder::knowsDictionariesOf(const Columns& keys) const {
    bool anyCoded = false;
    for (size_t i = 0; i < axes_.size(); ++i) {
        if (!keys[i]->isCoded()) continue;
        if (keys[i]->dictionary() != axes_[i].dictionary) return false;
        anyCoded = true;
    }
    return anyCoded && !known_.empty();
}

bool KeyFolder::fitArray(const Columns& keys) {
    credit_ = std::min(credit_ + (rows_ * kCreditPerRow), 2 * kLargestArray);
    if (chunksWithoutArray_ != 0) {
        --chunksWithoutArray_;
        return false;
    }
    std::vector<Axis> axes;
    bool fits = !known_.empty();
    size_t entries = 1;
    for (size_t i = 0; i < keys.size(); ++i) {
        if (const std::optional<Axis> needed = axisOf(*keys[i])) {
            fits = fits && axes_[i].covers(*needed);
            axes.push_back(axes_.empty() ? *needed : axes_[i].widenedFor(*needed));
            entries *= axes.back().places();
        }
        if (axes.size() == i || entries > kLargestArray) {
            axes_.clear();
            known_.clear();
            chunksWithoutArray_ = kChunksBetweenAttempts;
            return false;
        }
    }
    if (fits) return true;
    axes_ = std::move(axes);
    known_.clear();
    if (entries > credit_) return false;
    credit_ -= entries;
    known_.resize(entries, kUnknown);
    return true;
}

const UInt32* KeyFolder::placesInArray(const Columns& keys) {
    if (keys.size() == 1 && keys[0]->isCoded()) return keys[0]->codes().data();
    places_.clear();
    places_.resize(rows_, 0);
    for (size_t i = 0; i < keys.size(); ++i) {
        const Column& column = *keys[i];
        const Axis& axis = axes_[i];
        if (column.isConstant()) continue;
        const Column& bare = column.isNullable() ? *column.inner() : column;
        appendDigit(bare.chars(), bare.isCoded() ? sizeof(UInt32) : bare.width(), axis.least, axis.size, places_);
        // The flag is a digit of its own, since the value under a NULL may be anything.
        if (axis.nullable) appendDigit(column.chars(), 1, 0, 2, places_);
    }
    return places_.data();
}

void KeyFolder::assignByArray(const Columns& keys, const LookUp& lookUp) {
    const UInt32* places = placesInArray(keys);
    UInt32* known = known_.data();
    UInt32* ids = ids_.data();
    for (size_t row = 0, rows = rows_; row < rows; ++row) ids[row] = known[places[row]];
    const PodVector<UInt32> unknownRows = positionsWhere(rows_, [ids](size_t row) { return ids[row] == kUnknown; });

    // Each place is lent to its first row, which then finds itself there.
    for (const UInt32 row : std::views::reverse(unknownRows)) known[places[row]] = row;
    chosen_ = positionsWhere(unknownRows.size(),
                             [=, rows = unknownRows.data()](size_t i) { return known[places[rows[i]]] == rows[i]; });
    for (UInt32& position : chosen_) position = unknownRows[position];
    if (chosen_.empty()) return;

    lookUpChosen(keys, lookUp);
    const UInt32* chosenId = chosenIds_.data();
    for (const UInt32 row : Rows(chosen_)) known[places[row]] = *chosenId++;
    for (const UInt32 row : unknownRows) ids[row] = known[places[row]];
}

void KeyFolder::lookUpChosen(const Columns& keys, const LookUp& lookUp) {
    chosenIds_.resize(chosen_.size());
    lookUp(select(keys, chosen_), chosen_.size(), chosenIds_.data());
}

void KeyFolder::assign(const Columns& keys, size_t rows, const LookUp& lookUp) {
    rows_ = rows;
    ids_.resize(rows);
    pending_ = Pending::Nothing;
    foundLongRuns_ = false;

    if (rows >= kFewestRowsToFold) {
        startsRun_.clear();
        startsRun_.resize(rows, 0);
        startsRun_[0] = 1;
        const bool marked =
            std::ranges::all_of(keys, [&](const ColumnPtr& key) { return markChanges(*key, startsRun_.data()); });
        const size_t runs = marked ? countSet(startsRun_) : rows;
        foundLongRuns_ = runs * kLongRun <= rows;
        const bool hasRuns = runs <= rows - (rows / 4);
        if (!foundLongRuns_ && marked && fitArray(keys)) {
            assignByArray(keys, lookUp);
            // Keys that ascend never come back.
            if (hasRuns && chosen_.size() + 1 >= runs) chunksWithoutArray_ = 4 * kChunksBetweenAttempts;
            return;
        }
        if (hasRuns) {
            chosen_ = positionsOf(startsRun_);
            pending_ = Pending::IdsOfRuns;
            return lookUpChosen(keys, lookUp);
        }
    }
    pending_ = Pending::AllRows;
    if (rows != 0) lookUp(keys, rows, ids_.data());
}

Rows KeyFolder::ids() {
    if (pending_ == Pending::IdsOfRuns) {
        pending_ = Pending::Nothing;
        const UInt8* startsRun = startsRun_.data();
        const UInt32* runIds = chosenIds_.data();
        UInt32* ids = ids_.data();
        size_t runs = 0;
        for (size_t row = 0, rows = rows_; row < rows; ++row) {
            runs += startsRun[row];
            ids[row] = runIds[runs - 1];
        }
    }
    return ids_;
}

Rows KeyFolder::lookedUpRows() {
    if (pending_ == Pending::AllRows) {
        pending_ = Pending::Nothing;
        chosen_.resize(rows_);
        std::ranges::iota(chosen_, 0);
    }
    return chosen_;
}

}  // namespace millrace
