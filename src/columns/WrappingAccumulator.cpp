#include "columns/WrappingAccumulator.h"

#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

/// Shows the inner function only some rows.
class FilteringAccumulator : public WrappingAccumulator {
public:
    using WrappingAccumulator::WrappingAccumulator;

    void add(const Columns& arguments, size_t firstRow, Rows groups) final {
        const Buffer flags = passingFlags(arguments, firstRow, groups.size());
        if (areAllSet(flags)) return inner().add(innerArguments(arguments), firstRow, groups);
        PodVector<UInt32> rows = positionsOf(flags.as<UInt8>());
        if (rows.empty()) return;
        const Columns passing = takeArguments(innerArguments(arguments), firstRow, rows);
        for (UInt32& row : rows) row = groups[row];
        inner().add(passing, 0, rows);
    }

    void addToGroup(const Columns& arguments, size_t firstRow, size_t count, UInt32 group) final {
        const Buffer flags = passingFlags(arguments, firstRow, count);
        if (areAllSet(flags)) return inner().addToGroup(innerArguments(arguments), firstRow, count, group);
        const size_t passing = countSet(flags.as<UInt8>());
        if (passing == 0) return;
        Columns shown = innerArguments(arguments);
        if (count - passing <= count / kLongRun) return addRuns(shown, firstRow, flags.view(), group);
        if (!shown.empty()) shown = takeArguments(shown, firstRow, positionsOf(flags.as<UInt8>()));
        inner().addToGroup(shown, 0, passing, group);
    }

private:
    /// Runs of this many rows cost less to add where they lie than to copy.
    static constexpr size_t kLongRun = 512;

    static bool areAllSet(const Buffer& flags) { return !flags.view().contains('\0'); }

    void addRuns(const Columns& shown, size_t firstRow, std::string_view flags, UInt32 group) {
        for (size_t begin = 0, end = 0; begin < flags.size(); begin = end + 1) {
            end = std::min(flags.find('\0', begin), flags.size());
            if (end > begin) inner().addToGroup(shown, firstRow + begin, end - begin, group);
        }
    }

    /// One for each row from `firstRow`.
    virtual Buffer passingFlags(const Columns& arguments, size_t firstRow, size_t count) const = 0;
    virtual Columns innerArguments(Columns arguments) const = 0;
};

class NullSkipper final : public FilteringAccumulator {
public:
    using FilteringAccumulator::FilteringAccumulator;

private:
    Buffer passingFlags(const Columns& arguments, size_t firstRow, size_t count) const override {
        PodVector<UInt8> present(count, 1);
        for (const ColumnPtr& argument : arguments) {
            if (!argument->isNullable()) continue;
            std::transform(present.begin(), present.end(), argument->nulls().data() + firstRow, present.begin(),
                           std::greater<UInt8>());
        }
        return present;
    }

    Columns innerArguments(Columns arguments) const override {
        for (ColumnPtr& argument : arguments) argument = removeNullable(argument);
        return arguments;
    }
};

class ConditionFilter final : public FilteringAccumulator {
public:
    using FilteringAccumulator::FilteringAccumulator;

private:
    Buffer passingFlags(const Columns& arguments, size_t firstRow, size_t count) const override {
        return truthFlags(slice(arguments.back(), firstRow, count), TypeId::UInt8);
    }

    Columns innerArguments(Columns arguments) const override {
        arguments.pop_back();
        return arguments;
    }
};

class EmptinessTracker final : public WrappingAccumulator {
public:
    EmptinessTracker(const AggregateFunction& function, DataType resultType)
        : WrappingAccumulator(function), resultType_(std::move(resultType)) {}

    void resize(size_t groups) override {
        inner().resize(groups);
        if (groups > isEmpty_.size()) isEmpty_.resize(groups, 1);
    }

