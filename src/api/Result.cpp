#include "api/ArrowStreamAbi.h"
#include "api/Boundary.h"
#include "formats/columnar/ArrowExport.h"

namespace millrace::api {
namespace {

/// The private data of an ArrowArrayStream.
struct ExportedResult {
    static ExportedResult& of(ArrowArrayStream* stream) { return *static_cast<ExportedResult*>(stream->private_data); }

    /// No exception may cross a C interface.
    int attempt(const std::function<void()>& work) noexcept try {
        work();
        return 0;
    } catch (...) {
        lastError = engine::Error::current().describe();
        return EIO;
    }

    std::shared_ptr<Result::State> rows;
    ArrowExporter exporter{rows->header, rows->settings};
    std::string lastError;
};

int getSchema(ArrowArrayStream* stream, ArrowSchema* out) {
    ExportedResult& result = ExportedResult::of(stream);
    return result.attempt([&] { result.exporter.exportSchema(*out); });
}

int getNext(ArrowArrayStream* stream, ArrowArray* out) {
    ExportedResult& result = ExportedResult::of(stream);
    *out = {};
    return result.attempt([&] {
        if (const std::optional<engine::Chunk> chunk = result.rows->pull()) result.exporter.exportBatch(*chunk, *out);
    });
}

const char* getLastError(ArrowArrayStream* stream) { return ExportedResult::of(stream).lastError.c_str(); }

void release(ArrowArrayStream* stream) {
    delete &ExportedResult::of(stream);
    stream->release = nullptr;
}

}  // namespace

Schema Result::schema() const { return toSchema(state_->header); }

std::optional<Chunk> Result::next() {
    return forProgram([&] {
        return state_->pull().transform(
            [&](const engine::Chunk& chunk) { return exportChunk(chunk.columns(), state_->header); });
    });
}

void Result::exportTo(ArrowArrayStream& stream) && {
    forProgram([&] { stream = {getSchema, getNext, getLastError, release, new ExportedResult{std::move(state_)}}; });
}

}  // namespace millrace::api
