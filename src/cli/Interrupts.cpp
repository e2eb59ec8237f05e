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
    constexpr timespec kPause{.tv_nsec = 20'000'000};
    const sigset_t signals = stopSignals();
    int signal = 0;
    sigwait(&signals, &signal);
    received_ = true;
    // A statement that was just starting is not listed yet, so look again until the program ends.
    for (signal = -1; signal < 0 && !closing_; signal = sigtimedwait(&signals, nullptr, &kPause)) {
        for (const ProcessPtr& process : processes.snapshot()) process->cancellation->cancel();
    }
    if (!closing_) std::_Exit(kKilledBySignal + signal);
}

}  // namespace millrace
