#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/Cancellation.h"
#include "base/Error.h"
#include "base/MemoryAccount.h"
#include "base/Settings.h"

namespace millrace {

/// Who sent a statement.
struct ClientInfo {
    std::string user = "default";
    /// Tells the user from any who has the name later.
    UInt64 userSerial = 0;
    /// Empty for the command line.
    std::string address;
    /// Empty if the statement has none. No two that are running have the same.
    std::string queryId;
};

/// A statement that is running or has ended, with the limits that its settings give it.
class Process {
public:
    Process(std::string text, std::string_view statementKind, ClientInfo sender, std::string currentDatabase,
            const Settings& settings);

    /// Does some of the statement's work within a ProcessScope, and notes any error that comes of it.
    void run(const std::function<void()>& work) const;
    /// A statement that ends without this counts as failed.
    void succeed() const { error.reset(); }

    const Usage& usage() const { return cancellation->usage; }
    bool hasEnded() const { return ended_; }
    std::chrono::nanoseconds elapsed() const { return (ended_ ? end_ : std::chrono::steady_clock::now()) - start; }

    const ClientInfo client;
    const std::string query;
    /// `Select`, `Insert`, `Create`: a literal.
    const std::string_view kind;
    const std::string database;
    const std::string logComment;
    const std::chrono::system_clock::time_point startTime = std::chrono::system_clock::now();
    const std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    const std::shared_ptr<MemoryAccount> memory;
    const std::shared_ptr<Cancellation> cancellation;

    /// Only the statement's own thread may touch these until it has ended.
    mutable std::optional<Error> error = Error(ErrorCode::QUERY_WAS_CANCELLED, "The statement was given up");
    mutable bool hasBegun = false;
    mutable UInt64 resultRows = 0;
    mutable UInt64 resultBytes = 0;

private:
    friend class ProcessList;

    std::chrono::steady_clock::time_point end_;
    std::atomic<bool> ended_ = false;
};

using ProcessPtr = std::shared_ptr<const Process>;

/// Puts this thread's work, and that of executors made meanwhile, under a process's limits.
class ProcessScope {
public:
    explicit ProcessScope(const Process& process) : memory_(process.memory), cancellation_(process.cancellation) {}

private:
    MemoryScope memory_;
    CancellationScope cancellation_;
};

/// The statements that are running, and the latest that have ended. Thread-safe.
class ProcessList {
public:
    /// Over all the statements that have ended.
    struct Totals {
        UInt64 queries = 0;
        UInt64 failures = 0;
        UInt64 microseconds = 0;
        UInt64 readRows = 0;
        UInt64 readBytes = 0;
        UInt64 writtenRows = 0;
        UInt64 writtenBytes = 0;
    };

    /// max_concurrent_queries. 0 means no limit.
    void limitTo(size_t queries) { limit_ = queries; }

    /// The process runs for as long as the result is held, which the list must outlive. Unless it `isUrgent`, it is
    /// refused if too many others are running.
    ProcessPtr add(std::shared_ptr<Process> process, const Settings& settings, bool isUrgent);
    /// Spares a query that has the same id and another user.
    void cancel(const ClientInfo& client) const;

    std::vector<ProcessPtr> snapshot() const;
    /// Oldest first.
    std::vector<ProcessPtr> log() const;
    Totals totals() const;

private:
    void admit(const ClientInfo& client, const Settings& settings, bool isUrgent) const;
    void end(const std::shared_ptr<Process>& process, bool isLogged);

    std::atomic<size_t> limit_ = 0;
    mutable std::mutex mutex_;
    std::vector<ProcessPtr> running_;
    std::deque<ProcessPtr> log_;
    size_t logBytes_ = 0;
    Totals totals_;
};

}  // namespace millrace
