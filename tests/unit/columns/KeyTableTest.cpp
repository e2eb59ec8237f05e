#include <random>

#include <gtest/gtest.h>

#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"

namespace millrace {
namespace {

/// Chunks of one key column, flat, constant or coded, with dictionaries that last for a few chunks.
class RandomKeys {
public:
    RandomKeys(DataType type, std::mt19937_64& random)
        : type_(std::move(type)),
          random_(random),
          distinct_(size_t{2} << (random() % 10)),
          stride_(random() % 2 == 0 ? 1 : 0x0101010101),
          longestRun_(random() % 2 == 0 ? 1 : 100) {}

    ColumnPtr next(size_t rows) {
        if (!dictionary_ || random_() % 4 == 0) {
            ColumnBuilder values(type_);
            for (size_t i = 0; i < distinct_; ++i) values.appendValue(valueOf(random_() % distinct_));
            dictionary_ = values.finish();
        }
        PodVector<UInt32> codes;
        while (codes.size() < rows) {
            codes.resize(std::min(rows, codes.size() + 1 + (random_() % longestRun_)), random_() % distinct_);
        }
        const ColumnPtr coded = Column::coded(std::move(codes), dictionary_);
        if (random_() % 10 == 0) return Column::constant(coded, rows);
        return random_() % 3 == 0 ? flatten(coded) : coded;
    }

private:
    Value valueOf(size_t number) const {
        if (type_.isNullable() && number % 5 == 0) return {};
        if (type_.isString()) return std::string(number % 20, 'x') + std::to_string(number);
        if (type_.isArray()) return Value::List(number % 3, number);
        return (static_cast<Int64>(number) - 3) * stride_;
    }

    DataType type_;
    std::mt19937_64& random_;
    size_t distinct_;
    Int64 stride_;
    size_t longestRun_;
    ColumnPtr dictionary_;
};

Value::List rowOf(const Columns& columns, const DataTypes& types, size_t row) {
    Value::List values;
    for (size_t i = 0; i < columns.size(); ++i) values.push_back(valueAt(*columns[i], row, types[i]));
    return values;
}

class KeyTableProperty : public testing::TestWithParam<int> {};

TEST_P(KeyTableProperty, NumbersKeysAsAMapDoes) {
    const DataTypes kinds{TypeId::Int8,
                          TypeId::Int32,
                          TypeId::Int64,
                          TypeId::Int128,
                          TypeId::String,
                          DataType(TypeId::Int16).nullable(),
                          DataType(TypeId::String).nullable(),
                          DataType::array(TypeId::UInt32)};
    std::mt19937_64 random(GetParam());
    DataTypes types;
    std::vector<RandomKeys> sources;
    for (int i = 0; i <= GetParam() % 3; ++i) {
        sources.emplace_back(types.emplace_back(kinds[random() % kinds.size()]), random);
    }

    KeyTable table(types);
    std::map<Value::List, std::pair<UInt32, UInt64>> idsAndHashes;
    for (int chunk = 0; chunk < 8; ++chunk) {
        const size_t rows = 1 + (random() % 500);
        Columns keys;
        for (RandomKeys& source : sources) keys.push_back(source.next(rows));
        const size_t before = table.size();
        const PodVector<UInt32> found = table.find(keys, rows);
        const PodVector<UInt64> hashes = hashRows(keys, rows);
        const Rows ids = table.insert(keys, rows);
        const Columns stored = table.keys(ids);

        std::vector<UInt32> newRows;
        for (UInt32 row = 0; row < rows; ++row) {
            const Value::List key = rowOf(keys, types, row);
            const auto [entry, isNew] = idsAndHashes.try_emplace(key, idsAndHashes.size(), hashes[row]);
            if (isNew) newRows.push_back(row);
            ASSERT_EQ(std::pair(ids[row], hashes[row]), entry->second);
            ASSERT_EQ(found[row], ids[row] < before ? ids[row] : KeyTable::kAbsent);
            ASSERT_TRUE(rowOf(stored, types, row) == key);
        }
        ASSERT_TRUE(std::ranges::equal(table.newRows(), newRows));
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, KeyTableProperty, testing::Range(0, 90));

}  // namespace
}  // namespace millrace
