#pragma once

#include "interpreter/ExecuteQuery.h"
#include "protocol/Packets.h"
#include "server/Server.h"
#include "storage/file/FileTable.h"

namespace millrace {

/// One statement from a client of either protocol. What comes with it, such as settings and external tables, lasts
/// only as long as the request, while what SET and USE change stays in the session.
class Request {
public:
    /// An empty id is replaced with a new one.
    Request(Server& server, Session& session, Connection& connection, std::string queryId);
    Request(const Request&) = delete;
    Request& operator=(const Request&) = delete;
    ~Request();

    const std::string& queryId() const { return session_.client.queryId; }

    /// The one statement in the text, which must outlive it. Of an INSERT, the text need only have the start of the
    /// data.
    std::shared_ptr<const ast::Statement> parse(std::string_view text) const;
    /// Begins the statement, and cancels it if the client leaves or, with `anyDataCancels`, sends anything.
    BlockIO& begin(const ast::Statement& statement, std::string_view text, const InsertData& data, bool anyDataCancels);
    /// Runs a pipeline that needs no pushing or pulling, if there is one, and commits. Meanwhile it calls `report` at
    /// the interval, on this thread, while other threads may be at work.
    void run(std::chrono::milliseconds interval = {}, const std::function<void(const Progress&)>& report = {});
    /// Runs a pushing pipeline on the chunks that `next` gives, and commits.
    void push(const std::function<std::optional<Chunk>()>& next);

    /// Known once the statement has committed.
    const Progress& progress() const { return progress_; }

private:
    void commit();

    Server& server_;
    Session& session_;
    Connection& connection_;
    Settings settings_;
    QueryParameters parameters_;
    std::string database_;
    std::optional<Watchdog::Watch> watch_;
    BlockIO io_;
    Progress progress_;
};

Progress progressOf(const Process& process);

/// Lets the present request read these bytes as a table.
void addExternalTable(Session& session, const std::string& name, Buffer bytes, FileTableOptions options);

}  // namespace millrace
