#pragma once

#include "millrace/Database.h"

namespace millrace::api {

/// A step of a pipeline that the program writes. Each stream has its own, which any thread may call, but one at a time.
class Processor {
public:
    virtual ~Processor() = default;

    /// Takes a chunk that has rows, and gives any number.
    virtual std::vector<Chunk> consume(const Chunk& chunk) = 0;
    /// Called once, after the last chunk.
    virtual std::vector<Chunk> finish() { return {}; }
};

/// Streams of chunks, which run in parallel on the threads that queries use.
class Pipeline {
public:
    /// A stream for each source.
    Pipeline(const Schema& schema, std::vector<Source> sources);
    /// One stream, of a result's remaining rows.
    explicit Pipeline(Result rows);

    /// Changes the number of streams. Chunks go wherever there is room, in no order.
    Pipeline& resize(std::size_t streams);
    /// Adds a processor to each stream. `schema` is that of the chunks that it gives.
    Pipeline& add(const Schema& schema, const std::function<std::unique_ptr<Processor>()>& make);
    /// Brings the streams together. A pipeline runs once.
    Result run();

private:
    struct State;
    std::shared_ptr<State> state_;
};

}  // namespace millrace::api
