#pragma once

#include <mutex>

namespace millrace {

class ThreadPool;

/// Marks a wait for something outside the process, such as a slow client. If this thread is a pool's, another may take
/// its place meanwhile, so that the wait holds back no other query.
class BlockingScope {
public:
    BlockingScope();
    BlockingScope(const BlockingScope&) = delete;
    BlockingScope& operator=(const BlockingScope&) = delete;
    ~BlockingScope();

private:
    ThreadPool* pool_;
};

/// A mutex whose holder may be in a BlockingScope. Those who wait for it are then blocked as well.
class BlockingMutex {
public:
    void lock();
    void unlock() { mutex_.unlock(); }

private:
    std::timed_mutex mutex_;
};

}  // namespace millrace
