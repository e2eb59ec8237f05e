#pragma once

#include "storage/file/ObjectStore.h"

/// A directory, kept as objects under a name in a store. An index of them is written last, so it is whole or absent.
namespace millrace {

bool archiveExists(const ObjectLocation& location);
/// Fails if there is one already.
void uploadArchive(const std::string& directory, const ObjectLocation& location);
void downloadArchive(const ObjectLocation& location, const std::string& directory);

}  // namespace millrace
