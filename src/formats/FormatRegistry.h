#pragma once

#include <functional>

#include "base/Settings.h"
#include "columns/Header.h"
#include "formats/ByteSink.h"
#include "formats/ByteSource.h"
#include "formats/FormatReader.h"
#include "formats/FormatWriter.h"

namespace millrace {

struct ReadRequest {
    ByteSourcePtr source;
    /// The columns that the input should have. A format that names its columns matches them by name, and gives
    /// default values for one that is absent.
    Header schema;
    /// The positions in `schema` of the columns to read, each at most once.
    std::vector<size_t> wanted;
    /// The schema came from inferSchema(), not from a user.
    bool inferred = false;
};

/// Consumes nothing of the source.
using SchemaInference = std::function<Header(const ByteSourcePtr&, const Settings&)>;
using WriterFactory =
    std::function<std::unique_ptr<FormatWriter>(ByteSinkPtr, const Header&, const Settings&, bool appending)>;

SchemaInference oneStringColumn(const char* name);

struct FormatDefinition {
    std::string name;
    std::vector<std::string> aliases;
    /// Without the dot, in lower case.
    std::vector<std::string> extensions;
    /// More rows may follow a finished output, written with `appending` set.
    bool appendable = false;

    // Each of these is empty if the format cannot do it.
    SchemaInference inferSchema;
    std::function<std::unique_ptr<FormatReader>(const ReadRequest&, const Settings&)> read;
    WriterFactory write;
};

/// A constant of this type in a format's file registers it: `const FormatFamily kFamily(define);`
struct FormatFamily {
    explicit FormatFamily(void (*define)(std::vector<FormatDefinition>&)) noexcept;
};

const std::vector<FormatDefinition>& allFormats();

/// By name or alias, in any case. These fail if there is no such format, or none in that direction.
const FormatDefinition& findFormat(std::string_view name);
const FormatDefinition& inputFormat(std::string_view name);
const FormatDefinition& outputFormat(std::string_view name);

/// By the file's extension; null if no format has it.
const FormatDefinition* formatOfPath(std::string_view path);
/// The format that the first bytes of an input suggest.
const FormatDefinition& detectFormat(ByteSource& source);

std::unique_ptr<FormatWriter> makeFormatWriter(std::string_view format, ByteSinkPtr sink, const Header& header,
                                               const Settings& settings);

}  // namespace millrace
