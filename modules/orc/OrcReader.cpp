#include <cstdlib>

#include "OrcLibrary.h"
#include "base/Error.h"
#include "base/Installation.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "formats/columnar/ColumnarFile.h"

namespace millrace {
namespace {

/// liborc reads a zone's file even for GMT, and takes the folder from nowhere but the environment.
[[gnu::constructor]] void offerTimeZones() {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): it runs once, and only adds a variable.
    setenv("TZDIR", (dependencyFolder() / "share/zoneinfo").c_str(), /*replace=*/0);
}

/// A type that we lack sets `unsupported`. Any ORC column may hold NULLs.
DataType typeOf(const orc::Type& type, std::string& unsupported, size_t depth = 0) {
    constexpr size_t kMaxDepth = 100;
    if (depth > kMaxDepth) fail(ErrorCode::TOO_DEEP_RECURSION, "Columns nest over {} deep", kMaxDepth);
    DataTypes children;
    std::vector<std::string> names;
    for (size_t i = 0; i < type.getSubtypeCount(); ++i) {
        children.push_back(typeOf(*type.getSubtype(i), unsupported, depth + 1));
        if (type.getKind() == orc::STRUCT) names.push_back(type.getFieldName(i));
    }
    const auto bare = [&]() -> DataType {
        switch (type.getKind()) {
            case orc::BOOLEAN: return TypeId::Bool;
            case orc::BYTE: return TypeId::Int8;
            case orc::SHORT: return TypeId::Int16;
            case orc::INT: return TypeId::Int32;
            case orc::LONG: return TypeId::Int64;
            case orc::FLOAT: return TypeId::Float32;
            case orc::DOUBLE: return TypeId::Float64;
            case orc::DATE: return TypeId::Date32;
            case orc::TIMESTAMP: return DataType::dateTime64(9);
            case orc::TIMESTAMP_INSTANT: return DataType::dateTime64(9, "UTC");
            case orc::CHAR: return DataType::fixedString(type.getMaximumLength());
            case orc::LIST: return DataType::array(children.at(0));
            case orc::MAP: return DataType::map(children.at(0).nullable(false), children.at(1));
            case orc::STRUCT: return DataType::tuple(children, names);
            case orc::DECIMAL:
                // Hive 0.11 stated neither, and liborc gives its values six decimal places.
                return type.getPrecision() == 0 ? DataType::decimal(DataType::kMaxDecimalDigits, 6)
                                                : DataType::decimal(type.getPrecision(), type.getScale());
            case orc::UNION: unsupported = "a union"; [[fallthrough]];
            default: return TypeId::String;
        }
    };
    return bare().nullable();
}

/// Copies liborc's vectors into columns. Under a NULL they hold anything.
class VectorReader {
public:
    ColumnPtr read(const orc::ColumnVectorBatch& batch, const DataType& type) {
        if (batch.numElements == 0) return defaultColumn(type, 0);
        ColumnPtr column = values(batch, type);
        if (!type.isNullable() || column->isCoded()) return column;
        if (!batch.hasNulls) return addNullable(column);
        PodVector<UInt8> nulls(batch.numElements);
        std::transform(batch.notNull.data(), batch.notNull.data() + nulls.size(), nulls.data(), std::logical_not());
        return Column::nullable(column, std::move(nulls));
    }

private:
    template <class T, class ValueAt>
    static PodVector<T> gather(const orc::ColumnVectorBatch& batch, ValueAt valueAt, T missing = {}) {
        PodVector<T> values(batch.numElements);
        const char* present = batch.hasNulls ? batch.notNull.data() : nullptr;
        T* out = values.data();
        for (size_t row = 0, rows = values.size(); row < rows; ++row) {
            out[row] = present == nullptr || present[row] != 0 ? static_cast<T>(valueAt(row)) : missing;
        }
        return values;
    }

    template <class T, class From>
    static ColumnPtr numbers(const orc::ColumnVectorBatch& batch, const orc::DataBuffer<From>& data) {
        return Column::fixed(gather<T>(batch, [from = data.data()](size_t row) { return from[row]; }));
    }

