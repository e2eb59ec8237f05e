#include "base/MemoryPressure.h"

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#include "base/Cancellation.h"
#include "base/MemoryAccount.h"
#include "base/SpillLedger.h"

namespace millrace {
namespace {

using namespace std::chrono_literals;

/// A Spillable that holds less is never asked, so a small query takes no shared lock.
constexpr size_t kLeastListed = 64 << 10;
/// While there is no hurry, smaller spills than this, or than a 64th of the limit, would only make many tiny writes.
constexpr size_t kLeastWorthSpilling = 4 << 20;

/// What a thread is in the middle of. It may wait only for those that are further down, so none waits in a circle.
enum class Duty : UInt8 { None, Updating, Spilling };
thread_local Duty duty = Duty::None;

class DutyScope {
public:
    explicit DutyScope(Duty inner) : outer_(std::exchange(duty, std::max(duty, inner))) {}
    DutyScope(const DutyScope&) = delete;
    DutyScope& operator=(const DutyScope&) = delete;
    ~DutyScope() { duty = outer_; }

private:
    Duty outer_;
};

struct Registry {
    std::mutex mutex;
    std::vector<Spillable*> spillables;
    /// Only to be compared.
    const MemoryAccount* hasTurn = nullptr;
    std::chrono::steady_clock::time_point turnRenewed;

    /// The accounts that have large Spillables.
    std::atomic<size_t> competitors = 0;
    std::atomic<void (*)(size_t)> shrinkCache = nullptr;
    std::atomic<const std::atomic<size_t>*> cacheBytes = nullptr;
};

Registry& registry() {
    // Never destroyed, since the pool's threads outlast any static.
    static auto* const instance = new Registry;
    return *instance;
}

size_t minus(size_t from, size_t amount) { return from - std::min(from, amount); }

size_t thresholdOf(const MemoryAccount& account, SpillKind kind) {
    return account.ledger().thresholds[std::to_underlying(kind)];
}

size_t cacheBytesIn(const MemoryAccount& account) {
    const std::atomic<size_t>* held = registry().cacheBytes;
    return held && &account == MemoryAccount::process().get() ? held->load() : 0;
}

/// The current query's limit, or its part of the process's if that is less.
size_t fairLimit() {
    size_t least = ~size_t{0};
    for (const MemoryAccount* at = MemoryAccount::current().get(); at; at = at->parent()) {
        const size_t sharers = at->parent() ? 1 : std::max<size_t>(registry().competitors, 1);
        if (at->limit() != 0) least = std::min(least, at->limit() / sharers);
    }
    return least;
}

bool isShortOfMemory() {
    const MemoryAccount& process = *MemoryAccount::process();
    return process.limit() != 0 && fixedBytes(process) > comfortableBytes(process.limit());
}

bool isWithin(const MemoryAccount* inner, const MemoryAccount& outer) {
    while (inner && inner != &outer) inner = inner->parent();
    return inner != nullptr;
}

}  // namespace

/// One thread's effort to bring an account back to its comfortable size.
class Relief {
public:
    explicit Relief(MemoryAccount& account) : account_(account), limit_(account.limit()) {}

    void run() {
        // A busy thread may be waiting for a lock that this one holds, so the wait has an end.
        constexpr auto kLongestWait = 10s;
        constexpr auto kPollInterval = 100us;
        const auto deadline = std::chrono::steady_clock::now() + kLongestWait;
        while (excess() != 0) {
            if (cacheBytesIn(account_) != 0) registry().shrinkCache.load()(excess());
            if (excess() == 0 || duty == Duty::Spilling) return;
            const Step step = choose();
            if (step.claimed) {
                const std::scoped_lock lock(std::adopt_lock, step.claimed->mutex_);
                step.claimed->spill();
            } else if (step.mayWait && isUrgent() && std::chrono::steady_clock::now() < deadline) {
                std::this_thread::sleep_for(kPollInterval);
            } else {
                return;
            }
        }
    }

private:
    struct Step {
        /// Locked.
        Spillable* claimed = nullptr;
        bool mayWait = false;
    };

    size_t excess() const { return minus(account_.used(), comfortableBytes(limit_)); }
    /// Whether so little is left that it will not do to count on busy threads, and go on.
    bool isUrgent() const { return account_.used() > limit_ - (limit_ / 8); }

