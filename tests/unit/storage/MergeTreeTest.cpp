#include <filesystem>
#include <fstream>
#include <random>

#include <gtest/gtest.h>

#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "expression/FunctionRegistry.h"
#include "functions/scalar/In.h"
#include "pipeline/Executors.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "sql/Parser.h"
#include "sql/Statement.h"
#include "storage/Catalog.h"
#include "storage/PartInfo.h"
#include "storage/Transaction.h"
#include "storage/merge_tree/part/BlockCache.h"
#include "storage/merge_tree/write/MergePolicy.h"

namespace millrace {
namespace {

using Random = std::mt19937_64;
using RowValues = std::vector<Value>;

class MergeTree : public testing::Test {
protected:
    void SetUp() override {
        std::string pattern = std::filesystem::temp_directory_path() / "millrace-test-XXXXXX";
        path_ = ::mkdtemp(pattern.data());
        reopen();
    }
    void TearDown() override { std::filesystem::remove_all(path_); }

    void reopen() {
        catalog_.reset();
        catalog_.emplace(path_, [](const ast::ExpressionPtr& column, const Header& columns) {
            return makeColumn(columns[*findColumnNamed(columns, column->names.front())]);
        });
    }

    TablePtr table() { return catalog_->get("default", "t").table; }

    void create(std::string_view columnsAndEngine) {
        const auto statement = parseStatement(fmt::format("CREATE TABLE default.t {}", columnsAndEngine));
        Transaction transaction;
        catalog_->create(std::get<ast::CreateTable>(statement->body), transaction);
        transaction.commit();
        header_ = table()->schema().storedColumns();
    }

    Columns insert(size_t rows, const std::function<RowValues(size_t)>& row) {
        std::vector<ColumnBuilder> builders;
        for (const Field& field : header_) builders.emplace_back(field.type);
        for (size_t i = 0; i < rows; ++i) {
            for (const auto& [builder, value] : std::views::zip(builders, row(i))) builder.appendValue(value);
        }
        Columns columns;
        for (ColumnBuilder& builder : builders) columns.push_back(builder.finish());
        Transaction transaction;
        QueryPipelineBuilder builder(Pipe(makeSource(header_, Chunk(columns, rows))), 1);
        const SinkFactory sinks = table()->write(builder, transaction, context_);
        QueryPipeline pipeline = std::move(builder).finish(sinks);
        CompletedExecutor(pipeline).execute();
        transaction.commit();
        return columns;
    }

    QueryPipeline scan(const Exprs& filters = {}) {
        return QueryPipelineBuilder(table()->read({.columns = header_, .filters = filters}), 1).finish();
    }

    std::vector<RowValues> rowsOf(QueryPipeline pipeline) const {
        std::vector<RowValues> rows;
        PullingExecutor executor(pipeline);
        while (const auto chunk = executor.pull()) {
            for (size_t row = 0; row < chunk->rows(); ++row) {
                rows.emplace_back();
                for (size_t i = 0; i < header_.size(); ++i)
                    rows.back().push_back(valueAt(*(*chunk)[i], row, header_[i].type));
            }
        }
        return rows;
    }

    std::vector<std::filesystem::path> filesIn(const std::string& folder) const {
        return {std::filesystem::directory_iterator(path_ / folder), {}};
    }

    ExprPtr randomPredicate(Random& random, const Columns& columns, int depth) const;

    std::filesystem::path path_;
    std::optional<Catalog> catalog_;
    Header header_;
    FunctionContext context_;
};

std::optional<ErrorCode> codeOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.code();
    }
    return std::nullopt;
}

ExprPtr MergeTree::randomPredicate(Random& random, const Columns& columns, int depth) const {
    if (depth > 0 && random() % 3 != 0) {
        const ExprPtr left = randomPredicate(random, columns, depth - 1);
        if (random() % 5 == 0) return callFunction("not", {left}, context_);
        return callFunction(random() % 3 == 0 ? "or" : "and", {left, randomPredicate(random, columns, depth - 1)},
                            context_);
    }
    const size_t position = random() % (header_.size() - 1);
    const ExprPtr column = makeColumn(header_[position]);
    const auto someValue = [&] {
        return makeConstant(column->type, slice(columns[position], random() % columns[position]->size(), 1));
    };
    constexpr std::array kComparisons{"equals", "notEquals", "less", "lessOrEquals", "greater", "greaterOrEquals"};
    switch (const size_t choice = random() % (kComparisons.size() + 2)) {
        case kComparisons.size(): return callFunction("isNull", {column}, context_);
        case kComparisons.size() + 1:
            return makeInList(column, {someValue(), someValue()}, {.negated = random() % 2 == 0}, context_);
        default:
            return callFunction(kComparisons[choice],
                                random() % 2 == 0 ? Exprs{column, someValue()} : Exprs{someValue(), column}, context_);
    }
}

