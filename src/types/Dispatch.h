#pragma once

#include <type_traits>

#include "base/Error.h"
#include "types/DataType.h"

namespace millrace {

// Each of these calls `visit.template operator()<T>()`, so pass a lambda of the form `[&]<class T>() { ... }`.
// Every T is one more instantiation: take the narrowest that does the job.

/// T is the unsigned integer of `bytes` bytes, which is 1, 2, 4, 8 or 16.
template <class Visit>
decltype(auto) dispatchWidth(size_t bytes, Visit&& visit) {
    switch (bytes) {
        case 1: return visit.template operator()<UInt8>();
        case 2: return visit.template operator()<UInt16>();
        case 4: return visit.template operator()<UInt32>();
        case 8: return visit.template operator()<UInt64>();
        case 16: return visit.template operator()<UInt128>();
        default: fail(ErrorCode::LOGICAL_ERROR, "No integer has {} bytes", bytes);
    }
}

constexpr bool isIntegerWidth(size_t bytes) {
    return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8 || bytes == 16;
}
constexpr bool isInteger(Physical physical) { return physical <= Physical::Int128; }
constexpr bool isSignedInteger(Physical physical) { return physical >= Physical::Int8 && physical <= Physical::Int128; }
constexpr bool isNumber(Physical physical) { return physical <= Physical::Float64; }

/// T is one of the ten integers.
template <class Visit>
decltype(auto) dispatchInteger(Physical physical, Visit&& visit) {
    switch (physical) {
        case Physical::UInt8: return visit.template operator()<UInt8>();
        case Physical::UInt16: return visit.template operator()<UInt16>();
        case Physical::UInt32: return visit.template operator()<UInt32>();
        case Physical::UInt64: return visit.template operator()<UInt64>();
        case Physical::UInt128: return visit.template operator()<UInt128>();
        case Physical::Int8: return visit.template operator()<Int8>();
        case Physical::Int16: return visit.template operator()<Int16>();
        case Physical::Int32: return visit.template operator()<Int32>();
        case Physical::Int64: return visit.template operator()<Int64>();
        case Physical::Int128: return visit.template operator()<Int128>();
        default: fail(ErrorCode::LOGICAL_ERROR, "A kernel for integers was given another type");
    }
}

/// T is one of the ten integers or the two floats.
template <class Visit>
decltype(auto) dispatchNumber(Physical physical, Visit&& visit) {
    if (physical == Physical::Float32) return visit.template operator()<Float32>();
    if (physical == Physical::Float64) return visit.template operator()<Float64>();
    return dispatchInteger(physical, visit);
}

/// The SQL type of a C++ number.
template <class T>
DataType numberType() {
    if constexpr (std::is_floating_point_v<T>) {
        return sizeof(T) == 4 ? TypeId::Float32 : TypeId::Float64;
    } else {
        return DataType::integer(std::is_signed_v<T>, sizeof(T));
    }
}

}  // namespace millrace
