#include "interpreter/ProcessList.h"

#include "base/Error.h"

namespace millrace {

Process::Process(std::string text, ClientInfo sender, const Settings& settings)
    : client(std::move(sender)),
      query(std::move(text)),
      memory(std::make_shared<MemoryAccount>("query", settings.number("max_memory_usage"), MemoryAccount::process())),
      cancellation(std::make_shared<Cancellation>(settings.real("max_execution_time"))) {}

ProcessPtr ProcessList::add(std::string query, const ClientInfo& client, const Settings& settings) {
    auto process = std::make_shared<const Process>(std::move(query), client, settings);
    const std::scoped_lock lock(mutex_);
    std::erase_if(processes_, [](const auto& listed) { return listed.expired(); });
    for (const auto& listed : processes_) {
        const ProcessPtr other = client.queryId.empty() ? nullptr : listed.lock();
        if (other && other->client.queryId == client.queryId) {
            fail(ErrorCode::QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING, "A query with id {} is already running",
                 client.queryId);
        }
    }
    processes_.push_back(process);
    return process;
}

void ProcessList::cancel(std::string_view queryId) const {
    for (const ProcessPtr& process : snapshot()) {
        if (process->client.queryId == queryId) process->cancellation->cancel();
    }
}

std::vector<ProcessPtr> ProcessList::snapshot() const {
    const std::scoped_lock lock(mutex_);
    std::vector<ProcessPtr> running;
    for (const auto& listed : processes_) {
        if (ProcessPtr process = listed.lock()) running.push_back(std::move(process));
    }
    return running;
}

}  // namespace millrace