    static ColumnPtr decimals(const orc::ColumnVectorBatch& batch, size_t width) {
        if (width == 4) return numbers<Int32>(batch, as<orc::Decimal64VectorBatch>(batch).values);
        if (width == 8) return numbers<Int64>(batch, as<orc::Decimal64VectorBatch>(batch).values);
        const auto& values = as<orc::Decimal128VectorBatch>(batch).values;
        return Column::fixed(gather<UInt128>(batch, [&](size_t row) {
            return (static_cast<UInt128>(values[row].getHighBits()) << 64) | values[row].getLowBits();
        }));
    }

    static ColumnPtr timestamps(const orc::TimestampVectorBatch& batch) {
        return Column::fixed(gather<Int64>(batch, [&](size_t row) {
            const Int128 ticks = (Int128{batch.data[row]} * 1'000'000'000) + batch.nanoseconds[row];
            if (ticks != static_cast<Int64>(ticks)) {
                fail(ErrorCode::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "A timestamp is beyond the range of DateTime64(9)");
            }
            return ticks;
        }));
    }

    /// A CHAR is padded with spaces to its length in characters.
    static void appendText(std::string_view text, ColumnBuilder& out) {
        if (out.type().isString()) {
            out.pushString(text);
            return;
        }
        const size_t width = out.type().width();
        while (text.size() > width && text.ends_with(' ')) text.remove_suffix(1);
        if (text.size() > width) fail(ErrorCode::TOO_LARGE_STRING_SIZE, "'{}' does not fit {}", text, out.type());
        out.bytes().append(text);
        out.bytes().resize(out.bytes().size() + width - text.size(), 0);
    }

    static ColumnPtr texts(const orc::StringVectorBatch& batch, const DataType& type) {
        ColumnBuilder out(type.nullable(false));
        out.reserve(batch.numElements);
        for (size_t row = 0; row < batch.numElements; ++row) {
            const bool isNull = batch.hasNulls && batch.notNull[row] == 0;
            requireIntact(isNull || batch.length[row] >= 0, "a string has a negative length");
            appendText(isNull ? std::string_view() : std::string_view(batch.data[row], batch.length[row]), out);
        }
        return out.finish();
    }

    ColumnPtr codes(const orc::EncodedStringVectorBatch& batch, const DataType& type) {
        ColumnPtr& entries = dictionaries_[batch.dictionary];
        if (!entries) {
            const auto& offsets = batch.dictionary->dictionaryOffset;
            const std::string_view blob(batch.dictionary->dictionaryBlob.data(),
                                        batch.dictionary->dictionaryBlob.size());
            ColumnBuilder out(type);
            for (size_t i = 0; i + 1 < offsets.size(); ++i) {
                appendText(blob.substr(offsets[i], offsets[i + 1] - offsets[i]), out.pushNotNull());
            }
            out.appendDefaults();
            entries = out.finish();
        }
        const size_t null = entries->size() - 1;
        const auto codeAt = [&](size_t row) {
            requireIntact(static_cast<size_t>(batch.index[row]) < null, "a code lies outside its dictionary");
            return batch.index[row];
        };
        return Column::coded(gather<UInt32>(batch, codeAt, null), entries);
    }

    static ColumnPtr lists(const orc::DataBuffer<Int64>& offsets, size_t rows, const ColumnPtr& elements) {
        const std::span bounds(offsets.data(), rows + 1);
        requireIntact(
            bounds.front() == 0 && std::ranges::is_sorted(bounds) && std::cmp_equal(bounds.back(), elements->size()),
            "lists do not match their elements");
        return Column::array(PodVector<Int64>(bounds), elements);
    }

    static ColumnPtr tuples(Columns elements, size_t rows, const DataType& type) {
        const auto isWhole = [rows](const ColumnPtr& element) { return element->size() == rows; };
        requireIntact(elements.size() == type.children().size() && std::ranges::all_of(elements, isWhole),
                      "a structure does not match its fields");
        return Column::tuple(std::move(elements), rows);
    }

    /// liborc leaves the elements of the batch before in place if this one has none.
    ColumnPtr elements(const orc::ColumnVectorBatch& batch, Int64 count, const DataType& type) {
        return count == 0 ? defaultColumn(type, 0) : read(batch, type);
    }

    ColumnPtr values(const orc::ColumnVectorBatch& batch, const DataType& type) {
        const size_t rows = batch.numElements;
        switch (type.id()) {
            case TypeId::Bool:
            case TypeId::Int8: return numbers<Int8>(batch, as<orc::LongVectorBatch>(batch).data);
            case TypeId::Int16: return numbers<Int16>(batch, as<orc::LongVectorBatch>(batch).data);
            case TypeId::Date32:
            case TypeId::Int32: return numbers<Int32>(batch, as<orc::LongVectorBatch>(batch).data);
            case TypeId::Int64: return numbers<Int64>(batch, as<orc::LongVectorBatch>(batch).data);
            case TypeId::Float32: return numbers<Float32>(batch, as<orc::DoubleVectorBatch>(batch).data);
            case TypeId::Float64: return numbers<Float64>(batch, as<orc::DoubleVectorBatch>(batch).data);
            case TypeId::Decimal: return decimals(batch, type.width());
            case TypeId::DateTime64: return timestamps(as<orc::TimestampVectorBatch>(batch));
            case TypeId::Array: {
                const auto& list = as<orc::ListVectorBatch>(batch);
                return lists(list.offsets, rows, elements(*list.elements, list.offsets[rows], type.element()));
            }
            case TypeId::Map: {
                const auto& map = as<orc::MapVectorBatch>(batch);
                const ColumnPtr keys = elements(*map.keys, map.offsets[rows], type.mapKey());
                const ColumnPtr mapped = elements(*map.elements, map.offsets[rows], type.mapValue());
                return lists(map.offsets, rows, tuples({keys, mapped}, keys->size(), type.element()));
            }
            case TypeId::Tuple: {
                Columns children;
                for (const orc::ColumnVectorBatch* field : as<orc::StructVectorBatch>(batch).fields) {
                    children.push_back(read(*field, type.children().at(children.size())));
                }
                return tuples(std::move(children), rows, type);
            }
            default:
                return batch.isEncoded ? codes(as<orc::EncodedStringVectorBatch>(batch), type)
                                       : texts(as<orc::StringVectorBatch>(batch), type);
        }
    }

    std::map<std::shared_ptr<orc::StringDictionary>, ColumnPtr> dictionaries_;
};

template <class Statistics>
void setBounds(const orc::ColumnStatistics& statistics, ValueRange& range) {
    const auto* typed = dynamic_cast<const Statistics*>(&statistics);
    if (typed == nullptr || !typed->hasMinimum() || !typed->hasMaximum()) return;
    range.low = typed->getMinimum();
    range.high = typed->getMaximum();
}

class OrcFile final : public ColumnarFile {
public:
    OrcFile(const ByteSourcePtr& source, const Settings& settings) : reader_(openReader(source)) {
        const orc::Type& root = reader_->getType();
        if (root.getKind() != orc::STRUCT) fail(ErrorCode::INCORRECT_DATA, "The ORC file has no named columns");
        const bool labelsDictionaries = settings.flag("input_format_orc_dictionary_as_low_cardinality");
        const auto first = labelsDictionaries && reader_->getNumberOfStripes() != 0 ? reader_->getStripe(0) : nullptr;
        // This checks that the stripe has an encoding for each column, which getColumnEncoding() takes on trust.
        if (first) reader_->getBloomFilters(0, {0});
        for (size_t i = 0; i < root.getSubtypeCount(); ++i) {
            StoredColumn& column = columns_.emplace_back(root.getFieldName(i));
            column.type = typeOf(*root.getSubtype(i), column.unsupported);
            if (!first || !column.type.isString()) continue;
            const orc::ColumnEncodingKind encoding = first->getColumnEncoding(root.getSubtype(i)->getColumnId());
            column.type = column.type.lowCardinality(encoding == orc::ColumnEncodingKind_DICTIONARY ||
                                                     encoding == orc::ColumnEncodingKind_DICTIONARY_V2);
        }
        rowOptions_.setEnableLazyDecoding(true).setTimezoneName(
            settings.text("input_format_orc_reader_time_zone_name"));
    }

