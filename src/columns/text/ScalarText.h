#pragma once

#include <optional>
#include <string_view>

#include "base/Integers.h"
#include "base/PodVector.h"

// The text of single numbers and addresses, for functions that build or take apart strings.
// A writer appends to `out`. A parser reads all of its text, and is empty if that is not a value.

namespace millrace {

void writeInteger(Int64 number, PodVector<char>& out);
void writeInteger(UInt64 number, PodVector<char>& out);
/// At least `digits` digits, with zeros in front.
void writePadded(UInt64 number, size_t digits, PodVector<char>& out);
/// The shortest text that reads back the same: `0.1`, `1e100`, `nan`.
void writeFloat(Float64 number, PodVector<char>& out);
void writeFloat(Float32 number, PodVector<char>& out);
void writeDecimal(Int128 unscaled, unsigned scale, bool trailingZeros, PodVector<char>& out);
void writeUuid(UInt128 uuid, PodVector<char>& out);
void writeIPv4(UInt32 address, PodVector<char>& out);
/// `address` is as a column stores it: copy its 16 bytes, which are in network order.
void writeIPv6(UInt128 address, PodVector<char>& out);

std::optional<Float64> parseFloat(std::string_view text);
std::optional<UInt128> parseUuid(std::string_view text);
/// For parsePlainIPv4(), since an optional is slow to return from a call.
Int64 plainIPv4OrNegative(std::string_view text);
/// Of padded text, with no zero in front of a number.
inline std::optional<UInt32> parsePlainIPv4(std::string_view text) {
    const Int64 address = plainIPv4OrNegative(text);
    return address < 0 ? std::nullopt : std::optional<UInt32>(address);
}
std::optional<UInt32> parseIPv4(std::string_view text);
/// An IPv4 address is read as `::ffff:a.b.c.d`.
std::optional<UInt128> parseIPv6(std::string_view text);

}  // namespace millrace
