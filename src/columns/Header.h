#pragma once

#include <optional>
#include <string>
#include <vector>

#include "types/DataType.h"

namespace millrace {

/// Stands for one column from binding onwards. A column keeps its id for as long as its values and type are the same.
using ColumnId = UInt64;

/// An id that no other column in the process has.
ColumnId newColumnId();

struct Field {
    std::string name;
    DataType type;
    ColumnId id = newColumnId();
};

/// The columns of a stream of chunks, in order. Names may repeat, and so may a column.
using Header = std::vector<Field>;

std::optional<size_t> findColumn(const Header& header, ColumnId id);
/// As findColumn, for a column that must be there.
size_t positionOf(const Header& header, ColumnId id);
std::optional<size_t> findColumnNamed(const Header& header, std::string_view name);

DataTypes typesOf(const Header& header);
/// Whether chunks of one header are also chunks of the other: the same types, apart from labels that change no layout.
bool sameLayout(const Header& left, const Header& right);
/// `a UInt8, b String`
std::string describe(const Header& header);

}  // namespace millrace
