#pragma once

#include "formats/FormatRegistry.h"
#include "formats/text/TypeGuess.h"

// Looking at the start of a text, for inference and before reading. Nothing here consumes any of the source.

namespace millrace {

/// Shows `readRow` the text from `start` on, from which it consumes a row each time, until the options' limits are
/// reached. `rowsIn` is RowSyntax::lastRows if `last` is set, and otherwise RowSyntax::wholeRows.
void sampleRows(ByteSource& source, size_t start, const InferenceOptions& options,
                const std::function<size_t(std::string_view text, bool last)>& rowsIn,
                const std::function<void(std::string_view&)>& readRow);

/// Guesses the columns of an input from as many rows as the options say.
using Sampler = std::function<TypeGuess(const InferenceOptions&)>;

/// The order of day and month in an input, as inference finds it.
std::optional<DateOrder> findDateOrder(const ReadRequest& request, const Settings& settings, const Sampler& sample);

}  // namespace millrace
