#pragma once

#include <condition_variable>
#include <thread>

#include "cli/Backend.h"

namespace millrace {

/// `12.50 million rows, 95.37 MiB (1.25 billion rows/s)`
std::string describeReading(const Progress& progress, double seconds);

/// While it lasts, keeps a line on standard error up to date with what the backend has read. It is also the sink for
/// the statement's result, so that the line can make way for it.
class ProgressBar final : public ByteSink {
public:
    ProgressBar(const Backend& backend, ByteSinkPtr output);
    ~ProgressBar() override;

    void write(std::string_view bytes) override;
    bool isTerminal() const override { return output_->isTerminal(); }

private:
    void keepDrawing(const std::stop_token& stop);
    void erase();

    const Backend& backend_;
    ByteSinkPtr output_;
    std::mutex mutex_;
    std::condition_variable_any stopped_;
    bool isDrawn_ = false;
    /// The result has begun a line on the terminal, which drawing would wipe out.
    bool isMidLine_ = false;
    std::jthread thread_;
};

}  // namespace millrace
