#pragma once

#include "base/Error.h"
#include "pipeline/QueryPipelineBuilder.h"

namespace millrace {

// Streams of one UInt64 column, which is all that tests of the pipeline need.

inline constexpr UInt64 kEndless = ~UInt64{0};
using Numbers = std::vector<UInt64>;

const Header& numberHeader();
Chunk chunkOf(std::span<const UInt64> numbers);
std::span<const UInt64> numbersIn(const Chunk& chunk);
Numbers sequence(UInt64 begin, UInt64 end);

/// The numbers from `begin` up to `end`. Adds the chunks that it makes to `made`, if given.
SourcePtr countingSource(UInt64 begin, UInt64 end, size_t chunkRows, std::atomic<size_t>* made = nullptr);
/// The numbers below `streams * each`, cut into that many streams.
QueryPipelineBuilder countingStreams(size_t streams, UInt64 each, size_t threads);
/// Passes whole chunks until it has passed `rows` rows.
ProcessorPtr stopAfter(size_t rows);

Numbers pullAll(QueryPipeline& pipeline);
/// The error that `action` throws, if it throws one.
std::optional<Error> errorOf(const std::function<void()>& action);

}  // namespace millrace
