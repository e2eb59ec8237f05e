#include "formats/text/Display.h"

#include <cmath>

#include <utf8proc.h>

#include "base/Quoting.h"
#include "columns/text/Quantities.h"
#include "columns/text/ScalarText.h"
#include "formats/text/FieldRules.h"
#include "functions/scalar/strings/Text.h"

namespace millrace {

namespace {

/// Consumes a character that stands at a position, or a colour code, and returns its width.
size_t takeWidth(std::string_view& text, size_t position) {
    constexpr size_t kTabStop = 8;
    constexpr size_t kLongestCode = 64;
    if (text.starts_with("\033[") && text.substr(0, kLongestCode).contains('m')) {
        text.remove_prefix(text.find('m') + 1);
        return 0;
    }
    const Int32 point = codePointOf(takeUnit(text, TextUnit::Character));
    if (point == '\t') return kTabStop - (position % kTabStop);
    return point >= 0 ? utf8proc_charwidth(point) : 1;
}

}  // namespace

size_t displayWidth(std::string_view text, size_t start) {
    size_t position = start;
    while (!text.empty()) position += takeWidth(text, position);
    return position - start;
}

std::string_view fitToWidth(std::string_view text, size_t width, size_t start) {
    size_t position = start;
    for (std::string_view rest = text; !rest.empty();) {
        const char* character = rest.data();
        position += takeWidth(rest, position);
        if (position > start + width) return {text.data(), character};
    }
    return text;
}

std::string repeated(std::string_view text, size_t count) {
    std::string result;
    for (size_t i = 0; i < count; ++i) result += text;
    return result;
}

bool alignsRight(const DataType& type) { return (type.isNumber() && !type.is(TypeId::Bool)) || type.isTemporal(); }

Display::Display(const Header& header, const Settings& settings, const ByteSink& sink, bool escapes,
                 bool namedTuplesAsJson)
    : header_(header),
      ascii_(settings.text("output_format_pretty_grid_charset") == "ASCII"),
      marksDigits_(settings.flag("output_format_pretty_highlight_digit_groups")),
      marksSpaces_(settings.flag("output_format_pretty_highlight_trailing_spaces")),
      tipThreshold_(settings.number("output_format_pretty_single_large_number_tip_threshold")),
      nameWidth_(settings.number("output_format_pretty_max_column_name_width_cut_to")),
      leastCut_(settings.number("output_format_pretty_max_column_name_width_min_chars_to_cut")) {
    const std::string color = settings.text("output_format_pretty_color");
    color_ = escapes && (color == "auto" ? sink.isTerminal() : color != "0");
    TextOptions options = TextOptions::fromSettings(settings);
    options.nullText = ascii_ ? "NULL" : kDisplayedNull;
    options.namedTuplesAsJson = namedTuplesAsJson;
    for (const Field& field : header) writers_.emplace_back(field.type, TextStyle::Raw, options);
}

Cells Display::cells(const Chunk& chunk, size_t row) const {
    Cells cells;
    PodVector<char> text;
    for (size_t i = 0; i < writers_.size(); ++i) {
        text.clear();
        writers_[i].write(*chunk[i], row, text);
        cells.emplace_back(text.begin(), text.end());
    }
    return cells;
}

std::string Display::name(size_t column, size_t room) const {
    const std::string& name = header_[column].name;
    const size_t width = std::max(nameWidth_, room);
    const bool isShort = offsetFromStart(name, width + leastCut_, TextUnit::Character) == name.size();
    if (nameWidth_ == 0 || isShort || quoteIfNeeded(name) == name) return name;
    return name.substr(0, offsetFromStart(name, width / 2, TextUnit::Character)) + (ascii_ ? "~" : "⋯") +
           name.substr(offsetFromEnd(name, (width - 1) / 2, TextUnit::Character));
}

std::string Display::tip(size_t column, std::string_view text) const {
    Float64 number = tipThreshold_ != 0 && header_[column].type.isNumber() ? parseFloat(text).value_or(0) : 0;
    const bool isLikelyHash = std::abs(number) > 1e17 && std::abs(number) <= 0x1p64;
    if (!std::isfinite(number) || std::abs(number) <= static_cast<Float64>(tipThreshold_) || isLikelyHash) return {};
    size_t unit = 0;
    for (; std::abs(number) >= 1000 && unit + 1 < kQuantities.size(); ++unit) number /= 1000;
    return faint(fmt::format(" -- {:.2f}{}{}", number, unit == 0 ? "" : " ", kQuantities[unit]));
}

std::string Display::record(std::string_view title, size_t underline, const Cells& cells) const {
    Cells names;
    size_t width = 0;
    for (size_t i = 0; i < cells.size(); ++i) width = std::max(width, displayWidth(names.emplace_back(name(i, 0))));
    std::string text = fmt::format("{}\n{}\n", title, repeated("─", underline));
    for (size_t i = 0; i < cells.size(); ++i) {
        text += fmt::format("{} {:{}}{}{}\n", bold(names[i] + ":"), "", width - displayWidth(names[i]),
                            highlighted(i, cells[i]), tip(i, cells[i]));
    }
    return text;
}

std::string Display::numberedRecord(size_t number, const Cells& cells) const {
    const size_t underline = fmt::formatted_size("Row {}:", number + 1);
    return record(fmt::format("Row {}:", number), underline, cells);
}

std::string Display::highlighted(size_t column, std::string_view text) const {
    const size_t end = marksSpaces_ ? text.find_last_not_of(" \t\n\r\f\v") + 1 : text.size();
    if (color_ && end < text.size())
        return fmt::format("{}\033[31m{}", text.substr(0, end), styled("4", text.substr(end)));
    const size_t sign = text.starts_with('-') ? 1 : 0;
    const size_t point = std::min(text.find_first_not_of("0123456789", sign), text.size());
    if (!color_ || !marksDigits_ || (point < text.size() && text[point] != '.') || !header_[column].type.isNumber() ||
        point - sign <= 4)
        return std::string(text);
    std::string marked;
    for (size_t i = 0; i < text.size(); ++i) {
        const bool endsGroup = i >= sign && i + 1 < point && (point - i) % 3 == 1;
        marked += endsGroup ? styled("4", text.substr(i, 1)) : std::string(1, text[i]);
    }
    return marked;
}

std::string Display::styled(std::string_view style, std::string_view text) const {
    return color_ ? fmt::format("\033[{}m{}\033[0m", style, text) : std::string(text);
}

}  // namespace millrace
