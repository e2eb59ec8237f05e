#pragma once

#include "formats/FormatRegistry.h"

namespace millrace {

/// From the first rows, of `input_format_msgpack_number_of_columns` values each.
Header inferMsgPackColumns(const ByteSourcePtr& source, const Settings& settings);

}  // namespace millrace
