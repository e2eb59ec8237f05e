#pragma once

#include "base/Settings.h"
#include "columns/Header.h"

// Where the schemas of Protobuf and Cap'n Proto come from: a file, the text of a setting, or the columns.

namespace millrace {

enum class SchemaLanguage : UInt8 { Protobuf, CapnProto };

struct SchemaText {
    /// As readSchemaFile() takes it. Imports are relative to its folder.
    std::string path;
    std::string text;
    /// The type of a row. Empty stands for the first type in the text.
    std::string message;
};

/// As `format_schema` says, or else generated from `header`, which is empty if the columns are not known.
SchemaText findSchemaText(SchemaLanguage language, const Header& header, const Settings& settings);

/// Nothing if there is no such file. On a server the path is relative to its directory of schemas, and must lie in it.
std::optional<std::string> readSchemaFile(const std::string& path);

/// The schema that ClickHouse gives these columns. Fails for a name or a type that the language cannot have.
std::string generateSchema(SchemaLanguage language, const Header& header, std::string_view message);

}  // namespace millrace
