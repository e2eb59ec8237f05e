#pragma once

#include "formats/FormatRegistry.h"

// A row is an object. The rows may stand alone, with or without commas and on any number of lines each; or in one
// array; or in the "data" of what the JSON format writes.

namespace millrace {

Header inferJson(const ByteSourcePtr& input, const Settings& settings);
std::unique_ptr<FormatReader> makeJsonReader(const ReadRequest& request, const Settings& settings);

}  // namespace millrace
