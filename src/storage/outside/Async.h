#pragma once

#include <chrono>

#include "pipeline/Pipe.h"

/// Sources and sinks for code that blocks on a network or a child process. Such code runs on a thread of its own,
/// which is not one of the pool's, and under the query's memory account. It must call checkCancelled() several times a
/// second while it waits, as awaitDescriptor() does: that throws once the query has ended, for whatever reason.
namespace millrace {

class QueryPipelineBuilder;

/// Gives the next chunk, which may be empty, or nothing at the end.
using ChunkGenerator = std::move_only_function<std::optional<Chunk>()>;

/// A stream for each generator. It is first called when its stream is needed, and works a few chunks ahead.
Pipe readAsync(const std::string& name, const Header& header, std::vector<ChunkGenerator> generators);

/// For Table::write(). Brings `rows` into one stream, whose chunks go to `consume`. When the pipeline has run to its
/// end, all of them have; what makes them count, such as a COMMIT, belongs in Change::prepare().
SinkFactory writeAsync(QueryPipelineBuilder& rows, const std::string& name, std::function<void(Chunk)> consume);

/// How long a wait may last before it calls checkCancelled().
inline constexpr std::chrono::milliseconds kCancelCheckInterval{20};

/// Waits for some of poll()'s `events`, and returns those that came, or 0 after `timeout`.
short awaitDescriptor(int descriptor, short events, std::chrono::milliseconds timeout);
/// A sleep that a cancellation ends.
void pauseFor(std::chrono::milliseconds duration);

}  // namespace millrace
