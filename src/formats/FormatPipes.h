#pragma once

#include "formats/FormatRegistry.h"
#include "pipeline/OutputFormat.h"
#include "pipeline/Sink.h"

namespace millrace {

class QueryPipelineBuilder;

/// The end of a pulling pipeline, which writes its result in a format.
std::unique_ptr<OutputFormat> makeOutputFormat(std::string_view format, ByteSinkPtr sink, const Header& header,
                                               const Settings& settings);
/// The same with any writer. `name` is for EXPLAIN.
std::unique_ptr<OutputFormat> makeOutputFormat(std::string name, const Header& header,
                                               std::shared_ptr<FormatWriter> writer);

/// Readies `rows`, and returns what makes the sinks through which all of its streams share one writer. One stream is
/// written in order. The caller finishes the writer.
SinkFactory writeStreams(QueryPipelineBuilder& rows, const std::shared_ptr<FormatWriter>& writer);

}  // namespace millrace
