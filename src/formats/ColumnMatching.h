#pragma once

#include "columns/Column.h"
#include "columns/Header.h"

namespace millrace {

/// For each column of `schema`, its position among the names that an input gives, if it is there. A name that matches
/// exactly wins over one that differs in case, or in spaces and punctuation. Fails if no column matches at all.
std::vector<std::optional<size_t>> matchColumns(const Header& schema, std::span<const std::string> names,
                                                std::string_view inputName);

std::vector<std::string> columnNames(const Header& header);
/// The columns that an input declares: one for each type.
Header declaredColumns(std::span<const std::string> names, const DataTypes& types);

/// What two spellings of one name have in common: `Unit price` and `unit_price` are both `unitprice`.
std::string looseName(std::string_view name);

/// The column that a scan of an input can be asked for, to learn which rows omit the column `name`.
Field omissionFlag(std::string_view name);
/// The name that omissionFlag() was given, if it made this field.
std::optional<std::string> flaggedName(const Field& field);

/// InputPiece::omissions() for a format that stores whole columns. `stored` is null if the input lacks the column.
ColumnPtr omissionsOf(const ColumnPtr& stored, const DataType& wanted, size_t rows);

}  // namespace millrace
