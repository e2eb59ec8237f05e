#include "functions/aggregate/DerivedArguments.h"

#include "columns/ColumnOperations.h"
#include "columns/WrappingAccumulator.h"
#include "columns/hash/KeyTable.h"
#include "expression/BlockKernel.h"
#include "functions/aggregate/Words.h"
#include "functions/scalar/cast/NumberKernels.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

ExprPtr callOf(Function function, const DataType& type, Exprs arguments) {
    const bool nullable =
        std::ranges::any_of(arguments, [](const ExprPtr& argument) { return argument->type.isNullable(); });
    return makeCall(std::make_shared<const Function>(std::move(function)), type.nullable(nullable),
                    std::move(arguments));
}

/// Shows the inner function its arguments as Float64s, in blocks that stay in the fastest cache.
class FloatBlocks final : public WrappingAccumulator {
public:
    FloatBlocks(const AggregateFunction& function, const DataTypes& types, bool convertsRuns)
        : WrappingAccumulator(function), innerConvertsRuns_(convertsRuns) {
        for (const DataType& type : types) {
            const Kernel cast = castKernel(type.physical(), Physical::Float64);
            const auto& steps = cast.target<BlockKernel>()->steps;
            conversions_.push_back({.loop = steps.empty() ? copy : steps.front().loop});
        }
    }

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        for (size_t done = 0; done < groups.size(); done += kRows) {
            const Rows some = groups.subspan(done, std::min(kRows, groups.size() - done));
            inner().add(convert(arguments, firstRow + done, some.size()), 0, some);
        }
    }

    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override {
        if (innerConvertsRuns_) return inner().addToGroup(arguments, firstRow, rows, group);
        for (size_t done = 0; done < rows; done += kRows) {
            const size_t count = std::min(kRows, rows - done);
            inner().addToGroup(convert(arguments, firstRow + done, count), 0, count, group);
        }
    }

private:
    /// So few that the processor goes on fetching the next values while a block is added.
    static constexpr size_t kRows = 512;

    struct Conversion {
        BlockKernel::Loop loop;
        Float64* block = nullptr;
    };

    static void copy(const void* values, const void* /*second*/, void* out, size_t rows) {
        std::memcpy(out, values, rows * sizeof(Float64));
    }

    const Columns& convert(const Columns& arguments, size_t firstRow, size_t rows) {
        for (size_t i = 0; i < arguments.size(); ++i) {
            // Many accumulators only merge, and need no blocks.
            if (i == blocks_.size()) {
                PodVector<Float64> block(kRows);
                conversions_[i].block = block.data();
                blocks_.push_back(Column::fixed(std::move(block)));
            }
            conversions_[i].loop(arguments[i]->bytesAt(firstRow).data(), nullptr, conversions_[i].block, rows);
        }
        return blocks_;
    }

    bool innerConvertsRuns_;
    std::vector<Conversion> conversions_;
    /// Unlike other columns these are overwritten, so the inner function must keep none.
    Columns blocks_;
};

}  // namespace

ExprPtr derive(std::string name, const DataType& type, Kernel kernel, Exprs arguments) {
    return callOf({.name = std::move(name), .kernel = std::move(kernel)}, type, std::move(arguments));
}

ExprPtr hashed(Exprs arguments) {
    const auto kernel = [](const KernelInput& input) { return Column::fixed(hashRows(input.columns, input.rows)); };
    return callOf({.name = "hashRows", .kernel = kernel, .acceptsCodes = true}, TypeId::UInt64, std::move(arguments));
}

ExprPtr packed(Exprs fields) {
    size_t width = 0;
    for (const ExprPtr& field : fields) width += field->type.width();
    const auto kernel = [width](const KernelInput& input) {
        PodVector<char> records(input.rows * width);
        char* first = records.data();
        for (const ColumnPtr& field : flatten(input.columns)) {
            dispatchWidth(field->width(), [&]<class T>() {
                char* out = first;
                for (const T& value : field->values<T>())
                    std::memcpy(std::exchange(out, out + width), &value, sizeof(T));
            });
            first += field->width();
        }
        return Column::fixed(std::move(records), width);
    };
    return derive("packFields", DataType::fixedString(width), kernel, std::move(fields));
}

ExprPtr storedNumber(const ExprPtr& argument, const DataType& type, const FunctionContext& context) {
    const bool nullable = argument->type.isNullable();
    const DataType stored = dispatchNumber(argument->type.physical(), []<class T>() { return numberType<T>(); });
    return castTo(relabel(argument, stored.nullable(nullable)), type.nullable(nullable), context);
}

ExprPtr storedWord(const ExprPtr& argument, const FunctionContext& context) {
    return storedNumber(argument, wordType(wordKindOf(argument->type)), context);
}

BoundAggregate overFloats(AggregateBinding& call, AggregateFunction function, bool convertsRuns) {
    bool hasIntegers = false;
    for (size_t index = 0; index < call.size(); ++index) {
        if (call.type(index).isInteger()) {
            hasIntegers = true;
        } else {
            call.cast(index, TypeId::Float64);
        }
    }
    if (hasIntegers) {
        function.makeAccumulator = [inner = function, types = call.types(), convertsRuns] {
            return AccumulatorPtr(new FloatBlocks(inner, types, convertsRuns));
        };
    }
    return call.returns(std::move(function));
}

void requireNumbers(const AggregateBinding& call) {
    for (size_t index = 0; index < call.size(); ++index) call.require(index, call.type(index).isNumber(), "a number");
}

}  // namespace millrace
