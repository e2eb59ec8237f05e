#include "processors/aggregation/Collector.h"

#include "base/Cancellation.h"
#include "columns/FlatSize.h"
#include "columns/Positions.h"
#include "processors/ColumnPositions.h"

namespace millrace {
namespace {

/// With so few groups, rows wait in turn for the same states. For several functions it pays to sort the rows first.
constexpr size_t kFewGroups = 12;
constexpr size_t kMostGroups = size_t{1} << 20;
/// The lookups for each group that make a full table worth growing out of the cache, and worth filling again.
constexpr size_t kLookUpsToGrow = 6;
constexpr size_t kLookUpsToContinue = 2;
/// Enough to decide when to fold, and whether a table may grow.
constexpr size_t kGuessedStateBytes = 16;

/// A table of half as many groups fits the cache. There are fewer only where memory is scarce.
size_t entriesInBatch(size_t threads) {
    constexpr size_t kMostEntries = size_t{1} << 16;
    constexpr size_t kGuessedEntryBytes = 64;
    return std::min(kMostEntries, pieceBytes(threads) / kGuessedEntryBytes);
}

/// Nothing can be spilled during an update, in which each row may start a large state for each function.
size_t rowsInUpdate(size_t functions, size_t threads) {
    constexpr size_t kFewestRows = 256;
    constexpr size_t kGuessedLargeStateBytes = 256;
    return std::max(kFewestRows, pieceBytes(threads) / (functions * kGuessedLargeStateBytes));
}

size_t foldingBudget(size_t threads) {
    constexpr size_t kForAllThreads = size_t{1} << 30;
    constexpr size_t kLeastForOne = size_t{64} << 20;
    return std::min(std::max(kForAllThreads / threads, kLeastForOne), 2 * pieceBytes(threads));
}

AggregateFunctions fedFunctions(const AggregateFunctions& functions, const std::vector<Feed>& feeds) {
    AggregateFunctions fed(functions.size());
    for (const Feed& feed : feeds) fed[feed.function] = functions[feed.function];
    return fed;
}

}  // namespace

Collector::Collector(const KeyLayout& layout, const AggregateFunctions& functions, std::vector<Feed> feeds,
                     SpilledGroups& spilled, size_t threads)
    : shape_(layout.shape()),
      functions_(fedFunctions(functions, feeds)),
      feeds_(std::move(feeds)),
      packer_(layout),
      table_(shape_, functions_),
      batchEntries_(entriesInBatch(threads)),
      groupLimit_(batchEntries_ / 2),
      budget_(foldingBudget(threads)),
      threads_(threads),
      spilled_(spilled),
      spillable_(SpillKind::GroupBy, [this] { spill(); }) {
    for (const Feed& feed : feeds_) {
        smallStates_ = smallStates_ && functions_[feed.function]->smallStates;
        for (const size_t column : feed.columns) {
            if (!std::ranges::contains(readColumns_, column)) readColumns_.push_back(column);
        }
    }
    waitingColumns_.resize(readColumns_.size());
}

void Collector::add(const Columns& keys, const Columns& columns, size_t rows) {
    if (rows == 0) return;
    const size_t most = smallStates_ || keys.empty() ? rows : rowsInUpdate(feeds_.size(), threads_);
    if (rows <= most) return update([&] { collect(keys, columns, rows); });
    Columns some(columns.size());
    for (size_t first = 0; first < rows; first += most) {
        const size_t count = std::min(most, rows - first);
        for (const size_t column : readColumns_) some[column] = slice(columns[column], first, count);
        update([&] { collect(slice(keys, first, count), some, count); });
    }
}

void Collector::update(const std::function<void()>& change) {
    spillable_.update([&] {
        const MemoryMeter::Scope metering(meter_);
        change();
        // States that grow with their rows are set aside while each is still small enough to be written out.
        if (!smallStates_ && meter_.bytesSince(bytesBeforeTable_) > shareBytes(threads_) / 2) flushTable();
        return std::max<size_t>(heldBytes(), 1);
    });
}

size_t Collector::heldBytes() const { return meter_.bytesSince(bytesWhenEmpty_) + texts_.heldBytes() + waitingBytes_; }

size_t Collector::entries() const {
    size_t count = table_.size() + waitingRows_;
    for (const PartitionedBatch& batch : batches_) count += batch.starts.back();
    return count;
}

void Collector::collect(const Columns& keys, const Columns& columns, size_t rows) {
    makeRoom(keys, columns);
    if (mode_ == Mode::Rows) return holdRows(keys, columns, rows);

    Columns prepared(columns.size());
    for (const size_t column : readColumns_) prepared[column] = aggregateArguments({columns[column]}).front();
    assignGroups(keys, rows);
    if (keys.empty()) return addRuns(prepared, consecutive(1), consecutive(1), rows);
    if (smallStates_ && folder_.foundLongRuns()) {
        return addRuns(prepared, folder_.lookedUpRows(), folder_.lookedUpIds(), rows);
    }
    if (smallStates_ && table_.size() <= std::min(kFewGroups, 2 * feeds_.size()) && feeds_.size() > 2) {
        return addSortedByGroup(std::move(prepared), folder_.ids());
    }
    for (const Feed& feed : feeds_) {
        table_.states[feed.function]->add(columnsAt(prepared, feed.columns), 0, folder_.ids());
    }
}

void Collector::addRuns(const Columns& columns, Rows starts, Rows groups, size_t rows) {
    for (const Feed& feed : feeds_) {
        Accumulator& accumulator = *table_.states[feed.function];
        const Columns arguments = columnsAt(columns, feed.columns);
        for (size_t run = 0; run < starts.size(); ++run) {
            const size_t end = run + 1 < starts.size() ? starts[run + 1] : rows;
            accumulator.addToGroup(arguments, starts[run], end - starts[run], groups[run]);
        }
    }
}

void Collector::addSortedByGroup(Columns columns, Rows groups) {
    PodVector<UInt32> order;
    PodVector<UInt32> starts;
    for (UInt32 group = 0; group < table_.size(); ++group) {
        starts.push_back(order.size());
        order.append(positionsWhere(groups.size(), [=](size_t row) { return groups[row] == group; }));
    }
    for (const size_t column : readColumns_) columns[column] = take(columns[column], order);
    addRuns(columns, starts, consecutive(starts.size()), groups.size());
}

void Collector::addGroups(const Columns& keys, const States& source, Rows groups) {
    if (groups.empty()) return;
    update([&] {
        makeRoom(keys, {});
        if (mode_ == Mode::Rows) mode_ = Mode::Fold;
        assignGroups(keys, groups.size());
        if (keys.empty()) return mergeStates(table_.states, source, groups, PodVector<UInt32>(groups.size(), 0));
        mergeStates(table_.states, source, groups, folder_.ids());
    });
}

void Collector::assignGroups(const Columns& keys, size_t rows) {
    countRows(rows);
    rowsInTable_ += rows;
    folder_.assign(keys, keys.empty() ? 1 : rows, [this](const Columns& some, size_t count, UInt32* ids) {
        const size_t before = table_.size();
        const UInt64* packed = packer_.pack(some, count);
        if (mode_ == Mode::LookUp) {
            table_.index.insert(packed, count, ids);
        } else {
            table_.index.append(packed, count, ids);
        }
        packer_.keepTexts(table_.index.keysFrom(before), texts_);
        lookUpsInTable_ += count;
        resizeStates(table_.states, table_.size());
    });
}

void Collector::countRows(size_t rows) {
    rowsSeen_ += rows;
    rowsUntilRetry_ -= std::min(rows, rowsUntilRetry_);
}

/// What setting a group's states aside costs, as a multiple of what setting a row aside does.
double Collector::rowsToPayForState(const Columns& columns) const {
    constexpr double kSmallState = 1.5;
    // A row of strings is nearly as slow to move as a large state is, and a row of numbers is far quicker.
    constexpr double kLargeStateOfStrings = 2.5;
    constexpr double kLargeStateOfNumbers = 12;
    if (smallStates_ || columns.empty()) return kSmallState;
    const auto isFixed = [&](size_t i) {
        return removeNullable(columns[i])->cell(0).column.layout() == Column::Layout::Fixed;
    };
    return std::ranges::all_of(readColumns_, isFixed) ? kLargeStateOfNumbers : kLargeStateOfStrings;
}

bool Collector::isWorthGrowing() const {
    const size_t groupBytes = ((shape_.words + 2) * sizeof(UInt64)) + (feeds_.size() * kGuessedStateBytes);
    return lookUpsInTable_ >= kLookUpsToGrow * table_.size() && groupLimit_ < kMostGroups &&
           2 * table_.size() * groupBytes <= pieceBytes(threads_);
}

void Collector::makeRoom(const Columns& keys, const Columns& columns) {
    if (mode_ == Mode::Rows) {
        if (waitingRows_ < batchEntries_ && waitingBytes_ < budget_ / 8 && !spilled_.isUsed()) return;
        flushRows();
        if (rowsUntilRetry_ == 0) mode_ = Mode::LookUp;
        return;
    }

    const size_t groups = table_.size();
    const size_t limit = mode_ == Mode::LookUp ? groupLimit_ : batchEntries_ - (batchEntries_ / 4);
    // To stop in the middle of a dictionary would be to meet its codes again as new.
    if (groups < limit || (groups < limit + batchEntries_ && folder_.knowsDictionariesOf(keys))) return;

    if (mode_ == Mode::LookUp) {
        if (isWorthGrowing()) {
            groupLimit_ *= 2;
            return;
        }
        if (lookUpsInTable_ < kLookUpsToContinue * groups) mode_ = Mode::Fold;
        // Each failed attempt puts the next further off.
        rowsUntilRetry_ = (4 * rowsSeen_) + (16 * rowsInTable_);
    } else if (rowsUntilRetry_ == 0) {
        mode_ = Mode::LookUp;
    }
    const double rowsPerGroup = static_cast<double>(rowsInTable_) / static_cast<double>(groups);
    if (mode_ == Mode::Fold && rowsPerGroup < rowsToPayForState(columns)) mode_ = Mode::Rows;
    flushTable();
}

void Collector::holdRows(const Columns& keys, const Columns& columns, size_t rows) {
    countRows(rows);
    if (writer_ && !hasSetAside()) return writer_->addRows(keys, columns, rows);
    waitingKeys_.append({packer_.pack(keys, rows), rows * shape_.words});
    packer_.keepTexts(std::span(waitingKeys_).last(rows * shape_.words), texts_);
    for (size_t i = 0; i < readColumns_.size(); ++i) {
        waitingColumns_[i].push_back(columns[readColumns_[i]]);
        waitingBytes_ += flatByteSize(*waitingColumns_[i].back());
    }
    waitingRows_ += rows;
}

size_t Collector::pin() {
    spillable_.pin();
    return heldBytes();
}

void Collector::spill() {
    const MemoryMeter::Scope metering(meter_);
    writeBatches();
    flush();
    writer_.value().flush();
    table_ = GroupTable(shape_, functions_);
    batchEntries_ = entriesInBatch(threads_);
    groupLimit_ = batchEntries_ / 2;
    texts_ = {};
    waitingKeys_ = {};
    bytesWhenEmpty_ = bytesBeforeTable_ = meter_.bytes();
}

void Collector::writeBatches() {
    if (!writer_) writer_.emplace(spilled_, feeds_);
    for (PartitionedBatch& batch : batches_) writer_->addBatch(std::exchange(batch, {}));
    batches_.clear();
    batchBytes_ = 0;
}

void Collector::flush() {
    flushTable();
    flushRows();
}

void Collector::flushTable() {
    const size_t groups = table_.size();
    if (groups == 0) return;
    PartitionedBatch batch;
    PodVector<UInt32> order = batch.sortKeys(shape_, table_.index.keys(), groups);
    batch.states = makeStates(functions_);
    if (smallStates_) {
        resizeStates(batch.states, groups);
        mergeStates(batch.states, table_.states, order, consecutive(groups));
    } else {
        batch.states.swap(table_.states);
        batch.groups = std::move(order);
    }
    table_.clear(mode_ == Mode::LookUp ? groupLimit_ : 0);
    folder_.forget();
    rowsInTable_ = 0;
    lookUpsInTable_ = 0;
    keep(std::move(batch), groups * feeds_.size() * kGuessedStateBytes);
    bytesBeforeTable_ = meter_.bytes();
}

void Collector::flushRows() {
    if (waitingRows_ == 0) return;
    PartitionedBatch batch;
    const PodVector<UInt32> order = batch.sortKeys(shape_, waitingKeys_.data(), waitingRows_);
    Columns sorted;
    size_t bytes = 0;
    for (size_t i = 0; i < readColumns_.size(); ++i) {
        sorted.resize(std::max(sorted.size(), readColumns_[i] + 1));
        sorted[readColumns_[i]] = take(concatenate(waitingColumns_[i]), order);
        bytes += sorted[readColumns_[i]]->byteSize();
        waitingColumns_[i].clear();
    }
    batch.arguments.resize(functions_.size());
    for (const Feed& feed : feeds_) batch.arguments[feed.function] = columnsAt(sorted, feed.columns);
    waitingKeys_.clear();
    waitingRows_ = 0;
    waitingBytes_ = 0;
    keep(std::move(batch), bytes);
    bytesBeforeTable_ = meter_.bytes();
}

void Collector::keep(PartitionedBatch batch, size_t otherBytes) {
    batchBytes_ += batch.keys.sizeInBytes() + otherBytes;
    batches_.push_back(std::move(batch));
    if (spilled_.isUsed()) {
        writeBatches();
        texts_ = {};
    }
    if (batchBytes_ + texts_.byteSize() <= budget_) return;
    foldBatches();
    budget_ = std::max(budget_, 2 * (batchBytes_ + texts_.byteSize()));
}

void Collector::foldBatches() {
    std::vector<const PartitionedBatch*> all;
    size_t entriesInFirstPartition = 0;
    for (const PartitionedBatch& batch : batches_) {
        all.push_back(&batch);
        entriesInFirstPartition += batch.starts[1];
    }

    PartitionedBatch folded{.states = makeStates(functions_)};
    TextStore texts;
    GroupTable partition(shape_, functions_);
    for (size_t i = 0; i < kPartitions; ++i) {
        checkCancelled();
        if (spillable_.isAsked()) return;
        partition.gather(all, i);
        const size_t groups = partition.size();
        // The first partition shows whether folding would halve the entries.
        if (i == 0 && 2 * groups > entriesInFirstPartition) return;
        texts.copy(shape_, partition.index.keysFrom(0));
        folded.keys.append(partition.index.keysFrom(0));
        folded.starts[i + 1] = folded.starts[i] + groups;
        resizeStates(folded.states, folded.starts[i + 1]);
        mergeStates(folded.states, partition.states, consecutive(groups), consecutive(groups, folded.starts[i]));
    }
    batchBytes_ = folded.keys.sizeInBytes() + (folded.starts.back() * feeds_.size() * kGuessedStateBytes);
    texts_ = std::move(texts);
    batches_.clear();
    batches_.push_back(std::move(folded));
}

}  // namespace millrace
