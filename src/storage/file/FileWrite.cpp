#include "storage/file/FileWrite.h"

#include <mutex>
#include <random>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "columns/hash/KeyTable.h"
#include "columns/text/ValueWriter.h"
#include "formats/Appending.h"
#include "formats/ContentType.h"
#include "formats/FormatPipes.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "storage/Transaction.h"
#include "storage/file/PartitionPaths.h"
#include "storage/outside/Async.h"

namespace millrace {
namespace {

constexpr size_t kMaxPartitions = 10'000;

/// Keeps a writer's finish() from giving the object its name.
class HeldBackSink final : public ByteSink {
public:
    explicit HeldBackSink(ByteSinkPtr sink) : sink_(std::move(sink)) {}

    void write(std::string_view bytes) override { sink_->write(bytes); }

private:
    ByteSinkPtr sink_;
};

/// `data.1.csv.gz` for `data.csv.gz`.
std::string numbered(const std::string& name, size_t number) {
    const size_t dot = std::min(name.find('.', name.rfind('/') + 1), name.size());
    return fmt::format("{}.{}{}", name.substr(0, dot), number, name.substr(dot));
}

/// The objects that one statement writes. They get their names, or their new rows, when all of them are complete.
class FileWrite final : public Change {
public:
    explicit FileWrite(FileTarget target) : target_(std::move(target)), store_(*target_.location.store) {}

    /// The writer of the object of this name, which is begun on first use.
    const std::shared_ptr<FormatWriter>& writerOf(const std::string& name, const Header& columns) {
        Output& output = outputs_[name];
        if (!output.writer) output = begin(name, columns);
        return output.writer;
    }

    void prepare() override {
        for (const Output& output : outputs_ | std::views::values) output.writer->finish();
        for (const auto& [name, output] : outputs_) {
            static std::mutex filling;
            const auto turn = output.fillsEmpty ? std::unique_lock(filling) : std::unique_lock<std::mutex>();
            if (output.fillsEmpty && store_.find(name).value_or(StoredObject()).size.value_or(0) != 0)
                fail(ErrorCode::FILE_ALREADY_EXISTS, "{} was written by someone else in the meantime", name);
            output.object->finish();
        }
    }
    void publish() override {}

    const FileTarget& target() const { return target_; }

private:
    struct Output {
        ByteSinkPtr object;
        std::shared_ptr<FormatWriter> writer;
        /// It takes the place of an empty file, which must still be empty then.
        bool fillsEmpty = false;
    };

    bool isOn(std::string_view setting) const { return !setting.empty() && target_.settings.flag(setting); }

    Output begin(std::string name, const Header& columns) const {
        const FormatDefinition& format = *target_.format;
        const Compression compression = chooseCompression(target_.compression, store_.pathOf(name));
        const bool replaces = isOn(store_.traits.replaceSetting);
        std::optional<StoredObject> existing = replaces ? std::nullopt : store_.find(name);
        const bool hasRows = existing && (!store_.traits.canAppend || existing->size.value_or(0) != 0);
        const bool appends = hasRows && store_.traits.canAppend && format.appendable && allowsAppending(compression);

        IfFileExists ifExists = replaces || existing ? IfFileExists::Replace : IfFileExists::Refuse;
        std::string_view joint;
        if (appends) {
            const auto open = [&] { return store_.open(*existing, ObjectStore::Access::Random); };
            joint = jointForRows(open(), compression, format);
            requireSameLayout(open(), compression, format, columns, target_.settings);
            ifExists = IfFileExists::Append;
        } else if (hasRows) {
            name = unusedName(name);
            ifExists = IfFileExists::Refuse;
        }
        const ByteSinkPtr object = store_.create(name, ifExists, {contentTypeOf(format.name), compression});
        const auto level =
            static_cast<int>(std::min<UInt64>(target_.settings.number("output_format_compression_level"), 99));
        const ByteSinkPtr sink = compressed(std::make_shared<HeldBackSink>(object), compression, level);
        if (!joint.empty()) sink->write(joint);
        return {.object = object,
                .writer = format.write(sink, columns, target_.settings, appends),
                .fillsEmpty = existing && !hasRows};
    }

    std::string unusedName(const std::string& taken) const {
        const ObjectStore::Traits& traits = store_.traits;
        const ErrorCode code = traits.canAppend ? ErrorCode::CANNOT_APPEND_TO_FILE : ErrorCode::BAD_ARGUMENTS;
        // A table reads its placeholder as `*`, which also matches a number that follows it.
        const bool isFound = numbered(target_.location.name, 1).contains(fmt::format("{}.1", kPartitionPlaceholder));
        if (target_.isReadBack && !isFound) {
            fail(code,
                 "{} exists, and rows cannot be added to it. Set {} = 1 to replace it. The table would not read a file "
                 "beside it, so {} holds only for INSERT INTO FUNCTION",
                 store_.pathOf(taken), traits.replaceSetting, traits.newNameSetting);
        }
        if (!isOn(traits.newNameSetting)) {
            fail(code,
                 "{} exists, and rows cannot be added to it. Set {} = 1 to replace it, or {} = 1 to write beside it",
                 store_.pathOf(taken), traits.replaceSetting, traits.newNameSetting);
        }
        size_t number = 1;
        while (store_.find(numbered(taken, number))) ++number;
        return numbered(taken, number);
    }

