#pragma once

#include "storage/merge_tree/PartSet.h"

namespace millrace {

/// OPTIMIZE: applies the TTL rules, and merges the parts of each chosen partition into one.
void optimizeParts(const PartSetPtr& set, const OptimizeRequest& request, size_t threads);

/// After an insert: has a partition that has too many parts merged in the background, or at once if that has fallen
/// behind or there is no background. Now and then it also has the TTL rules applied.
void tendParts(const PartSetPtr& set, size_t threads);

}  // namespace millrace
