#include "ParquetFile.h"

#include <deque>
#include <mutex>

#include <absl/base/no_destructor.h>
#include <arrow/io/memory.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/encoding.h>
#include <parquet/metadata.h>

#include "ArrowMemory.h"
#include "Bytes.h"
#include "PlainValues.h"
#include "RunDecoder.h"
#include "Snappy.h"
#include "base/Error.h"
#include "columns/ColumnOperations.h"

namespace millrace::pq {

struct ParquetFile::Footer {
    explicit Footer(std::string serialized) : bytes(std::move(serialized)), schema(*metadata->schema()) {}

    std::string bytes;
    UInt32 length = bytes.size();
    std::shared_ptr<parquet::FileMetaData> metadata =
        parquet::FileMetaData::Make(bytes.data(), &length, parquet::ReaderProperties(ArrowMemory::pool()));
    Schema schema;
};

namespace {

using parquet::Encoding;

/// Parsing a wide file's footer takes longer than reading a column, so the last few are kept. They are found by their
/// bytes, which cannot go stale.
std::shared_ptr<const ParquetFile::Footer> parseFooter(std::string bytes) {
    constexpr size_t kKept = 4;
    static std::mutex mutex;
    static absl::NoDestructor<std::deque<std::shared_ptr<const ParquetFile::Footer>>> recent;
    std::unique_lock lock(mutex);
    for (const auto& footer : *recent) {
        if (footer->bytes == bytes) return footer;
    }
    lock.unlock();
    auto footer = std::make_shared<const ParquetFile::Footer>(std::move(bytes));
    lock.lock();
    recent->push_front(footer);
    if (recent->size() > kKept) recent->pop_back();
    return footer;
}

std::string readFooter(ByteSource& source, size_t size) {
    struct {
        UInt32 length = 0;
        std::array<char, 4> magic{};
    } tail;
    if (size >= sizeof(tail)) source.readAt(size - sizeof(tail), {reinterpret_cast<char*>(&tail), sizeof(tail)});
    const std::string_view magic(tail.magic);
    if (magic == "PARE") fail(ErrorCode::NOT_IMPLEMENTED, "Encrypted Parquet cannot be read");
    if (magic != "PAR1" || tail.length > size - sizeof(tail)) {
        fail(ErrorCode::INCORRECT_DATA, "The file does not end with a Parquet footer: it is cut short, or not Parquet");
    }
    std::string bytes(tail.length, '\0');
    source.readAt(size - sizeof(tail) - tail.length, bytes);
    return bytes;
}

/// Runs that follow their length.
std::string_view takeRuns(std::string_view& bytes, Encoding::type encoding = Encoding::RLE) {
    if (encoding != Encoding::RLE) fail(ErrorCode::NOT_IMPLEMENTED, "Levels in the BIT_PACKED encoding cannot be read");
    return takeLengthPrefixed(bytes);
}

class ChunkPages final : public PageStream {
public:
    ChunkPages(PodVector<char> stored, const parquet::ColumnChunkMetaData& chunk,
               const parquet::ColumnDescriptor& column)
        : stored_(std::move(stored)), column_(column), snappy_(chunk.compression() == arrow::Compression::SNAPPY) {
        parquet::ReaderProperties properties(ArrowMemory::pool());
        properties.set_page_checksum_verification(true);
        auto bytes =
            std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(std::string_view(stored_)));
        reader_ = parquet::PageReader::Open(bytes, chunk.num_values(),
                                            snappy_ ? arrow::Compression::UNCOMPRESSED : chunk.compression(),
                                            properties, column);
    }

