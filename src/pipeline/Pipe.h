#pragma once

#include <functional>

#include "pipeline/Sink.h"
#include "pipeline/Source.h"

namespace millrace {

/// Makes a processor with one input, of the given header, and one output.
using TransformFactory = std::function<ProcessorPtr(const Header&)>;

/// Processors and their open outputs, the streams, which all have one header. There is at least one stream.
class Pipe {
public:
    explicit Pipe(SourcePtr source);
    /// A stream for each source. With no sources, one stream of no rows.
    Pipe(const Header& header, Sources sources);
    Pipe(Pipe&& other) noexcept;
    Pipe& operator=(Pipe&& other) noexcept;
    ~Pipe();

    const Header& header() const { return header_; }
    size_t streamCount() const { return streams_.size(); }
    /// Gives the columns other names, ids or labels. The layout must be the same.
    void setHeader(Header header);
    /// Keeps something, such as a table, alive for longer than the processors.
    void hold(std::shared_ptr<const void> resource);

    /// Adds one processor to each stream.
    void addSimpleTransform(const TransformFactory& make);
    /// Adds one processor with an input for each stream. Its outputs become the streams.
    void addTransform(ProcessorPtr transform);

    /// Changes the number of streams, if it differs. Chunks go wherever there is room, in no order.
    void resize(size_t streams);
    /// Makes one stream, by reading the streams one after another.
    void concatenate();
    /// Makes one stream, in the order of the ChunkOrder that every chunk carries.
    void mergeInOrder();
    /// Runs SimpleTransforms on up to `threads` chunks of the only stream at once, and keeps their order.
    void addOrderedTransform(size_t threads, const TransformFactory& make);

    /// For operators whose threads share state. Each stream ends in a sink. When all the sinks have finished,
    /// `between` runs once, if given; it may use parallelFor. Then `sources` start, and become the streams.
    void addBarrier(const SinkFactory& makeSink, std::function<void()> between, Sources sources);
    /// Adds `sources` as further streams, which start when all the present ones have ended.
    void addTrailingSources(Sources sources);

    /// Puts another pipe's streams after these. The layouts must be the same.
    void unite(Pipe other);

protected:
    /// Takes ownership, and returns the processor.
    Processor& add(ProcessorPtr processor);
    /// Adds a processor after `from`, and returns its output.
    OutputPort* extend(OutputPort& from, ProcessorPtr processor);
    /// Ends each stream in a sink, and returns their done signals.
    std::vector<OutputPort*> addSignallingSinks(const SinkFactory& makeSink);
    /// Adds a Barrier with `outputs` outputs after the signals.
    Processor& joinSignals(const std::vector<OutputPort*>& signals, std::function<void()> action, size_t outputs);
    /// Adds sources that wait for the signals and the action, and returns their outputs.
    std::vector<OutputPort*> addGatedSources(const std::vector<OutputPort*>& signals, std::function<void()> action,
                                             Sources sources);
    /// Takes over another pipe's processors and resources, but not its streams.
    void adopt(Pipe& other);

    std::vector<std::shared_ptr<const void>> resources_;
    Processors processors_;
    std::vector<OutputPort*> streams_;
    Header header_;
};

/// Puts pipes side by side. There is at least one.
Pipe unitePipes(std::vector<Pipe> pipes);

}  // namespace millrace
