#include "formats/FormatRegistry.h"
#include "formats/text/Display.h"

namespace millrace {
namespace {

class VerticalWriter final : public FormatWriter {
public:
    VerticalWriter(ByteSinkPtr sink, const Header& header, const Settings& settings)
        : sink_(std::move(sink)),
          display_(header, settings, *sink_, true, false),
          maxRows_(settings.number("output_format_pretty_max_rows")) {}

    void write(const Chunk& chunk) override {
        std::string text;
        for (size_t row = 0; row < chunk.rows() && rows_ + row < maxRows_; ++row) {
            if (rows_ + row != 0) text += '\n';
            text += display_.numberedRecord(rows_ + row + 1, display_.cells(chunk, row));
        }
        rows_ += chunk.rows();
        sink_->write(text);
    }

    void writeTotals(const Chunk& totals) override { after_ += "\n" + record("Totals:", totals, 0); }

    void writeExtremes(const Chunk& extremes) override {
        after_ += "\n" + record("Min:", extremes, 0) + "\n" + record("Max:", extremes, 1);
    }

    void finish() override {
        if (rows_ > maxRows_) sink_->write(fmt::format("\nShowed first {}.\n", maxRows_));
        if (!after_.empty()) sink_->write("\n" + after_);
        sink_->finish();
    }

private:
    std::string record(std::string_view title, const Chunk& chunk, size_t row) const {
        return display_.record(title, title.size(), display_.cells(chunk, row));
    }

    ByteSinkPtr sink_;
    Display display_;
    size_t maxRows_;

    size_t rows_ = 0;
    std::string after_;
};

void define(std::vector<FormatDefinition>& formats) {
    const auto write = [](ByteSinkPtr sink, const Header& header, const Settings& settings, bool /*appending*/) {
        return std::make_unique<VerticalWriter>(std::move(sink), header, settings);
    };
    formats.push_back({.name = "Vertical", .appendable = true, .write = write});
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
