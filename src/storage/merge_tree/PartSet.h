#pragma once

#include "storage/Transaction.h"
#include "storage/merge_tree/PartWriter.h"

namespace millrace {

/// The live parts of one table. Only a committed PartChange alters it. Thread-safe.
class PartSet {
public:
    PartSet(TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory, UInt64 tableId);

    const TableLayoutPtr& layout() const { return layout_; }
    const std::shared_ptr<DataDirectory>& directory() const { return directory_; }
    /// Later changes do not affect it.
    std::shared_ptr<const Parts> snapshot() const { return parts_.load(); }

    /// Held by whoever merges, so that no two merges take the same part.
    std::mutex merging;
    std::atomic<bool> allowsMerges = true;

private:
    friend class PartChange;

    void replace(const Parts& removed, const Parts& added);

    TableLayoutPtr layout_;
    std::shared_ptr<DataDirectory> directory_;
    UInt64 tableId_;
    std::atomic<std::shared_ptr<const Parts>> parts_;
    // Only the transaction that is committing touches these.
    UInt64 lastInsert_ = 0;
    bool dropped_ = false;
};

using PartSetPtr = std::shared_ptr<PartSet>;

/// Adds and removes parts of one table.
class PartChange : public Change {
public:
    enum class Kind : UInt8 { Insert, Merge, Truncate, Drop };

    /// A merge replaces `sources`, which are neighbours in one partition.
    PartChange(PartSetPtr set, Kind kind, Parts sources = {})
        : set_(std::move(set)), kind_(kind), removed_(std::move(sources)) {}

    /// A finished part. Thread-safe.
    void add(std::unique_ptr<PartWriter> part);

    void prepare() override;
    MetadataStore* store() const override { return set_->directory()->store(); }
    void record() override;
    void publish() override;
    void tidy() override;

protected:
    PartSet& set() const { return *set_; }
    const PartSetPtr& sharedSet() const { return set_; }

private:
    PartRecord placeOfNext();

    PartSetPtr set_;
    Kind kind_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<PartWriter>> written_;
    Parts added_;
    Parts removed_;
};

}  // namespace millrace
