#include "base/NameIndex.h"
#include "base/Quoting.h"
#include "columns/ColumnOperations.h"
#include "planner/binder/Expressions.h"
#include "planner/binder/Tables.h"
#include "planner/steps/ConstantStep.h"
#include "sql/Building.h"
#include "sql/Inspecting.h"
#include "sql/OutsideSystems.h"
#include "sql/Parser.h"
#include "sql/Printer.h"
#include "sql/Statement.h"
#include "storage/engines/DerivedTable.h"
#include "storage/outside/Addresses.h"
#include "storage/outside/OutsideTable.h"
#include "types/CommonType.h"

namespace millrace::binder {
namespace {

using Kind = ast::Expression::Kind;

/// Reads the rows of a dictionary's source, or of a Join table, into a Lookup.
class Loader {
public:
    Loader(const ResolvedTable& table, Block& reader)
        : table_(table), definition_(*table.definition), block_(reader, Sources(), table.database) {
        // Which of two rows with one key wins depends on their order.
        block_.editContext().settings.set("max_threads", "1");
    }

    LookupPtr loadJoin() {
        Relation rows = scanTable(table_, {}, block_);
        block_.sources = std::move(rows.sources);
        for (const Field& column : table_.table->schema().storedColumns()) {
            values_.push_back({.field = column, .expr = bindNode(ast::makeIdentifier(column.name), block_.scope).expr});
        }
        moveToFront({definition_.storage.engineArguments.begin() + 2, definition_.storage.engineArguments.end()});
        const bool takesLast = hasSetting(definition_, "join_any_take_last_row");
        return run(std::move(rows.plan), takesLast ? Lookup::Match::Last : Lookup::Match::First);
    }

    LookupPtr loadDictionary() {
        const ast::DictionaryDefinition& dictionary = *definition_.dictionary;
        block_.applySettings(definition_.storage.settings);
        PlanPtr source = dictionary.source.name == "NULL"
                             ? noRows(table_.table->schema().storedColumns())
                             : bindQuery(*sourceQuery(), block_.scope, Nesting::Table).plan;
        bindAttributes(source->header());
        moveToFront(ast::partsOfKey(definition_.storage.primaryKey));

        Lookup::Match match = dictionary.layout.name == "FLAT" ? Lookup::Match::Last : Lookup::Match::First;
        if (!dictionary.rangeMin.empty()) {
            const bool takesLast = option(dictionary.layout, "RANGE_LOOKUP_STRATEGY") == "max";
            match = takesLast ? Lookup::Match::LastRange : Lookup::Match::FirstRange;
            addBounds(valueNamed(dictionary.rangeMin).expr, valueNamed(dictionary.rangeMax).expr);
        } else if (dictionary.layout.name == "IP_TRIE") {
            match = Lookup::Match::Prefix;
            addNetwork();
        }
        return run(std::move(source), match);
    }

private:
    /// Empty if it is not given.
    std::string option(const ast::DictionaryDefinition::Choice& choice, std::string_view key) {
        for (const auto& [name, value] : choice.options) {
            if (name != key) continue;
            if (value->is(Kind::Identifier)) return joinPath(value->names);
            return block_.cast(bindConstant(value, block_.scope, key), TypeId::String)->value().string();
        }
        return {};
    }

    /// The table function for a source in another database, whose options are its named arguments.
    ast::ExpressionPtr outsideCall(const ast::DictionaryDefinition::Choice& source, const OutsideSystem& system) {
        ast::Expressions arguments;
        for (const auto& [name, value] : source.options) {
            if (name == "WHERE") continue;
            const std::string key = name == "DB" || name == "PATH" ? "database" : absl::AsciiStrToLower(name);
            arguments.push_back(makeNamedArgument(key, ast::makeString(option(source, name))));
        }
        return ast::makeCall(std::string(system.function), std::move(arguments));
    }

    void requireThisInstance(const ast::DictionaryDefinition::Choice& source) {
        const std::string host = option(source, "HOST");
        // ClickHouse's tcpPort() is the server's own, whichever that is.
        const auto asksForOwn = [](const auto& given) {
            const auto& [name, value] = given;
            return name == "PORT" && value->isCall("tcpPort");
        };
        const std::string port = std::ranges::any_of(source.options, asksForOwn) ? "" : option(source, "PORT");
        const bool isOwnHost = host.empty() || host == "localhost" || host == "127.0.0.1" ||
                               Value(host) == block_.call("hostName", {})->value();
        if (isOwnHost && (port.empty() || isOwnPort(port))) return;
        fail(ErrorCode::NOT_IMPLEMENTED,
             "The {} of dictionary {} is another server's. Leave it out to read this one, or use remote() in a QUERY",
             isOwnHost ? "PORT " + port : "HOST " + quote(host), table_.name);
    }

