#pragma once

#include <mutex>

#include "interpreter/StatementContext.h"
#include "sql/Definition.h"

namespace millrace {

/// Runs the materialized views of a table over the rows that a statement inserts into it, in the same transaction.
///
/// Rows gather into large blocks. For each, every view's query runs with the block in place of the table, and its
/// result is inserted in turn, so views can form chains.
class ViewFeed : public std::enable_shared_from_this<ViewFeed> {
public:
    struct Reader {
        /// The name by which the view's query reads the inserted rows.
        ast::TableName source;
        ast::TableName view;
    };

    /// Null if no view reads any of `names`, which are those of the table and of a view that writes to it.
    static std::shared_ptr<ViewFeed> find(const std::vector<ast::TableName>& names, const TableSchema& schema,
                                          StatementContext& context);

    ViewFeed(std::vector<Reader> readers, TableSchema schema, StatementContext& context);

    /// Adds a transform that takes a copy of the rows, which have the table's stored columns.
    void tap(QueryPipelineBuilder& rows);
    /// Runs the views over the rows that have gathered. Call it after the last one too.
    void flush();

private:
    void add(const Chunk& chunk);

    const std::vector<Reader> readers_;
    const TableSchema schema_;
    StatementContext& context_;

    /// Held while the views run, too, which keeps the streams from gathering a further block meanwhile.
    std::recursive_mutex mutex_;
    std::vector<Chunk> block_;
    size_t rows_ = 0;
    size_t bytes_ = 0;
};

/// The pipeline that writes the result of a materialized view's query to its table, matching columns by name.
QueryPipeline fillView(std::unique_ptr<PlanStep> query, const CatalogEntry& view, StatementContext& context);

}  // namespace millrace
