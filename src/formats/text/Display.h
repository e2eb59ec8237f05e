#pragma once

#include "base/Settings.h"
#include "columns/Chunk.h"
#include "columns/Header.h"
#include "columns/text/ValueWriter.h"
#include "formats/ByteSink.h"

// What the formats for people to read have in common.

namespace millrace {

/// The cells of a terminal that one line of UTF-8 takes up. Tabs depend on the cell where it starts.
size_t displayWidth(std::string_view text, size_t start = 0);
/// As much of the line as fits.
std::string_view fitToWidth(std::string_view text, size_t width, size_t start = 0);
std::string repeated(std::string_view text, size_t count);
bool alignsRight(const DataType& type);

/// The text of a row's values.
using Cells = std::vector<std::string>;

/// Spells and decorates the values of one result.
class Display {
public:
    /// `escapes` says whether the format may use colour at all.
    Display(const Header& header, const Settings& settings, const ByteSink& sink, bool escapes, bool namedTuplesAsJson);

    const Header& header() const { return header_; }
    bool isAscii() const { return ascii_; }
    Cells cells(const Chunk& chunk, size_t row) const;

    /// A long expression loses its middle, unless its values are `room` cells wide anyway.
    std::string name(size_t column, size_t room) const;
    /// ` -- 12.35 million` for a large number, and otherwise nothing.
    std::string tip(size_t column, std::string_view text) const;
    /// Each value on a line after its name, under a title.
    std::string record(std::string_view title, size_t underline, const Cells& cells) const;
    /// Rows count from 1.
    std::string numberedRecord(size_t number, const Cells& cells) const;

    // These change nothing unless there is colour.
    std::string bold(std::string_view text) const { return styled("1", text); }
    std::string faint(std::string_view text) const { return styled("90", text); }
    std::string alarming(std::string_view text) const { return styled("31;1", text); }
    /// Marks the thousands of a number, and the spaces at the end of a text.
    std::string highlighted(size_t column, std::string_view text) const;

private:
    std::string styled(std::string_view style, std::string_view text) const;

    Header header_;
    std::vector<ValueWriter> writers_;
    bool color_;
    bool ascii_;
    bool marksDigits_;
    bool marksSpaces_;
    /// 0 for no tips.
    UInt64 tipThreshold_;
    /// 0 for no limit.
    size_t nameWidth_;
    size_t leastCut_;
};

}  // namespace millrace
