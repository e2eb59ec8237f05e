#include "processors/window/Pages.h"

#include "base/Cancellation.h"
#include "columns/ColumnOperations.h"
#include "processors/sort/DealtRows.h"

namespace millrace {
namespace {

constexpr size_t kMostPageRows = size_t{1} << 15;
/// The page being computed, and two for each end of a frame.
constexpr size_t kCachedPages = 5;

}  // namespace

Pages::Pages(const Header& header, const Window& window, SpillFile& file, size_t memoryBytes)
    : header_(header), window_(window), file_(file), memoryBytes_(memoryBytes) {
    if (window.orderBy.size() == 1 && isNumber(window.orderBy.front().column.type.physical())) {
        lastNumbers_.emplace(window.orderBy.front().column.type);
    }
}

void Pages::append(const Chunk& rows) {
    if (rows_ + rows.rows() >= kNoRow) {
        fail(ErrorCode::TOO_MANY_ROWS, "A partition of a window must have fewer than {} rows", kNoRow);
    }
    const size_t weight = BlockSize::of(rows).weight();
    const size_t pages =
        std::max(divideRoundingUp(4 * weight, memoryBytes_), divideRoundingUp(rows.rows(), kMostPageRows));
    const size_t pageRows = divideRoundingUp(rows.rows(), pages);
    for (size_t begin = 0; begin < rows.rows(); begin += pageRows) {
        const size_t count = std::min(pageRows, rows.rows() - begin);
        appendPage(Chunk(slice(rows.columns(), begin, count), count));
    }
}

void Pages::appendPage(const Chunk& rows) {
    const SortDescription& order = window_.orderBy;
    const Columns keys = keysOf(header_, rows.columns(), order);
    const auto startGroup = [&](size_t position) {
        for (Entry& entry : std::span(entries_).subspan(openGroupPage_)) entry.peersEnd = position;
        openGroupRow_ = position;
        openGroupPage_ = entries_.size();
        ++groups_;
    };
    if (rows_ == 0 || SortColumns(order, lastKeys_, 1).compare(0, SortColumns(order, slice(keys, 0, 1), 1), 0) != 0) {
        startGroup(rows_);
    }
    const Entry entry{
        .stored = file_.write(rows), .firstRow = rows_, .firstGroup = groups_ - 1, .peersBegin = openGroupRow_};
    for (const UInt32 row : groupStarts(rows)) startGroup(rows_ + row);
    entries_.push_back(entry);
    rows_ += rows.rows();
    lastKeys_ = take(keys, {{static_cast<UInt32>(rows.rows() - 1)}});
    if (lastNumbers_) lastNumbers_->append(*lastKeys_.front());
}

PodVector<UInt32> Pages::groupStarts(const Chunk& rows) const {
    PodVector<UInt8> starts(rows.rows(), 0);
    SortColumns(window_.orderBy, keysOf(header_, rows.columns(), window_.orderBy), rows.rows()).markChanges(starts);
    return positionsOf(starts);
}

size_t Pages::pageOf(size_t position) const {
    return std::ranges::upper_bound(entries_, position, {}, &Entry::firstRow) - entries_.begin() - 1;
}

std::shared_ptr<Pages::Page> Pages::read(size_t page) {
    const auto cached = std::ranges::find(cache_, page, &decltype(cache_)::value_type::first);
    if (cached != cache_.end()) {
        std::rotate(cache_.begin(), cached, cached + 1);
        return cache_.front().second;
    }
    checkCancelled();
    if (cache_.size() == kCachedPages) cache_.pop_back();
    const Entry& entry = entries_[page];
    auto loaded = std::make_shared<Page>(Chunk(flatten(file_.read(entry.stored).takeColumns()), entry.stored.rows));
    loaded->peers.push_back(entry.peersBegin);
    for (const UInt32 row : groupStarts(loaded->rows)) loaded->peers.push_back(entry.firstRow + row);
    loaded->peers.push_back(page < openGroupPage_ ? entry.peersEnd : rows_);
    cache_.emplace_front(page, loaded);
    return loaded;
}

size_t Pages::startOfGroup(Int64 group) {
    if (group <= 0) return 0;
    const auto wanted = static_cast<size_t>(group);
    if (wanted >= groups_) return rows_;
    const size_t page = std::ranges::upper_bound(entries_, wanted, {}, &Entry::firstGroup) - entries_.begin() - 1;
    return wanted == firstGroup(page) ? entries_[page].peersBegin : read(page)->peers[wanted - firstGroup(page)];
}

void Pages::locate(const RangeKeys& keys, Int64 shift, bool isEnd, UInt32* out) {
    const SortKey& key = window_.orderBy.front();
    if (!directory_) directory_.emplace(*lastNumbers_.value().finish(), key);
    for (size_t row = 0; row < keys.size();) {
        const size_t index = directory_->search(keys.shifted(row, shift), isEnd);
        if (index == size()) {
            std::fill(out + row, out + keys.size(), rows_);
            return;
        }
        const std::shared_ptr<Page> page = read(index);
        if (!page->rangeKeys) page->rangeKeys.emplace(*page->rows[positionOf(header_, key.column.id)], key);
        const RangeKeys& among = *page->rangeKeys;
        for (size_t found = 0; row < keys.size(); ++row) {
            found = among.advance(found, among.size(), keys.shifted(row, shift), isEnd);
            if (found == among.size()) break;
            out[row] = firstRow(index) + found;
        }
    }
}

}  // namespace millrace
