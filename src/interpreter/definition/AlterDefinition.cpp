#include "interpreter/definition/AlterDefinition.h"

#include "base/NameIndex.h"
#include "functions/scalar/Conversion.h"
#include "interpreter/definition/ColumnValues.h"
#include "interpreter/definition/TableDefinition.h"
#include "planner/PlanStep.h"
#include "sql/Inspecting.h"
#include "sql/Printer.h"
#include "sql/Rewriting.h"

namespace millrace {
namespace {

using Command = ast::AlterCommand;
using DefaultKind = ast::ColumnDefinition::DefaultKind;

template <class Item>
auto findNamed(std::vector<Item>& items, const std::string& name) {
    return std::ranges::find(items, name, &Item::name);
}

/// Whether `column` is `name`, or a part of the Nested column `name`.
bool isOrIsIn(const std::string& column, const std::string& name) {
    return column == name || column.starts_with(name + ".");
}

/// Where FIRST or AFTER puts an item, or else `otherwise`.
template <class Item>
auto placeFor(const Command& command, std::vector<Item>& items, typename std::vector<Item>::iterator otherwise) {
    if (command.first) return items.begin();
    if (command.after.empty()) return otherwise;
    const auto last = std::find_if(items.rbegin(), items.rend(),
                                   [&](const Item& item) { return isOrIsIn(item.name, command.after); });
    if (last == items.rend()) {
        fail(ErrorCode::NO_SUCH_COLUMN_IN_TABLE, "There is no {} to put {} after", command.after, command.name);
    }
    return last.base();
}

template <class Item>
void addNamed(std::vector<Item>& items, Item item, const Command& command, std::string_view what) {
    if (findNamed(items, command.name) == items.end()) {
        items.insert(placeFor(command, items, items.end()), std::move(item));
    } else if (!command.conditional) {
        fail(ErrorCode::ILLEGAL_COLUMN, "The table already has {} {}", what, command.name);
    }
}

/// Returns the end only if the command has IF EXISTS.
template <class Item>
auto requireNamed(std::vector<Item>& items, const Command& command, std::string_view what) {
    const auto found = findNamed(items, command.name);
    if (found == items.end() && !command.conditional) {
        fail(ErrorCode::BAD_ARGUMENTS, "The table has no {} {}", what, command.name);
    }
    return found;
}

template <class Item>
void dropNamed(std::vector<Item>& items, const Command& command, std::string_view what) {
    if (const auto found = requireNamed(items, command, what); found != items.end()) items.erase(found);
}

void removeProperty(ast::ColumnDefinition& column, const std::string& property) {
    bool had = false;
    if (property == "CODEC") {
        had = !std::exchange(column.codecs, {}).empty();
    } else if (property == "COMMENT") {
        had = !std::exchange(column.comment, {}).empty();
    } else if (property == "TTL") {
        had = std::exchange(column.ttl, nullptr) != nullptr;
    } else {
        had = property == ast::defaultKindName(column);
        column.defaultKind = DefaultKind::None;
        column.defaultExpression = nullptr;
    }
    if (!had) fail(ErrorCode::BAD_ARGUMENTS, "Column {} has no {} to remove", column.name, property);
}

/// Whether every stored value of one type is, as it stands, the equal value of the other.
bool needsNoConversion(const DataType& from, const DataType& to) {
    if (from.plain() == to.plain()) return true;
    if (from.isNullable() != to.isNullable() || from.physical() != to.physical()) return false;
    if (from.isEnum() && to.isEnum()) {
        return std::ranges::all_of(from.enumValues(),
                                   [&](const auto& value) { return std::ranges::contains(to.enumValues(), value); });
    }
    if (from.isArray() || from.isMap() || from.isTuple()) {
        return from.id() == to.id() && std::ranges::equal(from.children(), to.children(), needsNoConversion);
    }
    const auto isPlainInteger = [](const DataType& type) { return type.isInteger() && !type.is(TypeId::Bool); };
    if (from.id() == to.id()) return from.isAnyDateTime() && from.scale() == to.scale();
    return (isPlainInteger(to) &&
            (from.isEnum() || from.isAnyDate() || from.is(TypeId::DateTime) || from.is(TypeId::Bool))) ||
           (isPlainInteger(from) && (to.is(TypeId::Date) || to.is(TypeId::DateTime)));
}

/// Whether a key has the column only as a part of its own, where its type matters no more than its values do.
bool isOnlyBareInKeys(const ast::Storage& storage, const std::string& column) {
    for (const ast::ExpressionPtr& key : {storage.partitionBy, storage.orderBy}) {
        for (const ast::ExpressionPtr& part : ast::partsOfKey(key)) {
            if (!part->is(ast::Expression::Kind::Identifier) && ast::mentionsColumn(part, column)) return false;
        }
    }
    return true;
}

[[noreturn]] void refuseKeyChange(std::string_view change, const std::string& column) {
    fail(ErrorCode::ALTER_OF_COLUMN_IS_FORBIDDEN, "Cannot {} column {}: it is part of one of the table's keys", change,
         column);
}

}  // namespace

bool isKeyColumn(const ast::CreateTable& table, const std::string& column) {
    const ast::Storage& storage = table.storage;
    ast::Expressions keys{storage.partitionBy, storage.orderBy, storage.primaryKey, storage.sampleBy};
    if (storage.engine != "SummingMergeTree") keys.append_range(storage.engineArguments);
    return std::ranges::any_of(keys, [&](const ast::ExpressionPtr& key) { return ast::mentionsColumn(key, column); });
}

DefinitionChange::DefinitionChange(const ast::CreateTable& before) : before_(before), after_(before) {
    for (const ast::ColumnDefinition& column : before.columns) origins_[column.name] = column.name;
}

bool DefinitionChange::apply(const Command& command, StatementContext& context) {
    using enum Command::Kind;
    ast::Storage& storage = after_.storage;
    const auto requireMergeTree = [&] {
        if (ast::isMergeTree(storage)) return;
        fail(ErrorCode::BAD_ARGUMENTS, "Only a table of the MergeTree family can {}", ast::toSql(command));
    };
    switch (command.kind) {
        case AddColumn: addColumn(command, context.settings()); break;
        case ModifyColumn: modifyColumn(command); break;
        case DropColumn: dropColumn(command); break;
        case RenameColumn: renameColumn(command); break;
        case RemoveColumnProperty:
            if (ast::ColumnDefinition* column = columnOf(command)) removeProperty(*column, command.text);
            break;
        case CommentColumn:
            if (ast::ColumnDefinition* column = columnOf(command)) column->comment = command.text;
            break;
        case AddIndex:
            requireMergeTree();
            addNamed(after_.indexes, command.index, command, "an index");
            break;
        case DropIndex: dropNamed(after_.indexes, command, "index"); break;
        // An index changes no result, and a part gains it when it is next written.
        case ClearIndex:
        case MaterializeIndex: requireNamed(after_.indexes, command, "index"); break;
        case AddConstraint: addNamed(after_.constraints, command.constraint, command, "a constraint"); break;
        case DropConstraint: dropNamed(after_.constraints, command, "constraint"); break;
        case ModifyTtl:
        case RemoveTtl:
            requireMergeTree();
            storage.ttl = command.ttl;
            break;
        case ModifyOrderBy:
            requireMergeTree();
            modifyOrderBy(command.expression);
            break;
        case ModifySampleBy:
        case RemoveSampleBy:
            requireMergeTree();
            storage.sampleBy = command.expression;
            break;
        case ModifySettings: modifySettings(command.settings); break;
        case ModifyComment: after_.comment = command.text; break;
        case ModifyQuery:
            if (!after_.materialized) fail(ErrorCode::NOT_IMPLEMENTED, "Only a materialized view can MODIFY QUERY");
            after_.query = command.query;
            if (after_.target) after_.columns.clear();
            break;
        default: return false;
    }
    return true;
}

ast::ColumnDefinition* DefinitionChange::columnOf(const Command& command) {
    const auto column = findNamed(after_.columns, command.name);
    if (column != after_.columns.end()) return &*column;
    if (command.conditional) return nullptr;
    fail(ErrorCode::NOT_FOUND_COLUMN_IN_BLOCK, "The table has no column {}", command.name);
}

void DefinitionChange::addColumn(const Command& command, const Settings& settings) {
    auto& columns = after_.columns;
    const auto added = spellOutTypes({command.column}, false, settings.flag("flatten_nested"));
    for (const ast::ColumnDefinition& column : added) {
        if (findNamed(columns, column.name) == columns.end()) continue;
        if (command.conditional) return;
        fail(ErrorCode::DUPLICATE_COLUMN, "The table already has a column {}", column.name);
    }
    columns.insert_range(placeFor(command, columns, columns.end()), added);
}

void DefinitionChange::modifyColumn(const Command& command) {
    ast::ColumnDefinition* found = columnOf(command);
    if (found == nullptr) return;
    ast::ColumnDefinition column = *found;
    const ast::ColumnDefinition& changes = command.column;
    if (changes.type) column.type = changes.type;
    column.nullable = changes.nullable;
    if (changes.defaultKind != DefaultKind::None) {
        column.defaultKind = changes.defaultKind;
        column.defaultExpression = changes.defaultExpression;
    }
    if (!changes.comment.empty()) column.comment = changes.comment;
    if (!changes.codecs.empty()) column.codecs = changes.codecs;
    if (changes.ttl) column.ttl = changes.ttl;

    auto& columns = after_.columns;
    const auto oldPlace = columns.erase(findNamed(columns, command.name));
    columns.insert(command.after == command.name ? oldPlace : placeFor(command, columns, oldPlace), std::move(column));
}

void DefinitionChange::dropColumn(const Command& command) {
    const auto isDropped = [&](const ast::ColumnDefinition& column) { return isOrIsIn(column.name, command.name); };
    const bool isNested = findNamed(after_.columns, command.name) == after_.columns.end();
    const size_t dropped = std::erase_if(after_.columns, [&](const ast::ColumnDefinition& column) {
        if (isNested ? !isDropped(column) : column.name != command.name) return false;
        if (isKeyColumn(after_, column.name)) refuseKeyChange("drop", column.name);
        origins_.erase(column.name);
        return true;
    });
    if (dropped == 0) columnOf(command);
}

void DefinitionChange::renameColumn(const Command& command) {
    ast::ColumnDefinition* renamed = columnOf(command);
    if (renamed == nullptr) return;
    const std::string& from = command.name;
    const std::string& to = command.text;
    if (isKeyColumn(after_, from)) refuseKeyChange("rename", from);
    if (findNamed(after_.columns, to) != after_.columns.end()) {
        fail(ErrorCode::DUPLICATE_COLUMN, "The table already has a column {}", to);
    }
    renamed->name = to;
    if (const auto origin = origins_.extract(from)) origins_[to] = origin.mapped();

    const auto follow = [&](ast::ExpressionPtr& expression) {
        expression = ast::withColumnRenamed(expression, from, to);
    };
    for (ast::ColumnDefinition& column : after_.columns) {
        follow(column.defaultExpression);
        follow(column.ttl);
    }
    for (ast::IndexDefinition& index : after_.indexes) follow(index.expression);
    for (ast::ConstraintDefinition& constraint : after_.constraints) follow(constraint.condition);
    std::ranges::for_each(after_.storage.engineArguments, follow);
    for (ast::TtlRule& rule : after_.storage.ttl) {
        follow(rule.expression);
        follow(rule.where);
        std::ranges::for_each(rule.assignments, follow);
    }
}

/// The stored rows must be in the order of the new key as they are. So it is the old one or a prefix of that, with
/// further parts only of columns that this ALTER adds, and which are the same in every row.
void DefinitionChange::modifyOrderBy(const ast::ExpressionPtr& key) {
    ast::Storage& storage = after_.storage;
    const ast::Expressions oldParts = ast::partsOfKey(storage.orderBy);
    size_t kept = 0;
    for (const ast::ExpressionPtr& part : ast::partsOfKey(key)) {
        if (kept < oldParts.size() && ast::toSql(*part) == ast::toSql(*oldParts[kept])) {
            ++kept;
            continue;
        }
        for (const ast::ColumnDefinition& column : after_.columns) {
            if (!ast::mentionsColumn(part, column.name) ||
                (!origins_.contains(column.name) && !column.defaultExpression)) {
                continue;
            }
            fail(ErrorCode::BAD_ARGUMENTS,
                 "A sorting key can gain only columns with no default that the same ALTER adds, and {} is not one",
                 column.name);
        }
    }
    if (!storage.primaryKey) storage.primaryKey = storage.orderBy;
    storage.orderBy = key;
}

void DefinitionChange::modifySettings(const ast::SettingChanges& changes) {
    ast::SettingChanges& settings = after_.storage.settings;
    for (const ast::SettingChange& change : changes) {
        auto place = findNamed(settings, change.name);
        if (place != settings.end()) place = settings.erase(place);
        if (change.value) settings.insert(place, change);
    }
}

Alteration DefinitionChange::finish(StatementContext& context) && {
    Header queryColumns;
    if (after_.query != before_.query) queryColumns = bindQuery(*after_.query, context)->header();
    auto definition =
        std::make_shared<const ast::CreateTable>(reviseDefinition(std::move(after_), queryColumns, context));
    Alteration step{.kind = Alteration::Kind::Redefine, .definition = definition, .formerNames = origins_};
    if (!definition->storage.engine.empty()) convertColumns(step, context);
    return step;
}

void DefinitionChange::convertColumns(Alteration& step, StatementContext& context) const {
    step.inputs = TableSchema::of(before_).storedColumns();
    const NameIndex inputs(step.inputs);
    const TableSchema schema = TableSchema::of(*step.definition);
    const FunctionContext strict = strictContext(context);
    ColumnValues values(schema, {}, context);
    std::vector<std::string> assigned;
    std::vector<std::pair<const TableColumn*, ExprPtr>> losingNulls;
    for (const TableColumn& column : schema.columns) {
        if (!column.isStored()) continue;
        const auto origin = origins_.find(column.name);
        const auto position = origin == origins_.end() ? std::nullopt : inputs.find(origin->second);
        if (!position) {
            assigned.push_back(column.name);
            continue;
        }
        const Field& old = step.inputs[*position];
        const bool keepsValues = needsNoConversion(old.type, column.type);
        if (old.type.plain() != column.type.plain() && isKeyColumn(before_, old.name) &&
            !(keepsValues && isOnlyBareInKeys(before_.storage, old.name))) {
            refuseKeyChange("change the type of", column.name);
        }
        const ExprPtr stored = makeColumn(old);
        if (!keepsValues) assigned.push_back(column.name);
        if (old.type.isNullable() && !column.type.isNullable() && column.expression) {
            losingNulls.emplace_back(&column, stored);
        } else {
            values.give(column.name,
                        keepsValues ? relabel(stored, column.type) : castChecked(stored, column.type, strict));
        }
    }
    for (const auto& [column, stored] : losingNulls) {
        const DataType& type = column->type;
        const Exprs choices{castChecked(stored, type.nullable(), strict), values.valueOf(column->name)};
        values.give(column->name, castTo(callFunction("ifNull", choices, strict), type, strict));
    }
    for (const std::string& name : assigned) {
        step.assignments.push_back({.column = name, .value = values.valueOf(name)});
    }
}

}  // namespace millrace
