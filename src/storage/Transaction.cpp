#include "storage/Transaction.h"

#include <mutex>

#include "base/Error.h"
#include "storage/catalog/MetadataStore.h"

namespace millrace {

void Transaction::commit() {
    static std::mutex committing;
    const auto changes = std::exchange(changes_, {});
    MetadataStore* store = nullptr;
    for (const auto& change : changes) {
        change->prepare();
        if (!store) store = change->store();
    }
    {
        const std::scoped_lock lock(committing);
        const auto recordAll = [&] {
            for (const auto& change : changes) change->record();
        };
        if (store) {
            store->atomically(recordAll);
        } else {
            recordAll();
        }
        for (const auto& change : changes) change->publish();
    }
    for (const auto& change : changes) {
        try {
            change->tidy();
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
            // The statement has taken effect, and to report a failure would invite a second try. The next one tidies.
        }
    }
}

}  // namespace millrace
