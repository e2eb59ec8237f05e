#pragma once

#include <optional>

#include "columns/Accumulator.h"

namespace millrace {

/// The accumulator of min or max, which can also say which values took the lead. Of equal values the first wins, and
/// NaN loses to every number.
class Extremum : public Accumulator {
public:
    static std::unique_ptr<Extremum> make(const DataType& type, bool greatest);

    /// As add(), merge() and mergeSerialized(). The first two return the positions in `groups` or `into` that won.
    virtual PodVector<UInt32> challenge(const Column& values, size_t firstRow, Rows groups) = 0;
    virtual PodVector<UInt32> challengeWithStates(const Extremum& source, Rows from, Rows into) = 0;
    virtual bool challengeWithSerialized(UInt32 group, ByteReader& in) = 0;

    /// As addToGroup(). Returns the position among the rows of the one that won, if any did.
    virtual std::optional<size_t> challengeInGroup(const Column& values, size_t firstRow, size_t rows, UInt32 group) {
        const PodVector<UInt32> winners = challenge(values, firstRow, PodVector<UInt32>(rows, group));
        return winners.empty() ? std::nullopt : std::optional<size_t>(winners.back());
    }

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        challenge(*arguments[0], firstRow, groups);
    }
    void merge(const Accumulator& source, Rows from, Rows into) final {
        challengeWithStates(static_cast<const Extremum&>(source), from, into);
    }
    void mergeSerialized(UInt32 group, ByteReader& in) final { challengeWithSerialized(group, in); }
};

}  // namespace millrace
