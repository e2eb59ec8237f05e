// An input is a byte that chooses a table, and then the file of one of its parts. In place of each checksum the file
// has a mark, which is replaced with the right one, so that a change gets past them.

#include "Harness.h"
#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"
#include "interpreter/ExecuteQuery.h"
#include "sql/Statement.h"
#include "storage/merge_tree/part/PartWriter.h"

namespace millrace::fuzz {
namespace {

/// Ends an Extent, which says what it covers.
constexpr std::string_view kExtentMark = "<extent>";
/// Follows the size of a frame. Two 16-bit numbers complete it: the frame's offset and size.
constexpr std::string_view kFrameMark = "<fr>";

struct Sample {
    /// The first column is the key.
    std::string_view columns;
    /// Of `number`, chosen so that between them they take every encoding.
    std::string_view values;
    size_t rows;
    size_t blockRows;
};

constexpr auto kSamples = std::to_array<Sample>({
    {"k UInt32, a Int64, b UInt8", "intDiv(number, 700), if(number % 501 = 0, number, 7), 3", 8000, 8192},
    {"k UInt64, a Int16", "number * 3 + intDiv(number, 999), intDiv(number, 90) % 2", 5000, 8192},
    {"k UInt8, a UInt64, b UInt16, INDEX i a TYPE bloom_filter", "number, intHash64(number % 3), number * 7 % 4", 200,
     512},
    {"k Date, a Nullable(Float64), b Float32", "number, if(number % 3 = 0, NULL, number / 4), sqrt(number)", 12, 8},
    {"k String, a Nullable(String)", "toString(intDiv(number, 2000)), if(number % 999 = 0, NULL, 'x')", 5000, 8192},
    {"k Int8, a String, b FixedString(3), c Int128", "number, repeat('ab', number), 'abc', number % 2", 20, 16},
    {"k Int8, a String", "number, repeat(toString(number), 30000)", 4, 8},
    {"k Int8, a Array(Array(UInt8)), b Map(String, Nullable(Date))", "number, [range(number % 3)], map('a', NULL)", 70,
     128},
});

/// A table of each sample, with no parts.
struct Tables {
    Tables() {
        Session session(instance);
        for (const Sample& sample : kSamples) {
            const std::string name = fmt::format("t{}", layouts.size());
            const std::string text =
                fmt::format("CREATE TABLE {} ({}) ENGINE = MergeTree PARTITION BY toString(k) = '' ORDER BY k", name,
                            sample.columns);
            const auto statement = parseStatement(text);
            executeQuery(*statement, text, session).finish();
            const CatalogEntry entry = instance.catalog.get("default", name);
            layouts.push_back(std::make_shared<TableLayout>(EngineArguments{
                .definition = *entry.definition, .schema = entry.table->schema(), .bind = instance.bindDefinition}));
        }
    }

