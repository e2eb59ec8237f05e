#pragma once

#include "expression/Expr.h"

namespace millrace {

/// The right side of IN: a set of rows, which is filled, then finished, and only then read. Thread-safe.
class ValueSet {
public:
    /// A type for each column. Unless `nullsMatch`, as `transform_null_in` asks, rows with a NULL are left out.
    ValueSet(DataTypes types, bool nullsMatch);
    ~ValueSet();

    const DataTypes& types() const;
    bool nullsMatch() const;

    /// Lets the set go to disk if it outgrows the current query's memory. Call it before the first insert().
    void allowSpilling(size_t threads);
    /// Threads take turns.
    void insert(Columns columns, size_t rows);
    /// In place of all calls of insert(), for rows of which no two are equal. Threads hardly wait for each other, and
    /// finish() indexes the rows on several.
    void insertDistinct(Columns columns, size_t rows);
    void finish();
    /// Whether size() and what follows it may be called. Not so for the set of a subquery until its CreatingSets step
    /// has run, nor ever for a set on disk.
    bool isListable() const;

    /// A flag for each row: whether it is in the set or, if `negated`, whether it is not. The columns have the set's
    /// types, apart from Nullable, and any encoding.
    PodVector<UInt8> contains(const Columns& columns, size_t rows, bool negated = false) const;
    size_t size() const;
    /// The rows, as flat columns, in no order.
    Columns columns() const;
    /// For index analysis: the distinct values of one column in ascending order, a flat column with no NULLs.
    /// Sorted on first use.
    ColumnPtr sortedValues(size_t column = 0) const;

private:
    struct Contents;
    std::unique_ptr<Contents> contents_;
};

/// The set of a call whose role is In or NotIn. The call has an argument for each of the set's columns.
inline const ValueSet& setOf(const Expr& call) { return *static_cast<const ValueSet*>(call.function->state.get()); }

}  // namespace millrace
