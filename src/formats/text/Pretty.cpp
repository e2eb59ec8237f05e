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

constexpr Rule kRow{.left = "│ ", .fill = " ", .cross = " │ ", .right = " │"};
constexpr Rule kTop{.left = "┌─", .fill = "─", .cross = "─┬─", .right = "─┐"};
constexpr Rule kBetween{.left = "├─", .fill = "─", .cross = "─┼─", .right = "─┤"};
constexpr Rule kBottom{.left = "└─", .fill = "─", .cross = "─┴─", .right = "─┘"};
constexpr Rule kHeavyTop{.left = "┏━", .fill = "━", .cross = "━┳━", .right = "━┓"};
constexpr Rule kHeavyNames{.left = "┃ ", .fill = " ", .cross = " ┃ ", .right = " ┃"};
constexpr Rule kUnderNames{.left = "┡━", .fill = "━", .cross = "━╇━", .right = "━┩"};
constexpr Rule kOverNames{.left = "┢━", .fill = "━", .cross = "━╈━", .right = "━┪"};
constexpr Rule kHeavyBottom{.left = "┗━", .fill = "━", .cross = "━┻━", .right = "━┛"};
constexpr Rule kSpacedNames{.left = " ", .fill = " ", .cross = "   "};
constexpr Rule kSpacedRow{.left = " ", .fill = " ", .cross = "   ", .right = " "};

enum class Grid : UInt8 { Full, Compact, Space };

struct Look {
    Grid grid;
    bool bold;
    bool numbersRows;
    size_t maxPadding;
    /// A table of this many rows repeats its names at the bottom.
    size_t footerRows;
};

using Cells = std::vector<std::string>;

/// Draws one table.
class Drawing {
public:
    Drawing(const Look& look, const std::vector<DisplayedColumn>& columns, const std::vector<Cells>& rows)
        : look_(look),
          columns_(columns),
          rows_(rows),
          margin_(look.numbersRows ? fmt::formatted_size("{}. ", rows.size()) : 0) {
        for (const DisplayedColumn& column : columns) {
            names_.push_back(column.name());
            widths_.push_back(displayWidth(column.name()));
        }
        for (const Cells& row : rows) {
            for (size_t i = 0; i < row.size(); ++i) {
                for (const std::string_view part : absl::StrSplit(row[i], '\n')) {
                    widths_[i] = std::max(widths_[i], std::min(displayWidth(part), look.maxPadding));
                }
            }
        }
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
        std::vector<Cells> lines(1, Cells(columns_.size()));
        for (size_t i = 0; i < columns_.size(); ++i) {
            size_t index = 0;
            for (const std::string_view part : absl::StrSplit(rows_[row][i], '\n')) {
                if (index == lines.size()) lines.emplace_back(columns_.size());
                lines[index++][i] = part;
            }
        }
        std::string number = look_.numbersRows ? fmt::format("{}. ", row + 1) : "";
        const std::string tip = rows_.size() == 1 ? columns_.back().tip(rows_[0].back()) : "";
        for (const Cells& cells : lines) {
            line(look_.grid == Grid::Space ? kSpacedRow : kRow, cells, std::exchange(number, {}), false);
            text_ += tip + '\n';
        }
    }

    void rule(const Rule& pieces) {
        line(pieces, Cells(columns_.size()), {}, false);
        text_ += '\n';
    }

    void names(const Rule& pieces) {
        line(pieces, names_, {}, look_.bold);
        text_ += '\n';
    }

    void line(const Rule& pieces, const Cells& cells, const std::string& number, bool bold) {
        text_ += fmt::format("{:>{}}", number, margin_);
        for (size_t i = 0; i < cells.size(); ++i) {
            const std::string padding =
                repeated(pieces.fill, widths_[i] - std::min(widths_[i], displayWidth(cells[i])));
            const std::string value = bold ? fmt::format("\033[1m{}\033[0m", cells[i]) : cells[i];
            text_ += i == 0 ? pieces.left : pieces.cross;
            text_ += columns_[i].alignsRight() ? padding + value : value + padding;
        }
        text_ += pieces.right;
    }

    const Look& look_;
    const std::vector<DisplayedColumn>& columns_;
    const std::vector<Cells>& rows_;
    size_t margin_;
    Cells names_;
    std::vector<size_t> widths_;
    std::string text_;
};

/// Shows the first rows as one table, as soon as it has all of them.
class PrettyWriter final : public FormatWriter {
public:
    PrettyWriter(ByteSinkPtr sink, const Header& header, const Settings& settings, const Look& look)
        : sink_(std::move(sink)),
          columns_(displayedColumns(header, settings)),
          look_(look),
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
            Cells& cells = kept_.emplace_back();
            for (size_t i = 0; i < columns_.size(); ++i) cells.push_back(columns_[i].text(*chunk[i], row));
        }
    }

    void show(const std::string& title) {
        if (!kept_.empty()) sink_->write(title + Drawing(look_, columns_, kept_).draw());
        kept_.clear();
    }

    void showApart(const std::string& title, const Chunk& chunk) {
        show({});
        keep(chunk, chunk.rows());
        show(title);
    }

    ByteSinkPtr sink_;
    std::vector<DisplayedColumn> columns_;
    Look look_;
    size_t maxRows_;
    size_t rows_ = 0;
    std::vector<Cells> kept_;
};

Look lookOf(Grid grid, bool escapes, const ByteSink& sink, const Settings& settings) {
    const std::string color = settings.text("output_format_pretty_color");
    return {.grid = grid,
            .bold = escapes && (color == "auto" ? sink.isTerminal() : color != "0"),
            .numbersRows = settings.flag("output_format_pretty_row_numbers"),
            .maxPadding = settings.number("output_format_pretty_max_column_pad_width"),
            .footerRows = settings.number("output_format_pretty_display_footer_column_names") != 0
                              ? settings.number("output_format_pretty_display_footer_column_names_min_rows")
                              : ~size_t{0}};
}

void define(std::vector<FormatDefinition>& formats) {
    for (const auto& [grid, base] :
         {std::pair(Grid::Full, "Pretty"), {Grid::Compact, "PrettyCompact"}, {Grid::Space, "PrettySpace"}}) {
        for (const bool escapes : {true, false}) {
            const std::string name = std::string(base) + (escapes ? "" : "NoEscapes");
            const auto write = [=](ByteSinkPtr sink, const Header& header, const Settings& settings,
                                   bool /*appending*/) {
                const Look look = lookOf(grid, escapes, *sink, settings);
                return std::make_unique<PrettyWriter>(std::move(sink), header, settings, look);
            };
            formats.push_back({.name = name, .aliases = {name + "MonoBlock"}, .appendable = true, .write = write});
        }
    }
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
