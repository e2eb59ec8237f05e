#include "pipeline/Port.h"

#include "base/Error.h"
#include "pipeline/Processor.h"

namespace millrace {

void Port::raise(UInt8 flag) {
    if ((flags() & flag) != 0) return;
    slot_->flags.fetch_or(flag, std::memory_order_acq_rel);
    owner_.changedPorts_.push_back(this);
}

Int64& Port::ownerMemory() const { return owner_.memory_; }

std::string Port::describeState() const {
    const UInt8 state = flags();
    if ((state & kClosed) != 0) return "closed";
    if ((state & kHasData) != 0) return "has data";
    if ((state & kFinished) != 0) return "finished";
    return (state & kNeeded) != 0 ? "needed" : "not needed";
}

Chunk InputPort::pull() {
    Chunk chunk = std::move(slot_->chunk);
    rows_ += chunk.rows();
    bytes_ += slot_->bytes;
    ownerMemory() += slot_->memory;
    slot_->flags.fetch_and(static_cast<UInt8>(~(kHasData | kNeeded)), std::memory_order_acq_rel);
    return chunk;
}

void OutputPort::push(Chunk chunk) {
    if (chunk.rows() != 0 && chunk.columns().size() != header().size()) {
        fail(ErrorCode::LOGICAL_ERROR, "{} gave {} columns for the header ({})", owner_.name(), chunk.columns().size(),
             describe(header()));
    }
    slot_->bytes = chunk.byteSize();
    slot_->memory = std::clamp<Int64>(ownerMemory(), 0, static_cast<Int64>(slot_->bytes));
    ownerMemory() -= slot_->memory;
    rows_ += chunk.rows();
    bytes_ += slot_->bytes;
    slot_->chunk = std::move(chunk);
    raise(kHasData);
}

void connect(OutputPort& output, InputPort& input) {
    if (output.peer_ || input.peer_ || !sameLayout(output.header(), input.header())) {
        fail(ErrorCode::LOGICAL_ERROR, "Cannot connect {} ({}) to {} ({})", output.owner().name(),
             describe(output.header()), input.owner().name(), describe(input.header()));
    }
    output.peer_ = &input;
    input.peer_ = &output;
    output.slot_ = input.slot_ = std::make_shared<Port::Slot>();
}

}  // namespace millrace