    void reset() override {
        inner().reset();
        isEmpty_.clear();
        firstEmpty_ = 0;
    }

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        inner().add(arguments, firstRow, groups);
        UInt8* isEmpty = isEmpty_.data();
        while (firstEmpty_ < isEmpty_.size() && isEmpty[firstEmpty_] == 0) ++firstEmpty_;
        if (firstEmpty_ == isEmpty_.size()) return;
        for (const UInt32 group : groups) isEmpty[group] = 0;
    }

    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override {
        inner().addToGroup(arguments, firstRow, rows, group);
        if (rows != 0) isEmpty_[group] = 0;
    }

    void merge(const Accumulator& source, Rows from, Rows into) override {
        WrappingAccumulator::merge(source, from, into);
        const UInt8* others = static_cast<const EmptinessTracker&>(source).isEmpty_.data();
        UInt8* own = isEmpty_.data();
        for (size_t i = 0; i < from.size(); ++i) own[into[i]] &= others[from[i]];
    }

    ColumnPtr results(Rows groups) override {
        PodVector<UInt8> empty(groups.size());
        std::ranges::transform(groups, empty.begin(), [all = isEmpty_.data()](UInt32 group) { return all[group]; });
        const ColumnPtr values = inner().results(groups);
        if (resultType_.isNullable()) return Column::nullable(values, std::move(empty));
        PodVector<UInt32> rows = consecutive(groups.size());
        for (const UInt32 row : positionsOf(empty)) rows[row] = groups.size();
        return take(concatenate(Columns{values, defaultColumn(resultType_, 1)}), rows);
    }

    void serialize(UInt32 group, ByteWriter& out) const override {
        out.write(isEmpty_[group]);
        if (isEmpty_[group] == 0) inner().serialize(group, out);
    }

    void mergeSerialized(UInt32 group, ByteReader& in) override {
        if (in.read<UInt8>() != 0) return;
        isEmpty_[group] = 0;
        inner().mergeSerialized(group, in);
    }

private:
    DataType resultType_;
    PodVector<UInt8> isEmpty_;
    /// No group before it is empty.
    size_t firstEmpty_ = 0;
};

}  // namespace

void WrappingAccumulator::resize(size_t groups) { inner_->resize(groups); }

void WrappingAccumulator::reset() { inner_->reset(); }

void WrappingAccumulator::add(const Columns& arguments, size_t firstRow, Rows groups) {
    inner_->add(arguments, firstRow, groups);
}

void WrappingAccumulator::addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) {
    inner_->addToGroup(arguments, firstRow, rows, group);
}

void WrappingAccumulator::merge(const Accumulator& source, Rows from, Rows into) {
    inner_->merge(*static_cast<const WrappingAccumulator&>(source).inner_, from, into);
}

ColumnPtr WrappingAccumulator::results(Rows groups) { return inner_->results(groups); }

void WrappingAccumulator::serialize(UInt32 group, ByteWriter& out) const { inner_->serialize(group, out); }

void WrappingAccumulator::mergeSerialized(UInt32 group, ByteReader& in) { inner_->mergeSerialized(group, in); }

AggregateFunctionPtr skippingNulls(const AggregateFunctionPtr& inner, const DataTypes& types) {
    auto function = std::make_shared<AggregateFunction>(*inner);
    function->argumentTypes = types;
    function->makeAccumulator = [inner] { return AccumulatorPtr(new NullSkipper(*inner)); };
    if (inner->overDistinctRows) function->overDistinctRows = skippingNulls(inner->overDistinctRows, types);
    return function;
}

AggregateFunctionPtr onlyWhereTrue(const AggregateFunctionPtr& inner, const DataType& condition) {
    auto function = std::make_shared<AggregateFunction>(*inner);
    function->argumentTypes.push_back(condition);
    function->role = AggregateRole::Other;
    function->makeAccumulator = [inner] { return AccumulatorPtr(new ConditionFilter(*inner)); };
    if (inner->overDistinctRows) function->overDistinctRows = onlyWhereTrue(inner->overDistinctRows, condition);
    return function;
}

AggregateFunctionPtr defaultIfEmpty(const AggregateFunctionPtr& inner, const DataType& resultType) {
    auto function = std::make_shared<AggregateFunction>(*inner);
    function->resultType = resultType;
    function->makeAccumulator = [=] { return AccumulatorPtr(new EmptinessTracker(*inner, resultType)); };
    if (inner->overDistinctRows) function->overDistinctRows = defaultIfEmpty(inner->overDistinctRows, resultType);
    return function;
}

}  // namespace millrace
