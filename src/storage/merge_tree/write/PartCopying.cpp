#include "storage/merge_tree/write/PartCopying.h"

#include "base/Cancellation.h"
#include "storage/merge_tree/part/PartOutput.h"

namespace millrace {
namespace {

/// Copies a file for another table. `storageIds` gives that table's id for each of this one's.
PartFilePtr copyFile(const PartFile& file, const std::map<UInt32, UInt32>& storageIds, const PartSet& target) {
    constexpr UInt64 kPieceBytes = UInt64{4} << 20;
    PartOutput output(target.directory(), file.record().bytes);
    PodVector<char> piece;
    for (UInt64 done = 0; done < file.bodyBytes(); done += piece.size()) {
        checkCancelled();
        piece.resize(std::min(kPieceBytes, file.bodyBytes() - done));
        file.bytes()->read(done, piece);
        output.append({}, piece);
    }
    std::map<UInt32, Extent> directories;
    for (const auto& [storageId, extent] : file.directories()) {
        if (const auto found = storageIds.find(storageId); found != storageIds.end())
            directories[found->second] = extent;
    }
    return output.finish(target.layout(), file.summary(), file.partitionKey(), directories);
}

/// Copies only when its transaction commits, so that a statement can take its snapshots of many tables together.
class PartCopy final : public PartChange {
public:
    PartCopy(PartSetPtr target, Parts sources, std::map<UInt32, UInt32> storageIds)
        : PartChange(std::move(target), Kind::Insert),
          sources_(std::move(sources)),
          storageIds_(std::move(storageIds)) {}

    void prepare() override {
        for (const PartPtr& source : std::exchange(sources_, {})) {
            source->verify();
            std::vector<PartFilePtr> files;
            for (const PartFilePtr& file : source->files()) files.push_back(copyFile(*file, storageIds_, *set()));
            PartRecord record = source->record();
            record.firstInsert = 0;
            add(std::make_shared<Part>(std::move(record), set()->layout(), std::move(files)));
        }
        PartChange::prepare();
    }

private:
    Parts sources_;
    std::map<UInt32, UInt32> storageIds_;
};

bool sameKey(const TableLayout::Key& left, const TableLayout::Key& right) {
    return std::ranges::equal(left.order, right.order, [](const SortKey& one, const SortKey& other) {
        return one.column.name == other.column.name && one.descending == other.descending;
    });
}

}  // namespace

std::shared_ptr<Change> copyPartsOf(const PartSet& source, const PartSelector& selector, const PartSetPtr& target) {
    const TableLayout& from = *source.layout();
    const TableLayout& to = *target->layout();
    if (!sameKey(from.partitionKey, to.partitionKey) || !sameKey(from.sortKey, to.sortKey) ||
        from.indexedParts != to.indexedParts) {
        fail(ErrorCode::BAD_ARGUMENTS, "Parts cannot be copied between tables whose keys differ");
    }
    std::map<UInt32, UInt32> storageIds{{kDeletionsId, kDeletionsId}};
    for (size_t i = 0; i < to.columns.size(); ++i) {
        const auto position = from.find(to.columns[i].name);
        if (!position || from.columns[*position].type != to.columns[i].type ||
            from.columns.size() != to.columns.size()) {
            fail(ErrorCode::INCOMPATIBLE_COLUMNS, "Parts cannot be copied between tables whose columns differ");
        }
        storageIds[from.storageIds[*position]] = to.storageIds[i];
        storageIds[from.storageIds[*position] | kBloomFiltersBit] = to.storageIds[i] | kBloomFiltersBit;
    }
    return std::make_shared<PartCopy>(target, selectParts(from, *source.snapshot(), selector), std::move(storageIds));
}

}  // namespace millrace
