#pragma once

#include "expression/AggregateRegistry.h"

namespace millrace {

inline UInt64 parameterOr(const AggregateBinding& call, size_t index, UInt64 otherwise) {
    return index < call.parameters().size() ? call.unsignedParameter(index) : otherwise;
}

/// A positive limit on a number of values, or kAny if the parameter is not given.
inline size_t sizeParameter(const AggregateBinding& call, size_t index) {
    const UInt64 size = parameterOr(call, index, kAny);
    if (size == 0) {
        fail(ErrorCode::BAD_ARGUMENTS, "Parameter {} of aggregate function {} must be positive", index + 1,
             call.name());
    }
    return size;
}

}  // namespace millrace
