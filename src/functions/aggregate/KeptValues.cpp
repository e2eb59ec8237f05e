#include "functions/aggregate/KeptValues.h"

#include "base/Touch.h"

namespace millrace {

void KeptValues::resize(size_t groups) {
    if (groups > places_.size()) places_.resize(groups, Place{});
}

void KeptValues::reset() {
    places_.clear();
    borrowers_.clear();
    pieces_.clear();
    rowsInPieces_ = 0;
}

void KeptValues::approach(Rows groups) const {
    for (const UInt32 group : groups) touch(&places_[group]);
}

void KeptValues::commit() {
    constexpr size_t kFewRows = 64;
    if (borrowers_.empty()) return;
    Columns replaced;
    if (rowsInPieces_ + borrowers_.size() > (2 * places_.size()) + kFewRows) {
        borrowers_.clear();
        for (UInt32 group = 0; group < places_.size(); ++group) {
            if (has(group)) borrowers_.push_back(group);
        }
        replaced.swap(pieces_);
        rowsInPieces_ = 0;
    }
    copyIntoPiece(borrowers_);
    borrowers_.clear();
}

void KeptValues::copyIntoPiece(Rows groups) {
    const Column* piece = pieces_.emplace_back(values(groups)).get();
    rowsInPieces_ += groups.size();
    for (UInt32 row = 0; row < groups.size(); ++row) places_[groups[row]] = {.column = piece, .row = row};
}

ColumnPtr KeptValues::values(Rows groups) const {
    ColumnBuilder out(type_);
    out.reserve(groups.size());
    if (out.layout() == Column::Layout::String) {
        appendStrings(groups, out);
        return out.finish();
    }
    PodVector<UInt32> rows;
    for (size_t i = 0; i < groups.size();) {
        const Column* source = places_[groups[i]].column;
        rows.clear();
        for (; i < groups.size() && places_[groups[i]].column == source; ++i) rows.push_back(places_[groups[i]].row);
        if (source) {
            out.append(*source, rows);
        } else {
            out.appendDefaults(rows.size());
        }
    }
    return out.finish();
}

void KeptValues::appendStrings(Rows groups, ColumnBuilder& out) const {
    constexpr size_t kBatch = 128;
    PodVector<std::string_view> strings(groups.size());
    size_t bytes = 0;
    for (size_t i = 0; i < groups.size(); ++i) {
        const Place place = places_[groups[i]];
        strings[i] = place.column ? place.column->bytesAt(place.row) : "";
        bytes += strings[i].size();
    }
    out.bytes().reserve(bytes);
    for (size_t first = 0; first < strings.size(); first += kBatch) {
        const auto batch = std::span(strings).subspan(first, std::min(kBatch, strings.size() - first));
        for (const std::string_view text : batch) {
            touch(text.data());
            touch(text.data() + text.size());
        }
        for (const std::string_view text : batch) out.pushString(text);
    }
}

void KeptValues::serialize(UInt32 group, ByteWriter& out) const {
    out.write<UInt8>(has(group) ? 1 : 0);
    if (has(group)) out.writeValue(at(group).column, at(group).row);
}

ColumnPtr KeptValues::read(ByteReader& in) const {
    if (in.read<UInt8>() == 0) return nullptr;
    ColumnBuilder value(type_);
    in.readValue(value);
    return value.finish();
}

}  // namespace millrace
