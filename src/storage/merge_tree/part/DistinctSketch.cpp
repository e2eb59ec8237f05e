#include "storage/merge_tree/part/DistinctSketch.h"

#include <bit>
#include <cmath>

#include "columns/hash/KeyTable.h"
#include "storage/encoding/EncodedIntegers.h"

namespace millrace {

void DistinctSketch::add(const ColumnPtr& values) {
    for (const UInt64 hash : hashRows({values}, values->size())) {
        const auto rank = static_cast<UInt8>(std::countr_zero(hash | (UInt64{1} << (64 - kIndexBits))) + 1);
        if (UInt8& highest = ranks_[hash >> (64 - kIndexBits)]; highest < rank) highest = rank;
    }
}

void DistinctSketch::merge(const DistinctSketch& other) {
    std::ranges::transform(ranks_, other.ranks_, ranks_.begin(), std::ranges::max);
}

double DistinctSketch::estimate() const {
    constexpr double kBiasCorrection = 0.7205;
    constexpr double kLinearCountingLoad = 2.5;
    const auto buckets = static_cast<double>(ranks_.size());
    double sum = 0;
    for (const UInt8 rank : ranks_) sum += 1 / static_cast<double>(UInt64{1} << rank);
    const double harmonic = kBiasCorrection * buckets * buckets / sum;
    const auto empty = static_cast<double>(std::ranges::count(ranks_, 0));
    return harmonic <= kLinearCountingLoad * buckets && empty > 0 ? buckets * std::log(buckets / empty) : harmonic;
}

void DistinctSketch::write(PodVector<char>& bytes) const {
    encodeIntegers(Column::fixed(PodVector<UInt8>(ranks_)), false, bytes);
}

DistinctSketch DistinctSketch::read(ByteReader& in, const Buffer& bytes) {
    DistinctSketch sketch;
    const Buffer ranks = EncodedIntegers::parseBelow(in, bytes, 1, sketch.ranks_.size(), 64)->allValues();
    std::ranges::copy(ranks.as<UInt8>(), sketch.ranks_.begin());
    return sketch;
}

}  // namespace millrace
