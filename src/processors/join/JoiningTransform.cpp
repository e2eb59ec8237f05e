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

        if (output().canPush() && hasRowsToMatch()) return schedule(&JoiningTransform::matchRows);
        if (phase_ == Phase::Reading) return read();
        if (!output().canPush()) return Status::PortFull;
        if (matcher_) return schedule(&JoiningTransform::dropBuildSide);
        return join_->haveLeftStreamsEnded() ? schedule(&JoiningTransform::joinPartitions) : Status::Async;
    }

    void work() override { (this->*task_)(); }

private:
    enum class Phase : UInt8 { Reading, InputEnded, Done };
    using Task = void (JoiningTransform::*)();

    Status schedule(Task task) {
        task_ = task;
        return Status::Ready;
    }

    Status read() {
        // The other streams of a spilled join wait for this one's input, whether or not its output is needed yet.
        if (!output().canPush() && !join_->isSpilled()) return Status::PortFull;
        if (input().isFinished()) return schedule(&JoiningTransform::endInput);
        if (input().hasData()) {
            received_ = input().pull();
            return schedule(&JoiningTransform::consume);
        }
        input().setNeeded();
        return Status::NeedData;
    }

    void consume() {
        Chunk chunk = std::exchange(received_, {});
        if (chunk.rows() == 0) return;
        if (join_->isSpilled()) {
            writeToPartitions(chunk, writer_, join_->streams);
            collectResidentRows();
        } else if (build_->rows() == 0 && !join_->description.givesUnmatchedLeft()) {
            endInput();
        } else {
            startChunk(std::move(chunk));
            matchRows();
        }
    }

    void collectResidentRows() {
        const SpilledChunks rows = join_->takeResidentLeftRows();
        residentRows_.append_range(rows.chunks());
    }

    bool hasRowsToMatch() const { return matcher_ && (!matcher_->isDone() || !residentRows_.empty()); }

    void startChunk(Chunk chunk) {
        chunk_ = std::move(chunk);
        matcher_->start(chunk_);
    }

    void matchRows() {
        if (matcher_->isDone()) {
            startChunk(join_->file().read(residentRows_.front()));
            residentRows_.pop_front();
        }
        produced_ = join_->assembler.ofPairs(chunk_, build_->columns(), matcher_->next());
    }

    void endInput() {
        phase_ = Phase::InputEnded;
        writer_.flush();
        collectResidentRows();
        join_->endLeftStream();
    }

    void dropBuildSide() {
        matcher_ = nullptr;
        build_ = nullptr;
        chunk_ = {};
        if (join_->isSpilled()) {
            partitions_ = std::make_unique<PartitionJoiner>(*join_);
        } else {
            phase_ = Phase::Done;
        }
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
    Task task_ = nullptr;
    Chunk received_;
    /// Left rows on disk that `build_` can join.
    std::deque<SpilledChunk> residentRows_;
    Chunk chunk_;
    Chunk produced_;
};

}  // namespace

ProcessorPtr makeJoiningTransform(std::shared_ptr<SharedJoin> join, std::shared_ptr<BuildSide> build) {
    return std::make_unique<JoiningTransform>(std::move(join), std::move(build));
}

}  // namespace millrace
