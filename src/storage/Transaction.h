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
    /// Whether prepare() is quick, and cannot fail through any fault of the statement's. If such a change is all of its
    /// transaction, the thread that commits its group prepares it, after offering it the others.
    virtual bool isTiny() const { return false; }
    /// Takes over the whole effect of another tiny change, if it can. Does not fail.
    virtual bool absorb(Change& /*later*/) { return false; }
    /// Where record() writes, or null if it writes nothing.
    virtual MetadataStore* store() const { return nullptr; }
    /// Whether it cannot affect, nor be affected by, another change of which this holds. Such changes share a sync.
    virtual bool isIndependent() const { return false; }
    /// Fails if the change has ceased to apply. Until it is published, only independent changes can be.
    virtual void check() {}
    /// After check(), whether it is a retry of one that took effect. If so, and it is the first of its transaction,
    /// the whole transaction does nothing.
    virtual bool isRepeat() const { return false; }
    /// Writes the change to the store.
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

    /// The first of this class, or null.
    template <class Derived>
    Derived* find() const {
        for (const auto& change : changes_) {
            if (auto* found = dynamic_cast<Derived*>(change.get())) return found;
        }
        return nullptr;
    }

    /// Call it once every pipeline that writes has finished. When it returns, the changes are durable and visible.
    void commit();

private:
    std::vector<std::shared_ptr<Change>> changes_;
};

}  // namespace millrace
