#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "base/Integers.h"

namespace millrace {

class MemoryAccount;

/// An account's rules for spilling, and its record of it. Operators go through MemoryPressure.h and SpillFile.
struct SpillLedger {
    std::map<std::string, UInt64> written() {
        const std::scoped_lock lock(mutex);
        return bytesWritten;
    }

    bool isForced = false;
    /// For each SpillKind, the query's size past which such operators spill. For these three, 0 means none.
    std::array<size_t, 4> thresholds{};
    size_t mostBytesOnDisk = 0;
    /// Counts down to the charge that is to fail.
    std::atomic<UInt64> chargesUntilFault = 0;

    /// These three include the accounts below this one.
    std::atomic<size_t> spillableBytes = 0;
    std::atomic<size_t> grantedBytes = 0;
    std::atomic<size_t> bytesOnDisk = 0;
    /// Its own Spillables that have grown large enough to matter.
    std::atomic<size_t> largeSpillables = 0;

    std::mutex mutex;
    /// All that each kind of operator has written.
    std::map<std::string, UInt64> bytesWritten;
};

/// The use past which an account has memory given back.
inline size_t comfortableBytes(size_t limit) { return limit - (limit / 4); }

/// Brings an account back to its comfortable size, as far as the cache and the Spillables allow.
void relieve(MemoryAccount& account);

/// How far past a limit this thread may go: a spill that failed for want of a buffer would free nothing.
size_t allowedOverdraft();

/// What an account holds that neither spilling nor shrinking the cache can free.
size_t fixedBytes(const MemoryAccount& account);

}  // namespace millrace
