#pragma once

#include "types/DataType.h"

namespace millrace {

namespace ast {
struct TypeName;
}

/// The type that a name stands for, under any SQL alias. `Nested(a T, b U)` is `Array(Tuple(a T, b U))`.
/// Fails with UNKNOWN_TYPE and the nearest names, or with NOT_IMPLEMENTED for a type that only ClickHouse has.
DataType resolveType(const ast::TypeName& name);
DataType parseType(std::string_view text);

/// The name as `print_pretty_type_names` asks: each element of a named Tuple on a line of its own.
std::string multilineName(const DataType& type, size_t depth = 0);

struct TypeFamily {
    std::string_view name;
    bool caseInsensitive = false;
    /// Empty unless the name is an alias.
    std::string_view aliasTo;
};

std::vector<TypeFamily> typeFamilies();

}  // namespace millrace
