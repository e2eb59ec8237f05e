#include "formats/FormatPipes.h"

#include <mutex>

#include "columns/ColumnOperations.h"
#include "pipeline/QueryPipelineBuilder.h"

namespace millrace {
namespace {

/// Replaces a chunk's columns with one constant, which is the bytes of all its rows.
class RenderTransform final : public SimpleTransform {
public:
    RenderTransform(const Header& header, std::shared_ptr<const RenderingWriter> writer)
        : SimpleTransform(header, {{.name = "rendered", .type = TypeId::String}}), writer_(std::move(writer)) {}

    std::string name() const override { return "RenderTransform"; }

private:
    void transform(Chunk& chunk) override {
        const Buffer bytes = writer_->render(chunk);
        PodVector<UInt64> offsets(2, 0);
        offsets[1] = bytes.size();
        chunk.setColumns({Column::constant(Column::strings(std::move(offsets), bytes), chunk.rows())}, chunk.rows());
    }

    std::shared_ptr<const RenderingWriter> writer_;
};

void writeRendered(RenderingWriter& writer, const Chunk& chunk) {
    if (chunk.rows() != 0) writer.writeRendered(chunk[0]->dictionary()->bytesAt(0), chunk.rows());
}

class WriterOutput final : public OutputFormat {
public:
    WriterOutput(std::string format, const Header& header, std::shared_ptr<FormatWriter> writer)
        : OutputFormat(header), format_(std::move(format)), writer_(std::move(writer)) {}

    std::string name() const override { return format_ + "OutputFormat"; }

private:
    std::unique_ptr<SimpleTransform> makeRenderer() override {
        rendering_ = std::dynamic_pointer_cast<RenderingWriter>(writer_);
        return rendering_ ? std::make_unique<RenderTransform>(header(), rendering_) : nullptr;
    }

    void consume(Chunk chunk) override {
        if (rendering_) {
            writeRendered(*rendering_, chunk);
        } else {
            writer_->write(chunk);
        }
    }

    void consumeTotals(Chunk chunk) override { writer_->writeTotals(Chunk(slice(chunk.columns(), 0, 1), 1)); }
    void consumeExtremes(Chunk chunk) override { writer_->writeExtremes(chunk); }

    void finish() override {
        if (const std::optional<UInt64> rows = rowsBeforeLimit()) writer_->setRowsBeforeLimit(*rows);
        writer_->finish();
    }

    std::string format_;
    std::shared_ptr<FormatWriter> writer_;
    /// Set once the pipeline has asked for renderers.
    std::shared_ptr<RenderingWriter> rendering_;
};

}  // namespace

std::unique_ptr<OutputFormat> makeOutputFormat(std::string_view format, ByteSinkPtr sink, const Header& header,
                                               const Settings& settings) {
    return makeOutputFormat(findFormat(format).name, header,
                            makeFormatWriter(format, std::move(sink), header, settings));
}

std::unique_ptr<OutputFormat> makeOutputFormat(std::string name, const Header& header,
                                               std::shared_ptr<FormatWriter> writer) {
    return std::make_unique<WriterOutput>(std::move(name), header, std::move(writer));
}

SinkFactory writeStreams(QueryPipelineBuilder& rows, const std::shared_ptr<FormatWriter>& writer) {
    const auto rendering = std::dynamic_pointer_cast<RenderingWriter>(writer);
    if (rendering) {
        const auto make = [&](const Header& header) { return std::make_unique<RenderTransform>(header, rendering); };
        if (rows.streamCount() == 1) {
            rows.addOrderedTransform(rows.maxThreads(), make);
        } else {
            rows.addSimpleTransform(make);
        }
    } else {
        // Such a writer shares its work out itself, which needs the other threads free and not waiting for a lock.
        rows.resize(1);
    }
    return [writer, rendering, mutex = std::make_shared<std::mutex>()](const Header& header) {
        return makeSink("FormatSink", header, [writer, rendering, mutex](const Chunk& chunk) {
            const std::scoped_lock lock(*mutex);
            if (rendering) {
                writeRendered(*rendering, chunk);
            } else {
                writer->write(chunk);
            }
        });
    };
}

}  // namespace millrace
