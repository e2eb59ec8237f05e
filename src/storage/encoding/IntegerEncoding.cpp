#include <bit>

#include "base/Vectorize.h"
#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"
#include "storage/encoding/BitPacking.h"
#include "storage/encoding/EncodedIntegers.h"
#include "storage/encoding/RowMarks.h"

namespace millrace {
namespace {

/// Shorter sequences are not worth an encoding that nests.
constexpr size_t kFewestNested = 64;
/// Roughly what it takes to store one marked row in a list.
constexpr size_t kBitsPerListedMark = 16;
/// The share of the packed size that an encoding must stay under. Those that decode slower must save more.
constexpr double kMarksWorthIt = 0.8;
constexpr double kDeltasWorthIt = 0.6;
constexpr double kDictionaryWorthIt = 0.6;

/// The encodings that a sequence may still use. Each occurs once on a path, which bounds the nesting.
class Choices {
public:
    static Choices all() { return Choices(~0U); }
    static Choices only(IntegerEncoding encoding) { return Choices(bit(encoding)); }
    static Choices none() { return Choices(0); }

    bool has(IntegerEncoding encoding) const { return (bits_ & bit(encoding)) != 0; }
    Choices without(IntegerEncoding encoding) const { return Choices(bits_ & ~bit(encoding)); }

private:
    explicit Choices(unsigned bits) : bits_(bits) {}
    static unsigned bit(IntegerEncoding encoding) { return 1U << static_cast<unsigned>(encoding); }

    unsigned bits_;
};

/// What one pass over a sequence tells.
struct Survey {
    Packing packing;
    /// Rows that differ from the one before.
    size_t changes = 0;
    /// The value that most rows have, if one does, and the rows that have another.
    UInt64 common = 0;
    size_t exceptions = 0;
};

/// A majority vote among a few rows.
template <class T>
T likelyMajority(std::span<const T> values) {
    constexpr size_t kVoters = 127;
    T candidate = 0;
    size_t lead = 0;
    for (size_t i = 0; i < values.size(); i += (values.size() / kVoters) | 1) {
        if (lead == 0) candidate = values[i];
        lead = values[i] == candidate ? lead + 1 : lead - 1;
    }
    return candidate;
}

Survey survey(const Column& column, bool isSigned) {
    return dispatchWord(column.width(), [&]<class T>() {
        const std::span<const T> values = column.values<T>();
        const T common = likelyMajority(values);
        const auto flip = static_cast<T>(isSigned ? T{1} << ((8 * sizeof(T)) - 1) : 0);
        return vectorized([=] {
            auto low = static_cast<T>(values[0] ^ flip);
            T high = low;
            UInt32 changes = 0;
            UInt32 exceptions = values[0] != common ? 1 : 0;
            for (size_t i = 1; i < values.size(); ++i) {
                low = std::min(low, static_cast<T>(values[i] ^ flip));
                high = std::max(high, static_cast<T>(values[i] ^ flip));
                changes += values[i] != values[i - 1] ? 1 : 0;
                exceptions += values[i] != common ? 1 : 0;
            }
            const auto bits = static_cast<unsigned>(std::bit_width(static_cast<T>(high - low)));
            return Survey{.packing = {.width = sizeof(T), .bits = bits, .base = static_cast<T>(low ^ flip)},
                          .changes = changes,
                          .common = common,
                          .exceptions = exceptions};
        });
    });
}

/// Chooses an encoding for one sequence and writes it. The methods return what encodeIntegers does, or null if they
/// decline and have written nothing.
class Encoder {
public:
    Encoder(ColumnPtr column, bool isSigned, Choices choices, PodVector<char>& head)
        : column_(std::move(column)), rows_(column_->size()), isSigned_(isSigned), choices_(choices), head_(head) {}

