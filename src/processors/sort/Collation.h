#pragma once

#include <string>

#include "columns/Column.h"

namespace millrace {

/// For each row of a flat String or FixedString column, a string whose bytes order it as the locale does. Fails with
/// UNSUPPORTED_COLLATION_LOCALE if there is no such locale. The collation module exports one as `kCollationKeys`.
using CollationKeys = ColumnPtr (*)(const std::string& locale, const Column& text);

}  // namespace millrace
