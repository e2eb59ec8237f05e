#pragma once

#include <string>

namespace millrace {

/// From now on, the paths that statements name are relative to this directory and must lie within it. A server calls
/// it once, before it takes connections.
void confineUserFiles(const std::string& directory);

/// Fails with DATABASE_ACCESS_DENIED if the path, with its links followed, leaves that directory.
void checkUserFile(const std::string& path);

}  // namespace millrace
