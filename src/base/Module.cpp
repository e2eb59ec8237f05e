#include "base/Module.h"

#include <dlfcn.h>

#include "base/Error.h"
#include "base/Installation.h"

namespace millrace {

void* findInModule(std::string_view module, const char* symbol) {
    const std::filesystem::path path = installationFolder() / "lib" / "millrace" / fmt::format("{}.so", module);
    void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* address = library != nullptr ? dlsym(library, symbol) : nullptr;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): each thread has its own message.
    if (address == nullptr) fail(ErrorCode::CANNOT_DLSYM, "Cannot load the {} module: {}", module, dlerror());
    return address;
}

}  // namespace millrace
