#include "pipeline/Sink.h"

namespace millrace {
namespace {

class FunctionSink final : public Sink {
public:
    FunctionSink(std::string name, const Header& header, std::function<void(Chunk)> consume,
                 std::function<void()> finish)
        : Sink(header), name_(std::move(name)), consume_(std::move(consume)), finish_(std::move(finish)) {}
    std::string name() const override { return name_; }

private:
    void consume(Chunk chunk) override { consume_(std::move(chunk)); }
    void finish() override {
        if (finish_) finish_();
    }

    std::string name_;
    std::function<void(Chunk)> consume_;
    std::function<void()> finish_;
};

}  // namespace

Processor::Status Sink::prepare() {
    if (done_) return Status::Finished;
    if (outputCount() != 0) {
        if (output().isClosed()) return Status::Finished;
        if (!output().canPush()) return Status::PortFull;
    }
    if (stopped_ || input().isFinished()) return Status::Ready;
    if (input().hasData()) {
        received_ = input().pull();
        return Status::Ready;
    }
    input().setNeeded();
    return Status::NeedData;
}

void Sink::work() {
    if (received_) {
        Chunk chunk = *std::exchange(received_, std::nullopt);
        if (chunk.rows() != 0) consume(std::move(chunk));
    } else {
        finish();
        done_ = true;
    }
}

SinkPtr makeSink(std::string name, const Header& header, std::function<void(Chunk)> consume,
                 std::function<void()> finish) {
    return std::make_unique<FunctionSink>(std::move(name), header, std::move(consume), std::move(finish));
}

}  // namespace millrace
