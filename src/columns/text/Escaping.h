#pragma once

#include <string_view>

#include "base/PodVector.h"
#include "columns/text/TextOptions.h"

// Strings in each text style. Whatever takes `out` appends to it.

namespace millrace {

/// With the backslash escapes of TabSeparated and SQL.
void writeEscaped(std::string_view text, PodVector<char>& out);
/// These three add the quotes as well.
void writeQuoted(std::string_view text, PodVector<char>& out);
void writeCsvString(std::string_view text, PodVector<char>& out);
void writeJsonString(std::string_view text, PodVector<char>& out, bool escapeSlashes = true);
void writeXmlString(std::string_view text, PodVector<char>& out);
void writeMarkdownString(std::string_view text, PodVector<char>& out);

/// What a style puts around a string: one quote, or nothing.
constexpr std::string_view quoteOf(TextStyle style) {
    if (style == TextStyle::Quoted) return "'";
    return style == TextStyle::Csv || style == TextStyle::Json ? "\"" : "";
}

/// The start of some input, in quotes, for an error.
std::string excerpt(std::string_view text);

/// Whether a style writes all of this text as it is, apart from any quotes around it.
bool needsNoEscapes(std::string_view text, TextStyle style);

/// Undoes backslash escapes. Where `mark` is given, a doubled one stands for one.
void unescape(std::string_view text, PodVector<char>& out, char mark = 0);
/// A CSV field without its quotes, if it has any.
void unquoteCsv(std::string_view field, PodVector<char>& out);

}  // namespace millrace
