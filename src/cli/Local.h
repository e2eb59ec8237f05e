#pragma once

#include "cli/LocalOptions.h"

namespace millrace {

/// `millrace local`. Throws the error of the first statement that fails, unless the options say to go on.
void runLocal(const LocalOptions& options);

}  // namespace millrace
