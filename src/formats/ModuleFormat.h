#pragma once

#include "formats/FormatRegistry.h"

namespace millrace {

/// Completes a format whose code is in a module, which is loaded when the format is first used. For the format NAME,
/// the module exports the FormatDefinitions `kNAMEInput`, with inferSchema and read, and `kNAMEOutput`, with write.
FormatDefinition inModule(const char* module, FormatDefinition format);

}  // namespace millrace
