#include "cli/Interrupts.h"

#include <cstdlib>

#include <pthread.h>

#include "base/Error.h"

namespace millrace {

Interrupts::Signals::Signals(bool withTermination) {
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    if (withTermination) sigaddset(&set, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

Interrupts::Interrupts(const Signals& signals, const ProcessList& processes)
    : watcher_([this, signals, &processes] { watch(signals, processes); }) {}

Interrupts::~Interrupts() {
    closing_ = true;
    pthread_kill(watcher_.native_handle(), SIGINT);
    watcher_.join();
}

void Interrupts::check() const {
    if (received_) fail(ErrorCode::QUERY_WAS_CANCELLED, "The statement was interrupted");
}

void Interrupts::watch(const Signals& signals, const ProcessList& processes) {
    constexpr int kKilledBySignal = 128;
    constexpr timespec kPause{.tv_nsec = 20'000'000};
    while (!closing_) {
        // A statement that was just starting is not listed yet, so after a signal it keeps looking.
        const int signal =
            received_ ? sigtimedwait(&signals.set, nullptr, &kPause) : sigwaitinfo(&signals.set, nullptr);
        if (signal > 0 && !closing_ && received_.exchange(true)) std::_Exit(kKilledBySignal + signal);
        if (!received_) continue;
        for (const ProcessPtr& process : processes.snapshot()) process->cancellation->cancel();
    }
}

}  // namespace millrace
