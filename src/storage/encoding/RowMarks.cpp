#include "storage/encoding/RowMarks.h"

#include <array>

#include "base/Highway.h"
#include "storage/encoding/BitPacking.h"

// Highway follows its configuration.
#include <hwy/highway.h>

namespace millrace {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Gaps = RowMarks::Gaps;

constexpr size_t kVectorBytes = 16;
constexpr UInt8 kNoByte = 0x80;

template <class T>
constexpr size_t kStepRows = std::min<size_t>(8, kVectorBytes / sizeof(T));

/// For each pattern of marks on a few rows, the shuffle that takes a vector of entries to those rows. With runs the
/// vector starts at the first row's entry, and otherwise at the next entry that no earlier row has.
template <class T, Gaps kGaps>
constexpr auto kShuffles = [] {
    std::array<std::array<UInt8, kVectorBytes>, size_t{1} << kStepRows<T>> shuffles{};
    for (unsigned marks = 0; marks < shuffles.size(); ++marks) {
        for (unsigned row = 0; row < kStepRows<T>; ++row) {
            const unsigned earlier = (kGaps == Gaps::Repeat ? marks >> 1 : marks) & ((1U << row) - 1);
            const bool isGap = kGaps == Gaps::FirstEntry && ((marks >> row) & 1) == 0;
            for (size_t byte = 0; byte < sizeof(T); ++byte) {
                shuffles[marks][(row * sizeof(T)) + byte] =
                    isGap ? kNoByte : (std::popcount(earlier) * sizeof(T)) + byte;
            }
        }
    }
    return shuffles;
}();

template <class T, Gaps kGaps>
void expandWords(std::span<const UInt64> words, const T* entry, T firstEntry, T* out) {
    const hn::Full128<T> lanes;
    const hn::Full128<UInt8> bytes;
    const auto filler = hn::BitCast(bytes, hn::Set(lanes, firstEntry));
    for (UInt64 word : words) {
        if (word == 0) {
            std::fill_n(out, RowMarks::kWordRows, kGaps == Gaps::Repeat ? *entry : firstEntry);
            out += RowMarks::kWordRows;
            continue;
        }
#pragma unroll 8
        for (size_t step = 0; step < RowMarks::kWordRows / kStepRows<T>; ++step) {
            const size_t marks = word & ((UInt64{1} << kStepRows<T>)-1);
            const auto shuffle = hn::LoadU(bytes, kShuffles<T, kGaps>[marks].data());
            const auto source = hn::BitCast(bytes, hn::LoadU(lanes, entry + (kGaps == Gaps::Repeat ? marks & 1 : 1)));
            auto values = hn::TableLookupBytesOr0(source, shuffle);
            if constexpr (kGaps == Gaps::FirstEntry) {
                values = hn::Or(values, hn::IfThenElseZero(hn::Eq(shuffle, hn::Set(bytes, kNoByte)), filler));
            }
            hn::StoreN(hn::BitCast(lanes, values), lanes, out, kStepRows<T>);
            entry += std::popcount(marks);
            out += kStepRows<T>;
            word >>= kStepRows<T>;
        }
    }
}

}  // namespace

RowMarks::RowMarks(Buffer words, Gaps gaps) : words_(std::move(words)), gaps_(gaps) {
    UInt32* rank = ranks_.extend(words_.as<UInt64>().size());
    UInt32 marks = 0;
    for (const UInt64 word : words_.as<UInt64>()) {
        *rank++ = marks;
        marks += std::popcount(word);
    }
}

void RowMarks::expand(size_t begin, size_t count, size_t width, const char* entries, UInt64 firstEntry,
                      char* out) const {
    const auto words = words_.as<UInt64>().subspan(begin / kWordRows, divideRoundingUp(count, kWordRows));
    dispatchWord(width, [&]<class T>() {
        const auto kernel = gaps_ == Gaps::Repeat ? expandWords<T, Gaps::Repeat> : expandWords<T, Gaps::FirstEntry>;
        kernel(words, reinterpret_cast<const T*>(entries), static_cast<T>(firstEntry), reinterpret_cast<T*>(out));
    });
}

}  // namespace millrace
