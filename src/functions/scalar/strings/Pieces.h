#pragma once

#include "functions/scalar/strings/Text.h"

namespace millrace {

/// Builds an Array(String) column out of parts of padded texts.
class Pieces {
public:
    /// With `keepsRest`, the last piece that a row's limit allows runs to the end of its text.
    explicit Pieces(size_t rows, bool keepsRest = false) : keepsRest_(keepsRest) { rowEnds_.reserve(rows + 1); }

    static DataType type() { return DataType::array(TypeId::String); }

    /// The row takes no more than `limit` pieces, if that is positive.
    void limitRow(std::string_view text, Int64 limit) {
        room_ = limit > 0 ? limit : kNoLimit;
        textEnd_ = text.end();
    }

    [[gnu::always_inline]] void add(const char* begin, const char* end) {
        if (room_ == 0) return;
        if (--room_ == 0 && keepsRest_) end = textEnd_;
        copyPadded<kShortText>({begin, end}, chars_.extend(end - begin));
        pieceEnds_.push_back(chars_.size());
    }
    void add(std::string_view piece) { add(piece.begin(), piece.end()); }
    void endRow() { rowEnds_.push_back(pieceEnds_.size() - 1); }

    /// Of all the pieces so far.
    size_t byteSize() const { return chars_.size(); }

    ColumnPtr finish() {
        return Column::array(std::move(rowEnds_), Column::strings(std::move(pieceEnds_), std::move(chars_)));
    }

private:
    static constexpr Int64 kNoLimit = -1;

    PodVector<UInt64> rowEnds_{1, 0};
    PodVector<UInt64> pieceEnds_{1, 0};
    Text chars_{0};
    Int64 room_ = kNoLimit;
    const char* textEnd_ = nullptr;
    bool keepsRest_;
};

}  // namespace millrace
