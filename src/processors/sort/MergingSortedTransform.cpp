#include "processors/sort/MergingSortedTransform.h"

#include "columns/ColumnOperations.h"
#include "pipeline/BasicTransforms.h"
#include "processors/sort/ChunkCutter.h"
#include "processors/sort/SortColumns.h"
#include "processors/sort/SortPermutation.h"

namespace millrace {
namespace {

/// Merges in rounds. Each takes from every input the rows up to the earliest of the inputs' last rows, and sorts them
/// together: a vectorised sort costs less than a heap does, and the columns move in bulk.
class MergingSortedTransform final : public MergingTransform {
public:
    MergingSortedTransform(const Header& header, size_t inputs, SortDescription description)
        : MergingTransform(header, inputs, header), description_(std::move(description)), cursors_(inputs) {}
    std::string name() const override { return "MergingSortedTransform"; }

private:
    struct Cursor {
        Columns columns;
        SortColumns keys;
        size_t row = 0;

        size_t last() const { return keys.rows() - 1; }
    };

    void consume(size_t input, std::optional<Chunk> chunk) override {
        cursors_[input] = nullptr;
        if (!chunk) return;
        SortColumns keys(description_, keysOf(output().header(), chunk->columns(), description_), chunk->rows());
        cursors_[input] = std::make_unique<Cursor>(chunk->takeColumns(), std::move(keys));
    }

    std::optional<Chunk> merge() override {
        if (merged_.isDone() && !mergeRound()) return std::nullopt;
        return merged_.next(kChunkRows);
    }

    bool mergeRound() {
        const Cursor* bound = nullptr;
        for (const auto& cursor : cursors_) {
            if (cursor && (!bound || cursor->keys.compare(cursor->last(), bound->keys, bound->last()) < 0)) {
                bound = cursor.get();
            }
        }
        if (!bound) return false;

        // Rows that tie with the bound wait if their input is a later one, since the bound's may have more of them.
        bool takesTies = true;
        std::vector<Chunk> pieces;
        for (size_t input = 0; input < cursors_.size(); ++input) {
            Cursor* cursor = cursors_[input].get();
            if (!cursor) continue;
            const auto rest = std::views::iota(cursor->row, cursor->keys.rows());
            const auto end = std::ranges::partition_point(rest, [&](size_t row) {
                return cursor->keys.compare(row, bound->keys, bound->last()) < (takesTies ? 1 : 0);
            });
            const size_t count = end - rest.begin();
            if (count != 0) pieces.emplace_back(slice(cursor->columns, cursor->row, count), count);
            cursor->row += count;
            if (end == rest.end()) request(input);
            if (cursor == bound) takesTies = false;
        }

        const bool isSorted = pieces.size() == 1;
        Chunk rows = concatenateChunks(std::move(pieces));
        merged_ = isSorted ? ChunkCutter(std::move(rows))
                           : ChunkCutter(rows.columns(),
                                         sortPermutation(output().header(), rows.columns(), rows.rows(), description_));
        return true;
    }

    SortDescription description_;
    std::vector<std::unique_ptr<Cursor>> cursors_;
    ChunkCutter merged_;
};

}  // namespace

ProcessorPtr makeMergingSortedTransform(const Header& header, size_t inputs, const SortDescription& description) {
    return std::make_unique<MergingSortedTransform>(header, inputs, description);
}

}  // namespace millrace
