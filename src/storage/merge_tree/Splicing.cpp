#include "storage/merge_tree/Splicing.h"

#include <numeric>

#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

struct DictionaryUse {
    size_t rows = 0;
    /// Where its entries begin in the result's dictionary, once they have been put there.
    std::optional<UInt32> firstCode;
};
using DictionaryUses = std::unordered_map<const Column*, DictionaryUse>;

/// The dictionaries of strings that have no more entries than there are rows which use them.
DictionaryUses dictionariesWorthKeeping(std::span<const ColumnPtr> pieces) {
    DictionaryUses uses;
    for (const ColumnPtr& piece : pieces) {
        if (piece->isFlat()) continue;
        const Column& entries = *piece->dictionary();
        const Column& values = entries.isNullable() ? *entries.inner() : entries;
        if (values.layout() == Column::Layout::String) uses[&entries].rows += piece->size();
    }
    std::erase_if(uses, [](const auto& use) { return use.first->size() > use.second.rows; });
    return uses;
}

}  // namespace

ColumnPtr splice(std::span<const ColumnPtr> pieces) {
    if (pieces.size() == 1) return pieces.front();
    DictionaryUses kept = dictionariesWorthKeeping(pieces);
    size_t rows = 0;
    size_t codedRows = 0;
    for (const ColumnPtr& piece : pieces) rows += piece->size();
    for (const auto& [dictionary, use] : kept) codedRows += use.rows;
    if (codedRows <= rows / 2) return concatenate(pieces);

    PodVector<UInt32> codes;
    codes.reserve(rows);
    Columns entries;
    UInt32 entryCount = 0;
    const auto addEntries = [&](const ColumnPtr& more) {
        entries.push_back(more);
        return std::exchange(entryCount, entryCount + more->size());
    };
    for (const ColumnPtr& piece : pieces) {
        UInt32* out = codes.extend(piece->size());
        const auto found = piece->isFlat() ? kept.end() : kept.find(piece->dictionary().get());
        if (found == kept.end()) {
            std::iota(out, codes.end(), addEntries(piece));
            continue;
        }
        std::optional<UInt32>& firstCode = found->second.firstCode;
        if (!firstCode) firstCode = addEntries(piece->dictionary());
        if (piece->isConstant()) {
            std::fill(out, codes.end(), *firstCode);
        } else {
            std::ranges::transform(piece->codes(), out, [first = *firstCode](UInt32 code) { return first + code; });
        }
    }
    return Column::coded(std::move(codes), concatenate(entries));
}

}  // namespace millrace
