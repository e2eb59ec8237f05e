#include "pipeline/Source.h"

#include "pipeline/Transform.h"

namespace millrace {
namespace {

class FunctionSource final : public Source {
public:
    FunctionSource(std::string name, const Header& header, std::move_only_function<std::optional<Chunk>()> generate)
        : Source(header), name_(std::move(name)), generate_(std::move(generate)) {}
    std::string name() const override { return name_; }

private:
    std::optional<Chunk> generate() override { return generate_(); }

    std::string name_;
    std::move_only_function<std::optional<Chunk>()> generate_;
};

}  // namespace

Processor::Status Source::prepare() {
    if (done_ || output().isClosed()) return Status::Finished;
    if (!output().canPush()) return Status::PortFull;
    if (produced_) {
        output().push(*std::exchange(produced_, std::nullopt));
        return Status::PortFull;
    }
    if (inputCount() != 0 && !input().isFinished()) {
        input().setNeeded();
        return Status::NeedData;
    }
    return isReady() ? Status::Ready : Status::Async;
}

void Source::work() {
    produced_ = generate();
    done_ = !produced_;
    if (produced_ && !hasContent(*produced_)) produced_.reset();
}

SourcePtr makeSource(std::string name, const Header& header, std::move_only_function<std::optional<Chunk>()> generate) {
    return std::make_unique<FunctionSource>(std::move(name), header, std::move(generate));
}

SourcePtr makeSource(const Header& header, std::vector<Chunk> chunks) {
    const char* name = chunks.empty() ? "NullSource" : "SourceFromChunks";
    return makeSource(name, header, [chunks = std::move(chunks), next = size_t{0}] mutable -> std::optional<Chunk> {
        if (next == chunks.size()) return std::nullopt;
        return std::move(chunks[next++]);
    });
}

SourcePtr makeSource(const Header& header, Chunk chunk) {
    return makeSource("SourceFromSingleChunk", header,
                      [only = std::optional(std::move(chunk))] mutable { return std::exchange(only, std::nullopt); });
}

}  // namespace millrace
