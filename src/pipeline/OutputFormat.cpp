#include "pipeline/OutputFormat.h"

namespace millrace {

Processor::Status OutputFormat::prepare() {
    if (done_) return Status::Finished;
    if (!isReady()) return Status::Async;
    while (current_ < inputCount() && input(current_).isFinished()) ++current_;
    if (current_ == inputCount()) return Status::Ready;
    if (input(current_).hasData()) {
        received_ = input(current_).pull();
        return Status::Ready;
    }
    input(current_).setNeeded();
    return Status::NeedData;
}

void OutputFormat::work() {
    if (!std::exchange(started_, true)) start();
    if (!received_) {
        finish();
        done_ = true;
        return;
    }
    Chunk chunk = *std::exchange(received_, std::nullopt);
    if (chunk.rows() == 0) return;
    switch (parts_[current_]) {
        case Part::Rows: consume(std::move(chunk)); break;
        case Part::Totals: consumeTotals(std::move(chunk)); break;
        case Part::Extremes: consumeExtremes(std::move(chunk)); break;
    }
}

std::optional<UInt64> OutputFormat::rowsBeforeLimit() const {
    return rowsBeforeLimit_ ? std::optional(rowsBeforeLimit_->load()) : std::nullopt;
}

}  // namespace millrace
