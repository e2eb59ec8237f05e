#pragma once

#include "pipeline/QueryPipeline.h"

namespace millrace {

// Each returns the lines of an EXPLAIN statement's result.

/// EXPLAIN PIPELINE: steps in brackets, and beneath each its processors with their counts.
std::vector<std::string> explainPipeline(const QueryPipeline& pipeline, bool withHeaders);

/// EXPLAIN PIPELINE graph = 1: the same in Graphviz's language.
std::vector<std::string> explainPipelineGraph(const QueryPipeline& pipeline, bool withHeaders);

/// EXPLAIN ANALYZE: runs a pulling pipeline, drops its result, and reports what each step and processor cost.
std::vector<std::string> explainAnalyze(QueryPipeline& pipeline);

/// EXPLAIN ANALYZE json = 1: the same as one line of JSON, which lists the processors and the edges between them.
std::vector<std::string> explainAnalyzeJson(QueryPipeline& pipeline);

}  // namespace millrace
