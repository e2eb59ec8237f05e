#include "interpreter/Interpreters.h"
#include "planner/PlanStep.h"
#include "planner/binder/Binder.h"
#include "sql/Building.h"
#include "storage/engines/DerivedTable.h"

namespace millrace {
namespace {

void loadAgain(const ast::TableName& name, StatementContext& context) {
    auto* dictionary = dynamic_cast<DictionaryTable*>(context.open(name).table.get());
    if (dictionary == nullptr) fail(ErrorCode::BAD_ARGUMENTS, "{} is not a dictionary", name.table);
    dictionary->forget();
    // Binding a query of the dictionary loads it, so a source that cannot be read fails this statement.
    bindQuery(*ast::selectAllFrom({.name = name}), context);
}

}  // namespace

QueryPipeline interpret(const ast::ReloadDictionaries& reload, StatementContext& context) {
    if (reload.name) {
        loadAgain(*reload.name, context);
        return {};
    }
    for (const std::string& database : context.catalog().databases()) {
        for (const std::string& table : context.catalog().tables(database)) {
            const auto definition = context.catalog().definition(database, table);
            if (definition && definition->dictionary) loadAgain({.database = database, .table = table}, context);
        }
    }
    return {};
}

}  // namespace millrace
