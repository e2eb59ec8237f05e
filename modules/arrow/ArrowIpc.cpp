// Arrow's file and stream formats. libarrow frames, compresses and checks the messages, and columns cross to and from
// it through the C data interface. This is one file because the library's headers are slow to compile.

#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/compression.h>
#include <arrow/util/future.h>

#include "base/Blocking.h"
#include "base/Error.h"
#include "formats/columnar/ArrowExport.h"
#include "formats/columnar/ArrowImport.h"

namespace millrace {
namespace {

namespace ipc = arrow::ipc;
using BatchPtr = std::shared_ptr<arrow::RecordBatch>;
using BufferResult = arrow::Result<std::shared_ptr<arrow::Buffer>>;

void check(const arrow::Status& status) {
    if (!status.ok()) fail(ErrorCode::INCORRECT_DATA, "Bad Arrow data: {}", status.message());
}

template <class T>
T checked(arrow::Result<T> result) {
    check(result.status());
    return std::move(result).ValueUnsafe();
}

/// Gives libarrow memory that is charged to the query. Passing the limit throws.
class AccountedPool final : public arrow::MemoryPool {
public:
    static arrow::MemoryPool* instance() {
        static AccountedPool pool;
        return &pool;
    }

    arrow::Status Allocate(Int64 size, Int64 /*alignment*/, UInt8** out) override {
        *out = static_cast<UInt8*>(allocate(size));
        return {};
    }
    arrow::Status Reallocate(Int64 oldSize, Int64 newSize, Int64 /*alignment*/, UInt8** memory) override {
        void* moved = std::memcpy(allocate(newSize), *memory, std::min(oldSize, newSize));
        deallocate(std::exchange(*memory, static_cast<UInt8*>(moved)));
        return {};
    }
    void Free(UInt8* memory, Int64 /*size*/, Int64 /*alignment*/) override { deallocate(memory); }

    // The query's account keeps the figures.
    Int64 bytes_allocated() const override { return 0; }
    Int64 total_bytes_allocated() const override { return 0; }
    Int64 num_allocations() const override { return 0; }
    std::string backend_name() const override { return "millrace"; }
};

/// A source, as the stream format reads it from start to end, or the file format at positions.
class SourceFile final : public arrow::io::RandomAccessFile {
public:
    explicit SourceFile(ByteSourcePtr source) : source_(std::move(source)) {}

    arrow::Result<Int64> GetSize() override { return source_->size(); }

    arrow::Result<Int64> ReadAt(Int64 position, Int64 size, void* out) override {
        source_->readAt(position, {static_cast<char*>(out), within(position, size)});
        return size;
    }
    BufferResult ReadAt(Int64 position, Int64 size) override {
        PodVector<char> bytes(within(position, size));
        source_->readAt(position, bytes);
        return std::make_shared<Bytes>(std::move(bytes));
    }
    arrow::Result<Int64> ReadAt(Int64 position, Int64 size, bool /*mayBeShort*/, void* out) override {
        return ReadAt(position, size, out);
    }
    BufferResult ReadAt(Int64 position, Int64 size, bool /*mayBeShort*/) override { return ReadAt(position, size); }
    /// At once, rather than on a thread of the library's, which has no memory account and would not catch an Error.
    arrow::Future<std::shared_ptr<arrow::Buffer>> ReadAsync(const arrow::io::IOContext& /*context*/, Int64 position,
                                                            Int64 size) override {
        return ReadAt(position, size);
    }
    arrow::Future<std::shared_ptr<arrow::Buffer>> ReadAsync(const arrow::io::IOContext& /*context*/, Int64 position,
                                                            Int64 size, bool /*mayBeShort*/) override {
        return ReadAt(position, size);
    }

    arrow::Result<Int64> Read(Int64 size, void* out) override {
        const size_t count = source_->read({static_cast<char*>(out), static_cast<size_t>(size)});
        position_ += static_cast<Int64>(count);
        return count;
    }
    /// The size may be a lie, so memory is taken only as bytes arrive.
    BufferResult Read(Int64 size) override {
        constexpr Int64 kFirstStep = 16 << 20;
        PodVector<char> bytes;
        for (Int64 held = 0; held < size && held == std::ssize(bytes);) {
            const Int64 step = std::min(size - held, std::max(held, kFirstStep));
            bytes.resize(held + *Read(step, bytes.extend(step)));
            held += step;
        }
        return std::make_shared<Bytes>(std::move(bytes));
    }

