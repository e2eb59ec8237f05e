#pragma once

#include "formats/text/JsonInput.h"

namespace millrace {

/// Gives a format its reader and its schema inference.
void readAsJson(FormatDefinition& format, const JsonShape& shape);

}  // namespace millrace
