#include "formats/text/PrettyTable.h"

#include <numeric>

namespace millrace {

/// The pieces of one line of a table.
struct PrettyTable::Rule {
    std::string_view left;
    std::string_view fill;
    std::string_view cross;
    std::string_view right;
};

namespace {

std::string drawn(std::string_view marks, bool ascii) {
    if (!ascii) return std::string(marks);
    constexpr size_t kMarkBytes = 3;
    std::string text;
    while (!marks.empty()) {
        const std::string_view mark = marks.substr(0, marks.front() == ' ' ? 1 : kMarkBytes);
        marks.remove_prefix(mark.size());
        constexpr std::array<std::pair<std::string_view, char>, 8> kPlain{
            {{" ", ' '}, {"─", '-'}, {"━", '-'}, {"│", '|'}, {"┃", '|'}, {"↴", '\\'}, {"↳", '>'}, {"⋯", '~'}}};
        const auto* found = std::ranges::find(kPlain, mark, &std::pair<std::string_view, char>::first);
        text += found != kPlain.end() ? found->second : '+';
    }
    return text;
}

}  // namespace

TableLook::TableLook(Grid style, const Settings& settings)
    : grid(style),
      numbersRows(settings.flag("output_format_pretty_row_numbers")),
      splitsLines(settings.flag("output_format_pretty_multiline_fields")),
      maxPadding(settings.number("output_format_pretty_max_column_pad_width")),
      maxValueWidth(settings.number("output_format_pretty_max_value_width")),
      cutsLoneValue(settings.flag("output_format_pretty_max_value_width_apply_for_single_value")),
      footerRows(settings.flag("output_format_pretty_display_footer_column_names")
                     ? settings.number("output_format_pretty_display_footer_column_names_min_rows")
                     : ~size_t{0}) {}

PrettyTable::PrettyTable(const TableLook& look, const Display& display, const TableRows& rows)
    : look_(look), display_(display), rows_(rows), numberWidth_(fmt::formatted_size("{}. ", rows.before + rows.count)) {
    size_t position = firstPosition();
    for (size_t i = 0; i < display.header().size(); ++i) {
        size_t width = 0;
        for (const Cells& cells : rows.shown) {
            hasLineBreaks_ = hasLineBreaks_ || (look.splitsLines && cells[i].contains('\n'));
            for (std::string_view rest = cells[i]; !rest.empty();)
                width = std::max(width, displayWidth(takeLine(rest), position));
        }
        width = std::min({width, look.maxPadding, look.maxValueWidth});
        names_.push_back(display.name(i, width));
        widths_.push_back(std::max(width, std::min(displayWidth(names_[i]), look.maxPadding)));
        position += widths_[i] + 3;
    }
}

size_t PrettyTable::width() const { return std::reduce(widths_.begin(), widths_.end()); }

std::vector<size_t> PrettyTable::shape() const {
    std::vector<size_t> shape = widths_;
    shape.push_back(margin().size());
    return shape;
}

std::string PrettyTable::top() const {
    if (look_.grid == Grid::Compact) return names({"┌─", "─", "─┬─", "─┐"});
    if (look_.grid == Grid::Space) return names({" ", " ", "   ", ""}) + "\n";
    return rule({"┏━", "━", "━┳━", "━┓"}) + names({"┃ ", " ", " ┃ ", " ┃"}) + rule({"┡━", "━", "━╇━", "━┩"});
}

std::string PrettyTable::joint() const { return look_.grid == Grid::Full ? rule({"├─", "─", "─┼─", "─┤"}) : ""; }

std::string PrettyTable::body() const {
    const std::string between = joint();
    std::string text;
    for (size_t index = 0; index <= rows_.shown.size(); ++index) {
        if (index == rows_.gap) {
            const size_t length = width() + (3 * widths_.size()) + 1 - (look_.grid == Grid::Space ? 3 : 0);
            text += between + margin() +
                    drawn(repeated("─ ", length / 2) + repeated("─", length % 2), display_.isAscii()) + "\n";
        }
        if (index < rows_.shown.size()) text += (index == 0 ? "" : between) + row(index);
    }
    return text;
}

std::string PrettyTable::bottom() const {
    const Rule last{"└─", "─", "─┴─", "─┘"};
    if (rows_.count < look_.footerRows) return look_.grid == Grid::Space ? "" : rule(last);
    if (look_.grid == Grid::Compact) return names(last);
    if (look_.grid == Grid::Space) return "\n" + top();
    return rule({"┢━", "━", "━╈━", "━┪"}) + names({"┃ ", " ", " ┃ ", " ┃"}) + rule({"┗━", "━", "━┻━", "━┛"});
}

std::string PrettyTable::row(size_t index) const {
    const Cells& cells = rows_.shown[index];
    const size_t leftOut = rows_.gap && index >= *rows_.gap ? rows_.count - rows_.shown.size() : 0;
    const std::string number = fmt::format("{}. ", rows_.before + leftOut + index + 1);
    const std::string bar = look_.grid == Grid::Space ? "" : drawn("│", display_.isAscii());
    std::vector<std::string_view> rests(cells.begin(), cells.end());
    std::string text = look_.numbersRows ? std::string(numberWidth_ - number.size(), ' ') + display_.faint(number) : "";
    for (bool continued = false; !continued || !std::ranges::all_of(rests, &std::string_view::empty);
         continued = true) {
        if (continued) text += margin();
        for (size_t i = 0; i < rests.size(); ++i)
            text += (i != 0 && bar.empty() ? " " : bar) + cell(i, rests[i], continued);
        text += bar + display_.tip(cells.size() - 1, cells.back()) + "\n";
    }
    return text;
}

std::string PrettyTable::cell(size_t column, std::string_view& rest, bool continued) const {
    const auto mark = [&](std::string_view unicode) { return drawn(unicode, display_.isAscii()); };
    const std::string before = continued && !rest.empty() ? display_.faint(mark("↳")) : " ";
    const size_t remaining = rest.size();
    std::string_view part = takeLine(rest);
    const bool breaks = part.size() != remaining;
    const bool isLone = rows_.before == 0 && rows_.count == 1 && widths_.size() == 1;
    size_t width = displayWidth(part, firstPosition());
    const bool cut = look_.maxValueWidth != 0 && width > look_.maxValueWidth && (look_.cutsLoneValue || !isLone);
    if (cut) {
        width = look_.maxValueWidth;
        part = fitToWidth(part, width, firstPosition());
    }
    const std::string text = display_.highlighted(column, part) + (cut ? display_.alarming(mark("⋯")) : "");
    return before + padded(column, text, width, " ") +
           (breaks ? display_.faint(mark("↴")) : repeated(" ", cut ? 0 : 1));
}

std::string_view PrettyTable::takeLine(std::string_view& text) const {
    const std::string_view line = look_.splitsLines ? text.substr(0, text.find('\n')) : text;
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

std::string PrettyTable::rule(const Rule& pieces) const { return line(pieces, Cells(widths_.size())); }
std::string PrettyTable::names(const Rule& pieces) const { return line(pieces, names_); }

std::string PrettyTable::line(const Rule& pieces, const Cells& cells) const {
    const bool ascii = display_.isAscii();
    std::string text = margin();
    for (size_t i = 0; i < cells.size(); ++i) {
        text += drawn(i == 0 ? pieces.left : pieces.cross, ascii);
        text += padded(i, cells[i].empty() ? "" : display_.bold(cells[i]), displayWidth(cells[i]),
                       drawn(pieces.fill, ascii));
    }
    return text + drawn(pieces.right, ascii) + "\n";
}

std::string PrettyTable::padded(size_t column, const std::string& text, size_t width, std::string_view fill) const {
    const std::string padding = repeated(fill, widths_[column] - std::min(widths_[column], width));
    return alignsRight(display_.header()[column].type) ? padding + text : text + padding;
}

std::string PrettyTable::margin() const { return repeated(" ", look_.numbersRows ? numberWidth_ : 0); }

}  // namespace millrace
