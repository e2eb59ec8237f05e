#pragma once

#include <condition_variable>
#include <list>
#include <thread>

#include "interpreter/ProcessList.h"
#include "protocol/Connection.h"

namespace millrace {

/// Cancels the queries whose clients have left. Its thread sleeps while no query runs. Thread-safe.
class Watchdog {
public:
    explicit Watchdog(ProcessList& processes);

    /// Watches one query's connection for as long as it lives.
    class Watch {
    public:
        /// With `anyDataCancels`, the client has nothing to send but a request to cancel.
        Watch(Watchdog& watchdog, const Connection& connection, ClientInfo client, bool anyDataCancels);
        Watch(const Watch&) = delete;
        Watch& operator=(const Watch&) = delete;
        ~Watch();

    private:
        friend class Watchdog;

        Watchdog& watchdog_;
        const Connection& connection_;
        ClientInfo client_;
        bool anyDataCancels_;
        std::list<const Watch*>::iterator entry_;
    };

private:
    void run(const std::stop_token& stop);

    ProcessList& processes_;
    std::mutex mutex_;
    std::condition_variable_any watched_;
    std::list<const Watch*> watches_;
    bool asleep_ = false;
    std::jthread thread_;
};

}  // namespace millrace
