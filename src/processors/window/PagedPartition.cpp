#include "processors/window/PagedPartition.h"

#include "columns/ColumnOperations.h"

namespace millrace {

class PagedPartition::PageRows final : public SortedPartitions {
public:
    PageRows(PagedPartition& partition, size_t index, const Pages::Page& page)
        : SortedPartitions(partition.header_, page.rows, partition.window_),
          partition_(partition),
          pages_(partition.pages_),
          page_(page),
          first_(pages_.firstRow(index)),
          firstGroup_(pages_.firstGroup(index)),
          whole_{0, static_cast<UInt32>(pages_.rows())} {}

    size_t first() const override { return first_; }
    Rows partitions() override { return whole_; }
    Rows peers() override { return page_.peers; }
    size_t earlierGroups() const override { return firstGroup_; }

    ColumnPtr reach(size_t argument, std::span<UInt32> positions) override {
        const Field& field = partition_.window_.calls[call()].arguments[argument];
        const size_t column = positionOf(partition_.header_, field.id);
        // In the order of the positions, so that no page is read twice.
        PodVector<UInt32> order = consecutive(positions.size());
        const auto positionOf = [&](UInt32 row) { return positions[row]; };
        if (!std::ranges::is_sorted(positions)) std::ranges::sort(order, {}, positionOf);

        ColumnBuilder values(field.type);
        for (size_t done = 0; done < order.size() && positionOf(order[done]) != kNoRow;) {
            const size_t page = pages_.pageOf(positionOf(order[done]));
            const size_t begin = pages_.firstRow(page);
            const size_t end = pages_.firstRow(page + 1);
            PodVector<UInt32> rows;
            for (; done < order.size() && positionOf(order[done]) < end; ++done) {
                rows.push_back(std::exchange(positions[order[done]], done) - begin);
            }
            values.append(*pages_.read(page)->rows[column], rows);
        }
        return values.finish();
    }

private:
    ColumnPtr aggregate(const AggregateFunction& /*function*/) override {
        std::optional<PagedAggregate>& aggregate = partition_.aggregates_[call()];
        if (!aggregate) aggregate.emplace(partition_.header_, partition_.window_.calls[call()], pages_);
        return aggregate->compute(frames());
    }

    void locateByGroups(Int64 shift, UInt32* out) override {
        const Rows starts = page_.peers;
        for (Int64 group = 0; group + 1 < std::ssize(starts); ++group) {
            const Int64 wanted = group + shift;
            const size_t found = wanted >= 0 && wanted < std::ssize(starts)
                                     ? starts[wanted]
                                     : pages_.startOfGroup(static_cast<Int64>(firstGroup_) + wanted);
            out = std::fill_n(out, among(starts[group], starts[group + 1]).size(), found);
        }
    }

    void locateByValue(const RangeKeys& keys, Int64 shift, bool isEnd, UInt32* out) override {
        pages_.locate(keys, shift, isEnd, out);
    }

    PagedPartition& partition_;
    Pages& pages_;
    const Pages::Page& page_;
    size_t first_;
    size_t firstGroup_;
    std::array<UInt32, 2> whole_;
};

Chunk PagedPartition::computeNextPage() {
    const std::shared_ptr<Pages::Page> page = pages_.read(nextPage_);
    return PageRows(*this, nextPage_++, *page).compute();
}

}  // namespace millrace
