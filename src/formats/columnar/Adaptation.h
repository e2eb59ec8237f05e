#pragma once

#include "functions/scalar/Conversion.h"

namespace millrace {

/// The way from a stored column to the column that is wanted.
struct Adaptation {
    /// What `convert` gives.
    DataType type;
    /// Takes any encoding. Empty if it would change nothing.
    ColumnConverter convert;

    ColumnPtr operator()(const ColumnPtr& column) const { return convert ? convert(column) : column; }
    Adaptation then(Adaptation next) const;
};

/// The type that inference gives a stored column: an absent structure reads as one of default values.
DataType withoutNullableTuples(const DataType& stored);

/// Converts as INSERT does, after undoing what writers do to types that their format lacks.
Adaptation adapt(const DataType& stored, const DataType& wanted, bool hasUnsignedIntegers, const Settings& settings);

/// The part of a Tuple, or of an Array of them, that a path such as `address.city` names, if there is one.
std::optional<Adaptation> elementAt(const DataType& stored, std::string_view path);

ColumnPtr withDefaultsWhere(Flags flags, const ColumnPtr& column, const DataType& type);

/// Swaps a Fixed column of UUIDs between our order of bytes and the one in which they are spelled.
ColumnPtr swapUuidBytes(const Column& uuids);

}  // namespace millrace
