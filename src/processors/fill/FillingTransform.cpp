#include "processors/fill/FillingTransform.h"

#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "pipeline/Transform.h"
#include "processors/sort/SortColumns.h"

namespace millrace {
namespace {

class FillingTransform final : public InflatingTransform {
public:
    FillingTransform(const Header& header, Filling filling, size_t chunkRows)
        : InflatingTransform(header, header),
          filling_(std::move(filling)),
          grid_(filling_.axes),
          interpolate_(header, filling_.interpolations),
          chunkRows_(chunkRows) {
        for (const Field& field : header) {
            builders_.emplace_back(field.type);
            origins_.push_back(originOf(field.id));
            if (!filling_.interpolations.empty()) previous_.push_back(defaultColumn(field.type, 1));
        }
    }
    std::string name() const override { return "FillingTransform"; }

private:
    /// Where a column of an added row comes from.
    struct Origin {
        enum class Kind : UInt8 { Default, Prefix, Axis, Interpolation };
        Kind kind = Kind::Default;
        size_t index = 0;
    };

    Origin originOf(ColumnId id) const {
        for (size_t i = 0; i < filling_.axes.size(); ++i) {
            if (filling_.axes[i].key.column.id == id) return {.kind = Origin::Kind::Axis, .index = i};
        }
        for (size_t i = 0; i < filling_.prefix.size(); ++i) {
            if (filling_.prefix[i].column.id == id) return {.kind = Origin::Kind::Prefix, .index = i};
        }
        const std::optional<size_t> index = findColumn(filling_.interpolated, id);
        return index ? Origin{.kind = Origin::Kind::Interpolation, .index = *index} : Origin{};
    }

    void consume(Chunk chunk) override {
        prefixes_.emplace(filling_.prefix, keysOf(inputHeader(), chunk.columns(), filling_.prefix), chunk.rows());
        input_ = std::move(chunk);
        row_ = 0;
    }

    void finish() override { isFillingTail_ = run_ || filling_.prefix.empty(); }

    std::optional<Chunk> generate() override {
        size_t rows = 0;
        while (rows < chunkRows_ && addRow()) ++rows;
        if (rows == 0) return std::nullopt;
        Columns columns;
        for (ColumnBuilder& builder : builders_) columns.push_back(builder.finish());
        return Chunk(std::move(columns), rows);
    }

    bool addRow() {
        const bool hasRow = row_ < input_.rows();
        if (hasRow && run_ && prefixes_->compare(row_, *run_, 0) != 0) isFillingTail_ = true;
        if (isFillingTail_) {
            if (grid_.advanceToEnd()) {
                addPoint();
                return true;
            }
            isFillingTail_ = false;
            run_.reset();
        }
        if (!hasRow) return false;
        if (!run_) {
            runKeys_ = slice(keysOf(inputHeader(), input_.columns(), filling_.prefix), row_, 1);
            run_.emplace(filling_.prefix, runKeys_, 1);
        }

        FillGrid::Point place;
        for (const FillAxis& axis : filling_.axes) {
            const Field& field = axis.key.column;
            place.push_back(valueAt(*input_[positionOf(inputHeader(), field.id)], row_, field.type));
        }
        if (grid_.advanceBefore(place)) {
            addPoint();
            return true;
        }
        for (size_t i = 0; i < builders_.size(); ++i) builders_[i].appendRow(*input_[i], row_);
        if (!filling_.interpolations.empty()) previous_ = slice(input_.columns(), row_, 1);
        ++row_;
        return true;
    }

    void addPoint() {
        const Columns interpolated = previous_.empty() ? Columns() : interpolate_.evaluate(previous_, 1);
        for (size_t i = 0; i < builders_.size(); ++i) {
            const auto append = [&](ColumnBuilder& builder) {
                const auto [kind, index] = origins_[i];
                if (kind == Origin::Kind::Axis) {
                    builder.appendValue(grid_.point()[index]);
                } else if (kind == Origin::Kind::Prefix) {
                    builder.append(*runKeys_[index]);
                } else if (kind == Origin::Kind::Interpolation) {
                    builder.append(*interpolated[index]);
                } else {
                    builder.appendDefaults();
                }
            };
            append(builders_[i]);
            if (previous_.empty()) continue;
            ColumnBuilder alone(builders_[i].type());
            append(alone);
            previous_[i] = alone.finish();
        }
    }

    Filling filling_;
    FillGrid grid_;
    Evaluator interpolate_;
    size_t chunkRows_;
    std::vector<Origin> origins_;
    std::vector<ColumnBuilder> builders_;

    Chunk input_;
    std::optional<SortColumns> prefixes_;
    size_t row_ = 0;
    /// The prefix of the run that is being filled.
    Columns runKeys_;
    std::optional<SortColumns> run_;
    bool isFillingTail_ = false;
    /// If anything is interpolated, the last row given, or defaults before the first.
    Columns previous_;
};

}  // namespace

ProcessorPtr makeFillingTransform(const Header& header, Filling filling, size_t chunkRows) {
    return std::make_unique<FillingTransform>(header, std::move(filling), chunkRows);
}

}  // namespace millrace
