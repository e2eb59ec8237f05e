#include <random>

#include <gtest/gtest.h>

#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"
#include "storage/encoding/EncodedIntegers.h"
#include "storage/encoding/StoredBytes.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

using Random = std::mt19937_64;

/// Numbers in one of the shapes that the encodings look for, or in several at once.
std::vector<UInt64> randomNumbers(Random& random, size_t count) {
    const auto rarely = [&] { return UInt64{1} << (random() % 2 == 0 ? 0 : random() % 12); };
    const UInt64 mask = ~UInt64{0} >> (random() % 64);
    const UInt64 base = random() % 2 == 0 ? 0 : random();
    const UInt64 changeEvery = rarely();
    const UInt64 exceptionEvery = rarely();
    const UInt64 distinct = random() % 3 == 0 ? 1 + (random() % 40) : 0;
    const bool rises = random() % 4 == 0;

    std::vector<UInt64> numbers(count);
    UInt64 current = 0;
    for (UInt64& number : numbers) {
        if (random() % changeEvery == 0) {
            const UInt64 drawn = distinct != 0 ? random() % distinct * 0x9E3779B97F4A7C15 : random();
            current = rises ? current + (drawn % 5) : drawn & mask;
        }
        number = base + (random() % exceptionEvery == 0 ? current : 0);
    }
    return numbers;
}

ColumnPtr randomColumn(Random& random, const DataType& type, size_t rows) {
    const std::vector<UInt64> numbers = randomNumbers(random, rows);
    if (type.isNullable()) {
        PodVector<UInt8> nulls;
        for (const UInt64 number : numbers) nulls.push_back(number % 2);
        return Column::nullable(randomColumn(random, type.nullable(false), rows), std::move(nulls));
    }
    if (type.physical() == Physical::Array) {
        PodVector<UInt64> offsets(1, 0);
        for (const UInt64 number : numbers) offsets.push_back(offsets.back() + (number % 4));
        const ColumnPtr elements = randomColumn(random, type.element(), offsets.back());
        return Column::array(std::move(offsets), elements);
    }
    if (type.isTuple()) {
        Columns elements;
        for (const DataType& element : type.children()) elements.push_back(randomColumn(random, element, rows));
        return Column::tuple(std::move(elements), rows);
    }
    ColumnBuilder builder(type);
    const bool decimals = type.isFloat() && random() % 2 == 0;
    for (const UInt64 number : numbers) {
        if (decimals) {
            builder.appendValue(static_cast<Int16>(number) / 100.0);
        } else if (type.isString()) {
            builder.pushString(number % 7 == 0 ? "" : fmt::format("{:x>{}}", number, number % 90));
        } else {
            for (size_t byte = 0; byte < type.width(); ++byte) builder.push<UInt8>(number >> (byte % 8 * 8));
        }
    }
    return builder.finish();
}

/// Every bit of every value.
std::string contentsOf(const ColumnPtr& column) {
    PodVector<char> bytes;
    for (size_t row = 0; row < column->size(); ++row) ByteWriter(bytes).writeValue(*column, row);
    return {bytes.begin(), bytes.end()};
}

PodVector<UInt32> randomRows(Random& random, size_t size) {
    const size_t begin = random() % size;
    const size_t end = begin + 1 + (random() % (size - begin));
    const size_t gap = size_t{1} << (random() % 3 * 2 * (1 + (random() % 3)));
    PodVector<UInt32> rows;
    for (size_t row = begin; row < end; row += 1 + (random() % gap)) rows.push_back(row);
    return rows;
}

