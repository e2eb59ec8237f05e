#pragma once

#include "storage/merge_tree/part/Part.h"

namespace millrace {

/// A row's address holds its part's position in a list, above its own position in that part.
inline constexpr unsigned kAddressRowBits = 40;

/// A field by which a scan is asked for addresses.
Field addressField();

/// The columns that a scan can give besides the stored ones and the address.
Header partVirtualColumns();

/// Reads the rows of some parts that pass the request's filters. One stream gives them in order.
/// If the request has an order, which takes one part, chunks carry their ChunkOrder.
/// In addresses, the parts count from `firstPosition`.
Pipe scanParts(const TableLayoutPtr& layout, std::span<const PartPtr> parts, const ScanRequest& request,
               size_t firstPosition = 0);

}  // namespace millrace
