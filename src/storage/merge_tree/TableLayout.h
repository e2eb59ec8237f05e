#pragma once

#include "columns/SortDescription.h"
#include "storage/TableRegistry.h"
#include "storage/encoding/EncodedColumn.h"

namespace millrace {

class FoldingRule;

/// The elements of a written tuple; or else the expression itself, if there is one.
ast::Expressions tupleParts(const ast::ExpressionPtr& expression);

/// How a MergeTree table arranges its rows. Its expressions read `columns`.
struct TableLayout {
    /// Checks the definition's keys.
    explicit TableLayout(const EngineArguments& arguments);

    struct Key {
        void add(ExprPtr part, std::string name, bool descending);

        Exprs parts;
        /// A field for the value of each part, and the order of rows by them.
        Header fields;
        SortDescription order;
    };

    /// A TTL rule.
    struct Expiry {
        /// A date or a time.
        ExprPtr deadline;
        /// May be null.
        ExprPtr where;
        /// Null if the row is deleted. Otherwise the value that `column` takes.
        ExprPtr replacement;
        std::string column;
    };

    /// The position of a stored column.
    std::optional<size_t> find(std::string_view name) const;
    /// Likewise, for one that must be there.
    size_t positionOf(std::string_view name) const;
    /// Names the partition that has these values of the partition key, one row each.
    std::string partitionId(const Columns& key) const;
    /// Likewise for a Constant, as PARTITION gives it.
    std::string partitionId(const ExprPtr& value) const;
    /// Those that either key reads.
    ColumnSet keyColumns() const;
    /// How many of the latest inserts a new one is checked against.
    size_t tokensKept() const { return deduplicationWindow != 0 ? deduplicationWindow : kDefaultTokensKept; }

    static constexpr size_t kDefaultTokensKept = 1000;

    Header columns;
    std::vector<UInt32> storageIds;
    std::vector<Compression> compressions;
    /// The positions of the columns whose blocks get a Bloom filter.
    std::set<size_t> bloomFiltered;

    Key partitionKey;
    Key sortKey;
    /// How many leading parts of the sort key are in the sparse index.
    size_t indexedParts = 0;
    /// Null if rows with one key are all kept.
    std::shared_ptr<const FoldingRule> rule;
    std::vector<Expiry> expiries;
    /// Unless it is 0, an insert that has no token is identified by its rows.
    size_t deduplicationWindow = 0;

private:
    std::map<std::string, size_t, std::less<>> positions_;
};

using TableLayoutPtr = std::shared_ptr<const TableLayout>;

}  // namespace millrace
