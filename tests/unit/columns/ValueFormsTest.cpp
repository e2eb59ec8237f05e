#include <random>

#include <gtest/gtest.h>

#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"
#include "columns/text/ValueReader.h"
#include "columns/text/ValueText.h"
#include "types/Dispatch.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

Value randomValue(const DataType& type, std::mt19937_64& random) {
    if (type.isNullable() && random() % 4 == 0) return {};
    if (type.isFloat())
        return std::ldexp(static_cast<Float64>(static_cast<Int64>(random())), static_cast<int>(random() % 200) - 150);
    if (type.isText() || type.is(TypeId::IPv6)) {
        std::string text(type.isString() ? random() % 40 : type.width(), 0);
        for (char& byte : text) byte = "ab'\"\t\n\0,\\\xE2"[random() % 10];
        return text;
    }
    if (type.physical() < Physical::Array)
        return static_cast<Int64>(random() % 60'000) - (isSignedInteger(type.physical()) ? 20'000 : 0);
    Value::List items(type.isTuple() ? type.children().size() : random() % 3);
    for (size_t i = 0; i < items.size(); ++i) items[i] = randomValue(type.children()[type.isTuple() ? i : 0], random);
    return items;
}

/// Calls `check` with a type and a column that holds one random value of it.
void forRandomValues(const std::function<void(const DataType&, const Column&)>& check) {
    std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
    for (const char* name :
         {"Int32", "UInt128", "Float64", "Decimal(12, 5)", "Date", "Date32", "DateTime('Asia/Tokyo')", "DateTime64(4)",
          "UUID", "IPv4", "IPv6", "String", "FixedString(3)", "Nullable(Int64)", "Array(Nullable(String))",
          "Map(String, Tuple(Date, Array(Float64)))"}) {
        const DataType type = parseType(name);
        for (int i = 0; i < 200; ++i) check(type, *flatten(constantColumn(type, randomValue(type, random), 1)));
    }
}

TEST(ValueForms, TextReadsBackInEveryStyle) {
    forRandomValues([](const DataType& type, const Column& column) {
        for (const TextStyle style : {TextStyle::Raw, TextStyle::Escaped, TextStyle::Csv, TextStyle::Quoted}) {
            const std::string text = valueText(column, 0, type, style);
            ColumnBuilder builder(type);
            ASSERT_TRUE(ValueReader(type, style).tryRead(text, builder)) << type.name() << ' ' << text;
            ASSERT_EQ(compareCells(column, 0, *builder.finish(), 0, type), 0) << type.name() << ' ' << text;
        }
    });
}

TEST(ValueForms, TextThatIsCutShortAddsAWholeRowOrNone) {
    forRandomValues([](const DataType& type, const Column& column) {
        const std::string text = valueText(column, 0, type);
        const ValueReader reader(type, TextStyle::Quoted);
        ColumnBuilder builder(type);
        const size_t rows = reader.tryRead(text.substr(0, text.size() * 2 / 3), builder) ? 1 : 0;
        reader.read(text, builder);
        ASSERT_EQ(builder.size(), rows + 1);
        ASSERT_EQ(compareCells(column, 0, *builder.finish(), rows, type), 0) << text;
    });
}

TEST(ValueForms, BinaryReadsBackAndIsRefusedWhenCutShort) {
    forRandomValues([](const DataType& type, const Column& column) {
        PodVector<char> bytes;
        ByteWriter(bytes).writeValue(column, 0);
        ColumnBuilder builder(type);
        ByteReader({bytes.data(), bytes.size()}).readValue(builder);
        ASSERT_EQ(compareCells(column, 0, *builder.finish(), 0, type), 0) << type.name();
        EXPECT_THROW(ByteReader({bytes.data(), bytes.size() - 1}).readValue(builder), Error);
    });
}

}  // namespace
}  // namespace millrace
