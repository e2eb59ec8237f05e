#include <random>

#include <gtest/gtest.h>

#include "base/MemoryAccount.h"
#include "columns/ColumnBuilder.h"
#include "expression/AggregateRegistry.h"
#include "processors/aggregation/Aggregation.h"

namespace millrace {
namespace {

struct Expected {
    UInt64 count = 0;
    UInt64 ofValues = 0;

    bool operator==(const Expected&) const = default;
};

std::string textOf(UInt64 key) { return fmt::format("key number {}", key); }

class AggregationProperty : public testing::TestWithParam<int> {};

// The seeds cover small and large states, and tight and ample memory. Within each, the keys change their habits as
// they go, so that collectors change theirs.
TEST_P(AggregationProperty, AgreesWithAMap) {
    constexpr size_t kRows = 8192;
    const bool isSum = GetParam() % 2 == 0;
    const auto account = std::make_shared<MemoryAccount>("the test", GetParam() % 4 < 2 ? 0 : 8 << 20, nullptr);
    const MemoryScope scope(account);
    const FunctionContext context;
    const AggregateFunctions functions{bindAggregateToTypes("count", {}, {}, context),
                                       bindAggregateToTypes(isSum ? "sum" : "anyLast", {}, {TypeId::UInt64}, context)};
    Aggregation aggregation({TypeId::UInt64, TypeId::String}, functions, 1, false);
    Collector& collector = aggregation.addCollector({{.function = 0}, {.function = 1, .columns = {0}}});

    std::mt19937_64 random(GetParam());
    std::unordered_map<UInt64, Expected> expected;
    for (int phase = 0; phase < 4; ++phase) {
        const size_t distinct = phase == GetParam() % 4 ? 50 : 70000;
        const size_t longestRun = random() % 2 == 0 ? 1 : 5;
        for (int chunk = 0; chunk < 14; ++chunk) {
            PodVector<UInt64> numbers;
            while (numbers.size() < kRows) {
                numbers.resize(std::min(kRows, numbers.size() + 1 + (random() % longestRun)), random() % distinct);
            }
            ColumnBuilder texts(TypeId::String);
            PodVector<UInt64> values;
            for (const UInt64 key : numbers) {
                texts.pushString(textOf(key));
                values.push_back(random());
                Expected& group = expected[key];
                group = {.count = group.count + 1, .ofValues = values.back() + (isSum ? group.ofValues : 0)};
            }
            collector.add({Column::fixed(std::move(numbers)), texts.finish()}, {Column::fixed(std::move(values))},
                          kRows);
        }
    }

    aggregation.seal();
    std::unordered_map<UInt64, Expected> actual;
    for (GroupTable table = aggregation.makeTable(); aggregation.takePartition(table);) {
        const PodVector<UInt32> groups = consecutive(table.size());
        Columns columns = aggregation.layout().unpack(table.index.keys(), groups);
        for (const AccumulatorPtr& states : table.states) columns.push_back(states->results(groups));
        for (const UInt32 row : groups) {
            const auto at = [&](size_t column) { return columns[column]->values<UInt64>()[row]; };
            ASSERT_EQ(columns[1]->bytesAt(row), textOf(at(0)));
            ASSERT_TRUE(actual.try_emplace(at(0), at(2), at(3)).second);
        }
    }
    EXPECT_TRUE(actual == expected);
}

INSTANTIATE_TEST_SUITE_P(Seeds, AggregationProperty, testing::Range(0, 4));

}  // namespace
}  // namespace millrace
