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

struct TypeFamily {
    std::string_view name;
    bool caseInsensitive = false;
    /// Empty unless the name is an alias.
    std::string_view aliasTo;
};

std::vector<TypeFamily> typeFamilies();

}  // namespace millrace
