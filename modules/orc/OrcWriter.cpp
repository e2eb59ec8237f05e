#include "OrcJoiner.h"
#include "OrcLibrary.h"
#include "base/ThreadPool.h"
#include "columns/ColumnOperations.h"
#include "formats/FormatRegistry.h"
#include "types/Calendar.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

class MemoryStream final : public orc::OutputStream {
public:
    explicit MemoryStream(PodVector<char>& bytes) : bytes_(bytes) {}

    UInt64 getLength() const override { return bytes_.size(); }
    UInt64 getNaturalWriteSize() const override { return 256 << 10; }
    const std::string& getName() const override { return name_; }
    void write(const void* data, size_t length) override { bytes_.append({static_cast<const char*>(data), length}); }
    void flush() override {}
    void close() override {}

private:
    PodVector<char>& bytes_;
    std::string name_ = "the output";
};

std::unique_ptr<orc::Type> orcType(const DataType& type, orc::TypeKind text) {
    const auto primitive = orc::createPrimitiveType;
    if (type.isText()) return primitive(text);
    if (type.isAnyDate()) return primitive(orc::DATE);
    if (type.isAnyDateTime()) return primitive(orc::TIMESTAMP);
    switch (type.id()) {
        case TypeId::Bool: return primitive(orc::BOOLEAN);
        // ORC has only signed integers.
        case TypeId::UInt8: return primitive(orc::SHORT);
        case TypeId::UInt16: return primitive(orc::INT);
        case TypeId::UInt32: return primitive(orc::LONG);
        case TypeId::UInt64: return orc::createDecimalType(std::numeric_limits<UInt64>::digits10 + 1, 0);
        case TypeId::Float32: return primitive(orc::FLOAT);
        case TypeId::Float64: return primitive(orc::DOUBLE);
        case TypeId::Decimal: return orc::createDecimalType(type.precision(), type.scale());
        case TypeId::Array: return orc::createListType(orcType(type.element(), text));
        case TypeId::Map: return orc::createMapType(orcType(type.mapKey(), text), orcType(type.mapValue(), text));
        case TypeId::Tuple: {
            auto fields = orc::createStructType();
            for (size_t i = 0; i < type.children().size(); ++i) {
                fields->addStructField(type.elementNames().empty() ? std::to_string(i + 1) : type.elementNames()[i],
                                       orcType(type.children()[i], text));
            }
            return fields;
        }
        case TypeId::UUID:
        case TypeId::Interval:
        case TypeId::AggregateFunction: fail(ErrorCode::ILLEGAL_COLUMN, "ORC cannot store the type {}", type);
        default:
            return primitive(
                std::array{orc::BYTE, orc::SHORT, orc::INT, orc::LONG, orc::BINARY}[std::countr_zero(type.width())]);
    }
}

template <class From, class To>
void copyValues(const Column& column, orc::DataBuffer<To>& out) {
    std::ranges::copy(column.values<From>(), out.data());
}

/// As signed numbers, which is how ClickHouse expects an IPv4 too.
void copyIntegers(const Column& column, orc::DataBuffer<Int64>& out) {
    switch (column.width()) {
        case 1: copyValues<Int8>(column, out); break;
        case 2: copyValues<Int16>(column, out); break;
        case 4: copyValues<Int32>(column, out); break;
        default: copyValues<Int64>(column, out);
    }
}