    std::vector<StoredColumn> columns() const override { return columns_; }

    void select(std::vector<size_t> columns) override {
        rowOptions_.include(std::list<UInt64>(columns.begin(), columns.end()));
        selected_ = std::move(columns);
    }

    std::unique_ptr<StoredPiece> nextPiece() override {
        const size_t stripe = next_++;
        return stripe < reader_->getNumberOfStripes() ? std::make_unique<Stripe>(*this, stripe) : nullptr;
    }
    size_t parallelism() const override { return reader_->getNumberOfStripes(); }
    std::optional<size_t> rowCount() const override { return reader_->getNumberOfRows(); }

private:
    class Stripe final : public StoredPiece {
    public:
        Stripe(OrcFile& file, size_t index) : file_(file), index_(index) {}

        ValueRange range(size_t column) override {
            const DataType& type = file_.columns_[column].type;
            if (!type.isSignedInteger() && !type.isString() && !type.is(TypeId::Date32)) return {};
            const std::scoped_lock lock(file_.mutex_);
            const orc::Reader& reader = *file_.reader_;
            if (!reader.hasCorrectStatistics() || index_ >= reader.getNumberOfStripeStatistics()) return {};
            if (!statistics_) statistics_ = reader.getStripeStatistics(index_, false);
            const size_t id = reader.getType().getSubtype(column)->getColumnId();
            if (id >= statistics_->getNumberOfColumns()) return {};
            const orc::ColumnStatistics& statistics = *statistics_->getColumnStatistics(id);
            // Not every writer states whether there are NULLs, but all count the values.
            ValueRange range{.mayBeNull =
                                 statistics.getNumberOfValues() != reader.getStripe(index_)->getNumberOfRows()};
            setBounds<orc::IntegerColumnStatistics>(statistics, range);
            setBounds<orc::DateColumnStatistics>(statistics, range);
            setBounds<orc::StringColumnStatistics>(statistics, range);
            return range;
        }

