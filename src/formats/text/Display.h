#pragma once

#include "base/Settings.h"
#include "columns/Header.h"
#include "columns/text/ValueWriter.h"

// What the formats for people to read have in common.

namespace millrace {

/// The cells of a terminal that one line of UTF-8 takes up.
size_t displayWidth(std::string_view text);

std::string repeated(std::string_view text, size_t count);

/// Spells the values of one column.
class DisplayedColumn {
public:
    DisplayedColumn(const Field& field, const Settings& settings);

    const std::string& name() const { return name_; }
    bool alignsRight() const { return alignsRight_; }
    std::string text(const Column& column, size_t row) const;
    /// ` -- 12.35 million` for a large number, and otherwise nothing.
    std::string tip(std::string_view text) const;

private:
    std::string name_;
    ValueWriter writer_;
    bool alignsRight_;
    /// 0 for no tips.
    UInt64 tipThreshold_;
};

std::vector<DisplayedColumn> displayedColumns(const Header& header, const Settings& settings);

}  // namespace millrace
