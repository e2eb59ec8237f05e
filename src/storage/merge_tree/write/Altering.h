#pragma once

#include "storage/merge_tree/PartChange.h"

namespace millrace {

/// Works out a table's parts after some alterations, and writes the files that they need.
class Alterer {
public:
    Alterer(const PartSetPtr& set, size_t threads);

    /// Call it before any step if one of them is a Redefine, with the set that the table will have in the end.
    void handOver(PartSetPtr successor);
    /// `layout` is the table's after the step.
    void apply(const Alteration& step, const TableLayoutPtr& layout);
    /// The change that makes all the steps so. The caller has held the right to rewrite since before this began.
    std::shared_ptr<PartChange> finish();

private:
    void checkAssignments(const Alteration& step, const TableLayout& after) const;
    void mutate(const Parts& chosen, const Alteration& step, const TableLayoutPtr& layout);
    /// A null replacement drops the part.
    void replace(const Parts& chosen, const std::function<PartPtr(const PartPtr&)>& replacement);
    Parts selected(const PartSelector& selector, bool detached) const;
    void takeSnapshot();

    PartSetPtr set_;
    size_t threads_;
    TableLayoutPtr layout_;
    std::shared_ptr<PartChange> change_;
    /// Both live and detached.
    Parts before_;
    Parts parts_;
};

/// Applies the table's TTL rules, if it has any, and commits. The caller holds the right to rewrite.
void expireRows(const PartSetPtr& set, const PartSelector& selector, size_t threads);

}  // namespace millrace
