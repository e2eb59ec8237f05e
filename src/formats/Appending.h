#pragma once

#include "formats/Compression.h"
#include "formats/FormatRegistry.h"

// Rows are added to a file only if they will be read back as they were written. `file` gives its bytes as they are
// stored, and is consumed. A refusal is CANNOT_APPEND_TO_FILE.

namespace millrace {

/// What must precede the new rows: a line break, for a text that lacks its last one. Refuses a text that is in UTF-16
/// or is one JSON array.
std::string_view jointForRows(const ByteSourcePtr& file, Compression compression, const FormatDefinition& format);

/// Refuses a file whose header, separator, line ends or decimal marks differ from those of the new rows.
void requireSameLayout(const ByteSourcePtr& file, Compression compression, const FormatDefinition& format,
                       const Header& columns, const Settings& settings);

}  // namespace millrace
