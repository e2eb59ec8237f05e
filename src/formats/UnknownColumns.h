#pragma once

#include "base/Error.h"
#include "formats/FormatRegistry.h"

namespace millrace {

/// Whether a column or a member that the inferred schema lacks is an error, where it would otherwise be passed over.
bool refusesUnknown(const ReadRequest& request, const Settings& settings);

/// The columns of an inferred schema whose types a user gave.
std::vector<std::string> hintedColumns(const Settings& settings);

/// That of failUnknown(). The row is not a bad one, so no allowance for bad rows covers it.
inline constexpr ErrorCode kUnknownToInference = ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE;

/// `what` is such as `The member 'a'`.
[[noreturn]] void failUnknown(std::string_view what);

/// If refusesUnknown(), fails unless `schema` has each column that the input declares, and each element of its Tuples.
void requireKnownColumns(const Header& declared, const Header& schema, const ReadRequest& request,
                         const Settings& settings);

}  // namespace millrace
