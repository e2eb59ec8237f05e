#pragma once

#include "types/DataType.h"

namespace millrace {

/// The name as `print_pretty_type_names` asks: each element of a named Tuple on a line of its own.
std::string multilineName(const DataType& type, size_t depth = 0);

}  // namespace millrace
