#include "storage/generated/ComputedTable.h"

#include "base/NameIndex.h"
#include "columns/ColumnBuilder.h"
#include "pipeline/Pipe.h"

namespace millrace {
namespace {

TableSchema schemaOf(const std::vector<ComputedColumn>& columns) {
    Header header;
    for (const ComputedColumn& column : columns) header.push_back({.name = column.name, .type = column.type});
    return TableSchema::of(header);
}

class ComputedTable final : public Table {
public:
    ComputedTable(std::string engine, std::vector<ComputedColumn> columns, size_t rows)
        : Table(schemaOf(columns)), engine_(std::move(engine)), columns_(std::move(columns)), rows_(rows) {}

    std::string_view engine() const override { return engine_; }
    TableStatistics statistics() const override { return {.rows = rows_, .exact = true}; }

    Pipe read(const ScanRequest& request) override {
        std::vector<Chunk> chunks;
        for (size_t begin = 0; begin < rows_; begin += request.chunkRows) {
            const size_t count = std::min(request.chunkRows, rows_ - begin);
            Columns columns;
            for (const Field& field : request.columns) columns.push_back(compute(field.name, begin, count));
            chunks.emplace_back(std::move(columns), count);
        }
        return Pipe(makeSource(request.columns, std::move(chunks)));
    }

private:
    ColumnPtr compute(const std::string& name, size_t begin, size_t count) const {
        const ComputedColumn& column = columns_[positions_.at(name)];
        ColumnBuilder builder(column.type);
        for (size_t row = begin; row < begin + count; ++row) builder.appendValue(column.valueAt(row));
        return builder.finish();
    }

    std::string engine_;
    std::vector<ComputedColumn> columns_;
    NameIndex positions_{columns_};
    size_t rows_;
};

}  // namespace

TablePtr makeComputedTable(std::string engine, std::vector<ComputedColumn> columns, size_t rows) {
    return std::make_shared<ComputedTable>(std::move(engine), std::move(columns), rows);
}

}  // namespace millrace
