#include "expression/WindowRegistry.h"

namespace millrace {
namespace {

/// A group of peers, by its place in its partition.
struct Place {
    size_t rowsBefore;
    size_t groupsBefore;
    size_t rowsThrough;
    size_t partitionRows;
};

/// A function that gives all peers one value.
template <class T>
auto ranking(T (*valueOf)(const Place&)) {
    return [valueOf](const Call& call) {
        const TypeId type = std::is_integral_v<T> ? TypeId::UInt64 : TypeId::Float64;
        return windowReturning(call, type, [valueOf](const Columns& /*arguments*/, WindowRows& rows) {
            PodVector<T> values(rows.size());
            const UInt32* peer = rows.peers().data();
            const size_t stop = rows.first() + rows.size();
            size_t position = rows.first();
            size_t groups = rows.earlierGroups();
            T* out = values.data();
            for (const auto [begin, end] : std::views::pairwise(rows.partitions())) {
                for (; position < std::min<size_t>(end, stop); ++peer, ++groups) {
                    const size_t count = std::min<size_t>(peer[1], stop) - position;
                    out = std::fill_n(out, count,
                                      valueOf({.rowsBefore = peer[0] - begin,
                                               .groupsBefore = groups,
                                               .rowsThrough = peer[1] - begin,
                                               .partitionRows = end - begin}));
                    position += count;
                }
                groups = 0;
            }
            return Column::fixed(std::move(values));
        });
    };
}

Float64 share(size_t part, size_t whole) {
    return whole == 0 ? 0 : static_cast<Float64>(part) / static_cast<Float64>(whole);
}

BoundWindow bindRowNumber(const Call& call) {
    return windowReturning(call, TypeId::UInt64, [](const Columns& /*arguments*/, WindowRows& rows) {
        PodVector<UInt64> numbers(rows.size());
        UInt64* out = numbers.data();
        for (const auto [begin, end] : std::views::pairwise(rows.partitions())) {
            for (const size_t position : rows.among(begin, end)) *out++ = position - begin + 1;
        }
        return Column::fixed(std::move(numbers));
    });
}

BoundWindow bindTiles(const Call& call) {
    if (!call.isConstant(0) || !call.type(0).isInteger() || call.constant(0).isNull() || call.constant(0) <= 0) {
        fail(ErrorCode::BAD_ARGUMENTS, "The argument of ntile must be a constant integer above zero");
    }
    const auto tiles = std::min(call.constant(0), Value(~UInt32{0})).as<UInt64>();
    return windowReturning(call, TypeId::UInt64, [tiles](const Columns& /*arguments*/, WindowRows& rows) {
        PodVector<UInt64> numbers;
        numbers.reserve(rows.size());
        for (const auto [begin, end] : std::views::pairwise(rows.partitions())) {
            // The tiles that have one row more than the others come first.
            const size_t shorter = (end - begin) / tiles;
            const size_t longTiles = (end - begin) % tiles;
            for (const size_t position : rows.among(begin, end)) {
                const size_t row = position - begin;
                numbers.push_back(
                    1 + (row < longTiles * (shorter + 1) ? row / (shorter + 1) : (row - longTiles) / shorter));
            }
        }
        return Column::fixed(std::move(numbers));
    });
}

void define(std::vector<WindowDefinition>& all) {
    all.push_back({"row_number*",
                   "",
                   "The row's number in its partition, from 1.",
                   "row_number() OVER () => 1 2 3",
                   {0},
                   bindRowNumber});
    all.push_back({"rank*",
                   "",
                   "The number of the first row that ties with this one.",
                   "rank() OVER (ORDER BY number > 1) => 1 1 3",
                   {0},
                   ranking<UInt64>([](const Place& place) -> UInt64 { return place.rowsBefore + 1; })});
    all.push_back({"dense_rank* denseRank",
                   "",
                   "The row's rank, with no gaps after ties.",
                   "dense_rank() OVER (ORDER BY number > 1) => 1 1 2",
                   {0},
                   ranking<UInt64>([](const Place& place) -> UInt64 { return place.groupsBefore + 1; })});
    all.push_back(
        {"percent_rank* percentRank",
         "",
         "The row's rank, scaled to run from 0 to 1.",
         "percent_rank() OVER (ORDER BY number) => 0 0.5 1",
         {0},
         ranking<Float64>([](const Place& place) { return share(place.rowsBefore, place.partitionRows - 1); })});
    all.push_back({"cume_dist*",
                   "",
                   "The share of the partition that comes before this row or ties with it.",
                   "cume_dist() OVER () => 1 1 1",
                   {0},
                   ranking<Float64>([](const Place& place) { return share(place.rowsThrough, place.partitionRows); })});
    all.push_back({"ntile*",
                   "tiles",
                   "Cuts the partition into tiles of nearly equal size, and numbers them from 1.",
                   "ntile(2) OVER (ORDER BY number) => 1 1 2",
                   {1},
                   bindTiles});
}

const WindowFamily kFamily(define);

}  // namespace
}  // namespace millrace
