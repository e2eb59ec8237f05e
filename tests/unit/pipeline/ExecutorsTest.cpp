#include <future>
#include <latch>

#include <gmock/gmock.h>

#include "base/Cancellation.h"
#include "base/MemoryAccount.h"
#include "base/ThreadPool.h"
#include "pipeline/BasicTransforms.h"
#include "pipeline/Executors.h"
#include "pipeline/Explain.h"
#include "pipeline/Numbers.h"
#include "pipeline/Routing.h"

namespace millrace {
namespace {

using namespace std::chrono_literals;

QueryPipeline pulling(SourcePtr source) { return QueryPipelineBuilder(Pipe(std::move(source)), 4).finish(); }

ErrorCode codeOfPulling(QueryPipeline& pipeline) {
    return errorOf([&] { pullAll(pipeline); }).value().code();
}

SinkFactory summingInto(std::atomic<UInt64>& sum) {
    return [&sum](const Header& header) {
        return makeSink("Sum", header, [&sum](const Chunk& chunk) {
            sum += std::ranges::fold_left(numbersIn(chunk), UInt64{0}, std::plus());
        });
    };
}

template <class Pushing>
void pushToParallelSinks() {
    std::atomic<UInt64> sum = 0;
    bool ended = false;
    auto builder = QueryPipelineBuilder::forPushing(numberHeader(), 4);
    builder.resize(3);
    QueryPipeline pipeline = std::move(builder).finish(summingInto(sum), [&] { ended = true; });
    Pushing executor(pipeline);
    for (UInt64 first = 0; first < 1000; first += 10) executor.push(chunkOf(sequence(first, first + 10)));
    EXPECT_FALSE(ended);
    executor.finish();
    EXPECT_TRUE(ended);
    EXPECT_EQ(sum, 499500);
}

TEST(Executors, Pushing) { pushToParallelSinks<PushingExecutor>(); }
TEST(Executors, PushingAsync) { pushToParallelSinks<PushingAsyncExecutor>(); }

TEST(Executors, Completed) {
    std::atomic<UInt64> sum = 0;
    QueryPipeline pipeline = countingStreams(4, 2500, 4).finish(summingInto(sum));
    CompletedExecutor(pipeline).execute();
    EXPECT_EQ(sum, 49995000);
}

TEST(Executors, PullingOneStreamStaysOnTheCallingThread) {
    QueryPipelineBuilder builder = countingStreams(1, 100000, 8);
    std::set<std::thread::id> threads;
    builder.addTransform(makeTransform("Watch", numberHeader(), numberHeader(),
                                       [&](const Chunk& /*chunk*/) { threads.insert(std::this_thread::get_id()); }));
    QueryPipeline pipeline = std::move(builder).finish();
    EXPECT_EQ(pullAll(pipeline), sequence(0, 100000));
    EXPECT_EQ(threads, std::set{std::this_thread::get_id()});
}

/// Has no chunk until another thread says so.
class LateSource final : public Source {
public:
    LateSource() : Source(numberHeader()) {}
    std::string name() const override { return "Late"; }

    void arrive() {
        arrived_ = true;
        wake();
    }

private:
    bool isReady() override { return arrived_; }
    std::optional<Chunk> generate() override { return std::exchange(chunk_, std::nullopt); }

