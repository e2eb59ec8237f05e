#include "cli/Interrupts.h"

#include <csignal>
#include <cstdlib>

#include <pthread.h>

namespace millrace {
namespace {

sigset_t stopSignals() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

}  // namespace

Interrupts::Interrupts(const ProcessList& processes) {
    const sigset_t signals = stopSignals();
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    watcher_ = std::thread([this, &processes] { watch(processes); });
}

Interrupts::~Interrupts() {
    closing_ = true;
    pthread_kill(watcher_.native_handle(), SIGINT);
    watcher_.join();
}

void Interrupts::watch(const ProcessList& processes) {
    constexpr int kKilledBySignal = 128;
    const sigset_t signals = stopSignals();
    for (int signal = 0; sigwait(&signals, &signal) == 0 && !closing_;) {
        if (received_.exchange(true)) std::_Exit(kKilledBySignal + signal);
        for (const ProcessPtr& process : processes.snapshot()) process->cancellation->cancel();
    }
}

}  // namespace millrace
