#include "interpreter/ProcessList.h"

#include "base/MemoryAccount.h"

namespace millrace {
namespace {

constexpr size_t kMostLogBytes = 8 << 20;

/// About what it takes to keep a process in the log.
size_t bytesOf(const Process& process) {
    constexpr size_t kFixedBytes = 800;
    return kFixedBytes + process.query.size() + process.client.queryId.size() + process.logComment.size() +
           (process.error ? process.error->message().size() : 0);
}

}  // namespace

Process::Process(std::string text, std::string_view statementKind, ClientInfo sender, std::string currentDatabase,
                 const Settings& settings)
    : client(std::move(sender)),
      query(std::move(text)),
      kind(statementKind),
      database(std::move(currentDatabase)),
      logComment(settings.text("log_comment")),
      memory(MemoryAccount::forQuery(settings)),
      cancellation(
          std::make_shared<Cancellation>(settings.real("max_execution_time"), settings.number("max_rows_to_read"))) {}

void Process::run(const std::function<void()>& work) const {
    const ProcessScope scope(*this);
    try {
        work();
    } catch (...) {
        error = Error::current();
        throw;
    }
}

void ProcessList::admit(const ClientInfo& client, const Settings& settings, bool isUrgent) const {
    size_t ofUser = 0;
    for (const ProcessPtr& other : running_) {
        if (other->client.user == client.user) ++ofUser;
        if (client.queryId.empty() || other->client.queryId != client.queryId) continue;
        fail(ErrorCode::QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING, "A query with id {} is already running", client.queryId);
    }
    const auto check = [&](size_t running, std::string_view name, size_t limit) {
        if (isUrgent || limit == 0 || running < limit) return;
        fail(ErrorCode::TOO_MANY_SIMULTANEOUS_QUERIES, "Too many simultaneous queries: {} is {}", name, limit);
    };
    check(running_.size(), "max_concurrent_queries", limit_);
    for (const auto& [running, name] : {std::pair{running_.size(), "max_concurrent_queries_for_all_users"},
                                        std::pair{ofUser, "max_concurrent_queries_for_user"}}) {
        if (settings.isChanged(name)) check(running, name, settings.number(name));
    }
}

ProcessPtr ProcessList::add(std::shared_ptr<Process> process, const Settings& settings, bool isUrgent) {
    {
        const std::scoped_lock lock(mutex_);
        admit(process->client, settings, isUrgent);
        running_.push_back(process);
    }
    const Process* const handle = process.get();
    return {handle, [this, process = std::move(process),
                     isLogged = settings.flag("log_queries")](const Process* /*handle*/) { end(process, isLogged); }};
}

void ProcessList::end(const std::shared_ptr<Process>& process, bool isLogged) {
    const Usage& usage = process->usage();
    const std::scoped_lock lock(mutex_);
    std::erase(running_, process);
    process->end_ = std::chrono::steady_clock::now();
    process->ended_ = true;
    ++totals_.queries;
    if (process->error) ++totals_.failures;
    totals_.microseconds += process->elapsed() / std::chrono::microseconds(1);
    totals_.readRows += usage.readRows;
    totals_.readBytes += usage.readBytes;
    if (!process->error) {
        totals_.writtenRows += usage.writtenRows;
        totals_.writtenBytes += usage.writtenBytes;
    }
    if (!isLogged) return;
    log_.push_back(process);
    for (logBytes_ += bytesOf(*process); logBytes_ > kMostLogBytes; log_.pop_front()) {
        logBytes_ -= bytesOf(*log_.front());
    }
}

void ProcessList::cancel(const ClientInfo& client) const {
    const std::scoped_lock lock(mutex_);
    for (const ProcessPtr& process : running_) {
        if (process->client.queryId == client.queryId && process->client.user == client.user) {
            process->cancellation->cancel();
        }
    }
}

std::vector<ProcessPtr> ProcessList::snapshot() const {
    const std::scoped_lock lock(mutex_);
    return running_;
}

std::vector<ProcessPtr> ProcessList::log() const {
    const std::scoped_lock lock(mutex_);
    return {log_.begin(), log_.end()};
}

ProcessList::Totals ProcessList::totals() const {
    const std::scoped_lock lock(mutex_);
    return totals_;
}

}  // namespace millrace
