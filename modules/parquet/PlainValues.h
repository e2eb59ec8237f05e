#pragma once

#include "Schema.h"
#include "columns/ColumnBuilder.h"

namespace millrace::pq {

// Both consume `count` values in the PLAIN encoding from the start of `bytes`. Booleans have a byte each.

void readPlain(const Leaf& leaf, std::string_view& bytes, size_t count, ColumnBuilder& out);
void skipPlain(const Leaf& leaf, std::string_view& bytes, size_t count);

/// Converts one value that has no length before it.
void readStoredValue(const Leaf& leaf, std::string_view value, ColumnBuilder& out);

}  // namespace millrace::pq
