#include "formats/text/Display.h"

#include <cmath>

#include <utf8proc.h>

#include "columns/text/ScalarText.h"

namespace millrace {
namespace {

TextOptions displayOptions(const Settings& settings) {
    TextOptions options = TextOptions::fromSettings(settings);
    options.nullText = "ᴺᵁᴸᴸ";
    return options;
}

}  // namespace

size_t displayWidth(std::string_view text) {
    constexpr size_t kTabStop = 8;
    size_t width = 0;
    while (!text.empty()) {
        Int32 point = 0;
        const Int64 size = utf8proc_iterate(reinterpret_cast<const UInt8*>(text.data()), std::ssize(text), &point);
        if (point == '\t') width += kTabStop - (width % kTabStop);
        width += size > 0 ? utf8proc_charwidth(point) : 1;
        text.remove_prefix(std::max<Int64>(size, 1));
    }
    return width;
}

std::string repeated(std::string_view text, size_t count) {
    std::string result;
    for (size_t i = 0; i < count; ++i) result += text;
    return result;
}

DisplayedColumn::DisplayedColumn(const Field& field, const Settings& settings)
    : name_(field.name),
      writer_(field.type, TextStyle::Raw, displayOptions(settings)),
      alignsRight_((field.type.isNumber() && !field.type.is(TypeId::Bool)) || field.type.isTemporal()),
      tipThreshold_(field.type.isNumber() ? settings.number("output_format_pretty_single_large_number_tip_threshold")
                                          : 0) {}

std::string DisplayedColumn::text(const Column& column, size_t row) const {
    PodVector<char> out;
    writer_.write(column, row, out);
    return {out.begin(), out.end()};
}

std::string DisplayedColumn::tip(std::string_view text) const {
    constexpr std::array kUnits{"", " thousand", " million", " billion", " trillion", " quadrillion"};
    Float64 number = tipThreshold_ == 0 ? 0 : parseFloat(text).value_or(0);
    if (!std::isfinite(number) || std::abs(number) <= static_cast<Float64>(tipThreshold_)) return {};
    size_t unit = 0;
    for (; unit + 1 < kUnits.size() && std::abs(number) >= 1000; ++unit) number /= 1000;
    return fmt::format(" -- {:.2f}{}", number, kUnits[unit]);
}

std::vector<DisplayedColumn> displayedColumns(const Header& header, const Settings& settings) {
    std::vector<DisplayedColumn> columns;
    for (const Field& field : header) columns.emplace_back(field, settings);
    return columns;
}

}  // namespace millrace
