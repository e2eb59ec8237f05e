#pragma once

#include "storage/outside/Async.h"

namespace millrace {

/// A column of a table in another SQL database.
struct ForeignColumn {
    /// Which comparisons with a constant may be left to that database.
    enum class Comparisons : UInt8 {
        None,
        /// As Equality, for ASCII text. Other text may not exist in the column's character set.
        AsciiEquality,
        /// `=` and IN, for UTF-8 text. They keep all the rows that they would here, and a collation may keep more.
        Equality,
        /// All mean the same there.
        All,
    };

    std::string name;
    /// The type that holds its values.
    DataType type;
    Comparisons comparisons = Comparisons::None;
    /// That database's own name for the type, or for an array's elements.
    std::string typeThere;
    /// Its times are instants, which are spelled in UTC, and not readings of a wall clock.
    bool isUtc = false;
    /// It may hold the date `0000-00-00`, which equals 0 there and is read as 1970-01-01.
    bool hasZeroDate = false;
    /// That database makes a value for it where an insert gives none: a default, a serial number or a computed one.
    bool hasDefault = false;
    /// Its numbers may have more decimal places than `type` does.
    bool hasAnyScale = false;
    /// What to select for its value, if that is not just its quoted name.
    std::string selected;
    /// The type that it is read as or written from. A table's definition may give it another than `type`.
    DataType declared;

    /// `declared`, with the time zone that its text is in.
    DataType spelledType() const;
};

using ForeignColumns = std::vector<ForeignColumn>;

/// One connection to another SQL database, for one read of one table or one insert. It waits as Async.h asks. One
/// thread at a time uses it. Destroyed before commit(), it inserts nothing.
class ForeignSession {
public:
    virtual ~ForeignSession() = default;

    /// Fails if there is no such table.
    virtual ForeignColumns describe() = 0;

    // These give that database's SQL.
    virtual std::string table() = 0;
    virtual std::string quoteName(std::string_view name) = 0;
    /// The constants, between commas, that a value of the column can equal. It is no number, and is given as text.
    virtual std::string quoteValue(std::string_view text, const ForeignColumn& column) = 0;

    /// Begins a SELECT of these columns. The session outlives the result.
    virtual ChunkGenerator select(const std::string& sql, const ForeignColumns& columns) = 0;
    /// Begins a transaction, and returns what inserts rows. `target` is the table with its list of these columns.
    virtual std::function<void(const Chunk&)> beginInsert(const std::string& target, const ForeignColumns& columns) = 0;
    virtual void commit() = 0;
};

}  // namespace millrace
