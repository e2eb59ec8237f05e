#pragma once

#include "pipeline/OutputFormat.h"
#include "pipeline/Source.h"

namespace millrace {

// The two ends through which an executor's caller and its workers exchange one chunk at a time.

/// The start of a pushing pipeline.
class PushedSource final : public Source {
public:
    using Source::Source;
    std::string name() const override { return "PushedSource"; }

    bool isHungry() const { return state_ == State::Hungry; }
    /// Requires isHungry(). Nothing ends the stream.
    void feed(std::optional<Chunk> chunk) {
        chunk_ = std::move(chunk);
        state_ = State::Fed;
        wake();
    }

private:
    enum class State : UInt8 { Busy, Hungry, Fed };

    bool isReady() override {
        State state = State::Busy;
        state_.compare_exchange_strong(state, State::Hungry);
        return state == State::Fed;
    }
    std::optional<Chunk> generate() override {
        state_ = State::Busy;
        return std::move(chunk_);
    }

    std::atomic<State> state_ = State::Busy;
    std::optional<Chunk> chunk_;
};

/// The end of a pipeline that a pulling executor runs. It asks for no chunk until the last has been taken.
class LazyOutputFormat final : public OutputFormat {
public:
    using OutputFormat::OutputFormat;
    std::string name() const override { return "LazyOutputFormat"; }

    bool hasChunk() const { return full_; }
    /// Requires hasChunk().
    Chunk take() {
        Chunk chunk = std::move(chunk_);
        full_ = false;
        wake();
        return chunk;
    }

    /// To be read once the pipeline has finished.
    Chunk totals;
    Chunk extremes;

private:
    bool isReady() override { return !full_; }
    void consume(Chunk chunk) override {
        chunk_ = std::move(chunk);
        full_ = true;
    }
    void consumeTotals(Chunk chunk) override { totals = std::move(chunk); }
    void consumeExtremes(Chunk chunk) override { extremes = std::move(chunk); }

    std::atomic<bool> full_ = false;
    Chunk chunk_;
};

}  // namespace millrace
