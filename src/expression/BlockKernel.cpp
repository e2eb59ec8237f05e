#include "expression/BlockKernel.h"

namespace millrace {
namespace {

/// The blocks that are in use together should fit the fastest cache. Beyond that, longer ones spread the cost of a
/// call.
constexpr size_t kCachedBytes = 24 << 10;
constexpr size_t kMostBlockRows = 4096;
/// Keeps every block aligned for the widest number.
constexpr size_t kLeastBlockRows = 16;
/// So many steps each fetch a share of the next block. A whole block at once would fill the processor's queue of loads.
constexpr size_t kMostFetchingSteps = 4;

/// Fills `bytes` bytes, rounded up to a power of two, with copies of a value.
void repeat(std::string_view value, char* out, size_t bytes) {
    std::ranges::copy(value, out);
    for (size_t filled = value.size(); filled < bytes; filled *= 2) std::memcpy(out + filled, out, filled);
}

/// One run of a BlockKernel.
class BlockRun {
public:
    BlockRun(const std::vector<BlockKernel::Step>& steps, const KernelInput& input)
        : steps_(steps), input_(input), places_(input.size() + steps.size()) {
        for (size_t i = 0; i < steps.size(); ++i) {
            for (const BlockKernel::Operand operand : steps[i].operands) placeOf(operand).lastReader = i;
        }
        placeArguments();
        placeSteps();
        const size_t fitting = std::bit_floor(kCachedBytes / (scratchWidth_ + streamedWidth_));
        blockRows_ = std::min(std::clamp(fitting, NumberBlocks::kRows, kMostBlockRows),
                              std::bit_ceil(std::max(input.rows, kLeastBlockRows)));
    }

    ColumnPtr run() {
        PodVector<char> scratch(blockRows_ * scratchWidth_);
        PodVector<char> result(input_.rows * places_.back().width);
        places_.back().start = result.data();
        for (size_t i = 0; i < places_.size(); ++i) {
            Place& place = places_[i];
            if (place.width == 0 || place.stride != 0) continue;
            place.start = &scratch[place.slot * blockRows_];
            if (i < input_.size()) repeat(input_[i].dictionary()->bytesAt(0), place.start, blockRows_ * place.width);
        }
        const size_t share = (blockRows_ / std::min(steps_.size(), kMostFetchingSteps)) + 1;
        for (size_t row = 0; row < input_.rows; row += blockRows_) {
            const size_t rows = std::min(blockRows_, input_.rows - row);
            const size_t nextEnd = steps_.size() > 1 ? std::min(row + rows + blockRows_, input_.rows) : 0;
            size_t fetched = row + rows;
            for (const Place* out = &places_[input_.size()]; const BlockKernel::Step& step : steps_) {
                if (row == 0 || out->varies) {
                    step.loop(placeOf(step.operands.front()).at(row), placeOf(step.operands.back()).at(row),
                              out->at(row), rows);
                }
                if (fetched < nextEnd) prefetch(fetched, std::min(fetched + share, nextEnd));
                fetched += share;
                ++out;
            }
        }
        return Column::fixed(std::move(result), places_.back().width);
    }

private:
    static constexpr size_t kUnread = ~size_t{0};

    /// Where the values of an argument or a step are: in a whole column, or else in one block of scratch memory.
    struct Place {
        char* start = nullptr;
        /// The width for a column, and 0 for a block.
        size_t stride = 0;
        size_t width = 0;
        /// The sum of the widths of the blocks before this one.
        size_t slot = 0;
        size_t lastReader = kUnread;
        /// What depends only on constants is computed for the first block alone.
        bool varies = false;

        char* at(size_t row) const { return start + (row * stride); }
    };

    Place& placeOf(BlockKernel::Operand operand) {
        return places_[operand.index + (operand.isStep ? input_.size() : 0)];
    }

    /// Memory would otherwise idle while the steps work in the cache.
    void prefetch(size_t row, size_t end) const {
        constexpr size_t kCacheLine = 64;
        for (const Place& place : std::span(places_).first(input_.size())) {
            for (const char* at = place.at(row); at < place.at(end); at += kCacheLine) __builtin_prefetch(at, 0, 2);
        }
    }

    void stream(Place& place) {
        place.varies = true;
        place.stride = place.width;
        streamedWidth_ += place.width;
    }

    size_t newSlot(size_t width) { return std::exchange(scratchWidth_, scratchWidth_ + width); }

    void placeArguments() {
        for (size_t i = 0; i < input_.size(); ++i) {
            Place& place = places_[i];
            if (place.lastReader == kUnread) continue;
            place.width = input_[i].cell(0).column.width();
            if (input_[i].isConstant()) {
                place.slot = newSlot(place.width);
            } else {
                place.start = const_cast<char*>(input_[i].chars());
                stream(place);
            }
        }
    }

    /// A step takes over the block of an earlier one that nothing will read again.
    void placeSteps() {
        std::vector<const Place*> spare;
        for (size_t i = 0; i < steps_.size(); ++i) {
            Place& place = places_[input_.size() + i];
            place.width = steps_[i].resultWidth;
            if (i + 1 == steps_.size()) return stream(place);
            for (const BlockKernel::Operand operand : steps_[i].operands) place.varies |= placeOf(operand).varies;
            const auto found = place.varies ? std::ranges::find(spare, place.width, &Place::width) : spare.end();
            place.slot = found == spare.end() ? newSlot(place.width) : (*found)->slot;
            if (found != spare.end()) spare.erase(found);
            for (const BlockKernel::Operand operand : steps_[i].operands) {
                Place& read = placeOf(operand);
                if (!operand.isStep || !read.varies || read.lastReader != i) continue;
                spare.push_back(&read);
                read.lastReader = kUnread;
            }
        }
    }

    const std::vector<BlockKernel::Step>& steps_;
    const KernelInput& input_;
    /// The arguments, and then the steps.
    std::vector<Place> places_;
    size_t scratchWidth_ = 0;
    size_t streamedWidth_ = 0;
    /// A power of two.
    size_t blockRows_;
};

}  // namespace

NumberBlocks::NumberBlocks(const Column& column) : values_(column.chars()), stride_(column.width()) {
    if (!column.isConstant()) return;
    const std::string_view value = column.dictionary()->bytesAt(0);
    repeat(value, repeated_.data(), std::min(column.size(), kRows) * value.size());
    values_ = repeated_.data();
    stride_ = 0;
}

ColumnPtr BlockKernel::operator()(const KernelInput& input) const {
    return steps.empty() ? input.columns.front() : BlockRun(steps, input).run();
}

Kernel blockKernel(BlockKernel::Loop loop, size_t resultWidth, std::initializer_list<size_t> arguments) {
    BlockKernel::Step step{.loop = std::move(loop), .resultWidth = resultWidth};
    for (const size_t index : arguments) step.operands.push_back({.index = index});
    return BlockKernel{.steps = {std::move(step)}};
}

}  // namespace millrace
