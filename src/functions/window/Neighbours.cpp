#include "columns/ColumnOperations.h"
#include "expression/WindowRegistry.h"
#include "types/CommonType.h"

namespace millrace {
namespace {

/// Where a function counts its offset from, and in which direction.
enum class Origin : UInt8 { Backward, Forward, FrameStart };
enum class Within : UInt8 { Partition, Frame };

/// For each row, the position that it takes its value from, or kNoRow.
PodVector<UInt32> findNeighbours(Origin origin, Within within, std::span<const Int64> offsets, WindowRows& rows) {
    PodVector<UInt32> found(rows.size());
    const Frames* frames = within == Within::Frame ? &rows.frames() : nullptr;
    size_t row = 0;
    for (const auto [first, last] : std::views::pairwise(rows.partitions())) {
        for (const UInt64 position : rows.among(first, last)) {
            const UInt64 begin = frames ? frames->begins[row] : first;
            const UInt64 end = frames ? frames->ends[row] : last;
            const UInt64 offset = offsets[row];
            UInt64 target = origin == Origin::Backward ? position - offset : position + offset;
            if (origin == Origin::FrameStart) target = begin + offset - 1;
            found[row++] = target - begin < end - begin ? target : kNoRow;
        }
    }
    return found;
}

auto neighbour(Origin origin, Within within) {
    return [origin, within](Call& call) {
        const DataType type = call.type(0);
        if (call.size() < 2) call.append(makeConstant(TypeId::Int64, 1));
        if (!call.type(1).isInteger() || call.type(1).isNullable()) {
            fail(ErrorCode::BAD_ARGUMENTS, "The offset of {} must be an integer, not {}", call.name(), call.type(1));
        }
        call.cast(1, TypeId::Int64);
        if (call.size() == 3) {
            if (tryCommonType(type, call.type(2)) != type) {
                fail(ErrorCode::BAD_ARGUMENTS, "The default of {} has type {}, which {} cannot hold", call.name(),
                     call.type(2), type);
            }
            call.cast(2, type);
        }
        return windowReturning(call, type, [=, name = call.name()](const Columns& arguments, WindowRows& rows) {
            const std::span offsets = arguments[1]->values<Int64>();
            const Int64 least = origin == Origin::FrameStart ? 1 : 0;
            if (const Int64 offset = std::ranges::min(offsets); offset < least) {
                fail(ErrorCode::BAD_ARGUMENTS, "The offset of {} must be at least {}, not {}", name, least, offset);
            }
            PodVector<UInt32> found = findNeighbours(origin, within, offsets, rows);
            const ColumnPtr values = rows.reach(0, found);
            if (arguments.size() < 3) return takeOrDefault(values, found, type);
            for (size_t row = 0; row < found.size(); ++row) {
                found[row] = found[row] == kNoRow ? values->size() + row : found[row];
            }
            return take(concatenate(Columns{values, arguments[2]}), found);
        });
    };
}

void define(std::vector<WindowDefinition>& all) {
    constexpr std::string_view kSignature = "x[, offset[, default]]";
    all.push_back({"lag*",
                   kSignature,
                   "The value `offset` rows earlier in the partition, by default 1.",
                   "lag(number, 1, 9) OVER () => 9 0 1",
                   {1, 3},
                   neighbour(Origin::Backward, Within::Partition)});
    all.push_back({"lead*",
                   kSignature,
                   "The value `offset` rows later in the partition, by default 1.",
                   "lead(number) OVER () => 1 2 0",
                   {1, 3},
                   neighbour(Origin::Forward, Within::Partition)});
    all.push_back({"lagInFrame",
                   kSignature,
                   "As lag, for a row that is inside the frame.",
                   "lagInFrame(number, 2, 9) OVER (ROWS 1 PRECEDING) => 9 9 9",
                   {1, 3},
                   neighbour(Origin::Backward, Within::Frame)});
    all.push_back({"leadInFrame",
                   kSignature,
                   "As lead, for a row that is inside the frame.",
                   "leadInFrame(number) OVER (ORDER BY number) => 0 0 0",
                   {1, 3},
                   neighbour(Origin::Forward, Within::Frame)});
    all.push_back({"nth_value*",
                   "x, n",
                   "The value in the frame's nth row, counting from 1.",
                   "nth_value(number, 2) OVER (ORDER BY number) => 0 1 1",
                   {2},
                   neighbour(Origin::FrameStart, Within::Frame)});
}

const WindowFamily kFamily(define);

}  // namespace
}  // namespace millrace
