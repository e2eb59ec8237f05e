#include <numeric>

#include <absl/strings/str_split.h>

#include "formats/FormatRegistry.h"
#include "formats/text/Display.h"

namespace millrace {
namespace {

/// The pieces of one line of a table.
struct Rule {
    std::string_view left;
    std::string_view fill;
    std::string_view cross;
    std::string_view right;
};

constexpr Rule kTop{.left = "┌─", .fill = "─", .cross = "─┬─", .right = "─┐"};
constexpr Rule kBetween{.left = "├─", .fill = "─", .cross = "─┼─", .right = "─┤"};
constexpr Rule kBottom{.left = "└─", .fill = "─", .cross = "─┴─", .right = "─┘"};
constexpr Rule kHeavyTop{.left = "┏━", .fill = "━", .cross = "━┳━", .right = "━┓"};
constexpr Rule kHeavyNames{.left = "┃ ", .fill = " ", .cross = " ┃ ", .right = " ┃"};
constexpr Rule kUnderNames{.left = "┡━", .fill = "━", .cross = "━╇━", .right = "━┩"};
constexpr Rule kOverNames{.left = "┢━", .fill = "━", .cross = "━╈━", .right = "━┪"};
constexpr Rule kHeavyBottom{.left = "┗━", .fill = "━", .cross = "━┻━", .right = "━┛"};
constexpr Rule kSpacedNames{.left = " ", .fill = " ", .cross = "   "};

enum class Grid : UInt8 { Full, Compact, Space };

struct Look {
    Look(Grid style, const Settings& settings)
        : grid(style),
          numbersRows(settings.flag("output_format_pretty_row_numbers")),
          maxPadding(settings.number("output_format_pretty_max_column_pad_width")),
          footerRows(settings.number("output_format_pretty_display_footer_column_names") != 0
                         ? settings.number("output_format_pretty_display_footer_column_names_min_rows")
                         : ~size_t{0}),
          verticalRows(settings.flag("output_format_pretty_fallback_to_vertical")
                           ? settings.number("output_format_pretty_fallback_to_vertical_max_rows_per_chunk")
                           : 0),
          verticalColumns(settings.number("output_format_pretty_fallback_to_vertical_min_columns")),
          verticalWidth(settings.number("output_format_pretty_fallback_to_vertical_min_table_width")) {}

    Grid grid;
    bool numbersRows;
    size_t maxPadding;
    /// A table of this many rows repeats its names at the bottom.
    size_t footerRows;
    /// A table with at most so many rows, and at least so many columns and cells, is shown as records instead.
    size_t verticalRows;
    size_t verticalColumns;
    size_t verticalWidth;
};

/// Draws one table.
class Drawing {
public:
    Drawing(const Look& look, const Display& display, const std::vector<Cells>& rows)
        : look_(look),
          display_(display),
          rows_(rows),
          margin_(look.numbersRows ? fmt::formatted_size("{}. ", rows.size()) : 0),
          widths_(display.header().size()) {
        for (size_t i = 0; i < widths_.size(); ++i) {
            for (const Cells& row : rows) {
                hasLineBreaks_ = hasLineBreaks_ || row[i].contains('\n');
                for (const std::string_view part : absl::StrSplit(row[i], '\n')) {
                    widths_[i] = std::max(widths_[i], std::min(displayWidth(part), look.maxPadding));
                }
            }
            names_.push_back(display.bold(display.name(i, widths_[i])));
            widths_[i] = std::max(widths_[i], displayWidth(names_[i]));
        }
    }

    bool isBetterAsRecords() const {
        const size_t width = std::reduce(widths_.begin(), widths_.end()) + (3 * widths_.size());
        return rows_.size() <= look_.verticalRows && widths_.size() >= look_.verticalColumns &&
               (width >= look_.verticalWidth || hasLineBreaks_);
    }

    std::string draw() && {
        drawTop();
        for (size_t row = 0; row < rows_.size(); ++row) {
            if (row != 0 && look_.grid == Grid::Full) rule(kBetween);
            drawRow(row);
        }
        drawBottom(rows_.size() >= look_.footerRows);
        return std::move(text_);
    }

private:
    void drawTop() {
        switch (look_.grid) {
            case Grid::Compact: names(kTop); break;
            case Grid::Full:
                rule(kHeavyTop);
                names(kHeavyNames);
                rule(kUnderNames);
                break;
            case Grid::Space: names(kSpacedNames); text_ += '\n';
        }
    }

    void drawBottom(bool withNames) {
        if (!withNames) {
            if (look_.grid != Grid::Space) rule(kBottom);
            return;
        }
        switch (look_.grid) {
            case Grid::Compact: names(kBottom); break;
            case Grid::Full:
                rule(kOverNames);
                names(kHeavyNames);
                rule(kHeavyBottom);
                break;
            case Grid::Space: text_ += '\n'; drawTop();
        }
    }

