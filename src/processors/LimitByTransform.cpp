#include "processors/LimitByTransform.h"

#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"
#include "pipeline/Transform.h"

namespace millrace {
namespace {

class LimitByTransform final : public SimpleTransform {
public:
    LimitByTransform(const Header& header, const Header& keys, size_t limit, size_t offset)
        : SimpleTransform(header, header), table_(typesOf(keys)), limit_(limit), offset_(offset) {
        for (const Field& key : keys) keys_.push_back(positionOf(header, key.id));
    }
    std::string name() const override { return "LimitByTransform"; }

private:
    void transform(Chunk& chunk) override {
        Columns keys;
        for (const size_t position : keys_) keys.push_back(chunk[position]);
        const Rows groups = table_.insert(keys, chunk.rows());
        counts_.resize(table_.size(), 0);

        PodVector<UInt32> kept;
        for (size_t row = 0; row < groups.size(); ++row) {
            UInt64& count = counts_[groups[row]];
            if (count < offset_) {
                ++count;
            } else if (count - offset_ < limit_) {
                ++count;
                kept.push_back(row);
            }
        }
        if (kept.size() != chunk.rows()) chunk = Chunk(select(chunk.takeColumns(), kept), kept.size());
    }

    std::vector<size_t> keys_;
    KeyTable table_;
    PodVector<UInt64> counts_;
    size_t limit_;
    size_t offset_;
};

}  // namespace

ProcessorPtr makeLimitByTransform(const Header& header, const Header& keys, size_t limit, size_t offset) {
    return std::make_unique<LimitByTransform>(header, keys, limit, offset);
}

}  // namespace millrace
