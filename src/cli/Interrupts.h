#pragma once

#include <atomic>
#include <thread>

#include "interpreter/ProcessList.h"

namespace millrace {

/// While it lasts, Ctrl-C or SIGTERM cancels the running statements, and a second one ends the program.
/// Make it before any other thread starts, so that none of them receives the signals.
class Interrupts {
public:
    explicit Interrupts(const ProcessList& processes);
    Interrupts(const Interrupts&) = delete;
    Interrupts& operator=(const Interrupts&) = delete;
    ~Interrupts();

    bool received() const { return received_; }

private:
    void watch(const ProcessList& processes);

    std::atomic<bool> received_ = false;
    std::atomic<bool> closing_ = false;
    std::thread watcher_;
};

}  // namespace millrace
