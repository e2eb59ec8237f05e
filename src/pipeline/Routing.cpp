#include "pipeline/Routing.h"

#include "base/Error.h"

namespace millrace {
namespace {

using Status = Processor::Status;

/// The protocol of a processor that passes chunks on untouched. Finished means that the input has ended.
Status forward(InputPort& input, OutputPort& output) {
    if (output.canPush() && input.hasData()) output.push(input.pull());
    if (input.isFinished()) return Status::Finished;
    if (!output.canPush()) return Status::PortFull;
    input.setNeeded();
    return Status::NeedData;
}

Chunk share(const Chunk& chunk) {
    Chunk copy(chunk.columns(), chunk.rows());
    copy.info = chunk.info;
    return copy;
}

template <class T>
T popFront(std::deque<T>& queue) {
    T front = std::move(queue.front());
    queue.pop_front();
    return front;
}

const ChunkOrder& orderOf(const Chunk& chunk) {
    const auto* order = dynamic_cast<const ChunkOrder*>(chunk.info.get());
    if (!order) fail(ErrorCode::LOGICAL_ERROR, "A chunk reached OrderedMerge without its ChunkOrder");
    return *order;
}

}  // namespace

Resize::Resize(const Header& header, size_t inputs, size_t outputs)
    : Processor(header, inputs, header, outputs),
      inputStates_(inputs),
      outputStates_(outputs),
      openInputs_(inputs),
      openOutputs_(outputs) {
    watchPorts();
    for (size_t i = 0; i < inputs; ++i) unasked_.push_back(&input(i));
}

void Resize::review(InputPort& port) {
    State& state = inputStates_[port.index()];
    if (state != State::Idle) return;
    if (port.hasData()) {
        state = State::Queued;
        full_.push_back(&port);
    } else if (port.isFinished()) {
        state = State::Ended;
        --openInputs_;
        std::erase(unasked_, &port);
    }
}

void Resize::review(OutputPort& port) {
    State& state = outputStates_[port.index()];
    if (state != State::Ended && port.isClosed()) {
        if (std::exchange(state, State::Ended) == State::Queued) std::erase(waiting_, &port);
        --openOutputs_;
    } else if (state == State::Idle && port.canPush()) {
        state = State::Queued;
        waiting_.push_back(&port);
    }
}

void Resize::askInputs() {
    while (!unasked_.empty() && !(isStrict() && openInputs_ - unasked_.size() >= waiting_.size())) {
        popFront(unasked_)->setNeeded();
    }
}

Status Resize::prepare() {
    for (Port* port : takeUpdatedPorts()) {
        if (port->isInput()) {
            review(input(port->index()));
        } else {
            review(output(port->index()));
        }
    }
    const bool isNeeded = !waiting_.empty();
    while (!full_.empty() && !waiting_.empty()) {
        InputPort& from = *popFront(full_);
        OutputPort& to = *popFront(waiting_);
        to.push(from.pull());
        inputStates_[from.index()] = outputStates_[to.index()] = State::Idle;
        unasked_.push_back(&from);
        review(from);
    }
    if (openInputs_ == 0 || openOutputs_ == 0) return Status::Finished;
    if (isNeeded) askInputs();
    return waiting_.empty() ? Status::PortFull : Status::NeedData;
}

Status Concat::prepare() {
    if (output().isClosed()) return Status::Finished;
    for (; current_ < inputCount(); ++current_) {
        if (const Status status = forward(input(current_), output()); status != Status::Finished) return status;
    }
    return Status::Finished;
}

Status Fork::prepare() {
    if (allOutputsClosed() || input().isFinished()) return Status::Finished;
    for (size_t i = 0; i < outputCount(); ++i) {
        if (!output(i).canPush() && !output(i).isClosed()) return Status::PortFull;
    }
    if (!input().hasData()) {
        input().setNeeded();
        return Status::NeedData;
    }
    const Chunk chunk = input().pull();
    for (size_t i = 0; i < outputCount(); ++i) {
        if (output(i).canPush()) output(i).push(share(chunk));
    }
    return input().isFinished() ? Status::Finished : Status::PortFull;
}

Status Copy::prepare() {
    if (input().hasData()) {
        const Chunk chunk = input().pull();
        for (auto& backlog : backlogs_) backlog.push_back(share(chunk));
    }
    const bool ended = input().isFinished();
    bool isOpen = false;
    bool isHungry = false;
    for (size_t i = 0; i < outputCount(); ++i) {
        OutputPort& port = output(i);
        std::deque<Chunk>& backlog = backlogs_[i];
        if (!backlog.empty() && port.canPush()) port.push(popFront(backlog));
        if (port.isClosed() || (ended && backlog.empty())) {
            backlog.clear();
            port.finish();
        } else {
            isOpen = true;
            isHungry = isHungry || (backlog.empty() && port.canPush());
        }
    }
    if (!isOpen) return Status::Finished;
    if (!isHungry) return Status::PortFull;
    input().setNeeded();
    return Status::NeedData;
}

Status DelayedPorts::prepare() {
    if (output().isClosed()) return Status::Finished;
    if (input(1).isFinished()) return forward(input(0), output());
    if (!output().canPush()) return Status::PortFull;
    input(1).setNeeded();
    return Status::NeedData;
}

Status EndSignal::prepare() { return output().isClosed() ? Status::Finished : forward(input(), output()); }

Status Barrier::prepare() {
    if (outputCount() != 0 && allOutputsClosed()) return Status::Finished;
    if (!started_) {
        started_ = outputCount() == 0;
        for (size_t i = 0; i < outputCount() && !started_; ++i) started_ = output(i).canPush();
        if (!started_) return Status::PortFull;
        for (size_t i = 0; i < inputCount(); ++i) input(i).setNeeded();
    }
    while (finishedInputs_ < inputCount() && input(finishedInputs_).isFinished()) ++finishedInputs_;
    if (finishedInputs_ < inputCount()) return Status::NeedData;
    return action_ ? Status::Ready : Status::Finished;
}

void Barrier::work() { std::exchange(action_, nullptr)(); }

OrderedMerge::OrderedMerge(const Header& header, size_t inputs)
    : Processor(header, inputs, header, 1), backlogs_(inputs), openInputs_(inputs) {
    watchPorts();
}

void OrderedMerge::read(size_t index) {
    constexpr size_t kBatchesAhead = 2;
    constexpr size_t kChunksAhead = 256;
    InputPort& port = input(index);
    Backlog& backlog = backlogs_[index];
    if (port.hasData()) backlog.batches += orderOf(backlog.chunks.emplace_back(port.pull())).endsBatch ? 1 : 0;
    if (port.isFinished()) {
        if (!std::exchange(backlog.ended, true)) --openInputs_;
    } else if (started_ && backlog.batches < kBatchesAhead && backlog.chunks.size() < kChunksAhead) {
        port.setNeeded();
    }
}

std::optional<Chunk> OrderedMerge::takeNext() {
    for (size_t i = 0; i < backlogs_.size(); ++i) {
        Backlog& backlog = backlogs_[i];
        if (backlog.chunks.empty() || orderOf(backlog.chunks.front()).batch != nextBatch_) continue;
        Chunk chunk = popFront(backlog.chunks);
        if (orderOf(chunk).endsBatch) {
            ++nextBatch_;
            --backlog.batches;
        }
        chunk.info = nullptr;
        read(i);
        return chunk;
    }
    return std::nullopt;
}

Status OrderedMerge::prepare() {
    for (const Port* port : takeUpdatedPorts()) {
        if (port->isInput()) read(port->index());
    }
    if (!output().canPush()) return output().isClosed() ? Status::Finished : Status::PortFull;
    if (!std::exchange(started_, true)) {
        for (size_t i = 0; i < inputCount(); ++i) read(i);
    }
    while (std::optional<Chunk> chunk = takeNext()) {
        if (chunk->rows() == 0) continue;
        output().push(std::move(*chunk));
        return Status::PortFull;
    }
    if (openInputs_ != 0) return Status::NeedData;
    if (std::ranges::any_of(backlogs_, [](const Backlog& backlog) { return !backlog.chunks.empty(); })) {
        fail(ErrorCode::LOGICAL_ERROR, "Batch {} never reached OrderedMerge", nextBatch_);
    }
    return Status::Finished;
}

}  // namespace millrace
