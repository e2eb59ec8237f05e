#include "base/Installation.h"

#include <absl/time/clock.h>
#include <dlfcn.h>

namespace millrace {
namespace {

/// The folder above that of the file which holds this function.
std::filesystem::path prefixOf(const void* function) {
    Dl_info file{};
    dladdr(function, &file);
    return std::filesystem::absolute(file.dli_fname).parent_path() / "..";
}

}  // namespace

const std::filesystem::path& installationFolder() {
    static const std::filesystem::path folder = prefixOf(reinterpret_cast<const void*>(&prefixOf));
    return folder;
}

const std::filesystem::path& dependencyFolder() {
    static const std::filesystem::path folder = prefixOf(reinterpret_cast<const void*>(&absl::Now));
    return folder;
}

std::string certificateAuthorities() {
    const char* chosen = secure_getenv("SSL_CERT_FILE");
    return chosen != nullptr ? chosen : (dependencyFolder() / "ssl/cacert.pem").string();
}

}  // namespace millrace
