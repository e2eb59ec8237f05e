#pragma once

#include "storage/Transaction.h"
#include "storage/merge_tree/PartSet.h"

namespace millrace {

/// Adds and removes parts of one table.
class PartChange : public Change {
public:
    enum class Kind : UInt8 { Insert, Rewrite, Truncate, Drop };

    PartChange(PartSetPtr set, Kind kind) : set_(std::move(set)), kind_(kind) {}
    PartChange(const PartChange&) = delete;
    PartChange& operator=(const PartChange&) = delete;
    ~PartChange() override;

    /// A part whose firstInsert is 0 is numbered at the commit. Thread-safe.
    void add(PartPtr part);
    void remove(PartPtr part) { removed_.push_back(std::move(part)); }
    /// Makes an insert a repeat if one with the same token is among the table's latest.
    void identify(std::string token) { token_.token = std::move(token); }
    /// Lets the inserts that wrote to a partition be made again.
    void forgetTokens(const std::string& partitionId) { emptied_.insert(partitionId); }
    /// Keeps the right until the change is published or given up.
    void hold(PartSet::Rewriting right) { right_.emplace(std::move(right)); }
    /// Turns inserts away from now on. The change must remove every part, and those that it adds go to the successor.
    void handOver(PartSetPtr successor);

    void prepare() override;
    MetadataStore* store() const override { return set_->directory()->store(); }
    bool isIndependent() const override { return kind_ == Kind::Insert && token_.token.empty(); }
    void check() override;
    bool isRepeat() const override { return std::ranges::contains(set_->tokens_, token_.token, &TokenRecord::token); }
    void record() override;
    void publish() override;
    void tidy() override;

protected:
    const PartSetPtr& set() const { return set_; }

private:
    void recordTokens();

    PartSetPtr set_;
    Kind kind_;
    std::mutex mutex_;
    Parts added_;
    Parts removed_;
    TokenRecord token_;
    std::set<std::string, std::less<>> emptied_;
    std::vector<TokenRecord> forgotten_;
    PartSetPtr successor_;
    std::optional<PartSet::Rewriting> right_;
};

}  // namespace millrace
