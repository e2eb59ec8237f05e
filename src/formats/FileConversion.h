#pragma once

#include "functions/scalar/Conversion.h"

namespace millrace {

/// checkedConverter(), except that a number with a fraction is refused as an integer, as it is in a text.
ColumnConverter fileConverter(const DataType& from, const DataType& to, const Settings& settings);

}  // namespace millrace
