#pragma once

#include <type_traits>

#include "columns/ColumnBuilder.h"

namespace millrace {

/// Appends little-endian numbers, LEB128 varints and strings to bytes that it does not own.
class ByteWriter {
public:
    explicit ByteWriter(PodVector<char>& out) : out_(out) {}

    template <class T>
        requires std::is_trivially_copyable_v<T>
    void write(const T& value) {
        std::memcpy(out_.extend(sizeof(T)), &value, sizeof(T));
    }
    void writeBytes(std::string_view bytes) { out_.append(bytes); }
    void writeVarint(UInt64 number) { number < 0x80 ? write(static_cast<UInt8>(number)) : writeLongVarint(number); }
    /// Its length as a varint, then its bytes.
    void writeString(std::string_view text) {
        writeVarint(text.size());
        writeBytes(text);
    }
    /// One value of a column in any encoding, as RowBinary has it. The layout says all that is needed.
    void writeValue(const Column& column, size_t row);
    void writeRow(const Columns& columns, size_t row);

private:
    void writeLongVarint(UInt64 number);

    PodVector<char>& out_;
};

/// Reads what a ByteWriter wrote, from bytes that it does not own. Fails with CANNOT_READ_ALL_DATA past their end.
class ByteReader {
public:
    explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

    std::string_view rest() const { return rest_; }
    bool atEnd() const { return rest_.empty(); }

    template <class T>
        requires std::is_trivially_copyable_v<T>
    T read() {
        T value;
        std::memcpy(&value, readBytes(sizeof(T)).data(), sizeof(T));
        return value;
    }
    std::string_view readBytes(size_t count) {
        if (count > rest_.size()) [[unlikely]] {
            failShort(count);
        }
        const std::string_view bytes(rest_.data(), count);
        rest_.remove_prefix(count);
        return bytes;
    }
    UInt64 readVarint() {
        const auto first = read<UInt8>();
        return first < 0x80 ? first : readLongVarint(first);
    }
    /// A varint that counts items of at least `itemBytes` bytes each, checked against what remains.
    size_t readCount(size_t itemBytes = 1);
    std::string_view readString() { return readBytes(readVarint()); }
    /// Appends one value of the builder's type. After a failure the builder may hold half a row.
    void readValue(ColumnBuilder& out);

private:
    UInt64 readLongVarint(UInt8 first);
    [[noreturn]] void failShort(size_t wanted) const;

    std::string_view rest_;
};

/// The order 0, -1, 1, -2, ..., in which a small number of either sign has a short varint.
constexpr UInt64 toZigzag(Int64 number) { return (static_cast<UInt64>(number) << 1) ^ (number >> 63); }
constexpr Int64 fromZigzag(UInt64 code) { return static_cast<Int64>((code >> 1) ^ -(code & 1)); }

}  // namespace millrace
