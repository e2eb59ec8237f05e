#include "processors/join/BuildSide.h"

#include "base/Stretches.h"
#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "processors/join/Assembler.h"
#include "processors/join/Concatenation.h"
#include "processors/join/KeyFilter.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

DataTypes keyTypesOf(const JoinKeys& keys) {
    DataTypes types;
    for (const JoinKey& key : keys) {
        const bool mayBeNull = key.left.type.isNullable() || key.right.type.isNullable();
        types.push_back(key.right.type.plain().nullable(key.nullSafe && mayBeNull));
    }
    return types;
}

}  // namespace

AsofCondition::AsofCondition(const ExprPtr& condition, const Header& leftInput, const Header& rightInput) {
    const Role role = condition ? condition->role() : Role::Other;
    if (role >= Role::Less && role <= Role::GreaterOrEquals) {
        left = condition->arguments[0];
        right = condition->arguments[1];
        looksBack = role == Role::Greater || role == Role::GreaterOrEquals;
        allowsEqual = role == Role::LessOrEquals || role == Role::GreaterOrEquals;
        if (!isComputableFrom(left, leftInput) || !isComputableFrom(right, rightInput)) {
            std::swap(left, right);
            looksBack = !looksBack;
        }
    }
    if (!left || !isComputableFrom(left, leftInput) || !isComputableFrom(right, rightInput)) {
        fail(ErrorCode::INVALID_JOIN_ON_EXPRESSION,
             "Besides equalities, an ASOF join needs exactly one inequality between its two sides");
    }
    const DataType& type = right->type;
    if (left->type.physical() != type.physical() || left->type.scale() != type.scale() || !isNumber(type.physical()) ||
        type.width() > sizeof(UInt64)) {
        fail(ErrorCode::NOT_IMPLEMENTED, "An ASOF join cannot compare {} with {}", left->type, type);
    }
}

BuildSide::BuildSide(JoinDescription description, const Header& left, Header right)
    : description_(std::move(description)), header_(std::move(right)) {
    for (const JoinKeys& keys : description_.lookupKeys()) indexes_.emplace_back(keyTypesOf(keys));
    if (description_.strictness == JoinStrictness::Asof) asof_.emplace(description_.condition, left, header_);
}

size_t BuildSide::bytesToBuild(size_t rows, size_t flatBytes, size_t heldBytes) const {
    size_t bytesPerRow = asof_ ? 3 * sizeof(UInt64) : 0;
    for (const JoinIndex& index : indexes_) bytesPerRow += index.bytesPerRow();
    // The chunks are gone before the indexes are made.
    return flatBytes + std::max(heldBytes, rows * bytesPerRow);
}

Columns BuildSide::columnsOf(const JoinKeys& keys) const {
    Columns columns;
    for (const JoinKey& key : keys) columns.push_back(columns_[positionOf(header_, key.right.id)]);
    return columns;
}

ColumnPtr BuildSide::dropRowsWithNoAsofValue() {
    ColumnPtr values = flatten(Evaluator(header_, {asof_.value().right}).evaluate(columns_, rows_).front());
    if (!values->isNullable()) return values;
    const PodVector<UInt32> present = positionsOf(values->nulls(), false);
    columns_ = take(std::move(columns_), present);
    rows_ = present.size();
    return take(values->inner(), present);
}

void BuildSide::takeAsofValues(size_t threads) {
    const ColumnPtr values = dropRowsWithNoAsofValue();
    asofValues_.resize(rows_);
    forEachStretch(rows_, threads, [&](size_t first, size_t count) {
        std::ranges::copy(orderedWords(*slice(values, first, count), asof_->right->type), &asofValues_[first]);
    });
}

void BuildSide::build(std::vector<Chunk> chunks, size_t threads, std::optional<MemoryGrant> grant) {
    grant_ = std::move(grant);
    for (const Chunk& chunk : chunks) rows_ += chunk.rows();
    columns_ = chunks.empty() ? flatten(defaultsOf(header_, 0)) : concatenateInParallel(std::move(chunks), threads);
    if (asof_ && rows_ != 0) takeAsofValues(threads);
    const std::vector<JoinKeys> lookups = description_.lookupKeys();
    for (size_t i = 0; i < lookups.size(); ++i) {
        PodVector<UInt32> groups = indexes_[i].build(columnsOf(lookups[i]), rows_, threads);
        if (i + 1 < lookups.size()) groupsOfRows_.push_back(std::move(groups));
    }
    if (asof_) indexes_.front().groups().sortBy(asofValues_, threads);
    if (description_.kind >= JoinKind::Right || description_.strictness == JoinStrictness::Any) used_.resize(rows_, 0);
}

void BuildSide::publishKeyFilters(const FunctionContext& context, size_t threads) const {
    const Columns values = columnsOf(description_.keys);
    for (size_t i = 0; i < values.size(); ++i) {
        const JoinKey& key = description_.keys[i];
        if (!key.filter || key.nullSafe || key.filter->column().type.bare() != key.right.type.bare()) continue;
        const ExprPtr predicate =
            mayBeAmong(key.filter->column(), values[i], indexes_.front().denseKeys(), context, threads);
        if (predicate) key.filter->publish(predicate);
    }
}

std::optional<PodVector<UInt32>> BuildSide::takeUnusedRows(size_t count) {
    const size_t first = nextUnused_.fetch_add(count);
    if (first >= used_.size()) return std::nullopt;
    PodVector<UInt32> unused = positionsOf(Flags(used_).subspan(first, std::min(count, rows_ - first)), false);
    for (UInt32& row : unused) row += first;
    return unused;
}

}  // namespace millrace
