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
    Contents next = *contents();
    for (const PartPtr& part : added) (part->record().detached ? next.detached : next.live).push_back(part);
    for (Parts* parts : {&next.live, &next.detached}) {
        std::erase_if(*parts, [&](const PartPtr& part) { return gone.contains(part); });
        std::ranges::sort(*parts, {}, [](const PartPtr& part) {
            return std::tie(part->record().partitionId, part->record().firstInsert);
        });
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

PartChange::~PartChange() {
    auto redefining = PartSet::State::Redefining;
    if (successor_) set_->state_.compare_exchange_strong(redefining, PartSet::State::Open);
}

void PartChange::add(PartPtr part) {
    const std::scoped_lock lock(mutex_);
    added_.push_back(std::move(part));
}

void PartChange::handOver(PartSetPtr successor) {
    successor_ = std::move(successor);
    auto open = PartSet::State::Open;
    set_->state_.compare_exchange_strong(open, PartSet::State::Redefining);
}

void PartChange::prepare() {
    bool renamed = false;
    for (const PartPtr& part : added_) {
        for (const PartFilePtr& file : part->files()) renamed |= file->sync();
    }
    if (renamed) set_->directory()->syncParts();
}

void PartChange::check() {
    const auto now = set_->contents();
    if (kind_ == Kind::Truncate || kind_ == Kind::Drop) {
        removed_ = now->live;
        if (kind_ == Kind::Drop) removed_.insert(removed_.end(), now->detached.begin(), now->detached.end());
    }
    if (set_->state_ != (successor_ ? PartSet::State::Redefining : PartSet::State::Open)) {
        fail(ErrorCode::ABORTED, "The table was altered or dropped while this statement ran, so it did nothing");
    }
    if (kind_ == Kind::Rewrite) {
        std::unordered_set<PartPtr> present(now->live.begin(), now->live.end());
        present.insert(now->detached.begin(), now->detached.end());
        const bool allPresent =
            std::ranges::all_of(removed_, [&](const PartPtr& part) { return present.contains(part); });
        if (!allPresent || (successor_ && removed_.size() != present.size())) {
            fail(ErrorCode::ABORTED, "The table's parts changed while this statement ran, so it did nothing");
        }
    }
}

void PartChange::record() {
    for (PartPtr& part : added_) {
        // From here the files stay whatever happens: a commit that reports an error may still have reached the disk.
        for (const PartFilePtr& file : part->files()) file->keep();
        if (part->record().firstInsert != 0) continue;
        PartRecord numbered = part->record();
        numbered.tableId = set_->tableId_;
        numbered.firstInsert = numbered.lastInsert = ++set_->lastInsert_;
        part = std::make_shared<Part>(std::move(numbered), part->layout(), part->files());
    }
    recordTokens();
    if (!store()) return;
    for (const PartPtr& part : removed_) store()->erase(part->record());
    for (const PartPtr& part : added_) store()->put(part->record());
}

void PartChange::recordTokens() {
    const std::vector<TokenRecord>& tokens = set_->tokens_;
    const size_t count = tokens.size() + (token_.token.empty() ? 0 : 1);
    const size_t surplus = count - std::min(count, set_->layout()->tokensKept());
    const auto delimited = [](const std::string& partitionId) { return fmt::format(",{},", partitionId); };
    for (size_t i = 0; i < tokens.size(); ++i) {
        const auto wasWritten = [&](const std::string& id) { return tokens[i].partitions.contains(delimited(id)); };
        if (i < surplus || kind_ == Kind::Truncate || std::ranges::any_of(emptied_, wasWritten)) {
            forgotten_.push_back(tokens[i]);
            if (store()) store()->erase(set_->tableId_, tokens[i]);
        }
    }
    if (token_.token.empty()) return;
    for (const PartPtr& part : added_) token_.partitions += delimited(part->record().partitionId);
    if (store()) store()->put(set_->tableId_, token_);
}

void PartChange::publish() {
    std::vector<TokenRecord>& tokens = set_->tokens_;
    if (!token_.token.empty()) forgotten_.push_back(token_);
    std::erase_if(tokens, [&](const TokenRecord& old) {
        return std::ranges::contains(forgotten_, old.token, &TokenRecord::token);
    });
    if (!token_.token.empty()) tokens.push_back(token_);
    if (successor_) {
        // Queries that have the old table still find its parts.
        successor_->contents_ = std::make_shared<PartSet::Contents>();
        successor_->replace({}, added_);
        successor_->lastInsert_ = set_->lastInsert_;
        successor_->tokens_ = tokens;
        successor_->allowsMerges = set_->allowsMerges.load();
    } else {
        set_->replace(removed_, added_);
    }
    if (successor_ || kind_ == Kind::Drop) set_->state_ = PartSet::State::Closed;
    right_.reset();
}

void PartChange::tidy() {
    std::unordered_set<PartFilePtr> kept;
    for (const PartPtr& part : added_) kept.insert(part->files().begin(), part->files().end());
    for (const PartPtr& part : std::exchange(removed_, {})) {
        for (const PartFilePtr& file : part->files()) {
            if (!kept.contains(file)) file->retire();
        }
    }
}

}  // namespace millrace
