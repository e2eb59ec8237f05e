#include "columns/ColumnBuilder.h"

#include <limits>

#include "base/Sequence.h"
#include "base/Vectorize.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

using Layout = Column::Layout;

/// How far ahead a gather asks for the rows that it will copy.
constexpr size_t kPrefetchDistance = 16;

Layout layoutOf(const DataType& type) {
    if (type.isNullable()) return Layout::Nullable;
    switch (type.physical()) {
        case Physical::String: return Layout::String;
        case Physical::Array: return Layout::Array;
        case Physical::Tuple: return Layout::Tuple;
        default: return Layout::Fixed;
    }
}

void gatherFixed(const char* values, size_t width, Rows rows, char* out) {
    if (!isIntegerWidth(width)) {
        for (size_t i = 0; i < rows.size(); ++i) std::memcpy(out + (i * width), values + (rows[i] * width), width);
        return;
    }
    dispatchWidth(width, [=]<class T>() {
#pragma clang loop unroll_count(4) vectorize(disable)
        for (size_t i = 0; i < rows.size(); ++i) {
            std::memcpy(out + (i * sizeof(T)), values + (rows[i] * sizeof(T)), sizeof(T));
        }
    });
}

/// A dictionary tends to end with its one NULL, which most chunks do not use. That is quicker to see than to gather.
void gatherNulls(const Column& source, Rows rows, char* out) {
    if (source.size() <= rows.size() * 8 && source.nulls().back() != 0) {
        const UInt32 greatest = vectorized([rows] {
            UInt32 result = 0;
            for (const UInt32 row : rows) result = std::max(result, row);
            return result;
        });
        if (std::memchr(source.chars(), 1, greatest + size_t{1}) == nullptr) {
            std::fill_n(out, rows.size(), 0);
            return;
        }
    }
    gatherFixed(source.chars(), 1, rows, out);
}

/// Appends the offsets that the rows get when they are laid end to end.
void gatherOffsets(const UInt64* source, Rows rows, PodVector<UInt64>& offsets) {
    UInt64 end = offsets.back();
    UInt64* out = offsets.extend(rows.size());
    for (const size_t row : rows) *out++ = end += source[row + 1] - source[row];
}

void gatherChars(const Column& source, Rows rows, char* out) {
    const UInt64* offsets = source.offsets().data();
    const char* chars = source.chars();
    for (size_t i = 0; i < rows.size(); ++i) {
        if (i + kPrefetchDistance < rows.size()) __builtin_prefetch(chars + offsets[rows[i + kPrefetchDistance]]);
        const char* from = chars + offsets[rows[i]];
        const size_t length = offsets[rows[i] + 1] - offsets[rows[i]];
        // Both sides are padded, so short strings move in whole vectors with no call.
        std::memcpy(out, from, kPadding / 2);
        if (length > kPadding / 2) std::memcpy(out + (kPadding / 2), from + (kPadding / 2), kPadding / 2);
        if (length > kPadding) std::memcpy(out + kPadding, from + kPadding, length - kPadding);
        out += length;
    }
}

void repeatString(std::string_view text, size_t count, PodVector<UInt64>& offsets, PodVector<char>& chars) {
    fillPadded(offsets.extend(count), count, chars.size() + text.size(), text.size());
    if (text.empty()) return;
    const size_t total = text.size() * count;
    char* out = chars.extend(total);
    std::memcpy(out, text.data(), text.size());
    for (size_t done = text.size(); done < total; done *= 2) std::memcpy(out + done, out, std::min(done, total - done));
}

PodVector<UInt32> elementRows(const Column& array, Rows rows, size_t total) {
    if (array.elements()->size() > std::numeric_limits<UInt32>::max()) {
        fail(ErrorCode::TOO_LARGE_ARRAY_SIZE, "A column holds more than 2^32 array elements");
    }
    PodVector<UInt32> elements(total);
    UInt32* out = elements.data();
    const UInt64* offsets = array.offsets().data();
    for (const size_t row : rows) out = fillPadded(out, offsets[row + 1] - offsets[row], offsets[row], 1);
    return elements;
}

}  // namespace

