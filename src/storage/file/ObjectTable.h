#pragma once

#include "storage/file/FileTable.h"
#include "storage/file/ObjectStore.h"
#include "storage/outside/OutsideTable.h"

namespace millrace {

/// The named argument by which `INSERT INTO t SELECT * FROM file(...)` offers the structure of `t`.
inline constexpr std::string_view kTargetStructure = "insertion_structure";

/// The table of the objects at a location. It takes the arguments that are left in `call`, which are
/// `[format[, structure][, compression]]`, and refuses any others.
TablePtr makeObjectTable(ObjectLocation location, OutsideCall call);
TablePtr makeObjectTable(ObjectLocation location, FileTableOptions options, const Settings& settings);

/// What a module exports for a store that can hold backups. It takes its own arguments from `call`.
using ObjectLocator = ObjectLocation (*)(OutsideCall& call);

/// Whether an argument of s3() is a format or NOSIGN, and so is not a key or a token.
bool endsS3Credentials(std::string_view argument);

}  // namespace millrace
