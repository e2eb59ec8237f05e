#include <random>

#include <gtest/gtest.h>

#include "base/Error.h"
#include "base/MemoryAccount.h"
#include "base/SpillLedger.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

/// Random columns in every layout and encoding, beside the values that they hold.
class ColumnOperationsTest : public testing::TestWithParam<unsigned> {
protected:
    size_t below(size_t limit) { return random_() % limit; }

    DataType anyType(int depth = 2) {
        switch (below(depth == 0 ? 4 : 6)) {
            case 0: return DataType::integer(false, size_t{1} << below(5)).nullable(below(2) == 0);
            case 1: return DataType(TypeId::String).nullable(below(2) == 0);
            case 2: return DataType::fixedString(3);
            case 3: return TypeId::Float64;
            case 4: return DataType::array(anyType(depth - 1));
            default: return DataType::tuple({anyType(depth - 1), anyType(depth - 1)});
        }
    }

    Value anyValue(const DataType& type) {
        if (type.isNullable() && below(3) == 0) return {};
        if (type.isText()) return std::string(type.isString() ? below(90) : 3, static_cast<char>('a' + below(3)));
        if (type.isNumber()) return below(5);
        Value::List items(type.isArray() ? below(4) : 2);
        for (size_t i = 0; i < items.size(); ++i) items[i] = anyValue(type.children()[type.isArray() ? 0 : i]);
        return items;
    }

    PodVector<UInt32> anyRows(size_t count, size_t limit) {
        PodVector<UInt32> rows(count);
        for (UInt32& row : rows) row = below(limit);
        return rows;
    }

    ColumnPtr anyColumn(const DataType& type, size_t rows) {
        ColumnBuilder builder(type);
        for (size_t row = 0; row < rows + 2; ++row) builder.appendValue(anyValue(type));
        const ColumnPtr flat = slice(builder.finish(), 1, rows);
        const size_t encoding = below(3);
        if (encoding == 0) return Column::constant(flat, rows);
        return encoding == 1 ? Column::coded(anyRows(rows, rows), flat) : flat;
    }

    static Value::List valuesOf(const ColumnPtr& column, const DataType& type) {
        Value::List values;
        for (size_t row = 0; row < column->size(); ++row) values.push_back(valueAt(*column, row, type));
        return values;
    }

private:
    std::mt19937 random_{GetParam()};
};

TEST_P(ColumnOperationsTest, MoveRowsWithoutChangingThem) {
    const DataType type = anyType();
    const ColumnPtr column = anyColumn(type, 1 + below(70));
    const Value::List values = valuesOf(column, type);
    EXPECT_EQ(valuesOf(flatten(column), type), values);

    PodVector<UInt32> rows = anyRows(1 + below(100), values.size());
    Value::List taken;
    for (const UInt32 row : rows) taken.push_back(values[row]);
    EXPECT_EQ(valuesOf(take(column, rows), type), taken);
    EXPECT_EQ(valuesOf(select({column}, rows).front(), type), taken);
    rows[0] = kNoRow;
    taken[0] = defaultValue(type);
    EXPECT_EQ(valuesOf(takeOrDefault(column, rows, type), type), taken);

    const size_t cut = below(values.size() + 1);
    EXPECT_EQ(valuesOf(concatenate(Columns{slice(column, 0, cut), slice(column, cut, values.size() - cut)}), type),
              values);

    ColumnBuilder builder(type);
    builder.append(*column);
    builder.truncate(cut);
    builder.append(*column, cut, values.size() - cut);
    EXPECT_EQ(valuesOf(builder.finish(), type), values);
}

TEST_P(ColumnOperationsTest, CompareCellsAsValuesCompare) {
    const DataType type = anyType();
    const ColumnPtr left = anyColumn(type, 30);
    const ColumnPtr right = anyColumn(type, 30);
    for (size_t row = 0; row < left->size(); ++row) {
        EXPECT_EQ(compareCells(*left, row, *right, row, type) <=> 0,
                  valueAt(*left, row, type) <=> valueAt(*right, row, type));
    }
}

TEST_P(ColumnOperationsTest, FindFlags) {
    PodVector<UInt8> flags(below(700));
    const size_t density = below(40) + 1;
    std::array<std::vector<UInt32>, 2> expected;
    for (UInt32 row = 0; row < flags.size(); ++row) {
        flags[row] = below(density) == 0 ? 1 : 0;
        expected[flags[row]].push_back(row);
    }
    EXPECT_EQ(countSet(flags), expected[1].size());
    EXPECT_TRUE(std::ranges::equal(positionsOf(flags), expected[1]));
    EXPECT_TRUE(std::ranges::equal(positionsOf(flags, false), expected[0]));
}

INSTANTIATE_TEST_SUITE_P(Seeds, ColumnOperationsTest, testing::Range(0U, 100U));

TEST(ColumnMemoryTest, IsChargedToTheAccountThatAllocatedIt) {
    const auto account = std::make_shared<MemoryAccount>("the test", 1 << 20, MemoryAccount::process());
    ColumnPtr column;
    {
        const MemoryScope scope(account);
        column = Column::fixed(PodVector<UInt64>(100000, 0));
        EXPECT_THROW(flatten(Column::constant(column, 100000)), Error);
    }
    EXPECT_EQ(account->charged(), 800000);
    column.reset();
    EXPECT_EQ(account->charged(), 0);
}

TEST(ColumnMemoryTest, StaysChargedForReuseOnlyWithinAScopeAndFarFromTheLimit) {
    constexpr size_t kLimit = 1 << 20;
    const auto account = std::make_shared<MemoryAccount>("the test", kLimit, MemoryAccount::process());
    const auto chargedAfterUsing = [&](size_t bytes) {
        std::ignore = PodVector<char>(bytes);
        return account->charged();
    };
    {
        const MemoryScope scope(account);
        EXPECT_EQ(chargedAfterUsing(50000), 50000);
        EXPECT_EQ(chargedAfterUsing(20000), 50000);
        EXPECT_EQ(chargedAfterUsing(kLimit - 10000), 0);
        EXPECT_EQ(chargedAfterUsing(20000), 20000);
    }
    EXPECT_EQ(account->charged(), 0);
}

TEST(ColumnMemoryTest, IsNotKeptForReuseNearAThresholdForSpilling) {
    const auto account = std::make_shared<MemoryAccount>("the test", 0, MemoryAccount::process());
    account->ledger().thresholds.front() = 100000;
    const MemoryScope scope(account);
    std::ignore = PodVector<char>(50000);
    EXPECT_EQ(account->charged(), 0);
}

}  // namespace
}  // namespace millrace
