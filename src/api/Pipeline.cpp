#include "millrace/Pipeline.h"

#include "api/Boundary.h"
#include "base/ThreadPool.h"
#include "pipeline/Executors.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "pipeline/Transform.h"

namespace millrace::api {

struct Pipeline::State {
    Pipe& pipe() {
        if (!unrun) fail(ErrorCode::BAD_ARGUMENTS, "The pipeline has already run");
        return *unrun;
    }

    std::optional<Pipe> unrun;
};

namespace {

class ProgramTransform final : public InflatingTransform {
public:
    ProgramTransform(const Header& input, const Header& output, std::unique_ptr<api::Processor> processor)
        : InflatingTransform(input, output), processor_(std::move(processor)) {
        if (!processor_) fail(ErrorCode::BAD_ARGUMENTS, "The function that makes a processor gave none");
    }

    std::string name() const override { return "ProgramTransform"; }

private:
    void consume(engine::Chunk chunk) override {
        ready_.append_range(
            forEngine([&] { return processor_->consume(exportChunk(chunk.columns(), inputHeader())); }));
    }

    void finish() override {
        ready_.append_range(forEngine([&] { return processor_->finish(); }));
    }

    std::optional<engine::Chunk> generate() override {
        if (ready_.empty()) return {};
        engine::Chunk chunk = importChunk(ready_.front(), outputHeader());
        ready_.pop_front();
        return chunk;
    }

    std::unique_ptr<api::Processor> processor_;
    std::deque<api::Chunk> ready_;
};

class PipelineResult final : public Result::State {
public:
    explicit PipelineResult(Pipe pipe) : pipeline_(QueryPipelineBuilder(std::move(pipe), coreCount()).finish()) {
        header = pipeline_.header();
    }

    std::optional<engine::Chunk> pull() override { return executor_.pull(); }

private:
    QueryPipeline pipeline_;
    PullingExecutor executor_{pipeline_};
};

}  // namespace

Pipeline::Pipeline(const Schema& schema, std::vector<Source> sources) : state_(std::make_shared<State>()) {
    forProgram([&] {
        const Header header = toHeader(schema);
        Sources streams;
        for (Source& source : sources) {
            streams.push_back(makeSource("ProgramSource", header, [header, next = std::move(source)] {
                return forEngine(next).transform([&](const Chunk& chunk) { return importChunk(chunk, header); });
            }));
        }
        state_->unrun.emplace(header, std::move(streams));
    });
}

Pipeline::Pipeline(Result rows) : state_(std::make_shared<State>()) {
    const Header header = rows.state().header;
    state_->unrun.emplace(makeSource("ResultSource", header, [rows = std::move(rows)] { return rows.state().pull(); }));
}

Pipeline& Pipeline::resize(size_t streams) {
    forProgram([&] {
        if (streams == 0) fail(ErrorCode::BAD_ARGUMENTS, "A pipeline has at least one stream");
        state_->pipe().resize(streams);
    });
    return *this;
}

Pipeline& Pipeline::add(const Schema& schema, const std::function<std::unique_ptr<Processor>()>& make) {
    forProgram([&] {
        const Header output = toHeader(schema);
        // All are made first, so that a failure leaves the pipeline as it was.
        std::vector<ProcessorPtr> made(state_->pipe().streamCount());
        for (ProcessorPtr& one : made) {
            one = std::make_unique<ProgramTransform>(state_->pipe().header(), output, make());
        }
        auto next = made.begin();
        state_->pipe().addSimpleTransform([&](const Header&) { return std::move(*next++); });
    });
    return *this;
}

Result Pipeline::run() {
    return forProgram([&] {
        Pipe pipe = std::move(state_->pipe());
        state_->unrun.reset();
        return Result(std::make_shared<PipelineResult>(std::move(pipe)));
    });
}

}  // namespace millrace::api
