#pragma once

#include "expression/FunctionRegistry.h"
#include "expression/WindowFunction.h"

namespace millrace {

/// A call of a window function, ready to plan. A function that has no use for a frame, such as lag, ignores it.
struct BoundWindow {
    /// One of these two is set.
    std::shared_ptr<const WindowFunction> function;
    std::shared_ptr<const AggregateFunction> aggregate;
    /// What to compute for each row and hand to it. These may differ from the arguments as written.
    Exprs arguments;
    DataType resultType;
};

/// A window function as users know it. The text is as in FunctionDefinition.
struct WindowDefinition {
    std::string_view names;
    std::string_view signature;
    std::string_view summary;
    /// The results over `numbers(3)`: "row_number() OVER () => 1 2 3".
    std::string_view example;
    Arity arity;
    /// The call shows Nullable types. Any parameters come first among its arguments.
    std::function<BoundWindow(Call&)> bind;
    size_t parameters = 0;

    std::string_view name() const { return names.substr(0, names.find_first_of("* ")); }
};

/// A constant of this type in a family's file registers it: `const WindowFamily kFamily(define);`
struct WindowFamily {
    explicit WindowFamily(void (*define)(std::vector<WindowDefinition>&)) noexcept;
};

const std::vector<WindowDefinition>& windowDefinitions();

/// Whether the name is that of a function that exists only over a window. Any aggregate can be used over one too.
bool isWindowFunction(std::string_view name);
BoundWindow bindWindowFunction(std::string_view name, Exprs parameters, Exprs arguments,
                               const FunctionContext& context);

/// For a definition's bind: the function over the call's arguments as they now are.
BoundWindow windowReturning(const Call& call, const DataType& type, decltype(WindowFunction::compute) compute);

}  // namespace millrace
