#pragma once

#include "server/http/HttpResponse.h"

namespace millrace {

/// Writes the web console's page for `/play`, or one of the files that it loads. Returns false for any other path.
bool writeConsoleFile(std::string_view path, HttpResponse& response);

}  // namespace millrace
