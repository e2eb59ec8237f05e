#include "Schema.h"

#include "Bytes.h"

namespace millrace::pq {
namespace {

using Coding = Leaf::Coding;
using Kind = Annotation::Kind;

/// An annotation that does not suit the width is ignored.
DataType integerType(const Annotation& annotation, size_t width, const std::string& localZone) {
    const size_t bytes = annotation.precision / 8;
    switch (annotation.kind) {
        case Kind::Integer:
            if (bytes != width && (width == 8 || (bytes != 1 && bytes != 2))) break;
            return DataType::integer(annotation.isSigned, bytes);
        case Kind::Time: return DataType::dateTime64(annotation.scale, "UTC");
        case Kind::Timestamp: return DataType::dateTime64(annotation.scale, annotation.isLocal ? localZone : "UTC");
        case Kind::Date:
            if (width == 4) return TypeId::Date32;
            break;
        case Kind::Decimal:
            if (const DataType type = DataType::decimal(annotation.precision, annotation.scale); type.width() < 16)
                return type;
            failDamaged("a decimal has more digits than its integer");
        default: break;
    }
    return DataType::integer(true, width);
}

Leaf describeBytes(const Annotation& annotation, size_t width) {
    if (annotation.kind == Kind::Decimal) {
        const DataType type = DataType::decimal(annotation.precision, annotation.scale);
        return {.type = type, .coding = Coding::BigEndianDecimal, .width = width, .isOrdered = true};
    }
    if (annotation.kind == Kind::Uuid && width == 16)
        return {.type = TypeId::UUID, .coding = Coding::Uuid, .width = 16};
    if (annotation.kind == Kind::Half && width == 2)
        return {.type = TypeId::Float32, .coding = Coding::HalfFloat, .width = 2};
    return {.type = width == 0 ? DataType(TypeId::String) : DataType::fixedString(width),
            .width = width,
            .isOrdered = annotation.kind != Kind::Interval};
}

Leaf describeLeaf(StoredType stored, const SchemaElement& element, const std::string& localZone) {
    switch (stored) {
        case StoredType::Boolean: return {.type = TypeId::Bool, .width = 1, .isOrdered = true};
        case StoredType::Float: return {.type = TypeId::Float32, .width = 4, .isOrdered = true};
        case StoredType::Double: return {.type = TypeId::Float64, .width = 8, .isOrdered = true};
        case StoredType::Int96:
            return {.type = DataType::dateTime64(9, "UTC"), .coding = Coding::JulianTimestamp, .width = 12};
        case StoredType::Int32:
        case StoredType::Int64: {
            const size_t bytes = stored == StoredType::Int32 ? 4 : 8;
            const DataType type = integerType(element.annotation, bytes, localZone);
            const Coding coding = type.width() == bytes ? Coding::Verbatim : Coding::ResizedInteger;
            return {.type = type, .coding = coding, .width = bytes, .isOrdered = true};
        }
        case StoredType::ByteArray: return describeBytes(element.annotation, 0);
        case StoredType::FixedByteArray:
            if (element.length == 0 || element.length > std::numeric_limits<Int32>::max()) break;
            return describeBytes(element.annotation, element.length);
    }
    failDamaged("a column has a type that there is not");
}

/// Where a node stands.
struct Levels {
    UInt8 definition = 0;
    UInt8 repetition = 0;
    /// The definition level of an element of the nearest list.
    UInt8 slot = 0;
    size_t depth = 0;
};

/// Consumes a schema's elements.
class Translator {
public:
    Translator(std::span<const SchemaElement> elements, const std::string& localZone, std::vector<Leaf>& leaves)
        : elements_(elements), localZone_(localZone), leaves_(leaves) {}

    const SchemaElement& take() {
        const SchemaElement& element = peek();
        elements_ = elements_.subspan(1);
        return element;
    }

    Node column() {
        Node node = field({});
        node.unsupported = std::exchange(unsupported_, {});
        return node;
    }

private:
    const SchemaElement& peek() const {
        if (elements_.empty()) failDamaged("its schema ends too soon");
        return elements_.front();
    }

    Node field(Levels levels) {
        const Repetition repetition = peek().repetition;
        if (repetition == Repetition::Repeated) return listOf(value(inList(levels)), levels);
        if (repetition == Repetition::Required) return value(levels);
        ++levels.definition;
        Node node = value(levels);
        if (node.type.isTuple()) {
            node.type = node.type.nullable();
            node.definition = levels.definition;
        }
        return node;
    }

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

    /// The next element, whose own repetition `levels` has counted.
    Node value(Levels levels) {
        if (++levels.depth > kMaxDepth) fail(ErrorCode::TOO_DEEP_RECURSION, "Columns nest over {} deep", kMaxDepth);
        const SchemaElement& element = take();
        if (element.type) return leaf(*element.type, element, levels);
        const bool wrapsList = element.children == 1 && peek().repetition == Repetition::Repeated &&
                               (element.annotation.kind == Kind::List || element.annotation.kind == Kind::Map);
        Node result = wrapsList ? list(element, levels) : tuple(element, levels);
        result.name = element.name;
        return result;
    }

    Node leaf(StoredType stored, SchemaElement element, Levels levels) {
        Annotation& annotation = element.annotation;
        if (annotation.kind == Kind::Decimal && annotation.precision > DataType::kMaxDecimalDigits) {
            unsupported_ = fmt::format("decimals of more than {} digits", DataType::kMaxDecimalDigits);
            annotation = {};
        }
        Leaf& added = leaves_.emplace_back(describeLeaf(stored, element, localZone_));
        added.stored = stored;
        added.slotLevel = levels.slot;
        added.valueLevel = levels.definition;
        added.maxRepetition = levels.repetition;
        return {.name = element.name,
                .type = added.type.nullable(added.isNullable()),
                .firstLeaf = leaves_.size() - 1,
                .endLeaf = leaves_.size()};
    }

    Node tuple(const SchemaElement& group, Levels levels) {
        if (group.children == 0) fail(ErrorCode::INCORRECT_DATA, "The group {} has no fields", group.name);
        Node result{.firstLeaf = leaves_.size()};
        DataTypes types;
        std::vector<std::string> names;
        for (size_t i = 0; i < group.children; ++i) {
            const Node& child = result.children.emplace_back(field(levels));
            types.push_back(child.type);
            names.push_back(child.name);
        }
        result.type = DataType::tuple(std::move(types), std::move(names));
        result.endLeaf = leaves_.size();
        return result;
    }

    Node list(const SchemaElement& group, Levels levels) {
        const SchemaElement& entry = peek();
        // Older writers repeat the element itself, with no group around it.
        const bool wrapsElement = entry.children == 1 && entry.name != "array" && entry.name != group.name + "_tuple";
        if (wrapsElement) take();
        Node result = listOf(wrapsElement ? field(inList(levels)) : value(inList(levels)), levels);
        const DataTypes pair = result.type.element().children();
        if (group.annotation.kind == Kind::Map && !wrapsElement && pair.size() == 2 && !pair[0].isNullable()) {
            result.type = DataType::map(pair[0], pair[1]);
        }
        return result;
    }

    std::span<const SchemaElement> elements_;
    const std::string& localZone_;
    std::vector<Leaf>& leaves_;
    std::string unsupported_;
};

}  // namespace

Schema::Schema(std::span<const SchemaElement> elements, const std::string& localZone) {
    Translator translator(elements, localZone, leaves);
    for (size_t left = translator.take().children; left != 0; --left) columns.push_back(translator.column());
}

}  // namespace millrace::pq
