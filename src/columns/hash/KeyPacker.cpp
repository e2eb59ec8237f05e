#include "columns/hash/KeyPacker.h"

#include "columns/BinaryForm.h"
#include "columns/Positions.h"
#include "columns/hash/NullKeys.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

/// Calls `visit` with a width in bytes, as a compile-time constant if an integer has it.
void dispatchBytes(size_t width, auto&& visit) {
    if (!isIntegerWidth(width)) return visit(width);
    dispatchWidth(width, [&]<class T>() { visit(std::integral_constant<size_t, sizeof(T)>{}); });
}

void spread(const char* values, size_t width, size_t rows, char* out, size_t stride) {
    dispatchBytes(width, [=](auto bytes) {
        for (size_t row = 0; row < rows; ++row) std::memcpy(out + (row * stride), values + (row * bytes), bytes);
    });
}

Buffer collect(const char* first, size_t stride, size_t width, Rows ids) {
    PodVector<char> values(ids.size() * width);
    dispatchBytes(width, [=, out = values.data()](auto bytes) {
        for (size_t i = 0; i < ids.size(); ++i) std::memcpy(out + (i * bytes), first + (ids[i] * stride), bytes);
    });
    return values;
}

ColumnPtr serializeRows(const Column& column) {
    ColumnBuilder strings(TypeId::String);
    ByteWriter out(strings.bytes());
    for (size_t row = 0; row < column.size(); ++row) {
        out.writeValue(column, row);
        strings.endString();
    }
    return strings.finish();
}

ColumnPtr deserializeRows(const Column& strings, const DataType& type) {
    ColumnBuilder values(type);
    for (size_t row = 0; row < strings.size(); ++row) {
        ByteReader in(strings.bytesAt(row));
        if (in.atEnd()) {
            values.appendDefaults();
        } else {
            in.readValue(values);
        }
    }
    return values.finish();
}

}  // namespace

KeyLayout::KeyLayout(const DataTypes& types) {
    size_t bytes = 0;
    for (const DataType& type : types) {
        Part part{.type = type, .width = type.width()};
        part.place = part.width != 0 ? std::exchange(bytes, bytes + part.width) : shape_.texts++;
        if (type.isNullable()) part.nullPlace = bytes++;
        parts_.push_back(std::move(part));
    }
    shape_.words = std::max<size_t>(1, divideRoundingUp(bytes, sizeof(UInt64)) + (2 * shape_.texts));
}

Columns KeyLayout::unpack(const UInt64* keys, Rows ids, size_t mostColumns) const {
    const auto* bytes = reinterpret_cast<const char*>(keys);
    const size_t stride = shape_.words * sizeof(UInt64);
    Columns columns;
    for (const Part& part : std::span(parts_).first(std::min(mostColumns, parts_.size()))) {
        ColumnPtr column = part.width != 0
                               ? Column::fixed(collect(bytes + part.place, stride, part.width, ids), part.width)
                               : unpackTexts(part, keys, ids);
        if (part.type.isNullable()) column = Column::nullable(column, collect(bytes + part.nullPlace, stride, 1, ids));
        columns.push_back(std::move(column));
    }
    return columns;
}

ColumnPtr KeyLayout::unpackTexts(const Part& part, const UInt64* keys, Rows ids) const {
    constexpr size_t kLookAhead = 16;
    const UInt64* summaries = keys + shape_.summaryAt(part.place);
    const UInt64* bodies = keys + shape_.bodyAt(part.place);
    const size_t words = shape_.words;

    PodVector<UInt64> offsets(ids.size() + 1);
    offsets[0] = 0;
    for (size_t i = 0; i < ids.size(); ++i) offsets[i + 1] = offsets[i] + PackedText::sizeOf(summaries[ids[i] * words]);
    PodVector<char> chars(offsets.back());
    const auto bytesAt = [&](size_t i) {
        return PackedText::bytesOf(summaries[ids[i] * words], bodies[ids[i] * words]);
    };
    for (size_t i = 0; i < ids.size(); ++i) {
        if (i + kLookAhead < ids.size()) __builtin_prefetch(bytesAt(i + kLookAhead));
        std::memcpy(chars.data() + offsets[i], bytesAt(i), offsets[i + 1] - offsets[i]);
    }
    const ColumnPtr strings = Column::strings(std::move(offsets), std::move(chars));
    return part.type.physical() == Physical::String ? strings : deserializeRows(*strings, part.type.nullable(false));
}

void TextStore::keep(const KeyShape& shape, size_t text, std::span<UInt64> keys, const Buffer& source) {
    constexpr size_t kMostHeldPerByteUsed = 8;
    latest_.resize(shape.texts);
    Latest& latest = latest_[text];
    if (latest.buffer.data() != source.data() || latest.buffer.size() != source.size()) latest = {.buffer = source};
    if (latest.isHeld) return;

    for (size_t at = shape.summaryAt(text); at < keys.size(); at += shape.words) {
        latest.usedBytes += PackedText::isInline(keys[at]) ? 0 : PackedText::sizeOf(keys[at]);
    }
    if (latest.usedBytes == 0) return;
    if (latest.usedBytes * kMostHeldPerByteUsed < source.size()) return copyText(shape, text, keys);
    latest.isHeld = true;
    held_.push_back(source);
    heldBytes_ += source.size();
}

void TextStore::copy(const KeyShape& shape, std::span<UInt64> keys) {
    for (size_t text = 0; text < shape.texts; ++text) copyText(shape, text, keys);
}

