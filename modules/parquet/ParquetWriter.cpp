#include "ChunkWriter.h"
#include "Codecs.h"
#include "base/Error.h"
#include "base/ThreadPool.h"
#include "columns/ColumnOperations.h"
#include "formats/FormatRegistry.h"

namespace millrace::pq {
namespace {

constexpr std::string_view kMagic = "PAR1";

ChunkOptions optionsOf(const Settings& settings) {
    ChunkOptions options{.pages = {.codec = codecNamed(settings.text("output_format_parquet_compression_method")),
                                   .hasChecksums = settings.flag("output_format_parquet_write_checksums")},
                         .pageBytes = std::max<size_t>(settings.number("output_format_parquet_data_page_size"), 1),
                         .dictionaryBytes = settings.number("output_format_parquet_max_dictionary_size")};
    if (settings.isChanged("output_format_compression_level")) {
        options.pages.level = std::min<size_t>(settings.number("output_format_compression_level"), 22);
    }
    if (settings.flag("output_format_parquet_write_bloom_filter")) {
        options.bloomBitsPerValue =
            std::fmin(std::fmax(settings.real("output_format_parquet_bloom_filter_bits_per_value"), 1), 1000);
    }
    return options;
}

/// Gathers chunks until there is work for all threads, and holds a row group's compressed pages until it is whole.
class ParquetWriter final : public FormatWriter {
public:
    ParquetWriter(ByteSinkPtr sink, const Header& header, const Settings& settings)
        : out_(std::move(sink)),
          schema_(header, settings),
          options_(optionsOf(settings)),
          hasPageIndexes_(settings.flag("output_format_parquet_write_page_index")),
          groupRows_(std::max<size_t>(settings.number("output_format_parquet_row_group_size"), 1)),
          groupBytes_(std::min<size_t>(settings.number("output_format_parquet_row_group_size_bytes"), kLargestGroup)),
          threads_(settings.number("max_threads")),
          roundBytes_(std::clamp<size_t>(threads_, 4, 32) * kRoundBytesPerThread),
          dictionaries_(header.size()) {
        // It stays in the buffer until there is more.
        out_.write(kMagic);
    }

    void write(const Chunk& chunk) override {
        for (size_t begin = 0; begin < chunk.rows();) {
            const size_t count = std::min(chunk.rows() - begin, groupRows_ - rowsInGroup_);
            gather(slice(chunk.columns(), begin, count));
            rowsInGroup_ += count;
            begin += count;
            if (rowsInGroup_ == groupRows_ || gatheredBytes_ >= roundBytes_) encodeRound(groupRows_);
        }
    }

    void finish() override {
        if (rowsInGroup_ != 0) encodeRound(rowsInGroup_);
        // The format has all indexes of one kind together.
        writeIndexes(&PageIndex::statistics, &ColumnChunk::columnIndex);
        writeIndexes(&PageIndex::offsets, &ColumnChunk::offsetIndex);
        const UInt32 length = out_.write(serializeFileMetadata(schema_.elements, written_)).size;
        out_.write({reinterpret_cast<const char*>(&length), sizeof(length)});
        out_.write(kMagic);
        out_.finish();
    }

private:
    static constexpr size_t kRoundBytesPerThread = 4 << 20;
    static constexpr size_t kLargestGroup = 128 << 20;
    /// That Bloom filters are made large enough for.
    static constexpr size_t kMostRounds = 32;

    void gather(Columns columns) {
        for (size_t i = 0; i < columns.size(); ++i) {
            const Column* dictionary = columns[i]->isFlat() ? nullptr : columns[i]->dictionary().get();
            const bool isHeld = dictionary != nullptr && std::exchange(dictionaries_[i], dictionary) == dictionary;
            gatheredBytes_ += isHeld ? columns[i]->size() * sizeof(UInt32) : columns[i]->byteSize();
        }
        gathered_.push_back(std::move(columns));
    }

    /// Ends the row group if it has `mostRows`, or enough bytes.
    void encodeRound(size_t mostRows) {
        while (chunks_.size() < schema_.leaves.size()) chunks_.emplace_back(schema_.leaves[chunks_.size()], options_);
        std::vector<std::pair<size_t, size_t>> newPages(chunks_.size());
        parallelFor(chunks_.size(), threads_, [&](size_t leaf) {
            for (const Columns& columns : gathered_) chunks_[leaf].add(columns[schema_.leaves[leaf].column]);
            newPages[leaf] = chunks_[leaf].endRound(std::min(mostRows, rowsInGroup_ * kMostRounds));
        });
        gathered_.clear();
        gatheredBytes_ = 0;

        std::vector<std::pair<size_t, size_t>> tasks;
        for (size_t leaf = 0; leaf < chunks_.size(); ++leaf) {
            for (size_t page = newPages[leaf].first; page < newPages[leaf].second; ++page)
                tasks.emplace_back(leaf, page);
        }
        parallelFor(tasks.size(), threads_,
                    [&](size_t task) { chunks_[tasks[task].first].encode(tasks[task].second); });

        size_t bytes = 0;
        for (const ChunkWriter& chunk : chunks_) bytes += chunk.compressedSize();
        if (rowsInGroup_ == mostRows || bytes >= groupBytes_) writeRowGroup();
    }

    void writeRowGroup() {
        parallelFor(chunks_.size(), threads_, [&](size_t leaf) { chunks_[leaf].seal(); });
        WrittenRowGroup& group = written_.emplace_back(std::exchange(rowsInGroup_, 0));
        for (ChunkWriter& chunk : chunks_) group.chunks.push_back(chunk.writePages(out_));
        for (size_t leaf = 0; leaf < chunks_.size(); ++leaf) {
            group.chunks[leaf].bloomFilter = chunks_[leaf].writeBloomFilter(out_);
            if (hasPageIndexes_) indexes_.push_back(chunks_[leaf].index());
        }
        chunks_.clear();
    }

    void writeIndexes(std::string PageIndex::* kind, Extent ColumnChunk::* extent) {
        const size_t leaves = schema_.leaves.size();
        for (size_t i = 0; i < indexes_.size(); ++i) {
            const std::string& bytes = indexes_[i].*kind;
            if (!bytes.empty()) written_[i / leaves].chunks[i % leaves].*extent = out_.write(bytes);
        }
    }

    FileOutput out_;
    OutputSchema schema_;
    ChunkOptions options_;
    bool hasPageIndexes_;
    size_t groupRows_;
    size_t groupBytes_;
    size_t threads_;
    size_t roundBytes_;

    std::vector<Columns> gathered_;
    size_t gatheredBytes_ = 0;
    /// The last of each column, which many chunks may share and is counted once.
    std::vector<const Column*> dictionaries_;

    std::deque<ChunkWriter> chunks_;
    size_t rowsInGroup_ = 0;
    std::vector<WrittenRowGroup> written_;
    /// For each chunk of those.
    std::vector<PageIndex> indexes_;
};

std::unique_ptr<FormatWriter> makeWriter(ByteSinkPtr sink, const Header& header, const Settings& settings,
                                         bool /*appending*/) {
    return std::make_unique<ParquetWriter>(std::move(sink), header, settings);
}

}  // namespace

extern "C" const FormatDefinition kParquetOutput{.write = makeWriter};

}  // namespace millrace::pq
