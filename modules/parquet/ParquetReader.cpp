#include <atomic>

#include "Bytes.h"
#include "LeafReader.h"
#include "columns/ColumnOperations.h"
#include "formats/ColumnMatching.h"
#include "formats/FormatRegistry.h"
#include "functions/scalar/Conversion.h"

namespace millrace::pq {
namespace {

/// Where a wanted column comes from.
struct Origin {
    Field field;
    /// Null if the file lacks it.
    const Node* node = nullptr;
    /// Empty if the stored values are the wanted ones.
    ColumnConverter convert;
};

struct Scan {
    ParquetFile file;
    std::vector<Origin> origins;
};

/// Parquet has no type for these, so ClickHouse stores their bytes.
bool isStoredAsBytes(const DataType& wanted, const DataType& stored) {
    return stored.is(TypeId::FixedString) && stored.width() == 16 && wanted.width() == 16 &&
           (wanted.isInteger() || wanted.is(TypeId::IPv6));
}

/// The type under which the stored values are best understood, given the one wanted.
DataType reinterpreted(const DataType& stored, const DataType& wanted) {
    if (isStoredAsBytes(wanted, stored)) return wanted.bare().nullable(stored.isNullable());
    if (stored.id() != wanted.id() || stored.children().size() != wanted.children().size()) return stored;
    if (stored.isArray()) return DataType::array(reinterpreted(stored.element(), wanted.element()));
    if (stored.isMap()) {
        return DataType::map(reinterpreted(stored.mapKey(), wanted.mapKey()),
                             reinterpreted(stored.mapValue(), wanted.mapValue()));
    }
    if (!stored.isTuple()) return stored;
    DataTypes elements;
    for (size_t i = 0; i < stored.children().size(); ++i) {
        elements.push_back(reinterpreted(stored.children()[i], wanted.children()[i]));
    }
    return DataType::tuple(std::move(elements), stored.elementNames());
}

/// Builds nested columns from the levels of their leaves.
class Assembler {
public:
    Assembler(const Node& root, std::span<const LeafBatch> leaves) : firstLeaf_(root.firstLeaf), leaves_(leaves) {}

    /// `list` is the nearest list around the node, if any, and `rows` the number of its elements.
    ColumnPtr build(const Node& node, const Node* list, size_t rows) const {
        const LeafBatch& leaf = leaves_[node.firstLeaf - firstLeaf_];
        if (node.children.empty()) return checked(leaf.column, rows);
        if (node.type.isTuple()) {
            Columns elements;
            for (const Node& child : node.children) elements.push_back(build(child, list, rows));
            return Column::tuple(std::move(elements), rows);
        }
        const UInt8 outerDefinition = list != nullptr ? list->definition : 0;
        const UInt8 outerRepetition = list != nullptr ? list->repetition : 0;
        PodVector<UInt64> offsets;
        UInt64 elements = 0;
        for (size_t i = 0; i < leaf.definitions.size(); ++i) {
            if (leaf.repetitions[i] <= outerRepetition && leaf.definitions[i] >= outerDefinition) {
                offsets.push_back(elements);
            }
            if (leaf.repetitions[i] <= node.repetition && leaf.definitions[i] >= node.definition) ++elements;
        }
        offsets.push_back(elements);
        if (offsets[0] != 0) failDamaged("a list begins in the middle");
        return checked(Column::array(std::move(offsets), build(node.children.front(), &node, elements)), rows);
    }

private:
    static ColumnPtr checked(ColumnPtr column, size_t rows) {
        if (column->size() != rows) failDamaged("the parts of a nested column differ in length");
        return column;
    }

    size_t firstLeaf_;
    std::span<const LeafBatch> leaves_;
};

class RowGroup final : public InputPiece {
public:
    RowGroup(std::shared_ptr<const Scan> scan, size_t index)
        : scan_(std::move(scan)), index_(index), rows_(scan_->file.rowsIn(index)), cursors_(scan_->origins.size()) {}

    ValueRange range(size_t column) const override {
        const Origin& origin = scan_->origins[column];
        if (origin.node == nullptr || !origin.node->children.empty()) return {};
        if (origin.node->type.bare() != origin.field.type.bare()) return {};
        ValueRange range = guarded(origin, [&] { return scan_->file.range(index_, origin.node->firstLeaf); });
        range.mayBeNull = range.mayBeNull && origin.node->type.isNullable();
        // A NULL that is read as a default value may lie outside the bounds.
        return range.mayBeNull && !origin.field.type.isNullable() ? ValueRange{} : range;
    }