    ColumnPtr encode() {
        if (rows_ == 0) return writePlain();
        survey_ = survey(*column_, isSigned_);
        if (survey_.packing.bits == 0) return writeConstant();
        if (rows_ >= kFewestNested) {
            if (ColumnPtr values = tryMarks()) return values;
            if (ColumnPtr values = tryDeltas()) return values;
            if (ColumnPtr values = tryDictionary()) return values;
        }
        // Plain values are read with no copy, which is worth an eighth of their size.
        return survey_.packing.bytesFor(rows_) * 8 <= rows_ * column_->width() * 7 ? writePacked() : writePlain();
    }

private:
    ColumnPtr nest(ColumnPtr column, bool isSigned, Choices choices) {
        return Encoder(std::move(column), isSigned, choices, head_).encode();
    }

    ByteWriter start(IntegerEncoding encoding) {
        ByteWriter out(head_);
        out.write(encoding);
        out.writeVarint(rows_);
        return out;
    }

    char* addArray(size_t bytes) {
        head_.resize(divideRoundingUp(head_.size(), kArrayAlignment) * kArrayAlignment, 0);
        return head_.extend(bytes);
    }

    bool saves(size_t bits, double share) const {
        return static_cast<double>(bits) <= share * static_cast<double>(rows_ * survey_.packing.bits);
    }

    ColumnPtr writePlain() {
        start(IntegerEncoding::Plain);
        std::copy_n(column_->chars(), rows_ * column_->width(), addArray(rows_ * column_->width()));
        return column_;
    }

    ColumnPtr writeConstant() {
        start(IntegerEncoding::Constant).writeVarint(survey_.packing.base);
        return slice(column_, 0, 1);
    }

    ColumnPtr writePacked() {
        ByteWriter out = start(IntegerEncoding::Packed);
        out.write(static_cast<UInt8>(survey_.packing.bits));
        out.writeVarint(survey_.packing.base);
        packBits(survey_.packing, column_->chars(), rows_, addArray(survey_.packing.bytesFor(rows_)));
        return column_;
    }

    ColumnPtr tryMarks() {
        const size_t runs = choices_.has(IntegerEncoding::Runs) ? survey_.changes : rows_;
        const size_t exceptions = choices_.has(IntegerEncoding::Sparse) ? survey_.exceptions : rows_;
        const size_t marks = std::min(runs, exceptions);
        const size_t markBits = std::min(rows_, marks * kBitsPerListedMark);
        if (!saves(markBits + (marks * survey_.packing.bits), kMarksWorthIt)) return nullptr;

        const IntegerEncoding encoding = runs < exceptions ? IntegerEncoding::Runs : IntegerEncoding::Sparse;
        PodVector<UInt8> isMarked(rows_);
        const UInt32 first = flagMarks(encoding, isMarked.data());
        PodVector<UInt32> marked = positionsOf(isMarked);
        PodVector<UInt32> entryRows(1, first);
        entryRows.append(marked);

        start(encoding).write<UInt8>(markBits < rows_ ? 1 : 0);
        if (markBits < rows_) {
            nest(Column::fixed(std::move(marked)), false, Choices::only(IntegerEncoding::Deltas));
        } else {
            const size_t wordCount = divideRoundingUp(rows_, RowMarks::kWordRows);
            auto* words = reinterpret_cast<UInt64*>(addArray(wordCount * sizeof(UInt64)));
            std::fill_n(words, wordCount, 0);
            for (const UInt32 row : marked)
                words[row / RowMarks::kWordRows] |= UInt64{1} << (row % RowMarks::kWordRows);
        }
        return nest(take(column_, entryRows), isSigned_, choices_.without(encoding));
    }

    /// Returns a row that has entry 0.
    UInt32 flagMarks(IntegerEncoding encoding, UInt8* isMarked) const {
        return dispatchWord(column_->width(), [&]<class T>() -> UInt32 {
            const std::span<const T> values = column_->values<T>();
            if (encoding == IntegerEncoding::Runs) {
                isMarked[0] = 0;
                std::transform(values.begin() + 1, values.end(), values.begin(), isMarked + 1, std::not_equal_to<>());
                return 0;
            }
            const auto common = static_cast<T>(survey_.common);
            std::ranges::transform(values, isMarked, [=](T value) { return value != common; });
            return std::ranges::find(values, common) - values.begin();
        });
    }

