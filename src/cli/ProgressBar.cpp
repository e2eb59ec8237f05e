#include "cli/ProgressBar.h"

namespace millrace {
namespace {

std::string scaled(double amount, double step, std::initializer_list<std::string_view> units) {
    const auto* unit = units.begin();
    for (; amount >= step && unit + 1 != units.end(); ++unit) amount /= step;
    return fmt::format("{:.{}f}{}", amount, unit == units.begin() ? 0 : 2, *unit);
}

std::string quantity(double amount) {
    return scaled(amount, 1000, {"", " thousand", " million", " billion", " trillion"});
}

/// Filled in proportion to the rows read, or with a piece that goes round if their total is unknown.
std::string bar(const Progress& progress, size_t tick) {
    constexpr size_t kCells = 20;
    constexpr size_t kPieceCells = 4;
    const bool isKnown = progress.totalRows != 0 && progress.totalRows >= progress.readRows;
    const double share = isKnown ? static_cast<double>(progress.readRows) / static_cast<double>(progress.totalRows) : 0;
    std::string text;
    for (size_t cell = 0; cell < kCells; ++cell) {
        const bool isInPiece = (cell + kCells - (tick % kCells)) % kCells < kPieceCells;
        text += (isKnown ? static_cast<double>(cell + 1) <= share * kCells : isInPiece) ? "█" : "░";
    }
    return isKnown ? fmt::format("{} {:2.0f}%", text, std::floor(share * 100)) : text;
}

}  // namespace

std::string describeReading(const Progress& progress, double seconds) {
    const auto rows = static_cast<double>(progress.readRows);
    return fmt::format("{} rows, {} ({} rows/s)", quantity(rows),
                       scaled(static_cast<double>(progress.readBytes), 1024, {" B", " KiB", " MiB", " GiB", " TiB"}),
                       quantity(rows / seconds));
}

ProgressBar::ProgressBar(const Backend& backend, ByteSinkPtr output)
    : backend_(backend),
      output_(std::move(output)),
      thread_([this](const std::stop_token& stop) { keepDrawing(stop); }) {}

ProgressBar::~ProgressBar() {
    thread_.request_stop();
    thread_.join();
    erase();
}

void ProgressBar::write(std::string_view bytes) {
    const std::scoped_lock lock(mutex_);
    if (isTerminal() && !bytes.empty()) {
        erase();
        isMidLine_ = !bytes.ends_with('\n');
    }
    output_->write(bytes);
}

void ProgressBar::keepDrawing(const std::stop_token& stop) {
    constexpr std::chrono::milliseconds kInterval(100);
    const auto start = std::chrono::steady_clock::now();
    std::unique_lock lock(mutex_);
    for (size_t tick = 0; !stopped_.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); }); ++tick) {
        if (isMidLine_) continue;
        const Progress progress = backend_.progress();
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
        // Wrapping is off meanwhile, since a line that has wrapped cannot be redrawn.
        const std::string line =
            fmt::format("\r\33[?7l{} {}\33[K\33[?7h", bar(progress, tick), describeReading(progress, elapsed.count()));
        isDrawn_ = std::fputs(line.c_str(), stderr) != EOF;
    }
}

void ProgressBar::erase() {
    if (isDrawn_) isDrawn_ = std::fputs("\r\33[K", stderr) == EOF;
}

}  // namespace millrace
