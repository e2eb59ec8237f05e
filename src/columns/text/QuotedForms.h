#pragma once

#include "columns/text/ValueReader.h"

// The syntax of the Quoted style, for ValueReader to put its types' forms into.

namespace millrace {

using ReaderForm = std::shared_ptr<const ValueReader::Form>;

/// Gives the contents of a string to `quoted`, and a number or a word to `bare`, which may be null.
ReaderForm quotedScalar(ReaderForm quoted, ReaderForm bare);
/// Reads NULL too: as the default, if the builder is not Nullable.
ReaderForm quotedNullable(ReaderForm inner);
ReaderForm quotedArray(ReaderForm element);
ReaderForm quotedTuple(std::vector<ReaderForm> elements);
ReaderForm quotedMap(ReaderForm key, ReaderForm value);

}  // namespace millrace
