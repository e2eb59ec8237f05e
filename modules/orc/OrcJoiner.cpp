#include "OrcJoiner.h"

#include <google/protobuf/unknown_field_set.h>

#include "OrcLibrary.h"

namespace millrace {
namespace {

using Message = google::protobuf::UnknownFieldSet;

// The numbers of fields in orc_proto.proto.
enum FileTail : UInt8 { kPostScript = 1, kFooter = 2 };
enum PostScript : UInt8 { kFooterLength = 1, kMetadataLength = 5 };
enum Footer : UInt8 { kContentLength = 2, kStripes = 3, kRows = 6, kStatistics = 7 };
enum ColumnStatistics : UInt8 { kValues = 1, kHasNull = 10 };

constexpr std::string_view kMagic = "ORC";

void parse(std::string_view bytes, Message& message) {
    requireIntact(message.ParseFromString(bytes), "liborc wrote a bad footer");
}

std::string serialized(const Message& message) {
    std::string bytes;
    requireIntact(message.SerializeToString(&bytes), "the footer is too large");
    return bytes;
}

void addPart(Message& message, int number, const Message& part) {
    // The overload that moves a string is a template, whose symbol differs between compilers.
    message.AddLengthDelimited(number, std::string_view(serialized(part)));
}

std::string_view partOf(const Message& tail, int number) {
    int index = 0;
    while (tail.field(index).number() != number) ++index;
    return tail.field(index).length_delimited();
}

/// The bytes as blocks that compression left as they were, each after three bytes with its length and that flag.
std::string asOriginalBlocks(std::string_view bytes, size_t blockSize) {
    std::string blocks;
    for (size_t begin = 0; begin < bytes.size(); begin += blockSize) {
        const std::string_view block = bytes.substr(begin, blockSize);
        const UInt32 header = (block.size() * 2) + 1;
        blocks.append(reinterpret_cast<const char*>(&header), 3).append(block);
    }
    return blocks;
}

}  // namespace

void OrcJoiner::write(std::string_view bytes) {
    sink_->write(bytes);
    position_ += bytes.size();
}

void OrcJoiner::add(PodVector<char> file) {
    const std::string_view bytes(file);
    const auto reader = openReader(bufferSource(std::move(file), "the output"));
    const size_t statisticsEnd = bytes.size() - 1 - reader->getFilePostscriptLength() - reader->getFileFooterLength();
    const size_t stripesEnd = statisticsEnd - reader->getStripeStatisticsLength();
    if (files_++ == 0) {
        write(kMagic);
        firstEnding_ = bytes.substr(stripesEnd);
        firstTail_ = reader->getSerializedFileTail();
        blockSize_ = reader->getCompression() == orc::CompressionKind_NONE ? 0 : reader->getCompressionSize();
    }
    for (size_t i = 0; i < reader->getNumberOfStripes(); ++i) {
        const auto stripe = reader->getStripe(i);
        stripes_.push_back({position_ + stripe->getOffset() - kMagic.size(), stripe->getIndexLength(),
                            stripe->getDataLength(), stripe->getFooterLength(), stripe->getNumberOfRows()});
    }
    write(bytes.substr(kMagic.size(), stripesEnd - kMagic.size()));
    // Messages that are laid end to end are one message with all their repeated fields, and so it is with blocks.
    stripeStatistics_ += bytes.substr(stripesEnd, statisticsEnd - stripesEnd);
    rows_ += reader->getNumberOfRows();
    const auto statistics = reader->getStatistics();
    columns_.resize(statistics->getNumberOfColumns());
    for (UInt32 column = 0; column < columns_.size(); ++column) {
        columns_[column].values += statistics->getColumnStatistics(column)->getNumberOfValues();
        columns_[column].hasNull |= statistics->getColumnStatistics(column)->hasNull();
    }
}

std::string OrcJoiner::joinedFooter(std::string_view firstFooter) const {
    Message footer;
    parse(firstFooter, footer);
    for (const int number : {kContentLength, kStripes, kRows, kStatistics}) footer.DeleteByNumber(number);
    footer.AddVarint(kContentLength, position_ - kMagic.size());
    footer.AddVarint(kRows, rows_);
    for (const auto& fields : stripes_) {
        Message stripe;
        for (const UInt64 value : fields) stripe.AddVarint(stripe.field_count() + 1, value);
        addPart(footer, kStripes, stripe);
    }
    for (const Counts& counts : columns_) {
        Message statistics;
        statistics.AddVarint(kValues, counts.values);
        statistics.AddVarint(kHasNull, counts.hasNull ? 1 : 0);
        addPart(footer, kStatistics, statistics);
    }
    return blockSize_ == 0 ? serialized(footer) : asOriginalBlocks(serialized(footer), blockSize_);
}

void OrcJoiner::finish() {
    if (files_ == 1) {
        write(firstEnding_);
    } else {
        Message tail;
        parse(firstTail_, tail);
        const std::string footer = joinedFooter(partOf(tail, kFooter));
        // Readers look for the magic at the postscript's end, so the new lengths go first.
        Message postscript;
        postscript.AddVarint(kFooterLength, footer.size());
        postscript.AddVarint(kMetadataLength, stripeStatistics_.size());
        Message others;
        parse(partOf(tail, kPostScript), others);
        for (const int number : {kFooterLength, kMetadataLength}) others.DeleteByNumber(number);
        const std::string ending = serialized(postscript) + serialized(others);
        write(stripeStatistics_ + footer + ending + static_cast<char>(ending.size()));
    }
    sink_->finish();
}

}  // namespace millrace
