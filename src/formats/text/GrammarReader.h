#pragma once

#include "formats/FormatRegistry.h"
#include "formats/text/Dialect.h"

namespace millrace {

struct GrammarField {
    /// In the Escaped style, and empty if fields go by position.
    std::string_view name;
    std::string_view text;
};
using GrammarFields = PodVector<GrammarField>;

/// All that a text format with no reader of its own has to say about one input. Its threads share it.
struct Grammar {
    /// Of each field. The last one is also that of any further fields.
    std::vector<TextStyle> styles{TextStyle::Raw};
    /// Consumes some padded text that is not empty, and gives the fields if that was a row.
    std::function<void(std::string_view& text, GrammarFields& fields)> readRow;
    /// As RowSyntax::wholeRows. By default a row is a line.
    std::function<size_t(std::string_view)> wholeRows = [](std::string_view text) { return text.rfind('\n') + 1; };
    /// As RowSyntax::lastRows.
    std::function<size_t(std::string_view)> lastRows = [](std::string_view text) { return text.size(); };
    /// As in TextInput.
    bool guessesRowStarts = false;
    /// The length of what stands before the first row or header, given the start of the input.
    std::function<size_t(std::string_view)> prefixSize;

    /// Of the fields, if the format itself names them.
    std::vector<std::string> names;
    HeaderLines header = HeaderLines::None;
    /// A first row that looks like a header is one.
    bool detectsHeader = false;
    bool raggedRows = false;
    bool hasNulls = true;
};

/// Gives a format its reader and its schema inference. The schema is empty for inference.
void readByGrammar(FormatDefinition& format,
                   const std::function<Grammar(const Header& schema, const Settings&)>& grammarOf);

}  // namespace millrace