    ColumnPtr tryDeltas() {
        constexpr unsigned kFewestBits = 4;
        if (!choices_.has(IntegerEncoding::Deltas) || survey_.packing.bits < kFewestBits) return nullptr;
        const auto pays = [&](const Column& steps) {
            return saves(rows_ * (survey(steps, true).packing.bits + 1), kDeltasWorthIt);
        };
        // The first steps need no more bits than all of them do, and rule out most sequences.
        if (!pays(*stepsOf(kFewestNested))) return nullptr;
        const ColumnPtr steps = stepsOf(rows_);
        if (!pays(*steps)) return nullptr;

        PodVector<UInt32> anchors;
        for (size_t row = 0; row < rows_; row += kDeltaStride) anchors.push_back(row);
        start(IntegerEncoding::Deltas);
        nest(take(column_, anchors), isSigned_, Choices::none());
        nest(steps, true, choices_.without(IntegerEncoding::Deltas).without(IntegerEncoding::Dictionary));
        return column_;
    }

    /// The last step leads nowhere, and repeats the one before it.
    ColumnPtr stepsOf(size_t count) const {
        return dispatchWord(column_->width(), [&]<class T>() {
            const T* values = column_->values<T>().data();
            PodVector<T> steps(count);
            std::transform(values + 1, values + count, values, steps.data(), std::minus<T>());
            steps[count - 1] = steps[count - 2];
            return Column::fixed(std::move(steps));
        });
    }

    ColumnPtr tryDictionary() {
        constexpr unsigned kFewestBits = 8;
        constexpr size_t kProbeRows = 2048;
        if (!choices_.has(IntegerEncoding::Dictionary) || survey_.packing.bits < kFewestBits) return nullptr;
        KeyTable distinct({DataType::integer(false, column_->width())});
        PodVector<UInt32> codes;
        codes.reserve(rows_);
        while (codes.size() < rows_) {
            const size_t count = std::min(kProbeRows, rows_ - codes.size());
            codes.append(distinct.insert({slice(column_, codes.size(), count)}, count));
            const size_t bits =
                (rows_ * std::bit_width(distinct.size() - 1)) + (distinct.size() * survey_.packing.bits);
            const bool hardlyRepeats = distinct.size() * 16 > codes.size() * 15;
            if (hardlyRepeats || !saves(bits, kDictionaryWorthIt)) return nullptr;
        }
        start(IntegerEncoding::Dictionary);
        ColumnPtr values = nest(distinct.allKeys().front(), isSigned_, Choices::none());
        nest(Column::fixed(std::move(codes)), false, Choices::none());
        return values;
    }

    ColumnPtr column_;
    size_t rows_;
    bool isSigned_;
    Choices choices_;
    PodVector<char>& head_;
    Survey survey_;
};

}  // namespace

ColumnPtr encodeIntegers(const ColumnPtr& column, bool isSigned, PodVector<char>& head) {
    return Encoder(column, isSigned, Choices::all(), head).encode();
}

ColumnPtr withFewerRepeats(const ColumnPtr& column, bool isSigned) {
    constexpr size_t kRowsPerValue = 4;
    constexpr unsigned kMostBits = 14;
    if (column->size() < kFewestNested) return column;
    const Packing range = survey(*column, isSigned).packing;
    if (range.bits > kMostBits || column->size() < (kRowsPerValue << range.bits)) return column;
    return dispatchWord(range.width, [&]<class T>() {
        const auto base = static_cast<T>(range.base);
        PodVector<UInt8> occurs(size_t{1} << range.bits, 0);
        for (UInt8* flags = occurs.data(); const T value : column->values<T>()) flags[static_cast<T>(value - base)] = 1;
        PodVector<T> values;
        for (const UInt32 offset : positionsOf(occurs)) values.push_back(base + offset);
        return Column::fixed(std::move(values));
    });
}

}  // namespace millrace
