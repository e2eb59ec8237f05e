#pragma once

#include "cli/Options.h"

namespace millrace {

/// Runs the statements that a person types, until they leave.
void runShell(const Options& options);

}  // namespace millrace
