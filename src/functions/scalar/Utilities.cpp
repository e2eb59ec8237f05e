#include <chrono>
#include <thread>

#include "base/Blocking.h"
#include "base/Cancellation.h"
#include "columns/ColumnOperations.h"
#include "functions/scalar/Composition.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

ExprPtr bindThrowIf(Call& call) {
    call.require(0, call.type(0).isInteger() || call.type(0).isFloat(), "a number");
    const std::string message =
        call.size() > 1 ? call.constantString(1) : "Value passed to 'throwIf' function is non-zero";
    return call.returns(TypeId::UInt8, [message, type = call.type(0)](const KernelInput& input) {
        Buffer flags = truthFlags(input.columns[0], type);
        if (flags.view().contains('\1')) fail(ErrorCode::FUNCTION_THROW_IF_VALUE_IS_NON_ZERO, "{}", message);
        return Column::fixed(std::move(flags), 1);
    });
}

Binding sleeping(bool eachRow) {
    return [eachRow](Call& call) {
        call.require(0, call.type(0).isInteger() || call.type(0).isFloat(), "a number of seconds");
        const auto seconds = call.constant(0).as<Float64>();
        if (!std::isfinite(seconds) || seconds < 0) {
            fail(ErrorCode::BAD_ARGUMENTS, "Cannot sleep for {} seconds", seconds);
        }
        const Kernel kernel = [=](const KernelInput& input) {
            using Seconds = std::chrono::duration<Float64>;
            constexpr Seconds kSlice(0.01);
            const BlockingScope blocked;
            for (Seconds left(seconds * static_cast<Float64>(eachRow ? input.rows : 1)); left.count() > 0;
                 left -= kSlice) {
                checkCancelled();
                std::this_thread::sleep_for(std::min(left, kSlice));
            }
            return defaultColumn(TypeId::UInt8, input.rows);
        };
        return call.returns(TypeId::UInt8, kernel, {.deterministic = false});
    };
}

/// Numbers rows, or else chunks, across all the threads that compute the call.
Binding counting(bool rows) {
    return [rows](Call& call) {
        const auto counter = std::make_shared<std::atomic<UInt64>>();
        const Kernel kernel = [rows, counter](const KernelInput& input) {
            if (!rows) return constantColumn(TypeId::UInt64, counter->fetch_add(1), input.rows);
            PodVector<UInt64> numbers(input.rows);
            std::ranges::iota(numbers, counter->fetch_add(input.rows));
            return Column::fixed(std::move(numbers));
        };
        return call.returns(TypeId::UInt64, kernel, {.deterministic = false, .state = counter});
    };
}

/// The size of a value in ClickHouse's memory layout.
UInt64 byteSizeAt(const Column& column, size_t row) {
    UInt64 size = 0;
    switch (column.layout()) {
        case Column::Layout::Fixed: return column.width();
        case Column::Layout::String: return sizeof(UInt64) + column.bytesAt(row).size();
        case Column::Layout::Nullable: return 1 + byteSizeAt(*column.inner(), row);
        case Column::Layout::Array:
            for (size_t i = column.offsets()[row]; i < column.offsets()[row + 1]; ++i) {
                size += byteSizeAt(*column.elements(), i);
            }
            return sizeof(UInt64) + size;
        case Column::Layout::Tuple:
            for (const ColumnPtr& child : column.children()) size += byteSizeAt(*child, row);
            return size;
        default: return byteSizeAt(column.cell(row).column, column.cell(row).row);
    }
}

ColumnPtr byteSizes(const KernelInput& input) {
    UInt64 fixed = 0;
    Columns others;
    for (const ColumnPtr& column : input.columns) {
        const size_t width = column->cell(0).column.width();
        fixed += width;
        if (width == 0) others.push_back(column);
    }
    if (others.empty()) return constantColumn(TypeId::UInt64, fixed, input.rows);
    PodVector<UInt64> sizes(input.rows, fixed);
    for (const ColumnPtr& column : others) {
        for (size_t row = 0; row < input.rows; ++row) sizes[row] += byteSizeAt(*column, row);
    }
    return Column::fixed(std::move(sizes));
}

