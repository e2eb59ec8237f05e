#include "api/Boundary.h"

namespace millrace::api {

Schema Result::schema() const { return toSchema(state_->header); }

std::optional<Chunk> Result::next() {
    return forProgram([&] {
        return state_->pull().transform(
            [&](const engine::Chunk& chunk) { return exportChunk(chunk.columns(), state_->header); });
    });
}

}  // namespace millrace::api