ColumnBuilder::ColumnBuilder(const DataType& type) : type_(type), layout_(layoutOf(type)), width_(type.width()) {
    if (layout_ == Layout::Nullable) children_.emplace_back(type.nullable(false));
    if (layout_ == Layout::String || layout_ == Layout::Array) offsets_.push_back(0);
    if (layout_ == Layout::Array || layout_ == Layout::Tuple) {
        for (const DataType& element : type.children()) children_.emplace_back(element);
    }
}

size_t ColumnBuilder::size() const {
    switch (layout_) {
        case Layout::Fixed: return bytes_.size() / width_;
        case Layout::Nullable: return bytes_.size();
        case Layout::Tuple: return tupleRows_;
        default: return offsets_.size() - 1;
    }
}

size_t ColumnBuilder::byteSize() const {
    size_t bytes = bytes_.size() + offsets_.sizeInBytes();
    for (const ColumnBuilder& part : children_) bytes += part.byteSize();
    return bytes;
}

void ColumnBuilder::reserve(size_t rows) {
    if (!offsets_.empty()) {
        offsets_.reserve(rows + 1);
        return;
    }
    bytes_.reserve(layout_ == Layout::Nullable ? rows : rows * width_);
    for (ColumnBuilder& part : children_) part.reserve(rows);
}

void ColumnBuilder::append(const Column& source, size_t begin, size_t count) {
    if (count == 0) return;
    if (source.isCoded()) return append(*source.dictionary(), source.codes().subspan(begin, count));
    if (source.isConstant()) {
        const Column& value = *source.dictionary();
        if (count == 1) return append(value, 0, 1);
        if (layout_ == Layout::String && value.layout() == layout_)
            return repeatString(value.bytesAt(0), count, offsets_, bytes_);
        if (layout_ != Layout::Fixed || !isIntegerWidth(width_)) return append(value, PodVector<UInt32>(count, 0));
        return dispatchWidth(width_, [&]<class T>() {
            std::fill_n(reinterpret_cast<T*>(bytes_.extend(count * sizeof(T))), count, value.values<T>()[0]);
        });
    }
    if (layout_ == Layout::Nullable && !source.isNullable()) {
        bytes_.resize(bytes_.size() + count, 0);
        return child().append(source, begin, count);
    }
    if (source.layout() != layout_) fail(ErrorCode::LOGICAL_ERROR, "A column is not laid out as {}", type_);
    switch (layout_) {
        case Layout::Fixed: return bytes_.append({source.chars() + (begin * width_), count * width_});
        case Layout::Nullable:
            bytes_.append({source.chars() + begin, count});
            return child().append(*source.inner(), begin, count);
        case Layout::Tuple:
            for (size_t i = 0; i < children_.size(); ++i) child(i).append(*source.children()[i], begin, count);
            tupleRows_ += count;
            return;
        default: {
            const auto offsets = source.offsets().subspan(begin, count + 1);
            const UInt64 shift = offsets_.back() - offsets.front();
            std::ranges::transform(offsets.subspan(1), offsets_.extend(count), [=](UInt64 end) { return end + shift; });
            const size_t length = offsets.back() - offsets.front();
            if (layout_ == Layout::Array) return child().append(*source.elements(), offsets.front(), length);
            bytes_.append({source.chars() + offsets.front(), length});
        }
    }
}

