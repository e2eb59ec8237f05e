#pragma once

#include "columns/hash/IntegerKeys.h"
#include "columns/hash/KeyFolder.h"
#include "columns/hash/KeyIndex.h"
#include "columns/hash/KeyPacker.h"

namespace millrace {

/// As DenseKeys::of(), but null also if the gaps between the values would take more memory than can be spared.
std::shared_ptr<const DenseKeys> denseKeysOf(const Column& column);

/// The rows of a join's right side, in groups of equal keys. Many threads may read it once it is built.
class JoinIndex {
public:
    /// A type is Nullable only where NULL equals NULL. A row with a NULL in any other key is in no group.
    explicit JoinIndex(DataTypes keyTypes);

    /// The most that build() allocates.
    size_t bytesPerRow() const;
    /// The keys are flat.
    void build(Columns keys, size_t rows, size_t threads);
    /// Puts each group's rows in the ascending order of their values, and replaces the values with those of positions.
    void sortGroups(PodVector<UInt64>& values, size_t threads);

    /// Whether any row is in a group.
    bool hasKeys() const { return hasKeys_; }
    /// The group of a key that no row has. It is empty.
    UInt32 noGroup() const { return groups_; }
    /// Whether every other group has exactly one row, whose position is the group's number.
    bool isUnique() const { return starts_.empty(); }
    /// Group g has the positions from starts()[g] to starts()[g + 1], unless isUnique().
    const UInt32* starts() const { return starts_.data(); }
    /// The row at each position, or null if the two are the same. Within a group, rows keep their order.
    const UInt32* rows() const { return rows_.empty() ? nullptr : rows_.data(); }
    /// Set if there is one key, and it is dense.
    const std::shared_ptr<const DenseKeys>& denseKeys() const { return dense_; }

    /// One thread's way to look keys up.
    class Finder {
    public:
        explicit Finder(const JoinIndex& index) : index_(index), packer_(index.layout_) {}
        /// Writes each row's group.
        void find(Columns keys, size_t rows, PodVector<UInt32>& groups);

    private:
        const JoinIndex& index_;
        KeyPacker packer_;
        KeyFolder folder_;
    };

private:
    PodVector<UInt8> setNullsAside(Columns& keys) const;
    void hashKeys(const Columns& keys, std::span<UInt32> groups, size_t threads);
    void listGroups(Rows groups);

    DataTypes types_;
    KeyLayout layout_;
    std::shared_ptr<const DenseKeys> dense_;
    KeyIndex hashed_;
    /// What the hashed keys point into.
    Columns keys_;
    std::vector<TextStore> texts_;

    bool hasKeys_ = false;
    UInt32 groups_ = 0;
    PodVector<UInt32> starts_;
    PodVector<UInt32> rows_;
};

}  // namespace millrace
