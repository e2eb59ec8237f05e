#include <random>

#include <gtest/gtest.h>

#include "base/Cancellation.h"
#include "base/MemoryAccount.h"
#include "base/ThreadPool.h"
#include "pipeline/BasicTransforms.h"
#include "pipeline/Executors.h"
#include "pipeline/Numbers.h"
#include "pipeline/Routing.h"

namespace millrace {
namespace {

/// Large enough for a chunk to be charged to the memory account.
constexpr size_t kRows = 300;

enum class Mishap : UInt8 { None, EarlyClose, Error, Cancellation };

/// Builds a graph from every kind of routing, with at most one mishap, and knows which rows it should give.
class RandomGraph {
public:
    RandomGraph(UInt64 seed, Mishap mishap) : random_(seed), mishap_(mishap), threads_(1 + below(16)) {}

    QueryPipeline build(Numbers& expected) {
        QueryPipelineBuilder builder = grow(2, expected);
        std::ranges::sort(expected);
        return std::move(builder).finish();
    }

    bool hasStruck() const { return fuse_ < 0; }

private:
    size_t below(size_t bound) { return random_() % bound; }

    Sources leaves(Numbers& rows) {
        Sources sources(1 + below(4));
        for (SourcePtr& source : sources) {
            const UInt64 first = std::exchange(next_, next_ + (below(6) * kRows));
            std::ranges::copy(sequence(first, next_), std::back_inserter(rows));
            source = countingSource(first, next_, kRows);
        }
        return sources;
    }

    ProcessorPtr hazard() {
        if (mishap_ == Mishap::EarlyClose && below(2) == 0) return stopAfter((1 + below(4)) * kRows);
        return makeTransform("Hazard", numberHeader(), numberHeader(), [this](const Chunk& chunk) {
            // Lets other threads in, even on one core.
            if (numbersIn(chunk).front() % 7 == 0) std::this_thread::sleep_for(std::chrono::microseconds(50));
            if (mishap_ < Mishap::Error || fuse_-- != 0) return;
            if (mishap_ == Mishap::Error) fail(ErrorCode::BAD_ARGUMENTS, "A mishap");
            Cancellation::current()->cancel();
        });
    }

    void addStore(QueryPipelineBuilder& builder) {
        struct Store {
            std::mutex mutex;
            std::vector<Chunk> chunks;
        };
        const auto store = std::make_shared<Store>();
        Sources sources(1 + below(4));
        for (SourcePtr& source : sources) {
            source = makeSource("Drain", numberHeader(), [store] -> std::optional<Chunk> {
                const std::scoped_lock lock(store->mutex);
                if (store->chunks.empty()) return std::nullopt;
                Chunk chunk = std::move(store->chunks.back());
                store->chunks.pop_back();
                return chunk;
            });
        }
        const auto fill = [store](Chunk chunk) {
            const std::scoped_lock lock(store->mutex);
            store->chunks.push_back(std::move(chunk));
        };
        builder.addBarrier([&](const Header& header) { return makeSink("Fill", header, fill); }, {},
                           std::move(sources));
    }

    void addDoubling(QueryPipelineBuilder& builder, Numbers& rows) {
        builder.resize(1);
        if (below(2) == 0) {
            builder.addTransform(std::make_unique<Copy>(numberHeader(), 2));
        } else {
            builder.addTransform(std::make_unique<Fork>(numberHeader(), 2));
            builder.resize(3);
        }
        std::ranges::copy(Numbers(rows), std::back_inserter(rows));
    }