    arrow::Result<Int64> Tell() const override { return position_; }
    arrow::Status Seek(Int64 /*position*/) override { return arrow::Status::NotImplemented("Seek"); }
    arrow::Status Close() override { return {}; }
    bool closed() const override { return false; }

private:
    struct Bytes final : arrow::Buffer {
        explicit Bytes(PodVector<char> bytes) : arrow::Buffer(std::string_view(bytes)), owned(std::move(bytes)) {}
        PodVector<char> owned;
    };

    size_t within(size_t position, size_t size) const {
        if (position > source_->size() || size > source_->size() - position) {
            check(arrow::Status::Invalid("a message lies outside the file"));
        }
        return size;
    }

    ByteSourcePtr source_;
    Int64 position_ = 0;
};

bool hasDictionaries(const arrow::Schema& schema) { return ipc::DictionaryFieldMapper(schema).num_fields() != 0; }

/// What both containers share: a schema, and pieces that each load one record batch.
class IpcFile : public ColumnarFile {
public:
    std::vector<StoredColumn> columns() const final {
        std::vector<StoredColumn> columns;
        for (const ArrowImporter& importer : importers_) columns.push_back(importer.column());
        return columns;
    }

    void select(std::vector<size_t> columns) override {
        // To the library, no fields means all.
        if (columns.empty() && !importers_.empty()) columns.push_back(0);
        options_.included_fields.assign(columns.begin(), columns.end());
    }

protected:
    IpcFile() {
        options_.memory_pool = AccountedPool::instance();
        options_.use_threads = false;
        options_.ensure_native_endian = false;
        options_.ensure_alignment = ipc::Alignment::kDataTypeSpecificAlignment;
    }

    const ipc::IpcReadOptions& options() const { return options_; }

    void describe(const arrow::Schema& schema) {
        if (!schema.is_native_endian()) fail(ErrorCode::NOT_IMPLEMENTED, "Big-endian Arrow data cannot be read");
        ArrowHandle<ArrowSchema> exported;
        check(arrow::ExportSchema(schema, &exported));
        for (const ArrowSchema* field : std::span(exported.children, exported.n_children))
            importers_.emplace_back(*field);
    }

    /// `load` is called by the thread that reads the piece, and gives the selected columns.
    std::unique_ptr<StoredPiece> makePiece(std::function<BatchPtr()> load) const {
        return std::make_unique<Piece>(*this, std::move(load));
    }

private:
    class Piece final : public StoredPiece {
    public:
        Piece(const IpcFile& file, std::function<BatchPtr()> load) : file_(file), load_(std::move(load)) {}

        size_t nextBatch(size_t limit) override {
            if (load_) {
                const BatchPtr batch = std::exchange(load_, nullptr)();
                // Full validation would refuse strings that are not UTF-8. The importer checks what this leaves.
                check(batch->Validate());
                if (batch->num_rows() < 0) check(arrow::Status::Invalid("a batch has a negative length"));
                check(arrow::ExportRecordBatch(*batch, array_.get()));
            }
            begin_ += rows_;
            return rows_ = std::min<size_t>(limit, array_->length - begin_);
        }

        ColumnPtr column(size_t column) override {
            const std::vector<int>& included = file_.options_.included_fields;
            const size_t child = std::ranges::lower_bound(included, static_cast<int>(column)) - included.begin();
            return file_.importers_[column].read({array_, array_->children[child]}, begin_, rows_);
        }

    private:
        const IpcFile& file_;
        std::function<BatchPtr()> load_;
        std::shared_ptr<ArrowArray> array_ = std::make_shared<ArrowHandle<ArrowArray>>();
        size_t begin_ = 0;
        size_t rows_ = 0;
    };

    ipc::IpcReadOptions options_;
    std::vector<ArrowImporter> importers_;
};

class SeekableFile final : public IpcFile {
public:
    explicit SeekableFile(const ByteSourcePtr& source)
        : isRemote_(source->isRemote()), file_(std::make_shared<SourceFile>(source)) {
        open();
        describe(*reader_->schema());
    }

    void select(std::vector<size_t> columns) override {
        IpcFile::select(std::move(columns));
        open();
    }

    std::unique_ptr<StoredPiece> nextPiece() override {
        const std::scoped_lock lock(mutex_);
        if (next_ == reader_->num_record_batches()) return nullptr;
        const auto load = [this, index = next_++] { return checked(reader_->ReadRecordBatch(index)); };
        // The first read also loads the dictionaries, which the others need.
        return next_ == 1 ? makePiece([batch = load()] { return batch; }) : makePiece(load);
    }

    size_t parallelism() const override { return reader_->num_record_batches(); }
    std::optional<size_t> rowCount() const override {
        // Counting takes a read for each batch.
        return isRemote_ ? std::nullopt : std::optional<size_t>(checked(reader_->CountRows()));
    }

private:
    void open() { reader_ = checked(ipc::RecordBatchFileReader::Open(file_, options())); }

