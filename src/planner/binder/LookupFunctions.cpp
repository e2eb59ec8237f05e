#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "planner/binder/Expressions.h"
#include "planner/binder/Tables.h"
#include "sql/Definition.h"
#include "storage/Table.h"
#include "types/TypeNames.h"

/// The dictGet and joinGet families. Each is built from two calls: one finds a key's row, and one fetches from rows.
/// So several attributes of one key share a single search.
namespace millrace::binder {
namespace {

/// For each row, the keys on the way from it to the root. A parent that has no row still ends the list, unless it is 0.
ColumnPtr ancestorsOf(const Column& rows, const Lookup& lookup, size_t parentColumn, Rows parentRows) {
    constexpr size_t kDeepestHierarchy = 1000;
    const DataType& type = lookup.header()[0].type;
    ColumnBuilder lists(DataType::array(type));
    for (UInt32 row : rows.values<UInt32>()) {
        for (size_t depth = 0; row != kNoRow && depth < kDeepestHierarchy; ++depth, row = parentRows[row]) {
            lists.child().appendRow(*lookup.columns()[0], row);
            if (parentRows[row] != kNoRow) continue;
            const Value parent = valueAt(*lookup.columns()[parentColumn], row, lookup.header()[parentColumn].type);
            if (!parent.isNull() && parent != Value(0)) lists.child().appendValue(parent);
        }
        lists.endArray();
    }
    return lists.finish();
}

/// One call, on one dictionary or Join table.
class LookupCall {
public:
    LookupCall(const ast::Expression& call, ResolvedTable table, Exprs arguments, Block& block)
        : name_(call.text),
          table_(std::move(table)),
          arguments_(std::move(arguments)),
          block_(block),
          lookup_(loadLookup(table_, block)) {}

    ExprPtr bind() {
        ExprPtr result = isDictionary(table_) ? bindDictionaryCall() : bindJoinGet();
        if (taken_ < arguments_.size()) {
            fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "{} is given too many arguments", name_);
        }
        if (!keyIsNull_ || !result->type.canBeNullable()) return result;
        return block_.call("if", {keyIsNull_, nullConstant(), result});
    }

private:
    const ExprPtr& nextArgument() {
        if (taken_ == arguments_.size()) {
            fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "{} is given too few arguments", name_);
        }
        return arguments_[taken_++];
    }

    ExprPtr ownCall(std::string name, const DataType& type, Exprs arguments, Kernel kernel) const {
        Function function{.name = std::move(name), .kernel = std::move(kernel), .state = lookup_};
        return makeCall(std::make_shared<const Function>(std::move(function)), type, std::move(arguments));
    }

    Exprs elementsOf(const ExprPtr& value) const {
        if (!value->type.isTuple()) return {value};
        Exprs elements;
        for (size_t index = 1; index <= value->type.children().size(); ++index) {
            elements.push_back(block_.call("tupleElement", {value, makeConstant(TypeId::UInt64, index)}));
        }
        return elements;
    }

    /// A UInt32, which is kNoRow for a key that is absent or NULL, or that the key's type cannot hold.
    ExprPtr findRow(Exprs probes) const {
        const DataTypes types = lookup_->probeTypes();
        if (probes.size() != types.size()) {
            fail(ErrorCode::TYPE_MISMATCH, "A key of {} has {} parts, and {} is given {}", table_.name, types.size(),
                 name_, probes.size());
        }
        bool mayBeNull = false;
        for (size_t index = 0; index < probes.size(); ++index) {
            ExprPtr& probe = probes[index];
            const DataType& type = types[index];
            if (type.is(TypeId::IPv6) && probe->type.isInteger()) probe = block_.call("toIPv4", {probe});
            if (probe->type.isNumber() && type.isNumber() && probe->type.bare() != type) {
                probe = block_.call("accurateCastOrNull", {probe, makeConstant(TypeId::String, type.name())});
            }
            probe = block_.cast(probe, type.nullable(probe->type.isNullable()));
            mayBeNull = mayBeNull || probe->type.isNullable();
        }
        const ExprPtr row = ownCall("findRow", DataType(TypeId::UInt32).nullable(mayBeNull), std::move(probes),
                                    [lookup = lookup_](const KernelInput& input) {
                                        return Column::fixed(lookup->find(input.columns, input.rows));
                                    });
        return mayBeNull ? block_.call("ifNull", {row, makeConstant(TypeId::UInt32, kNoRow)}) : row;
    }

