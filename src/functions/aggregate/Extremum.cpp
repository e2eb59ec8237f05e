#include "functions/aggregate/Extremum.h"

#include "base/ByteScan.h"
#include "base/Touch.h"
#include "columns/Positions.h"
#include "functions/aggregate/KeptValues.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

/// Numbers become unsigned ranks of their own width, of which the greatest wins. So one kernel for each width serves
/// min and max, signed and unsigned.
template <class Rank, bool kIsFloat>
class NumberExtremum final : public Extremum {
public:
    NumberExtremum(const DataType& type, bool greatest)
        : order_{static_cast<Rank>((isSignedInteger(type.physical()) ? kSign : 0) ^ (greatest ? 0 : kOnes))},
          default_(defaultValue(type).as<Rank>()) {}

    void resize(size_t groups) override {
        if (groups > states_.size()) states_.resize(groups, State{});
    }
    void reset() override { states_.clear(); }

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        const Rank* value = arguments[0]->values<Rank>().data() + firstRow;
        State* states = states_.data();
        for (const Order order = order_; const UInt32 group : groups) states[group].offer(order.rankOf(*value++));
    }

    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override {
        if (rows != 0) states_[group].offer(bestOf(arguments[0]->values<Rank>().subspan(firstRow, rows)));
    }

    std::optional<size_t> challengeInGroup(const Column& column, size_t firstRow, size_t rows, UInt32 group) override {
        const auto values = column.values<Rank>().subspan(firstRow, rows);
        if (rows == 0 || !states_[group].offer(bestOf(values))) return std::nullopt;
        return std::ranges::find(values, states_[group].rank, [&](Rank value) { return order_.rankOf(value); }) -
               values.begin();
    }

    PodVector<UInt32> challenge(const Column& values, size_t firstRow, Rows groups) override {
        return offerAll(groups, [order = order_, first = values.values<Rank>().data() + firstRow](size_t i) {
            return State{.rank = order.rankOf(first[i]), .isSet = true};
        });
    }

    PodVector<UInt32> challengeWithStates(const Extremum& source, Rows from, Rows into) override {
        const State* others = static_cast<const NumberExtremum&>(source).states_.data();
        for (const UInt32 group : from) touch(others + group);
        return offerAll(into, [=](size_t i) { return others[from[i]]; });
    }

    bool challengeWithSerialized(UInt32 group, ByteReader& in) override {
        return in.read<UInt8>() != 0 && states_[group].offer(order_.rankOf(in.read<Rank>()));
    }

    void serialize(UInt32 group, ByteWriter& out) const override {
        out.write<UInt8>(states_[group].isSet);
        if (states_[group].isSet) out.write(order_.bitsOf(states_[group].rank));
    }

    ColumnPtr results(Rows groups) override {
        PodVector<Rank> values(groups.size());
        for (size_t i = 0; i < groups.size(); ++i) {
            const State state = states_[groups[i]];
            values[i] = state.isSet ? order_.bitsOf(state.rank) : default_;
        }
        return Column::fixed(std::move(values));
    }

private:
    static constexpr Rank kOnes = static_cast<Rank>(~Rank{0});
    static constexpr Rank kSign = kOnes ^ (kOnes >> 1);

    struct Order {
        Rank flip;

        Rank rankOf(Rank bits) const {
            if constexpr (kIsFloat) {
                using Float = std::conditional_t<sizeof(Rank) == 4, Float32, Float64>;
                const Rank rank = bits ^ ((bits & kSign) != 0 ? kOnes : kSign) ^ flip;
                return std::isnan(std::bit_cast<Float>(bits)) ? 0 : rank;
            } else {
                return bits ^ flip;
            }
        }
        Rank bitsOf(Rank rank) const {
            rank ^= flip;
            if constexpr (kIsFloat) rank ^= (rank & kSign) != 0 ? kSign : kOnes;
            return rank;
        }
    };

    struct State {
        Rank rank = 0;
        bool isSet = false;

        bool offer(Rank challenger) {
            const bool wins = int{isSet} <= int{challenger > rank};
            rank = std::max(rank, challenger);
            isSet = true;
            return wins;
        }
    };

    Rank bestOf(std::span<const Rank> values) const {
        return vectorized([order = order_, values] {
            // Vector units compare words with a sign.
            using Signed = std::make_signed_t<Rank>;
            auto best = static_cast<Signed>(kSign);
            for (const Rank value : values) best = std::max(best, static_cast<Signed>(order.rankOf(value) ^ kSign));
            return static_cast<Rank>(static_cast<Rank>(best) ^ kSign);
        });
    }

    PodVector<UInt32> offerAll(Rows groups, auto challengerAt) {
        return positionsWhere(groups.size(), [=, states = states_.data()](size_t i) {
            const State challenger = challengerAt(i);
            return challenger.isSet && states[groups[i]].offer(challenger.rank);
        });
    }

    Order order_;
    Rank default_;
    PodVector<State> states_;
};

