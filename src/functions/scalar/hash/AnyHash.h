#pragma once

#include "expression/FunctionRegistry.h"

namespace millrace {

/// Extends a hash of bytes to any number of arguments of any types, as ClickHouse does. `Word` holds a hash: it is a
/// UInt64 or a UInt128.
template <class Word>
struct HashScheme {
    DataType result;
    /// `key` is 0 unless the call is keyed.
    Word (*hash)(std::string_view bytes, UInt128 key);
    /// Null to hash the bytes of the two hashes.
    UInt64 (*combine)(UInt64 earlier, UInt64 next) = nullptr;
    /// Numbers of up to 64 bits go through intHash64 instead of `hash`.
    bool mixesNumbers = false;
    /// The first argument is each row's key, a tuple of two UInt64.
    bool isKeyed = false;
};

template <class Word>
ExprPtr bindHash(const Call& call, const HashScheme<Word>& scheme);

}  // namespace millrace
