#pragma once

#include "Schema.h"
#include "base/Buffer.h"

namespace millrace::pq {

/// The values of a page, `count` of them in the padded `bytes`, in the PLAIN encoding with a byte for each boolean.
Buffer transcodeToPlain(const Leaf& leaf, Encoding encoding, std::string_view bytes, size_t count);

}  // namespace millrace::pq
