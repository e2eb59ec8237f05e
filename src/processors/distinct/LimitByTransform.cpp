#include "processors/distinct/LimitByTransform.h"

#include "base/MemoryPressure.h"
#include "columns/Accumulator.h"
#include "columns/hash/KeyTable.h"
#include "processors/ColumnPositions.h"
#include "processors/distinct/DeferredRows.h"

namespace millrace {
namespace {

class LimitByTransform final : public DeferringTransform {
public:
    LimitByTransform(const Header& header, const Header& keys, RowsPerKey rule, size_t threads)
        : DeferringTransform(header, std::make_shared<DeferredRows>("LIMIT BY", header, keys, rule, 1, threads)),
          rule_(rule),
          table_(std::in_place, typesOf(keys)),
          spillable_(SpillKind::Other, [this] { spill(); }) {}
    std::string name() const override { return "LimitByTransform"; }

private:
    Chunk sift(Chunk chunk) override {
        std::optional<PodVector<UInt32>> kept;
        spillable_.update([&] -> size_t {
            if (table_ && !hasRoomToDouble(byteSize())) spill();
            if (!table_) return 0;
            kept = count(chunk);
            return byteSize();
        });
        if (kept) {
            keepRows(chunk, *kept);
            return chunk;
        }
        PodVector<UInt8> isUndecided(chunk.rows(), 1);
        deferred().add(std::move(chunk), std::move(isUndecided));
        return {};
    }

    PodVector<UInt32> count(const Chunk& chunk) {
        KeyTable& table = table_.value();
        const Rows groups = table.insert(columnsAt(chunk.columns(), deferred().keyPositions()), chunk.rows());
        counts_.resize(table.size(), 0);
        PodVector<UInt32> kept;
        for (size_t row = 0; row < groups.size(); ++row) {
            if (rule_.admit(counts_[groups[row]])) kept.push_back(row);
        }
        return kept;
    }

    size_t byteSize() const { return table_.value().byteSize() + counts_.capacityInBytes(); }

    void spill() {
        const ColumnPtr counts = Column::fixed(std::exchange(counts_, {}));
        for (size_t first = 0; first < counts->size(); first += kChunkRows) {
            const size_t rows = std::min(kChunkRows, counts->size() - first);
            deferred().addSeen(table_.value().keys(consecutive(rows, first)), slice(counts, first, rows));
        }
        table_.reset();
    }

    void dropKeys() override {
        spillable_.pin();
        table_.reset();
        counts_ = {};
    }

    RowsPerKey rule_;
    /// Nothing once it has been spilled.
    std::optional<KeyTable> table_;
    PodVector<UInt64> counts_;
    Spillable spillable_;
};

}  // namespace

ProcessorPtr makeLimitByTransform(const Header& header, const Header& keys, size_t limit, size_t offset,
                                  size_t threads) {
    return std::make_unique<LimitByTransform>(header, keys, RowsPerKey{.offset = offset, .limit = limit}, threads);
}

}  // namespace millrace
