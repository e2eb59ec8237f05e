#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

namespace millrace {

class Settings;
struct SpillLedger;

/// The bytes held for one query, or for the whole process. A charge also counts against the parent. Thread-safe.
///
/// A charge that brings an account near its limit first has memory given back: see MemoryPressure.h.
class alignas(64) MemoryAccount {
public:
    /// `owner` names the account in errors. A limit of 0 means none.
    MemoryAccount(std::string owner, size_t limit, std::shared_ptr<MemoryAccount> parent);
    ~MemoryAccount();

    static const std::shared_ptr<MemoryAccount>& process();
    /// The account that this thread's allocations go to: the innermost MemoryScope's, or else the process's.
    static const std::shared_ptr<MemoryAccount>& current();
    /// With the limit and the rules for spilling that the settings give.
    static std::shared_ptr<MemoryAccount> forQuery(const Settings& settings);

    /// Throws MEMORY_LIMIT_EXCEEDED, with nothing charged, if this account or an ancestor would pass its limit.
    void charge(size_t bytes);
    void release(size_t bytes) noexcept;
    /// Adds or takes away bytes that are counted in bulk, such as those of small allocations. It checks no limit.
    void adjust(std::int64_t bytes) noexcept;

    void setLimit(size_t limit) { limit_ = limit; }
    size_t limit() const { return limit_; }
    size_t used() const;
    /// Whether it and its ancestors use under an eighth of their limits and thresholds for spilling.
    bool isFarFromLimit() const;
    /// The part of used() that came through charge(). It is exact while the account is no thread's current one.
    size_t charged() const { return charged_; }
    size_t peak() const { return peak_; }

    MemoryAccount* parent() const { return parent_.get(); }
    SpillLedger& ledger() const { return *ledger_; }

private:
    void requireRoom(size_t bytes);

    std::string owner_;
    std::shared_ptr<MemoryAccount> parent_;
    std::unique_ptr<SpillLedger> ledger_;
    std::atomic<size_t> limit_;
    std::atomic<size_t> charged_ = 0;
    std::atomic<std::int64_t> adjustment_ = 0;
    std::atomic<size_t> peak_ = 0;
};

/// Directs this thread's allocations to an account, which must outlive the scope.
class MemoryScope {
public:
    explicit MemoryScope(const std::shared_ptr<MemoryAccount>& account);
    MemoryScope(const MemoryScope&) = delete;
    MemoryScope& operator=(const MemoryScope&) = delete;
    ~MemoryScope();

private:
    const std::shared_ptr<MemoryAccount>* outer_;
};

/// Sets max_server_memory_usage, which is spelled as a setting is: "4G". An empty text, or 0, stands for 80% of the
/// cgroup's limit or of the machine's memory.
void limitProcessMemory(std::string_view limit);
/// That limit, or what it would be by default if none has been set.
size_t processMemoryLimit();

}  // namespace millrace
