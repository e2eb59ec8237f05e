#include "base/UserFiles.h"

#include <filesystem>

#include "base/Error.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

fs::path confinement;

}  // namespace

void confineUserFiles(const std::string& directory) {
    fs::create_directories(directory);
    confinement = fs::canonical(directory);
    fs::current_path(confinement);
}

void checkUserFile(const std::string& path) {
    if (confinement.empty()) return;
    // weakly_canonical() does not follow links that come after a part that is missing, so it runs on its own result.
    const fs::path target = fs::weakly_canonical(fs::weakly_canonical(confinement / path));
    if (path == "-" || std::ranges::mismatch(confinement, target).in1 != confinement.end()) {
        fail(ErrorCode::DATABASE_ACCESS_DENIED, "The path {} is not inside the server's user_files directory", path);
    }
}

}  // namespace millrace
