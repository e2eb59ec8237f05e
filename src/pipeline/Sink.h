#pragma once

#include <functional>
#include <optional>

#include "pipeline/Processor.h"

namespace millrace {

/// Takes in a stream.
class Sink : public Processor {
public:
    explicit Sink(const Header& header) : Processor(header, 1, {}, 0) {}

    Status prepare() final;
    void work() final;

    const Header& header() const { return input().header(); }
    /// Adds an output that carries no data and finishes after finish(). Nothing is read until it is needed.
    OutputPort& addDoneSignal() { return addOutput({}); }

protected:
    virtual void consume(Chunk chunk) = 0;
    /// Called after the last chunk, and never after an error or a cancellation.
    virtual void finish() {}
    /// Ends the input early, from consume(). finish() is still called.
    void stopReading() { stopped_ = true; }

private:
    std::optional<Chunk> received_;
    bool stopped_ = false;
    bool done_ = false;
};

using SinkPtr = std::unique_ptr<Sink>;
using SinkFactory = std::function<SinkPtr(const Header&)>;

/// A sink whose consume() and finish() are functions.
SinkPtr makeSink(std::string name, const Header& header, std::function<void(Chunk)> consume,
                 std::function<void()> finish = {});

}  // namespace millrace
