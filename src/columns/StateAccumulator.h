#pragma once

#include "columns/Accumulator.h"
#include "columns/BinaryForm.h"

// Turns code for one row and one state into an Accumulator. The code is a struct that holds any parameters:
//
//     struct Mean {
//         struct State { Float64 sum = 0; UInt64 count = 0; };          // As it is for no rows. Movable.
//         void add(State& state, Float64 x) const;
//         void merge(State& state, const State& later) const;
//         void result(State& state, ColumnBuilder& out) const;          // Appends a row. It may reorder the state.
//         void save(const State& state, ByteWriter& out) const;         // Without these two, a trivially copyable
//         void load(State& empty, ByteReader& in) const;                // State is stored as its bytes.
//     };
//
// After the state, add() has a parameter for each of the first arguments: a number of its physical type, a
// std::string_view for String and FixedString, or a Column::Cell for any type. Or it takes them all, as
// `(State&, const Columns& arguments, size_t row)`, and reads them through Column::cell(). Methods may be static.
//
// An optional `addAll(State&, const Columns& arguments, size_t firstRow, size_t rows)` adds many rows to one state.

namespace millrace {
namespace detail {

template <class T>
class ArgumentReader {
public:
    explicit ArgumentReader(const Column& column) : values_(column.values<T>().data()) {}
    T operator[](size_t row) const { return values_[row]; }

private:
    const T* values_;
};

template <class T>
    requires std::is_same_v<T, std::string_view> || std::is_same_v<T, Column::Cell>
class ArgumentReader<T> {
public:
    explicit ArgumentReader(const Column& column) : column_(column) {}
    T operator[](size_t row) const {
        const Column::Cell cell = column_.cell(row);
        if constexpr (std::is_same_v<T, Column::Cell>) {
            return cell;
        } else {
            return cell.column.bytesAt(cell.row);
        }
    }

private:
    const Column& column_;
};

template <class... Parameters>
struct AddSignature {
    template <class Logic>
    static void run(const Logic& logic, auto stateAt, const Columns& arguments, size_t firstRow, size_t rows) {
        [&]<size_t... Index>(std::index_sequence<Index...>) {
            [&](const ArgumentReader<Parameters>... readers) {
                for (size_t i = 0; i < rows; ++i) logic.add(*stateAt(i), readers[firstRow + i]...);
            }(ArgumentReader<Parameters>(*arguments[Index])...);
        }(std::index_sequence_for<Parameters...>{});
    }
};

template <>
struct AddSignature<Columns, size_t> {
    template <class Logic>
    static void run(const Logic& logic, auto stateAt, const Columns& arguments, size_t firstRow, size_t rows) {
        for (size_t i = 0; i < rows; ++i) logic.add(*stateAt(i), arguments, firstRow + i);
    }
};

template <class Logic, class State, class... Parameters>
AddSignature<std::remove_cvref_t<Parameters>...> addSignatureOf(void (Logic::*)(State&, Parameters...) const);
template <class State, class... Parameters>
AddSignature<std::remove_cvref_t<Parameters>...> addSignatureOf(void (*)(State&, Parameters...));

/// The part of StateAccumulator that need not know the type of a state.
class StateArray : public Accumulator {
public:
    StateArray(DataType resultType, size_t stateBytes);
    ~StateArray() override;

    void resize(size_t groups) final;
    void reset() final;
    ColumnPtr results(Rows groups) final;

protected:
    char* memory() const { return memory_; }

private:
    virtual void construct(char* states, size_t count) const = 0;
    /// Ends the states' lives, having moved them to `destination` unless that is null.
    virtual void vacate(char* states, size_t count, char* destination) const = 0;
    virtual void appendResults(Rows groups, ColumnBuilder& out) = 0;

