#include "functions/scalar/containers/ElementLookup.h"

#include "columns/hash/KeyTable.h"
#include "functions/scalar/cast/NumberKernels.h"
#include "types/CommonType.h"

namespace millrace {
namespace {

/// In arrays up to this long, comparing all pairs of keys is quicker than any table.
constexpr size_t kFewKeys = 48;

/// Gives NULL a key of its own. Null if some value has that too.
ColumnPtr withNullKeys(const Column& values, Flags nulls) {
    constexpr UInt32 kNullKey = 0x80000001;
    PodVector<UInt32> keys(nulls.size());
    const UInt32 clashes = vectorized([in = values.values<UInt32>().data(), nulls, out = keys.data()] {
        UInt32 any = 0;
        for (size_t i = 0; i < nulls.size(); ++i) {
            const UInt32 key = in[i];
            any |= UInt32{key == kNullKey};
            out[i] = nulls[i] != 0 ? kNullKey : key;
        }
        return any;
    });
    return clashes != 0 ? nullptr : Column::fixed(std::move(keys));
}

/// Integers as their own low halves. Null for other types, and if some could be equal that are not.
ColumnPtr narrowKeys(const ColumnPtr& elements, const DataType& type) {
    if (!isInteger(type.physical()) || type.width() > sizeof(UInt64)) return nullptr;
    if (elements->isNullable()) {
        const ColumnPtr values = narrowKeys(elements->inner(), type);
        return values ? withNullKeys(*values, elements->nulls()) : nullptr;
    }
    if (type.width() == sizeof(UInt64)) {
        constexpr UInt64 kHalfRange = UInt64{1} << 31;
        const UInt64 spread = vectorized([values = elements->values<UInt64>()] {
            UInt64 bits = 0;
            for (const UInt64 value : values) bits |= value - values.front() + kHalfRange;
            return bits;
        });
        if (spread >= 2 * kHalfRange) return nullptr;
    }
    return type.width() == sizeof(UInt32) ? elements : castNumbers(elements, type.physical(), Physical::UInt32);
}

/// The search of Knuth, Morris and Pratt, which takes linear time.
bool hasLongRun(std::span<const UInt32> keys, std::span<const UInt32> run) {
    PodVector<UInt32> borders(run.size(), 0);
    const auto extended = [&](UInt32 matched, UInt32 key) {
        while (matched > 0 && run[matched] != key) matched = borders[matched - 1];
        return matched + (run[matched] == key ? 1 : 0);
    };
    for (size_t i = 1; i < run.size(); ++i) borders[i] = extended(borders[i - 1], run[i]);
    UInt32 matched = 0;
    for (size_t i = 0; i < keys.size() && matched < run.size(); ++i) matched = extended(matched, keys[i]);
    return matched == run.size();
}

}  // namespace

ElementLookup::ElementLookup(std::span<const ColumnPtr> arrays, const DataType& element)
    : rows_(arrays.front()->size()), pool_(arrays) {
    const size_t count = pool_.elements->size();
    if (count == 0) return;
    const bool areShort =
        std::ranges::all_of(pool_.views, [](const ArrayView& view) { return view.longest() <= kFewKeys; });
    if (const ColumnPtr keys = areShort ? narrowKeys(pool_.elements, element) : nullptr) {
        keys_ = keys->dataBuffer();
        return;
    }
    KeyTable table({element});
    keys_ = PodVector<UInt32>(table.insert({pool_.elements}, count));
    if (!areShort) distinctKeys_ = table.size();
}

PodVector<UInt32> ElementLookup::positions(size_t wanted, size_t among) const {
    const ArrayView& view = pool_.views[wanted];
    const size_t count = view.elements()->size() * (view.isConstant() ? rows_ : 1);
    checkElementCount(count);
    PodVector<UInt32> found(count);
    distinctKeys_ ? lookUp(wanted, among, found.data()) : compareAll(wanted, among, found.data());
    return found;
}

void ElementLookup::compareAll(size_t wanted, size_t among, UInt32* out) const {
    using Block = UInt32 __attribute__((vector_size(kPadding / 2)));
    constexpr size_t kStep = kPadding / sizeof(UInt32);
    const UInt32* keys = keys_.as<UInt32>().data();
    // Rows search at least this far, which makes the loop's length predictable. The padding holds kStep keys more.
    const ArrayView& searched = pool_.views[among];
    const UInt32 reach = std::min({searched.longest(), 2 * searched.elements()->size() / std::max(rows_, 1UZ), kStep});
    vectorized([out, reach, rows = rows_, ofWanted = pool_.views[wanted], ofOthers = searched,
                wantedKeys = keys + pool_.starts[wanted], otherKeys = keys + pool_.starts[among]] mutable {
        for (size_t row = 0; row < rows; ++row) {
            const Extent others = ofOthers[row];
            const Extent own = ofWanted[row];
            const UInt32* first = otherKeys + others.begin;
            const UInt32 count = std::max<UInt32>(others.size(), reach);
            // What is written past the row's end is overwritten by the next row, or is padding.
            for (size_t done = 0; done < own.size(); done += kStep) {
                std::array<Block, 2> blocks;
                std::memcpy(blocks.data(), wantedKeys + own.begin + done, sizeof(blocks));
                std::array<Block, 2> found{};
                Block position = Block{} + count;
#pragma clang loop unroll(disable)
                for (const UInt32* other = first + count; other != first; position -= 1) {
                    const UInt32 key = *--other;
                    found[0] = blocks[0] == key ? position : found[0];
                    found[1] = blocks[1] == key ? position : found[1];
                }
                for (Block& block : found) block = block <= others.size() ? block : 0;
                std::memcpy(out + done, found.data(), sizeof(found));
            }
            out += own.size();
        }
    });
}

void ElementLookup::lookUp(size_t wanted, size_t among, UInt32* out) const {
    // The first element with each key, in the latest row that has it. One of an earlier row lies outside this row.
    PodVector<UInt32> firsts(*distinctKeys_, kNoRow);
    const UInt32* keys = keys_.as<UInt32>().data();
    Extent others{};
    for (size_t row = 0; row < rows_; ++row) {
        const Extent before = std::exchange(others, pool_.at(among, row));
        if (others.end != before.end) {
            for (UInt32 i = others.end; i-- > others.begin;) firsts[keys[i]] = i;
        }
        for (const UInt32 key : keysIn(pool_.at(wanted, row))) {
            const UInt32 index = firsts[key] - others.begin;
            *out++ = (index + 1) * UInt32{index < others.size()};
        }
    }
}

bool ElementLookup::hasRun(size_t row, size_t wanted, size_t among) const {
    const std::span<const UInt32> run = keysIn(pool_.at(wanted, row));
    const std::span<const UInt32> keys = keysIn(pool_.at(among, row));
    if (run.size() > keys.size()) return false;
    return run.size() <= kFewKeys ? std::ranges::contains_subrange(keys, run) : hasLongRun(keys, run);
}

ExprPtr positionsAmong(const Call& call, const ExprPtr& wanted, const ExprPtr& among) {
    const DataType element = commonType(wanted->type.plain().element(), among->type.plain().element());
    const Kernel kernel = [element](const KernelInput& input) {
        const ElementLookup lookup(input.columns, element);
        const Buffer offsets =
            input[0].isFlat() ? input[0].offsetsBuffer() : ArrayView(input[0]).flatOffsets(input.rows);
        return Column::array(offsets, Column::fixed(lookup.positions(0, input.size() - 1)));
    };
    Exprs arrays = sameExpr(*wanted, *among) ? Exprs{wanted} : Exprs{wanted, among};
    for (ExprPtr& array : arrays) array = castTo(array, DataType::array(element), call.context());
    return callStep({.name = "positionsAmong", .kernel = kernel}, DataType::array(TypeId::UInt32), std::move(arrays));
}

}  // namespace millrace
