#pragma once

#include <memory>
#include <vector>

namespace millrace {

class MetadataStore;

/// One table's share of a statement's effect. If it is destroyed unpublished, it leaves no trace.
class Change {
public:
    virtual ~Change() = default;

    /// Makes its files durable.
    virtual void prepare() {}
    /// Where record() writes, or null if it writes nothing.
    virtual MetadataStore* store() const { return nullptr; }
    /// Checks that the change still applies, and writes it to the store. No other transaction records or publishes
    /// until this one has done both.
    virtual void record() {}
    /// Shows the change to queries, now that it is durable. Does not fail.
    virtual void publish() = 0;
    /// Upkeep that the change calls for, such as a merge. The statement has succeeded even if this fails.
    virtual void tidy() {}
};

/// All that a statement changes, in any number of tables: it happens whole at commit(), or not at all.
class Transaction {
public:
    /// Changes apply in the order added.
    void add(std::shared_ptr<Change> change) { changes_.push_back(std::move(change)); }

    /// Call it once every pipeline that writes has finished. When it returns, the changes are durable and visible.
    void commit();

private:
    std::vector<std::shared_ptr<Change>> changes_;
};

}  // namespace millrace
