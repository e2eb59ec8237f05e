#include "base/Memory.h"

#include <new>
#include <utility>

#include "base/Error.h"
#include "base/MemoryAccount.h"

namespace millrace {
namespace {

/// Smaller allocations are not worth an update of shared counters each, so a thread posts their sum now and then.
constexpr size_t kSmallestCharged = 2048;
constexpr Int64 kMostUnposted = 64 << 10;
constexpr size_t kLargestAllocation = size_t{1} << 46;

/// Precedes each allocation.
struct alignas(16) Receipt {
    /// Null for a small allocation.
    std::shared_ptr<MemoryAccount> charged;
    /// Only to be compared: the account of a small allocation may have gone.
    const MemoryAccount* payer;
    size_t bytes;
};

constexpr size_t kOverhead = sizeof(Receipt) + kPadding;

thread_local const std::shared_ptr<MemoryAccount>* scopedAccount = nullptr;
thread_local Int64 balance = 0;
/// What small allocations have yet to add to the scoped account.
thread_local Int64 unposted = 0;

void post() noexcept {
    if (unposted != 0) MemoryAccount::current()->adjust(std::exchange(unposted, 0));
}

void countSmall(const MemoryAccount* payer, Int64 bytes) noexcept {
    if (!scopedAccount || scopedAccount->get() != payer) return MemoryAccount::process()->adjust(bytes);
    unposted += bytes;
    if (unposted < -kMostUnposted) post();
}

}  // namespace

const std::shared_ptr<MemoryAccount>& MemoryAccount::current() { return scopedAccount ? *scopedAccount : process(); }

MemoryScope::MemoryScope(const std::shared_ptr<MemoryAccount>& account) : outer_(scopedAccount) {
    post();
    scopedAccount = &account;
}

MemoryScope::~MemoryScope() {
    post();
    scopedAccount = outer_;
}

void* allocate(size_t bytes) {
    if (bytes > kLargestAllocation) fail(ErrorCode::MEMORY_LIMIT_EXCEEDED, "Cannot allocate {} bytes at once", bytes);
    const std::shared_ptr<MemoryAccount>& account = MemoryAccount::current();
    const bool isSmall = bytes < kSmallestCharged;
    if (!isSmall) {
        account->charge(bytes);
    } else if (unposted > kMostUnposted) {
        post();
        account->charge(0);
    }
    void* memory = ::operator new(bytes + kOverhead, std::nothrow);
    if (!memory) {
        if (!isSmall) account->release(bytes);
        fail(ErrorCode::CANNOT_ALLOCATE_MEMORY, "The system cannot give {} more bytes of memory", bytes);
    }
    if (isSmall) countSmall(account.get(), static_cast<Int64>(bytes + kOverhead));
    balance += static_cast<Int64>(bytes);
    return new (memory) Receipt{.charged = isSmall ? nullptr : account, .payer = account.get(), .bytes = bytes} + 1;
}

void deallocate(void* memory) noexcept {
    if (!memory) return;
    Receipt* receipt = static_cast<Receipt*>(memory) - 1;
    if (receipt->charged) {
        receipt->charged->release(receipt->bytes);
    } else {
        countSmall(receipt->payer, -static_cast<Int64>(receipt->bytes + kOverhead));
    }
    balance -= static_cast<Int64>(receipt->bytes);
    receipt->~Receipt();
    ::operator delete(receipt);
}

Int64 threadMemoryBalance() { return balance; }

}  // namespace millrace
