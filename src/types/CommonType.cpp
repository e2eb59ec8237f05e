#include "types/CommonType.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/Error.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

using Result = std::optional<DataType>;
using Test = bool (*)(const DataType&);

bool all(const DataTypes& types, Test test) { return std::ranges::all_of(types, test); }
bool any(const DataTypes& types, Test test) { return std::ranges::any_of(types, test); }

Result commonChild(const DataTypes& types, size_t index) {
    DataTypes children;
    for (const DataType& type : types) children.push_back(type.children()[index]);
    return tryCommonType(children);
}

Result commonTuple(const DataTypes& types) {
    const size_t size = types.front().children().size();
    std::vector<std::string> names = types.front().elementNames();
    for (const DataType& type : types) {
        if (type.children().size() != size) return std::nullopt;
        if (type.elementNames() != names) names.clear();
    }
    DataTypes elements;
    for (size_t i = 0; i < size; ++i) {
        const Result element = commonChild(types, i);
        if (!element) return std::nullopt;
        elements.push_back(*element);
    }
    return DataType::tuple(std::move(elements), std::move(names));
}

DataType commonTemporal(const DataTypes& types) {
    const DataType* finest = &types.front();
    for (const DataType& type : types) {
        if (std::pair(type.id(), type.scale()) > std::pair(finest->id(), finest->scale())) finest = &type;
    }
    const bool needsSign = any(types, [](const DataType& type) { return type.is(TypeId::Date32); });
    return needsSign && finest->is(TypeId::DateTime) ? DataType::dateTime64(0, finest->zoneName()) : *finest;
}

Result commonInterval(const DataTypes& types) {
    const auto [finest, coarsest] = std::ranges::minmax(types, {}, &DataType::intervalUnit);
    if (finest.intervalUnit() < IntervalUnit::Month && coarsest.intervalUnit() >= IntervalUnit::Month) {
        return std::nullopt;
    }
    return finest;
}

Result commonDecimal(const DataTypes& types) {
    unsigned scale = 0;
    unsigned wholeDigits = 0;
    size_t width = 4;
    for (const DataType& type : types) {
        if (type.isDecimal()) {
            scale = std::max(scale, type.scale());
            width = std::max(width, type.width());
        } else if (type.isInteger()) {
            wholeDigits = std::max(wholeDigits, decimalDigitsOfInteger(type));
        } else {
            return std::nullopt;
        }
    }
    while (width < 16 && wholeDigits + scale > decimalDigitsOfWidth(width)) width *= 2;
    if (wholeDigits + scale > DataType::kMaxDecimalDigits) return std::nullopt;
    return DataType::decimal(decimalDigitsOfWidth(width), scale);
}

Result commonNumber(const DataTypes& types) {
    size_t signedBytes = 0;
    size_t unsignedBytes = 0;
    size_t floatBytes = 0;
    for (const DataType& type : types) {
        if (type.isFloat()) {
            floatBytes = std::max(floatBytes, type.width());
        } else if (type.isSignedInteger() || type.isEnum()) {
            signedBytes = std::max(signedBytes, type.width());
        } else if (type.isUnsigned() || type.is(TypeId::IPv4)) {
            unsignedBytes = std::max(unsignedBytes, type.width());
        } else {
            return std::nullopt;
        }
    }
    if (floatBytes != 0) {
        const size_t bytes = std::max(floatBytes, 2 * std::max(signedBytes, unsignedBytes));
        if (bytes > 8) return std::nullopt;
        return DataType(bytes == 4 ? TypeId::Float32 : TypeId::Float64);
    }
    if (signedBytes == 0) return DataType::integer(false, unsignedBytes);
    if (signedBytes > unsignedBytes) return DataType::integer(true, signedBytes);
    // 128 bits are used only when asked for.
    if (unsignedBytes >= 8) return std::nullopt;
    return DataType::integer(true, 2 * unsignedBytes);
}

/// Of types with no labels at the top, none of which is Nothing.
Result commonUnlabelled(const DataTypes& types) {
    if (types.empty()) return DataType();
    if (std::ranges::count(types, types.front()) == std::ssize(types)) return types.front();
    if (all(types, [](const DataType& type) { return type.isArray(); })) {
        const Result element = commonChild(types, 0);
        return element ? Result(DataType::array(*element)) : std::nullopt;
    }
    if (all(types, [](const DataType& type) { return type.isMap(); })) {
        const Result pair = commonChild(types, 0);
        return pair ? Result(DataType::map(pair->children()[0], pair->children()[1])) : std::nullopt;
    }
    if (all(types, [](const DataType& type) { return type.isTuple(); })) return commonTuple(types);
    if (all(types, [](const DataType& type) { return type.isTemporal(); })) return commonTemporal(types);
    if (all(types, [](const DataType& type) { return type.is(TypeId::Interval); })) return commonInterval(types);
    if (any(types, [](const DataType& type) { return type.isText(); })) {
        if (!all(types, [](const DataType& type) { return type.isText() || type.isEnum(); })) return std::nullopt;
        return DataType(TypeId::String);
    }
    if (any(types, [](const DataType& type) { return type.isDecimal(); })) return commonDecimal(types);
    return commonNumber(types);
}

}  // namespace

std::optional<DataType> tryCommonType(std::span<const DataType> types) {
    if (!types.empty() && std::ranges::count(types, types.front()) == std::ssize(types)) return types.front();
    bool nullable = false;
    bool lowCardinality = !types.empty();
    DataTypes unlabelled;
    for (const DataType& type : types) {
        nullable |= type.isNullable();
        if (type.isNothing() && !type.isNullable()) continue;
        lowCardinality &= type.isLowCardinality();
        if (type.isNothing()) continue;
        const bool simpleAggregate = !type.aggregateName().empty() && !type.is(TypeId::AggregateFunction);
        unlabelled.push_back(simpleAggregate ? type.bare() : type.nullable(false).lowCardinality(false));
    }
    const Result common = commonUnlabelled(unlabelled);
    if (!common || (nullable && !common->nullable().isNullable())) return std::nullopt;
    return common->nullable(nullable).lowCardinality(lowCardinality);
}

std::optional<DataType> tryCommonType(const DataType& left, const DataType& right) {
    return tryCommonType(std::array{left, right});
}

DataType commonType(std::span<const DataType> types) {
    if (Result common = tryCommonType(types)) return *std::move(common);
    std::vector<std::string> names;
    for (const DataType& type : types) {
        if (names.size() < 10 && !std::ranges::contains(names, type.name())) names.push_back(type.name());
    }
    fail(ErrorCode::NO_COMMON_TYPE, "There is no supertype for types {}: no type holds all of their values",
         fmt::join(names, ", "));
}

DataType commonType(const DataType& left, const DataType& right) { return commonType(std::array{left, right}); }

}  // namespace millrace
