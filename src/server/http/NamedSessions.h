#pragma once

#include <chrono>
#include <mutex>

#include "interpreter/Session.h"

namespace millrace {

/// The sessions that HTTP clients name with `session_id`, kept between their requests. Thread-safe.
class NamedSessions {
public:
    struct Options {
        std::string id;
        /// How long it is kept after this request.
        std::chrono::seconds timeout{60};
        bool mustExist = false;
    };

    /// The session of that user and id, or else `fresh`, which becomes it. It is the caller's alone until the pointer
    /// is dropped. Fails with SESSION_IS_LOCKED or SESSION_NOT_FOUND.
    std::shared_ptr<Session> borrow(const Options& options, std::unique_ptr<Session> fresh);

private:
    struct Entry {
        std::unique_ptr<Session> session;
        /// Nothing while it is borrowed.
        std::optional<std::chrono::steady_clock::time_point> expiry;
    };

    std::mutex mutex_;
    /// By the serial of the user, and the id.
    std::map<std::pair<UInt64, std::string>, Entry> entries_;
};

}  // namespace millrace
