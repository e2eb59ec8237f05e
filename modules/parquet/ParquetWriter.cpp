#include <bit>
#include <numeric>

#include <arrow/io/interfaces.h>
#include <arrow/util/compression.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include "ArrowMemory.h"
#include "base/ThreadPool.h"
#include "columns/ColumnOperations.h"
#include "formats/FormatRegistry.h"
#include "functions/scalar/Conversion.h"

namespace millrace::pq {
namespace {

using parquet::LogicalType;
using parquet::Repetition;
using parquet::schema::GroupNode;
using parquet::schema::NodePtr;
using parquet::schema::NodeVector;

/// How a scalar type is stored.
struct Storage {
    /// The type to convert the values to first.
    DataType type;
    parquet::Type::type physical;
    std::shared_ptr<const LogicalType> logical = LogicalType::None();
};

Storage timestampStorage(const DataType& type) {
    constexpr std::array kUnits{LogicalType::TimeUnit::MILLIS, LogicalType::TimeUnit::MICROS,
                                LogicalType::TimeUnit::NANOS};
    const size_t thousands = std::max<size_t>(divideRoundingUp(type.scale(), 3), 1);
    return {DataType::dateTime64(thousands * 3, type.zoneName()), parquet::Type::INT64,
            LogicalType::Timestamp(true, kUnits[thousands - 1])};
}

Storage storageOf(const DataType& type) {
    using parquet::Type;
    const size_t width = type.width();
    const Type::type integer = width <= 4 ? Type::INT32 : Type::INT64;
    if (type.isAnyDateTime()) return timestampStorage(type);
    if (type.isAnyDate()) return {TypeId::Date32, Type::INT32, LogicalType::Date()};
    if (type.isString() || type.isEnum()) return {TypeId::String, Type::BYTE_ARRAY, LogicalType::String()};
    switch (type.id()) {
        case TypeId::Bool: return {type, Type::BOOLEAN};
        case TypeId::Float32: return {type, Type::FLOAT};
        case TypeId::Float64: return {type, Type::DOUBLE};
        case TypeId::AggregateFunction: return {type, Type::BYTE_ARRAY};
        case TypeId::UUID: return {type, Type::FIXED_LEN_BYTE_ARRAY, LogicalType::UUID()};
        case TypeId::Decimal:
            return {type, width == 16 ? Type::FIXED_LEN_BYTE_ARRAY : integer,
                    LogicalType::Decimal(static_cast<int>(type.precision()), static_cast<int>(type.scale()))};
        case TypeId::Nothing:
        case TypeId::Interval: fail(ErrorCode::UNKNOWN_TYPE, "Parquet cannot store the type {}", type);
        default: break;
    }
    if (width == 16 || type.isText()) return {type, Type::FIXED_LEN_BYTE_ARRAY};
    return {width < 4 ? TypeId::Int32 : type, integer,
            LogicalType::Int(static_cast<int>(width * 8), type.isSignedInteger())};
}

/// One of Parquet's columns, and the way to it from a column of the result.
struct LeafPath {
    size_t column = 0;
    /// The element to take of each Tuple on the way.
    std::vector<size_t> elements;
    DataType type;
    /// Empty if the values are stored as they are.
    ColumnConverter convert;
};

class SchemaBuilder {
public:
    SchemaBuilder(const Settings& settings, std::vector<LeafPath>& leaves) : settings_(settings), leaves_(leaves) {}

    NodePtr node(const std::string& name, const DataType& type, LeafPath path) {
        if (type.isTuple() && type.isNullable()) {
            fail(ErrorCode::NOT_IMPLEMENTED, "A column of type {} cannot be written to Parquet", type);
        }
        if (type.isTuple()) return GroupNode::Make(name, Repetition::REQUIRED, elements(type, path));
        if (type.isArray() || type.isMap()) {
            const NodePtr repeated =
                type.isMap()
                    ? GroupNode::Make("key_value", Repetition::REPEATED,
                                      elements(DataType::tuple(type.element().children(), {"key", "value"}), path))
                    : GroupNode::Make("list", Repetition::REPEATED, {node("element", type.element(), path)});
            return GroupNode::Make(name, Repetition::REQUIRED, {repeated},
                                   type.isMap() ? LogicalType::Map() : LogicalType::List());
        }
        path.type = type.bare();
        const Storage storage = storageOf(path.type);
        if (storage.type != path.type) path.convert = checkedConverter(path.type, storage.type, settings_);
        leaves_.push_back(std::move(path));
        const bool sized = storage.physical == parquet::Type::FIXED_LEN_BYTE_ARRAY;
        return parquet::schema::PrimitiveNode::Make(
            name, type.isNullable() ? Repetition::OPTIONAL : Repetition::REQUIRED, storage.logical, storage.physical,
            sized ? static_cast<int>(type.width()) : -1);
    }

private:
    NodeVector elements(const DataType& tuple, LeafPath path) {
        if (tuple.children().empty()) fail(ErrorCode::UNKNOWN_TYPE, "Parquet cannot store an empty Tuple");
        NodeVector nodes;
        path.elements.push_back(0);
        for (size_t i = 0; i < tuple.children().size(); ++i) {
            path.elements.back() = i;
            const std::string name = tuple.elementNames().empty() ? std::to_string(i + 1) : tuple.elementNames()[i];
            nodes.push_back(node(name, tuple.children()[i], path));
        }
        return nodes;
    }

