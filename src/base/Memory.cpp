#include "base/Memory.h"

#include <new>
#include <utility>

#include "base/Error.h"
#include "base/MemoryAccount.h"

namespace millrace {
namespace {

/// Smaller allocations are not worth the shared counters that an account updates.
constexpr size_t kSmallestCharged = 2048;
constexpr size_t kLargestAllocation = size_t{1} << 46;
constexpr double kMebibyte = 1 << 20;

/// Precedes each allocation.
struct alignas(16) Receipt {
    std::shared_ptr<MemoryAccount> account;
    size_t bytes;
};

thread_local const std::shared_ptr<MemoryAccount>* scopedAccount = nullptr;
thread_local Int64 balance = 0;

}  // namespace

MemoryAccount::MemoryAccount(std::string owner, size_t limit, std::shared_ptr<MemoryAccount> parent)
    : owner_(std::move(owner)), parent_(std::move(parent)), limit_(limit) {}

const std::shared_ptr<MemoryAccount>& MemoryAccount::process() {
    static const auto account = std::make_shared<MemoryAccount>("the process", 0, nullptr);
    return account;
}

const std::shared_ptr<MemoryAccount>& MemoryAccount::current() { return scopedAccount ? *scopedAccount : process(); }

void MemoryAccount::charge(size_t bytes) {
    const size_t total = used_.fetch_add(bytes, std::memory_order_relaxed) + bytes;
    try {
        if (const size_t most = limit_; most != 0 && total > most) {
            fail(ErrorCode::MEMORY_LIMIT_EXCEEDED,
                 "Memory limit exceeded for {}: it would use {:.2f} MiB, and the maximum is {:.2f} MiB", owner_,
                 static_cast<double>(total) / kMebibyte, static_cast<double>(most) / kMebibyte);
        }
        if (parent_) parent_->charge(bytes);
    } catch (...) {
        used_.fetch_sub(bytes, std::memory_order_relaxed);
        throw;
    }
    size_t highest = peak_.load(std::memory_order_relaxed);
    while (highest < total && !peak_.compare_exchange_weak(highest, total, std::memory_order_relaxed)) {
    }
}

void MemoryAccount::release(size_t bytes) noexcept {
    used_.fetch_sub(bytes, std::memory_order_relaxed);
    if (parent_) parent_->release(bytes);
}

MemoryScope::MemoryScope(const std::shared_ptr<MemoryAccount>& account)
    : outer_(std::exchange(scopedAccount, &account)) {}

MemoryScope::~MemoryScope() { scopedAccount = outer_; }

void* allocate(size_t bytes) {
    if (bytes > kLargestAllocation) fail(ErrorCode::MEMORY_LIMIT_EXCEEDED, "Cannot allocate {} bytes at once", bytes);
    std::shared_ptr<MemoryAccount> account;
    if (bytes >= kSmallestCharged) {
        account = MemoryAccount::current();
        account->charge(bytes);
    }
    void* memory = ::operator new(sizeof(Receipt) + bytes + kPadding, std::nothrow);
    if (!memory) {
        if (account) account->release(bytes);
        fail(ErrorCode::CANNOT_ALLOCATE_MEMORY, "The system cannot give {} more bytes of memory", bytes);
    }
    balance += static_cast<Int64>(bytes);
    return new (memory) Receipt{.account = std::move(account), .bytes = bytes} + 1;
}

void deallocate(void* memory) noexcept {
    if (!memory) return;
    Receipt* receipt = static_cast<Receipt*>(memory) - 1;
    if (receipt->account) receipt->account->release(receipt->bytes);
    balance -= static_cast<Int64>(receipt->bytes);
    receipt->~Receipt();
    ::operator delete(receipt);
}

Int64 threadMemoryBalance() { return balance; }

}  // namespace millrace
