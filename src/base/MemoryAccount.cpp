#include "base/MemoryAccount.h"

#include <algorithm>

#include "base/Error.h"
#include "base/ResidentMemory.h"
#include "base/Settings.h"
#include "base/SettingsTable.h"
#include "base/SpillLedger.h"

namespace millrace {
namespace {

constexpr double kMebibyte = 1 << 20;

}  // namespace

MemoryAccount::MemoryAccount(std::string owner, size_t limit, std::shared_ptr<MemoryAccount> parent)
    : owner_(std::move(owner)), parent_(std::move(parent)), ledger_(std::make_unique<SpillLedger>()), limit_(limit) {}

MemoryAccount::~MemoryAccount() = default;

const std::shared_ptr<MemoryAccount>& MemoryAccount::process() {
    // Never destroyed, since allocations may outlast any static.
    static const auto* const account = new std::shared_ptr(std::make_shared<MemoryAccount>("the process", 0, nullptr));
    return *account;
}

std::shared_ptr<MemoryAccount> MemoryAccount::forQuery(const Settings& settings) {
    // Each is 0 by default, and a query that sets none looks none up.
    const auto number = [&](std::string_view name) { return settings.isChanged(name) ? settings.number(name) : 0; };
    auto account = std::make_shared<MemoryAccount>("query", number("max_memory_usage"), process());
    SpillLedger& ledger = account->ledger();
    ledger.isForced = number("force_spilling") != 0;
    ledger.thresholds = {number("max_bytes_before_external_group_by"), number("max_bytes_before_external_sort"),
                         number("max_bytes_before_external_join"), 0};
    ledger.mostBytesOnDisk = number("max_temporary_data_on_disk_size_for_query");
    ledger.chargesUntilFault = number("fail_allocation_number");
    return account;
}

size_t MemoryAccount::used() const {
    const auto charged = static_cast<Int64>(charged_.load(std::memory_order_relaxed));
    return std::max<Int64>(0, charged + adjustment_.load(std::memory_order_relaxed));
}

bool MemoryAccount::isFarFromLimit() const {
    const auto isFar = [this](size_t most) { return most == 0 || used() < most / 8; };
    return isFar(limit_.load(std::memory_order_relaxed)) && std::ranges::all_of(ledger_->thresholds, isFar) &&
           (!parent_ || parent_->isFarFromLimit());
}

void MemoryAccount::charge(size_t bytes) {
    charged_.fetch_add(bytes, std::memory_order_relaxed);
    try {
        requireRoom(bytes);
        if (parent_) parent_->charge(bytes);
    } catch (...) {
        charged_.fetch_sub(bytes, std::memory_order_relaxed);
        throw;
    }
    const size_t total = used();
    size_t highest = peak_.load(std::memory_order_relaxed);
    while (highest < total && !peak_.compare_exchange_weak(highest, total, std::memory_order_relaxed)) {
    }
}

void MemoryAccount::requireRoom(size_t bytes) {
    std::atomic<UInt64>& countdown = ledger_->chargesUntilFault;
    if (countdown.load(std::memory_order_relaxed) != 0 && countdown.fetch_sub(1) == 1) {
        fail(ErrorCode::MEMORY_LIMIT_EXCEEDED, "An allocation has failed, as fail_allocation_number asks");
    }
    const size_t most = limit_.load(std::memory_order_relaxed);
    if (most == 0) return;
    // What the allocator wastes makes operators spill, but fails a query only when there is a great deal of it.
    const size_t tolerance = this == process().get() ? std::min(reconcileResidentMemory(bytes), most / 8) : 0;
    if (used() <= comfortableBytes(most)) return;
    relieve(*this);
    if (const size_t total = used(); total > most && total - most > tolerance + allowedOverdraft()) {
        fail(ErrorCode::MEMORY_LIMIT_EXCEEDED,
             "Memory limit exceeded for {}: it would use {:.2f} MiB, and the maximum is {:.2f} MiB", owner_,
             static_cast<double>(total) / kMebibyte, static_cast<double>(most) / kMebibyte);
    }
}

void MemoryAccount::release(size_t bytes) noexcept {
    charged_.fetch_sub(bytes, std::memory_order_relaxed);
    if (parent_) parent_->release(bytes);
}

void MemoryAccount::adjust(Int64 bytes) noexcept {
    adjustment_.fetch_add(bytes, std::memory_order_relaxed);
    if (parent_) parent_->adjust(bytes);
}

void limitProcessMemory(std::string_view limit) {
    const SettingDefinition setting{.name = "max_server_memory_usage", .type = "UInt64"};
    const size_t bytes = limit.empty() ? 0 : std::stoull(setting.accept(limit));
    MemoryAccount::process()->setLimit(bytes != 0 ? bytes : processMemoryLimit());
}

size_t processMemoryLimit() {
    const size_t limit = MemoryAccount::process()->limit();
    return limit != 0 ? limit : availableMemory() / 5 * 4;
}

}  // namespace millrace