/// Returns the block's first byte.
char checkRoundTrip(Random& random, const DataType& type) {
    const size_t size = 1 + (random() % (size_t{1} << (3 + (random() % 12))));
    const ColumnPtr column = randomColumn(random, type, size);
    EncodedBytes bytes;
    encodeColumn(column, type, random() % 4 == 0 ? Compression::Zstd : Compression::Lz4, bytes);
    const auto file = std::make_shared<StoredBytes>(std::move(bytes.frames), "frames");
    const Buffer head = std::move(bytes.head);
    ByteReader in(head.view());
    const EncodedColumnPtr stored = parseColumn(in, head, type, size, {.file = file});
    EXPECT_TRUE(in.atEnd());

    for (int attempt = 0; attempt < 4; ++attempt) {
        const PodVector<UInt32> rows = randomRows(random, size);
        EXPECT_TRUE(contentsOf(stored->decode(RowSelection::of(rows))) == contentsOf(take(column, rows)));
        if (stored->entryCount() == 0) continue;
        // Flag the entries that equal one row, and expect the rows that do.
        const std::string wanted = contentsOf(slice(column, rows[0], 1));
        const auto flagsOf = [&](const ColumnPtr& values) {
            PodVector<UInt8> flags;
            for (size_t i = 0; i < values->size(); ++i)
                flags.push_back(contentsOf(slice(values, i, 1)) == wanted ? 1 : 0);
            return flags;
        };
        const Buffer spread = stored->spread(flagsOf(stored->entries()), RowSelection::of(rows));
        EXPECT_TRUE(std::ranges::equal(spread.as<UInt8>(), flagsOf(take(column, rows))));
    }
    EXPECT_TRUE(contentsOf(stored->decode(RowSelection::range(0, size))) == contentsOf(column));
    return head.data()[0];
}

TEST(Encoding, IntegersRoundTripInEveryEncoding) {
    std::set<IntegerEncoding> used;
    for (UInt64 seed = 0; seed < 1200; ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        const DataType type = DataType::integer(seed % 8 < 4, size_t{1} << (seed % 4));
        used.insert(static_cast<IntegerEncoding>(checkRoundTrip(random, type)));
    }
    EXPECT_EQ(used.size(), static_cast<size_t>(IntegerEncoding::Sparse) + 1);
}

TEST(Encoding, OtherTypesRoundTrip) {
    for (const char* name : {"Float32", "Float64", "String", "FixedString(3)", "FixedString(4)", "Int128",
                             "Nullable(Int32)", "Nullable(String)", "Nullable(UUID)", "Array(Nullable(String))",
                             "Array(Array(Float64))", "Tuple(String, Nullable(Date))", "Map(String, UInt16)"}) {
        for (UInt64 seed = 0; seed < 40; ++seed) {
            SCOPED_TRACE(fmt::format("{} {}", name, seed));
            Random random(seed);
            checkRoundTrip(random, parseType(name));
        }
    }
}

TEST(Encoding, ForgedHeadsAreRefused) {
    // Each is for two rows. `1, N, V` is a Constant sequence of N times V.
    const std::vector<std::pair<const char*, std::vector<char>>> heads{
        {"UInt8", {1, 3, 7}},                                 // Three rows.
        {"UInt8", {4, 2, 1, 1, 7, 1, 2, 1}},                  // Code 1, in a dictionary of one value.
        {"UInt8", {5, 2, 1, 1, 1, 2, 1, 2, 7}},               // A mark on row 2.
        {"UInt8", {5, 2, 1, 1, 1, 1, 1, 1, 7}},               // A mark, and no entry for it.
        {"Nullable(UInt8)", {1, 2, 2, 1, 2, 7}},              // The flag 2.
        {"Float64", {11, 1, 2, 7}},                           // Eleven decimal places.
        {"String", {2, 0, 1, 2, 5, 0, 0, 0}},                 // Ten bytes, and no frames.
        {"Array(UInt8)", {3, 3, 1, 1, 5, 1, 3, 0, 1, 4, 7}},  // Offsets that pass the elements.
    };
    for (const auto& [type, bytes] : heads) {
        const Buffer head = PodVector<char>(bytes);
        ByteReader in(head.view());
        try {
            parseColumn(in, head, parseType(type), 2, {});
            ADD_FAILURE() << type;
        } catch (const Error& error) {
            EXPECT_EQ(error.code(), ErrorCode::CORRUPTED_DATA) << type;
        }
    }
}

}  // namespace
}  // namespace millrace