    /// A dictionary's key is one argument, and the value that a range must hold is another.
    ExprPtr findDictionaryRow() {
        const ExprPtr& key = nextArgument();
        if (key->type.isNullable()) keyIsNull_ = block_.call("isNull", {key});
        Exprs probes = elementsOf(key);
        if (!table_.definition->dictionary->rangeMin.empty()) probes.push_back(nextArgument());
        return findRow(std::move(probes));
    }

    ExprPtr isFound(const ExprPtr& row) const {
        return block_.call("notEquals", {row, makeConstant(TypeId::UInt32, kNoRow)});
    }

    const TableColumn& attributeNamed(const ExprPtr& name) const {
        const TableColumn* column = nullptr;
        if (name->isConstant() && name->type.bare().isString() && !name->value().isNull()) {
            column = table_.table->schema().find(name->value().string());
        }
        if (column != nullptr && column->isStored()) return *column;
        fail(ErrorCode::BAD_ARGUMENTS, "{} needs the name of an attribute of {}, and {} is not one", name_, table_.name,
             describe(*name));
    }

    /// The attribute's value in each row, or else `otherwise`, or else the default of its type.
    ExprPtr fetch(const TableColumn& attribute, const ExprPtr& row, const ExprPtr& otherwise) const {
        const ColumnPtr& values = lookup_->columns()[*findColumnNamed(lookup_->header(), attribute.name)];
        const DataType type = attribute.type.plain();
        ExprPtr value = ownCall("fetch_" + attribute.name, type, {row}, [values, type](const KernelInput& input) {
            return takeOrDefault(values, input.flat(0)->values<UInt32>(), type);
        });
        if (!otherwise) return value;
        return block_.call("if",
                           {isFound(row), value,
                            block_.cast(otherwise, type.nullable(type.isNullable() || otherwise->type.isNullable()))});
    }

    ExprPtr bindJoinGet() {
        const TableColumn& attribute = attributeNamed(nextArgument());
        const ExprPtr row = findRow({arguments_.begin() + 1, arguments_.end()});
        taken_ = arguments_.size();
        const bool givesNull = (name_.ends_with("OrNull") || hasSetting(*table_.definition, "join_use_nulls")) &&
                               attribute.type.canBeNullable();
        return fetch(attribute, row, givesNull ? nullConstant() : nullptr);
    }

    /// dictGet, dictGetOrDefault, dictGetOrNull, and dictGetT[OrDefault] for a type T.
    ExprPtr bindGet() {
        std::string_view suffix = name_.substr(std::string_view("dictGet").size());
        const ExprPtr& written = nextArgument();
        const Exprs names = elementsOf(written);
        const ExprPtr row = findDictionaryRow();

        Exprs defaults;
        if (suffix == "OrNull") defaults.assign(names.size(), nullConstant());
        if (suffix.ends_with("OrDefault")) {
            defaults = written->type.isTuple() ? elementsOf(nextArgument()) : Exprs{nextArgument()};
        }
        if (!defaults.empty() && defaults.size() != names.size()) {
            fail(ErrorCode::TYPE_MISMATCH, "{} needs a default for each attribute", name_);
        }
        suffix = suffix.substr(0, suffix.find("Or"));

        Exprs values;
        std::vector<std::string> labels;
        for (const ExprPtr& name : names) {
            const TableColumn& attribute = attributeNamed(name);
            if (!suffix.empty() && parseType(suffix).id() != attribute.type.id()) {
                fail(ErrorCode::TYPE_MISMATCH, "{} is given attribute `{}`, of type {}", name_, attribute.name,
                     attribute.type);
            }
            const ExprPtr declared = attribute.expression ? defaultOf(attribute, block_) : nullptr;
            values.push_back(fetch(attribute, row, defaults.empty() ? declared : defaults[values.size()]));
            labels.push_back(attribute.name);
        }
        if (values.size() == 1) return values[0];
        return withElementNames(block_.call("tuple", std::move(values)), std::move(labels));
    }

