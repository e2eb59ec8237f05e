#pragma once

#include <semaphore>

#include "storage/Alteration.h"
#include "storage/merge_tree/part/Part.h"

namespace millrace {

/// The parts of a table under one definition. Only a committed PartChange alters it. Thread-safe.
class PartSet {
public:
    struct Contents {
        Parts live;
        Parts detached;
    };

    /// The sole right to replace parts, which a merge or an alteration holds from its start until its commit.
    class Rewriting {
    public:
        /// Waits for it.
        explicit Rewriting(PartSet& set);
        Rewriting(PartSet& set, std::try_to_lock_t /*unused*/);
        explicit operator bool() const { return held_ != nullptr; }

    private:
        struct Release {
            void operator()(std::binary_semaphore* right) const { right->release(); }
        };
        std::unique_ptr<std::binary_semaphore, Release> held_;
    };

    PartSet(TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory, UInt64 tableId);

    const TableLayoutPtr& layout() const { return layout_; }
    const std::shared_ptr<DataDirectory>& directory() const { return directory_; }
    /// Later changes affect neither.
    std::shared_ptr<const Contents> contents() const { return contents_.load(); }
    std::shared_ptr<const Parts> snapshot() const;

    /// True once in each of the periods at which TTL rules are applied.
    bool isExpiryDue();

    std::atomic<bool> allowsMerges = true;
    /// Whether a background merge has been asked for and has yet to start.
    std::atomic<bool> awaitsMerge = false;
    /// The sources of the merge that is running, or null.
    std::atomic<std::shared_ptr<const Parts>> merging;

private:
    friend class PartChange;

    enum class State : UInt8 { Open, Redefining, Closed };

    void replace(const Parts& removed, const Parts& added);

    TableLayoutPtr layout_;
    std::shared_ptr<DataDirectory> directory_;
    UInt64 tableId_;
    std::atomic<std::shared_ptr<const Contents>> contents_;
    std::binary_semaphore rewriting_{1};
    std::atomic<std::chrono::steady_clock::time_point> lastExpiry_ = std::chrono::steady_clock::now();
    std::atomic<State> state_ = State::Open;
    // Only the transaction that is committing touches these.
    UInt64 lastInsert_ = 0;
    /// Of the latest inserts that had one, oldest first.
    std::vector<TokenRecord> tokens_;
};

using PartSetPtr = std::shared_ptr<PartSet>;

/// Those of the parts that a selector picks.
Parts selectParts(const TableLayout& layout, const Parts& parts, const PartSelector& selector);

}  // namespace millrace
