#include "processors/sort/TopN.h"

#include "base/Vectorize.h"
#include "columns/Accumulator.h"
#include "columns/ColumnOperations.h"
#include "columns/FlatSize.h"
#include "pipeline/BasicTransforms.h"
#include "processors/sort/SortPermutation.h"

namespace millrace {

TopN::TopN(Header header, SortDescription description, size_t limit, BoundListener listener,
           std::shared_ptr<KeyRanges> ranges)
    : header_(std::move(header)),
      description_(std::move(description)),
      firstKey_{description_.front()},
      limit_(limit),
      ranges_(std::move(ranges)),
      listener_(std::move(listener)) {}

SinkPtr TopN::makeSink() {
    Stream& stream = streams_.emplace_back(ranges_->addStream());
    return millrace::makeSink(
        "TopNTransform", header_,
        [self = shared_from_this(), &stream](const Chunk& chunk) { self->add(stream, chunk); },
        [this, &stream] {
            if (stream.size.rows > limit_) tighten(stream);
            handOn(stream);
            stream.output.flush();
        });
}

void TopN::add(Stream& stream, const Chunk& chunk) {
    const Columns keys = keysOf(header_, chunk.columns(), description_);
    PodVector<UInt32> rows = contenders(stream, keys, chunk.rows());
    if (rows.size() > 2 * limit_) {
        PodVector<UInt32> best = sortPermutation(SortColumns(description_, take(keys, rows), rows.size()), limit_);
        for (UInt32& row : best) row = rows[row];
        rows = std::move(best);
    }
    if (rows.empty()) return;
    Chunk taken(select(chunk.columns(), rows), rows.size());
    stream.size = stream.size + BlockSize{.rows = taken.rows(), .bytes = flatByteSize(taken)};
    if (stream.size.weight() > pieceBytes(streams_.size())) {
        stream.kept.push_back(std::move(taken));
        return handOn(stream);
    }
    stream.kept.emplace_back(flatten(taken.columns()), taken.rows());
    if (stream.size.rows >= (stream.bound ? 2 * limit_ : limit_)) tighten(stream);
}

PodVector<UInt32> TopN::contenders(const Stream& stream, const Columns& keys, size_t rows) const {
    if (!stream.bound) return consecutive(rows);

    // Most rows lose by the start of the first key, which for a small dictionary is worked out once for each value.
    const ColumnPtr& first = keys.front();
    const bool byCodes = first->isCoded() && first->dictionary()->size() < rows;
    const ColumnPtr& values = byCodes ? first->dictionary() : first;
    const PodVector<UInt64> prefixes = SortColumns(firstKey_, {values}, values->size()).prefixes();
    PodVector<UInt8> flags(prefixes.size());
    vectorized([words = std::span(prefixes), out = flags.data(), bound = stream.firstKeyPrefix] {
        for (size_t i = 0; i < words.size(); ++i) out[i] = words[i] <= bound ? 1 : 0;
    });
    ColumnPtr mayWin = Column::fixed(std::move(flags));
    if (byCodes) mayWin = take(mayWin, first->codes());
    PodVector<UInt32> positions = positionsOf(mayWin->values<UInt8>());
    if (positions.empty()) return positions;

    const SortColumns whole(description_, take(keys, positions), positions.size());
    size_t winners = 0;
    for (size_t i = 0; i < whole.rows(); ++i) {
        if (whole.compare(i, *stream.bound, 0) < 0) positions[winners++] = positions[i];
    }
    positions.resize(winners);
    return positions;
}

void TopN::tighten(Stream& stream) {
    const Chunk all = concatenateChunks(std::exchange(stream.kept, {}));
    const SortColumns keys(description_, keysOf(header_, all.columns(), description_), all.rows());
    Chunk best(take(all.columns(), sortPermutation(keys, limit_)), limit_);
    const Columns last = slice(keysOf(header_, best.columns(), description_), limit_ - 1, 1);
    stream.size = BlockSize::of(best);
    stream.kept.push_back(std::move(best));
    stream.bound.emplace(description_, last, 1);
    SortColumns firstKey(firstKey_, last, 1);
    stream.firstKeyPrefix = firstKey.prefixes()[0];

    const std::scoped_lock lock(mutex_);
    if (listener_ && (!announced_ || firstKey.compare(0, *announced_, 0) < 0)) {
        listener_(last.front());
        announced_ = std::move(firstKey);
    }
}

void TopN::handOn(Stream& stream) {
    for (Chunk& chunk : stream.kept) stream.output.add(std::exchange(chunk, {}));
    stream.kept.clear();
    stream.size = {};
}

}  // namespace millrace
