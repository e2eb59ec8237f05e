#pragma once

#include "expression/FunctionRegistry.h"

namespace millrace {

/// Extends a hash of bytes to any number of arguments of any types, as ClickHouse does.
struct HashScheme {
    DataType result;
    std::function<UInt128(std::string_view bytes)> hash;
    /// Empty to hash the bytes of the two hashes.
    UInt64 (*combine)(UInt64 earlier, UInt64 next) = nullptr;
    /// Numbers of up to 64 bits go through intHash64 instead of `hash`.
    bool mixesNumbers = false;
};

/// Hashes the arguments from `first` on.
ExprPtr bindHash(const Call& call, HashScheme scheme, size_t first = 0);

}  // namespace millrace
