#pragma once

#include <string>

namespace millrace {

/// From now on, the paths that statements name are relative to this directory and must lie within it, and those of
/// backups likewise in theirs. A server calls it once, before it takes connections.
void confineUserFiles(const std::string& directory, const std::string& backups);

/// Fails with DATABASE_ACCESS_DENIED if the path, with its links followed, leaves that directory.
void checkUserFile(const std::string& path);
/// Where the backup of this name is. Fails with DATABASE_ACCESS_DENIED unless that is directly in their directory.
std::string backupPath(const std::string& name);

/// From now on, the schemas of formats are named relative to this directory, and must lie within it.
void confineFormatSchemas(const std::string& directory);
/// Where the schema of this name is. Fails with DATABASE_ACCESS_DENIED if that is outside their directory.
std::string formatSchemaPath(const std::string& name);

/// From now on, only the programs in this directory can be run. No statement may be able to write there.
void confineScripts(const std::string& directory);
/// What to run for a program's name. Fails with DATABASE_ACCESS_DENIED if that is outside their directory.
std::string scriptPath(const std::string& name);

/// Whether statements come from others than the owner of the process, and so must not use the owner's credentials.
bool servesOthers();

}  // namespace millrace
