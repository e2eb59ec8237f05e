#include "storage/merge_tree/write/Altering.h"

#include <ctime>

#include "expression/FunctionRegistry.h"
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

/// How files store each part of the partition key and of the index: its physical type, its width, and if it is
/// Nullable.
std::vector<std::tuple<Physical, size_t, bool>> storedKeyTypes(const TableLayout& layout) {
    Header fields = layout.partitionKey.fields;
    fields.append_range(std::span(layout.sortKey.fields).first(layout.indexedParts));
    std::vector<std::tuple<Physical, size_t, bool>> types;
    for (const Field& field : fields)
        types.emplace_back(field.type.physical(), field.type.width(), field.type.isNullable());
    return types;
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

void Alterer::replace(const Parts& chosen, const std::function<PartPtr(const PartPtr&)>& replacement) {
    const std::unordered_set<PartPtr> isChosen(chosen.begin(), chosen.end());
    for (PartPtr& part : parts_) {
        if (isChosen.contains(part)) part = replacement(part);
    }
    std::erase(parts_, nullptr);
}

void Alterer::mutate(const Parts& chosen, const Alteration& step, const TableLayoutPtr& layout) {
    replace(chosen, [&](const PartPtr& part) { return mutatePart(part, step, layout, set_->directory(), threads_); });
}

/// Files keep their order and their index, so nothing may change the values of a key.
void Alterer::checkAssignments(const Alteration& step, const TableLayout& after) const {
    if (storedKeyTypes(*layout_) != storedKeyTypes(after))
        fail(ErrorCode::ALTER_OF_COLUMN_IS_FORBIDDEN, "The partition key and the primary key cannot change");
    const ColumnSet inKeys = layout_->keyColumns();
    std::set<UInt32> keyStorageIds;
    for (const auto& [column, storageId] : std::views::zip(layout_->columns, layout_->storageIds)) {
        if (inKeys.contains(column.id)) keyStorageIds.insert(storageId);
    }
    for (const auto& assignment : step.assignments) {
        if (keyStorageIds.contains(after.storageIds[after.positionOf(assignment.column)])) {
            fail(ErrorCode::CANNOT_UPDATE_COLUMN, "The values of {} cannot change, since a key depends on them",
                 assignment.column);
        }
    }
}

void Alterer::apply(const Alteration& step, const TableLayoutPtr& layout) {
    checkAssignments(step, *layout);
    switch (step.kind) {
        case Kind::Redefine: mutate(parts_, step, layout); break;
        case Kind::Update:
        case Kind::Delete: mutate(selected(step.parts, false), step, layout); break;
        case Kind::Expire:
            for (const Alteration& expiry : expirySteps(*layout)) mutate(selected(step.parts, false), expiry, layout);
            break;
        case Kind::DropParts:
        case Kind::DropDetachedParts:
            replace(selected(step.parts, step.kind == Kind::DropDetachedParts), [&](const PartPtr& part) {
                if (step.kind == Kind::DropParts) change_->forgetTokens(part->record().partitionId);
                return nullptr;
            });
            break;
        case Kind::DetachParts:
        case Kind::AttachParts:
            replace(selected(step.parts, step.kind == Kind::AttachParts),
                    [&](const PartPtr& part) { return withDetached(*part, step.kind == Kind::DetachParts); });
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

}  // namespace millrace
