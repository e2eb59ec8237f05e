#pragma once

#include <functional>
#include <optional>

#include "pipeline/Processor.h"

namespace millrace {

/// Makes chunks, each only once it is needed.
class Source : public Processor {
public:
    explicit Source(const Header& header) : Processor({}, 0, header, 1) {}

    Status prepare() final;
    void work() final;

    const Header& header() const { return output().header(); }
    /// Adds an input that carries no data. Nothing is generated until it has finished.
    InputPort& addGate() { return addInput({}); }

protected:
    /// The next chunk, or nothing at the end. A chunk with no rows and no info is dropped, so return one to let the
    /// executor look around in the middle of long work.
    virtual std::optional<Chunk> generate() = 0;
    /// A source that is fed from outside returns false while generate() would block, and has its feeder call wake().
    virtual bool isReady() { return true; }

private:
    std::optional<Chunk> produced_;
    bool done_ = false;
};

using SourcePtr = std::unique_ptr<Source>;
using Sources = std::vector<SourcePtr>;

/// A source whose generate() is a function.
SourcePtr makeSource(std::string name, const Header& header, std::move_only_function<std::optional<Chunk>()> generate);
/// A source of chunks that are already made, or of none.
SourcePtr makeSource(const Header& header, std::vector<Chunk> chunks = {});
SourcePtr makeSource(const Header& header, Chunk chunk);

}  // namespace millrace
