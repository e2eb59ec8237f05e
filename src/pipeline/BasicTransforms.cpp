#include "pipeline/BasicTransforms.h"

#include "base/Error.h"
#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

class FunctionTransform final : public SimpleTransform {
public:
    FunctionTransform(std::string name, const Header& input, const Header& output,
                      std::move_only_function<void(Chunk&)> transform)
        : SimpleTransform(input, output), name_(std::move(name)), transform_(std::move(transform)) {}
    std::string name() const override { return name_; }

private:
    void transform(Chunk& chunk) override { transform_(chunk); }

    std::string name_;
    std::move_only_function<void(Chunk&)> transform_;
};

class LimitsCheckingTransform final : public SimpleTransform {
public:
    LimitsCheckingTransform(const Header& header, const ResultLimits& limits)
        : SimpleTransform(header, header), limits_(limits) {}
    std::string name() const override { return "LimitsCheckingTransform"; }

private:
    void transform(Chunk& /*chunk*/) override {
        check(input().rows(), limits_.maxRows, "rows");
        check(input().bytes(), limits_.maxBytes, "bytes");
    }

    void check(UInt64 amount, UInt64 limit, std::string_view unit) {
        if (limit == 0 || amount < limit) return;
        if (limits_.truncates) {
            stopReading();
        } else if (amount > limit) {
            fail(ErrorCode::TOO_MANY_ROWS_OR_BYTES,
                 "The query's settings allow {2} {1} in a result or a sort, and there are at least {0}", amount, unit,
                 limit);
        }
    }

    ResultLimits limits_;
};

class SquashingTransform final : public InflatingTransform {
public:
    SquashingTransform(const Header& header, size_t minRows, size_t minBytes)
        : InflatingTransform(header, header), minRows_(minRows), minBytes_(minBytes) {}
    std::string name() const override { return "SquashingTransform"; }

private:
    bool isEnough(size_t rows, size_t bytes) const {
        return (minRows_ == 0 && minBytes_ == 0) || (minRows_ != 0 && rows >= minRows_) ||
               (minBytes_ != 0 && bytes >= minBytes_);
    }

    void consume(Chunk chunk) override {
        const size_t bytes = chunk.byteSize();
        if (isEnough(chunk.rows(), bytes)) finish();
        rows_ += chunk.rows();
        bytes_ += bytes;
        pieces_.push_back(std::move(chunk));
        if (isEnough(rows_, bytes_)) finish();
    }

    void finish() override {
        if (!pieces_.empty()) squashed_.push_back(concatenateChunks(std::exchange(pieces_, {})));
        rows_ = bytes_ = 0;
    }

    std::optional<Chunk> generate() override {
        if (squashed_.empty()) return std::nullopt;
        Chunk chunk = std::move(squashed_.front());
        squashed_.erase(squashed_.begin());
        return chunk;
    }

    size_t minRows_;
    size_t minBytes_;
    std::vector<Chunk> pieces_;
    size_t rows_ = 0;
    size_t bytes_ = 0;
    std::vector<Chunk> squashed_;
};

}  // namespace

std::unique_ptr<SimpleTransform> makeTransform(std::string name, const Header& input, const Header& output,
                                               std::move_only_function<void(Chunk&)> transform) {
    return std::make_unique<FunctionTransform>(std::move(name), input, output, std::move(transform));
}

ProcessorPtr makeCountingTransform(const Header& header, RowCounterPtr counter) {
    return makeTransform("CountingTransform", header, header,
                         [counter = std::move(counter)](const Chunk& chunk) { *counter += chunk.rows(); });
}

ProcessorPtr makeLimitsCheckingTransform(const Header& header, const ResultLimits& limits) {
    return std::make_unique<LimitsCheckingTransform>(header, limits);
}

ProcessorPtr makeSquashingTransform(const Header& header, size_t minRows, size_t minBytes) {
    return std::make_unique<SquashingTransform>(header, minRows, minBytes);
}

}  // namespace millrace
