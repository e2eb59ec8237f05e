#pragma once

#include "functions/SortRecords.h"
#include "types/Dispatch.h"
#include "types/Value.h"

namespace millrace {

/// How a word of 64 bits holds a number that is no wider. One kernel over words then serves all such types.
enum class WordKind : UInt8 { Unsigned, Signed, Float };

inline bool fitsWord(const DataType& type) { return isNumber(type.physical()) && type.width() <= sizeof(UInt64); }

inline WordKind wordKindOf(const DataType& type) {
    if (type.isFloat()) return WordKind::Float;
    return isSignedInteger(type.physical()) ? WordKind::Signed : WordKind::Unsigned;
}

inline DataType wordType(WordKind kind) {
    if (kind == WordKind::Float) return TypeId::Float64;
    return kind == WordKind::Signed ? TypeId::Int64 : TypeId::UInt64;
}

/// An integer of `width` bytes, from padded memory.
inline UInt64 loadWord(const char* bytes, size_t width, bool isSigned) {
    UInt64 word = 0;
    std::memcpy(&word, bytes, sizeof(word));
    const size_t spare = 8 * (sizeof(word) - width);
    return isSigned ? static_cast<Int64>(word << spare) >> spare : word << spare >> spare;
}

inline UInt64 rankOf(UInt64 word, WordKind kind) {
    if (kind == WordKind::Float) return rankOf(std::bit_cast<Float64>(word));
    return word ^ (UInt64{kind == WordKind::Signed} << 63);
}

inline Value valueOf(UInt64 word, WordKind kind) {
    if (kind == WordKind::Float) return std::bit_cast<Float64>(word);
    return kind == WordKind::Signed ? Value(static_cast<Int64>(word)) : Value(word);
}

}  // namespace millrace