    std::atomic<bool> arrived_ = false;
    std::optional<Chunk> chunk_ = chunkOf(sequence(0, 3));
};

TEST(Executors, PullingAsyncTimesOutUntilAnAsyncSourceWakes) {
    auto owned = std::make_unique<LateSource>();
    LateSource& source = *owned;
    QueryPipeline pipeline = pulling(std::move(owned));
    PullingAsyncExecutor executor(pipeline);
    EXPECT_EQ(executor.pull(1ms).transform(&Chunk::rows), 0);
    const std::jthread feeder([&] { source.arrive(); });
    EXPECT_EQ(executor.pull().transform(&Chunk::rows), 3);
    EXPECT_FALSE(executor.pull());
}

TEST(Executors, ASlowConsumerHoldsItsSourcesBack) {
    const auto account = std::make_shared<MemoryAccount>("the test", 0, nullptr);
    const MemoryScope scope(account);
    std::atomic<size_t> made = 0;
    Sources sources;
    for (size_t i = 0; i < 4; ++i) sources.push_back(countingSource(0, kEndless, 1000, &made));
    QueryPipeline pipeline = QueryPipelineBuilder(Pipe(numberHeader(), std::move(sources)), 4).finish();
    PullingAsyncExecutor executor(pipeline);
    for (size_t pulled = 1; pulled <= 50; ++pulled) {
        ASSERT_TRUE(executor.pull());
        std::this_thread::sleep_for(200us);
        EXPECT_LE(made, pulled + 6);
    }
    EXPECT_LE(account->peak(), 8 * 1000 * sizeof(UInt64));
}

TEST(Executors, ClosingAnInputEndsAnEndlessSource) {
    QueryPipelineBuilder builder(Pipe(countingSource(0, kEndless, 10)), 4);
    builder.addTransform(stopAfter(30));
    QueryPipeline pipeline = std::move(builder).finish();
    EXPECT_EQ(pullAll(pipeline), sequence(0, 30));
}

TEST(Executors, ResultLimitsAreChecked) {
    QueryPipeline pipeline = countingStreams(2, 5000, 2).finish({.maxRows = 9999});
    EXPECT_EQ(codeOfPulling(pipeline), ErrorCode::TOO_MANY_ROWS_OR_BYTES);
}

TEST(Executors, TimeRunsOut) {
    const auto cancellation = std::make_shared<Cancellation>(0.005);
    const CancellationScope scope(cancellation);
    QueryPipeline pipeline = pulling(makeSource("Barren", numberHeader(), [] { return Chunk(); }));
    EXPECT_EQ(codeOfPulling(pipeline), ErrorCode::TIMEOUT_EXCEEDED);
}

TEST(Executors, CancellationEndsAWaitForAnAsyncSource) {
    const auto cancellation = std::make_shared<Cancellation>();
    const CancellationScope scope(cancellation);
    QueryPipeline pipeline = pulling(std::make_unique<LateSource>());
    const std::jthread canceller([&] {
        std::this_thread::sleep_for(1ms);
        cancellation->cancel();
    });
    EXPECT_EQ(codeOfPulling(pipeline), ErrorCode::QUERY_WAS_CANCELLED);
}

TEST(Executors, AStuckGraphIsReportedWithItsState) {
    // Fork waits for both outputs to be needed, and Concat needs only one.
    QueryPipelineBuilder builder = countingStreams(1, 10, 4);
    builder.addTransform(std::make_unique<Fork>(numberHeader(), 2));
    builder.concatenate();
    QueryPipeline pipeline = std::move(builder).finish();
    const std::string message = errorOf([&] { pullAll(pipeline); }).value().message();
    EXPECT_TRUE(message.contains("stuck") && message.contains("Fork: PortFull") && message.contains("not needed"))
        << message;
}

/// Reads three sources in turn, making each only when the last has ended.
class GrowingConcat final : public Processor {
public:
    GrowingConcat() : Processor(numberHeader(), 1, numberHeader(), 1) {}
    std::string name() const override { return "GrowingConcat"; }

    Status prepare() override {
        InputPort& last = input(inputCount() - 1);
        if (last.isFinished()) return inputCount() == 3 ? Status::Finished : Status::ExpandPipeline;
        if (!output().canPush()) return Status::PortFull;
        if (last.hasData()) output().push(last.pull());
        last.setNeeded();
        return Status::NeedData;
    }

