#pragma once

#include <span>
#include <unordered_map>

#include "columns/Header.h"

namespace millrace::binder {

using Path = std::span<const std::string>;

/// The parts with dots between.
std::string joinPath(Path path);

/// One table of a FROM clause, under the names that may qualify its columns.
struct SourceTable {
    std::string database;
    std::string name;
    std::string alias;
};

struct SourceColumn {
    enum class Kind : UInt8 {
        Ordinary,
        /// `*` gives these two only if a setting asks for it.
        Materialized,
        Alias,
        /// Only its name gives it.
        Virtual,
        /// Named by ARRAY JOIN. Only its name gives it, and it hides other columns of that name.
        Element,
    };

    Field field;
    Kind kind = Kind::Ordinary;
    /// Its position in Sources::tables(), unless a join made it.
    std::optional<size_t> table;
    /// USING merged it into another column, so it is reached only through its table.
    bool merged = false;
    /// Its name means another column that has it too: one that ON equates it with, or that an alias redefines it as.
    bool yields = false;
};

/// The columns that a FROM clause offers, and how a name finds one.
class Sources {
public:
    /// What the first `length` parts of a path name. Further parts name something inside it.
    struct Match {
        /// One column, or all that a Nested name such as the `n` of `n.a` and `n.b` stands for.
        std::vector<size_t> columns;
        bool isNested = false;
        size_t length = 0;
    };

    Sources() = default;
    Sources(SourceTable table, std::vector<SourceColumn> columns);
    Sources(SourceTable table, const Header& columns);

    const std::vector<SourceTable>& tables() const { return tables_; }
    const std::vector<SourceColumn>& columns() const { return columns_; }
    std::vector<SourceColumn>& editColumns();
    void add(SourceColumn column);
    void append(Sources other);

    /// Every reading of the path, the likeliest first. Fails if a name could be from several tables.
    std::vector<Match> find(Path path, bool preferLeft) const;
    /// The table that a whole path names.
    std::optional<size_t> findTable(Path path) const;
    std::optional<size_t> positionOf(ColumnId id) const;
    /// What the column is called in a result: qualified if its name alone would not find it.
    std::string displayName(size_t column) const;

private:
    const std::vector<size_t>& named(const std::string& name) const;
    std::optional<size_t> findColumn(const std::string& name, std::optional<size_t> table, bool preferLeft) const;
    std::vector<size_t> findNested(const std::string& name, std::optional<size_t> table) const;
    void findWithin(Path path, size_t skipped, std::optional<size_t> table, bool preferLeft,
                    std::vector<Match>& matches) const;
    bool isReachable(size_t column, std::optional<size_t> table) const;

    std::vector<SourceTable> tables_;
    std::vector<SourceColumn> columns_;
    /// Positions by name, and under `n.` those of a Nested `n`. A search first adds the columns after `indexed_`.
    mutable std::unordered_map<std::string, std::vector<size_t>> index_;
    mutable size_t indexed_ = 0;
};

}  // namespace millrace::binder
