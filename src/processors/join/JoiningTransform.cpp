#include "processors/join/JoiningTransform.h"

#include "processors/join/PartitionJoiner.h"

namespace millrace {
namespace {

class JoiningTransform final : public Processor {
public:
    JoiningTransform(std::shared_ptr<SharedJoin> join, std::shared_ptr<BuildSide> build)
        : Processor(join->left, 1, join->output, 1),
          join_(std::move(join)),
          build_(std::move(build)),
          matcher_(std::make_unique<Matcher>(*build_, join_->left, join_->chunkRows)),
          writer_(join_->partitions(), SharedJoin::kLeft, join_->streams) {
        join_->enrol(*this);
    }

    std::string name() const override { return "JoiningTransform"; }

    Status prepare() override {
        if (output().isClosed()) {
            if (phase_ == Phase::Reading) join_->endLeftStream();
            return Status::Finished;
        }
        if (produced_.rows() != 0 && output().canPush()) output().push(std::exchange(produced_, {}));
        if (produced_.rows() != 0) return Status::PortFull;
        if (phase_ == Phase::Done) return Status::Finished;

        // The other streams of a spilled join wait for this one's input, whether or not its output is needed yet.
        const bool readsUnasked = phase_ == Phase::Reading && join_->isSpilled();
        if (!readsUnasked && !output().canPush()) return Status::PortFull;
        if (phase_ == Phase::JoiningPartitions) return join_->haveLeftStreamsEnded() ? Status::Ready : Status::Async;
        if (!matcher_->isDone() || input().isFinished()) return Status::Ready;
        if (input().hasData()) {
            received_ = input().pull();
            return Status::Ready;
        }
        input().setNeeded();
        return Status::NeedData;
    }

    void work() override {
        if (phase_ == Phase::JoiningPartitions) {
            joinPartitions();
        } else if (received_) {
            consume(*std::exchange(received_, std::nullopt));
        } else if (!matcher_->isDone()) {
            joinChunk();
        } else {
            endInput();
        }
    }

private:
    enum class Phase : UInt8 { Reading, JoiningPartitions, Done };

    void consume(Chunk chunk) {
        if (chunk.rows() == 0) return;
        if (join_->isSpilled()) return writeToPartitions(chunk, writer_, join_->streams);
        if (build_->rows() == 0 && !join_->description.givesUnmatchedLeft()) return endInput();
        chunk_ = std::move(chunk);
        matcher_->start(chunk_);
        joinChunk();
    }

    void joinChunk() { produced_ = join_->assembler.ofPairs(chunk_, build_->columns(), matcher_->next()); }

    void endInput() {
        matcher_ = nullptr;
        build_ = nullptr;
        chunk_ = {};
        writer_.flush();
        phase_ = join_->isSpilled() ? Phase::JoiningPartitions : Phase::Done;
        if (join_->isSpilled()) partitions_ = std::make_unique<PartitionJoiner>(*join_);
        join_->endLeftStream();
    }

    void joinPartitions() {
        if (std::optional<Chunk> chunk = partitions_->next()) {
            produced_ = *std::move(chunk);
        } else {
            partitions_ = nullptr;
            phase_ = Phase::Done;
        }
    }

    std::shared_ptr<SharedJoin> join_;
    std::shared_ptr<BuildSide> build_;
    std::unique_ptr<Matcher> matcher_;
    SpilledPartitions::Writer writer_;
    std::unique_ptr<PartitionJoiner> partitions_;

    Phase phase_ = Phase::Reading;
    std::optional<Chunk> received_;
    Chunk chunk_;
    Chunk produced_;
};

}  // namespace

ProcessorPtr makeJoiningTransform(std::shared_ptr<SharedJoin> join, std::shared_ptr<BuildSide> build) {
    return std::make_unique<JoiningTransform>(std::move(join), std::move(build));
}

}  // namespace millrace
