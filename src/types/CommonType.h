#pragma once

#include <optional>

#include "types/DataType.h"

namespace millrace {

/// The least type that holds every value of all the types, by ClickHouse's rules. Of no types, it is Nothing.
/// It is Nullable if any of them is, and LowCardinality only if all are.
std::optional<DataType> tryCommonType(std::span<const DataType> types);
std::optional<DataType> tryCommonType(const DataType& left, const DataType& right);

/// These fail with NO_COMMON_TYPE.
DataType commonType(std::span<const DataType> types);
DataType commonType(const DataType& left, const DataType& right);

}  // namespace millrace
