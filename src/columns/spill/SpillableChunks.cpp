#include "columns/spill/SpillableChunks.h"

namespace millrace {

SpillableChunks::SpillableChunks(std::shared_ptr<SpillFile> file, SpillKind kind)
    : file_(std::move(file)), spillable_(kind, [this] { spill(); }) {}

size_t SpillableChunks::add(Chunk chunk) {
    size_t index = 0;
    spillable_.update([&] {
        index = chunks_.size();
        bytesInMemory_ += chunk.byteSize();
        rows_ += chunk.rows();
        chunks_.emplace_back(std::move(chunk));
        ++size_;
        return bytesInMemory_;
    });
    return index;
}

size_t SpillableChunks::pin() {
    spillable_.pin();
    return bytesInMemory_;
}

Chunk SpillableChunks::read(size_t index) { return fetch(index, false); }
Chunk SpillableChunks::take(size_t index) { return fetch(index, true); }

Chunk SpillableChunks::fetch(size_t index, bool isLastRead) {
    std::variant<Chunk, SpilledChunk> found;
    spillable_.update([&] {
        if (const auto* held = std::get_if<Chunk>(&chunks_[index])) {
            found = Chunk(held->columns(), held->rows());
            if (isLastRead) bytesInMemory_ -= held->byteSize();
        } else {
            found = std::get<SpilledChunk>(chunks_[index]);
        }
        if (isLastRead) chunks_[index] = SpilledChunk();
        return bytesInMemory_;
    });
    if (auto* chunk = std::get_if<Chunk>(&found)) return std::move(*chunk);
    return file_->read(std::get<SpilledChunk>(found));
}

void SpillableChunks::spill() {
    for (; firstInMemory_ < chunks_.size(); ++firstInMemory_) {
        auto& entry = chunks_[firstInMemory_];
        if (const auto* held = std::get_if<Chunk>(&entry)) entry = file_->write(*held);
    }
    bytesInMemory_ = 0;
}

}  // namespace millrace