    std::optional<Page> next(size_t& unwanted) override {
        reader_->set_data_page_filter([&unwanted](const parquet::DataPageStats& page) {
            const bool skip = std::cmp_less_equal(page.num_values, unwanted);
            unwanted -= skip ? page.num_values : 0;
            return skip;
        });
        current_ = reader_->NextPage();
        if (!current_) return std::nullopt;
        Page page{.values = std::string_view(*current_->buffer())};
        if (const auto* dictionary = dynamic_cast<const parquet::DictionaryPage*>(current_.get())) {
            page.kind = Page::Kind::Dictionary;
            page.count = dictionary->num_values();
            decompress(page.values);
            return page;
        }
        const auto& data = dynamic_cast<const parquet::DataPage&>(*current_);
        page.count = data.num_values();
        splitLevels(data, page);
        if (data.encoding() == Encoding::RLE_DICTIONARY || data.encoding() == Encoding::PLAIN_DICTIONARY) {
            page.kind = Page::Kind::Codes;
        } else if (data.encoding() != Encoding::PLAIN || column_.physical_type() == parquet::Type::BOOLEAN) {
            page.values = transcode(page, data.encoding());
        }
        return page;
    }

private:
    /// libparquet has already seen to any other codec.
    void decompress(std::string_view& bytes) {
        if (!snappy_ || bytes.empty()) return;
        decompressed_.clear();
        decompressSnappy(bytes, decompressed_);
        bytes = std::string_view(decompressed_);
    }

    void splitLevels(const parquet::DataPage& data, Page& page) {
        if (const auto* second = dynamic_cast<const parquet::DataPageV2*>(&data)) {
            page.repetitions = takeBytes(page.values, second->repetition_levels_byte_length());
            page.definitions = takeBytes(page.values, second->definition_levels_byte_length());
            if (second->is_compressed()) decompress(page.values);
            return;
        }
        decompress(page.values);
        const auto& first = dynamic_cast<const parquet::DataPageV1&>(data);
        if (column_.max_repetition_level() > 0) {
            page.repetitions = takeRuns(page.values, first.repetition_level_encoding());
        }
        if (column_.max_definition_level() > 0) {
            page.definitions = takeRuns(page.values, first.definition_level_encoding());
        }
    }

    size_t countValues(const Page& page) const {
        const auto level = static_cast<UInt32>(column_.max_definition_level());
        if (level == 0) return page.count;
        PodVector<UInt32> levels(page.count);
        RunDecoder(page.definitions, std::bit_width(level)).read(levels.data(), page.count);
        return std::ranges::count(levels, level);
    }

    /// The rarer encodings go through libparquet's decoders.
    std::string_view transcode(const Page& page, Encoding::type encoding) {
        plain_.clear();
        const size_t count = countValues(page);
        if (count == 0) return {};
        const auto decoder = parquet::MakeDecoder(column_.physical_type(), encoding, &column_, ArrowMemory::pool());
        decoder->SetData(static_cast<int>(count), reinterpret_cast<const UInt8*>(page.values.data()),
                         static_cast<int>(page.values.size()));
        switch (column_.physical_type()) {
            case parquet::Type::BOOLEAN: decode<parquet::BooleanType>(*decoder, count); break;
            case parquet::Type::INT32: decode<parquet::Int32Type>(*decoder, count); break;
            case parquet::Type::INT64: decode<parquet::Int64Type>(*decoder, count); break;
            case parquet::Type::FLOAT: decode<parquet::FloatType>(*decoder, count); break;
            case parquet::Type::DOUBLE: decode<parquet::DoubleType>(*decoder, count); break;
            case parquet::Type::BYTE_ARRAY: decode<parquet::ByteArrayType>(*decoder, count); break;
            case parquet::Type::FIXED_LEN_BYTE_ARRAY: decode<parquet::FLBAType>(*decoder, count); break;
            default: failDamaged("a column has an encoding that its type does not allow");
        }
        return std::string_view(plain_);
    }

