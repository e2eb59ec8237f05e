// Functions whose result is the value of one row: min, max, argMin, argMax, any and anyLast.

#include "expression/AggregateRegistry.h"
#include "functions/aggregate/Extremum.h"
#include "functions/aggregate/KeptValues.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

class FirstOrLast final : public Accumulator {
public:
    FirstOrLast(const DataType& type, bool last) : kept_(type), last_(last) {}

    void resize(size_t groups) override { kept_.resize(groups); }
    void reset() override { kept_.reset(); }

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        const Column& values = *arguments[0];
        for (size_t i = 0; i < groups.size(); ++i) offer(groups[i], values.cell(firstRow + i));
        kept_.commit();
    }
    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override {
        if (rows != 0) add(arguments, last_ ? firstRow + rows - 1 : firstRow, {&group, 1});
    }

    void merge(const Accumulator& source, Rows from, Rows into) override {
        const KeptValues& others = static_cast<const FirstOrLast&>(source).kept_;
        others.approach(from);
        for (size_t i = 0; i < from.size(); ++i) {
            if (others.has(from[i])) offer(into[i], others.at(from[i]));
        }
        kept_.commit();
    }

    ColumnPtr results(Rows groups) override { return kept_.values(groups); }
    void serialize(UInt32 group, ByteWriter& out) const override { kept_.serialize(group, out); }
    void mergeSerialized(UInt32 group, ByteReader& in) override {
        if (const ColumnPtr value = kept_.read(in)) add({value}, 0, {&group, 1});
    }

private:
    void offer(UInt32 group, Column::Cell value) {
        if (last_ || !kept_.has(group)) kept_.set(group, value);
    }

    KeptValues kept_;
    bool last_;
};

/// The same for a type as wide as some integer, whose values are simply copied.
class FirstOrLastNumber final : public Accumulator {
public:
    FirstOrLastNumber(const DataType& type, bool last) : values_(type), width_(type.width()), last_(last) {}

    void resize(size_t groups) override {
        if (groups <= isSet_.size()) return;
        values_.appendDefaults(groups - isSet_.size());
        isSet_.resize(groups, 0);
    }
    void reset() override {
        values_.truncate(0);
        isSet_.clear();
    }

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        dispatchWidth(width_, [&]<class T>() {
            const T* value = arguments[0]->values<T>().data() + firstRow;
            for (const States<T> own = states<T>(); const UInt32 group : groups) own.offer(group, *value++);
        });
    }
    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override {
        if (rows != 0) add(arguments, last_ ? firstRow + rows - 1 : firstRow, {&group, 1});
    }

    void merge(const Accumulator& source, Rows from, Rows into) override {
        dispatchWidth(width_, [&]<class T>() {
            const States<T> own = states<T>();
            const States<T> others = static_cast<const FirstOrLastNumber&>(source).states<T>();
            for (size_t i = 0; i < from.size(); ++i) {
                if (others.isSet[from[i]] != 0) own.offer(into[i], others.values[from[i]]);
            }
        });
    }

    ColumnPtr results(Rows groups) override {
        return dispatchWidth(width_, [&]<class T>() {
            PodVector<T> chosen(groups.size());
            std::ranges::transform(groups, chosen.data(), [all = states<T>().values](UInt32 id) { return all[id]; });
            return Column::fixed(std::move(chosen));
        });
    }

    void serialize(UInt32 group, ByteWriter& out) const override {
        out.write(isSet_[group]);
        if (isSet_[group] != 0) out.writeBytes({&values_.bytes()[group * width_], width_});
    }
    void mergeSerialized(UInt32 group, ByteReader& in) override {
        if (in.read<UInt8>() != 0) dispatchWidth(width_, [&]<class T>() { states<T>().offer(group, in.read<T>()); });
    }

private:
    template <class T>
    struct States {
        T* values;
        UInt8* isSet;
        bool last;

        void offer(UInt32 group, T value) const {
            if (!last && isSet[group] != 0) return;
            values[group] = value;
            isSet[group] = 1;
        }
    };

    template <class T>
    States<T> states() const {
        return {.values = reinterpret_cast<T*>(values_.bytes().data()), .isSet = isSet_.data(), .last = last_};
    }

    mutable ColumnBuilder values_;
    mutable PodVector<UInt8> isSet_;
    size_t width_;
    bool last_;
};

class ValueAtExtremum final : public Accumulator {
public:
    ValueAtExtremum(const DataTypes& types, bool greatest, bool withKey)
        : kept_(types[0]), keys_(Extremum::make(types[1], greatest)), withKey_(withKey) {}