ExprPtr defaultOf(const DataType& type) { return makeConstant(type, defaultValue(type)); }

void define(FunctionRegistry& registry) {
    const auto add = [&](FunctionDefinition definition) {
        definition.nulls = Nulls::Handle;
        registry.add(std::move(definition));
    };
    add({"materialize",
         "x",
         "`x` as a full column, which no optimization sees through.",
         "materialize(1) => 1",
         {1},
         [](Call& call) {
             const Kernel kernel = [](const KernelInput& input) { return input.flat(0); };
             return call.returns(call[0]->type, kernel, {.deterministic = false});
         }});
    add({"identity", "x", "`x` itself.", "identity(1) => 1", {1}, [](Call& call) {
             return call.returns(call[0]->type, firstArgument, {.acceptsCodes = true});
         }});
    add({"ignore", "x, ...", "Computes its arguments, and gives 0.", "ignore(1, 'a') => 0", {0, kAny}, [](Call& call) {
             return call.returns(TypeId::UInt8, constantKernel(TypeId::UInt8, 0), {.acceptsCodes = true});
         }});
    add({"toTypeName", "x", "The name of the type of `x`.", "toTypeName(1) => UInt8", {1}, [](Call& call) {
             const DataType& type = call[0]->type;
             return stringLiteral(call.settings().flag("print_pretty_type_names") ? multilineName(type) : type.name());
         }});
    add({"isConstant",
         "x",
         "Whether `x` is known before any row is read.",
         "isConstant(1 + 1) => 1",
         {1},
         [](Call& call) { return unsignedLiteral(call.isConstant(0) ? 1 : 0); }});
    add({"defaultValueOfArgumentType",
         "x",
         "The default value of the type of `x`.",
         "defaultValueOfArgumentType(5) => 0",
         {1},
         [](Call& call) { return defaultOf(call[0]->type); }});
    add({"defaultValueOfTypeName",
         "name",
         "The default value of the named type.",
         "defaultValueOfTypeName('Date') => 1970-01-01",
         {1},
         [](Call& call) { return defaultOf(parseType(call.constantString(0))); }});
    add({"getSizeOfEnumType",
         "x",
         "The number of names in an Enum.",
         "getSizeOfEnumType('a'::Enum('a', 'b')) => 2",
         {1},
         [](Call& call) {
             call.require(0, call.type(0).isEnum(), "an Enum");
             return makeConstant(DataType::integer(false, call.type(0).width()),
                                 Value(call.type(0).enumValues().size()));
         }});
    add({"byteSize",
         "x, ...",
         "The bytes that the values take, uncompressed.",
         "byteSize(1::UInt32, 2::UInt16) => 6",
         {1, kAny},
         [](Call& call) { return call.returns(TypeId::UInt64, byteSizes); }});
    registry.add({"throwIf",
                  "condition[, message]",
                  "Fails the query if the condition is true, and otherwise gives 0.",
                  "throwIf(0) => 0",
                  {1, 2},
                  bindThrowIf});
    add({"sleep", "seconds", "Waits once for each chunk of rows, and gives 0.", "sleep(0) => 0", {1}, sleeping(false)});
    add({"sleepEachRow", "seconds", "Waits for each row, and gives 0.", "sleepEachRow(0) => 0", {1}, sleeping(true)});
    add({"rowNumberInAllBlocks",
         "",
         "Numbers rows from 0, in the order that they are computed.",
         "rowNumberInAllBlocks() => 0",
         {0},
         counting(true)});
    add({"blockNumber",
         "",
         "Numbers chunks from 0, in the order that they are computed.",
         "blockNumber() => 0",
         {0},
         counting(false)});
    add({"blockSize", "", "The number of rows in the row's chunk.", "blockSize() => 1", {0}, [](Call& call) {
             const Kernel kernel = [](const KernelInput& input) {
                 return constantColumn(TypeId::UInt64, input.rows, input.rows);
             };
             return call.returns(TypeId::UInt64, kernel, {.deterministic = false});
         }});
}

const FunctionFamily kFamily("Utilities", define);

}  // namespace
}  // namespace millrace
