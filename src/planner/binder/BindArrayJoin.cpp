#include "planner/binder/Expressions.h"
#include "planner/binder/Queries.h"
#include "planner/steps/ArrayJoinStep.h"
#include "sql/Printer.h"

namespace millrace::binder {
namespace {

/// One array of an ARRAY JOIN.
struct Unnesting {
    ExprPtr array;
    /// The column whose name then finds the element, or else the element's own name.
    std::optional<size_t> replaces;
    std::string name;
};

void collectUnnestings(const ast::ExpressionPtr& node, Block& block, std::vector<Unnesting>& unnestings) {
    const Sources& sources = block.sources;
    const bool isName = node->is(ast::Expression::Kind::Identifier);
    const bool isColumn = isName && !block.matched.contains(node) && !findAlias(joinPath(node->names), block.scope);
    const auto matches = isColumn ? sources.find(node->names, true) : std::vector<Sources::Match>();
    if (matches.empty() || matches[0].length < node->names.size()) {
        const ExprPtr array = bindNode(node, block.scope).expr;
        const bool keepsName = isName && node->alias.empty() && array->isColumn();
        unnestings.push_back({.array = array,
                              .replaces = keepsName ? sources.positionOf(array->column) : std::nullopt,
                              .name = ast::columnName(*node)});
        return;
    }
    for (const size_t position : matches[0].columns) {
        const Field& field = sources.columns()[position].field;
        const std::string name = node->alias + (matches[0].isNested ? field.name.substr(field.name.find('.')) : "");
        const bool keepsName = node->alias.empty();
        unnestings.push_back(
            {.array = makeColumn(field), .replaces = keepsName ? std::optional(position) : std::nullopt, .name = name});
    }
}

/// Pads the arrays with defaults to the length of the longest.
void align(Exprs& arrays, const Block& block) {
    Exprs lengths;
    for (ExprPtr& array : arrays) {
        array = relabel(array, DataType::array(array->type.element()));
        lengths.push_back(block.call("length", {array}));
    }
    const ExprPtr longest = block.call("greatest", std::move(lengths));
    for (ExprPtr& array : arrays) array = block.call("arrayResize", {array, longest});
}

}  // namespace

void bindArrayJoin(const ast::Join& join, Relation& relation, Block& block) {
    block.setSources(relation.sources);
    std::vector<Unnesting> unnestings;
    for (const ast::ExpressionPtr& node : expandMatchers(join.arrays, block.scope)) {
        collectUnnestings(node, block, unnestings);
    }
    if (unnestings.empty()) fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "ARRAY JOIN is given no arrays");
    Exprs arrays;
    for (const Unnesting& unnesting : unnestings) {
        arrays.push_back(unnesting.array);
        if (arrays.back()->type.isArray() || arrays.back()->type.isMap()) continue;
        fail(ErrorCode::TYPE_MISMATCH, "ARRAY JOIN needs an array or a map, and {} is of type {}",
             describe(*arrays.back()), arrays.back()->type);
    }
    if (block.settings().flag("enable_unaligned_array_join")) align(arrays, block);
    PlanBuilder builder(std::move(relation.plan), block);
    const Header inputs = builder.compute(arrays);
    auto& step = builder.add<ArrayJoinStep>();
    step.left = join.kind == ast::Join::Kind::LeftArray;

    std::vector<SourceColumn>& columns = relation.sources.editColumns();
    std::vector<SourceColumn> added;
    for (size_t index = 0; index < unnestings.size(); ++index) {
        const std::optional<size_t> replaces = unnestings[index].replaces;
        const Field element{.name = replaces ? columns[*replaces].field.name : unnestings[index].name,
                            .type = inputs[index].type.element()};
        step.arrays.push_back({.array = inputs[index], .element = element});
        if (replaces) {
            columns[*replaces].field = element;
        } else {
            added.push_back({.field = element, .kind = SourceColumn::Kind::Element});
        }
    }
    columns.insert_range(columns.begin(), added);
    relation.plan = builder.release();
}

}  // namespace millrace::binder