    const Settings& settings_;
    std::vector<LeafPath>& leaves_;
};

/// The levels of a leaf's entries, and the values of those that have one.
struct Shredded {
    Shredded(const ColumnPtr& column, std::span<const size_t> elements)
        : values(flatten(column)), definitions(column->size(), 0), repetitions(column->size(), 0) {
        while (values->layout() == Column::Layout::Array || values->layout() == Column::Layout::Tuple) {
            if (values->layout() == Column::Layout::Array) {
                enterArray();
            } else {
                values = values->children()[elements.front()];
                elements = elements.subspan(1);
            }
        }
        if (values->isNullable()) dropNulls();
    }

    void enterArray() {
        PodVector<Int16> innerDefinitions;
        PodVector<Int16> innerRepetitions;
        const UInt64* offset = values->offsets().data();
        const auto inside = static_cast<Int16>(depth + 1);
        for (size_t i = 0; i < definitions.size(); ++i) {
            const size_t count = definitions[i] == depth ? offset[1] - offset[0] : 0;
            offset += definitions[i] == depth ? 1 : 0;
            innerDefinitions.push_back(count == 0 ? definitions[i] : inside);
            innerRepetitions.push_back(repetitions[i]);
            if (count <= 1) continue;
            std::fill_n(innerDefinitions.extend(count - 1), count - 1, inside);
            std::fill_n(innerRepetitions.extend(count - 1), count - 1, inside);
        }
        definitions = std::move(innerDefinitions);
        repetitions = std::move(innerRepetitions);
        depth = inside;
        values = values->elements();
    }

    void dropNulls() {
        const UInt8* null = values->nulls().data();
        for (Int16& level : definitions) {
            if (level == depth) level = static_cast<Int16>(depth + 1 - *null++);
        }
        const Flags nulls = values->nulls();
        values = countSet(nulls) == 0 ? values->inner() : take(values->inner(), positionsOf(nulls, false));
    }

    ColumnPtr values;
    PodVector<Int16> definitions;
    PodVector<Int16> repetitions;
    /// The arrays entered.
    Int16 depth = 0;
};

/// Decimals and UUIDs of 16 bytes are stored with their high bytes first.
ColumnPtr inStoredOrder(const ColumnPtr& values, const DataType& type) {
    if (type.width() != 16 || !(type.isDecimal() || type.is(TypeId::UUID))) return values;
    PodVector<UInt128> swapped(values->values<UInt128>());
    for (UInt128& value : swapped) value = std::byteswap(type.isDecimal() ? value : std::rotl(value, 64));
    return Column::fixed(std::move(swapped));
}

void writeLeaf(const LeafPath& leaf, const Chunk& chunk, parquet::ColumnWriter& writer) {
    const Shredded entries(chunk[leaf.column], leaf.elements);
    const bool converts = leaf.convert && entries.values->size() != 0;
    const ColumnPtr values =
        converts ? flatten(leaf.convert(entries.values)) : inStoredOrder(entries.values, leaf.type);
    const auto write = [&]<class Physical>(Physical /*tag*/, const void* data) {
        dynamic_cast<parquet::TypedColumnWriter<Physical>&>(writer).WriteBatch(
            std::ssize(entries.definitions), entries.definitions.data(), entries.repetitions.data(),
            static_cast<const Physical::c_type*>(data));
    };
    switch (writer.type()) {
        case parquet::Type::BOOLEAN: write(parquet::BooleanType(), values->chars()); break;
        case parquet::Type::INT32: write(parquet::Int32Type(), values->chars()); break;
        case parquet::Type::INT64: write(parquet::Int64Type(), values->chars()); break;
        case parquet::Type::FLOAT: write(parquet::FloatType(), values->chars()); break;
        case parquet::Type::DOUBLE: write(parquet::DoubleType(), values->chars()); break;
        case parquet::Type::BYTE_ARRAY: {
            PodVector<parquet::ByteArray> strings(values->size());
            for (size_t row = 0; row < strings.size(); ++row) strings[row] = values->bytesAt(row);
            write(parquet::ByteArrayType(), strings.data());
            break;
        }
        default: {
            PodVector<const char*> starts(values->size());
            for (size_t row = 0; row < starts.size(); ++row) starts[row] = values->bytesAt(row).data();
            write(parquet::FLBAType(), static_cast<const void*>(starts.data()));
        }
    }
}

class SinkStream final : public arrow::io::OutputStream {
public:
    explicit SinkStream(ByteSinkPtr sink) : sink_(std::move(sink)) {}

