#pragma once

#include "pipeline/Transform.h"

namespace millrace {

/// Gives a row for each element of some arrays of equal length. The output's first columns are the input's, found by
/// id, and the rest are the elements.
class ArrayJoinTransform final : public InflatingTransform {
public:
    /// With `keepsEmpty`, an empty array gives one row of defaults.
    ArrayJoinTransform(const Header& input, const Header& output, Header arrays, bool keepsEmpty, size_t chunkRows);
    std::string name() const override { return "ArrayJoinTransform"; }

private:
    void consume(Chunk chunk) override;
    std::optional<Chunk> generate() override;
    void startSlice();
    void requireEqualLengths() const;
    void fillEmptyArrays();

    Header arrayFields_;
    std::vector<size_t> arrayPositions_;
    std::vector<size_t> repeatedPositions_;
    bool keepsEmpty_;
    size_t chunkRows_;

    Chunk chunk_;
    size_t sliceRows_ = 0;
    size_t slicedRows_ = 0;

    /// Of the slice that is being unrolled.
    Columns repeated_;
    Columns arrays_;
    size_t nextRow_ = 0;
    size_t nextElement_ = 0;
};

}  // namespace millrace
