#pragma once

#include "expression/ValueRange.h"
#include "pipeline/Sink.h"
#include "storage/ScanRequest.h"
#include "storage/TableSchema.h"

namespace millrace {

class AddressableTable;
class Pipe;
class QueryPipelineBuilder;
class Transaction;
struct Alteration;
struct FunctionContext;
struct PartCheck;
struct PartInfo;
struct PartSelector;

struct TableStatistics {
    std::optional<UInt64> rows;
    /// A scan made now would give exactly `rows` rows.
    bool exact = false;
    std::optional<UInt64> bytes;
};

struct ColumnStatistics {
    /// An estimate.
    std::optional<double> distinct;
    ValueRange range;
    /// The bounds of `range` are values that some row has.
    bool exactRange = false;
};

struct OptimizeRequest {
    bool final = false;
    /// Only the partition with this id, or with this value of the partition key: a Constant.
    std::optional<std::string> partitionId;
    ExprPtr partition;
    /// DEDUPLICATE: of the rows that agree in these stored columns and in the sort key, one is kept.
    std::vector<std::string> distinctBy;
};

/// Anything that a query can read or write by name. Thread-safe, and always held by a shared pointer: whatever a
/// method returns keeps alive all that it needs. What an engine does not override is refused.
class Table : public std::enable_shared_from_this<Table> {
public:
    explicit Table(TableSchema schema) : schema_(std::move(schema)) {}
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;
    virtual ~Table() = default;

    /// "MergeTree", "Memory", "File".
    virtual std::string_view engine() const = 0;
    const TableSchema& schema() const { return schema_; }
    /// Columns such as `_part`, which read() gives by name and `*` leaves out. A real column hides one of its name.
    virtual Header virtualColumns() const { return {}; }

    /// From one to `request.streams` streams, with `request.columns` as their header.
    virtual Pipe read(const ScanRequest& request) = 0;
    /// Whether read() takes filters and dynamic filters.
    virtual bool appliesFilters() const { return false; }
    virtual bool supportsFinal() const { return false; }
    /// The table as it is now, with an address for each row; or null if the engine has no cheap way back to a row.
    virtual std::shared_ptr<AddressableTable> addressable() { return nullptr; }

    virtual TableStatistics statistics() const { return {}; }
    virtual ColumnStatistics columnStatistics(std::string_view /*name*/) const { return {}; }
    /// The leading parts of the sort key that are plain, ascending columns.
    virtual std::vector<std::string> sortColumns() const { return {}; }

    /// Readies `rows`, whose header has the types of schema().storedColumns(), and returns what makes a sink for each
    /// of its streams. Once the pipeline has run to its end, committing the transaction shows all the rows at once.
    virtual SinkFactory write(QueryPipelineBuilder& rows, Transaction& transaction, const FunctionContext& context);
    virtual void truncate(Transaction& transaction);
    /// Merges parts, and returns when that is committed.
    virtual void optimize(const OptimizeRequest& request, const FunctionContext& context);
    /// SYSTEM STOP MERGES and START MERGES. Nothing to an engine that never merges.
    virtual void allowMerges(bool /*allowed*/) {}

    /// None for an engine that has no parts.
    virtual std::vector<PartInfo> parts() const;
    /// Reads all that is stored.
    virtual std::vector<PartCheck> check() const;
    /// Adds the rows that some parts of `source` have now, by copying files. The two tables have the same columns and
    /// keys, and may be in different catalogs. It serves ATTACH PARTITION FROM, BACKUP and RESTORE.
    virtual void copyParts(const Table& source, const PartSelector& selected, Transaction& transaction);
    virtual bool canCopyParts() const { return false; }

    /// For Catalog, which has made the successors.
    virtual void alter(const std::vector<Alteration>& steps, Transaction& transaction, const FunctionContext& context);
    /// For Catalog: an engine that keeps nothing on disk loses its rows.
    virtual void detach(Transaction& /*transaction*/) {}
    /// For Catalog: the table's stored data goes when the transaction commits. Scans that have begun still finish.
    virtual void drop(Transaction& /*transaction*/) {}

protected:
    [[noreturn]] void refuse(std::string_view operation) const;

private:
    TableSchema schema_;
};

using TablePtr = std::shared_ptr<Table>;

/// A table that never changes, so that a query can scan a few columns and come back for the rest.
class AddressableTable : public Table {
public:
    using Table::Table;

    /// A further UInt64 column that read() gives.
    static constexpr std::string_view kAddress = "__row_address";

    /// Stored columns of the rows at these addresses, of which there is at least one, in that order.
    virtual Columns fetch(const Header& columns, std::span<const UInt64> addresses, size_t threads) const = 0;
};

}  // namespace millrace