    Instance instance{{}, FileSystem::local(), false};
    std::shared_ptr<DataDirectory> directory = std::make_shared<DataDirectory>(FileSystem::local());
    std::vector<TableLayoutPtr> layouts;
};

const Tables& tables() {
    static const Tables* const kTables = new Tables;
    return *kTables;
}

template <class T>
T numberAt(std::string_view file, size_t at) {
    return ByteReader(file.substr(at)).read<T>();
}

std::optional<UInt64> checksumOfRange(std::string_view file, size_t offset, size_t size) {
    if (offset > file.size() || size > file.size() - offset) return std::nullopt;
    return checksumOf(file.substr(offset, size));
}

/// What belongs at a place, if that is the end of an Extent.
std::optional<UInt64> checksumOfExtent(std::string_view file, size_t at) {
    constexpr size_t kBefore = offsetof(Extent, checksum);
    if (at < kBefore) return std::nullopt;
    const auto extent = numberAt<Extent>(file, at - kBefore);
    return checksumOfRange(file, extent.offset, extent.bytes);
}

/// Each checksum covers earlier bytes, so one pass gets those right that cover others.
void seal(std::span<char> bytes) {
    const std::string_view file(bytes);
    for (size_t at = file.find('<'); at < file.size() && file.size() - at >= sizeof(UInt64);
         at = file.find('<', at + 1)) {
        std::optional<UInt64> checksum;
        if (file.substr(at).starts_with(kExtentMark)) checksum = checksumOfExtent(file, at);
        if (file.substr(at).starts_with(kFrameMark)) {
            const auto [offset, size] = numberAt<std::array<UInt16, 2>>(file, at + kFrameMark.size());
            checksum = checksumOfRange(file, offset, size);
        }
        if (checksum) std::memcpy(&bytes[at], &*checksum, sizeof(UInt64));
    }
}

/// The reverse, for a file whose checksums are right.
std::string unsealed(std::string_view file) {
    std::string marked(file);
    std::set<size_t> starts{0};
    for (size_t at = 0; at + sizeof(UInt64) <= file.size(); ++at) {
        if (checksumOfExtent(file, at) != numberAt<UInt64>(file, at)) continue;
        marked.replace(at, sizeof(UInt64), kExtentMark);
        const auto extent = numberAt<Extent>(file, at - offsetof(Extent, checksum));
        starts.insert(extent.offset + extent.bytes);
    }
    // A block's frames follow each other from where the piece before it ends. A size is a varint of one or two bytes.
    for (size_t at = 2; at + sizeof(UInt64) <= file.size(); ++at) {
        const size_t offset = *std::prev(starts.upper_bound(at));
        const size_t last = numberAt<UInt8>(file, at - 1);
        for (const size_t size : {last, (last * 128) + (numberAt<UInt8>(file, at - 2) % 128)}) {
            if (checksumOfRange(file, offset, size) != numberAt<UInt64>(file, at)) continue;
            PodVector<char> mark(kFrameMark);
            ByteWriter(mark).write(std::array{static_cast<UInt16>(offset), static_cast<UInt16>(size)});
            marked.replace(at, sizeof(UInt64), std::string_view(mark));
            starts.insert(offset + size);
        }
    }
    return marked;
}

FileRecord writePart(const Sample& sample, const TableLayoutPtr& layout) {
    std::vector<std::string> types;
    for (const Field& column : layout->columns) types.push_back(column.type.name());
    const Block block = blockOf(fmt::format("SELECT untuple(CAST(({}) AS Tuple({}))) FROM numbers({})", sample.values,
                                            fmt::join(types, ", "), sample.rows));
    // It is told to expect little, so it writes to memory.
    PartWriter writer(layout, tables().directory, {defaultColumn(TypeId::UInt8, 1)}, 1, 1, sample.blockRows);
    for (size_t begin = 0; begin < sample.rows; begin += sample.blockRows) {
        const size_t rows = std::min(sample.blockRows, sample.rows - begin);
        const Columns columns = slice(block.chunk.columns(), begin, rows);
        writer.addRows({columns.front()}, rows);
        for (size_t i = 0; i < columns.size(); ++i) writer.addBlock(i, begin / sample.blockRows, columns[i]);
    }
    return writer.finish()->record();
}

/// In each of the ways that a scan may: a few rows, most rows, all rows, and by the flags of entries.
void readBlock(const EncodedColumn& block, const DataType& type, size_t rows) {
    const auto read = [&](const RowSelection& selection) {
        inspect(block.decode(selection), type, selection.count);
        if (block.entryCount() != 0) block.spread(PodVector<UInt8>(block.entryCount(), 1), selection);
    };
    read(RowSelection::range(rows - 1, 1));
    for (const size_t step : {97, 5}) {
        PodVector<UInt32> positions;
        for (size_t row = rows / 3; row < rows; row += step) positions.push_back(row);
        read(RowSelection::of(positions));
    }
    read(RowSelection::range(0, rows));
    if (block.entryCount() != 0) inspect(block.entries(), type, block.entryCount());
}

void run(std::string_view input) {
    if (input.size() < 2) return;
    const TableLayoutPtr& layout = tables().layouts[static_cast<UInt8>(input.front()) % kSamples.size()];
    PodVector<char> bytes(input.substr(1));
    seal(bytes);
    FileRecord record{.bytes = bytes.size(), .contents = std::move(bytes)};
    const PartPtr part = Part::of(std::make_shared<PartFile>(std::move(record), layout, tables().directory), layout);
    const PartSummary& summary = part->summary();
    allowingErrors([&] { part->keyAt(divideRoundingUp(summary.rows, summary.granuleRows())); });
    for (size_t position = 0; position < layout->columns.size(); ++position) {
        const PartColumn& column = part->column(position);
        column.sketch().estimate();
        for (size_t block = 0; block < summary.blockCount(); ++block) {
            column.range(block);
            part->bloomFilter(position, block);
            readBlock(*column.blockOnce(block), layout->columns[position].type, summary.rowsInBlock(block));
        }
    }
}

Inputs seeds(const std::filesystem::path& /*tests*/) {
    Inputs inputs;
    for (size_t i = 0; i < kSamples.size(); ++i) {
        const FileRecord record = writePart(kSamples[i], tables().layouts[i]);
        std::string file = unsealed(record.contents.view());
        // Every input is read as the file whose id is 0.
        const auto trailer = numberAt<PartTrailer>(file, file.size() - sizeof(PartTrailer));
        file.replace(trailer.footer.offset + offsetof(PartSummary, id), sizeof(record.id), sizeof(record.id), '\0');
        // A seed that a checksum stops would test nothing, so an error here is not passed over.
        run(inputs.emplace_back(static_cast<char>(i) + file));
    }
    return inputs;
}

}  // namespace

const Target kPart{"part", seeds, run};

}  // namespace millrace::fuzz