    Step choose() const {
        using State = Spillable::State;
        const bool urgent = isUrgent();
        const size_t least = urgent ? kLeastListed : std::clamp(limit_ / 64, kLeastListed, kLeastWorthSpilling);
        if (account_.ledger().spillableBytes < least) return {};

        const std::scoped_lock lock(registry().mutex);
        std::vector<std::pair<size_t, Spillable*>> candidates;
        size_t promised = 0;
        Step step;
        for (Spillable* spillable : registry().spillables) {
            const size_t bytes = spillable->bytes_;
            if (bytes < least || !isWithin(spillable->account_.get(), account_)) continue;
            if (spillable->state_ == State::Spilling) {
                promised += bytes;
                step.mayWait = true;
            } else {
                candidates.emplace_back(bytes, spillable);
            }
        }
        std::ranges::sort(candidates, std::greater());
        for (const auto& [bytes, spillable] : candidates) {
            if (promised >= excess()) break;
            const bool isIdle = spillable->state_ == State::Idle;
            if (isIdle && spillable->mutex_.try_lock()) {
                spillable->state_ = State::Spilling;
                return {.claimed = spillable};
            }
            spillable->isAsked_ = true;
            const bool canWait = isIdle || duty == Duty::None;
            step.mayWait = step.mayWait || canWait;
            if (canWait || !urgent) promised += bytes;
        }
        return step;
    }

