#include "columns/ColumnOperations.h"
#include "formats/FormatRegistry.h"
#include "formats/text/PrettyTable.h"

namespace millrace {
namespace {

struct Variant {
    Grid grid;
    bool escapes;
    bool oneTable;
};

/// Shows the rows as one table, which has the first and the last if there are too many. It does not wait long for the
/// last, since a query may have no end.
class PrettyWriter final : public FormatWriter {
public:
    PrettyWriter(ByteSinkPtr sink, const Header& header, const Settings& settings, const Variant& variant)
        : sink_(std::move(sink)),
          settings_(settings),
          display_(header, settings, *sink_, variant.escapes,
                   settings.flag("output_format_pretty_named_tuples_as_json")),
          look_(variant.grid, settings),
          maxRows_(settings.number("output_format_pretty_max_rows")),
          tablePerChunk_(!variant.oneTable && !settings.flag("output_format_pretty_squash_consecutive_ms")),
          maxWait_(settings.number("output_format_pretty_squash_max_wait_ms")) {
        const std::string glue = settings.text("output_format_pretty_glue_chunks");
        glues_ = variant.escapes && (glue == "auto" ? sink_->isTerminal() : glue != "0");
    }

    void write(const Chunk& chunk) override {
        if (rows_.before >= maxRows_) {
            rows_.before += chunk.rows();
            return;
        }
        keep(chunk);
        if (tablePerChunk_ || (rows_.count >= maxRows_ && std::chrono::steady_clock::now() - start_ > maxWait_)) show();
    }

    void writeTotals(const Chunk& totals) override { showApart("\nTotals:\n", totals); }
    void writeExtremes(const Chunk& extremes) override { showApart("\nExtremes:\n", extremes); }

    void finish() override {
        endRows();
        sink_->finish();
    }

private:
    void keep(const Chunk& chunk) {
        const size_t firstHalf = maxRows_ - (maxRows_ / 2);
        size_t row = 0;
        for (; row < chunk.rows() && rows_.shown.size() < firstHalf; ++row)
            rows_.shown.push_back(display_.cells(chunk, row));
        rows_.count += chunk.rows();
        if (row == chunk.rows()) return;
        last_.emplace_back(slice(chunk.columns(), row, chunk.rows() - row), chunk.rows() - row);
        lastRows_ += chunk.rows() - row;
        while (last_.size() > 1 && lastRows_ - last_.front().rows() >= maxRows_ / 2) {
            lastRows_ -= last_.front().rows();
            last_.pop_front();
        }
    }

    /// Adds the last rows to the first, as far as there is room after the tables so far.
    void gather() {
        if (rows_.count > maxRows_) rows_.gap = rows_.shown.size();
        size_t skipped = lastRows_ - std::min(lastRows_, maxRows_ / 2);
        for (const Chunk& chunk : last_) {
            for (size_t row = skipped; row < chunk.rows(); ++row) rows_.shown.push_back(display_.cells(chunk, row));
            skipped -= std::min(skipped, chunk.rows());
        }
        last_.clear();
        lastRows_ = 0;
        if (rows_.shown.size() > maxRows_ - shown_) {
            rows_.shown.resize(maxRows_ - shown_);
            rows_.gap.reset();
        }
    }

    bool isBetterAsRecords(const PrettyTable& table) const {
        const auto limit = [&](std::string_view name) {
            return settings_.number(fmt::format("output_format_pretty_fallback_to_vertical_{}", name));
        };
        return settings_.flag("output_format_pretty_fallback_to_vertical") &&
               rows_.count <= limit("max_rows_per_chunk") && display_.header().size() >= limit("min_columns") &&
               (table.width() >= limit("min_table_width") || table.hasLineBreaks());
    }

    void show() {
        if (rows_.count == 0) return;
        gather();
        const PrettyTable table(look_, display_, rows_);
        asRecords_ = asRecords_ || (shown_ == 0 && !ended_ && isBetterAsRecords(table));
        std::string text;
        if (asRecords_) {
            for (const Cells& cells : rows_.shown)
                text += (text.empty() ? "" : "\n") + display_.numberedRecord(++records_, cells);
        } else {
            const bool continues = glues_ && table.shape() == shape_;
            // A table that continues the last one erases its bottom.
            text = continues ? repeated("\033[1A\033[2K\033[G", bottomLines_) + table.joint() : table.top();
            const std::string bottom = table.bottom();
            text += table.body() + bottom;
            shape_ = table.shape();
            bottomLines_ = std::ranges::count(bottom, '\n');
        }
        sink_->write(text);
        shown_ += rows_.shown.size();
        rows_ = {.before = rows_.before + rows_.count};
    }

    void endRows() {
        if (ended_) return;
        show();
        ended_ = true;
        if (rows_.before >= maxRows_) {
            sink_->write(fmt::format("{}Showed {} out of {} rows.\n", look_.grid == Grid::Space ? "\n" : "", shown_,
                                     rows_.before));
        }
    }

    void showApart(std::string_view title, const Chunk& chunk) {
        endRows();
        sink_->write(title);
        rows_ = {.count = chunk.rows()};
        for (size_t row = 0; row < chunk.rows(); ++row) rows_.shown.push_back(display_.cells(chunk, row));
        shape_.clear();
        shown_ = 0;
        maxRows_ = chunk.rows();
        show();
    }

    ByteSinkPtr sink_;
    Settings settings_;
    Display display_;
    TableLook look_;
    size_t maxRows_;
    bool tablePerChunk_;
    bool glues_;
    std::chrono::milliseconds maxWait_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();

    /// Of the next table, with its first rows.
    TableRows rows_;
    /// They end with its last rows.
    std::deque<Chunk> last_;
    size_t lastRows_ = 0;
    size_t shown_ = 0;
    bool asRecords_ = false;
    size_t records_ = 0;
    /// Of the last table.
    std::vector<size_t> shape_;
    size_t bottomLines_ = 0;
    bool ended_ = false;
};

void define(std::vector<FormatDefinition>& formats) {
    for (const auto& [grid, base] :
         {std::pair(Grid::Full, "Pretty"), {Grid::Compact, "PrettyCompact"}, {Grid::Space, "PrettySpace"}}) {
        for (const Variant variant :
             {Variant{grid, true, false}, {grid, true, true}, {grid, false, false}, {grid, false, true}}) {
            const auto write = [=](ByteSinkPtr sink, const Header& header, const Settings& settings,
                                   bool /*appending*/) {
                return std::make_unique<PrettyWriter>(std::move(sink), header, settings, variant);
            };
            const std::string name =
                fmt::format("{}{}{}", base, variant.escapes ? "" : "NoEscapes", variant.oneTable ? "MonoBlock" : "");
            formats.push_back({.name = name, .appendable = true, .write = write});
        }
    }
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
