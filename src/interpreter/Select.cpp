// SELECT and EXPLAIN.

#include "interpreter/Interpreters.h"
#include "pipeline/Explain.h"
#include "planner/QueryPlan.h"
#include "sql/Parser.h"
#include "sql/Printer.h"
#include "storage/outside/Secrets.h"

namespace millrace {
namespace {

struct ExplainOptions {
    bool header = false;
    bool graph = false;
    bool json = false;
    bool optimize = true;
};

ExplainOptions readOptions(const ast::Explain& explain) {
    ExplainOptions options;
    for (const ast::SettingChange& option : explain.options) {
        const std::string& name = option.name;
        const bool on = isOn(option);
        if (name == "header") {
            options.header = on;
        } else if (name == "graph" && explain.kind == ast::Explain::Kind::Pipeline) {
            options.graph = on;
        } else if (name == "json" && explain.kind == ast::Explain::Kind::Analyze) {
            options.json = on;
        } else if (name == "optimize") {
            options.optimize = on;
        } else if (name != "actions" && name != "description" && name != "compact") {
            fail(ErrorCode::UNKNOWN_SETTING, "This kind of EXPLAIN has no option {}", name);
        }
    }
    return options;
}

std::vector<std::string> explainLines(const ast::Explain& explain, StatementContext& outer) {
    using enum ast::Explain::Kind;
    const ExplainOptions options = readOptions(explain);
    if (explain.kind == Ast) {
        const std::string text = ast::toSql(*explain.statement);
        const std::string shown = hideSecrets(text);
        return ast::explainAst(shown == text ? *explain.statement : *parseStatement(shown));
    }
    if (explain.kind == Syntax) fail(ErrorCode::NOT_IMPLEMENTED, "EXPLAIN SYNTAX is not supported");

    const auto* select = std::get_if<ast::SelectStatement>(&explain.statement->body);
    if (select == nullptr) fail(ErrorCode::INCORRECT_QUERY, "Only EXPLAIN AST takes a statement other than SELECT");
    StatementContext context(outer.session(), withChanges(outer.settings(), explain.statement->settings),
                             outer.rights());
    QueryPlan plan(bindQuery(*select->query, context));
    if (options.optimize) plan.optimize(context.context());
    plan.keepInputOrder();
    if (explain.kind == Plan) return plan.explain(options.header);

    QueryPipeline pipeline = plan.buildPipeline(context.context()).finish();
    if (explain.kind == Analyze) return options.json ? explainAnalyzeJson(pipeline) : explainAnalyze(pipeline);
    return options.graph ? explainPipelineGraph(pipeline, options.header) : explainPipeline(pipeline, options.header);
}

}  // namespace

QueryPipeline interpret(const ast::SelectStatement& select, StatementContext& context) {
    const Settings& settings = context.settings();
    return context.build(bindQuery(*select.query, context))
        .finish({.maxRows = settings.number("max_result_rows"),
                 .maxBytes = settings.number("max_result_bytes"),
                 .truncates = settings.text("result_overflow_mode") == "break"});
}

QueryPipeline interpret(const ast::Explain& explain, StatementContext& context) {
    std::vector<Value::List> rows;
    for (std::string& line : explainLines(explain, context)) rows.push_back({Value(std::move(line))});
    return constantResult(stringColumns({"explain"}), rows);
}

}  // namespace millrace
