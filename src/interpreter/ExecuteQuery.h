#pragma once

#include "formats/ByteSource.h"
#include "interpreter/Session.h"
#include "pipeline/QueryPipeline.h"

namespace millrace {

/// A statement that has begun. Its caller runs the pipeline, if there is one, within Process::run, and then calls
/// `finish`. A BlockIO that is dropped before that has changed no table.
struct BlockIO {
    ProcessPtr process;
    /// The session's, with the statement's own.
    Settings settings;
    /// Commits what the statement did.
    std::function<void()> finish;
    /// Pulling for a result, pushing for an INSERT that waits for rows, and otherwise completed or empty.
    QueryPipeline pipeline;

    /// Completes a pulling pipeline, and has `finish` note the size of the result in the process.
    void sendResultTo(std::unique_ptr<OutputFormat> format);
};

/// Data in some format, for an INSERT that has none in its text.
struct InsertData {
    ByteSourcePtr source;
    /// For a statement that names none. If it is empty too, the format is detected.
    std::string format;
};

/// Begins a statement. An INSERT that finds data neither in its text nor in `data` gives a pushing pipeline.
BlockIO executeQuery(const ast::Statement& statement, std::string_view text, Session& session,
                     const InsertData& data = {});

/// The session's limits and parameters.
ParseOptions parseOptionsOf(const Session& session);

}  // namespace millrace