    void addStage(QueryPipelineBuilder& builder, size_t depth, Numbers& rows) {
        const TransformFactory hazards = [this](const Header& /*header*/) { return hazard(); };
        Numbers others;
        switch (below(depth == 0 ? 9 : 11)) {
            case 0: builder.resize(1 + below(6)); break;
            case 1:
                builder.addTransform(
                    std::make_unique<StrictResize>(numberHeader(), builder.streamCount(), 1 + below(4)));
                break;
            case 2: builder.concatenate(); break;
            case 3: addStore(builder); break;
            case 4: addDoubling(builder, rows); break;
            case 5:
                builder.addSimpleTransform([](const Header& in) { return makeSquashingTransform(in, 2 * kRows, 0); });
                break;
            case 6:
                builder.addOrderedTransform(1 + below(4), [](const Header& in) {
                    return makeCountingTransform(in, std::make_shared<std::atomic<UInt64>>());
                });
                break;
            case 7:
                builder.addTrailingSources(leaves(others));
                builder.resize(builder.streamCount() + 1);
                break;
            case 9: builder.unite(grow(depth - 1, others)); break;
            case 10:
                builder.runFirst(grow(depth - 1, others), [](const Header& header) {
                    return makeSink("Build", header, [](const Chunk& /*chunk*/) {});
                });
                return;
            default: builder.addSimpleTransform(hazards);
        }
        std::ranges::copy(others, std::back_inserter(rows));
    }

    QueryPipelineBuilder grow(size_t depth, Numbers& rows) {
        QueryPipelineBuilder builder(Pipe(numberHeader(), leaves(rows)), threads_);
        for (size_t stages = below(6); stages > 0; --stages) addStage(builder, depth, rows);
        builder.addSimpleTransform([this](const Header& /*header*/) { return hazard(); });
        return builder;
    }

    std::mt19937_64 random_;
    Mishap mishap_;
    size_t threads_;
    UInt64 next_ = 0;
    /// Chunks that pass a hazard before an error or a cancellation strikes.
    std::atomic<Int64> fuse_ = static_cast<Int64>(below(20));
};

Numbers pullAllAsync(QueryPipeline& pipeline) {
    Numbers all;
    PullingAsyncExecutor executor(pipeline);
    while (const auto chunk = executor.pull()) std::ranges::copy(numbersIn(*chunk), std::back_inserter(all));
    return all;
}

void checkGraph(UInt64 seed, Mishap mishap, ThreadPool& pool) {
    const auto account = std::make_shared<MemoryAccount>("the test", 0, nullptr);
    const auto cancellation = std::make_shared<Cancellation>();
    const MemoryScope memory(account);
    const CancellationScope scope(cancellation);

    RandomGraph graph(seed, mishap);
    Numbers expected;
    QueryPipeline pipeline = graph.build(expected);
    pipeline.usePool(pool);
    Numbers actual;
    const auto error = errorOf([&] { actual = seed % 2 == 0 ? pullAll(pipeline) : pullAllAsync(pipeline); });
    std::ranges::sort(actual);

    ASSERT_EQ(error.has_value(), graph.hasStruck()) << (error ? error->message() : "");
    if (error) {
        EXPECT_EQ(error->code(), mishap == Mishap::Error ? ErrorCode::BAD_ARGUMENTS : ErrorCode::QUERY_WAS_CANCELLED);
        const MemoryScope outside(MemoryAccount::process());
        EXPECT_EQ(account->charged(), 0);
    } else {
        EXPECT_TRUE(mishap == Mishap::EarlyClose ? std::ranges::includes(expected, actual) : actual == expected);
    }
}

void checkGraphs(Mishap mishap) {
    ThreadPool pool(16);
    for (UInt64 seed = 0; seed < 200 && !testing::Test::HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        checkGraph(seed, mishap, pool);
    }
}

TEST(RandomGraphs, LoseAndDoubleNothing) { checkGraphs(Mishap::None); }
TEST(RandomGraphs, EndAfterEarlyCloses) { checkGraphs(Mishap::EarlyClose); }
TEST(RandomGraphs, FreeEverythingAfterAnError) { checkGraphs(Mishap::Error); }
TEST(RandomGraphs, FreeEverythingAfterACancellation) { checkGraphs(Mishap::Cancellation); }

}  // namespace
}  // namespace millrace
