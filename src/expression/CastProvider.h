#pragma once

#include "expression/FunctionRegistry.h"

namespace millrace {

/// Conversions live with the other functions, a layer above this one. A constant of this type hands them to castTo().
struct CastProvider {
    using Bind = ExprPtr (*)(const ExprPtr& expr, const DataType& type, const FunctionContext& context);
    explicit CastProvider(Bind bind) noexcept;
};

}  // namespace millrace
