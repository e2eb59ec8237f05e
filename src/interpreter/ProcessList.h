#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/Cancellation.h"
#include "base/Memory.h"
#include "base/Settings.h"

namespace millrace {

/// Who sent a statement.
struct ClientInfo {
    std::string user = "default";
    /// Empty for the command line.
    std::string address;
    /// Empty if the statement has none. No two that are running have the same.
    std::string queryId;
};

/// A statement that is running, with the limits that its settings give it.
struct Process {
    Process(std::string text, ClientInfo sender, const Settings& settings);

    const ClientInfo client;
    const std::string query;
    const std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    const std::shared_ptr<MemoryAccount> memory;
    const std::shared_ptr<Cancellation> cancellation;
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

/// The statements that are running. Thread-safe.
class ProcessList {
public:
    /// The process is listed for as long as it is held.
    ProcessPtr add(std::string query, const ClientInfo& client, const Settings& settings);
    void cancel(std::string_view queryId) const;
    std::vector<ProcessPtr> snapshot() const;

private:
    mutable std::mutex mutex_;
    std::vector<std::weak_ptr<const Process>> processes_;
};

}  // namespace millrace
