#include "interpreter/ProcessList.h"

namespace millrace {

Process::Process(std::string text, const Settings& settings)
    : query(std::move(text)),
      memory(std::make_shared<MemoryAccount>("query", settings.number("max_memory_usage"), MemoryAccount::process())),
      cancellation(std::make_shared<Cancellation>(settings.real("max_execution_time"))) {}

ProcessPtr ProcessList::add(std::string query, const Settings& settings) {
    auto process = std::make_shared<const Process>(std::move(query), settings);
    const std::scoped_lock lock(mutex_);
    std::erase_if(processes_, [](const auto& listed) { return listed.expired(); });
    processes_.push_back(process);
    return process;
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