    arrow::Status Write(const void* data, Int64 size) override {
        if (sink_) sink_->write({static_cast<const char*>(data), static_cast<size_t>(size)});
        position_ += size;
        return {};
    }
    arrow::Result<Int64> Tell() const override { return position_; }
    /// Whatever is written afterwards is dropped.
    arrow::Status Close() override {
        sink_.reset();
        return {};
    }
    bool closed() const override { return !sink_; }

private:
    ByteSinkPtr sink_;
    Int64 position_ = 0;
};

std::shared_ptr<parquet::WriterProperties> propertiesOf(const Settings& settings) {
    // Building a larger one misses the cache, and saves little.
    constexpr Int64 kDictionaryBytes = 256 << 10;
    const std::string method = settings.text("output_format_parquet_compression_method");
    const auto codec = arrow::util::Codec::GetCompressionType(method == "lz4" ? "lz4_raw" : method);
    if (!codec.ok() && method != "none") fail(ErrorCode::BAD_ARGUMENTS, "Parquet has no compression {}", method);
    return parquet::WriterProperties::Builder()
        .memory_pool(ArrowMemory::pool())
        ->compression(codec.ValueOr(arrow::Compression::UNCOMPRESSED))
        ->enable_store_decimal_as_integer()
        ->enable_page_checksum()
        ->dictionary_pagesize_limit(kDictionaryBytes)
        ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
        ->write_batch_size(kChunkRows)
        ->build();
}

/// Gathers chunks, and then encodes their columns side by side.
class ParquetWriter final : public FormatWriter {
public:
    ParquetWriter(ByteSinkPtr sink, const Header& header, const Settings& settings)
        : sink_(std::move(sink)),
          stream_(std::make_shared<SinkStream>(sink_)),
          properties_(propertiesOf(settings)),
          groupRows_(std::max<size_t>(settings.number("output_format_parquet_row_group_size"), 1)),
          threads_(settings.number("max_threads")) {
        SchemaBuilder builder(settings, leaves_);
        NodeVector columns;
        for (const Field& field : header) columns.push_back(builder.node(field.name, field.type, {columns.size()}));
        schema_ = std::static_pointer_cast<GroupNode>(GroupNode::Make("schema", Repetition::REQUIRED, columns));
    }

    /// libparquet would end the file with a footer, which would make a failed write look whole.
    ~ParquetWriter() override { std::ignore = stream_->Close(); }

    void write(const Chunk& chunk) override {
        for (size_t begin = 0; begin < chunk.rows();) {
            const size_t count = std::min(chunk.rows() - begin, groupRows_ - rowsInGroup_);
            gatheredBytes_ += gathered_.emplace_back(slice(chunk.columns(), begin, count), count).byteSize();
            rowsInGroup_ += count;
            begin += count;
            if (rowsInGroup_ == groupRows_ || gatheredBytes_ >= kGatheredBytes) encode();
        }
    }

    void finish() override {
        if (!gathered_.empty()) encode();
        file().Close();
        sink_->finish();
    }

private:
    static constexpr size_t kGatheredBytes = 16 << 20;
    static constexpr Int64 kGroupBytes = 256 << 20;

    parquet::ParquetFileWriter& file() {
        if (!file_) file_ = parquet::ParquetFileWriter::Open(stream_, schema_, properties_);
        return *file_;
    }

    void encode() {
        if (group_ == nullptr) group_ = file().AppendBufferedRowGroup();
        // The largest columns go first, so that the threads end together.
        std::vector<size_t> order(leaves_.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, std::greater(),
                          [&](size_t leaf) { return gathered_[0][leaves_[leaf].column]->byteSize(); });
        parallelFor(order.size(), threads_, [&](size_t index) {
            parquet::ColumnWriter& writer = *group_->column(static_cast<int>(order[index]));
            for (const Chunk& chunk : gathered_) writeLeaf(leaves_[order[index]], chunk, writer);
        });
        gathered_.clear();
        gatheredBytes_ = 0;
        if (rowsInGroup_ == groupRows_ || group_->total_compressed_bytes_written() >= kGroupBytes) {
            std::exchange(group_, nullptr)->Close();
            rowsInGroup_ = 0;
        }
    }

    ByteSinkPtr sink_;
    std::shared_ptr<SinkStream> stream_;
    std::shared_ptr<parquet::WriterProperties> properties_;
    size_t groupRows_;
    size_t threads_;
    std::vector<LeafPath> leaves_;
    std::shared_ptr<GroupNode> schema_;

    std::unique_ptr<parquet::ParquetFileWriter> file_;
    parquet::RowGroupWriter* group_ = nullptr;
    size_t rowsInGroup_ = 0;
    std::vector<Chunk> gathered_;
    size_t gatheredBytes_ = 0;
};

std::unique_ptr<FormatWriter> makeWriter(ByteSinkPtr sink, const Header& header, const Settings& settings,
                                         bool /*appending*/) {
    return std::make_unique<ParquetWriter>(std::move(sink), header, settings);
}

}  // namespace

extern "C" const FormatDefinition kParquetOutput{.write = makeWriter};

}  // namespace millrace::pq
