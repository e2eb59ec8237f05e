#pragma once

#include <atomic>
#include <memory>
#include <string>

namespace millrace {

/// The bytes held for one query, or for the whole process. A charge also counts against the parent. Thread-safe.
class MemoryAccount {
public:
    /// `owner` names the account in errors. A limit of 0 means none.
    MemoryAccount(std::string owner, size_t limit, std::shared_ptr<MemoryAccount> parent);

    static const std::shared_ptr<MemoryAccount>& process();
    /// The account that this thread's allocations go to: the innermost MemoryScope's, or else the process's.
    static const std::shared_ptr<MemoryAccount>& current();

    /// Throws MEMORY_LIMIT_EXCEEDED, with nothing charged, if this account or an ancestor would pass its limit.
    void charge(size_t bytes);
    void release(size_t bytes) noexcept;

    void setLimit(size_t limit) { limit_ = limit; }
    size_t limit() const { return limit_; }
    size_t used() const { return used_; }
    size_t peak() const { return peak_; }

private:
    std::string owner_;
    std::shared_ptr<MemoryAccount> parent_;
    std::atomic<size_t> limit_;
    std::atomic<size_t> used_ = 0;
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

}  // namespace millrace
