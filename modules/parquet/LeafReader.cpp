#include "LeafReader.h"

#include <bit>
#include <numeric>

#include "Bytes.h"
#include "PlainValues.h"
#include "base/Vectorize.h"
#include "columns/ColumnOperations.h"

namespace millrace::pq {
namespace {

/// Leaves `levels` empty if `mayOmit` and all of them are `greatest`.
void decodeLevels(std::string_view bytes, UInt8 greatest, size_t count, bool mayOmit, PodVector<UInt8>& levels) {
    levels.clear();
    if (greatest == 0) return;
    RunDecoder runs(bytes, std::bit_width(greatest));
    const size_t leading = runs.skipRepeatsOf(greatest, count);
    if (leading == count && mayOmit) return;
    levels.resize(leading, greatest);
    PodVector<UInt32> block(1024);
    while (levels.size() < count) {
        const size_t step = std::min(block.size(), count - levels.size());
        runs.read(block.data(), step);
        std::copy_n(block.data(), step, levels.extend(step));
    }
    if (count != 0 && std::ranges::max(levels) > greatest) failDamaged("a level is too high");
}

/// A Nullable column in which only the last row is NULL.
ColumnPtr endingInNull(ColumnBuilder& values) {
    PodVector<UInt8> nulls(values.size() + 1, 0);
    nulls.back() = 1;
    values.appendDefaults();
    return Column::nullable(values.finish(), std::move(nulls));
}

}  // namespace

LeafReader::LeafReader(const Leaf& leaf, PageStream pages)
    : leaf_(leaf), pages_(std::move(pages)), values_(leaf.type) {}

LeafBatch LeafReader::read(size_t rows) {
    LeafBatch batch;
    advance(rows, &batch);
    batch.column = finishValues(batch.definitions);
    return batch;
}

void LeafReader::skipTo(size_t row, std::span<const PageLocation> pages) {
    const auto after = std::ranges::upper_bound(pages, row, {}, &PageLocation::firstRow);
    if (after != pages.begin() && after[-1].firstRow > row_ && pages_.jumpTo(after[-1].extent.offset)) {
        row_ = after[-1].firstRow;
        position_ = page_.count;
    }
    advance(row - row_, nullptr);
}

void LeafReader::advance(size_t rows, LeafBatch* batch) {
    row_ += rows;
    const bool repeated = leaf_.maxRepetition != 0;
    size_t entries = 0;
    // A row of a list may go on in the next page, so only that page shows where it ends.
    while (rows != 0 || (repeated && (position_ == page_.count || repetitions_[position_] != 0))) {
        if (position_ == page_.count) {
            size_t none = 0;
            if (loadPage(batch != nullptr || repeated ? none : rows)) continue;
            if (rows != 0) failDamaged("a column has fewer rows than its row group");
            return;
        }
        const size_t end = findEnd(rows);
        const size_t values = definitions_.empty()
                                  ? end - position_
                                  : std::count(&definitions_[position_], &definitions_[end], leaf_.valueLevel);
        if (batch != nullptr) {
            keepLevels(end, entries, *batch);
            readValues(values);
        } else {
            skipValues(values);
        }
        entries += end - position_;
        position_ = end;
    }
}

size_t LeafReader::findEnd(size_t& rows) const {
    if (repetitions_.empty()) {
        const size_t step = std::min(rows, page_.count - position_);
        rows -= step;
        return position_ + step;
    }
    size_t end = position_;
    for (; end < page_.count && (rows != 0 || repetitions_[end] != 0); ++end) rows -= repetitions_[end] == 0 ? 1 : 0;
    return end;
}

bool LeafReader::loadPage(size_t& unwanted) {
    std::optional<Page> page = pages_.next(unwanted);
    for (; page && page->kind == Page::Kind::Dictionary; page = pages_.next(unwanted)) loadDictionary(*page);
    if (!page) return false;
    page_ = *page;
    position_ = 0;
    decodeLevels(page_.repetitions, leaf_.maxRepetition, page_.count, false, repetitions_);
    decodeLevels(page_.definitions, leaf_.valueLevel, page_.count, leaf_.maxRepetition == 0, definitions_);
    if (page_.kind == Page::Kind::Codes) {
        if (!dictionary_) failDamaged("a page has codes but no dictionary");
        runs_ = page_.values.empty() ? RunDecoder()
                                     : RunDecoder(page_.values.substr(1), static_cast<UInt8>(page_.values.front()));
    }
    return true;
}

void LeafReader::loadDictionary(Page page) {
    if (dictionary_ || page.count > page.values.size()) failDamaged("a dictionary is out of place or cut short");
    ColumnBuilder entries(leaf_.type);
    entries.reserve(page.count + 1);
    if (leaf_.type.isString()) entries.bytes().reserve(page.values.size());
    readPlain(leaf_, page.values, page.count, entries);
    dictionarySize_ = page.count;
    dictionary_ = leaf_.isNullable() ? endingInNull(entries) : entries.finish();
}

void LeafReader::keepLevels(size_t end, size_t earlier, LeafBatch& batch) const {
    const size_t count = end - position_;
    if (!repetitions_.empty()) batch.repetitions.append({&repetitions_[position_], count});
    if (!definitions_.empty()) {
        batch.definitions.resize(earlier, leaf_.valueLevel);
        batch.definitions.append({&definitions_[position_], count});
    } else if (!batch.definitions.empty()) {
        batch.definitions.resize(earlier + count, leaf_.valueLevel);
    }
}

void LeafReader::readValues(size_t count) {
    if (count == 0) return;
    if (page_.kind == Page::Kind::Plain) {
        decodeCodes();
        values_.reserve(values_.size() + count);
        if (leaf_.type.isString()) {
            const size_t share = page_.values.size() * count / (page_.count - position_);
            values_.bytes().reserve(values_.bytes().size() + share + (share / 8));
        }
        readPlain(leaf_, page_.values, count, values_);
        return;
    }
    UInt32* codes = codes_.extend(count);
    runs_.read(codes, count);
    const UInt32 greatest = vectorized([codes, count] {
        UInt32 result = 0;
        for (size_t i = 0; i < count; ++i) result = std::max(result, codes[i]);
        return result;
    });
    if (greatest >= dictionarySize_) failDamaged("a code lies outside its dictionary");
}

void LeafReader::skipValues(size_t count) {
    if (page_.kind == Page::Kind::Plain) {
        skipPlain(leaf_, page_.values, count);
    } else {
        runs_.skip(count);
    }
}

void LeafReader::decodeCodes() {
    if (codes_.empty()) return;
    values_.append(leaf_.isNullable() ? *dictionary_->inner() : *dictionary_, codes_);
    codes_.clear();
}

void LeafReader::spreadCodes(std::span<const UInt8> definitions, UInt32 missing) {
    PodVector<UInt32> spread(definitions.size());
    codes_.push_back(missing);
    const UInt32* next = codes_.data();
    UInt32* out = spread.data();
    const UInt8 valueLevel = leaf_.valueLevel;
    const UInt8 slotLevel = leaf_.slotLevel;
    for (const UInt8 level : definitions) {
        const UInt32 code = *next;
        *out = level == valueLevel ? code : missing;
        next += level == valueLevel ? 1 : 0;
        out += level >= slotLevel ? 1 : 0;
    }
    spread.resize(out - spread.data());
    codes_ = std::move(spread);
}

ColumnPtr LeafReader::finishValues(std::span<const UInt8> definitions) {
    const bool mayHaveNulls = leaf_.isNullable() && !definitions.empty();
    if (dictionary_ && values_.size() == 0) {
        if (mayHaveNulls) spreadCodes(definitions, dictionarySize_);
        return Column::coded(std::exchange(codes_, {}), dictionary_);
    }
    decodeCodes();
    if (!mayHaveNulls) return leaf_.isNullable() ? addNullable(values_.finish()) : values_.finish();
    codes_.resize(values_.size());
    std::iota(codes_.begin(), codes_.end(), 0);
    spreadCodes(definitions, values_.size());
    return take(endingInNull(values_), std::exchange(codes_, {}));
}

}  // namespace millrace::pq
