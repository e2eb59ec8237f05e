#include "storage/merge_tree/TableLayout.h"

#include <fmt/ranges.h>
#include <xxhash.h>

#include "base/Error.h"
#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "expression/FunctionRegistry.h"
#include "sql/Printer.h"
#include "sql/Statement.h"
#include "types/Calendar.h"

namespace millrace {
namespace {

/// Of a codec or a kind of index, which may have arguments.
const std::string& nameOf(const ast::Expression& written) {
    return written.isSimpleName() ? written.names.front() : written.text;
}

bool contains(const DataType& type, bool (*matches)(const DataType&)) {
    return matches(type) ||
           std::ranges::any_of(type.children(), [=](const DataType& child) { return contains(child, matches); });
}

/// 0 unless it is set.
UInt64 tableSetting(const ast::Storage& storage, std::string_view name) {
    const auto found = std::ranges::find(storage.settings, name, &ast::SettingChange::name);
    const std::string text = found == storage.settings.end() ? "" : found->value.value_or("");
    UInt64 number = text == "true" ? 1 : 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

void checkKeyPart(const Expr& part, std::string_view text, const ast::Storage& storage) {
    if (part.isConstant()) fail(ErrorCode::ILLEGAL_COLUMN, "A key cannot contain the constant {}", text);
    if (!part.deterministic) fail(ErrorCode::BAD_ARGUMENTS, "A key must be deterministic, and {} is not", text);
    if (contains(part.type, [](const DataType& type) { return type.is(TypeId::AggregateFunction); })) {
        fail(ErrorCode::DATA_TYPE_CANNOT_BE_USED_IN_KEY, "A key cannot contain {}, of type {}", text, part.type);
    }
    if (tableSetting(storage, "allow_nullable_key") == 0 &&
        contains(part.type, [](const DataType& type) { return type.isNullable(); })) {
        fail(ErrorCode::ILLEGAL_COLUMN, "{} in a key is Nullable, which needs the table setting allow_nullable_key",
             text);
    }
}

TableLayout::Key bindKey(const ast::ExpressionPtr& written, const Header& columns, const EngineArguments& arguments) {
    TableLayout::Key key;
    for (const ast::ExpressionPtr& part : tupleParts(written)) {
        const bool descending = part->isCall(ast::kDescendingKey);
        const ast::ExpressionPtr& expression = descending ? part->arguments.front() : part;
        key.add(arguments.bind(expression, columns), ast::toSql(*expression), descending);
        checkKeyPart(*key.parts.back(), key.fields.back().name, arguments.definition.storage);
    }
    return key;
}

ExprPtr bindDeadline(const ast::ExpressionPtr& written, const Header& columns, const EngineArguments& arguments) {
    ExprPtr deadline = arguments.bind(written, columns);
    if (!deadline->type.isTemporal() || deadline->type.isNullable()) {
        fail(ErrorCode::BAD_TTL_EXPRESSION, "A TTL must be a date or a time, and {} is {}", ast::toSql(*written),
             deadline->type);
    }
    return deadline;
}

std::vector<TableLayout::Expiry> bindExpiries(const TableLayout& layout, const EngineArguments& arguments) {
    std::vector<TableLayout::Expiry> expiries;
    for (const ast::TtlRule& rule : arguments.definition.storage.ttl) {
        if (rule.action == ast::TtlRule::Action::GroupBy)
            fail(ErrorCode::NOT_IMPLEMENTED, "TTL with GROUP BY is not supported");
        const ExprPtr deadline = bindDeadline(rule.expression, layout.columns, arguments);
        // The other actions only say how or where to keep the rows.
        if (rule.action != ast::TtlRule::Action::Delete) continue;
        expiries.push_back(
            {.deadline = deadline, .where = rule.where ? arguments.bind(rule.where, layout.columns) : nullptr});
    }
    for (const ast::ColumnDefinition& column : arguments.definition.columns) {
        if (!column.ttl) continue;
        const Field& field = layout.columns[layout.positionOf(column.name)];
        if (layout.keyColumns().contains(field.id)) {
            fail(ErrorCode::ILLEGAL_COLUMN, "The column {} is in a key, so it cannot have a TTL", field.name);
        }
        expiries.push_back(
            {.deadline = bindDeadline(column.ttl, layout.columns, arguments),
             .replacement = column.defaultExpression
                                ? castTo(arguments.bind(column.defaultExpression, layout.columns), field.type, {})
                                : makeConstant(field.type, defaultValue(field.type)),
             .column = field.name});
    }
    return expiries;
}

/// Every block has its bounds anyway. Any other kind of index on a column becomes a Bloom filter of its values.
std::set<size_t> indexedColumns(const TableLayout& layout, const EngineArguments& arguments) {
    std::set<size_t> positions;
    for (const ast::IndexDefinition& index : arguments.definition.indexes) {
        if (nameOf(*index.type) == "minmax") continue;
        for (const ast::ExpressionPtr& part : tupleParts(index.expression)) {
            const auto position = part->isSimpleName() ? layout.find(part->names.front()) : std::nullopt;
            if (!position) continue;
            // Floats that are equal can differ in their bits.
            const DataType& type = layout.columns[*position].type;
            if (type.physical() < Physical::Array && !type.isFloat()) positions.insert(*position);
        }
    }
    return positions;
}

Compression compressionOf(const ast::ColumnDefinition& column) {
    const auto isZstd = [](const ast::ExpressionPtr& codec) { return nameOf(*codec) == "ZSTD"; };
    return std::ranges::any_of(column.codecs, isZstd) ? Compression::Zstd : Compression::Lz4;
}

}  // namespace

ast::Expressions tupleParts(const ast::ExpressionPtr& expression) {
    if (!expression) return {};
    return expression->isCall("tuple") ? expression->arguments : ast::Expressions{expression};
}

void TableLayout::Key::add(ExprPtr part, std::string name, bool descending) {
    fields.push_back({.name = std::move(name), .type = part->type});
    order.push_back({.column = fields.back(), .descending = descending});
    parts.push_back(std::move(part));
}

TableLayout::TableLayout(const EngineArguments& arguments) : columns(arguments.schema.storedColumns()) {
    for (size_t i = 0; i < arguments.schema.columns.size(); ++i) {
        if (!arguments.schema.columns[i].isStored()) continue;
        positions_.emplace(arguments.schema.columns[i].name, storageIds.size());
        storageIds.push_back(arguments.schema.columns[i].storageId);
        compressions.push_back(compressionOf(arguments.definition.columns[i]));
    }
    const ast::Storage& storage = arguments.definition.storage;
    partitionKey = bindKey(storage.partitionBy, columns, arguments);
    sortKey = bindKey(storage.orderBy ? storage.orderBy : storage.primaryKey, columns, arguments);

    const Exprs primary = storage.primaryKey ? bindKey(storage.primaryKey, columns, arguments).parts : sortKey.parts;
    if (std::ranges::mismatch(primary, sortKey.parts, ExprEqual()).in1 != primary.end()) {
        fail(ErrorCode::BAD_ARGUMENTS, "The primary key must be a prefix of the sorting key");
    }
    while (indexedParts < primary.size() && !sortKey.order[indexedParts].descending) ++indexedParts;
    bloomFiltered = indexedColumns(*this, arguments);
    expiries = bindExpiries(*this, arguments);
    deduplicationWindow = tableSetting(storage, "non_replicated_deduplication_window");
}

ColumnSet TableLayout::keyColumns() const {
    ColumnSet read;
    for (const ExprPtr& part : partitionKey.parts) collectColumns(part, read);
    for (const ExprPtr& part : sortKey.parts) collectColumns(part, read);
    return read;
}

std::string TableLayout::partitionId(const ExprPtr& value) const {
    const DataTypes types = typesOf(partitionKey.fields);
    const bool isList = value->type.isTuple() && (types.size() != 1 || !types.front().isTuple());
    if ((isList ? value->type.children().size() : 1) != types.size()) {
        fail(ErrorCode::INVALID_PARTITION_VALUE, "The partition key has {} parts, and the value {} does not",
             types.size(), describe(*value));
    }
    const ColumnPtr key = evaluateConstant(castTo(value, isList ? DataType::tuple(types) : types.front(), {}));
    return partitionId(isList ? key->children() : Columns{key});
}

std::optional<size_t> TableLayout::find(std::string_view name) const {
    const auto found = positions_.find(name);
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

size_t TableLayout::positionOf(std::string_view name) const {
    if (const auto position = find(name)) return *position;
    fail(ErrorCode::NO_SUCH_COLUMN_IN_TABLE, "The table stores no column {}", name);
}

std::string TableLayout::partitionId(const Columns& key) const {
    if (key.empty()) return "all";
    std::vector<std::string> numbers;
    PodVector<char> bytes;
    for (size_t i = 0; i < key.size(); ++i) {
        const DataType& type = partitionKey.fields[i].type;
        const Value value = valueAt(*key[i], 0, type);
        ByteWriter(bytes).writeValue(*key[i], 0);
        if (value.kind() != Value::Kind::Integer || type.width() > sizeof(UInt64) || type.scale() != 0) continue;
        if (type.is(TypeId::Date)) {
            const CivilDate date = civilFromDays(value.as<Int32>());
            numbers.push_back(fmt::format("{:04}{:02}{:02}", date.year, date.month, date.day));
        } else {
            numbers.push_back(fmt::to_string(value.as<Int128>()));
        }
    }
    if (numbers.size() == key.size()) return fmt::to_string(fmt::join(numbers, "-"));
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace millrace
