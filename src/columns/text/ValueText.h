#pragma once

#include <string>

#include "columns/Column.h"
#include "columns/text/TextOptions.h"
#include "types/DataType.h"
#include "types/Value.h"

namespace millrace {

/// One value as SQL spells it, for EXPLAIN, errors and other cold paths.
std::string valueText(const Column& column, size_t row, const DataType& type, TextStyle style = TextStyle::Quoted);
std::string valueText(const Value& value, const DataType& type, TextStyle style = TextStyle::Quoted);

}  // namespace millrace
