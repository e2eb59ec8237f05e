#include "columns/ColumnOperations.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/Formula.h"

namespace millrace {
namespace {

/// Bool if any argument is exactly that, and otherwise UInt8.
DataType logicalType(const Call& call) {
    DataType result = TypeId::UInt8;
    for (size_t i = 0; i < call.size(); ++i) {
        const DataType type = call.type(i);
        call.require(i, type.isInteger() || type.isFloat() || type.isNothing(), "a number");
        if (type == TypeId::Bool) result = TypeId::Bool;
    }
    return result;
}

/// `flags = operation(flags, others)`.
template <class Operation>
void merge(PodVector<UInt8>& flags, const UInt8* others, Operation operation) {
    vectorized([operation, others, out = flags.data(), rows = flags.size()] {
        for (size_t row = 0; row < rows; ++row) out[row] = static_cast<UInt8>(operation(out[row], others[row]));
    });
}

// These take any byte but zero for true.
constexpr auto kEither = [](UInt8 flag, UInt8 other) { return flag | (other != 0 ? 1 : 0); };
constexpr auto kBoth = [](UInt8 flag, UInt8 other) { return other != 0 ? flag : 0; };

/// A row is decided by an operand that is false in an AND, or true in an OR. Only an undecided row can be NULL.
ColumnPtr connect(const KernelInput& input, const DataTypes& types, bool isAnd, bool nullable) {
    PodVector<UInt8> values(input.rows, isAnd ? 1 : 0);
    PodVector<UInt8> nulls(nullable ? input.rows : 0, 0);
    for (size_t i = 0; i < input.size(); ++i) {
        if (input[i].isConstant() && !types[i].isNullable()) {
            const UInt8 truth = truthFlags(input[i].dictionary(), types[i]).as<UInt8>().front();
            if ((truth != 0) != isAnd) std::ranges::fill(values, truth);
            continue;
        }
        const ColumnPtr operand = input.flat(i);
        const bool isFlags = !operand->isNullable() && operand->width() == 1;
        const Buffer truthBuffer = isFlags ? Buffer() : truthFlags(operand, types[i]);
        const UInt8* truth = (isFlags ? operand->values<UInt8>() : truthBuffer.as<UInt8>()).data();
        if (operand->isNullable()) merge(nulls, operand->nulls().data(), kEither);
        if (!isAnd) {
            merge(values, truth, kEither);
        } else if (operand->isNullable()) {
            PodVector<UInt8> notFalse(operand->nulls());
            merge(notFalse, truth, kEither);
            merge(values, notFalse.data(), kBoth);
        } else {
            merge(values, truth, kBoth);
        }
    }
    if (!nullable) return Column::fixed(std::move(values));
    if (isAnd) {
        merge(nulls, values.data(), kBoth);
        merge(values, nulls.data(), std::greater<>());
    } else {
        merge(nulls, values.data(), std::greater<>());
    }
    return Column::nullable(Column::fixed(std::move(values)), std::move(nulls));
}

Binding connective(Role role) {
    return [role](Call& call) {
        const DataTypes types = call.types();
        const bool nullable = std::ranges::any_of(types, &DataType::isNullable);
        const Kernel kernel = [=](const KernelInput& input) {
            return connect(input, types, role == Role::And, nullable);
        };
        return call.returns(logicalType(call).nullable(nullable), kernel, {.role = role});
    };
}

/// Whether an odd number of the arguments are true or, for Not, an even number.
ExprPtr bindParity(Call& call, Role role) {
    const DataType result = logicalType(call);
    std::vector<Formula> truths;
    for (size_t i = 0; i < call.size(); ++i) truths.push_back(isNonZero(Formula::argument(call, i)));
    // Pairing them off keeps the formula shallow.
    for (size_t i = 0; i + 1 < truths.size(); i += 2) {
        truths.push_back(inVectors([](UInt8 a, UInt8 b) -> UInt8 { return a ^ b; }, truths[i], truths[i + 1]));
    }
    const Formula parity =
        role != Role::Not ? truths.back() : inVectors([](UInt8 x) -> UInt8 { return x ^ 1; }, truths.back());
    return parity.bind(call, result, {.role = role});
}

void define(FunctionRegistry& registry) {
    registry.add({"and",
                  "a, b, ...",
                  "0 if any argument is zero, else NULL if any is NULL, else 1.",
                  "and(NULL, 0) => 0",
                  {2, kAny},
                  connective(Role::And),
                  Nulls::Handle});
    registry.add({"or",
                  "a, b, ...",
                  "1 if any argument is true, else NULL if any is NULL, else 0.",
                  "or(NULL, 2) => 1",
                  {2, kAny},
                  connective(Role::Or),
                  Nulls::Handle});
    registry.add({"not*", "x", "Whether the number is zero.", "not(5) => 0", {1}, [](Call& call) {
                      return bindParity(call, Role::Not);
                  }});
    registry.add({"xor",
                  "a, b, ...",
                  "Whether an odd number of the arguments are true.",
                  "xor(1, 1, 1) => 1",
                  {2, kAny},
                  [](Call& call) { return bindParity(call, Role::Other); }});
}

const FunctionFamily kFamily("Logic", define);

}  // namespace
}  // namespace millrace
