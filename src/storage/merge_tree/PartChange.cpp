#include "storage/merge_tree/PartChange.h"

#include "base/Error.h"

namespace millrace {
namespace {

bool wroteToAny(const TokenRecord& token, const std::set<std::string, std::less<>>& partitionIds) {
    return !partitionIds.empty() && std::ranges::any_of(std::views::split(token.partitions, ','), [&](auto id) {
        return partitionIds.contains(std::string_view(id));
    });
}

}  // namespace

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
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (i < surplus || kind_ == Kind::Truncate || wroteToAny(tokens[i], emptied_)) {
            forgotten_.push_back(tokens[i]);
            if (store()) store()->erase(set_->tableId_, tokens[i]);
        }
    }
    if (token_.token.empty()) return;
    for (const PartPtr& part : added_) token_.partitions += fmt::format(",{},", part->record().partitionId);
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
