#pragma once

#include "formats/FormatRegistry.h"
#include "formats/text/Dialect.h"

namespace millrace {

Header inferDelimited(const ByteSourcePtr& input, const Dialect& dialect, const Settings& settings);
std::unique_ptr<FormatReader> makeDelimitedReader(const ReadRequest& request, const Dialect& dialect,
                                                  const Settings& settings);

}  // namespace millrace
