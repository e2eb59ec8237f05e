#pragma once

#include "cli/Options.h"
#include "formats/ByteSink.h"
#include "interpreter/ExecuteQuery.h"
#include "protocol/Packets.h"

namespace millrace {

class Interrupts;

/// Where a result is written.
struct Destination {
    std::string format;
    ByteSinkPtr sink;
};

/// One statement to run.
struct Job {
    const ast::Statement& statement;
    std::string_view text;
    /// For an INSERT that has no data of its own.
    InsertData input;
    /// Called only if the statement has a result.
    std::function<Destination()> openDestination;
};

/// What runs the command line's statements: this process, or a server. Either way, the session that it is made with
/// follows SET and USE.
class Backend {
public:
    virtual ~Backend() = default;

    /// Runs the statement to its end. Returns the number of rows in its result, if it has one.
    virtual std::optional<UInt64> run(const Job& job) = 0;
    /// Of the statement that is running, or else of the last one. Thread-safe.
    virtual Progress progress() const = 0;
};

std::unique_ptr<Backend> makeLocalBackend(const Options& options, Session& session, const InsertData& input);
/// Connects at once, and again whenever it finds the connection lost between two statements.
std::unique_ptr<Backend> makeRemoteBackend(const Options& options, Session& session, const Interrupts& interrupts);

/// For scripts, and for data that is sent as text.
std::string readAll(ByteSource& source);

}  // namespace millrace
