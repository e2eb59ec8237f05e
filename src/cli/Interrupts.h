#pragma once

#include <atomic>
#include <csignal>
#include <thread>

#include "interpreter/ProcessList.h"

namespace millrace {

/// While it lasts, Ctrl-C cancels the running statements, and a second one ends the program.
class Interrupts {
public:
    /// Keeps SIGINT, and perhaps SIGTERM, from this thread and all that it will start. Make it before any of them.
    struct Signals {
        explicit Signals(bool withTermination);

        sigset_t set{};
    };

    Interrupts(const Signals& signals, const ProcessList& processes);
    Interrupts(const Interrupts&) = delete;
    Interrupts& operator=(const Interrupts&) = delete;
    ~Interrupts();

    bool received() const { return received_; }
    /// Fails with QUERY_WAS_CANCELLED if one was received.
    void check() const;
    /// The next Ctrl-C is a first one again.
    void forget() { received_ = false; }

private:
    void watch(const Signals& signals, const ProcessList& processes);

    std::atomic<bool> received_ = false;
    std::atomic<bool> closing_ = false;
    std::thread watcher_;
};

}  // namespace millrace
