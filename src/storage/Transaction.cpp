#include "storage/Transaction.h"

#include <deque>
#include <mutex>

#include <semaphore.h>

#include "base/Cancellation.h"
#include "base/Error.h"
#include "base/MemoryAccount.h"
#include "storage/catalog/MetadataStore.h"

namespace millrace {
namespace {

/// The standard library's semaphore spins and yields before it sleeps, which is wasted on a wait for the disk.
class Turn {
public:
    Turn() { sem_init(&semaphore_, 0, 0); }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { sem_destroy(&semaphore_); }

    /// The waiter may destroy it at once.
    void give() { sem_post(&semaphore_); }
    void await() {
        while (sem_wait(&semaphore_) != 0) {
        }
    }

private:
    sem_t semaphore_{};
};

/// A transaction on its way through the queue.
struct Commit {
    std::span<const std::shared_ptr<Change>> changes;
    MetadataStore* store = nullptr;
    bool isIndependent = true;
    /// Its one change has not been prepared.
    bool isTiny = false;
    /// The commit that has absorbed its change.
    const Commit* carrier = nullptr;
    std::exception_ptr error;
    bool isDone = false;
    /// Given when it is done, or is first in line.
    Turn turn;
};

void forEachChange(std::span<Commit* const> group, void (Change::*stage)()) {
    for (const Commit* commit : group) {
        if (commit->error) continue;
        for (const auto& change : commit->changes) (*change.*stage)();
    }
}

void attempt(std::span<Commit* const> commits, const std::function<void()>& action) {
    try {
        action();
    } catch (...) {
        for (Commit* commit : commits) commit->error = commit->error ? commit->error : std::current_exception();
    }
}

void prepareTiny(std::span<Commit* const> group) {
    // The work is for several statements, so the limits of this thread's own must not end it.
    static const auto kNever = std::make_shared<Cancellation>();
    const CancellationScope cancellation(kNever);
    const MemoryScope memory(MemoryAccount::process());
    for (auto rest = group; !rest.empty(); rest = rest.subspan(1)) {
        const Commit& first = *rest.front();
        if (!first.isTiny || first.carrier) continue;
        for (Commit* later : rest.subspan(1)) {
            if (!later->isTiny || later->carrier || !first.changes.front()->absorb(*later->changes.front())) continue;
            later->carrier = &first;
            later->changes = {};
        }
        attempt(rest.first(1), [&] { forEachChange(rest.first(1), &Change::prepare); });
    }
}

/// Transactions of one store, with one sync for all.
void commitTogether(std::span<Commit* const> group) {
    prepareTiny(group);
    for (Commit* const& commit : group) {
        attempt({&commit, 1}, [&] { forEachChange({&commit, 1}, &Change::check); });
        if (!commit->changes.empty() && commit->changes.front()->isRepeat()) commit->changes = {};
    }
    attempt(group, [&] {
        const auto record = [&] { forEachChange(group, &Change::record); };
        if (MetadataStore* store = group.front()->store) {
            store->atomically(record);
        } else {
            record();
        }
        forEachChange(group, &Change::publish);
    });
    for (Commit* commit : group) {
        if (commit->carrier) commit->error = commit->carrier->error;
    }
}

/// Lets one thread commit at a time. The first in line takes along those behind it that it can.
class CommitQueue {
public:
    void run(Commit& commit) {
        std::unique_lock lock(mutex_);
        waiting_.push_back(&commit);
        if (waiting_.size() > 1) {
            lock.unlock();
            commit.turn.await();
            if (commit.isDone) return;
            lock.lock();
        }
        const auto joins = [&](const Commit* other) {
            return commit.isIndependent && other->isIndependent && other->store == commit.store;
        };
        const std::vector<Commit*> group(waiting_.begin(),
                                         std::find_if_not(waiting_.begin() + 1, waiting_.end(), joins));
        lock.unlock();
        commitTogether(group);
        lock.lock();
        waiting_.erase(waiting_.begin(), waiting_.begin() + std::ssize(group));
        Commit* const next = waiting_.empty() ? nullptr : waiting_.front();
        lock.unlock();
        if (next) next->turn.give();
        for (Commit* member : group | std::views::drop(1)) {
            member->isDone = true;
            member->turn.give();
        }
    }

private:
    std::mutex mutex_;
    std::deque<Commit*> waiting_;
};

}  // namespace

void Transaction::commit() {
    static CommitQueue queue;
    if (changes_.empty()) return;
    const auto changes = std::exchange(changes_, {});
    Commit commit{.changes = changes, .isTiny = changes.size() == 1 && changes.front()->isTiny()};
    for (const auto& change : changes) {
        if (!commit.isTiny) change->prepare();
        if (!commit.store) commit.store = change->store();
        commit.isIndependent &= change->isIndependent();
    }
    queue.run(commit);
    if (commit.error) std::rethrow_exception(commit.error);
    for (const auto& change : commit.changes) {
        try {
            change->tidy();
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
            // The statement has taken effect, and to report a failure would invite a second try. The next one tidies.
        }
    }
}

}  // namespace millrace