void TextStore::copyText(const KeyShape& shape, size_t text, std::span<UInt64> keys) {
    for (size_t at = 0; at < keys.size(); at += shape.words) {
        const UInt64 summary = keys[at + shape.summaryAt(text)];
        if (PackedText::isInline(summary)) continue;
        UInt64& body = keys[at + shape.bodyAt(text)];
        body = std::bit_cast<UInt64>(
            arena_.copy({PackedText::bytesOf(summary, body), PackedText::sizeOf(summary)}).data());
    }
}

KeyPacker::KeyPacker(const KeyLayout& layout) : layout_(layout), sources_(layout.shape().texts) {}

const UInt64* KeyPacker::pack(const Columns& columns, size_t rows) {
    const KeyShape& shape = layout_.shape();
    if (shape.words == 1 && columns.size() == 1 && layout_.parts_[0].width == sizeof(UInt64)) {
        wordColumn_ = flatten(columns[0]);
        return wordColumn_->values<UInt64>().data();
    }

    keys_.clear();
    keys_.resize(rows * shape.words, 0);
    if (rows == 0) return keys_.data();
    for (size_t i = 0; i < columns.size(); ++i) {
        const KeyLayout::Part& part = layout_.parts_[i];
        const bool isString = part.type.physical() == Physical::String;
        ColumnPtr column = isString && columns[i]->isCoded() ? columns[i] : flatten(columns[i]);
        PodVector<UInt8> nulls;
        stripNulls(column, nulls);
        if (part.width != 0) {
            spread(column->chars(), part.width, rows, reinterpret_cast<char*>(keys_.data()) + part.place,
                   shape.words * sizeof(UInt64));
        } else if (column->isCoded()) {
            packTexts(part.place, column->dictionary(), column->codes().data(), rows);
        } else {
            packTexts(part.place, isString ? column : serializeRows(*column), nullptr, rows);
        }
        if (!nulls.empty()) packNulls(part, nulls);
    }
    return keys_.data();
}

void KeyPacker::packTexts(size_t text, const ColumnPtr& strings, const UInt32* codes, size_t rows) {
    constexpr size_t kMostValuesPerRow = 8;
    TextSource& source = sources_[text];
    if (source.strings != strings) {
        source.strings = strings;
        source.isPacked.clear();
    }
    if (codes && source.isPacked.empty() && strings->size() <= rows * kMostValuesPerRow) {
        source.isPacked.resize(strings->size(), 0);
        source.packed.clear();
        source.packed.resize(strings->size());
    }

    const size_t words = layout_.shape().words;
    UInt64* summaries = keys_.data() + layout_.shape().summaryAt(text);
    UInt64* bodies = keys_.data() + layout_.shape().bodyAt(text);
    const auto put = [=](size_t row, PackedText packed) {
        summaries[row * words] = packed.summary;
        bodies[row * words] = packed.body;
    };
    const char* chars = strings->chars();
    const UInt64* offsets = strings->offsets().data();
    const auto packed = [=](size_t at) { return PackedText::of({chars + offsets[at], chars + offsets[at + 1]}); };

    if (!codes) {
        for (size_t row = 0; row < rows; ++row) put(row, packed(row));
        return;
    }
    const auto forEachCode = [=](Rows some, auto visit) {
        constexpr size_t kLookAhead = 12;
        for (size_t i = 0; i < some.size(); ++i) {
            if (i + kLookAhead < some.size()) {
                __builtin_prefetch(chars + offsets[some[i + kLookAhead]]);
                __builtin_prefetch(chars + offsets[some[i + kLookAhead] + 1]);
            }
            visit(i, packed(some[i]));
        }
    };
    if (source.isPacked.empty()) return forEachCode({codes, rows}, put);

    PodVector<UInt32> unseen = positionsWhere(rows, [=, isPacked = source.isPacked.data()](size_t row) {
        return std::exchange(isPacked[codes[row]], 1) == 0;
    });
    for (UInt32& row : unseen) row = codes[row];
    PackedText* cache = source.packed.data();
    forEachCode(unseen, [&](size_t i, PackedText value) { cache[unseen[i]] = value; });
    for (size_t row = 0; row < rows; ++row) put(row, cache[codes[row]]);
}

void KeyPacker::packNulls(const KeyLayout::Part& part, Flags nulls) {
    const KeyShape& shape = layout_.shape();
    const PodVector<UInt32> nullRows = positionsOf(nulls);
    auto* bytes = reinterpret_cast<char*>(keys_.data());
    const size_t stride = shape.words * sizeof(UInt64);
    const auto fill = [&](size_t place, size_t width, char byte) {
        dispatchBytes(width, [&](auto count) {
            for (const UInt32 row : nullRows) std::memset(bytes + (row * stride) + place, byte, count);
        });
    };
    fill(part.nullPlace, 1, 1);
    if (part.width != 0) return fill(part.place, part.width, 0);
    fill(shape.summaryAt(part.place) * sizeof(UInt64), sizeof(UInt64), 0);
    fill(shape.bodyAt(part.place) * sizeof(UInt64), sizeof(UInt64), 0);
}

void KeyPacker::keepTexts(std::span<UInt64> keys, TextStore& store) const {
    if (keys.empty()) return;
    for (size_t text = 0; text < sources_.size(); ++text) {
        store.keep(layout_.shape(), text, keys, sources_[text].strings->dataBuffer());
    }
}

}  // namespace millrace
