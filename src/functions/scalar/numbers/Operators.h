#pragma once

#include "functions/scalar/Composition.h"

// What the files of the arithmetic operators share.

namespace millrace {

enum class Operator : UInt8 { Plus, Minus, Multiply, Divide, IntDiv, Modulo };

template <class T>
using Unsigned = std::make_unsigned_t<T>;

template <class T>
constexpr Unsigned<T> magnitude(T number) {
    return number < T{} ? Unsigned<T>{} - static_cast<Unsigned<T>>(number) : static_cast<Unsigned<T>>(number);
}

/// The width that integer results grow to. Growth stops at 64 bits.
constexpr size_t nextWidth(size_t bytes) { return bytes < sizeof(UInt64) ? bytes * 2 : bytes; }

inline bool hasSign(const DataType& number) { return number.isNumber() && !number.isUnsigned(); }

/// Refuses arguments that are not integers, floats or decimals.
void requireNumbers(const Call& call);

/// The type of the sum or product of two integers.
DataType widenedInteger(const DataType& left, const DataType& right);

/// An operator on the elements of a tuple or an array, or on aggregate states. Null if no operand is one of those.
ExprPtr bindElementwise(Call& call, Operator operation);

/// An operator on two decimals, or on a decimal and an integer.
ExprPtr bindDecimal(Call& call, Operator operation);

[[noreturn]] void failDivisionByZero();

}  // namespace millrace
