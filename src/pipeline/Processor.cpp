#include "pipeline/Processor.h"

#include "base/Error.h"
#include "pipeline/Scheduler.h"

namespace millrace {

Processor::Processor(const Header& inputHeader, size_t inputs, const Header& outputHeader, size_t outputs) {
    const auto in = std::make_shared<const Header>(inputHeader);
    const auto out = &inputHeader == &outputHeader ? in : std::make_shared<const Header>(outputHeader);
    for (size_t i = 0; i < inputs; ++i) inputs_.push_back(std::make_unique<InputPort>(*this, in, i));
    for (size_t i = 0; i < outputs; ++i) outputs_.push_back(std::make_unique<OutputPort>(*this, out, i));
}

Processor::~Processor() = default;

void Processor::work() { fail(ErrorCode::LOGICAL_ERROR, "{} said Ready but has no work()", name()); }

Processors Processor::expand() { fail(ErrorCode::LOGICAL_ERROR, "{} said ExpandPipeline but has no expand()", name()); }

void Processor::wake() {
    // An owner sees the mark, and prepares it again.
    if ((ownership_.fetch_or(kStale, std::memory_order_acq_rel) & kOwned) == 0) scheduler_->resume(*this);
}

InputPort& Processor::addInput(const Header& header) {
    return *inputs_.emplace_back(std::make_unique<InputPort>(*this, std::make_shared<Header>(header), inputs_.size()));
}

OutputPort& Processor::addOutput(const Header& header) {
    return *outputs_.emplace_back(
        std::make_unique<OutputPort>(*this, std::make_shared<Header>(header), outputs_.size()));
}

bool Processor::allOutputsClosed() const {
    return std::ranges::all_of(outputs_, [](const auto& port) { return port->isClosed(); });
}

const std::vector<Port*>& Processor::takeUpdatedPorts() {
    takenPorts_.clear();
    const std::scoped_lock lock(updatesMutex_);
    takenPorts_.swap(updatedPorts_);
    return takenPorts_;
}

}  // namespace millrace
