#include "interpreter/insert/MaterializedViews.h"

#include "base/NameIndex.h"
#include "interpreter/insert/Insert.h"
#include "pipeline/BasicTransforms.h"
#include "pipeline/Executors.h"
#include "planner/steps/ExpressionStep.h"
#include "sql/Inspecting.h"

namespace millrace {
namespace {

constexpr size_t kBlockRows = 1 << 22;
constexpr size_t kBlockBytes = 128 << 20;

/// A block of inserted rows, as the table that a view's query reads.
class BlockTable final : public Table {
public:
    BlockTable(TableSchema schema, std::vector<Chunk> chunks) : Table(std::move(schema)), chunks_(std::move(chunks)) {}

    std::string_view engine() const override { return "InsertedBlock"; }
    /// A view's query may say FINAL of its source, which means nothing for new rows.
    bool supportsFinal() const override { return true; }

    TableStatistics statistics() const override {
        UInt64 rows = 0;
        for (const Chunk& chunk : chunks_) rows += chunk.rows();
        return {.rows = rows, .exact = true};
    }

    Pipe read(const ScanRequest& request) override {
        const Header stored = schema().storedColumns();
        const NameIndex positions(stored);
        const size_t streams = std::min(request.streams, chunks_.size());
        std::vector<std::vector<Chunk>> shares(streams);
        for (size_t index = 0; index < chunks_.size(); ++index) {
            Columns columns;
            for (const Field& field : request.columns) columns.push_back(chunks_[index][positions.at(field.name)]);
            shares[index * streams / chunks_.size()].emplace_back(std::move(columns), chunks_[index].rows());
        }
        Sources sources;
        for (std::vector<Chunk>& share : shares) sources.push_back(makeSource(request.columns, std::move(share)));
        return {request.columns, std::move(sources)};
    }

private:
    std::vector<Chunk> chunks_;
};

bool reads(const ast::CreateTable& view, const ast::TableName& table) {
    return std::ranges::any_of(ast::sourceTables(*view.query), [&](const ast::TableName& source) {
        return source.table == table.table &&
               (source.database.empty() ? view.name.database : source.database) == table.database;
    });
}

}  // namespace

std::shared_ptr<ViewFeed> ViewFeed::find(const std::vector<ast::TableName>& names, const TableSchema& schema,
                                         StatementContext& context) {
    std::vector<Reader> found;
    const bool skipsOrphans = context.settings().flag("ignore_materialized_views_with_dropped_target_table");
    for (const auto& definition : context.catalog().materializedViews()) {
        const std::optional<ast::TableName>& target = definition->target;
        if (target && skipsOrphans && !context.catalog().definition(target->database, target->table)) continue;
        for (const ast::TableName& name : names) {
            if (reads(*definition, name)) found.emplace_back(name, definition->name);
        }
    }
    return found.empty() ? nullptr : std::make_shared<ViewFeed>(std::move(found), schema, context);
}

ViewFeed::ViewFeed(std::vector<Reader> readers, TableSchema schema, StatementContext& context)
    : readers_(std::move(readers)), schema_(std::move(schema)), context_(context) {}

void ViewFeed::tap(QueryPipelineBuilder& rows) {
    rows.addSimpleTransform([feed = shared_from_this()](const Header& header) {
        return makeTransform("FeedingViewsTransform", header, header, [feed](Chunk& chunk) { feed->add(chunk); });
    });
}

void ViewFeed::add(const Chunk& chunk) {
    const std::scoped_lock lock(mutex_);
    block_.emplace_back(chunk.columns(), chunk.rows());
    rows_ += chunk.rows();
    bytes_ += chunk.byteSize();
    if (rows_ >= kBlockRows || bytes_ >= kBlockBytes) flush();
}

void ViewFeed::flush() {
    const std::scoped_lock lock(mutex_);
    bytes_ = 0;
    if (std::exchange(rows_, 0) == 0) return;
    const auto block = std::make_shared<BlockTable>(schema_, std::exchange(block_, {}));
    for (const auto& [source, name] : readers_) {
        try {
            const CatalogEntry view = context_.open(name);
            StatementContext context(context_, *view.definition, source, block);
            QueryPipeline pipeline = fillView(bindQuery(*view.definition->query, context), view, context);
            CompletedExecutor(pipeline).execute();
        } catch (Error& error) {
            error.addContext(fmt::format("in materialized view {}.{}", name.database, name.table));
            throw;
        }
    }
}

QueryPipeline fillView(PlanPtr query, const CatalogEntry& view, StatementContext& context) {
    const std::vector<TableColumn>& columns = view.table->schema().columns;
    const NameIndex positions(columns);
    std::set<size_t> taken;
    InsertLayout layout;
    Header given;
    for (const Field& field : query->header()) {
        const std::optional<size_t> position = positions.find(field.name);
        if (!position || columns[*position].kind == TableColumn::Kind::Alias || !taken.insert(*position).second) {
            continue;
        }
        given.push_back(field);
        layout.columns.push_back({.name = field.name, .type = columns[*position].type});
    }
    return insertRows(context.build(std::make_unique<ExpressionStep>(std::move(query), passThrough(given))), layout,
                      view, context);
}

}  // namespace millrace
