#include "server/http/NamedSessions.h"

namespace millrace {

std::shared_ptr<Session> NamedSessions::borrow(const Options& options, std::unique_ptr<Session> fresh) {
    constexpr size_t kMostSessions = 10000;
    using Clock = std::chrono::steady_clock;
    const std::scoped_lock lock(mutex_);
    const Clock::time_point now = Clock::now();
    std::erase_if(entries_, [&](const auto& named) { return named.second.expiry && *named.second.expiry <= now; });

    const std::pair key(fresh->client.userSerial, options.id);
    auto found = entries_.find(key);
    if (found == entries_.end()) {
        if (options.mustExist) fail(ErrorCode::SESSION_NOT_FOUND, "There is no session {}", options.id);
        if (entries_.size() >= kMostSessions) {
            fail(ErrorCode::TOO_MANY_SIMULTANEOUS_QUERIES, "There are already {} sessions", kMostSessions);
        }
        found = entries_.emplace(key, Entry{.session = std::move(fresh)}).first;
    } else if (!found->second.expiry) {
        fail(ErrorCode::SESSION_IS_LOCKED, "Session {} is in use by another request", options.id);
    }
    Entry& entry = found->second;
    entry.expiry.reset();
    return {entry.session.get(), [this, &entry, timeout = options.timeout](Session* /*session*/) {
                const std::scoped_lock returning(mutex_);
                entry.expiry = Clock::now() + timeout;
            }};
}

}  // namespace millrace
