#pragma once

#include "expression/FunctionRegistry.h"

namespace millrace {

/// commonType() of the expressions' types. Where there is none, a constant whose UInt64 values all fit Int64 counts as
/// signed, since a large literal is unsigned only for want of a minus sign.
DataType commonTypeOf(const Exprs& expressions, const FunctionContext& context);

}  // namespace millrace
