#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "pipeline/Processor.h"

namespace millrace {

// Processors that move chunks between streams and never look inside them. Pipe has a method for most.

/// Passes each chunk of any input to whichever output has waited longest. Every input works one chunk ahead.
class Resize : public Processor {
public:
    Resize(const Header& header, size_t inputs, size_t outputs);
    std::string name() const override { return "Resize"; }
    Status prepare() override;

protected:
    /// Whether an input works only for an output that is waiting.
    virtual bool isStrict() const { return false; }

private:
    enum class State : UInt8 { Idle, Queued, Ended };

    void review(InputPort& port);
    void review(OutputPort& port);
    void askInputs();

    std::vector<State> inputStates_;
    std::vector<State> outputStates_;
    std::deque<InputPort*> unasked_;
    std::deque<InputPort*> full_;
    std::deque<OutputPort*> waiting_;
    size_t openInputs_;
    size_t openOutputs_;
};

/// A Resize that reads no further ahead than its outputs ask, so that no more inputs work than there are outputs.
class StrictResize final : public Resize {
public:
    using Resize::Resize;
    std::string name() const override { return "StrictResize"; }

private:
    bool isStrict() const override { return true; }
};

/// Reads its inputs one after another.
class Concat final : public Processor {
public:
    Concat(const Header& header, size_t inputs) : Processor(header, inputs, header, 1) {}
    std::string name() const override { return "Concat"; }
    Status prepare() override;

private:
    size_t current_ = 0;
};

/// Gives every chunk to every open output, at the pace of the slowest.
class Fork final : public Processor {
public:
    Fork(const Header& header, size_t outputs) : Processor(header, 1, header, outputs) {}
    std::string name() const override { return "Fork"; }
    Status prepare() override;
};

/// Gives every chunk to every open output, at the pace of the fastest: it keeps what the others have yet to take.
class Copy final : public Processor {
public:
    Copy(const Header& header, size_t outputs) : Processor(header, 1, header, outputs), backlogs_(outputs) {}
    std::string name() const override { return "Copy"; }
    Status prepare() override;

private:
    std::vector<std::deque<Chunk>> backlogs_;
};

/// Passes its first input on, but only after its second, which carries no data, has finished.
class DelayedPorts final : public Processor {
public:
    explicit DelayedPorts(const Header& header) : Processor(header, 1, header, 1) { addInput({}); }
    std::string name() const override { return "DelayedPorts"; }
    Status prepare() override;
};

/// Passes its input on. Its second output carries no data, and finishes when the stream has ended.
class EndSignal final : public Processor {
public:
    explicit EndSignal(const Header& header) : Processor(header, 1, header, 1) { addOutput({}); }
    std::string name() const override { return "EndSignal"; }
    Status prepare() override;
};

/// Once any output is needed, waits for all inputs to finish, runs the action, if any, and finishes the outputs.
/// No port carries data. With no outputs it starts at once.
class Barrier final : public Processor {
public:
    Barrier(size_t inputs, size_t outputs, std::function<void()> action)
        : Processor({}, inputs, {}, outputs), action_(std::move(action)) {}
    std::string name() const override { return "Barrier"; }
    Status prepare() override;
    void work() override;

private:
    std::function<void()> action_;
    size_t finishedInputs_ = 0;
    bool started_ = false;
};

/// Closes its input unread.
class NullSink final : public Processor {
public:
    explicit NullSink(const Header& header) : Processor(header, 1, {}, 0) {}
    std::string name() const override { return "NullSink"; }
    Status prepare() override { return Status::Finished; }
};

/// A chunk's place in a sequence that several streams make together. Batches are numbered from 0 with no gaps. One
/// stream makes all of a batch, which has at least one chunk, even if empty, and makes its batches in rising order.
struct ChunkOrder final : ChunkInfo {
    explicit ChunkOrder(size_t batchNumber, bool isLast = true) : batch(batchNumber), endsBatch(isLast) {}

    size_t batch;
    bool endsBatch;
};

/// Restores the order of chunks that carry a ChunkOrder, and removes it. Inputs work a bounded way ahead.
class OrderedMerge final : public Processor {
public:
    OrderedMerge(const Header& header, size_t inputs);
    std::string name() const override { return "OrderedMerge"; }
    Status prepare() override;

private:
    struct Backlog {
        std::deque<Chunk> chunks;
        size_t batches = 0;
        bool ended = false;
    };

    void read(size_t index);
    std::optional<Chunk> takeNext();

    std::vector<Backlog> backlogs_;
    size_t openInputs_;
    size_t nextBatch_ = 0;
    bool started_ = false;
};

}  // namespace millrace
