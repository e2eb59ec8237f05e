#include "functions/scalar/cast/Unification.h"

#include "functions/scalar/Conversion.h"
#include "types/CommonType.h"

namespace millrace {
namespace {

/// With Int64 for UInt64, at any depth.
DataType withSign(const DataType& type) {
    if (type.is(TypeId::UInt64)) return DataType(TypeId::Int64).nullable(type.isNullable());
    if (type.isArray()) return DataType::array(withSign(type.element()));
    if (type.isMap()) return DataType::map(withSign(type.mapKey()), withSign(type.mapValue()));
    if (!type.isTuple()) return type;
    DataTypes elements = type.children();
    std::ranges::transform(elements, elements.begin(), withSign);
    return DataType::tuple(std::move(elements), type.elementNames());
}

}  // namespace

DataType commonTypeOf(const Exprs& expressions, const FunctionContext& context) {
    DataTypes types;
    for (const ExprPtr& expression : expressions) types.push_back(expression->type);
    if (const std::optional<DataType> common = tryCommonType(types)) return *common;
    for (size_t i = 0; i < types.size(); ++i) {
        const DataType signedType = withSign(types[i]);
        if (signedType == types[i] || !expressions[i]->isConstant()) continue;
        if (convertExactly(expressions[i]->value(), types[i], signedType, context)) types[i] = signedType;
    }
    return commonType(types);
}

}  // namespace millrace