    ast::QueryPtr sourceQuery() {
        const ast::DictionaryDefinition::Choice& source = definition_.dictionary->source;
        if (const OutsideSystem* system = findOutsideSystem(source.name)) {
            return selectAttributes({.function = outsideCall(source, *system)});
        }
        if (source.name == "FILE") {
            std::string structure;
            for (const ast::ColumnDefinition& column : definition_.columns) {
                structure += fmt::format("{}{} {}", structure.empty() ? "" : ", ", quoteIfNeeded(column.name),
                                         ast::toSql(*column.type));
            }
            return ast::selectAllFrom({.function = ast::makeCall("file", {ast::makeString(option(source, "PATH")),
                                                                          ast::makeString(option(source, "FORMAT")),
                                                                          ast::makeString(structure)})});
        }
        requireThisInstance(source);
        if (const std::string sql = option(source, "QUERY"); !sql.empty()) {
            const auto statement = parseStatement(sql);
            const auto* select = std::get_if<ast::SelectStatement>(&statement->body);
            if (select == nullptr) fail(ErrorCode::BAD_ARGUMENTS, "The QUERY of a dictionary must be a SELECT");
            return select->query;
        }
        return selectAttributes({.name = {.database = option(source, "DB"), .table = option(source, "TABLE")}});
    }

    ast::QueryPtr selectAttributes(ast::TableSource table) {
        ast::Expressions columns;
        for (const ast::ColumnDefinition& column : definition_.columns) {
            columns.push_back(column.sourceExpression ? column.sourceExpression : ast::makeIdentifier(column.name));
        }
        const auto query = ast::selectFrom(std::move(columns), std::move(table));
        if (const std::string where = option(definition_.dictionary->source, "WHERE"); !where.empty()) {
            query->select.where = parseExpression(where);
        }
        return query;
    }

    /// The source's columns are taken by name if it has all the names, and otherwise in order.
    void bindAttributes(const Header& source) {
        const std::vector<TableColumn>& attributes = table_.table->schema().columns;
        const NameIndex positions(source);
        const bool byName =
            std::ranges::all_of(attributes, [&](const TableColumn& column) { return positions.contains(column.name); });
        if (!byName && source.size() != attributes.size()) {
            fail(ErrorCode::NUMBER_OF_COLUMNS_DOESNT_MATCH, "Dictionary {} has {} columns, and its source gives {}",
                 table_.name, attributes.size(), source.size());
        }
        for (const TableColumn& column : attributes) {
            ExprPtr value = makeColumn(source[byName ? positions.at(column.name) : values_.size()]);
            if (value->type.isNullable() && !column.type.isNullable()) {
                value = block_.call("ifNull", {block_.cast(value, column.type.nullable()), defaultOf(column, block_)});
            }
            values_.push_back({{.name = column.name, .type = column.type}, block_.cast(value, column.type)});
        }
    }

    Projection& valueNamed(std::string_view name) {
        const auto found = std::ranges::find(
            values_, name, [](const Projection& value) -> std::string_view { return value.field.name; });
        if (found == values_.end()) {
            fail(ErrorCode::NO_SUCH_COLUMN_IN_TABLE, "{} has no column `{}`", table_.name, name);
        }
        return *found;
    }

    /// Makes these columns the keys.
    void moveToFront(const ast::Expressions& keys) {
        for (const ast::ExpressionPtr& key : keys | std::views::reverse) {
            Projection* value = &valueNamed(ast::columnName(*key));
            std::rotate(values_.data(), value, value + 1);
        }
        keyCount_ = keys.size();
    }

    void insertUnnamed(size_t position, const Exprs& exprs) {
        for (const ExprPtr& expr : exprs) {
            values_.insert(values_.begin() + static_cast<std::ptrdiff_t>(position++), {{.type = expr->type}, expr});
        }
    }

    void addBounds(const ExprPtr& least, const ExprPtr& greatest) {
        const DataType type = commonType(least->type, greatest->type).plain().nullable();
        insertUnnamed(keyCount_, {block_.cast(least, type), block_.cast(greatest, type)});
    }

    /// Parses a key such as `10.0.0.0/8`. IPv4 networks lie in the IPv6 network ::ffff:0:0/96.
    void addNetwork() {
        if (keyCount_ != 1 || !values_[0].field.type.isString()) {
            fail(ErrorCode::BAD_ARGUMENTS, "The key of an IP_TRIE dictionary is one String");
        }
        Scope scope{.block = block_, .parameters = {{"key", {values_[0].expr, block_.binding.newIdentity()}}}};
        const ast::Expressions parts = parseExpressionList(
            "toIPv6(splitByChar('/', key)[1]), "
            "toUInt8(least(toUInt8OrDefault(splitByChar('/', key)[2], toUInt8(128)) + if(key LIKE '%:%', 0, 96), "
            "128))");
        insertUnnamed(0, exprsOf(bindAll(parts, scope)));
        keyCount_ = parts.size();
    }

