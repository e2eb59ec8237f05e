#pragma once

#include <optional>

#include "pipeline/Processor.h"

namespace millrace {

/// The protocol of a processor with one input and one output. Derive from one of the three classes that follow.
/// All of them drop a result that has no rows and no info.
class Transform : public Processor {
public:
    Transform(const Header& input, const Header& output) : Processor(input, 1, output, 1) {}

    Status prepare() final;

    const Header& inputHeader() const { return input().header(); }
    const Header& outputHeader() const { return output().header(); }

protected:
    /// Treats the input as ended after the current chunk, which stops the work upstream.
    void stopReading() { inputEnded_ = true; }

private:
    friend class SimpleTransform;
    friend class InflatingTransform;

    std::optional<Chunk> received_;
    std::optional<Chunk> produced_;
    bool inputEnded_ = false;
    bool hasMore_ = false;
    bool flushed_ = false;
};

/// Turns each chunk into one chunk.
class SimpleTransform : public Transform {
public:
    SimpleTransform(const Header& input, const Header& output) : Transform(input, output) { flushed_ = true; }

    void work() final;

protected:
    virtual void transform(Chunk& chunk) = 0;
};

/// Gives any number of chunks for each one that it takes, and any number at the end.
class InflatingTransform : public Transform {
public:
    using Transform::Transform;

    void work() final;

protected:
    /// After each call of these two, generate() is called until it returns nothing.
    virtual void consume(Chunk chunk) = 0;
    virtual void finish() {}
    virtual std::optional<Chunk> generate() = 0;
};

/// Takes its whole input before it gives anything.
class AccumulatingTransform : public InflatingTransform {
public:
    using InflatingTransform::InflatingTransform;

protected:
    /// Called after the last consume(), until it returns nothing.
    virtual std::optional<Chunk> drain() = 0;

private:
    void finish() final { draining_ = true; }
    std::optional<Chunk> generate() final { return draining_ ? drain() : std::nullopt; }

    bool draining_ = false;
};

/// Makes one stream of several, and chooses which input to read next. Each input works one chunk ahead.
class MergingTransform : public Processor {
public:
    MergingTransform(const Header& input, size_t inputs, const Header& output);

    Status prepare() final;
    void work() final;

protected:
    /// Delivers an input's next chunk that has rows, or nothing at its end. The first of every input is delivered
    /// before the first merge(), and later ones as request() asks.
    virtual void consume(size_t input, std::optional<Chunk> chunk) = 0;
    /// The next chunk, which may be empty, or nothing at the end.
    virtual std::optional<Chunk> merge() = 0;
    /// Has consume() called for this input before the next merge().
    void request(size_t input) { requested_.push_back(input); }

private:
    std::vector<size_t> requested_;
    std::vector<std::pair<size_t, std::optional<Chunk>>> received_;
    std::optional<Chunk> produced_;
    bool started_ = false;
    bool done_ = false;
};

/// Transforms a stream chunk by chunk, and then gives one chunk about all of it on a second output, such as extremes.
class SummarizingTransform : public Processor {
public:
    /// If the first output is closed early, the summary covers only the rows so far.
    SummarizingTransform(const Header& input, const Header& output) : Processor(input, 1, output, 2) {}

    Status prepare() final;
    void work() final;

protected:
    virtual void transform(Chunk& chunk) = 0;
    virtual Chunk summarize() = 0;

private:
    std::optional<Chunk> received_;
    std::optional<Chunk> produced_;
    std::optional<Chunk> summary_;
};

/// Whether a chunk is worth a hand-off.
inline bool hasContent(const Chunk& chunk) { return chunk.rows() != 0 || chunk.info; }

}  // namespace millrace
