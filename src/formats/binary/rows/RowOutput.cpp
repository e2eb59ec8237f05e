#include "formats/binary/rows/RowOutput.h"

#include "base/Error.h"
#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

class EncodingWriter final : public RenderingWriter {
public:
    EncodingWriter(ByteSinkPtr sink, ChunkEncoder encode, Buffer prefix)
        : sink_(std::move(sink)), encode_(std::move(encode)), prefix_(std::move(prefix)) {}

    Buffer render(const Chunk& chunk) const override {
        PodVector<char> out;
        // Chunks are much alike, so the last one shows how much room this one needs.
        out.reserve(lastSize_.load(std::memory_order_relaxed) * 9 / 8);
        encode_(chunk, out);
        lastSize_.store(std::min<size_t>(out.size(), 16 << 20), std::memory_order_relaxed);
        return out;
    }

    void writeRendered(std::string_view bytes, size_t /*rows*/) override {
        if (prefix_.size() != 0) sink_->write(std::exchange(prefix_, {}).view());
        sink_->write(bytes);
    }

    void finish() override {
        writeRendered({}, 0);
        sink_->finish();
    }

private:
    ByteSinkPtr sink_;
    ChunkEncoder encode_;
    Buffer prefix_;
    mutable std::atomic<size_t> lastSize_ = 0;
};

}  // namespace

RowSource::RowSource(const RowMapping& mapping, const Chunk& chunk)
    : mapping_(mapping), columns_(flatten(chunk.columns())), rows_(chunk.rows()) {
    for (const ColumnPtr& column : columns_) addPart(*column);
    for (size_t place = 0; place < parts_.size(); ++place) {
        for (const ColumnPtr& child : parts_[place].values->children()) addPart(*child);
    }
    requireEqualSizes(mapping.row());
}

void RowSource::addPart(const Column& column) {
    parts_.push_back(column.isNullable() ? Part{.values = column.inner().get(), .nulls = column.nulls().data()}
                                         : Part{.values = &column, .nulls = nullptr});
}

void RowSource::requireEqualSizes(const Binding& binding) const {
    for (const Place place : binding.places) {
        if (binding.shape->isList() && place != binding.place &&
            !std::ranges::equal(parts_[place].values->offsets(), values(binding).offsets())) {
            fail(ErrorCode::SIZES_OF_ARRAYS_DONT_MATCH,
                 "Columns {} and {} share a list, but their arrays differ in size", mapping_.columnName(binding.place),
                 mapping_.columnName(place));
        }
    }
    for (const Binding& member : binding.members) requireEqualSizes(member);
}

void RowSource::refuseNull(const Binding& from) const {
    fail(ErrorCode::CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN, "Column {} has a NULL where its field cannot hold one",
         mapping_.columnName(from.place));
}

std::unique_ptr<FormatWriter> makeEncodingWriter(ByteSinkPtr sink, ChunkEncoder encode, Buffer prefix) {
    return std::make_unique<EncodingWriter>(std::move(sink), std::move(encode), std::move(prefix));
}

ChunkEncoder rowEncoder(RowMapping mapping, std::function<void(RowSource&, PodVector<char>&)> encode) {
    return [shared = std::make_shared<const RowMapping>(std::move(mapping)), encode = std::move(encode)](
               const Chunk& chunk, PodVector<char>& out) {
        RowSource source(*shared, chunk);
        encode(source, out);
    };
}

}  // namespace millrace