    /// A value with line breaks takes several lines.
    void drawRow(size_t row) {
        std::vector<Cells> parts;
        size_t height = 1;
        for (const std::string& value : rows_[row]) {
            height = std::max(height, parts.emplace_back(absl::StrSplit(value, '\n')).size());
        }
        const std::string_view bar = look_.grid == Grid::Space ? "" : "│";
        for (size_t index = 0; index < height; ++index) {
            const std::string number =
                look_.numbersRows && index == 0 ? display_.faint(fmt::format("{}. ", row + 1)) : "";
            text_ += repeated(" ", margin_ - displayWidth(number)) + number;
            for (size_t i = 0; i < parts.size(); ++i) {
                const bool present = index < parts[i].size();
                text_ += fmt::format("{}{}{}{}", i != 0 && bar.empty() ? " " : bar,
                                     present && index != 0 ? display_.faint("↳") : " ",
                                     padded(i, present ? display_.highlighted(i, parts[i][index]) : "", " "),
                                     index + 1 < parts[i].size() ? display_.faint("↴") : " ");
            }
            text_ += fmt::format("{}{}\n", bar, display_.tip(parts.size() - 1, index == 0 ? rows_[row].back() : ""));
        }
    }

    void rule(const Rule& pieces) { line(pieces, Cells(widths_.size())); }
    void names(const Rule& pieces) { line(pieces, names_); }

    void line(const Rule& pieces, const Cells& cells) {
        text_.append(margin_, ' ');
        for (size_t i = 0; i < cells.size(); ++i) {
            text_.append(i == 0 ? pieces.left : pieces.cross).append(padded(i, cells[i], pieces.fill));
        }
        text_.append(pieces.right).push_back('\n');
    }

    std::string padded(size_t column, const std::string& text, std::string_view fill) const {
        const std::string padding = repeated(fill, widths_[column] - std::min(widths_[column], displayWidth(text)));
        return alignsRight(display_.header()[column].type) ? padding + text : text + padding;
    }

    const Look& look_;
    const Display& display_;
    const std::vector<Cells>& rows_;
    size_t margin_;
    std::vector<size_t> widths_;
    Cells names_;
    bool hasLineBreaks_ = false;
    std::string text_;
};

/// Shows the first rows as one table, as soon as it has all of them.
class PrettyWriter final : public FormatWriter {
public:
    PrettyWriter(ByteSinkPtr sink, const Header& header, const Settings& settings, Grid grid, bool escapes)
        : sink_(std::move(sink)),
          display_(header, settings, *sink_, escapes),
          look_(grid, settings),
          maxRows_(settings.number("output_format_pretty_max_rows")) {}

    void write(const Chunk& chunk) override {
        keep(chunk, std::min(chunk.rows(), maxRows_ - std::min(maxRows_, rows_)));
        rows_ += chunk.rows();
        if (rows_ >= maxRows_) show({});
    }

    void writeTotals(const Chunk& totals) override { showApart("\nTotals:\n", totals); }
    void writeExtremes(const Chunk& extremes) override { showApart("\nExtremes:\n", extremes); }

    void finish() override {
        show({});
        if (rows_ > maxRows_) sink_->write(fmt::format("Showed {} out of {} rows.\n", maxRows_, rows_));
        sink_->finish();
    }

private:
    void keep(const Chunk& chunk, size_t rows) {
        for (size_t row = 0; row < rows; ++row) {
            kept_.push_back(display_.cells(chunk, row));
        }
    }

    void show(std::string text) {
        if (kept_.empty()) return;
        if (Drawing table(look_, display_, kept_); table.isBetterAsRecords()) {
            for (size_t row = 0; row < kept_.size(); ++row) {
                text += (row == 0 ? "" : "\n") + display_.record(fmt::format("Row {}:", row + 1), kept_[row]);
            }
        } else {
            text += std::move(table).draw();
        }
        sink_->write(text);
        kept_.clear();
    }

    void showApart(const std::string& title, const Chunk& chunk) {
        show({});
        keep(chunk, chunk.rows());
        show(title);
    }

    ByteSinkPtr sink_;
    Display display_;
    Look look_;
    size_t maxRows_;
    size_t rows_ = 0;
    std::vector<Cells> kept_;
};

void define(std::vector<FormatDefinition>& formats) {
    for (const auto& [grid, base] :
         {std::pair(Grid::Full, "Pretty"), {Grid::Compact, "PrettyCompact"}, {Grid::Space, "PrettySpace"}}) {
        for (const bool escapes : {true, false}) {
            const std::string name = std::string(base) + (escapes ? "" : "NoEscapes");
            const auto write = [=](ByteSinkPtr sink, const Header& header, const Settings& settings,
                                   bool /*appending*/) {
                return std::make_unique<PrettyWriter>(std::move(sink), header, settings, grid, escapes);
            };
            formats.push_back({.name = name, .aliases = {name + "MonoBlock"}, .appendable = true, .write = write});
        }
    }
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