    bool isRemote_;
    std::shared_ptr<SourceFile> file_;
    std::shared_ptr<ipc::RecordBatchFileReader> reader_;
    BlockingMutex mutex_;
    int next_ = 0;
};

class StreamFile final : public IpcFile {
public:
    StreamFile(ByteSourcePtr source, bool willRead) : source_(std::move(source)) {
        if (source_->peek(1).empty() && willRead) return;
        const auto ahead = std::make_shared<SourceFile>(lookAhead(source_));
        schema_ = checked(ipc::RecordBatchStreamReader::Open(ahead, options()))->schema();
        describe(*schema_);
    }

    void select(std::vector<size_t> columns) override {
        if (!schema_) return;
        IpcFile::select(std::move(columns));
        auto messages = ipc::MessageReader::Open(std::make_shared<SourceFile>(source_));
        if (!hasDictionaries(*schema_)) messages_ = messages.get();
        reader_ = checked(ipc::RecordBatchStreamReader::Open(std::move(messages), options()));
    }

    std::unique_ptr<StoredPiece> nextPiece() override {
        const std::scoped_lock lock(mutex_);
        if (!reader_) return nullptr;
        if (messages_ == nullptr) {
            if (BatchPtr batch = checked(reader_->Next())) return makePiece([batch] { return batch; });
        } else if (const std::shared_ptr<ipc::Message> message = checked(messages_->ReadNextMessage())) {
            return makePiece([this, message] {
                const ipc::DictionaryMemo none;
                return checked(ipc::ReadRecordBatch(*message, schema_, &none, options()));
            });
        }
        reader_.reset();
        return nullptr;
    }

    size_t parallelism() const override { return source_->expectedSize().value_or(64 << 20) >> 20; }
    std::optional<size_t> rowCount() const override { return std::nullopt; }

private:
    ByteSourcePtr source_;
    /// Null if the input is empty.
    std::shared_ptr<arrow::Schema> schema_;
    BlockingMutex mutex_;
    std::shared_ptr<ipc::RecordBatchStreamReader> reader_;
    /// The reader's own, if batches depend on no dictionary and so can be decoded side by side.
    ipc::MessageReader* messages_ = nullptr;
};

/// Both containers go by `.arrow` in the wild, so either name reads either.
std::unique_ptr<ColumnarFile> open(const ByteSourcePtr& source, const Settings& /*settings*/, bool willRead) {
    const std::string_view head = source->peek(6);
    if (head == "ARROW1") return std::make_unique<SeekableFile>(source);
    // A stream begins with this mark. Without it the library would take any text for the length of a message.
    if (!head.empty() && !head.starts_with("\xFF\xFF\xFF\xFF") && (head.size() < 4 || head[3] != 0)) {
        fail(ErrorCode::INCORRECT_DATA, "The data begins as neither an Arrow file nor an Arrow stream");
    }
    return std::make_unique<StreamFile>(source, willRead);
}

/// Gathers the library's many small writes.
class SinkStream final : public arrow::io::OutputStream {
public:
    explicit SinkStream(ByteSinkPtr sink) : sink_(std::move(sink)) {}

    arrow::Status Write(const void* data, Int64 size) override {
        constexpr Int64 kLargeWrite = 64 << 10;
        const std::string_view bytes(static_cast<const char*>(data), size);
        if (size >= kLargeWrite) {
            flush();
            sink_->write(bytes);
        } else {
            pending_.append(bytes);
        }
        position_ += size;
        return {};
    }
    void flush() {
        if (!pending_.empty()) sink_->write(std::string_view(pending_));
        pending_.clear();
    }
    void finish() {
        flush();
        sink_->finish();
    }

    arrow::Result<Int64> Tell() const override { return position_; }
    arrow::Status Close() override { return {}; }
    bool closed() const override { return false; }

private:
    ByteSinkPtr sink_;
    PodVector<char> pending_;
    Int64 position_ = 0;
};

/// What both writers share.
struct Output {
    Output(ByteSinkPtr sink, const Header& header, const Settings& settings)
        : exporter(header, settings), stream(std::move(sink)) {
        ArrowHandle<ArrowSchema> exported;
        exporter.exportSchema(exported);
        schema = checked(arrow::ImportSchema(&exported));
        options.memory_pool = AccountedPool::instance();
        options.use_threads = false;
        options.emit_dictionary_deltas = true;
        const std::string method = settings.text("output_format_arrow_compression_method");
        if (method == "none") return;
        if (method != "zstd" && method != "lz4_frame") {
            fail(ErrorCode::BAD_ARGUMENTS, "Arrow has no compression {}: use lz4_frame, zstd or none", method);
        }
        options.codec = checked(
            arrow::util::Codec::Create(method == "zstd" ? arrow::Compression::ZSTD : arrow::Compression::LZ4_FRAME));
    }

