#pragma once

// What nearly every file includes. Parsing these is over half of a typical file's compile time.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <charconv>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "columns/Chunk.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "expression/FunctionRegistry.h"
#include "pipeline/Pipe.h"
#include "pipeline/Transform.h"
#include "storage/Table.h"
#include "types/Dispatch.h"

// Nothing here calls std::format, but <chrono> mentions its sinks, which would cost every file a tenth of its time.
#if _GLIBCXX_RELEASE == 16
extern template class std::__format::_Seq_sink<std::string>;
extern template class std::__format::_Seq_sink<std::wstring>;
#endif

/// Never called. It has templates that most files use instantiated once, here.
namespace millrace::precompiled {

template <class... Number>
size_t useSpans(const Column& column) {
    return ((column.values<Number>().size() + std::span<Number>(PodVector<Number>(1).data(), 1).size()) + ...);
}

inline size_t useCommonTemplates(const Column& column, Exprs exprs, Columns columns, DataTypes types, Header header,
                                 std::vector<std::string> names, const std::optional<Value>& value) {
    exprs.push_back(Exprs{exprs.front()}.front());
    columns.push_back(Columns{columns.front()}.front());
    types.push_back(DataTypes{types.front()}.front());
    header.push_back(Header{header.front()}.front());
    names.push_back(fmt::format("{} {} {}", names.front(), types.front(), names.size()));
    std::vector<ColumnBuilder>().emplace_back(types.front());
    std::vector<size_t>().push_back(1);
    std::unordered_set<UInt32>().insert(1);
    std::map<std::string, std::string, std::less<>>().emplace(names.front(), names.front());
    names.append_range(std::as_const(names));
    exprs.append_range(std::span<const ExprPtr>(exprs));
    columns.append_range(std::span<const ColumnPtr>(columns));
    for (const auto& [name, type] : std::views::zip(std::as_const(names), std::as_const(types))) {
        if (name.empty()) fail(ErrorCode::LOGICAL_ERROR, "{} {}", name, type);
        if (types.empty()) fail(ErrorCode::LOGICAL_ERROR, "{}", name);
    }
    const FunctionDefinition definition;
    const Function function;
    return useSpans<char, UInt8, UInt16, UInt32, UInt64, UInt128, Int8, Int16, Int32, Int64, Int128, Float32, Float64>(
               column) +
           (value ? Function(function).name.size() : FunctionDefinition(definition).name.size());
}

}  // namespace millrace::precompiled
