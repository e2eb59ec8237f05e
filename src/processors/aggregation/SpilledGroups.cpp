#include "processors/aggregation/SpilledGroups.h"

#include "base/MemoryMeter.h"
#include "base/MemoryPressure.h"
#include "columns/BinaryForm.h"
#include "processors/ColumnPositions.h"

namespace millrace {

SpilledGroups::SpilledGroups(const KeyLayout& layout, size_t keyCount, size_t threads)
    : layout_(layout),
      keyCount_(keyCount),
      threads_(threads),
      file_("GROUP BY"),
      partitions_(file_, {positionsFrom(0, keyCount)}) {}

UInt32 SpilledGroups::addForm(Form form) {
    const std::scoped_lock lock(mutex_);
    isUsed_ = true;
    forms_.push_back(std::move(form));
    return forms_.size() - 1;
}

SpilledGroups::Writer::Writer(SpilledGroups& groups, const std::vector<Feed>& feeds)
    : layout_(groups.layout_), writer_(groups.partitions_, 0, groups.threads_) {
    Form rows;
    Form states{.holdsStates = true};
    for (const Feed& feed : feeds) {
        states.feeds.push_back({.function = feed.function, .columns = {groups.keyCount_ + functions_.size()}});
        functions_.push_back(feed.function);
        Feed& stored = rows.feeds.emplace_back(feed);
        for (size_t i = 0; i < feed.columns.size(); ++i) {
            const size_t at = std::ranges::find(arguments_, feed.columns[i], &Argument::column) - arguments_.begin();
            if (at == arguments_.size()) {
                arguments_.push_back({.column = feed.columns[i], .function = feed.function, .position = i});
            }
            stored.columns[i] = groups.keyCount_ + at;
        }
    }
    formOfRows_ = groups.addForm(std::move(rows));
    formOfStates_ = groups.addForm(std::move(states));
}

void SpilledGroups::Writer::addRows(const Columns& keys, const Columns& columns, size_t rows) {
    Columns stored = keys;
    for (const Argument& argument : arguments_) stored.push_back(columns[argument.column]);
    writer_.add(Chunk(std::move(stored), rows), formOfRows_);
}

void SpilledGroups::Writer::addBatch(const PartitionedBatch& batch) {
    const size_t size = batch.starts.back();
    const bool holdsRows = batch.states.empty();
    for (size_t first = 0, count = 0; first < size; first += count) {
        count = std::min(kChunkRows, size - first);
        const PodVector<UInt32> entries = consecutive(count, first);
        Columns values;
        if (holdsRows) {
            for (const Argument& at : arguments_) {
                values.push_back(slice(batch.arguments[at.function].value()[at.position], first, count));
            }
        } else {
            count = serialize(batch, entries, values);
        }
        Columns columns = layout_.unpack(batch.keys.data(), Rows(entries).first(count));
        columns.append_range(values);
        writer_.add(Chunk(std::move(columns), count), holdsRows ? formOfRows_ : formOfStates_);
    }
}

size_t SpilledGroups::Writer::serialize(const PartitionedBatch& batch, Rows entries, Columns& out) const {
    constexpr size_t kMostBytes = 512 << 10;
    std::vector<ColumnBuilder> states;
    for (size_t i = 0; i < functions_.size(); ++i) states.emplace_back(TypeId::String);
    size_t count = 0;
    for (size_t bytes = 0; count < entries.size() && bytes < kMostBytes; ++count) {
        const UInt32 group = batch.groups.empty() ? entries[count] : batch.groups[entries[count]];
        bytes = 0;
        for (size_t i = 0; i < states.size(); ++i) {
            ByteWriter writer(states[i].bytes());
            writer.write(kStateVersion);
            batch.states[functions_[i]]->serialize(group, writer);
            states[i].endString();
            bytes += states[i].bytes().size();
        }
    }
    for (ColumnBuilder& column : states) out.push_back(column.finish());
    return count;
}

bool SpilledGroups::takePartition(GroupTable& table, const AggregateFunctions& functions) {
    // Only loading a partition tells how large its states become.
    bool isLoaded = false;
    const auto partition = partitions_.take(
        [&](const SpilledPartitions::Partition& candidate) {
            return isLoaded = load(candidate.sides.front(), table, functions, pieceBytes(threads_));
        },
        threads_);
    if (partition && !isLoaded) load(partition->sides.front(), table, functions, ~size_t{0});
    return partition.has_value();
}

bool SpilledGroups::load(const SpilledChunks& chunks, GroupTable& table, const AggregateFunctions& functions,
                         size_t mostBytes) const {
    const size_t expected = std::min(table.size(), chunks.rows());
    table = GroupTable(layout_.shape(), functions);
    MemoryMeter meter;
    const MemoryMeter::Scope metering(meter);
    table.clear(expected);

    const std::vector<size_t> keyPositions = positionsFrom(0, keyCount_);
    KeyPacker packer(layout_);
    PodVector<UInt32> ids;
    SpillReader reader(file_, chunks);
    while (const std::optional<Chunk> chunk = reader.next()) {
        const size_t before = table.size();
        ids.resize(chunk->rows());
        table.index.insert(packer.pack(columnsAt(chunk->columns(), keyPositions), ids.size()), ids.size(), ids.data());
        packer.keepTexts(table.index.keysFrom(before), table.texts);
        resizeStates(table.states, table.size());
        const Form& form = forms_[reader.form()];
        for (const auto& [function, columns] : form.feeds) {
            if (form.holdsStates) {
                table.states[function]->mergeStored(*(*chunk)[columns.front()], 0, ids);
            } else {
                table.states[function]->add(aggregateArguments(columnsAt(chunk->columns(), columns)), 0, ids);
            }
        }
        if (table.size() > 1 && meter.bytes() > mostBytes) {
            table = GroupTable(layout_.shape(), functions);
            return false;
        }
    }
    return true;
}

}  // namespace millrace