void fillTimestamps(const Column& column, const DataType& type, orc::TimestampVectorBatch& batch) {
    const auto perSecond = static_cast<Int64>(powerOfTen(type.scale()));
    for (size_t row = 0; row < column.size(); ++row) {
        const Int64 ticks = type.width() == 4 ? column.values<UInt32>()[row] : column.values<Int64>()[row];
        batch.data[row] = floorDivide(ticks, perSecond);
        batch.nanoseconds[row] = (ticks - (batch.data[row] * perSecond)) * (1'000'000'000 / perSecond);
    }
}

void fill(const Column& column, const DataType& type, orc::ColumnVectorBatch& batch, Flags absent = {});

void fillScalars(const Column& column, const DataType& type, orc::ColumnVectorBatch& batch) {
    if (auto* strings = dynamic_cast<orc::StringVectorBatch*>(&batch)) {
        for (size_t row = 0; row < column.size(); ++row) {
            const std::string_view bytes = column.bytesAt(row);
            strings->data[row] = const_cast<char*>(bytes.data());  // NOLINT(*-const-cast): liborc only reads them.
            strings->length[row] = std::ssize(bytes);
        }
    } else if (type.isAnyDateTime()) {
        fillTimestamps(column, type, as<orc::TimestampVectorBatch>(batch));
    } else if (type.isDecimal() && type.width() == 16) {
        std::ranges::transform(column.values<Int128>(), as<orc::Decimal128VectorBatch>(batch).values.data(),
                               [](Int128 value) { return orc::Int128(static_cast<Int64>(value >> 64), value); });
    } else if (type.isDecimal()) {
        copyIntegers(column, as<orc::Decimal64VectorBatch>(batch).values);
    } else if (type.isFloat()) {
        auto& out = as<orc::DoubleVectorBatch>(batch).data;
        type.width() == 4 ? copyValues<Float32>(column, out) : copyValues<Float64>(column, out);
    } else if (type.is(TypeId::UInt8)) {
        copyValues<UInt8>(column, as<orc::LongVectorBatch>(batch).data);
    } else if (type.is(TypeId::UInt16) || type.is(TypeId::Date)) {
        copyValues<UInt16>(column, as<orc::LongVectorBatch>(batch).data);
    } else if (type.is(TypeId::UInt32)) {
        copyValues<UInt32>(column, as<orc::LongVectorBatch>(batch).data);
    } else if (type.is(TypeId::UInt64)) {
        std::ranges::transform(column.values<UInt64>(), as<orc::Decimal128VectorBatch>(batch).values.data(),
                               [](UInt64 value) { return orc::Int128(0, value); });
    } else {
        copyIntegers(column, as<orc::LongVectorBatch>(batch).data);
    }
}

/// The batch may point into the column, which is flat. Rows inside a NULL Tuple are `absent`.
void fill(const Column& column, const DataType& type, orc::ColumnVectorBatch& batch, Flags absent) {
    const size_t rows = column.size();
    if (column.isNullable()) {
        PodVector<UInt8> either(column.nulls());
        for (size_t row = 0; row < absent.size(); ++row) either[row] |= absent[row];
        fill(*column.inner(), type, batch, either);
        return;
    }
    batch.resize(rows);
    batch.numElements = rows;
    batch.hasNulls = countSet(absent) != 0;
    std::fill_n(batch.notNull.data(), rows, 1);
    std::ranges::transform(absent, batch.notNull.data(), std::logical_not());
    if (type.isArray()) {
        auto& list = as<orc::ListVectorBatch>(batch);
        std::ranges::copy(column.offsets(), list.offsets.data());
        fill(*column.elements(), type.element(), *list.elements);
    } else if (type.isMap()) {
        auto& map = as<orc::MapVectorBatch>(batch);
        std::ranges::copy(column.offsets(), map.offsets.data());
        fill(*column.elements()->children()[0], type.mapKey(), *map.keys);
        fill(*column.elements()->children()[1], type.mapValue(), *map.elements);
    } else if (type.isTuple()) {
        for (size_t i = 0; i < type.children().size(); ++i) {
            fill(*column.children()[i], type.children()[i], *as<orc::StructVectorBatch>(batch).fields[i], absent);
        }
    } else {
        fillScalars(column, type, batch);
    }
}

orc::WriterOptions optionsOf(const Settings& settings) {
    constexpr std::array<std::pair<std::string_view, orc::CompressionKind>, 5> kMethods{
        {{"none", orc::CompressionKind_NONE},
         {"zstd", orc::CompressionKind_ZSTD},
         {"lz4", orc::CompressionKind_LZ4},
         {"snappy", orc::CompressionKind_SNAPPY},
         {"zlib", orc::CompressionKind_ZLIB}}};
    const std::string method = settings.text("output_format_orc_compression_method");
    const auto* found = std::ranges::find(kMethods, method, [](const auto& each) { return each.first; });
    if (found == kMethods.end()) fail(ErrorCode::BAD_ARGUMENTS, "ORC has no compression {}", method);
    orc::WriterOptions options;
    options.setMemoryPool(&OrcMemory::pool())
        .setCompression(found->second)
        .setCompressionBlockSize(std::max<size_t>(settings.number("output_format_orc_compression_block_size"), 1))
        .setRowIndexStride(settings.number("output_format_orc_row_index_stride"))
        .setDictionaryKeySizeThreshold(settings.real("output_format_orc_dictionary_key_size_threshold"))
        .setTimezoneName(settings.text("output_format_orc_writer_time_zone_name"));
    // A block of compression is a whole number of these.
    options.setMemoryBlockSize(std::gcd(options.getCompressionBlockSize(), options.getMemoryBlockSize()));
    return options;
}

/// liborc writes a file on one thread. So each thread writes a stripe as a file of its own, and those are joined.
class OrcWriter final : public FormatWriter {
public:
    OrcWriter(ByteSinkPtr sink, const Header& header, const Settings& settings)
        : rowType_(DataType::tuple(typesOf(header))),
          schema_(orc::createStructType()),
          options_(optionsOf(settings)),
          threads_(std::min<size_t>(settings.number("max_threads"), kMostThreads)),
          joiner_(std::move(sink)),
          stripes_(1) {
        const orc::TypeKind text = settings.flag("output_format_orc_string_as_string") ? orc::STRING : orc::BINARY;
        for (const Field& field : header) schema_->addStructField(field.name, orcType(field.type, text));
        // The columns get their numbers on first use, which must not be on several threads.
        schema_->getColumnId();
    }

    void write(const Chunk& chunk) override {
        if (chunk.rows() == 0) return;
        if (lastStripeBytes_ >= kStripeBytes) {
            if (stripes_.size() >= threads_) encode();
            stripes_.emplace_back();
            lastStripeBytes_ = 0;
        }
        lastStripeBytes_ += stripes_.back().emplace_back(Column::tuple(chunk.columns(), chunk.rows()))->byteSize();
    }

    void finish() override {
        encode();
        joiner_.finish();
    }

private:
    /// Before encoding.
    static constexpr size_t kStripeBytes = 16 << 20;
    static constexpr size_t kMostThreads = 16;

    void encode() {
        std::vector<PodVector<char>> files(stripes_.size());
        parallelFor(files.size(), threads_, [&](size_t index) {
            MemoryStream stream(files[index]);
            const auto writer = orc::createWriter(*schema_, &stream, options_);
            const auto batch = writer->createRowBatch(kChunkRows);
            for (ColumnPtr& rows : stripes_[index]) {
                fill(*rows, rowType_, *batch);
                writer->add(*batch);
                rows.reset();
            }
            writer->close();
        });
        stripes_.clear();
        for (PodVector<char>& file : files) joiner_.add(std::move(file));
    }

    DataType rowType_;
    std::unique_ptr<orc::Type> schema_;
    orc::WriterOptions options_;
    size_t threads_;
    OrcJoiner joiner_;
    /// The chunks of each that is yet to be encoded.
    std::vector<Columns> stripes_;
    size_t lastStripeBytes_ = 0;
};

std::unique_ptr<FormatWriter> makeWriter(ByteSinkPtr sink, const Header& header, const Settings& settings,
                                         bool /*appending*/) {
    return std::make_unique<OrcWriter>(std::move(sink), header, settings);
}

}  // namespace

extern "C" const FormatDefinition kORCOutput{.write = makeWriter};

}  // namespace millrace
