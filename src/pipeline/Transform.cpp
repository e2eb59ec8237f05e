#include "pipeline/Transform.h"

namespace millrace {
namespace {

Chunk release(std::optional<Chunk>& holder) { return std::exchange(holder, std::nullopt).value(); }

void dropIfEmpty(std::optional<Chunk>& holder) {
    if (holder && !hasContent(*holder)) holder.reset();
}

}  // namespace

Processor::Status Transform::prepare() {
    if (output().isClosed()) return Status::Finished;
    inputEnded_ = inputEnded_ || input().isFinished();
    if (inputEnded_) input().close();
    if (produced_ && output().canPush()) output().push(release(produced_));
    if (inputEnded_ && flushed_ && !hasMore_ && !produced_) return Status::Finished;
    if (produced_ || !output().canPush()) return Status::PortFull;
    if (hasMore_ || inputEnded_) return Status::Ready;
    if (input().hasData()) {
        received_ = input().pull();
        return Status::Ready;
    }
    input().setNeeded();
    return Status::NeedData;
}

void SimpleTransform::work() {
    produced_ = release(received_);
    // A chunk with no rows is here only for its info, and may have no columns.
    if (produced_->rows() != 0) transform(*produced_);
    dropIfEmpty(produced_);
}

void InflatingTransform::work() {
    if (received_) {
        Chunk chunk = release(received_);
        if (chunk.rows() == 0) return;
        consume(std::move(chunk));
    } else if (!hasMore_) {
        finish();
        flushed_ = true;
    }
    produced_ = generate();
    hasMore_ = produced_.has_value();
    dropIfEmpty(produced_);
}

MergingTransform::MergingTransform(const Header& input, size_t inputs, const Header& output)
    : Processor(input, inputs, output, 1), requested_(inputs) {
    std::iota(requested_.rbegin(), requested_.rend(), 0);
}

Processor::Status MergingTransform::prepare() {
    if (done_ || output().isClosed()) return Status::Finished;
    if (produced_ && output().canPush()) output().push(release(produced_));
    if (produced_ || !output().canPush()) return Status::PortFull;
    if (!std::exchange(started_, true)) {
        for (size_t i = 0; i < inputCount(); ++i) input(i).setNeeded();
    }
    while (!requested_.empty()) {
        InputPort& port = input(requested_.back());
        std::optional<Chunk> chunk;
        if (!port.isFinished()) {
            if (!port.hasData()) return Status::NeedData;
            chunk = port.pull();
            port.setNeeded();
            if (chunk->rows() == 0) continue;
        }
        received_.emplace_back(port.index(), std::move(chunk));
        requested_.pop_back();
    }
    return Status::Ready;
}

void MergingTransform::work() {
    for (auto& [index, chunk] : received_) consume(index, std::move(chunk));
    received_.clear();
    produced_ = merge();
    done_ = !produced_;
    dropIfEmpty(produced_);
}

Processor::Status SummarizingTransform::prepare() {
    OutputPort& rows = output(0);
    OutputPort& side = output(1);
    if (allOutputsClosed()) return Status::Finished;
    if (summary_) {
        if (side.canPush()) {
            side.push(release(summary_));
            return Status::Finished;
        }
        return side.isClosed() ? Status::Finished : Status::PortFull;
    }

    if (rows.isClosed()) produced_.reset();
    if (produced_ && rows.canPush()) rows.push(release(produced_));
    if (produced_) return Status::PortFull;
    if (input().isFinished() || rows.isClosed()) {
        input().close();
        rows.finish();
        return Status::Ready;
    }
    if (!rows.canPush()) return Status::PortFull;
    if (input().hasData()) {
        received_ = input().pull();
        return Status::Ready;
    }
    input().setNeeded();
    return Status::NeedData;
}

void SummarizingTransform::work() {
    if (!received_) {
        summary_ = summarize();
        return;
    }
    produced_ = release(received_);
    if (produced_->rows() != 0) transform(*produced_);
    dropIfEmpty(produced_);
}

}  // namespace millrace