    size_t nextBatch(size_t limit) override {
        batchStart_ += batchRows_;
        batchRows_ = std::min(limit, rows_ - batchStart_);
        return batchRows_;
    }

    ColumnPtr column(size_t column) override {
        const Origin& origin = scan_->origins[column];
        if (origin.node == nullptr) return defaultColumn(origin.field.type, batchRows_);
        Cursor& cursor = cursors_[column];
        if (cursor.row <= batchStart_) cursor.batch = guarded(origin, [&] { return decode(origin, cursor); });
        return cursor.batch;
    }

    ColumnPtr omissions(size_t index) override {
        column(index);
        return omissionsOf(cursors_[index].stored, scan_->origins[index].field.type, batchRows_);
    }

private:
    struct Cursor {
        std::vector<LeafReader> leaves;
        /// The next row that they would read.
        size_t row = 0;
        ColumnPtr batch;
        /// The batch before its conversion.
        ColumnPtr stored;
    };

    template <class Work>
    std::invoke_result_t<Work> guarded(const Origin& origin, Work work) const {
        try {
            return work();
        } catch (...) {
            rethrowFrom(fmt::format("column {} of row group {} of {}", origin.field.name, index_, scan_->file.name()));
        }
    }

    ColumnPtr decode(const Origin& origin, Cursor& cursor) const {
        const Node& node = *origin.node;
        const ParquetFile& file = scan_->file;
        for (size_t leaf = node.firstLeaf + cursor.leaves.size(); leaf < node.endLeaf; ++leaf) {
            cursor.leaves.emplace_back(file.schema().leaves[leaf], file.pages(index_, leaf));
        }
        std::vector<LeafBatch> batches;
        for (LeafReader& leaf : cursor.leaves) {
            leaf.skip(batchStart_ - cursor.row);
            batches.push_back(leaf.read(batchRows_));
        }
        cursor.row = batchStart_ + batchRows_;
        cursor.stored = Assembler(node, batches).build(node, nullptr, batchRows_);
        return origin.convert ? origin.convert(cursor.stored) : cursor.stored;
    }

    std::shared_ptr<const Scan> scan_;
    size_t index_;
    size_t rows_;
    size_t batchStart_ = 0;
    size_t batchRows_ = 0;
    std::vector<Cursor> cursors_;
};

class ParquetReader final : public FormatReader {
public:
    explicit ParquetReader(std::shared_ptr<const Scan> scan) : scan_(std::move(scan)) {}

    std::unique_ptr<InputPiece> nextPiece() override {
        const size_t index = next_++;
        return index < scan_->file.rowGroups() ? std::make_unique<RowGroup>(scan_, index) : nullptr;
    }

    size_t parallelism() const override { return scan_->file.rowGroups(); }

    std::optional<size_t> rowCount() const override {
        size_t rows = 0;
        for (size_t i = 0; i < scan_->file.rowGroups(); ++i) rows += scan_->file.rowsIn(i);
        return rows;
    }

private:
    std::shared_ptr<const Scan> scan_;
    std::atomic<size_t> next_ = 0;
};

Header inferSchema(const ByteSourcePtr& source, const Settings& /*settings*/) {
    const ParquetFile file(source);
    Header header;
    for (const Node& node : file.schema().columns) header.push_back({.name = node.name, .type = node.type});
    return header;
}

std::unique_ptr<FormatReader> makeReader(const ReadRequest& request, const Settings& settings) {
    auto scan = std::make_shared<Scan>(ParquetFile(request.source));
    const std::vector<Node>& nodes = scan->file.schema().columns;
    std::vector<std::string> stored;
    for (const Node& node : nodes) stored.push_back(node.name);
    const auto positions = matchColumns(request.schema, stored, request.source->name());
    for (const size_t column : request.wanted) {
        Origin& origin = scan->origins.emplace_back(request.schema[column]);
        if (!positions[column]) continue;
        origin.node = &nodes[*positions[column]];
        const DataType type = reinterpreted(origin.node->type, origin.field.type);
        if (type != origin.field.type.plain()) origin.convert = checkedConverter(type, origin.field.type, settings);
    }
    return std::make_unique<ParquetReader>(std::move(scan));
}

}  // namespace

extern "C" const FormatDefinition kParquetInput{.inferSchema = inferSchema, .read = makeReader};

}  // namespace millrace::pq
