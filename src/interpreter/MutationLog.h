#pragma once

#include <deque>
#include <mutex>

#include "sql/Query.h"

namespace millrace {

/// The latest UPDATEs and DELETEs of this process, for system.mutations. Each was done when its statement returned, so
/// this is only a record. Thread-safe.
class MutationLog {
public:
    struct Entry {
        UInt64 number;
        ast::TableName table;
        std::string command;
        std::time_t time;
    };

    void add(ast::TableName table, std::string command) {
        constexpr size_t kMostEntries = 1000;
        const std::scoped_lock lock(mutex_);
        entries_.push_back({entries_.empty() ? 1 : entries_.back().number + 1, std::move(table), std::move(command),
                            std::time(nullptr)});
        if (entries_.size() > kMostEntries) entries_.pop_front();
    }

    std::deque<Entry> entries() const {
        const std::scoped_lock lock(mutex_);
        return entries_;
    }

private:
    mutable std::mutex mutex_;
    std::deque<Entry> entries_;
};

}  // namespace millrace
