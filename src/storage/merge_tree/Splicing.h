#pragma once

#include "columns/Column.h"

namespace millrace {

/// concatenate() that keeps strings as codes where the pieces have them so. That spares copying each row's string, and
/// then hashing it again to find the repeats.
ColumnPtr splice(std::span<const ColumnPtr> pieces);

}  // namespace millrace
