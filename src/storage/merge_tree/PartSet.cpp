#include "storage/merge_tree/PartSet.h"

#include "base/Error.h"

namespace millrace {

PartSet::PartSet(TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory, UInt64 tableId)
    : layout_(std::move(layout)),
      directory_(std::move(directory)),
      tableId_(tableId),
      parts_(std::make_shared<Parts>()) {
    Parts parts;
    for (PartRecord& record : directory_->initialParts(tableId_)) {
        lastInsert_ = std::max(lastInsert_, record.lastInsert);
        parts.push_back(std::make_shared<Part>(std::move(record), layout_, directory_));
    }
    replace({}, parts);
}

void PartSet::replace(const Parts& removed, const Parts& added) {
    const std::unordered_set<PartPtr> gone(removed.begin(), removed.end());
    Parts parts = *snapshot();
    std::erase_if(parts, [&](const PartPtr& part) { return gone.contains(part); });
    parts.insert(parts.end(), added.begin(), added.end());
    std::ranges::sort(parts, {}, [](const PartPtr& part) {
        return std::tie(part->record().partitionId, part->record().firstInsert);
    });
    parts_ = std::make_shared<const Parts>(std::move(parts));
}

void PartChange::add(std::unique_ptr<PartWriter> part) {
    const std::scoped_lock lock(mutex_);
    written_.push_back(std::move(part));
}

void PartChange::prepare() {
    for (const auto& part : written_) part->sync();
    if (!written_.empty()) set_->directory()->syncParts();
}

PartRecord PartChange::placeOfNext() {
    if (kind_ == Kind::Insert) {
        const UInt64 number = ++set_->lastInsert_;
        return {.tableId = set_->tableId_, .firstInsert = number, .lastInsert = number};
    }
    PartRecord place = removed_.front()->record();
    place.lastInsert = removed_.back()->record().lastInsert;
    for (const PartPtr& source : removed_) place.level = std::max(place.level, source->record().level + 1);
    return place;
}

void PartChange::record() {
    if (set_->dropped_) fail(ErrorCode::UNKNOWN_TABLE, "The table was dropped while this statement ran");
    const auto live = set_->snapshot();
    if (kind_ == Kind::Truncate || kind_ == Kind::Drop) removed_ = *live;
    if (kind_ == Kind::Merge && std::ranges::search(*live, removed_).empty()) {
        fail(ErrorCode::QUERY_WAS_CANCELLED, "The table was truncated while its parts were being merged");
    }
    // From here the files stay whatever happens: a commit that reports an error may still have reached the disk.
    for (const auto& part : written_) added_.push_back(part->publish(placeOfNext()));
    if (!store()) return;
    for (const PartPtr& part : removed_) store()->erase(part->record());
    for (const PartPtr& part : added_) store()->put(part->record());
}

void PartChange::publish() {
    set_->replace(removed_, added_);
    set_->dropped_ = kind_ == Kind::Drop;
}

void PartChange::tidy() {
    for (const PartPtr& part : std::exchange(removed_, {})) part->retire();
}

}  // namespace millrace
