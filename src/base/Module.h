#pragma once

#include <string_view>

namespace millrace {

/// The address of an `extern "C"` symbol in lib/millrace/MODULE.so, in the installation. A module holds
/// what needs a library that is slow to load. It is loaded on first use, may call anything in the program, and is
/// never unloaded. Thread-safe.
void* findInModule(std::string_view module, const char* symbol);

/// A constant that a module exports as `extern "C" const T symbol`.
template <class T>
const T& moduleExport(std::string_view module, const char* symbol) {
    return *static_cast<const T*>(findInModule(module, symbol));
}

}  // namespace millrace
