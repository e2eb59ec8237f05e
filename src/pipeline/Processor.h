#pragma once

#include <chrono>
#include <mutex>

#include "pipeline/Port.h"

namespace millrace {

class Scheduler;
using ProcessorPtr = std::unique_ptr<Processor>;
using Processors = std::vector<ProcessorPtr>;

/// What a processor has cost. Rows and bytes are counted by its ports.
struct ProcessorProfile {
    std::chrono::nanoseconds working{};
    std::chrono::nanoseconds awaitingInput{};
    std::chrono::nanoseconds awaitingOutput{};
    /// The most that its work() has held at once, not counting the chunks that it has passed on.
    Int64 peakMemory = 0;
};

/// A node of a pipeline. Most operators derive from Source, Sink or a class in Transform.h, which speak the protocol.
///
/// An executor calls prepare() at the start, after each work(), and whenever a neighbour changes a shared port. Calls
/// on one processor never overlap, though they may come from different threads. An exception stops the whole pipeline.
class Processor {
public:
    enum class Status : UInt8 {
        NeedData,        ///< It waits for an input.
        PortFull,        ///< It waits for an output to be needed.
        Ready,           ///< Call work().
        Async,           ///< It waits for something outside the pipeline, which will call wake().
        ExpandPipeline,  ///< Call expand().
        Finished,        ///< For good. The executor closes its inputs and finishes its outputs.
    };

    Processor(const Header& inputHeader, size_t inputs, const Header& outputHeader, size_t outputs);
    Processor(const Processor&) = delete;
    Processor& operator=(const Processor&) = delete;
    virtual ~Processor();

    /// As EXPLAIN PIPELINE shows it.
    virtual std::string name() const = 0;

    /// Moves chunks through ports and says what comes next. It computes nothing and never blocks.
    virtual Status prepare() = 0;
    /// Computes for about a millisecond, and touches no port.
    virtual void work();
    /// Returns new processors, connected only to each other and to ports that this call adds to this processor.
    virtual Processors expand();

    /// Has prepare() called again. Any thread may call it, at any time in the processor's life.
    void wake();

    size_t inputCount() const { return inputs_.size(); }
    size_t outputCount() const { return outputs_.size(); }
    InputPort& input(size_t index = 0) const { return *inputs_[index]; }
    OutputPort& output(size_t index = 0) const { return *outputs_[index]; }

    /// To be read once the executor has stopped.
    const ProcessorProfile& profile() const { return profile_; }

protected:
    InputPort& addInput(const Header& header);
    OutputPort& addOutput(const Header& header);
    bool allOutputsClosed() const;

    /// Lets a processor with many ports look only at those that changed. Call it in the constructor.
    void watchPorts() { watchesPorts_ = true; }
    /// The ports whose other end has acted since the last call, perhaps with repeats.
    const std::vector<Port*>& takeUpdatedPorts();

private:
    friend class Port;
    friend class QueryPipelineBuilder;
    friend class Scheduler;

    /// One thread at a time owns a processor. Others that have news for it leave kStale for the owner to find.
    static constexpr UInt8 kOwned = 1;
    static constexpr UInt8 kStale = 2;

    /// Marks it stale, and returns whether the caller has become its owner.
    bool claim() { return (ownership_.fetch_or(kOwned | kStale, std::memory_order_acq_rel) & kOwned) == 0; }

    std::vector<std::unique_ptr<InputPort>> inputs_;
    std::vector<std::unique_ptr<OutputPort>> outputs_;

    /// The name of the plan step that added it, if one did.
    std::string step_;

    std::atomic<UInt8> ownership_ = kOwned;
    Scheduler* scheduler_ = nullptr;
    Status status_ = Status::PortFull;
    std::chrono::steady_clock::time_point statusSince_;
    std::vector<Port*> changedPorts_;
    Int64 memory_ = 0;
    ProcessorProfile profile_;

    bool watchesPorts_ = false;
    std::mutex updatesMutex_;
    std::vector<Port*> updatedPorts_;
    std::vector<Port*> takenPorts_;
};

}  // namespace millrace
