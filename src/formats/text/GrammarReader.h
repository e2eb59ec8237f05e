#pragma once

#include "columns/text/TextOptions.h"
#include "formats/FormatRegistry.h"

namespace millrace {

struct GrammarField {
    /// Empty if fields go by position.
    std::string_view name;
    std::string_view text;
};

/// All that a simple text format has to say about reading it. Its threads share it.
struct Grammar {
    /// Of the fields: Raw, Escaped or Quoted.
    TextStyle style = TextStyle::Raw;
    /// Consumes some padded text that is not empty, and gives the fields if that was a row.
    std::function<void(std::string_view& text, std::vector<GrammarField>& fields)> readRow;
    /// As RowSyntax::wholeRows. By default a row is a line.
    size_t (*wholeRows)(std::string_view) = [](std::string_view text) { return text.rfind('\n') + 1; };
};

/// Gives a format its reader and its schema inference.
void readByGrammar(FormatDefinition& format, const std::function<Grammar(const Settings&)>& grammarOf);

}  // namespace millrace
