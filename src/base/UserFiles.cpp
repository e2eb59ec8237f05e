#include "base/UserFiles.h"

#include <filesystem>

#include "base/Error.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

fs::path userDirectory;
fs::path backupDirectory;
fs::path schemaDirectory;
fs::path scriptDirectory;

bool isWithin(const fs::path& path, const fs::path& directory) {
    return std::ranges::mismatch(directory, path).in1 == directory.end();
}

/// weakly_canonical() does not follow links that come after a part that is missing, so it runs on its own result.
fs::path followLinks(const fs::path& path) { return fs::weakly_canonical(fs::weakly_canonical(path)); }

}  // namespace

void confineUserFiles(const std::string& directory, const std::string& backups) {
    fs::create_directories(directory);
    fs::create_directories(backups);
    backupDirectory = fs::canonical(backups);
    schemaDirectory = userDirectory = fs::canonical(directory);
    if (isWithin(backupDirectory, userDirectory) || isWithin(userDirectory, backupDirectory))
        fail(ErrorCode::INVALID_CONFIG_PARAMETER, "backups_path and user_files_path must be apart");
    fs::current_path(userDirectory);
}

void checkUserFile(const std::string& path) {
    if (userDirectory.empty()) return;
    if (path == "-" || path.contains('\0') || !isWithin(followLinks(userDirectory / path), userDirectory)) {
        fail(ErrorCode::DATABASE_ACCESS_DENIED, "The path {} is not inside the server's user_files directory", path);
    }
}

std::string backupPath(const std::string& name) {
    if (backupDirectory.empty()) return name;
    // A deeper path could lie inside another backup.
    const fs::path path = (backupDirectory / name / "").lexically_normal().parent_path();
    if (path.parent_path() != backupDirectory || name.contains('\0')) {
        fail(ErrorCode::DATABASE_ACCESS_DENIED, "{} is not a name in the server's directory of backups", name);
    }
    return path;
}

void confineFormatSchemas(const std::string& directory) {
    fs::create_directories(directory);
    schemaDirectory = fs::canonical(directory);
}

std::string formatSchemaPath(const std::string& name) {
    if (schemaDirectory.empty()) return name;
    const fs::path path = followLinks(schemaDirectory / name);
    if (!isWithin(path, schemaDirectory) || name.contains('\0')) {
        fail(ErrorCode::DATABASE_ACCESS_DENIED, "The schema {} is not inside the server's format_schema_path", name);
    }
    return path;
}

void confineScripts(const std::string& directory) {
    fs::create_directories(directory);
    scriptDirectory = fs::canonical(directory);
    for (const fs::path& writable : {userDirectory, backupDirectory}) {
        if (isWithin(scriptDirectory, writable) || isWithin(writable, scriptDirectory))
            fail(ErrorCode::INVALID_CONFIG_PARAMETER,
                 "user_scripts_path must be apart from user_files_path and backups_path");
    }
}

std::string scriptPath(const std::string& name) {
    if (!servesOthers()) return name;
    // A link there is the administrator's choice, and may lead anywhere.
    const fs::path path = (scriptDirectory / name).lexically_normal();
    if (scriptDirectory.empty() || !isWithin(path, scriptDirectory) || name.contains('\0'))
        fail(ErrorCode::DATABASE_ACCESS_DENIED, "The program {} is not inside the server's user_scripts directory",
             name);
    return path;
}

bool servesOthers() { return !userDirectory.empty(); }

}  // namespace millrace