    DataType resultType_;
    size_t stateBytes_;
    char* memory_ = nullptr;
    size_t size_ = 0;
    size_t capacity_ = 0;
};

}  // namespace detail

/// For save(): the values, with their number.
template <class T>
void writeVector(const PodVector<T>& values, ByteWriter& out) {
    out.writeVarint(values.size());
    out.writeBytes({reinterpret_cast<const char*>(values.data()), values.sizeInBytes()});
}

/// For load(): appends what writeVector() wrote.
template <class T>
void readVector(PodVector<T>& values, ByteReader& in) {
    const size_t count = in.readCount(sizeof(T));
    in.readBytes(count * sizeof(T)).copy(reinterpret_cast<char*>(values.extend(count)), count * sizeof(T));
}

/// Derive from it to give a hot function its own add().
template <class Logic>
class StateAccumulator : public detail::StateArray {
public:
    using State = typename Logic::State;
    static_assert(alignof(State) <= 16);

    StateAccumulator(const DataType& resultType, Logic logic)
        : StateArray(resultType, sizeof(State)), logic_(std::move(logic)) {}
    ~StateAccumulator() override { reset(); }

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        Signature::run(
            logic_, [all = states(), groups](size_t i) { return all + groups[i]; }, arguments, firstRow, groups.size());
    }

    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override {
        if constexpr (requires { &Logic::addAll; }) {
            logic_.addAll(states()[group], arguments, firstRow, rows);
        } else if constexpr (std::is_trivially_copyable_v<State>) {
            // A copy can stay in registers.
            State state = states()[group];
            Signature::run(logic_, [&state](size_t /*i*/) { return &state; }, arguments, firstRow, rows);
            states()[group] = state;
        } else {
            Accumulator::addToGroup(arguments, firstRow, rows, group);
        }
    }

    void merge(const Accumulator& source, Rows from, Rows into) final {
        const State* others = static_cast<const StateAccumulator&>(source).states();
        State* own = states();
        for (size_t i = 0; i < from.size(); ++i) logic_.merge(own[into[i]], others[from[i]]);
    }

    void serialize(UInt32 group, ByteWriter& out) const final {
        if constexpr (kSavesItself) {
            logic_.save(states()[group], out);
        } else {
            out.write(states()[group]);
        }
    }

    void mergeSerialized(UInt32 group, ByteReader& in) final {
        State loaded{};
        if constexpr (kSavesItself) {
            logic_.load(loaded, in);
        } else {
            loaded = in.read<State>();
        }
        logic_.merge(states()[group], loaded);
    }

protected:
    const Logic& logic() const { return logic_; }
    State* states() const { return reinterpret_cast<State*>(memory()); }

private:
    using Signature = decltype(detail::addSignatureOf(&Logic::add));
    static constexpr bool kSavesItself = requires { &Logic::save; };

    void construct(char* first, size_t count) const final {
        for (size_t i = 0; i < count; ++i) new (first + (i * sizeof(State))) State();
    }

    void vacate(char* first, size_t count, char* destination) const final {
        for (size_t i = 0; i < count; ++i) {
            State& state = reinterpret_cast<State*>(first)[i];
            if (destination) new (destination + (i * sizeof(State))) State(std::move(state));
            state.~State();  // NOLINT(bugprone-use-after-move)
        }
    }

    void appendResults(Rows groups, ColumnBuilder& out) final {
        for (const UInt32 group : groups) logic_.result(states()[group], out);
    }

    Logic logic_;
};

/// A function with its result type, its accumulators and `smallStates` set, for AggregateBinding::returns().
template <class Logic, class Made = StateAccumulator<Logic>>
AggregateFunction aggregateOf(const DataType& resultType, const Logic& logic = {}) {
    using State = typename Logic::State;
    constexpr size_t kSmallStateBytes = 64;
    return {.resultType = resultType,
            .makeAccumulator = [resultType, logic] { return AccumulatorPtr(new Made(resultType, logic)); },
            .smallStates = std::is_trivially_copyable_v<State> && sizeof(State) <= kSmallStateBytes};
}

}  // namespace millrace
