#pragma once

#include <array>

#include "columns/Column.h"

namespace millrace {

class ByteReader;

/// Estimates how many distinct values a column has, to within a few percent: a HyperLogLog.
class DistinctSketch {
public:
    void add(const ColumnPtr& values);
    void merge(const DistinctSketch& other);
    double estimate() const;

    void write(PodVector<char>& bytes) const;
    /// `in` reads `bytes`.
    static DistinctSketch read(ByteReader& in, const Buffer& bytes);

private:
    static constexpr unsigned kIndexBits = 10;

    std::array<UInt8, size_t{1} << kIndexBits> ranks_{};
};

}  // namespace millrace