        size_t nextBatch(size_t limit) override {
            if (!rows_) {
                const std::scoped_lock lock(file_.mutex_);
                // A copy of options that are not const would empty them.
                orc::RowReaderOptions options = std::as_const(file_.rowOptions_);
                rows_ = file_.reader_->createRowReader(options.range(file_.reader_->getStripe(index_)->getOffset(), 1));
            }
            if (!batch_ || batch_->capacity != limit) batch_ = rows_->createRowBatch(limit);
            return rows_->next(*batch_) ? batch_->numElements : 0;
        }

        ColumnPtr column(size_t column) override {
            const size_t field = std::ranges::lower_bound(file_.selected_, column) - file_.selected_.begin();
            const orc::ColumnVectorBatch& values = *as<orc::StructVectorBatch>(*batch_).fields.at(field);
            requireIntact(values.numElements == batch_->numElements, "a column does not match its stripe");
            return vectors_.read(values, file_.columns_[column].type.plain());
        }

    private:
        OrcFile& file_;
        size_t index_;
        std::unique_ptr<orc::StripeStatistics> statistics_;
        std::unique_ptr<orc::RowReader> rows_;
        std::unique_ptr<orc::ColumnVectorBatch> batch_;
        VectorReader vectors_;
    };

    /// Guards the reader, which loads metadata as it is asked for. Row readers need no lock.
    std::mutex mutex_;
    std::unique_ptr<orc::Reader> reader_;
    orc::RowReaderOptions rowOptions_;
    std::vector<StoredColumn> columns_;
    std::vector<size_t> selected_;
    std::atomic<size_t> next_ = 0;
};

std::unique_ptr<ColumnarFile> open(const ByteSourcePtr& source, const Settings& settings, bool /*willRead*/) {
    return std::make_unique<OrcFile>(source, settings);
}

}  // namespace

extern "C" const FormatDefinition kORCInput =
    columnarInput({.name = "orc", .open = open, .hasUnsignedIntegers = false});

}  // namespace millrace