TEST_F(MergeTree, PruningKeepsEveryRowThatAPlainScanFinds) {
    constexpr size_t kRows = 400'000;
    create(
        "(p UInt8, a Nullable(Int16), b String, c UInt32, f Float64, s String, n Nullable(UInt8), id UInt32) "
        "ENGINE = MergeTree PARTITION BY p ORDER BY (a, b, c) SETTINGS allow_nullable_key = 1");
    Random random(1);  // NOLINT(bugprone-random-generator-seed)
    const Columns columns = insert(kRows, [&](size_t id) -> RowValues {
        const auto a = static_cast<int>(random() % 5) - 2;
        const Value fraction = a == 0 && random() % 9 == 0 ? std::nan("") : a + (static_cast<double>(random() % 4) / 4);
        return {random() % 2,
                a == 2 ? Value() : a,
                fmt::to_string(random() % 3),
                random() % 1000,
                fraction,
                std::string(70, '\xFF') + fmt::to_string(a),
                a < 0 ? Value() : Value(random() % 2),
                id};
    });
    for (int round = 0; round < 300; ++round) {
        const Exprs filters{randomPredicate(random, columns, 2), randomPredicate(random, columns, 1)};
        const ExprPtr predicate = conjunction(filters, context_);
        SCOPED_TRACE(describe(*predicate));
        const Buffer passes =
            truthFlags(Evaluator(header_, {predicate}).evaluate(columns, kRows).front(), predicate->type);

        const ScanRequest request{
            .columns = {header_.back()}, .filterColumns = {header_.begin(), header_.end() - 1}, .filters = filters};
        QueryPipeline pipeline = QueryPipelineBuilder(table()->read(request), 1).finish();
        PullingExecutor executor(pipeline);
        std::string found(kRows, 0);
        while (const auto chunk = executor.pull()) {
            const ColumnPtr ids = flatten((*chunk)[0]);
            for (const UInt32 id : ids->values<UInt32>()) ++found[id];
        }
        ASSERT_TRUE(found == passes.view().substr(0, kRows));
    }
}

TEST_F(MergeTree, AFlippedByteGivesAnError) {
    create("(k UInt32, s String, a Array(Nullable(Float64))) ENGINE = MergeTree ORDER BY k");
    insert(3000,
           [](size_t i) -> RowValues { return {i, fmt::format("text {}", i / 400), Value::List(i / 1000, 0.5)}; });
    // The filter has the scan read the index too, and so every byte of the file.
    const Exprs filters{callFunction("greater", {makeColumn(header_[0]), makeConstant(TypeId::UInt32, 5)}, context_)};
    const auto expected = rowsOf(scan(filters));
    const std::filesystem::path part = filesIn("parts").front();
    const auto flip = [&](std::streamoff offset) {
        std::fstream file(part, std::ios::in | std::ios::out | std::ios::binary);
        const int byte = file.seekg(offset).get();
        file.seekp(offset).put(static_cast<char>(byte ^ (1 << (offset % 8))));
    };
    for (std::streamoff offset = 0; std::cmp_less(offset, std::filesystem::file_size(part)); ++offset) {
        flip(offset);
        reopen();
        const auto code = codeOf([&] { rowsOf(scan(filters)); });
        ASSERT_TRUE(code == ErrorCode::CHECKSUM_DOESNT_MATCH || code == ErrorCode::CORRUPTED_DATA) << offset;
        flip(offset);
    }
    reopen();
    EXPECT_TRUE(rowsOf(scan(filters)) == expected);
}

TEST_F(MergeTree, ADroppedTableIsReadToItsEnd) {
    create("(k UInt32, s String) ENGINE = MergeTree ORDER BY k");
    for (int part = 0; part < 3; ++part) insert(5000, [](size_t i) -> RowValues { return {i, fmt::to_string(i)}; });
    const auto expected = rowsOf(scan());
    reopen();
    QueryPipeline pipeline = scan();
    Transaction transaction;
    catalog_->drop("default", "t", transaction);
    transaction.commit();
    EXPECT_TRUE(filesIn("parts").empty());
    EXPECT_EQ(codeOf([&] { table(); }), ErrorCode::UNKNOWN_TABLE);
    EXPECT_TRUE(rowsOf(std::move(pipeline)) == expected);
}

