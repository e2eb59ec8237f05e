#include "interpreter/Interpreters.h"

#include "base/SettingsTable.h"
#include "columns/ColumnBuilder.h"

namespace millrace {

PartSelector selectParts(const std::optional<ast::Partition>& partition, StatementContext& context) {
    using enum ast::Partition::Kind;
    if (!partition || partition->kind == All) return {};
    const ExprPtr value = bindConstant(partition->value, context);
    if (partition->kind == Value) return {.partition = value};
    if (value->type != TypeId::String) {
        fail(ErrorCode::INVALID_PARTITION_VALUE, "A partition's id or a part's name is a string");
    }
    if (partition->kind == Id) return {.partitionId = value->value().string()};
    return {.partName = value->value().string()};
}

bool isOn(const ast::SettingChange& option) {
    return SettingDefinition{.name = option.name, .type = "Bool"}.accept(option.value.value_or("0")) == "1";
}

Header stringColumns(std::initializer_list<const char*> names) {
    Header header;
    for (const char* name : names) header.push_back({.name = name, .type = TypeId::String});
    return header;
}

QueryPipeline constantResult(const Header& header, const std::vector<Value::List>& rows) {
    Columns columns;
    for (const Field& field : header) {
        ColumnBuilder builder(field.type);
        for (const Value::List& row : rows) builder.appendValue(row[columns.size()]);
        columns.push_back(builder.finish());
    }
    return QueryPipelineBuilder(Pipe(makeSource(header, Chunk(std::move(columns), rows.size()))), 1).finish();
}

}  // namespace millrace