    MemoryAccount& account_;
    size_t limit_;
};

void relieve(MemoryAccount& account) { Relief(account).run(); }

size_t allowedOverdraft() {
    constexpr size_t kWhileSpilling = 8 << 20;
    return duty == Duty::Spilling ? kWhileSpilling : 0;
}

size_t fixedBytes(const MemoryAccount& account) {
    return minus(account.used(), account.ledger().spillableBytes + cacheBytesIn(account));
}

Spillable::Spillable(SpillKind kind, std::function<void()> spill)
    : kind_(kind),
      spill_(std::move(spill)),
      account_(MemoryAccount::current()),
      cancellation_(Cancellation::current()) {}

Spillable::~Spillable() {
    withdraw();
    if (isListed_ && --account_->ledger().largeSpillables == 0) --registry().competitors;
}

void Spillable::update(const std::function<size_t()>& change) {
    const std::scoped_lock lock(mutex_);
    if (error_) std::rethrow_exception(error_);
    state_ = State::Updating;
    try {
        const DutyScope scope(Duty::Updating);
        const size_t bytes = change();
        if (!isPinned_) setBytes(bytes);
    } catch (...) {
        // The data may be half changed, and not fit to be spilled.
        error_ = std::current_exception();
        setBytes(0);
    }
    if (mustSpill()) spill();
    state_ = State::Idle;
    if (error_) std::rethrow_exception(error_);
}

void Spillable::pin() {
    withdraw();
    if (error_) std::rethrow_exception(error_);
}

void Spillable::withdraw() noexcept {
    const std::scoped_lock lock(mutex_);
    setBytes(0);
    if (std::exchange(isPinned_, true) || !isListed_) return;
    const std::scoped_lock listLock(registry().mutex);
    std::erase(registry().spillables, this);
}

void Spillable::setBytes(size_t bytes) {
    if (!isListed_ && bytes >= kLeastListed) {
        const std::scoped_lock lock(registry().mutex);
        registry().spillables.push_back(this);
        if (account_->ledger().largeSpillables++ == 0) ++registry().competitors;
        isListed_ = true;
        bytes_ = 0;
    }
    const size_t growth = bytes - bytes_.exchange(bytes);
    if (!isListed_ || growth == 0) return;
    for (MemoryAccount* account = account_.get(); account; account = account->parent()) {
        account->ledger().spillableBytes += growth;
    }
}

bool Spillable::mustSpill() const {
    if (bytes_ == 0) return false;
    if (isAsked_ || account_->ledger().isForced) return true;
    const size_t threshold = thresholdOf(*account_, kind_);
    return threshold != 0 && account_->used() > threshold && bytes_ >= std::min(threshold / 8, kLeastWorthSpilling);
}

void Spillable::spill() noexcept {
    state_ = State::Spilling;
    try {
        const DutyScope scope(Duty::Spilling);
        const MemoryScope memory(account_);
        const CancellationScope cancellation(cancellation_);
        if (bytes_ != 0) spill_();
    } catch (...) {
        error_ = std::current_exception();
    }
    setBytes(0);
    isAsked_ = false;
    state_ = State::Idle;
}

MemoryGrant::MemoryGrant(std::shared_ptr<MemoryAccount> account, size_t bytes)
    : account_(std::move(account)), bytes_(bytes) {
    for (MemoryAccount* at = account_.get(); at; at = at->parent()) at->ledger().grantedBytes += bytes_;
}

MemoryGrant& MemoryGrant::operator=(MemoryGrant&& other) noexcept {
    std::swap(account_, other.account_);
    std::swap(bytes_, other.bytes_);
    return *this;
}

MemoryGrant::~MemoryGrant() {
    for (MemoryAccount* at = account_.get(); at; at = at->parent()) at->ledger().grantedBytes -= bytes_;
}

std::optional<MemoryGrant> MemoryGrant::request(SpillKind kind, size_t held, size_t more) {
    const std::shared_ptr<MemoryAccount>& account = MemoryAccount::current();
    const size_t bytes = held + more;
    const size_t threshold = thresholdOf(*account, kind);
    if (account->ledger().isForced || (threshold != 0 && bytes > threshold)) return std::nullopt;
    MemoryGrant grant(account, bytes);
    // To spill so little would take more memory than it frees.
    if (bytes <= 4 * kLeastListed) return grant;
    for (const MemoryAccount* at = account.get(); at; at = at->parent()) {
        const size_t limit = at->limit();
        if (limit == 0) continue;
        if (at->ledger().grantedBytes > limit / 5 * 3 || fixedBytes(*at) + more > comfortableBytes(limit)) {
            return std::nullopt;
        }
    }
    return grant;
}

size_t shareBytes(size_t threads) {
    constexpr size_t kSmallestShare = 256 << 10;
    constexpr size_t kOperatorsInQuery = 8;
    if (isSpillingForced()) return kSmallestShare;
    return std::max(fairLimit() / kOperatorsInQuery / threads, kSmallestShare);
}

size_t pieceBytes(size_t threads) {
    constexpr size_t kLargestPiece = 256 << 20;
    return std::min(shareBytes(threads), kLargestPiece);
}

size_t affordableThreads(size_t wanted) {
    constexpr size_t kBytesPerThread = 32 << 20;
    return std::min(wanted, std::max<size_t>(fairLimit() / kBytesPerThread, 2));
}

bool hasRoomToDouble(size_t bytes) {
    if (bytes < kLeastListed) return true;
    for (const MemoryAccount* at = MemoryAccount::current().get(); at; at = at->parent()) {
        // The old copy of its largest part lives on while the new one is filled.
        if (at->limit() != 0 && fixedBytes(*at) + (5 * bytes / 2) > comfortableBytes(at->limit())) return false;
    }
    return true;
}

bool mustGiveWay() {
    // A query that is silent for this long may be waiting for its client, or for another query.
    constexpr auto kLongestSilence = 200ms;
    Registry& all = registry();
    if (all.competitors.load(std::memory_order_relaxed) < 2) return false;
    const MemoryAccount* query = MemoryAccount::current().get();
    if (!isShortOfMemory() || query->ledger().largeSpillables == 0) return false;
    const auto now = std::chrono::steady_clock::now();
    const std::scoped_lock lock(all.mutex);
    if (all.hasTurn != query && now < all.turnRenewed + kLongestSilence) return true;
    all.hasTurn = query;
    all.turnRenewed = now;
    return false;
}

void awaitMemoryForQuery() {
    constexpr auto kPollInterval = 5ms;
    // What stays put for this long is held for idle clients, who may never come back.
    constexpr auto kLongestStandstill = 500ms;
    const MemoryAccount& account = *MemoryAccount::process();
    size_t last = 0;
    auto still = 0ms;
    while (isShortOfMemory() && registry().competitors != 0 && still < kLongestStandstill) {
        checkCancelled();
        const size_t charged = account.charged();
        still = std::exchange(last, charged) == charged ? still + kPollInterval : 0ms;
        std::this_thread::sleep_for(kPollInterval);
    }
}

bool isSpillingForced() { return MemoryAccount::current()->ledger().isForced; }

void setShrinkableCache(void (*shrink)(size_t bytes), const std::atomic<size_t>& held) {
    registry().shrinkCache = shrink;
    registry().cacheBytes = &held;
}

}  // namespace millrace
