#pragma once

#include "columns/Header.h"

namespace millrace {

/// For each column of `schema`, its position among the names that an input gives, if it is there. A name that matches
/// exactly wins over one that differs in case, or in spaces and punctuation. Fails if no column matches at all.
std::vector<std::optional<size_t>> matchColumns(const Header& schema, std::span<const std::string> names,
                                                std::string_view inputName);

/// What two spellings of one name have in common: `Unit price` and `unit_price` are both `unitprice`.
std::string looseName(std::string_view name);

}  // namespace millrace