    ExprPtr bindHierarchy() {
        const auto parent = std::ranges::find_if(table_.definition->columns, &ast::ColumnDefinition::hierarchical);
        const DataTypes keys = lookup_->probeTypes();
        const size_t position =
            parent == table_.definition->columns.end() ? 0 : *findColumnNamed(lookup_->header(), parent->name);
        if (position == 0 || keys.size() != 1 || !keys[0].isInteger() ||
            lookup_->header()[position].type.bare() != keys[0]) {
            fail(ErrorCode::UNSUPPORTED_METHOD,
                 "{} needs an integer key, and a HIERARCHICAL attribute of the same type", name_);
        }
        const ColumnPtr& parents = lookup_->columns()[position];
        const auto parentRows =
            std::make_shared<PodVector<UInt32>>(lookup_->find({removeNullable(parents)}, parents->size()));
        for (size_t row = 0; row < parents->size(); ++row) {
            if (parents->isNullAt(row) || (*parentRows)[row] == row) (*parentRows)[row] = kNoRow;
        }
        return ownCall("dictGetHierarchy", DataType::array(lookup_->header()[0].type), {findDictionaryRow()},
                       [lookup = lookup_, position, parentRows](const KernelInput& input) {
                           return ancestorsOf(*input.flat(0), *lookup, position, *parentRows);
                       });
    }

    ExprPtr bindDictionaryCall() {
        if (name_ == "dictHas") return isFound(findDictionaryRow());
        if (name_ == "dictGetHierarchy") return bindHierarchy();
        if (name_ == "dictIsIn") return block_.call("has", {bindHierarchy(), nextArgument()});
        return bindGet();
    }

    std::string_view name_;
    ResolvedTable table_;
    /// Those after the table's name.
    Exprs arguments_;
    size_t taken_ = 0;
    Block& block_;
    LookupPtr lookup_;
    ExprPtr keyIsNull_;
};

}  // namespace

bool isLookupFunction(std::string_view name) {
    if (name == "joinGet" || name == "joinGetOrNull") return true;
    if (name == "dictHas" || name == "dictIsIn" || name == "dictGetHierarchy" || name == "dictGetOrNull") return true;
    if (!name.starts_with("dictGet")) return false;
    name.remove_prefix(std::string_view("dictGet").size());
    if (name.ends_with("OrDefault")) name.remove_suffix(std::string_view("OrDefault").size());
    return name.empty() || std::ranges::contains(typeFamilies(), name, &TypeFamily::name);
}

std::optional<Bound> tryBindLookupCall(const ast::Expression& call, Scope& scope) {
    if (!isLookupFunction(call.text)) return std::nullopt;
    const bool readsJoin = call.text.starts_with("join");
    if (call.arguments.empty()) {
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "{} is given no arguments", call.text);
    }

    const ResolvedTable table = findNamedTable(call.arguments[0], scope);
    if (readsJoin ? !isAnyJoin(table) : !isDictionary(table)) {
        fail(ErrorCode::BAD_ARGUMENTS, "{} needs {}, and {} is not one", call.text,
             readsJoin ? "a table of engine Join(ANY, LEFT, ...)" : "a dictionary", table.name);
    }
    const Bounds arguments = bindAll({call.arguments.begin() + 1, call.arguments.end()}, scope);
    return bindOnce(fmt::format("{} {}.{}", call.text, table.database, table.name), arguments, scope,
                    [&] { return LookupCall(call, table, exprsOf(arguments), scope.block).bind(); });
}

}  // namespace millrace::binder