    template <class Physical>
    void decode(parquet::Decoder& decoder, size_t count) {
        using T = Physical::c_type;
        PodVector<T> values(count);
        auto& typed = dynamic_cast<parquet::TypedDecoder<Physical>&>(decoder);
        if (std::cmp_not_equal(typed.Decode(values.data(), static_cast<int>(count)), count)) {
            failDamaged("a page has too few values");
        }
        const auto append = [&](const void* bytes, size_t size) {
            plain_.append({static_cast<const char*>(bytes), size});
        };
        if constexpr (std::is_arithmetic_v<T>) {
            append(values.data(), values.sizeInBytes());
        } else if constexpr (std::is_same_v<T, parquet::ByteArray>) {
            for (const T& value : values) {
                append(&value.len, sizeof(value.len));
                append(value.ptr, value.len);
            }
        } else {
            for (const T& value : values) append(value.ptr, column_.type_length());
        }
    }

    PodVector<char> stored_;
    const parquet::ColumnDescriptor& column_;
    bool snappy_;
    std::unique_ptr<parquet::PageReader> reader_;
    std::shared_ptr<parquet::Page> current_;
    PodVector<char> decompressed_;
    PodVector<char> plain_;
};

Value boundValue(const Leaf& leaf, std::string_view stored) {
    ColumnBuilder builder(leaf.type);
    readStoredValue(leaf, stored, builder);
    return valueAt(*builder.finish(), 0, leaf.type);
}

}  // namespace

ParquetFile::ParquetFile(ByteSourcePtr source) : source_(std::move(source)), size_(source_->size()) {
    try {
        footer_ = parseFooter(readFooter(*source_, size_));
    } catch (...) {
        rethrowFrom(name());
    }
}

const Schema& ParquetFile::schema() const { return footer_->schema; }

size_t ParquetFile::rowGroups() const { return footer_->metadata->num_row_groups(); }

size_t ParquetFile::rowsIn(size_t rowGroup) const {
    const Int64 rows = footer_->metadata->RowGroup(static_cast<int>(rowGroup))->num_rows();
    if (rows < 0) failDamaged("a row group has a negative number of rows");
    return rows;
}

ValueRange ParquetFile::range(size_t rowGroup, size_t leaf) const {
    const auto chunk = footer_->metadata->RowGroup(static_cast<int>(rowGroup))->ColumnChunk(static_cast<int>(leaf));
    const std::shared_ptr<parquet::Statistics> statistics = chunk->statistics();
    if (!statistics) return {};
    ValueRange range{.mayBeNull = !statistics->HasNullCount() || statistics->null_count() != 0};
    const Leaf& column = schema().leaves[leaf];
    // A float's bounds leave NaN out, and a UUID's are in another order than ours.
    const bool comparable = !column.type.isFloat() && !column.type.is(TypeId::UUID) && !column.type.isNothing();
    if (comparable && statistics->HasMinMax()) {
        range.low = boundValue(column, statistics->EncodeMin());
        range.high = boundValue(column, statistics->EncodeMax());
    }
    return range;
}

std::unique_ptr<PageStream> ParquetFile::pages(size_t rowGroup, size_t leaf) const {
    const parquet::FileMetaData& metadata = *footer_->metadata;
    const auto chunk = metadata.RowGroup(static_cast<int>(rowGroup))->ColumnChunk(static_cast<int>(leaf));
    Int64 start = chunk->data_page_offset();
    if (chunk->has_dictionary_page() && chunk->dictionary_page_offset() > 0) {
        start = std::min(start, chunk->dictionary_page_offset());
    }
    const auto length = static_cast<size_t>(chunk->total_compressed_size());
    if (static_cast<size_t>(start) > size_ || length > size_ - start) failDamaged("a column lies outside the file");
    PodVector<char> stored(length);
    source_->readAt(start, stored);
    return std::make_unique<ChunkPages>(std::move(stored), *chunk, *metadata.schema()->Column(static_cast<int>(leaf)));
}

void rethrowFrom(std::string_view place) {
    Error error = Error::current();
    if (error.code() == ErrorCode::STD_EXCEPTION) error = Error(ErrorCode::INCORRECT_DATA, error.message());
    error.addContext(fmt::format("in {}", place));
    throw Error(error);
}

}  // namespace millrace::pq
