#include "pipeline/Numbers.h"

#include "pipeline/BasicTransforms.h"
#include "pipeline/Executors.h"

namespace millrace {

const Header& numberHeader() {
    static const Header header{{.name = "n", .type = TypeId::UInt64}};
    return header;
}

Chunk chunkOf(std::span<const UInt64> numbers) { return {{Column::fixed(PodVector<UInt64>(numbers))}, numbers.size()}; }

std::span<const UInt64> numbersIn(const Chunk& chunk) { return chunk[0]->values<UInt64>(); }

Numbers sequence(UInt64 begin, UInt64 end) {
    Numbers numbers(end - begin);
    std::ranges::iota(numbers, begin);
    return numbers;
}

SourcePtr countingSource(UInt64 begin, UInt64 end, size_t chunkRows, std::atomic<size_t>* made) {
    return makeSource("Numbers", numberHeader(), [=] mutable -> std::optional<Chunk> {
        if (begin == end) return std::nullopt;
        if (made) ++*made;
        const UInt64 first = std::exchange(begin, begin + std::min<UInt64>(chunkRows, end - begin));
        return chunkOf(sequence(first, begin));
    });
}

QueryPipelineBuilder countingStreams(size_t streams, UInt64 each, size_t threads) {
    Sources sources;
    for (size_t i = 0; i < streams; ++i) sources.push_back(countingSource(i * each, (i + 1) * each, 1000));
    return {Pipe(numberHeader(), std::move(sources)), threads};
}

ProcessorPtr stopAfter(size_t rows) {
    return makeLimitsCheckingTransform(numberHeader(), {.maxRows = rows, .truncates = true});
}

Numbers pullAll(QueryPipeline& pipeline) {
    Numbers all;
    PullingExecutor executor(pipeline);
    while (const std::optional<Chunk> chunk = executor.pull()) {
        std::ranges::copy(numbersIn(*chunk), std::back_inserter(all));
    }
    return all;
}

std::optional<Error> errorOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error;
    }
    return std::nullopt;
}

}  // namespace millrace