/// As compareCells(), but with NULL and NaN before all other values, at any depth.
int compareMissingFirst(Column::Cell left, Column::Cell right, const DataType& type) {
    const auto isMissing = [&](Column::Cell cell) {
        if (cell.column.isNullAt(cell.row)) return true;
        return type.isFloat() && std::isnan(valueAt(cell.column, cell.row, type).as<Float64>());
    };
    if (isMissing(left) || isMissing(right)) return -compareCells(left.column, left.row, right.column, right.row, type);
    if (type.physical() == Physical::Tuple) {
        for (size_t i = 0; i < type.children().size(); ++i) {
            const int order = compareMissingFirst(left.column.children()[i]->cell(left.row),
                                                  right.column.children()[i]->cell(right.row), type.children()[i]);
            if (order != 0) return order;
        }
    } else if (type.physical() == Physical::Array) {
        const UInt64* leftBounds = &left.column.offsets()[left.row];
        const UInt64* rightBounds = &right.column.offsets()[right.row];
        for (size_t i = leftBounds[0], j = rightBounds[0]; i < leftBounds[1] && j < rightBounds[1]; ++i, ++j) {
            const int order =
                compareMissingFirst(left.column.elements()->cell(i), right.column.elements()->cell(j), type.element());
            if (order != 0) return order;
        }
    }
    return compareCells(left.column, left.row, right.column, right.row, type);
}

class ValueExtremum final : public Extremum {
public:
    ValueExtremum(const DataType& type, bool greatest)
        : kept_(type), greatest_(greatest), isBytes_(type.physical() <= Physical::String) {}

    void resize(size_t groups) override { kept_.resize(groups); }
    void reset() override { kept_.reset(); }

    PodVector<UInt32> challenge(const Column& values, size_t firstRow, Rows groups) override {
        PodVector<UInt32> winners;
        for (const UInt32 i : challengers(values, firstRow, groups)) {
            if (offer(groups[i], values.cell(firstRow + i))) winners.push_back(i);
        }
        kept_.commit();
        return winners;
    }

    PodVector<UInt32> challengeWithStates(const Extremum& source, Rows from, Rows into) override {
        const KeptValues& others = static_cast<const ValueExtremum&>(source).kept_;
        others.approach(from);
        PodVector<UInt32> winners;
        for (UInt32 i = 0; i < from.size(); ++i) {
            if (others.has(from[i]) && offer(into[i], others.at(from[i]))) winners.push_back(i);
        }
        kept_.commit();
        return winners;
    }

    bool challengeWithSerialized(UInt32 group, ByteReader& in) override {
        const ColumnPtr value = kept_.read(in);
        return value && !challenge(*value, 0, {&group, 1}).empty();
    }

    void serialize(UInt32 group, ByteWriter& out) const override { kept_.serialize(group, out); }
    ColumnPtr results(Rows groups) override { return kept_.values(groups); }

private:
    /// Positions in `groups`, without those whose code has just been offered to the same group.
    static PodVector<UInt32> challengers(const Column& values, size_t firstRow, Rows groups) {
        constexpr size_t kRemembered = 2048;
        if (!values.isCoded() || groups.size() < kRemembered / 4) return consecutive(groups.size());
        std::array<UInt64, kRemembered> offered;
        offered.fill(~UInt64{0});
        return positionsWhere(groups.size(), [=, last = offered.data(), codes = &values.codes()[firstRow]](size_t i) {
            const UInt64 pair = (UInt64{groups[i]} << 32) | codes[i];
            return std::exchange(last[codes[i] % kRemembered], pair) != pair;
        });
    }

    bool beats(Column::Cell value, Column::Cell leader) const {
        if (isBytes_) {
            const int order = compareTexts(value.column.bytesAt(value.row), leader.column.bytesAt(leader.row));
            return greatest_ ? order > 0 : order < 0;
        }
        if (greatest_) return compareMissingFirst(value, leader, kept_.type()) > 0;
        return compareCells(value.column, value.row, leader.column, leader.row, kept_.type()) < 0;
    }

    bool offer(UInt32 group, Column::Cell value) {
        if (kept_.has(group) && !beats(value, kept_.at(group))) return false;
        kept_.set(group, value);
        return true;
    }

    KeptValues kept_;
    bool greatest_;
    bool isBytes_;
};

}  // namespace

std::unique_ptr<Extremum> Extremum::make(const DataType& type, bool greatest) {
    using Made = std::unique_ptr<Extremum>;
    if (type.is(TypeId::Float32)) return Made(new NumberExtremum<UInt32, true>(type, greatest));
    if (type.is(TypeId::Float64)) return Made(new NumberExtremum<UInt64, true>(type, greatest));
    if (!isInteger(type.physical())) return Made(new ValueExtremum(type, greatest));
    return dispatchWidth(type.width(),
                         [&]<class Rank>() { return Made(new NumberExtremum<Rank, false>(type, greatest)); });
}

}  // namespace millrace
