#include <gmock/gmock.h>

#include "api/ArrowStreamAbi.h"
#include "millrace/Function.h"
#include "millrace/Pipeline.h"

namespace millrace::api {
namespace {

using testing::ElementsAre;

std::vector<std::string> rowsOf(Result result) {
    std::vector<std::string> rows;
    while (const std::optional<Chunk> chunk = result.next()) {
        for (size_t row = 0; row < chunk->front().size(); ++row) {
            std::vector<std::string> cells;
            for (const Column& column : *chunk) cells.push_back(column.isNull(row) ? "NULL" : column.text(row));
            rows.push_back(fmt::format("{}", fmt::join(cells, " ")));
        }
    }
    return rows;
}

std::string errorOf(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        return std::string(error.name());
    }
    return "no error";
}

Column integers(const std::vector<std::int64_t>& values) { return Column(values); }

/// The numbers from 1 to `count`, a chunk each.
Source countTo(std::int64_t count) {
    return [count, last = std::int64_t{0}]() mutable {
        return last < count ? std::optional(Chunk{integers({++last})}) : std::nullopt;
    };
}

struct Library : testing::Test {
    Connection connection = Database().connect();
};

TEST_F(Library, GivesTypedColumns) {
    Result result = connection.query("SELECT toDate('1970-01-03') AS day, nullIf({text:String}, '') AS text",
                                     {{"text", "x'); DROP TABLE t"}});
    EXPECT_EQ(result.schema()[1].type, "Nullable(String)");
    const Chunk chunk = result.next().value();
    EXPECT_THAT(chunk[0].values<std::uint16_t>(), ElementsAre(2));
    EXPECT_EQ(chunk[1].bytes(0), "x'); DROP TABLE t");
    EXPECT_EQ(errorOf([&] { chunk[0].values<double>(); }), "TYPE_MISMATCH");
    EXPECT_EQ(errorOf([&] { chunk[0].text(1); }), "ARGUMENT_OUT_OF_BOUND");
    EXPECT_FALSE(result.next());
    EXPECT_FALSE(result.next());
    EXPECT_EQ(errorOf([&] { connection.query("SELECT {text:String}"); }), "UNKNOWN_QUERY_PARAMETER");
}

TEST_F(Library, GivesAnArrowStream) {
    ArrowHandle<ArrowArrayStream> stream;
    connection.query("SELECT toInt32(number + 5) FROM numbers(2)").exportTo(stream);
    ArrowHandle<ArrowSchema> schema;
    ASSERT_EQ(stream.get_schema(&stream, &schema), 0);
    EXPECT_STREQ(schema.children[0]->format, "i");
    ArrowHandle<ArrowArray> batch;
    ASSERT_EQ(stream.get_next(&stream, &batch), 0);
    EXPECT_THAT(std::span(static_cast<const Int32*>(batch.children[0]->buffers[1]), batch.length), ElementsAre(5, 6));
    ArrowHandle<ArrowArray> end;
    ASSERT_EQ(stream.get_next(&stream, &end), 0);
    EXPECT_EQ(end.release, nullptr);

    ArrowHandle<ArrowArrayStream> failing;
    connection.query("SELECT throwIf(number = 1) FROM numbers(2)").exportTo(failing);
    EXPECT_EQ(failing.get_next(&failing, &end), EIO);
    EXPECT_THAT(failing.get_last_error(&failing), testing::HasSubstr("FUNCTION_THROW_IF"));
}

TEST_F(Library, InsertsAllOrNothing) {
    connection.execute("CREATE TABLE t (n UInt8, day Nullable(Date)) ORDER BY n; INSERT INTO t VALUES (1, NULL)");
    const Column days = Column(std::vector<std::string>{"2024-02-29", ""}).withNulls(std::vector<std::uint8_t>{0, 7});
    connection.insert("INSERT INTO t VALUES").push({integers({8, 9}), days});

    Insertion failing = connection.insert("INSERT INTO t VALUES");
    failing.push({integers({4, 5}), days});
    EXPECT_EQ(errorOf([&] { failing.push({integers({6, 300}), days}); }), "CANNOT_CONVERT_TYPE");
    EXPECT_EQ(errorOf([&] { failing.commit(); }), "CANNOT_CONVERT_TYPE");

    Insertion whole = connection.insert("INSERT INTO t VALUES");
    whole.push({integers({2, 3}), days});
    whole.commit();
    EXPECT_EQ(errorOf([&] { whole.push({integers({2, 3}), days}); }), "BAD_ARGUMENTS");
    EXPECT_THAT(rowsOf(connection.query("SELECT * FROM t ORDER BY n")),
                ElementsAre("1 NULL", "2 2024-02-29", "3 NULL"));
}

TEST_F(Library, RefusesAStatementOfAnotherKindBeforeItRuns) {
    EXPECT_EQ(errorOf([&] { connection.query("CREATE TABLE t (n UInt8) ORDER BY n"); }), "BAD_ARGUMENTS");
    EXPECT_EQ(errorOf([&] { connection.insert("SELECT 1"); }), "BAD_ARGUMENTS");
    EXPECT_THAT(rowsOf(connection.query("EXISTS t")), ElementsAre("0"));
}

TEST_F(Library, CancelsFromAnotherThread) {
    Result endless = connection.query("SELECT count() FROM system.numbers WHERE number % 7 = 1");
    const std::jthread canceller([&] { connection.cancel(); });
    EXPECT_EQ(errorOf([&] { endless.next(); }), "QUERY_WAS_CANCELLED");
}

TEST_F(Library, CallsTheProgramsFunction) {
    const Function halve{"halve", {"Int64"}, "Int32", [](const Chunk& arguments) {
                             std::vector<std::int64_t> halves;
                             for (const std::int64_t value : arguments[0].values<std::int64_t>()) {
                                 if (value % 2 != 0) throw std::domain_error("odd");
                                 halves.push_back(value / 2);
                             }
                             return Column(halves);
                         }};
    registerFunction(halve);
    EXPECT_THAT(rowsOf(connection.query("SELECT halve(if(number % 2, NULL, number)) FROM numbers(3)")),
                ElementsAre("0", "NULL", "1"));
    EXPECT_EQ(errorOf([&] { connection.execute("SELECT halve(number) FROM numbers(3)"); }), "STD_EXCEPTION");
    EXPECT_EQ(errorOf([&] { registerFunction(halve); }), "FUNCTION_ALREADY_EXISTS");
    EXPECT_EQ(errorOf([&] { registerFunction({"sumIf", {"Int8"}, "Int8", {}}); }), "FUNCTION_ALREADY_EXISTS");
}

TEST_F(Library, ReadsTheProgramsTable) {
    connection.addTable("counted", {{"n", "UInt16"}}, [] { return countTo(100); });
    EXPECT_THAT(rowsOf(connection.query("SELECT sum(n), (SELECT count() FROM counted) FROM counted")),
                ElementsAre("5050 100"));
}

class Summing final : public Processor {
    std::vector<Chunk> consume(const Chunk& chunk) override {
        for (const std::int64_t value : chunk[0].values<std::int64_t>()) sum_ += value;
        return {};
    }
    std::vector<Chunk> finish() override { return {{integers({sum_})}}; }

    std::int64_t sum_ = 0;
};

TEST_F(Library, RunsTheProgramsProcessors) {
    const Schema schema{{"n", "Int64"}};
    const auto summing = [] { return std::make_unique<Summing>(); };
    Pipeline ofSources(schema, {countTo(100), countTo(10)});
    EXPECT_THAT(rowsOf(ofSources.add(schema, summing).resize(1).add(schema, summing).run()), ElementsAre("5105"));
    EXPECT_EQ(errorOf([&] { ofSources.run(); }), "BAD_ARGUMENTS");

    Pipeline ofQuery(connection.query("SELECT toInt64(number) FROM numbers(100000)"));
    EXPECT_THAT(rowsOf(ofQuery.resize(4).add(schema, summing).resize(1).add(schema, summing).run()),
                ElementsAre("4999950000"));
}

}  // namespace
}  // namespace millrace::api
