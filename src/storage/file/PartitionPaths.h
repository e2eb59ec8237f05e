#pragma once

#include "columns/Header.h"
#include "storage/file/ObjectStore.h"
#include "types/Value.h"

/// Values in the names of files and folders, as in `city=New%20York/`, the way that Hive writes them.
namespace millrace {

/// Where a path takes the value of its partition.
inline constexpr std::string_view kPartitionPlaceholder = "{_partition_id}";

/// With `%` and two hex digits for each byte that `keeps` refuses.
std::string percentEncoded(std::string_view text, bool (*keeps)(char));
/// A `%` without two hex digits stands for itself.
std::string percentDecoded(std::string_view text);

/// Text, or a NULL, as part of one name. It has no slash or glob and no dot at its start, so it can neither leave its
/// folder nor hide in it.
std::string escapePartitionValue(std::optional<std::string_view> text);

/// A column for each key of the `key=value` folders in the objects' names, of a type that holds all its values as they
/// are written.
Header inferPathColumns(std::span<const StoredObject> objects);
/// The value of one of them, or of a declared column of that name.
Value pathValue(const StoredObject& object, const Field& column, const ObjectStore& store);

}  // namespace millrace
