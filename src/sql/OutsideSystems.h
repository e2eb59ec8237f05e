#pragma once

#include <span>

#include "sql/Privileges.h"

namespace millrace {

/// A kind of table whose rows another system holds. Its line in OutsideSystems.cpp gives it a table function, an
/// engine, a grant and the masking of its secrets. storage/outside/OutsideTable.h says what its module exports.
struct OutsideSystem {
    enum class Secrets : UInt8 {
        None,
        Password,  ///< The fifth argument. If the second is `database.table` or a call, the fourth.
        S3Keys,    ///< The two arguments after an access key, as far as they are given.
    };

    std::string_view function;
    /// Empty if it has none.
    std::string_view engine;
    Privileges grant = 0;
    std::string_view module;
    const char* symbol = nullptr;
    /// Besides those that all may have: parts of a URL, headers, and named arguments such as `password`.
    Secrets secrets = Secrets::None;
};

std::span<const OutsideSystem> outsideSystems();
/// By the name of its function or its engine, in any case. Null if there is none.
const OutsideSystem* findOutsideSystem(std::string_view name);
/// Whether some SQL, which need not be valid, has such a name before a parenthesis.
bool callsOutsideSystem(std::string_view text);

}  // namespace millrace
