#pragma once

#include "columns/hash/IntegerKeys.h"
#include "columns/hash/KeyFolder.h"
#include "columns/hash/KeyIndex.h"
#include "columns/hash/KeyPacker.h"
#include "processors/join/GroupLists.h"

namespace millrace {

/// As DenseKeys::of(), but null also if the gaps between the values would take more memory than can be spared.
std::shared_ptr<const DenseKeys> denseKeysOf(const Column& column, size_t threads);

/// The rows of a join's right side, in groups of equal keys. Many threads may read it once it is built.
class JoinIndex {
public:
    /// A type is Nullable only where NULL equals NULL. A row with a NULL in any other key is in no group.
    explicit JoinIndex(DataTypes keyTypes);

    /// The most that build() allocates.
    size_t bytesPerRow() const;
    /// The keys are flat. Returns each row's group.
    PodVector<UInt32> build(Columns keys, size_t rows, size_t threads);

    /// Whether any row is in a group.
    bool hasKeys() const { return hasKeys_; }
    const GroupLists& groups() const { return groups_; }
    GroupLists& groups() { return groups_; }
    /// Set if there is one key, and it is dense.
    const std::shared_ptr<const DenseKeys>& denseKeys() const { return dense_; }

    /// One thread's way to look keys up.
    class Finder {
    public:
        explicit Finder(const JoinIndex& index) : index_(index), packer_(index.layout_) {}
        /// Writes each row's group, which is noGroup() for a key that no right row has.
        void find(Columns keys, size_t rows, PodVector<UInt32>& groups);

    private:
        const JoinIndex& index_;
        KeyPacker packer_;
        KeyFolder folder_;
    };

private:
    PodVector<UInt8> setNullsAside(Columns& keys) const;
    void hashKeys(const Columns& keys, std::span<UInt32> groups, size_t threads);

    DataTypes types_;
    KeyLayout layout_;
    std::shared_ptr<const DenseKeys> dense_;
    KeyIndex hashed_;
    /// What the hashed keys point into.
    Columns keys_;
    std::vector<TextStore> texts_;

    bool hasKeys_ = false;
    GroupLists groups_;
};

}  // namespace millrace
