#pragma once

#include <functional>

#include "millrace/Data.h"

namespace millrace::api {

/// A scalar function of the program's own.
struct Function {
    std::string name;
    /// A call's arguments are converted to these types. A NULL in any of them makes the result NULL.
    std::vector<std::string> argumentTypes;
    std::string resultType;
    /// Gives a result for each row, which depends on that row alone. It runs on many threads at once. It may be shown
    /// rows that the query does not use; if it throws for one of those, it is called again without them.
    std::function<Column(const Chunk& arguments)> compute;
};

/// Makes a function, which has at least one argument and a new name, known to every database in the process.
/// Thread-safe.
void registerFunction(Function function);

}  // namespace millrace::api
