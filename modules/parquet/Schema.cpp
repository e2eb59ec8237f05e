#include "Schema.h"

#include <parquet/schema.h>

#include "base/Error.h"

namespace millrace::pq {
namespace {

using parquet::LogicalType;
using parquet::schema::GroupNode;
using parquet::schema::PrimitiveNode;
using Coding = Leaf::Coding;

constexpr size_t kMaxDepth = 100;

DataType timestampType(LogicalType::TimeUnit::unit unit) {
    const unsigned finer = unit == LogicalType::TimeUnit::MICROS ? 6 : 9;
    return DataType::dateTime64(unit == LogicalType::TimeUnit::MILLIS ? 3 : finer, "UTC");
}

DataType integerType(const LogicalType& logical, size_t width) {
    if (const auto* integer = dynamic_cast<const parquet::IntLogicalType*>(&logical)) {
        return DataType::integer(integer->is_signed(), integer->bit_width() / 8);
    }
    if (const auto* timestamp = dynamic_cast<const parquet::TimestampLogicalType*>(&logical)) {
        return timestampType(timestamp->time_unit());
    }
    if (const auto* time = dynamic_cast<const parquet::TimeLogicalType*>(&logical)) {
        return timestampType(time->time_unit());
    }
    return logical.is_date() ? DataType(TypeId::Date32) : DataType::integer(true, width);
}

Leaf describeLeaf(const PrimitiveNode& node) {
    const LogicalType& logical = *node.logical_type();
    const auto* decimal = dynamic_cast<const parquet::DecimalLogicalType*>(&logical);
    const parquet::Type::type physical = node.physical_type();
    const size_t width = physical == parquet::Type::FIXED_LEN_BYTE_ARRAY ? node.type_length() : 0;
    switch (physical) {
        case parquet::Type::BOOLEAN: return {.type = TypeId::Bool, .width = 1};
        case parquet::Type::FLOAT: return {.type = TypeId::Float32, .width = 4};
        case parquet::Type::DOUBLE: return {.type = TypeId::Float64, .width = 8};
        case parquet::Type::INT96:
            return {.type = DataType::dateTime64(9, "UTC"), .coding = Coding::JulianTimestamp, .width = 12};
        case parquet::Type::INT32:
        case parquet::Type::INT64: {
            const size_t bytes = physical == parquet::Type::INT32 ? 4 : 8;
            const DataType type = decimal != nullptr ? DataType::decimal(decimal->precision(), decimal->scale())
                                                     : integerType(logical, bytes);
            const Coding coding = type.width() == bytes ? Coding::Verbatim : Coding::ResizedInteger;
            return {.type = type, .coding = coding, .width = bytes};
        }
        default: break;
    }
    if (decimal != nullptr) {
        if (std::cmp_greater(decimal->precision(), DataType::kMaxDecimalDigits)) {
            return {.type = TypeId::Nothing, .coding = Coding::WideDecimal, .width = width};
        }
        const DataType type = DataType::decimal(decimal->precision(), decimal->scale());
        return {.type = type, .coding = Coding::BigEndianDecimal, .width = width};
    }
    if (logical.is_UUID()) return {.type = TypeId::UUID, .coding = Coding::Uuid, .width = width};
    if (logical.is_float16()) return {.type = TypeId::Float32, .coding = Coding::HalfFloat, .width = width};
    return {.type = width == 0 ? DataType(TypeId::String) : DataType::fixedString(width), .width = width};
}

/// Where a node stands.
struct Levels {
    UInt8 definition = 0;
    UInt8 repetition = 0;
    /// The definition level of an element of the nearest list.
    UInt8 slot = 0;
    size_t depth = 0;
};

class Translator {
public:
    explicit Translator(std::vector<Leaf>& leaves) : leaves_(leaves) {}

    Node field(const parquet::schema::Node& node, Levels levels) {
        if (node.is_repeated()) return listOf(value(node, inList(levels)), levels);
        levels.definition += node.is_optional() ? 1 : 0;
        return value(node, levels);
    }

private:
    static Levels inList(Levels levels) {
        ++levels.repetition;
        levels.slot = ++levels.definition;
        return levels;
    }

    static Node listOf(Node element, Levels outside) {
        const Levels inside = inList(outside);
        Node list{.name = element.name,
                  .type = DataType::array(element.type),
                  .firstLeaf = element.firstLeaf,
                  .endLeaf = element.endLeaf,
                  .definition = inside.definition,
                  .repetition = inside.repetition};
        list.children.push_back(std::move(element));
        return list;
    }

    /// The node, whose own repetition `levels` has counted.
    Node value(const parquet::schema::Node& node, Levels levels) {
        if (++levels.depth > kMaxDepth) fail(ErrorCode::TOO_DEEP_RECURSION, "Columns nest over {} deep", kMaxDepth);
        const auto* group = dynamic_cast<const GroupNode*>(&node);
        if (group == nullptr) return leaf(dynamic_cast<const PrimitiveNode&>(node), levels);
        const bool wrapsList = group->field_count() == 1 && group->field(0)->is_repeated() &&
                               (node.logical_type()->is_list() || node.logical_type()->is_map());
        Node result = wrapsList ? list(*group, levels) : tuple(*group, levels);
        result.name = node.name();
        return result;
    }

    Node leaf(const PrimitiveNode& node, Levels levels) {
        Leaf& added = leaves_.emplace_back(describeLeaf(node));
        added.slotLevel = levels.slot;
        added.valueLevel = levels.definition;
        added.maxRepetition = levels.repetition;
        return {.name = node.name(),
                .type = added.type.nullable(added.isNullable()),
                .firstLeaf = leaves_.size() - 1,
                .endLeaf = leaves_.size()};
    }

    Node tuple(const GroupNode& group, Levels levels) {
        if (group.field_count() == 0) fail(ErrorCode::INCORRECT_DATA, "The group {} has no fields", group.name());
        Node result{.firstLeaf = leaves_.size()};
        DataTypes types;
        std::vector<std::string> names;
        for (int i = 0; i < group.field_count(); ++i) {
            const Node& child = result.children.emplace_back(field(*group.field(i), levels));
            types.push_back(child.type);
            names.push_back(child.name);
        }
        result.type = DataType::tuple(std::move(types), std::move(names));
        result.endLeaf = leaves_.size();
        return result;
    }

    Node list(const GroupNode& group, Levels levels) {
        const parquet::schema::Node& repeated = *group.field(0);
        const auto* entry = dynamic_cast<const GroupNode*>(&repeated);
        // Older writers repeat the element itself, with no group around it.
        const bool wrapsElement = entry != nullptr && entry->field_count() == 1 && entry->name() != "array" &&
                                  entry->name() != group.name() + "_tuple";
        const Levels inside = inList(levels);
        Node result = listOf(wrapsElement ? field(*entry->field(0), inside) : value(repeated, inside), levels);
        const DataTypes pair = result.type.element().children();
        if (group.logical_type()->is_map() && !wrapsElement && pair.size() == 2 && !pair[0].isNullable()) {
            result.type = DataType::map(pair[0], pair[1]);
        }
        return result;
    }

    std::vector<Leaf>& leaves_;
};

}  // namespace

Schema::Schema(const parquet::SchemaDescriptor& descriptor) {
    Translator translator(leaves);
    const GroupNode& root = *descriptor.group_node();
    for (int i = 0; i < root.field_count(); ++i) columns.push_back(translator.field(*root.field(i), {}));
}

}  // namespace millrace::pq
