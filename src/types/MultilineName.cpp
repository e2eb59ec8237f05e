#include "types/MultilineName.h"

#include <fmt/ranges.h>

#include "base/Quoting.h"

namespace millrace {

std::string multilineName(const DataType& type, size_t depth) {
    if (!type.aggregateName().empty()) return type.name();
    if (type.isArray()) return fmt::format("Array({})", multilineName(type.element(), depth));
    if (type.isMap()) {
        return fmt::format("Map({}, {})", multilineName(type.mapKey(), depth), multilineName(type.mapValue(), depth));
    }
    if (!type.isTuple() || type.isNullable()) return type.name();
    const auto& names = type.elementNames();
    std::vector<std::string> elements;
    for (const DataType& element : type.children()) {
        elements.push_back(names.empty()
                               ? multilineName(element, depth)
                               : fmt::format("\n{:{}}{} {}", "", 4 * (depth + 1), quoteIfNeeded(names[elements.size()]),
                                             multilineName(element, depth + 1)));
    }
    return fmt::format("Tuple({})", fmt::join(elements, names.empty() ? ", " : ","));
}

}  // namespace millrace
