#pragma once

#include "interpreter/Session.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "planner/binder/Binder.h"
#include "storage/Transaction.h"

namespace millrace {

/// The session as one statement sees it: under the statement's settings, and with its transaction.
class StatementContext final : public BindingEnvironment {
public:
    StatementContext(Session& session, Settings settings);

    Session& session() const { return session_; }
    Catalog& catalog() const { return session_.instance.catalog; }
    const Settings& settings() const { return context_.settings; }
    Transaction& transaction() { return transaction_; }

    /// The database that a name gives, or else the current one.
    const std::string& databaseOf(const ast::TableName& name) const;
    /// The session's temporary table of this name, or null.
    const CatalogEntry* temporaryTable(const ast::TableName& name) const;
    /// A table or view of any kind. System and external tables have no definition. Fails if there is none.
    CatalogEntry open(const ast::TableName& name);
    /// As open, for a statement that changes the table's rows: `table` is not null.
    CatalogEntry openForWriting(const ast::TableName& name);
    TablePtr callTableFunction(const ast::Expression& call, FunctionContext context, Header insertedColumns = {});

    /// Optimizes a plan, and builds its processors.
    QueryPipelineBuilder build(std::unique_ptr<PlanStep> plan) const;

    const FunctionContext& context() const override { return context_; }
    std::optional<std::string> parameter(std::string_view name) const override;
    ResolvedTable table(const ast::TableName& name, const FunctionContext& context) override;
    ResolvedTable tableFunction(std::string_view name, Exprs arguments, const FunctionContext& context) override;
    ast::ExpressionPtr userFunction(std::string_view name) override { return catalog().function(name); }
    Columns run(std::unique_ptr<PlanStep> plan, size_t maxRows, const FunctionContext& context) override;

private:
    CatalogEntry open(const ast::TableName& name, const FunctionContext& context);

    Session& session_;
    FunctionContext context_;
    Transaction transaction_;
};

}  // namespace millrace
