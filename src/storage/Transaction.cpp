#include "storage/Transaction.h"

#include <deque>
#include <mutex>
#include <semaphore>

#include "base/Error.h"
#include "storage/catalog/MetadataStore.h"

namespace millrace {
namespace {

/// A prepared transaction, on its way through the queue.
struct Commit {
    std::span<const std::shared_ptr<Change>> changes;
    MetadataStore* store = nullptr;
    bool isIndependent = true;
    std::exception_ptr error;
    bool isDone = false;
    /// Released when it is done or is first in line. Whoever releases it holds it too, since the waiter then goes.
    std::shared_ptr<std::binary_semaphore> turn = std::make_shared<std::binary_semaphore>(0);
};

void forEachChange(std::span<Commit* const> group, void (Change::*stage)()) {
    for (const Commit* commit : group) {
        if (commit->error) continue;
        for (const auto& change : commit->changes) (*change.*stage)();
    }
}

/// Transactions of one store, with one sync for all.
void commitTogether(std::span<Commit* const> group) {
    const auto attempt = [](std::span<Commit* const> commits, const std::function<void()>& action) {
        try {
            action();
        } catch (...) {
            for (Commit* commit : commits) commit->error = commit->error ? commit->error : std::current_exception();
        }
    };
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
}

/// Lets one thread commit at a time. The first in line takes along those behind it that it can.
class CommitQueue {
public:
    void run(Commit& commit) {
        std::unique_lock lock(mutex_);
        waiting_.push_back(&commit);
        if (waiting_.size() > 1) {
            lock.unlock();
            commit.turn->acquire();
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
        const auto next = waiting_.empty() ? nullptr : waiting_.front()->turn;
        lock.unlock();
        if (next) next->release();
        for (Commit* member : group | std::views::drop(1)) {
            member->isDone = true;
            auto(member->turn)->release();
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
    Commit commit{.changes = changes};
    for (const auto& change : changes) {
        change->prepare();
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
