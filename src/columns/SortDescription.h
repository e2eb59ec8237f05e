#pragma once

#include "columns/Header.h"

namespace millrace {

struct SortKey {
    Field column;
    bool descending = false;
    /// NaN sorts between the numbers and NULL, on whichever side NULL is.
    bool nullsFirst = false;
    /// A locale to order text by, or empty for the order of its bytes.
    std::string collation;
};

using SortDescription = std::vector<SortKey>;

}  // namespace millrace
