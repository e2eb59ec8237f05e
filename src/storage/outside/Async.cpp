#include "storage/outside/Async.h"

#include <poll.h>

#include "base/Blocking.h"
#include "base/Cancellation.h"
#include "base/MemoryAccount.h"
#include "pipeline/QueryPipelineBuilder.h"

namespace millrace {
namespace {

/// A thread that exchanges chunks with a processor, and wakes it when anything changes.
class Companion {
public:
    /// Companions that may wait for each other share a Cancellation, so that all stop when the first is destroyed.
    Companion(Processor& processor, std::shared_ptr<Cancellation> cancellation)
        : processor_(processor), cancellation_(std::move(cancellation)) {}
    Companion(const Companion&) = delete;
    Companion& operator=(const Companion&) = delete;
    ~Companion() {
        cancellation_->cancel();
        close();
        if (thread_.joinable()) thread_.join();
    }

    bool hasStarted() const { return thread_.joinable(); }

    void start(std::function<void()> body) {
        thread_ = std::thread([this, body = std::move(body), account = MemoryAccount::current()] {
            const MemoryScope memory(account);
            const CancellationScope scope(cancellation_);
            try {
                body();
            } catch (...) {
                error_ = std::current_exception();
            }
            ended_ = true;
            processor_.wake();
        });
    }

    bool hasEnded() const { return ended_; }
    /// Passes on what ended the thread, if that was an error.
    void rethrow() const {
        if (ended_ && error_) std::rethrow_exception(error_);
    }

    bool isEmpty() const { return count_ == 0; }
    bool isFull() const { return count_ >= kCapacity; }

    /// Waits for room. False after close().
    bool put(Chunk chunk) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return closed_ || !isFull(); });
        if (closed_) return false;
        chunks_.push_back(std::move(chunk));
        ++count_;
        changed_.notify_one();
        return true;
    }

    /// Waits for a chunk. Nothing once there are none and close() was called.
    std::optional<Chunk> take() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return closed_ || !isEmpty(); });
        if (isEmpty()) return std::nullopt;
        Chunk chunk = std::move(chunks_.front());
        chunks_.pop_front();
        // A thread that fills the queue is left asleep until it can add several.
        if (--count_ <= kCapacity / 2) changed_.notify_one();
        return chunk;
    }

    void close() {
        const std::scoped_lock lock(mutex_);
        closed_ = true;
        changed_.notify_one();
    }

private:
    static constexpr size_t kCapacity = 8;

    Processor& processor_;
    std::shared_ptr<Cancellation> cancellation_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Chunk> chunks_;
    std::atomic<size_t> count_ = 0;
    bool closed_ = false;
    std::exception_ptr error_;
    std::atomic<bool> ended_ = false;
    std::thread thread_;
};

class AsyncSource final : public Source {
public:
    AsyncSource(std::string name, const Header& header, ChunkGenerator next, std::shared_ptr<Cancellation> cancellation)
        : Source(header), name_(std::move(name)), next_(std::move(next)), companion_(*this, std::move(cancellation)) {}

    std::string name() const override { return name_; }

private:
    bool isReady() override { return !companion_.hasStarted() || companion_.hasEnded() || !companion_.isEmpty(); }

    std::optional<Chunk> generate() override {
        if (!companion_.hasStarted()) {
            companion_.start([this] { produce(); });
            return Chunk();
        }
        if (companion_.isEmpty()) {
            companion_.rethrow();
            return std::nullopt;
        }
        std::optional<Chunk> chunk = companion_.take();
        countRowsRead(chunk->rows());
        countBytesRead(chunk->byteSize());
        return chunk;
    }

    void produce() {
        while (std::optional<Chunk> chunk = next_()) {
            checkCancelled();
            if (!hasContent(*chunk)) continue;
            if (!companion_.put(std::move(*chunk))) return;
            wake();
        }
    }

    std::string name_;
    ChunkGenerator next_;
    /// Last, so that its thread has stopped before the rest goes.
    Companion companion_;
};

/// Its output carries no data, and finishes when all chunks are consumed.
class AsyncSink final : public Processor {
public:
    AsyncSink(std::string name, const Header& header, std::function<void(Chunk)> consume)
        : Processor(header, 1, header, 1),
          name_(std::move(name)),
          consume_(std::move(consume)),
          companion_(*this, std::make_shared<Cancellation>()) {}

    std::string name() const override { return name_; }

    Status prepare() override {
        if (done_) return Status::Finished;
        if (!output().canPush()) return Status::PortFull;
        if (!companion_.hasStarted() || companion_.hasEnded()) return Status::Ready;
        if (input().isFinished()) {
            companion_.close();
            return Status::Async;
        }
        if (companion_.isFull()) return Status::Async;
        if (input().hasData()) {
            received_ = input().pull();
            return Status::Ready;
        }
        input().setNeeded();
        return Status::NeedData;
    }

    void work() override {
        if (received_) {
            companion_.put(*std::exchange(received_, std::nullopt));
        } else if (!companion_.hasStarted()) {
            companion_.start([this] { drain(); });
        } else {
            companion_.rethrow();
            done_ = true;
        }
    }

private:
    void drain() {
        while (std::optional<Chunk> chunk = companion_.take()) {
            checkCancelled();
            wake();
            if (chunk->rows() != 0) consume_(std::move(*chunk));
        }
    }

    std::string name_;
    std::function<void(Chunk)> consume_;
    std::optional<Chunk> received_;
    bool done_ = false;
    Companion companion_;
};

}  // namespace

Pipe readAsync(const std::string& name, const Header& header, std::vector<ChunkGenerator> generators) {
    const auto cancellation = std::make_shared<Cancellation>();
    Sources sources;
    for (ChunkGenerator& next : generators)
        sources.push_back(std::make_unique<AsyncSource>(name, header, std::move(next), cancellation));
    return {header, std::move(sources)};
}

SinkFactory writeAsync(QueryPipelineBuilder& rows, const std::string& name, std::function<void(Chunk)> consume) {
    rows.resize(1);
    rows.addTransform(std::make_unique<AsyncSink>(name, rows.header(), std::move(consume)));
    return [](const Header& header) { return makeSink("NullSink", header, [](const Chunk& /*chunk*/) {}); };
}

short awaitDescriptor(int descriptor, short events, std::chrono::milliseconds timeout) {
    const BlockingScope waiting;
    const auto start = std::chrono::steady_clock::now();
    while (true) {
        checkCancelled();
        pollfd awaited{.fd = descriptor, .events = events};
        if (::poll(&awaited, 1, static_cast<int>(std::min(timeout, kCancelCheckInterval).count())) > 0)
            return awaited.revents;
        if (std::chrono::floor<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start) >= timeout)
            return 0;
    }
}

void pauseFor(std::chrono::milliseconds duration) {
    // poll() ignores a negative descriptor.
    awaitDescriptor(-1, 0, duration);
}

}  // namespace millrace