void ColumnBuilder::append(const Column& source, Rows rows) {
    if (rows.empty()) return;
    if (source.isConstant()) return append(source, 0, rows.size());
    if (source.isCoded()) {
        PodVector<UInt32> codes(rows.size());
        gatherFixed(source.chars(), sizeof(UInt32), rows, reinterpret_cast<char*>(codes.data()));
        return append(*source.dictionary(), codes);
    }
    if (layout_ == Layout::Nullable && !source.isNullable()) {
        bytes_.resize(bytes_.size() + rows.size(), 0);
        return child().append(source, rows);
    }
    if (source.layout() != layout_) fail(ErrorCode::LOGICAL_ERROR, "A column is not laid out as {}", type_);
    switch (layout_) {
        case Layout::Fixed: return gatherFixed(source.chars(), width_, rows, bytes_.extend(rows.size() * width_));
        case Layout::Nullable:
            gatherNulls(source, rows, bytes_.extend(rows.size()));
            return child().append(*source.inner(), rows);
        case Layout::Tuple:
            for (size_t i = 0; i < children_.size(); ++i) child(i).append(*source.children()[i], rows);
            tupleRows_ += rows.size();
            return;
        default: {
            const UInt64 start = offsets_.back();
            gatherOffsets(source.offsets().data(), rows, offsets_);
            const size_t length = offsets_.back() - start;
            if (length == 0) return;
            if (layout_ == Layout::Array) return child().append(*source.elements(), elementRows(source, rows, length));
            gatherChars(source, rows, bytes_.extend(length));
        }
    }
}

void ColumnBuilder::appendValue(const Value& value) {
    if (value.isNull()) return appendDefaults();
    switch (layout_) {
        case Layout::Nullable: return pushNotNull().appendValue(value);
        case Layout::String: return pushString(value.string());
        case Layout::Array:
            for (const Value& element : value.list()) child().appendValue(element);
            return endArray();
        case Layout::Tuple:
            for (size_t i = 0; i < children_.size(); ++i) child(i).appendValue(value.list().at(i));
            return endTuple();
        default:
            if (type_.physical() != Physical::Bytes) {
                return dispatchNumber(type_.physical(), [&]<class T>() { push(value.as<T>()); });
            }
            if (value.string().size() > width_) {
                fail(ErrorCode::TOO_LARGE_STRING_SIZE, "{} bytes do not fit in {}", value.string().size(), type_);
            }
            bytes_.append(value.string());
            bytes_.resize(bytes_.size() + width_ - value.string().size(), 0);
    }
}

void ColumnBuilder::appendDefaults(size_t count) {
    switch (layout_) {
        case Layout::Fixed:
            if (!type_.isEnum()) return bytes_.resize(bytes_.size() + (count * width_), 0);
            for (size_t i = 0; i < count; ++i) appendValue(type_.enumValues().front().second);
            return;
        case Layout::Nullable: bytes_.resize(bytes_.size() + count, 1); break;
        case Layout::Tuple: tupleRows_ += count; break;
        default: return offsets_.resize(offsets_.size() + count, offsets_.back());
    }
    for (ColumnBuilder& part : children_) part.appendDefaults(count);
}

void ColumnBuilder::truncate(size_t rows) {
    rows = std::min(rows, size());
    size_t childRows = rows;
    switch (layout_) {
        case Layout::Fixed: bytes_.resize(rows * width_); break;
        case Layout::Nullable: bytes_.resize(rows); break;
        case Layout::Tuple: tupleRows_ = rows; break;
        default:
            offsets_.resize(rows + 1);
            childRows = offsets_.back();
            if (layout_ == Layout::String) bytes_.resize(offsets_.back());
    }
    for (ColumnBuilder& part : children_) part.truncate(childRows);
}

ColumnPtr ColumnBuilder::finish() {
    Buffer bytes = std::exchange(bytes_, {});
    switch (layout_) {
        case Layout::Fixed: return Column::fixed(std::move(bytes), width_);
        case Layout::Nullable: return Column::nullable(child().finish(), std::move(bytes));
        case Layout::Tuple: {
            Columns elements;
            elements.reserve(children_.size());
            for (ColumnBuilder& part : children_) elements.push_back(part.finish());
            return Column::tuple(std::move(elements), std::exchange(tupleRows_, 0));
        }
        default: {
            Buffer offsets = std::exchange(offsets_, PodVector<UInt64>(1, 0));
            if (layout_ == Layout::String) return Column::strings(std::move(offsets), std::move(bytes));
            return Column::array(std::move(offsets), child().finish());
        }
    }
}

}  // namespace millrace