    BatchPtr batchOf(const Chunk& chunk) const {
        ArrowHandle<ArrowArray> exported;
        exporter.exportBatch(chunk, exported);
        return checked(arrow::ImportRecordBatch(&exported, schema));
    }

    /// The library's two kinds of writer have no base in common.
    void finish(auto& writer) {
        check(writer.Close());
        stream.finish();
    }

    ArrowExporter exporter;
    SinkStream stream;
    std::shared_ptr<arrow::Schema> schema;
    ipc::IpcWriteOptions options;
};

/// For batches whose dictionaries grow from one to the next.
class SequentialWriter final : public FormatWriter {
public:
    SequentialWriter(std::unique_ptr<Output> output, bool seekable)
        : output_(std::move(output)),
          writer_(checked(seekable ? ipc::MakeFileWriter(&output_->stream, output_->schema, output_->options)
                                   : ipc::MakeStreamWriter(&output_->stream, output_->schema, output_->options))) {}

    void write(const Chunk& chunk) override {
        if (chunk.rows() == 0) return;
        check(writer_->WriteRecordBatch(*output_->batchOf(chunk)));
        output_->stream.flush();
    }
    void finish() override { output_->finish(*writer_); }

private:
    std::unique_ptr<Output> output_;
    std::shared_ptr<ipc::RecordBatchWriter> writer_;
};

/// Converts and compresses each chunk on the thread that has it.
class ParallelWriter final : public RenderingWriter {
public:
    ParallelWriter(std::unique_ptr<Output> output, bool seekable) : output_(std::move(output)) {
        writer_ = checked(seekable ? ipc::internal::MakePayloadFileWriter(&output_->stream, output_->schema)
                                   : ipc::internal::MakePayloadStreamWriter(&output_->stream));
        ipc::IpcPayload schema;
        const ipc::DictionaryFieldMapper none;
        check(ipc::GetSchemaPayload(*output_->schema, output_->options, none, &schema));
        check(writer_->Start());
        check(writer_->WritePayload(schema));
    }

    Buffer render(const Chunk& chunk) const override {
        if (chunk.rows() == 0) return {};
        ipc::IpcPayload payload;
        check(ipc::GetRecordBatchPayload(*output_->batchOf(chunk), output_->options, &payload));
        PodVector<char> bytes(ipc::GetPayloadSize(payload, output_->options));
        arrow::io::FixedSizeBufferWriter out(
            std::make_shared<arrow::MutableBuffer>(reinterpret_cast<UInt8*>(bytes.data()), bytes.size()));
        Int32 metadataLength = 0;
        check(ipc::WriteIpcPayload(payload, output_->options, &out, &metadataLength));
        return bytes;
    }

    /// The bytes go through the library again, for it to note in a file's footer where they are.
    void writeRendered(std::string_view bytes, size_t rows) override {
        if (rows == 0) return;
        arrow::io::BufferReader in(std::make_shared<arrow::Buffer>(bytes));
        const std::unique_ptr<ipc::Message> message = checked(ipc::ReadMessage(&in));
        check(writer_->WritePayload({.type = message->type(),
                                     .metadata = message->metadata(),
                                     .body_buffers = {message->body()},
                                     .body_length = message->body_length()}));
        output_->stream.flush();
    }

    void finish() override { output_->finish(*writer_); }

private:
    std::unique_ptr<Output> output_;
    std::unique_ptr<ipc::internal::IpcPayloadWriter> writer_;
};

template <bool Seekable>
std::unique_ptr<FormatWriter> makeWriter(ByteSinkPtr sink, const Header& header, const Settings& settings,
                                         bool /*appending*/) {
    auto output = std::make_unique<Output>(std::move(sink), header, settings);
    if (output->exporter.hasDictionaries()) return std::make_unique<SequentialWriter>(std::move(output), Seekable);
    return std::make_unique<ParallelWriter>(std::move(output), Seekable);
}

}  // namespace

extern "C" const FormatDefinition kArrowInput = columnarInput({.name = "arrow", .open = open});
extern "C" const FormatDefinition kArrowStreamInput = columnarInput({.name = "arrow", .open = open});
extern "C" const FormatDefinition kArrowOutput{.write = makeWriter<true>};
extern "C" const FormatDefinition kArrowStreamOutput{.write = makeWriter<false>};

}  // namespace millrace
