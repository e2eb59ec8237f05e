#pragma once

#include <string>

#include "Bytes.h"

// Thrift's compact protocol, in which Parquet keeps its metadata.

namespace millrace::pq {

enum class ThriftType : UInt8 { None, True, False, I8, I16, I32, I64, Double, Binary, List, Set, Map, Struct };

/// Stands before one value at a time. What is read refers to the bytes, and a value that is not read is skipped.
class ThriftReader {
public:
    /// The bytes begin with a struct.
    explicit ThriftReader(std::string_view bytes) : bytes_(bytes) {}

    std::string_view rest() const { return bytes_; }

    Int64 integer();
    /// An integer that must not be negative.
    size_t count();
    bool boolean();
    std::string_view binary();

    /// Calls `onField` with the number of each field of a struct.
    void fields(auto onField) {
        take(ThriftType::Struct);
        for (Int64 id = 0; nextField(id); skip()) onField(id);
    }

    /// Calls `onElement` for each element of a list.
    void elements(auto onElement) {
        const auto [type, size] = startList();
        for (size_t i = 0; i < size; ++i) {
            startElement(type);
            onElement();
            skip();
        }
    }

private:
    void take(ThriftType type);
    bool nextField(Int64& id);
    std::pair<ThriftType, size_t> startList();
    void startElement(ThriftType type);
    void skip();

    std::string_view bytes_;
    /// Of the value that is next; None once it is read.
    ThriftType type_ = ThriftType::Struct;
    size_t depth_ = 0;
};

/// Writes one struct. Fields go in ascending order; those with the number kElement are elements of a list.
class ThriftWriter {
public:
    static constexpr int kElement = 0;

    void integer(int id, ThriftType type, Int64 value);
    void i32(int id, auto value) { integer(id, ThriftType::I32, static_cast<Int64>(value)); }
    void i64(int id, size_t value) { integer(id, ThriftType::I64, static_cast<Int64>(value)); }
    void boolean(int id, bool value);
    void binary(int id, std::string_view bytes);

    void structure(int id, auto writeFields) {
        startField(id, ThriftType::Struct);
        const int outer = std::exchange(lastId_, 0);
        writeFields();
        out_.write(ThriftType::None);
        lastId_ = outer;
    }
    void emptyStructure(int id) {
        structure(id, [] {});
    }

    void list(int id, ThriftType type, const auto& items, auto writeElement) {
        startList(id, type, std::size(items));
        for (const auto& item : items) writeElement(item);
    }
    void structures(int id, const auto& items, auto writeFields) {
        list(id, ThriftType::Struct, items, [&](const auto& item) { structure(kElement, [&] { writeFields(item); }); });
    }

    std::string finish();

private:
    void startField(int id, ThriftType type);
    void startList(int id, ThriftType type, size_t size);

    PodVector<char> bytes_;
    ByteWriter out_{bytes_};
    int lastId_ = 0;
};

}  // namespace millrace::pq