    void resize(size_t groups) override {
        kept_.resize(groups);
        keys_->resize(groups);
    }
    void reset() override {
        kept_.reset();
        keys_->reset();
    }

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        for (const UInt32 i : keys_->challenge(*arguments[1], firstRow, groups)) {
            kept_.set(groups[i], arguments[0]->cell(firstRow + i));
        }
        kept_.commit();
    }

    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override {
        if (const auto winner = keys_->challengeInGroup(*arguments[1], firstRow, rows, group)) {
            kept_.set(group, arguments[0]->cell(firstRow + *winner));
            kept_.commit();
        }
    }

    void merge(const Accumulator& source, Rows from, Rows into) override {
        const auto& other = static_cast<const ValueAtExtremum&>(source);
        other.kept_.approach(from);
        for (const UInt32 i : keys_->challengeWithStates(*other.keys_, from, into)) {
            kept_.set(into[i], other.kept_.at(from[i]));
        }
        kept_.commit();
    }

    ColumnPtr results(Rows groups) override {
        const ColumnPtr values = kept_.values(groups);
        return withKey_ ? Column::tuple({values, keys_->results(groups)}, groups.size()) : values;
    }

    void serialize(UInt32 group, ByteWriter& out) const override {
        kept_.serialize(group, out);
        if (kept_.has(group)) keys_->serialize(group, out);
    }
    void mergeSerialized(UInt32 group, ByteReader& in) override {
        const ColumnPtr value = kept_.read(in);
        if (!value || !keys_->challengeWithSerialized(group, in)) return;
        kept_.set(group, value->cell(0));
        kept_.commit();
    }

private:
    KeptValues kept_;
    std::unique_ptr<Extremum> keys_;
    bool withKey_;
};

using Bind = std::function<BoundAggregate(AggregateBinding&)>;

void requireOrdered(const AggregateBinding& call, size_t index) {
    call.require(index, !call.type(index).is(TypeId::AggregateFunction), "a type whose values have an order");
}

Bind extremum(AggregateRole role) {
    return [role](AggregateBinding& call) {
        requireOrdered(call, 0);
        const DataType type = call.type(0);
        return call.returns({.resultType = type,
                             .makeAccumulator = [=] { return Extremum::make(type, role == AggregateRole::Max); },
                             .role = role,
                             .smallStates = isNumber(type.physical()),
                             .dependsOnOrder = false});
    };
}

Bind valueAtExtremum(bool greatest, bool withKey) {
    return [=](AggregateBinding& call) {
        requireOrdered(call, 1);
        const DataTypes types = call.types();
        return call.returns({.resultType = withKey ? DataType::tuple(types) : types[0], .makeAccumulator = [=] {
                                 return AccumulatorPtr(new ValueAtExtremum(types, greatest, withKey));
                             }});
    };
}

Bind firstOrLast(bool last, AggregateRole role) {
    return [=](AggregateBinding& call) {
        const DataType type = call.type(0);
        const bool isNumeric = !type.isNullable() && isIntegerWidth(type.width());
        const auto make = [=] {
            return isNumeric ? AccumulatorPtr(new FirstOrLastNumber(type, last))
                             : AccumulatorPtr(new FirstOrLast(type, last));
        };
        return call.returns({.resultType = type, .makeAccumulator = make, .role = role, .smallStates = isNumeric});
    };
}

void define(AggregateRegistry& registry) {
    using enum AggregateRole;
    registry.add({"min*", "x", "The least value.", "min(number) => 0", {1}, extremum(Min)});
    registry.add({"max*", "x", "The greatest value.", "max(number) => 4", {1}, extremum(Max)});
    registry.add({"argMin min_by*",
                  "value, key",
                  "The value in the row with the least key.",
                  "argMin(number, -number) => 4",
                  {2},
                  valueAtExtremum(false, false)});
    registry.add({"argMax max_by*",
                  "value, key",
                  "The value in the row with the greatest key.",
                  "argMax(number, -number) => 0",
                  {2},
                  valueAtExtremum(true, false)});
    registry.add({"argAndMin",
                  "value, key",
                  "The value and the key of the row with the least key.",
                  "argAndMin(number, -number) => (4,-4)",
                  {2},
                  valueAtExtremum(false, true)});
    registry.add({"argAndMax",
                  "value, key",
                  "The value and the key of the row with the greatest key.",
                  "argAndMax(number, -number) => (0,0)",
                  {2},
                  valueAtExtremum(true, true)});
    registry.add({"any any_value* first_value*",
                  "x",
                  "The first value that is not NULL.",
                  "any(number) => 0",
                  {1},
                  firstOrLast(false, Any)});
    registry.add({"anyLast last_value*",
                  "x",
                  "The last value that is not NULL.",
                  "anyLast(number) => 4",
                  {1},
                  firstOrLast(true, Any)});
    registry.add({.names = "any_respect_nulls anyRespectNulls any_value_respect_nulls* anyValueRespectNulls "
                           "first_value_respect_nulls* firstValueRespectNulls",
                  .signature = "x",
                  .summary = "The first value, even if it is NULL.",
                  .example = "any_respect_nulls(nullIf(number, 0)) => \\N",
                  .arity = {1},
                  .bind = firstOrLast(false, Other),
                  .nulls = AggregateNulls::Handle});
    registry.add({.names = "anyLast_respect_nulls anyLastRespectNulls last_value_respect_nulls* lastValueRespectNulls",
                  .signature = "x",
                  .summary = "The last value, even if it is NULL.",
                  .example = "anyLast_respect_nulls(nullIf(number, 4)) => \\N",
                  .arity = {1},
                  .bind = firstOrLast(true, Other),
                  .nulls = AggregateNulls::Handle});
}

const AggregateFamily kFamily("Choosing a value", define);

}  // namespace
}  // namespace millrace
