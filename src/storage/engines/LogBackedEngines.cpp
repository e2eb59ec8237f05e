#include <absl/strings/ascii.h>

#include "base/Error.h"
#include "base/UserFiles.h"
#include "sql/Definition.h"
#include "sql/Inspecting.h"
#include "storage/TableRegistry.h"
#include "storage/file/ObjectTable.h"

/// Set, Join and File keep their rows as a Log does. What sets them apart is how queries read them.
namespace millrace {
namespace {

TablePtr makeLog(EngineArguments arguments) {
    for (const auto& [name, value] : arguments.definition.storage.settings) {
        if (name != "persistent" || (value != "0" && value != "false")) continue;
        fail(ErrorCode::NOT_IMPLEMENTED, "This engine always keeps its rows. Use Memory for a table that does not");
    }
    ast::CreateTable definition = arguments.definition;
    definition.storage.engineArguments.clear();
    return TableEngine::get("Log")(
        {definition, std::move(arguments.schema), arguments.bind, std::move(arguments.directory), arguments.tableId});
}

TablePtr makeJoin(EngineArguments arguments) {
    const ast::Expressions& given = arguments.definition.storage.engineArguments;
    const auto isOneOf = [&](size_t position, std::initializer_list<std::string_view> words) {
        return std::ranges::contains(words, absl::AsciiStrToUpper(ast::wordOf(*given[position])));
    };
    if (given.size() < 3 || !isOneOf(0, {"ANY", "ALL", "SEMI", "ANTI"}) ||
        !isOneOf(1, {"LEFT", "INNER", "RIGHT", "FULL"})) {
        fail(ErrorCode::BAD_ARGUMENTS, "The engine is written Join(strictness, kind, keys), as in Join(ANY, LEFT, id)");
    }
    for (const ast::ExpressionPtr& key : given | std::views::drop(2)) {
        if (key->isSimpleName() && arguments.schema.find(key->names[0]) != nullptr) continue;
        fail(ErrorCode::NO_SUCH_COLUMN_IN_TABLE, "The key {} of the Join engine is not a column", ast::wordOf(*key));
    }
    return makeLog(std::move(arguments));
}

TablePtr makeFile(EngineArguments arguments) {
    const ast::Expressions& given = arguments.definition.storage.engineArguments;
    if (given.size() == 1) return makeLog(std::move(arguments));
    if (given.size() < 2 || !given[1]->is(ast::Expression::Kind::String))
        fail(ErrorCode::BAD_ARGUMENTS, "The engine is written File(format) or File(format, 'path'[, compression])");
    OutsideCall call = OutsideCall::of(arguments);
    call.named["format"] = call.require("format");
    ObjectLocation location{.store = localFiles(call.settings), .name = call.require("path")};
    checkUserFile(location.name);
    return makeObjectTable(std::move(location), std::move(call));
}

const std::array kEngines{TableEngine("Set", makeLog), TableEngine("Join", makeJoin), TableEngine("File", makeFile)};

}  // namespace
}  // namespace millrace
