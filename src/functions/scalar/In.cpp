// IN and NOT IN, over lists and subqueries.

#include "functions/scalar/In.h"

#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/Conversion.h"
#include "types/CommonType.h"

namespace millrace {
namespace {

/// How many arrays or tuples deep a type is, along its first elements.
size_t depthOf(const DataType& type) {
    if (!type.isArray() && !type.isTuple()) return 0;
    return 1 + (type.children().empty() ? 0 : depthOf(type.children().front()));
}

/// A tuple is looked up as its elements, so that an index can be used for each.
Exprs partsOf(const ExprPtr& left, const FunctionContext& context) {
    return left->type.isTuple() && !left->type.children().empty() ? tupleElements(context, left) : Exprs{left};
}

ExprPtr lookUpIn(std::shared_ptr<const ValueSet> set, const ExprPtr& left, Exprs parts, InOptions options,
                 const FunctionContext& context) {
    const bool propagatesNulls = !options.nullsMatch && !left->type.isTuple();
    if (propagatesNulls && left->type.isNull()) return makeConstant(DataType::null(), Value());
    const auto kernel = [values = set.get(), options](const KernelInput& input) {
        return Column::fixed(values->contains(input.columns, input.rows, options.negated));
    };
    const DataType type = DataType(TypeId::UInt8).nullable(propagatesNulls && left->type.isNullable());
    ExprPtr found = makeCall(std::make_shared<const Function>(Function{.name = options.negated ? "notIn" : "in",
                                                                       .kernel = kernel,
                                                                       .role = options.negated ? Role::NotIn : Role::In,
                                                                       .propagatesNulls = propagatesNulls,
                                                                       .state = std::move(set)}),
                             type.lowCardinality(left->type.isLowCardinality()), std::move(parts));
    return left->type.isTuple() && !options.nullsMatch ? nullWhereNull(context, left, found) : found;
}

/// Gathers constants into a set of the left side's type.
class ListConverter {
public:
    ListConverter(const ExprPtr& left, InOptions options, const FunctionContext& context)
        : left_(left), parts_(partsOf(left, context)), options_(options), context_(context) {
        DataTypes types;
        for (const ExprPtr& part : parts_) types.push_back(part->type.plain());
        // A set is quicker if it need not hold NULLs.
        const bool holdsNulls = options.nullsMatch && std::ranges::any_of(types, &DataType::isNullable);
        set_ = std::make_shared<ValueSet>(std::move(types), holdsNulls);
    }

    /// Constants of one type are converted together, since a list may be long.
    void add(const DataType& type, const Column& values) {
        auto found = std::ranges::find(waiting_, type, &ColumnBuilder::type);
        if (found == waiting_.end()) found = waiting_.emplace(found, type);
        found->append(values);
    }

    ExprPtr finish() {
        for (ColumnBuilder& values : waiting_) insert(values.type(), values.finish());
        set_->finish();
        return lookUpIn(set_, left_, parts_, options_, context_);
    }

private:
    void insert(const DataType& from, ColumnPtr values) {
        const DataType to = left_->type.plain();
        if (values->isNullable()) {
            const PodVector<UInt32> present = positionsOf(values->nulls(), false);
            if (present.size() != values->size() && to.isNullable()) set_->insert({defaultColumn(to, 1)}, 1);
            values = take(values->inner(), present);
        }
        if (values->size() == 0 || to.isNothing()) return;
        if (to.isTuple() && (!from.isTuple() || from.children().size() != to.children().size())) {
            fail(ErrorCode::INCORRECT_ELEMENT_OF_SET, "The set of an IN has a {} where a tuple of {} values is needed",
                 from, to.children().size());
        }
        if (!to.isTuple() && from.isTuple()) {
            fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "A {} cannot be in a set of {}", to, from);
        }
        if (from.bare() != to.bare()) values = convertThoseThatFit(values, from.bare(), to.bare(), context_);
        set_->insert(to.isTuple() && !to.children().empty() ? values->children() : Columns{values}, values->size());
    }

    ExprPtr left_;
    Exprs parts_;
    InOptions options_;
    const FunctionContext& context_;
    std::shared_ptr<ValueSet> set_;
    std::vector<ColumnBuilder> waiting_;
};

/// IN from flags of equality, any of which may be NULL.
ExprPtr anyOf(Exprs matches, const ExprPtr& left, InOptions options, const FunctionContext& context) {
    ExprPtr found = matches.size() == 1 ? matches.front() : callFunction("or", std::move(matches), context);
    if (found->type.isNullable()) found = callFunction("ifNull", {found, unsignedLiteral(0)}, context);
    if (options.negated) found = callFunction("not", {found}, context);
    return options.nullsMatch ? found : nullWhereNull(context, left, found);
}

/// Brings the two to one type, in which they are equal where they were.
void reconcile(ExprPtr& left, ExprPtr& right, InOptions options, const FunctionContext& context) {
    const DataType to = left->type.bare();
    const DataType from = right->type.bare();
    if (from == to) return;
    const std::optional<DataType> common = tryCommonType(to, from);
    // The left side stays as it is where it can, for the sake of indexes.
    const bool dropsMisfits = to.isInteger() && from.isInteger() && !options.nullsMatch;
    if (common && !dropsMisfits) {
        left = castTo(left, common->nullable(left->type.isNullable()), context);
        right = castTo(right, common->nullable(right->type.isNullable()), context);
    } else if (to.isNothing()) {
        fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "A {} cannot be in a set of {}", left->type, from);
    } else if (to.nullable().isNullable()) {
        right = callFunction("accurateCastOrNull", {right, stringLiteral(to.name())}, context);
    } else {
        right = castTo(right, to, context);
    }
}

