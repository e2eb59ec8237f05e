#include "formats/binary/rows/Shape.h"

#include "base/Error.h"
#include "types/CommonType.h"

namespace millrace {
namespace {

using Kind = Shape::Kind;

/// A few shapes that each hold the next one twice make a vast type.
constexpr size_t kMaxInferredValues = 200'000;

class Inference {
public:
    Inference(bool unwraps, bool skipsUnsupported) : unwraps_(unwraps), skipsUnsupported_(skipsUnsupported) {}

    Header fieldsOf(const Shape& record) {
        Header fields;
        for (const Shape::Member& member : record.members) {
            std::string name = member.name;
            if (const std::optional<DataType> type = typeOf(*member.shape, name)) {
                fields.push_back({.name = std::move(name), .type = *type});
            } else if (!skipsUnsupported_) {
                fail(ErrorCode::ILLEGAL_COLUMN, "No type can hold the field {}. Give a structure without it", name);
            }
        }
        return fields;
    }

private:
    /// Adds to `name` those of the members that are unwrapped.
    std::optional<DataType> typeOf(const Shape& shape, std::string& name) {
        if (++values_ > kMaxInferredValues || path_.size() > kMaxNesting) {
            fail(ErrorCode::TOO_DEEP_RECURSION, "The schema has over {} values, or nests over {} deep, at the field {}",
                 kMaxInferredValues, kMaxNesting, name);
        }
        if (shape.isScalar()) return shape.type;
        if (std::ranges::contains(path_, &shape)) return std::nullopt;
        path_.push_back(&shape);
        std::optional<DataType> type = nestedTypeOf(shape, name);
        path_.pop_back();
        return type;
    }

    std::optional<DataType> nestedTypeOf(const Shape& shape, std::string& name) {
        switch (shape.kind) {
            case Kind::Null: return DataType::null();
            case Kind::List: return typeOf(*shape.members[0].shape, name).transform(DataType::array);
            case Kind::Map: {
                const Header entry = fieldsOf(*shape.members[0].shape);
                return entry.size() == 2 ? std::optional(DataType::map(entry[0].type, entry[1].type)) : std::nullopt;
            }
            case Kind::Record: return recordType(shape, name);
            case Kind::Union: return unionType(shape, name);
            default: return std::nullopt;
        }
    }

    std::optional<DataType> recordType(const Shape& record, std::string& name) {
        const Header fields = fieldsOf(record);
        if (unwraps_ && fields.empty()) return std::nullopt;
        if (unwraps_ && record.members.size() == 1) {
            name += "_" + fields[0].name;
            return fields[0].type;
        }
        std::vector<std::string> names;
        for (const Field& field : fields) names.push_back(field.name);
        return DataType::tuple(typesOf(fields), std::move(names));
    }

    /// Scalars that have no common type are read as their text.
    std::optional<DataType> unionType(const Shape& choice, std::string& name) {
        DataTypes types;
        bool nullable = false;
        for (const Shape::Member& branch : choice.members) {
            const std::optional<DataType> type = typeOf(*branch.shape, name);
            if (!type) return std::nullopt;
            nullable |= type->isNull();
            if (!type->isNull()) types.push_back(*type);
        }
        if (types.size() == 1) return types[0].nullable(nullable && types[0].canBeNullable());
        if (!std::ranges::all_of(types, &DataType::canBeNullable)) return std::nullopt;
        return tryCommonType(types).value_or(TypeId::String).nullable(nullable);
    }

    bool unwraps_;
    bool skipsUnsupported_;
    std::vector<const Shape*> path_;
    size_t values_ = 0;
};

}  // namespace

void Shape::setSymbols(Symbols all) {
    kind = Kind::Enum;
    symbols = std::move(all);
    std::ranges::stable_sort(symbols, {}, &Symbols::value_type::second);
    type = TypeId::String;
    if (symbols.empty() || symbols.front().second < INT16_MIN || symbols.back().second > INT16_MAX) return;
    EnumValues values;
    for (const auto& [name, number] : symbols) {
        if (values.empty() || values.back().second != number) values.emplace_back(name, number);
    }
    const bool narrow = values.front().second >= INT8_MIN && values.back().second <= INT8_MAX;
    type = DataType::enumeration(narrow ? TypeId::Enum8 : TypeId::Enum16, std::move(values));
}

Header Schema::inferColumns(bool skipUnsupported) const {
    return Inference(conventions.unwrapsRecords, skipUnsupported).fieldsOf(*row);
}

}  // namespace millrace
