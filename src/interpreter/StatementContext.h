#pragma once

#include "interpreter/Session.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "planner/binder/Binder.h"
#include "storage/Transaction.h"

namespace millrace {

struct Insertion;

/// The session as one statement sees it: under the statement's settings, and with its transaction.
class StatementContext final : public BindingEnvironment {
public:
    StatementContext(Session& session, Settings settings, Rights rights);
    /// For the query of a materialized view, within `outer`'s transaction and with the rights of the view's definer.
    /// The table `source` stands for `block`.
    StatementContext(const StatementContext& outer, const ast::CreateTable& view, ast::TableName source,
                     TablePtr block);

    Session& session() const { return session_; }
    Catalog& catalog() const { return session_.instance.catalog; }
    const Settings& settings() const { return context_.settings; }
    const Rights& rights() const { return rights_; }
    Rights definerRights(const ast::CreateTable& definition) const;
    Transaction& transaction() const { return *transaction_; }
    /// Has the transaction call `action`, which must not fail, once it is durable.
    void afterCommit(std::function<void()> action) const;
    /// Puts a temporary table in the session, or takes it out, when the transaction commits.
    void setTemporaryTable(const std::string& name, std::optional<CatalogEntry> entry) const;

    /// The database that a name gives, or else the current one.
    const std::string& databaseOf(const ast::TableName& name) const;
    /// The session's temporary table of this name, or null.
    const CatalogEntry* temporaryTable(const ast::TableName& name) const;
    /// Whether the name is that of data which the client has brought.
    bool isExternalTable(const ast::TableName& name, const FunctionContext& context) const;
    /// A table or view of any kind. System and external tables have no definition, and a materialized view has the
    /// table that it writes to. Fails if there is none. It checks no rights.
    CatalogEntry open(const ast::TableName& name);
    /// For a statement that changes rows: the entry of the table that keeps them.
    CatalogEntry openForWriting(const ast::TableName& name);
    TablePtr callTableFunction(const ast::Expression& call, FunctionContext context,
                               const Insertion* insertion = nullptr);

    /// What the table function `input` calls, for the data of an INSERT. Empty in any other statement.
    std::function<TablePtr(const Header& structure)> openInput;

    /// Optimizes a plan, and builds its processors. See QueryPlan::keepInputOrder().
    QueryPipelineBuilder build(std::unique_ptr<PlanStep> plan, bool keepsInputOrder = true) const;

    const FunctionContext& context() const override { return context_; }
    std::optional<std::string> parameter(std::string_view name) const override;
    std::vector<std::string> databases() override;
    std::vector<std::string> tables(const std::string& database) override;
    ResolvedTable table(const ast::TableName& name, const FunctionContext& context) override;
    ResolvedTable tableFunction(std::string_view name, Exprs arguments, const FunctionContext& context) override;
    ast::ExpressionPtr userFunction(std::string_view name) override { return catalog().function(name); }
    void asDefiner(const ast::CreateTable& definition, const std::function<void()>& bind) override;
    Columns run(std::unique_ptr<PlanStep> plan, size_t maxRows, const FunctionContext& context) override;

private:
    CatalogEntry open(const ast::TableName& name, const FunctionContext& context);
    TablePtr systemTable(const std::string& name, const FunctionContext& context);

    Session& session_;
    FunctionContext context_;
    Rights rights_;
    /// False while it acts for a definer, to whom the session could otherwise pass off a table of its own.
    bool hasSessionTables_ = true;
    std::shared_ptr<Transaction> transaction_;
    /// Each is listed once for the statement. The key has the table's name, the user and the changed settings.
    std::unordered_map<std::string, TablePtr> systemTables_;
    /// How many materialized views deep it is, and for the innermost, the table that it reads and the rows inserted.
    size_t viewDepth_ = 0;
    ast::TableName blockName_;
    TablePtr block_;
};

/// Of every table and view in the catalog.
std::vector<std::shared_ptr<const ast::CreateTable>> allDefinitions(const Catalog& catalog);

}  // namespace millrace
