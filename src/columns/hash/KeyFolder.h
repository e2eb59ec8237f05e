#pragma once

#include <functional>
#include <optional>

#include "columns/Column.h"

namespace millrace {

/// Stands before a hash table, and spares it the rows whose ids can be had for less: those that repeat the row before
/// them, and those whose codes or small integers make an index into an array of ids already known.
class KeyFolder {
public:
    /// Writes the id of each row of `keys` to `ids`. An id is any number but the greatest.
    using LookUp = std::function<void(const Columns& keys, size_t rows, UInt32* ids)>;

    /// Calls `lookUp` at most once, with some of the rows in their order, among them the first of each new key.
    void assign(const Columns& keys, size_t rows, const LookUp& lookUp);
    /// Each row's id.
    Rows ids();
    /// The rows that were looked up.
    Rows lookedUpRows();
    /// Whether the rows fell into long runs. Each then starts at one of lookedUpRows(), and has one of lookedUpIds().
    bool foundLongRuns() const { return foundLongRuns_; }
    Rows lookedUpIds() const { return chosenIds_; }

    /// Drops the ids that it knows.
    void forget() { known_.clear(); }
    /// Whether it knows ids for the codes of these columns' dictionaries.
    bool knowsDictionariesOf(const Columns& keys) const;

private:
    /// The values of one key column that the array has room for: `size` codes, or as many integers from `least`.
    struct Axis {
        ColumnPtr dictionary;
        Int64 least = 0;
        size_t size = 0;
        bool nullable = false;

        size_t places() const { return nullable ? 2 * size : size; }
        bool covers(const Axis& other) const;
        Axis widenedFor(const Axis& other) const;
    };
    enum class Pending : UInt8 { Nothing, IdsOfRuns, AllRows };

    static std::optional<Axis> axisOf(const Column& column);
    bool fitArray(const Columns& keys);
    const UInt32* placesInArray(const Columns& keys);
    void assignByArray(const Columns& keys, const LookUp& lookUp);
    void lookUpChosen(const Columns& keys, const LookUp& lookUp);

    size_t rows_ = 0;
    PodVector<UInt32> ids_;
    PodVector<UInt32> chosen_;
    PodVector<UInt32> chosenIds_;
    PodVector<UInt8> startsRun_;
    bool foundLongRuns_ = false;
    /// What has been left for ids() or lookedUpRows() to write out.
    Pending pending_ = Pending::Nothing;

    std::vector<Axis> axes_;
    PodVector<UInt32> known_;
    PodVector<UInt32> places_;
    /// Rows earn the entries of the array that may be cleared, which bounds the cost of keys that keep outgrowing it.
    size_t credit_ = 0;
    size_t chunksWithoutArray_ = 0;
};

}  // namespace millrace
