#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/Integers.h"

namespace millrace::ast {

/// A data type as written, or one of its arguments: `Map(String, Decimal(9, 2))`, `Enum8('a' = 1)`, `Tuple(x Date)`.
struct TypeName {
    enum class Kind : UInt8 {
        Name,    ///< A type, or the function of an AggregateFunction. The words of `DOUBLE PRECISION` are one name.
        Number,  ///< With any sign.
        String,  ///< Unquoted.
        Other,   ///< Any other constant, such as an array among an aggregate's parameters, as SQL.
    };

    Kind kind = Kind::Name;
    std::string text;
    std::vector<TypeName> arguments;
    /// Of an element of a named Tuple or of Nested.
    std::string elementName;
    /// The number in an Enum's `'name' = number`, with any sign.
    std::optional<std::string> enumNumber;
};

}  // namespace millrace::ast
