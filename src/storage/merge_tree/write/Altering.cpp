#include "storage/merge_tree/write/Altering.h"

#include <ctime>

#include "base/Cancellation.h"
#include "expression/FunctionRegistry.h"
#include "storage/merge_tree/part/PartOutput.h"
#include "storage/merge_tree/write/Mutating.h"

namespace millrace {
namespace {

using Kind = Alteration::Kind;

/// What the TTL rules ask for at this moment.
std::vector<Alteration> expirySteps(const TableLayout& layout) {
    const ExprPtr now = makeConstant(TypeId::DateTime, std::time(nullptr));
    const FunctionContext context;
    std::vector<Alteration> steps;
    for (const TableLayout::Expiry& rule : layout.expiries) {
        // A deadline of zero stands for none.
        Exprs conditions{
            callFunction("lessOrEquals", {rule.deadline, now}, context),
            callFunction("notEquals", {rule.deadline, makeConstant(rule.deadline->type, Value(0))}, context)};
        if (rule.where) conditions.push_back(rule.where);
        steps.push_back({.kind = rule.replacement ? Kind::Update : Kind::Delete,
                         .inputs = layout.columns,
                         .where = conjunction(std::move(conditions), context)});
        if (rule.replacement) steps.back().assignments = {{.column = rule.column, .value = rule.replacement}};
    }
    return steps;
}

PartPtr withDetached(const Part& part, bool detached) {
    PartRecord record = part.record();
    record.detached = detached;
    // It comes back as the newest part, since merges may have covered its numbers.
    if (!detached) record.firstInsert = record.level = 0;
    return std::make_shared<Part>(std::move(record), part.layout(), part.files());
}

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

Alterer::Alterer(const PartSetPtr& set, size_t threads)
    : set_(set),
      threads_(threads),
      layout_(set->layout()),
      change_(std::make_shared<PartChange>(set, PartChange::Kind::Rewrite)) {
    takeSnapshot();
}

void Alterer::takeSnapshot() {
    const auto contents = set_->contents();
    before_ = contents->live;
    before_.insert(before_.end(), contents->detached.begin(), contents->detached.end());
    parts_ = before_;
}

void Alterer::handOver(PartSetPtr successor) {
    change_->handOver(std::move(successor));
    takeSnapshot();
}

Parts Alterer::selected(const PartSelector& selector, bool detached) const {
    Parts candidates = parts_;
    std::erase_if(candidates, [&](const PartPtr& part) { return part->record().detached != detached; });
    return selectParts(*layout_, candidates, selector);
}

void Alterer::replace(const PartPtr& part, const PartPtr& replacement) {
    const auto place = std::ranges::find(parts_, part);
    if (replacement) {
        *place = replacement;
    } else {
        parts_.erase(place);
    }
}

void Alterer::mutate(const Parts& chosen, const Alteration& step, const TableLayoutPtr& layout) {
    for (const PartPtr& part : chosen) replace(part, mutatePart(part, step, layout, set_->directory(), threads_));
}

/// Files keep their order and their index, so nothing may change the values of a key.
void Alterer::checkAssignments(const Alteration& step, const TableLayout& after) const {
    const auto indexed = [](const TableLayout& layout) {
        Header fields = layout.partitionKey.fields;
        std::ranges::copy_n(layout.sortKey.fields.begin(), static_cast<std::ptrdiff_t>(layout.indexedParts),
                            std::back_inserter(fields));
        return typesOf(fields) | std::views::transform([](const DataType& type) {
                   return std::tuple(type.physical(), type.width(), type.isNullable());
               }) |
               std::ranges::to<std::vector>();
    };
    if (indexed(*layout_) != indexed(after))
        fail(ErrorCode::ALTER_OF_COLUMN_IS_FORBIDDEN, "The partition key and the primary key cannot change");
    const ColumnSet inKeys = layout_->keyColumns();
    for (const auto& assignment : step.assignments) {
        const UInt32 storageId = after.storageIds[after.positionOf(assignment.column)];
        const auto old = std::ranges::find(layout_->storageIds, storageId);
        if (old != layout_->storageIds.end() &&
            inKeys.contains(layout_->columns[old - layout_->storageIds.begin()].id)) {
            fail(ErrorCode::CANNOT_UPDATE_COLUMN, "The values of {} cannot change, since a key depends on them",
                 assignment.column);
        }
    }
}

void Alterer::apply(const Alteration& step, const TableLayoutPtr& layout) {
    checkAssignments(step, *layout);
    switch (step.kind) {
        case Kind::Redefine: mutate(Parts(parts_), step, layout); break;
        case Kind::Update:
        case Kind::Delete: mutate(selected(step.parts, false), step, layout); break;
        case Kind::Expire:
            for (const Alteration& expiry : expirySteps(*layout)) mutate(selected(step.parts, false), expiry, layout);
            break;
        case Kind::DropParts:
        case Kind::DropDetachedParts:
            for (const PartPtr& part : selected(step.parts, step.kind == Kind::DropDetachedParts)) {
                replace(part, nullptr);
                if (step.kind == Kind::DropParts) change_->forgetTokens(part->record().partitionId);
            }
            break;
        case Kind::DetachParts:
        case Kind::AttachParts:
            for (const PartPtr& part : selected(step.parts, step.kind == Kind::AttachParts)) {
                replace(part, withDetached(*part, step.kind == Kind::DetachParts));
            }
    }
    layout_ = layout;
}

std::shared_ptr<PartChange> Alterer::finish() {
    std::unordered_set<PartPtr> gone(before_.begin(), before_.end());
    for (const PartPtr& part : parts_) {
        if (gone.erase(part) == 0) change_->add(part);
    }
    for (const PartPtr& part : before_) {
        if (gone.contains(part)) change_->remove(part);
    }
    return change_;
}

void expireRows(const PartSetPtr& set, const PartSelector& selector, size_t threads) {
    if (set->layout()->expiries.empty()) return;
    Alterer alterer(set, threads);
    alterer.apply({.kind = Kind::Expire, .parts = selector}, set->layout());
    Transaction transaction;
    transaction.add(alterer.finish());
    transaction.commit();
}

std::shared_ptr<Change> copyPartsOf(const PartSet& source, const PartSelector& selector, const PartSetPtr& target) {
    const TableLayout& from = *source.layout();
    const TableLayout& to = *target->layout();
    if (!sameKey(from.partitionKey, to.partitionKey) || !sameKey(from.sortKey, to.sortKey) ||
        from.indexedParts != to.indexedParts) {
        fail(ErrorCode::BAD_ARGUMENTS, "Parts cannot be copied between tables whose keys differ");
    }
    std::map<UInt32, UInt32> storageIds{{kDeletionsId, kDeletionsId}};
    for (size_t i = 0; i < to.columns.size(); ++i) {
        const auto position = findColumnNamed(from.columns, to.columns[i].name);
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
