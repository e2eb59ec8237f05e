#include "processors/join/BuildSide.h"

#include "base/ThreadPool.h"
#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "processors/join/KeyFilter.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

constexpr size_t kMostRows = size_t{1} << 31;

DataTypes keyTypesOf(const JoinDescription& description) {
    DataTypes types;
    for (const JoinKey& key : description.keys) {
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

BuildSide::BuildSide(JoinDescription description, const Header& left, Header right, FunctionContext context)
    : description_(std::move(description)),
      header_(std::move(right)),
      context_(std::move(context)),
      pieces_(header_.size()),
      index_(keyTypesOf(description_)) {
    if (description_.strictness == JoinStrictness::Asof) asof_.emplace(description_.condition, left, header_);
}

void BuildSide::add(Chunk chunk) {
    const size_t rows = chunk.rows();
    Columns columns = chunk.takeColumns();
    // The dictionary of a few rows may be far larger than they are.
    for (ColumnPtr& column : columns) {
        if (column->isCoded() && column->dictionary()->size() > rows) column = flatten(column);
    }
    const std::scoped_lock lock(mutex_);
    for (size_t i = 0; i < columns.size(); ++i) pieces_[i].push_back(std::move(columns[i]));
    rows_ += rows;
    if (rows_ > kMostRows) fail(ErrorCode::TOO_MANY_ROWS, "The right side of a join has more than {} rows", kMostRows);
}

void BuildSide::concatenateChunks(size_t threads) {
    columns_.resize(header_.size());
    parallelFor(columns_.size(), rows_ > kChunkRows ? threads : 1, [this](size_t i) {
        columns_[i] = pieces_[i].empty() ? flatten(defaultColumn(header_[i].type, 0)) : concatenate(pieces_[i]);
        pieces_[i].clear();
    });
}

ColumnPtr BuildSide::dropRowsWithNoAsofValue() {
    ColumnPtr values = flatten(Evaluator(header_, {asof_.value().right}).evaluate(columns_, rows_).front());
    if (!values->isNullable()) return values;
    const PodVector<UInt32> present = positionsOf(values->nulls(), false);
    columns_ = take(std::move(columns_), present);
    rows_ = present.size();
    return take(values->inner(), present);
}

void BuildSide::finish(size_t threads) {
    concatenateChunks(threads);
    if (asof_ && rows_ != 0) asofValues_ = orderedWords(*dropRowsWithNoAsofValue(), asof_->right->type);

    Columns keys;
    for (const JoinKey& key : description_.keys) keys.push_back(columns_[positionOf(header_, key.right.id)]);
    index_.build(keys, rows_, threads);
    if (asof_) index_.sortGroups(asofValues_, threads);
    if (description_.kind >= JoinKind::Right || description_.strictness == JoinStrictness::Any) used_.resize(rows_, 0);

    parallelFor(keys.size(), rows_ > kChunkRows ? threads : 1, [&](size_t i) {
        const JoinKey& key = description_.keys[i];
        if (!key.filter || key.nullSafe || key.filter->column().type.bare() != key.right.type.bare()) return;
        const ExprPtr predicate = mayBeAmong(key.filter->column(), keys[i], index_.denseKeys(), context_);
        if (predicate) key.filter->publish(predicate);
    });
}

std::optional<PodVector<UInt32>> BuildSide::takeUnusedRows(size_t count) {
    const size_t first = nextUnused_.fetch_add(count);
    if (first >= used_.size()) return std::nullopt;
    PodVector<UInt32> unused = positionsOf(Flags(used_).subspan(first, std::min(count, rows_ - first)), false);
    for (UInt32& row : unused) row += first;
    return unused;
}

}  // namespace millrace