TEST_F(MergeTree, OpeningSetsAsideUnknownPartsAndNeedsItsCatalog) {
    create("(k UInt32) ENGINE = MergeTree ORDER BY k");
    insert(10000, [](size_t i) -> RowValues { return {i}; });
    const std::filesystem::path part = filesIn("parts").front();
    std::filesystem::copy_file(part, path_ / "parts/stray.part");
    std::filesystem::copy_file(part, path_ / "parts/unfinished.tmp");
    reopen();
    EXPECT_EQ(filesIn("parts"), std::vector{part});
    EXPECT_EQ(filesIn("detached"), std::vector{path_ / "detached/stray.part"});
    EXPECT_EQ(codeOf([&] { Catalog(path_, {}); }), ErrorCode::CANNOT_OPEN_FILE);

    catalog_.reset();
    std::filesystem::remove(path_ / "catalog.db");
    EXPECT_EQ(codeOf([&] { reopen(); }), ErrorCode::CORRUPTED_DATA);
    EXPECT_EQ(codeOf([&] { reopen(); }), ErrorCode::CORRUPTED_DATA);
    EXPECT_EQ(filesIn("parts"), std::vector{part});
}

TEST_F(MergeTree, ANewerFormatIsRefused) {
    catalog_.reset();
    constexpr std::streamoff kUserVersionLowByte = 63;
    std::fstream(path_ / "catalog.db", std::ios::in | std::ios::out).seekp(kUserVersionLowByte).put(100);
    EXPECT_EQ(codeOf([&] { reopen(); }), ErrorCode::UNKNOWN_FORMAT_VERSION);
}

TEST_F(MergeTree, ConcurrentSmallInsertsAllLastAndAreMerged) {
    constexpr size_t kThreads = 8;
    constexpr size_t kInserts = 40;
    create("(k UInt32) ENGINE = MergeTree ORDER BY k");
    std::vector<std::jthread> writers;
    for (size_t thread = 0; thread < kThreads; ++thread) {
        writers.emplace_back([&, thread] {
            for (size_t i = 0; i < kInserts; ++i)
                insert(1, [&](size_t /*row*/) -> RowValues { return {(thread * kInserts) + i}; });
        });
    }
    writers.clear();
    EXPECT_TRUE(filesIn("parts").empty());
    EXPECT_LT(table()->parts().size(), kThreads * kInserts);
    reopen();
    std::vector<RowValues> rows = rowsOf(scan());
    std::ranges::sort(rows);
    ASSERT_EQ(rows.size(), kThreads * kInserts);
    for (size_t i = 0; i < rows.size(); ++i) EXPECT_TRUE(rows[i].front() == i);
}

TEST(MergePolicy, BoundsThePartCountAndTheRewriting) {
    for (const UInt64 partBytes : {UInt64{1} << 10, UInt64{100} << 20}) {
        constexpr size_t kInserts = 5000;
        std::vector<UInt64> sizes;
        UInt64 rewritten = 0;
        for (size_t i = 0; i < kInserts; ++i) {
            sizes.push_back(partBytes);
            for (MergeChoice choice = chooseMerge(sizes); choice.count != 0; choice = chooseMerge(sizes)) {
                const auto chosen = std::span(sizes).subspan(choice.first, choice.count);
                chosen.front() = std::reduce(chosen.begin(), chosen.end());
                rewritten += chosen.front();
                const auto rest = sizes.begin() + std::ssize(std::span(sizes).first(choice.first + 1));
                sizes.erase(rest, rest + std::ssize(chosen) - 1);
            }
            ASSERT_LE(sizes.size(), partBytes < 1'000'000 ? 50U : 200U);
        }
        EXPECT_LE(rewritten, 6 * kInserts * partBytes);
    }
}

TEST(BlockCache, KeepsWhatIsWantedTwiceWithinItsCapacity) {
    BlockCache cache(300);
    std::array<BlockCache::Slot, 5> slots;
    const auto kept = [&] {
        return std::ranges::count_if(slots, [](const auto& slot) { return slot.peek() != nullptr; });
    };
    const auto load = [] {
        // The cache never looks inside a block.
        const auto owner = std::make_shared<int>();
        return BlockCache::Loaded{.block = {owner, reinterpret_cast<const EncodedColumn*>(owner.get())}, .bytes = 100};
    };
    for (auto& slot : slots) cache.get(slot, load);
    EXPECT_EQ(kept(), 0);
    for (auto& slot : slots) cache.get(slot, load);
    EXPECT_EQ(kept(), 3);
    EXPECT_EQ(cache.get(slots.back(), load), slots.back().peek());
}

}  // namespace
}  // namespace millrace
