#pragma once

#include "columns/text/QuotedForms.h"

// The Raw text of numbers, for ValueReader.

namespace millrace {

/// Of an integer, an Interval, a float or a Decimal.
ReaderForm numberForm(const DataType& type, const TextOptions& options);

}  // namespace millrace