    Processors expand() override {
        Processors added;
        added.push_back(countingSource(10 * inputCount(), 10 * (inputCount() + 1), 3));
        connect(added.front()->output(), addInput(numberHeader()));
        return added;
    }
};

TEST(Executors, APipelineGrowsWhileItRuns) {
    QueryPipelineBuilder builder = countingStreams(1, 10, 4);
    builder.addTransform(std::make_unique<GrowingConcat>());
    QueryPipeline pipeline = std::move(builder).finish();
    EXPECT_EQ(pullAll(pipeline), sequence(0, 30));
}

TEST(Executors, ABuildSideEndsBeforeTheProbeSideStarts) {
    std::atomic<size_t> probed = 0;
    std::atomic<UInt64> built = 0;
    QueryPipelineBuilder builder(Pipe(countingSource(0, 50, 10, &probed)), 4);
    builder.runFirst(countingStreams(4, 2500, 4), summingInto(built), [&] {
        EXPECT_EQ(built, 49995000);
        EXPECT_EQ(probed, 0);
    });
    QueryPipeline pipeline = std::move(builder).finish();
    EXPECT_EQ(pullAll(pipeline), sequence(0, 50));
    EXPECT_NE(built, 0);
}

TEST(Executors, AnEndlessQueryLetsAnotherUseThePool) {
    ThreadPool pool(1);
    QueryPipeline endless = pulling(makeSource("Barren", numberHeader(), [] { return Chunk(); }));
    QueryPipeline brief = pulling(countingSource(0, 5, 5));
    endless.usePool(pool);
    brief.usePool(pool);
    PullingAsyncExecutor hog(endless);
    EXPECT_EQ(hog.pull(1ms).transform(&Chunk::rows), 0);
    EXPECT_EQ(PullingAsyncExecutor(brief).pull().transform(&Chunk::rows), 5);
}

TEST(Executors, AnalyzeMarksTheSlowProcessor) {
    QueryPipelineBuilder builder = countingStreams(1, 2000, 1);
    builder.endStep("Read");
    builder.addTransform(makeTransform("Slow", numberHeader(), numberHeader(),
                                       [](const Chunk& /*chunk*/) { std::this_thread::sleep_for(25ms); }));
    builder.endStep("Wait");
    QueryPipeline pipeline = std::move(builder).finish();
    const std::vector<std::string> lines = explainAnalyze(pipeline);
    EXPECT_TRUE(lines.at(2).starts_with("  Slow: rows 2000 → 2000") && lines[2].ends_with("bottleneck")) << lines[2];
}

TEST(ParallelFor, TakesAQuerysIdleWorkerBeforeAnotherThread) {
    if (coreCount() < 2) GTEST_SKIP() << "There are no helpers on one core";
    ThreadPool pool(2);
    std::latch bothHaveBegun(2);
    std::array<std::thread::id, 2> workers;
    QueryPipeline pipeline = pulling(makeSource("Looping", numberHeader(), [&]() -> std::optional<Chunk> {
        parallelFor(2, 2, [&](size_t index) {
            workers.at(index) = std::this_thread::get_id();
            bothHaveBegun.arrive_and_wait();
        });
        return std::nullopt;
    }));
    // The query's own pool is left with one thread, so that the test knows which that is.
    std::promise<void> release;
    pool.submit([released = release.get_future().share()] { released.wait(); });
    std::packaged_task<std::thread::id()> name([] { return std::this_thread::get_id(); });
    std::future<std::thread::id> helper = name.get_future();
    pool.submit(std::ref(name));
    pipeline.usePool(pool);
    EXPECT_TRUE(pullAll(pipeline).empty());
    EXPECT_THAT(workers, testing::UnorderedElementsAre(std::this_thread::get_id(), helper.get()));
    release.set_value();
}

TEST(ParallelFor, ACallerThatWaitsHelpsTheLoopsInsideItsOwn) {
    if (coreCount() < 2) GTEST_SKIP() << "There are no helpers on one core";
    // All of the pool's threads but one are kept busy, so only the caller can join the inner loop.
    std::promise<void> release;
    const std::shared_future<void> released = release.get_future();
    for (size_t job = 1; job < coreCount(); ++job) ThreadPool::global().submit([released] { released.wait(); });

    const std::thread::id caller = std::this_thread::get_id();
    std::latch bothHaveBegun(2);
    std::promise<void> help;
    const std::future<void> helped = help.get_future();
    parallelFor(2, 2, [&](size_t /*outer*/) {
        bothHaveBegun.arrive_and_wait();
        if (std::this_thread::get_id() == caller) return;
        parallelFor(2, 2, [&](size_t inner) {
            if (inner == 1) return help.set_value();
            // The deadline only turns a deadlock into a failure.
            EXPECT_EQ(helped.wait_for(std::chrono::minutes(1)), std::future_status::ready);
        });
    });
    release.set_value();
}

TEST(ParallelFor, FinishesThoughAskingForHelpFails) {
    const CrewScope crew([](const std::function<void()>& job) -> bool {
        ThreadPool::global().submit(job);
        throw std::bad_alloc();
    });
    std::atomic<size_t> sum = 0;
    parallelFor(100, 2, [&](size_t index) { sum += index; });
    EXPECT_EQ(sum, 4950U);
}

TEST(ParallelFor, NestsAndPassesOnTheFirstError) {
    std::atomic<size_t> sum = 0;
    parallelFor(20, 8, [&](size_t outer) { parallelFor(20, 8, [&](size_t inner) { sum += outer * inner; }); });
    EXPECT_EQ(sum, 190 * 190);
    EXPECT_TRUE(errorOf([] {
        parallelFor(100, 8, [](size_t index) {
            if (index == 50) fail(ErrorCode::BAD_ARGUMENTS, "Halfway");
        });
    }));
}

}  // namespace
}  // namespace millrace
