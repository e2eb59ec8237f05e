#include <gmock/gmock.h>

#include "SessionFixture.h"
#include "base/SettingsTable.h"
#include "columns/ColumnOperations.h"
#include "pipeline/Executors.h"

namespace millrace {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::ThrowsMessage;

using Statements = SessionFixture;

TEST_F(Statements, PushedRowsAppearOnlyWhenTheInsertFinishes) {
    run("CREATE TABLE t (n UInt8, twice DEFAULT 2 * n) ENGINE = MergeTree ORDER BY n");
    for (const bool finishes : {false, true}) {
        BlockIO io = begin("INSERT INTO t (n) VALUES");
        ASSERT_TRUE(io.pipeline.isPushing());
        PushingExecutor executor(io.pipeline);
        executor.push(Chunk({constantColumn(TypeId::UInt8, 7, 3)}, 3));
        executor.finish();
        EXPECT_EQ(run("SELECT count() FROM t"), "0\n");
        if (finishes) io.finish();
    }
    EXPECT_EQ(run("SELECT sum(twice) FROM t"), "42\n");
}

TEST_F(Statements, ATableThatIsDroppedDuringAReadIsReadToItsEnd) {
    run("CREATE TABLE t ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(300000)");
    BlockIO io = begin("SELECT * FROM t");
    PullingExecutor executor(io.pipeline);
    size_t rows = executor.pull()->rows();
    run("DROP TABLE t");
    while (const auto chunk = executor.pull()) rows += chunk->rows();
    EXPECT_EQ(rows, 300000U);
}

TEST_F(Statements, CancellingAListedProcessStopsItAndFreesItsMemory) {
    BlockIO io = begin("SELECT DISTINCT number FROM system.numbers");
    {
        const ProcessScope scope(*io.process);
        PullingExecutor executor(io.pipeline);
        ASSERT_TRUE(executor.pull());
        EXPECT_GT(io.process->memory->used(), 0U);
        instance.processes.snapshot().at(0)->cancellation->cancel();
        const auto drain = [&] {
            while (executor.pull()) {
            }
        };
        EXPECT_THAT(drain, testing::Throws<Error>(testing::Property(&Error::code, ErrorCode::QUERY_WAS_CANCELLED)));
    }
    EXPECT_EQ(io.process->memory->charged(), 0U);
    io = {};
    EXPECT_TRUE(instance.processes.snapshot().empty());
}

TEST_F(Statements, ARefusedValueIsNamedWithItsRowAndColumn) {
    run("CREATE TABLE t (id UInt64, level UInt16) ENGINE = Memory");
    EXPECT_THAT([&] { run("INSERT INTO t VALUES (1, 1), (2, -5)"); },
                ThrowsMessage<Error>(ContainsRegex("-5 .*row 2, column level")));
    EXPECT_THAT([&] { run("INSERT INTO t SELECT number, number FROM numbers(99999)"); },
                ThrowsMessage<Error>(ContainsRegex("65536 .*row 65537, column level")));
}

/// Processors, each followed by the header of its output, from the end of a pipeline towards its sources.
void expectStages(std::string_view explanation,
                  std::initializer_list<std::pair<std::string_view, std::string_view>> stages) {
    std::string words;
    for (const char character : explanation) {
        const bool isBlank = character == ' ' || character == '\n';
        if (!isBlank || !words.ends_with(' ')) words += isBlank ? ' ' : character;
    }
    size_t position = 0;
    for (const auto& [processor, header] : stages) {
        position = words.find(fmt::format("{} Header: {} ", processor, header), position);
        ASSERT_NE(position, std::string::npos) << processor << " in\n" << explanation;
    }
}

TEST_F(Statements, ExplainPipelineShowsTheStreamsWhereTheyJoinAndEveryHeader) {
    run("CREATE TABLE cx1 (eventId Int64, `案例号` String, `金额` UInt8) ENGINE = MergeTree ORDER BY (`案例号`, "
        "eventId);"
        "INSERT INTO cx1 SELECT number, toString(number % 1000), number % 256 FROM numbers(1000000);"
        "SET max_threads = 4");
    const auto explain = [&](std::string_view query) {
        return run(fmt::format("EXPLAIN PIPELINE header = 1 {}", query));
    };
    constexpr std::string_view kAll = "eventId Int64 案例号 String 金额 UInt8";
    constexpr std::string_view kRead = "(ReadFromMergeTree) MergeTreeSelect × 4 0 → 1";
    expectStages(explain("SELECT * FROM cx1"), {{"Resize 4 → 1", kAll}, {kRead, kAll}});

    constexpr std::string_view kGrouped = "FROM cx1 WHERE eventId % 10 > 3 GROUP BY `案例号`, eventId LIMIT 100";
    expectStages(explain(fmt::format("SELECT `案例号`, eventId {}", kGrouped)),
                 {{"(Limit) Limit", "案例号 String eventId Int64"},
                  {"Resize 4 → 1", "案例号 String eventId Int64"},
                  {"AggregatingTransform × 4", "eventId Int64 案例号 String"},
                  {kRead, "eventId Int64 案例号 String"}});
    expectStages(explain(fmt::format("SELECT `案例号`, eventId, avg(`金额`) {}", kGrouped)),
                 {{"(Limit) Limit", "案例号 String eventId Int64 avg(金额) Float64"},
                  {"Resize 4 → 1", "案例号 String eventId Int64 avg(金额) Float64"},
                  {"AggregatingTransform × 4", kAll},
                  {kRead, kAll}});
}

TEST_F(Statements, EveryKindOfExplainDescribesTheQuery) {
    constexpr std::string_view kQuery = "SELECT sum(number) FROM numbers(1000)";
    EXPECT_THAT(run(fmt::format("EXPLAIN AST {}", kQuery)), HasSubstr("Function sum"));
    EXPECT_THAT(run(fmt::format("EXPLAIN PLAN header = 1 {}", kQuery)), HasSubstr("sum(number) UInt64"));
    EXPECT_THAT(run(fmt::format("EXPLAIN PIPELINE graph = 1 {}", kQuery)), testing::StartsWith("digraph"));
    EXPECT_THAT(run(fmt::format("EXPLAIN ANALYZE {}", kQuery)), HasSubstr("1000"));
    EXPECT_THROW(run(fmt::format("EXPLAIN PLAN colour = 1 {}", kQuery)), Error);
}

TEST(SettingsTables, FindEveryLineAndAcceptEveryDefault) {
    for (const SettingsTable& table : {SettingsTable::forQueries(), SettingsTable::forMergeTree()}) {
        for (const SettingDefinition& listed : table.all()) {
            const SettingDefinition setting = table.get(listed.name);
            EXPECT_NO_THROW(setting.accept(setting.defaultValue)) << listed.name;
        }
    }
}

}  // namespace
}  // namespace millrace
