#include "storage/merge_tree/PartSet.h"

#include "base/Cancellation.h"
#include "base/Error.h"

namespace millrace {

PartSet::Rewriting::Rewriting(PartSet& set) {
    constexpr std::chrono::milliseconds kPatience{50};
    while (!set.rewriting_.try_acquire_for(kPatience)) checkCancelled();
    held_.reset(&set.rewriting_);
}

PartSet::Rewriting::Rewriting(PartSet& set, std::try_to_lock_t /*unused*/)
    : held_(set.rewriting_.try_acquire() ? &set.rewriting_ : nullptr) {}

PartSet::PartSet(TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory, UInt64 tableId)
    : layout_(std::move(layout)),
      directory_(std::move(directory)),
      tableId_(tableId),
      contents_(std::make_shared<Contents>()) {
    const StoredTable stored = directory_->initialState(tableId_);
    Parts parts;
    for (const PartRecord& record : stored.parts) {
        lastInsert_ = std::max(lastInsert_, record.lastInsert);
        parts.push_back(std::make_shared<Part>(record, layout_, directory_));
    }
    replace({}, parts);
    tokens_ = stored.tokens;
}

std::shared_ptr<const Parts> PartSet::snapshot() const {
    const auto now = contents();
    return {now, &now->live};
}

bool PartSet::isExpiryDue() {
    constexpr std::chrono::hours kPeriod{4};
    const auto now = std::chrono::steady_clock::now();
    auto last = lastExpiry_.load();
    return now - last >= kPeriod && lastExpiry_.compare_exchange_strong(last, now);
}

void PartSet::replace(const Parts& removed, const Parts& added) {
    const std::unordered_set<PartPtr> gone(removed.begin(), removed.end());
    const auto placeOf = [](const PartPtr& part) {
        return std::tie(part->record().partitionId, part->record().firstInsert);
    };
    Contents next = *contents();
    for (const bool detached : {false, true}) {
        Parts& parts = detached ? next.detached : next.live;
        std::erase_if(parts, [&](const PartPtr& part) { return gone.contains(part); });
        const auto kept = std::ssize(parts);
        std::ranges::copy_if(added, std::back_inserter(parts),
                             [&](const PartPtr& part) { return part->record().detached == detached; });
        std::ranges::sort(parts.begin() + kept, parts.end(), {}, placeOf);
        std::ranges::inplace_merge(parts, parts.begin() + kept, {}, placeOf);
    }
    contents_ = std::make_shared<const Contents>(std::move(next));
}

Parts selectParts(const TableLayout& layout, const Parts& parts, const PartSelector& selector) {
    const auto partitionId = selector.partition ? layout.partitionId(selector.partition) : selector.partitionId;
    Parts selected = parts;
    std::erase_if(selected, [&](const PartPtr& part) {
        return (partitionId && part->record().partitionId != *partitionId) ||
               (selector.partName && part->name() != *selector.partName);
    });
    if (selector.partName && selected.empty())
        fail(ErrorCode::NO_SUCH_DATA_PART, "There is no part {}", *selector.partName);
    return selected;
}

}  // namespace millrace