void define(FunctionRegistry& registry) {
    const auto add = [&](std::string_view names, std::string_view summary, std::string_view example,
                         InOptions options) {
        const auto bind = [options](Call& call) {
            const bool nullsMatch = options.nullsMatch || call.settings().flag("transform_null_in");
            return makeIn(call[0], call[1], {.negated = options.negated, .nullsMatch = nullsMatch}, call.context());
        };
        registry.add({names, "x, set", summary, example, {2}, bind, Nulls::Handle});
    };
    add("in globalIn", "Whether a tuple or an array holds the value.", "in(2, (1, 2)) => 1", {});
    add("notIn globalNotIn", "Whether a tuple or an array lacks the value.", "notIn(2, (1, 2)) => 0",
        {.negated = true});
    add("nullIn globalNullIn", "As in, with NULL a value like any other.", "nullIn(NULL, (1, NULL)) => 1",
        {.nullsMatch = true});
    add("notNullIn globalNotNullIn", "As notIn, with NULL a value like any other.", "notNullIn(NULL, (1, 2)) => 1",
        {.negated = true, .nullsMatch = true});
}

const FunctionFamily kFamily("Set membership", define);

}  // namespace

ExprPtr makeIn(const ExprPtr& left, const ExprPtr& right, InOptions options, const FunctionContext& context) {
    const DataType& type = right->type;
    const bool isCollection = depthOf(type) > depthOf(left->type) || (type.isTuple() && !left->type.isTuple()) ||
                              (type.isArray() && !left->type.isArray());
    if (!isCollection) return makeInList(left, {right}, options, context);
    if (type.isTuple()) return makeInList(left, tupleElements(context, right), options, context);
    if (!right->isConstant()) return anyOf({callFunction("has", {right, left}, context)}, left, options, context);
    ListConverter list(left, options, context);
    list.add(type.element(), *right->constant->elements());
    return list.finish();
}

ExprPtr makeInList(const ExprPtr& left, const Exprs& elements, InOptions options, const FunctionContext& context) {
    // In `(a, b) IN (1, 2)` the brackets make one tuple, not a list.
    const auto isAsDeep = [&](const ExprPtr& element) {
        return element->type.isTuple() && depthOf(element->type) >= depthOf(left->type);
    };
    if (left->type.isTuple() && elements.size() > 1 && std::ranges::none_of(elements, isAsDeep)) {
        const ExprPtr tuple = callFunction("tuple", elements, context);
        if (elements.size() == left->type.children().size()) return makeInList(left, {tuple}, options, context);
    }

    if (std::ranges::all_of(elements, &Expr::isConstant)) {
        ListConverter list(left, options, context);
        for (const ExprPtr& element : elements) list.add(element->type, *element->constant);
        return list.finish();
    }
    Exprs matches;
    for (const ExprPtr& element : elements) {
        matches.push_back(callFunction(options.nullsMatch ? "isNotDistinctFrom" : "equals", {left, element}, context));
    }
    return anyOf(std::move(matches), left, options, context);
}

InSubquery makeInSubquery(const ExprPtr& left, const Header& subquery, InOptions options,
                          const FunctionContext& context) {
    Exprs parts = partsOf(left, context);
    Exprs columns = makeColumns(subquery);
    // NULL gives NULL against anything, so the set is left empty.
    if (left->type.isNull() && !options.nullsMatch) columns = {makeConstant(DataType::null(), Value())};
    if (columns.size() == 1 && left->type.isTuple()) columns = partsOf(columns.front(), context);
    if (parts.size() != columns.size()) {
        fail(ErrorCode::NUMBER_OF_COLUMNS_DOESNT_MATCH, "IN has {} columns on its left and {} on its right",
             parts.size(), columns.size());
    }
    DataTypes types;
    for (size_t i = 0; i < parts.size(); ++i) {
        reconcile(parts[i], columns[i], options, context);
        types.push_back(columns[i]->type.plain());
    }
    const auto set = std::make_shared<ValueSet>(std::move(types), options.nullsMatch);
    return {.predicate = lookUpIn(set, left, std::move(parts), options, context),
            .set = set,
            .columns = std::move(columns)};
}

}  // namespace millrace
