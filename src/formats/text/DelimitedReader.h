#pragma once

#include "formats/FormatRegistry.h"
#include "formats/text/Dialect.h"

namespace millrace {

std::unique_ptr<FormatReader> makeDelimitedReader(const ReadRequest& request, const Dialect& dialect,
                                                  const Settings& settings);

}  // namespace millrace