    FileTarget target_;
    const ObjectStore& store_;
    std::map<std::string, Output> outputs_;
};

/// Deals the rows of chunks out to the writers of their partitions.
class Partitioner {
public:
    explicit Partitioner(std::shared_ptr<FileWrite> write)
        : write_(std::move(write)),
          target_(write_->target()),
          evaluator_(target_.columns, target_.partitioning.keys),
          partitions_(target_.partitioning.keys | std::views::transform(&Expr::type) | std::ranges::to<DataTypes>()) {
        for (size_t position = 0; position < target_.columns.size(); ++position) {
            if (std::ranges::contains(target_.partitioning.folders, target_.columns[position].name)) continue;
            positions_.push_back(position);
            stored_.push_back(target_.columns[position]);
        }
    }

    void write(const Chunk& chunk) {
        const Columns keys = evaluator_.evaluate(chunk.columns(), chunk.rows());
        const Rows ids = partitions_.insert(keys, chunk.rows());
        if (partitions_.size() > kMaxPartitions)
            fail(ErrorCode::TOO_MANY_PARTS, "One INSERT writes to at most {} partitions", kMaxPartitions);
        for (const UInt32 row : partitions_.newRows())
            partitionsById_.push_back({.writer = write_->writerOf(nameFor(keys, row), stored_).get()});

        Columns columns;
        for (const size_t position : positions_) columns.push_back(chunk[position]);
        for (size_t row = 0; row < ids.size(); ++row) partitionsById_[ids[row]].rows.push_back(row);
        for (auto& [writer, rows] : partitionsById_) {
            if (!rows.empty()) writer->write(Chunk(take(columns, rows), rows.size()));
            rows.clear();
        }
    }

private:
    struct Partition {
        FormatWriter* writer = nullptr;
        /// Of the chunk at hand.
        PodVector<UInt32> rows;
    };

    std::string textOf(const Columns& keys, size_t key, size_t row) const {
        const DataType& type = target_.partitioning.keys[key]->type;
        PodVector<char> text;
        ValueWriter(type, TextStyle::Raw).write(*keys[key], row, text);
        const bool isNull = valueAt(*keys[key], row, type).isNull();
        return target_.location.store->spell(
            escapePartitionValue(isNull ? std::nullopt : std::optional(std::string_view(text))));
    }

    std::string nameFor(const Columns& keys, size_t row) const {
        const std::vector<std::string>& folders = target_.partitioning.folders;
        std::string name = target_.location.name;
        if (folders.empty()) {
            std::string text = textOf(keys, 0, row);
            // Otherwise the rest of the path could become absolute, hidden, or a step up.
            if (text.empty() && !name.contains(fmt::format("={}", kPartitionPlaceholder))) text = "__EMPTY__";
            return absl::StrReplaceAll(name, {{kPartitionPlaceholder, text}});
        }
        if (!name.empty() && !name.ends_with('/')) name += '/';
        for (size_t key = 0; key < folders.size(); ++key)
            name += fmt::format("{}={}/", escapePartitionValue(folders[key]), textOf(keys, key, row));
        return name + fileName_;
    }

    std::shared_ptr<FileWrite> write_;
    const FileTarget& target_;
    Evaluator evaluator_;
    KeyTable partitions_;
    std::vector<Partition> partitionsById_;
    Header stored_;
    std::vector<size_t> positions_;
    /// In each folder. Those of later statements sort later.
    std::string fileName_ =
        fmt::format("{}-{:08x}{}", std::chrono::system_clock::now().time_since_epoch().count(), std::random_device()(),
                    folderedExtension(*target_.format, target_.compression));
};

}  // namespace

SinkFactory writeFiles(FileTarget target, QueryPipelineBuilder& rows, Transaction& transaction) {
    const auto [store, name] = target.location;
    const bool isPartitioned = !target.partitioning.keys.empty();
    if (!isPartitioned && name.contains(kPartitionPlaceholder))
        fail(ErrorCode::BAD_ARGUMENTS, "A path with {} needs a PARTITION BY", kPartitionPlaceholder);
    if (store->isPattern(absl::StrReplaceAll(name, {{kPartitionPlaceholder, "0"}})))
        fail(ErrorCode::DATABASE_ACCESS_DENIED, "The path {} has globs, so it is read-only", store->pathOf(name));
    target.format = &outputFormat(target.format->name);

    const auto write = std::make_shared<FileWrite>(std::move(target));
    transaction.add(write);
    std::function<void(Chunk)> consume;
    if (isPartitioned) {
        consume = [partitioner = std::make_shared<Partitioner>(write)](const Chunk& chunk) {
            partitioner->write(chunk);
        };
    } else {
        const std::shared_ptr<FormatWriter>& writer = write->writerOf(name, write->target().columns);
        if (!store->traits.isRemote) return writeStreams(rows, writer);
        consume = [writer](const Chunk& chunk) { writer->write(chunk); };
    }
    const std::string sinkName = fmt::format("{}Sink", store->traits.engine);
    if (store->traits.isRemote) return writeAsync(rows, sinkName, consume);
    rows.resize(1);
    return [sinkName, consume](const Header& header) { return makeSink(sinkName, header, consume); };
}

std::string folderedExtension(const FormatDefinition& format, std::string_view compression) {
    const Compression chosen = chooseCompression(compression, {});
    return fmt::format(".{}{}{}", absl::AsciiStrToLower(format.name), chosen == Compression::None ? "" : ".",
                       chosen == Compression::None ? "" : contentCoding(chosen));
}

}  // namespace millrace
