#include "server/Watchdog.h"

namespace millrace {

Watchdog::Watchdog(ProcessList& processes)
    : processes_(processes), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Watchdog::run(const std::stop_token& stop) {
    constexpr std::chrono::milliseconds kInterval(50);
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
        asleep_ = true;
        watched_.wait(lock, stop, [&] { return !watches_.empty(); });
        asleep_ = false;
        watched_.wait_for(lock, stop, kInterval, [] { return false; });
        for (const Watch* watch : watches_) {
            const Connection::Activity activity = watch->connection_.activity();
            if (activity == Connection::Activity::Left ||
                (activity == Connection::Activity::Sent && watch->anyDataCancels_)) {
                processes_.cancel(watch->client_);
            }
        }
    }
}

Watchdog::Watch::Watch(Watchdog& watchdog, const Connection& connection, ClientInfo client, bool anyDataCancels)
    : watchdog_(watchdog), connection_(connection), client_(std::move(client)), anyDataCancels_(anyDataCancels) {
    const std::scoped_lock lock(watchdog_.mutex_);
    entry_ = watchdog_.watches_.insert(watchdog_.watches_.end(), this);
    if (watchdog_.asleep_) watchdog_.watched_.notify_one();
}

Watchdog::Watch::~Watch() {
    const std::scoped_lock lock(watchdog_.mutex_);
    watchdog_.watches_.erase(entry_);
}

}  // namespace millrace