    LookupPtr run(PlanPtr source, Lookup::Match match) {
        PlanPtr plan = std::make_unique<ExpressionStep>(std::move(source), std::move(values_));
        Header header = plan->header();
        return std::make_shared<const Lookup>(std::move(header), runNow(std::move(plan), kAllRows, block_, firstSet_),
                                              keyCount_, match);
    }

    const ResolvedTable& table_;
    const ast::CreateTable& definition_;
    Block block_;
    size_t firstSet_ = block_.binding.sets.size();
    std::vector<Projection> values_;
    size_t keyCount_ = 0;
};

/// `SELECT *` gives a dictionary's keys first. The bounds of its range follow a simple key and precede a complex one.
void moveKeysToFront(Header& header, const ast::CreateTable& definition) {
    std::vector<std::string> names;
    for (const ast::ExpressionPtr& key : ast::partsOfKey(definition.storage.primaryKey)) {
        names.push_back(ast::columnName(*key));
    }
    const ast::DictionaryDefinition& dictionary = *definition.dictionary;
    names.insert(dictionary.layout.name.starts_with("COMPLEX") ? names.begin() : names.end(),
                 {dictionary.rangeMin, dictionary.rangeMax});
    std::ranges::stable_sort(header, {}, [&](const Field& field) { return std::ranges::find(names, field.name); });
}

}  // namespace

bool hasSetting(const ast::CreateTable& definition, std::string_view name) {
    return std::ranges::any_of(definition.storage.settings, [&](const ast::SettingChange& change) {
        return change.name == name && (change.value == "1" || change.value == "true");
    });
}

ExprPtr defaultOf(const TableColumn& attribute, Block& block) {
    if (!attribute.expression) return makeConstant(attribute.type, defaultValue(attribute.type));
    Block own(block, Sources());
    const ExprPtr value = bindConstant(attribute.expression, own.scope, "The DEFAULT of an attribute");
    return block.cast(value, attribute.type);
}

ResolvedTable findNamedTable(const ast::ExpressionPtr& argument, Scope& scope) {
    std::optional<ast::TableName> name = ast::asTableName(*argument);
    if (!name || findAlias(joinPath(argument->names), scope)) {
        const ExprPtr text = bindConstant(argument, scope, "The name of a dictionary or a table");
        if (!text->type.isString() || text->value().isNull()) {
            fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "{} is not the name of a dictionary or a table", describe(*text));
        }
        name = ast::splitTableName(text->value().string());
    }
    return scope.block.binding.environment.table(*name, scope.block.context());
}

bool isDictionary(const ResolvedTable& table) { return table.definition && table.definition->dictionary; }

bool isAnyJoin(const ResolvedTable& table) {
    if (!table.definition || table.definition->storage.engine != "Join") return false;
    const ast::Expressions& arguments = table.definition->storage.engineArguments;
    return !absl::EqualsIgnoreCase(ast::wordOf(*arguments[0]), "ALL") &&
           !absl::EqualsIgnoreCase(ast::wordOf(*arguments[1]), "RIGHT");
}

LookupPtr loadLookup(const ResolvedTable& table, Block& block) {
    Binding& binding = block.binding;
    if (const auto known = binding.lookups.find(table.table); known != binding.lookups.end()) return known->second;
    if (binding.hides(table.definition.get())) {
        fail(ErrorCode::TOO_DEEP_RECURSION, "The source of dictionary {} needs that dictionary", table.name);
    }
    const Binding::Expansion expansion(binding, table.definition.get());
    auto* dictionary = dynamic_cast<DictionaryTable*>(table.table.get());
    const auto load = [&] {
        LookupPtr loaded;
        binding.environment.asDefiner(*table.definition, [&] { loaded = Loader(table, block).loadDictionary(); });
        return loaded;
    };
    return binding.lookups[table.table] =
               dictionary == nullptr ? Loader(table, block).loadJoin() : dictionary->contents(load);
}

Relation readLookup(const ResolvedTable& table, const ast::TableSource& source, Block& block) {
    const LookupPtr lookup = loadLookup(table, block);
    Header header = table.table->schema().storedColumns();
    if (isDictionary(table)) moveKeysToFront(header, *table.definition);
    const NameIndex positions(lookup->header());
    Columns columns;
    for (const Field& field : header) columns.push_back(lookup->columns()[positions.at(field.name)]);
    return {.plan = std::make_unique<ConstantStep>(header, std::move(columns), lookup->size()),
            .sources = Sources({.database = table.database, .name = table.name, .alias = source.alias}, header)};
}

}  // namespace millrace::binder
