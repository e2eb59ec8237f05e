#include "base/Memory.h"

#include <bit>
#include <new>
#include <utility>

#include "base/Error.h"
#include "base/MemoryAccount.h"
#include "base/MemoryMeter.h"
#include "base/SpillLedger.h"
#include "base/ThreadHeap.h"

namespace millrace {
namespace {

/// Smaller allocations are not worth an update of shared counters each, so a thread posts their sum now and then.
constexpr size_t kSmallestCharged = 2048;
constexpr Int64 kMostUnposted = 64 << 10;
constexpr size_t kMostCredit = size_t{1} << 20;
constexpr size_t kLargestAllocation = size_t{1} << 46;

/// Precedes each allocation.
struct alignas(16) Receipt {
    /// Null for a small allocation.
    std::shared_ptr<MemoryAccount> charged;
    /// The tags of the account and the meter that were current.
    UInt32 payer;
    UInt32 meter;
    size_t bytes;
};

/// Tells an object from others without referring to it, since it may have gone before an allocation is freed.
UInt32 tagOf(const void* object) { return static_cast<UInt32>(std::bit_cast<UInt64>(object) / alignof(Int64)); }

constexpr size_t kOverhead = sizeof(Receipt) + kPadding;

/// Bytes before the receipt. mimalloc starts a large block on a cache line, and these make its contents do so too, so
/// that no vector is split between two. That is for speed only: the shared heaps align less.
constexpr size_t leadFor(size_t bytes) { return bytes < kSmallestCharged ? 0 : 64 - sizeof(Receipt); }

thread_local const std::shared_ptr<MemoryAccount>* scopedAccount = nullptr;
thread_local MemoryMeter* scopedMeter = nullptr;
thread_local Int64 balance = 0;
/// What small allocations have yet to add to the scoped account.
thread_local Int64 unposted = 0;
/// Bytes that have been freed but are still charged to the scoped account. With them the buffers that come and go with
/// each chunk touch no shared counter.
thread_local size_t credit = 0;
/// Whether the scoped account is counting down to a fault, and so must see small allocations too.
thread_local bool countsAllocations = false;

void post() noexcept {
    if (unposted != 0) MemoryAccount::current()->adjust(std::exchange(unposted, 0));
}

void returnCredit() noexcept {
    if (credit != 0) MemoryAccount::current()->release(std::exchange(credit, 0));
}

void charge(MemoryAccount& current, size_t bytes) {
    if (bytes <= credit) {
        credit -= bytes;
        return;
    }
    returnCredit();
    current.charge(bytes);
}

void release(MemoryAccount& payer, size_t bytes) noexcept {
    const bool mayKeep = scopedAccount != nullptr && scopedAccount->get() == &payer && !countsAllocations;
    if (!mayKeep || credit + bytes > kMostCredit || !payer.isFarFromLimit()) return payer.release(bytes);
    credit += bytes;
}

void enter(const std::shared_ptr<MemoryAccount>* account) noexcept {
    post();
    returnCredit();
    scopedAccount = account;
    countsAllocations = account != nullptr && (*account)->ledger().chargesUntilFault != 0;
}

void countSmall(UInt32 payer, Int64 bytes) noexcept {
    if (!scopedAccount || tagOf(scopedAccount->get()) != payer) return MemoryAccount::process()->adjust(bytes);
    unposted += bytes;
    if (unposted < -kMostUnposted) post();
}

}  // namespace

const std::shared_ptr<MemoryAccount>& MemoryAccount::current() { return scopedAccount ? *scopedAccount : process(); }

MemoryScope::MemoryScope(const std::shared_ptr<MemoryAccount>& account) : outer_(scopedAccount) { enter(&account); }

MemoryScope::~MemoryScope() { enter(outer_); }

MemoryMeter::Scope::Scope(MemoryMeter& meter) : outer_(std::exchange(scopedMeter, &meter)) {}

MemoryMeter::Scope::~Scope() { scopedMeter = outer_; }

void* allocate(size_t bytes) {
    if (bytes > kLargestAllocation) fail(ErrorCode::MEMORY_LIMIT_EXCEEDED, "Cannot allocate {} bytes at once", bytes);
    const std::shared_ptr<MemoryAccount>& account = MemoryAccount::current();
    const bool isSmall = bytes < kSmallestCharged;
    if (!isSmall) {
        charge(*account, bytes);
        chooseHeapFor(bytes);
    } else if (unposted > kMostUnposted || countsAllocations) {
        post();
        account->charge(0);
    }
    auto* memory = static_cast<char*>(::operator new(leadFor(bytes) + bytes + kOverhead, std::nothrow));
    if (!memory) {
        if (!isSmall) account->release(bytes);
        fail(ErrorCode::CANNOT_ALLOCATE_MEMORY, "The system cannot give {} more bytes of memory", bytes);
    }
    if (isSmall) countSmall(tagOf(account.get()), static_cast<Int64>(bytes + kOverhead));
    balance += static_cast<Int64>(bytes);
    if (scopedMeter) scopedMeter->add(static_cast<Int64>(bytes + kOverhead));
    auto* receipt = new (memory + leadFor(bytes))
        Receipt{.payer = tagOf(account.get()), .meter = tagOf(scopedMeter), .bytes = bytes};
    if (!isSmall) receipt->charged = account;
    return receipt + 1;
}

void deallocate(void* memory) noexcept {
    if (!memory) return;
    Receipt* receipt = static_cast<Receipt*>(memory) - 1;
    if (receipt->charged) {
        release(*receipt->charged, receipt->bytes);
    } else {
        countSmall(receipt->payer, -static_cast<Int64>(receipt->bytes + kOverhead));
    }
    balance -= static_cast<Int64>(receipt->bytes);
    if (scopedMeter && tagOf(scopedMeter) == receipt->meter)
        scopedMeter->add(-static_cast<Int64>(receipt->bytes + kOverhead));
    char* start = reinterpret_cast<char*>(receipt) - leadFor(receipt->bytes);
    receipt->~Receipt();
    ::operator delete(start);
}

Int64 threadMemoryBalance() { return balance; }

}  // namespace millrace
