#include "functions/scalar/logic/CompareKernels.h"

#include "columns/ColumnOperations.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Bytes.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/Pairwise.h"

namespace millrace {
namespace {

bool isEquality(Role role) { return role == Role::Equals || role == Role::NotEquals; }

/// Whether the comparison holds when the left operand is less than, equal to, or greater than the right.
std::array<bool, 3> outcomesOf(Role role) {
    const auto isAny = [role](Role a, Role b, Role c) { return role == a || role == b || role == c; };
    return {isAny(Role::Less, Role::LessOrEquals, Role::NotEquals),
            isAny(Role::Equals, Role::LessOrEquals, Role::GreaterOrEquals),
            isAny(Role::Greater, Role::GreaterOrEquals, Role::NotEquals)};
}

bool holds(const std::array<bool, 3>& outcomes, int order) {
    return outcomes[(order >= 0 ? 1 : 0) + (order > 0 ? 1 : 0)];
}

Kernel compareNumbers(Role role, const DataType& type) {
    const auto equality = [role]<class T>() -> PairLoop {
        return role == Role::Equals ? pairLoop<T, std::equal_to<>, UInt8> : pairLoop<T, std::not_equal_to<>, UInt8>;
    };
    if (isEquality(role)) {
        if (!type.isFloat()) return pairKernel(dispatchWidth(type.width(), equality), 1);
        return pairKernel(type.width() == 4 ? equality.operator()<Float32>() : equality.operator()<Float64>(), 1);
    }
    const bool strict = role == Role::Less || role == Role::Greater;
    const PairLoop loop = dispatchNumber(type.physical(), [strict]<class T>() -> PairLoop {
        return strict ? pairLoop<T, std::less<>, UInt8> : pairLoop<T, std::less_equal<>, UInt8>;
    });
    const size_t lesser = role == Role::Less || role == Role::LessOrEquals ? 0 : 1;
    return blockKernel(loop, 1, {lesser, 1 - lesser});
}

/// `strings` is flat. Lengths decide most rows, and all of them for the empty string.
ColumnPtr equalStrings(const Column& strings, const Column& others, bool negated) {
    PodVector<UInt8> result(strings.size());
    const TextRows left(strings);
    const TextRows right(others);
    const bool isConstant = others.isConstant();
    vectorized([=, out = std::span(result), ends = strings.offsets().data(), length = right[0].size(),
                otherEnds = others.offsets().data()] {
        if (isConstant) {
            for (size_t i = 0; i < out.size(); ++i) out[i] = (ends[i + 1] - ends[i] == length) != negated;
        } else {
#pragma clang loop unroll(disable) interleave(disable)
            for (size_t i = 0; i < out.size(); ++i)
                out[i] = (ends[i + 1] - ends[i] == otherEnds[i + 1] - otherEnds[i]) != negated;
        }
    });
    if (isConstant && right[0].empty()) return Column::fixed(std::move(result));
    UInt8* const out = result.data();
    for (const size_t row : positionsOf(result, !negated)) {
        const std::string_view a = left[row];
        const char* b = right[row].data();
        const bool isLong = a.size() >= sizeof(UInt64);
        const UInt64 counted = isLong ? UINT64_MAX : (UInt64{1} << (8 * a.size())) - 1;
        bool equal = ((wordAt(a.begin()) ^ wordAt(b)) & counted) == 0;
        if (isLong && equal) equal = std::memcmp(a.data(), b, a.size()) == 0;
        out[row] = static_cast<UInt8>(equal != negated);
    }
    return Column::fixed(std::move(result));
}

/// `strings` is flat. The first sixteen bytes decide most rows.
ColumnPtr orderStrings(const Column& strings, const Column& others, std::array<bool, 3> outcomes) {
    using Block = char __attribute__((vector_size(16)));
    using Mask = bool __attribute__((ext_vector_type(16)));
    PodVector<UInt8> result(strings.size());
    const Column& values = others.cell(0).column;
    const size_t step = others.isConstant() ? 0 : 1;
    const char* leftChars = strings.chars();
    const char* rightChars = values.chars();
    const UInt64* left = strings.offsets().data();
    const UInt64* right = values.offsets().data();
    for (UInt8& flag : result) {
        const std::string_view a(leftChars + left[0], left[1] - left[0]);
        const std::string_view b(rightChars + right[0], right[1] - right[0]);
        const auto differing = __builtin_convertvector(wordAt<Block>(a.data()) != wordAt<Block>(b.data()), Mask);
        const size_t first = std::countr_zero(std::bit_cast<UInt16>(differing));
        if (first < std::min({a.size(), b.size(), sizeof(Block)})) [[likely]] {
            flag = outcomes[static_cast<UInt8>(a[first]) > static_cast<UInt8>(b[first]) ? 2 : 0];
        } else {
            flag = holds(outcomes, a.compare(b));
        }
        ++left;
        right += step;
    }
    return Column::fixed(std::move(result));
}

Kernel compareStrings(Role role) {
    return [role](const KernelInput& input) {
        const size_t flat = input[0].isFlat() ? 0 : 1;
        if (isEquality(role)) return equalStrings(*input.flat(flat), input[1 - flat], role == Role::NotEquals);
        std::array<bool, 3> outcomes = outcomesOf(role);
        if (flat == 1) std::ranges::reverse(outcomes);
        return orderStrings(*input.flat(flat), input[1 - flat], outcomes);
    };
}

/// The shorter operand counts as padded with zero bytes.
Kernel comparePadded(Role role) {
    return rowKernel([outcomes = outcomesOf(role)](std::string_view a, std::string_view b) {
        return holds(outcomes, withoutTrailingZeros(a).compare(withoutTrailingZeros(b)));
    });
}

Kernel compareNested(Role role, const DataType& type) {
    return [outcomes = outcomesOf(role), type](const KernelInput& input) {
        PodVector<UInt8> result(input.rows);
        for (size_t row = 0; row < input.rows; ++row) {
            result[row] = static_cast<UInt8>(holds(outcomes, compareCells(input[0], row, input[1], row, type)));
        }
        return Column::fixed(std::move(result));
    };
}

/// A number with the sign of `integer - number`, or NaN.
template <class T>
Kernel differenceFromFloat() {
    return rowKernel([](T integer, Float64 number) {
        const auto nearest = static_cast<Float64>(integer);
        if (nearest != number) return nearest - number;
        if (number >= static_cast<Float64>(std::numeric_limits<T>::max())) return -1.0;
        return static_cast<Float64>(static_cast<std::make_signed_t<T>>(integer - static_cast<T>(number)));
    });
}

Kernel difference(const DataType& left, const DataType& right) {
    if (!right.isFloat()) {
        return rowKernel([](UInt128 a, Int128 b) {
            if (std::cmp_equal(a, b)) return 0.0;
            return std::cmp_less(a, b) ? -1.0 : 1.0;
        });
    }
    switch (left.physical()) {
        case Physical::UInt64: return differenceFromFloat<UInt64>();
        case Physical::Int64: return differenceFromFloat<Int64>();
        case Physical::UInt128: return differenceFromFloat<UInt128>();
        default: return differenceFromFloat<Int128>();
    }
}

}  // namespace

Kernel comparisonKernel(Role role, const DataType& left, const DataType& right) {
    const Physical physical = left.physical();
    if (isNumber(physical)) return compareNumbers(role, left);
    if (physical == Physical::Array || physical == Physical::Tuple) return compareNested(role, left);
    if (left.isString() && right.isString()) return compareStrings(role);
    const bool asIntegers = isEquality(role) && left.width() == right.width() && isIntegerWidth(left.width());
    return asIntegers ? compareNumbers(role, left) : comparePadded(role);
}

Kernel mixedComparisonKernel(Role role, const DataType& left, const DataType& right) {
    const bool swapped = left.isFloat() || (!right.isFloat() && right.isUnsigned());
    return [swapped, subtract = swapped ? difference(right, left) : difference(left, right),
            compare = compareNumbers(role, TypeId::Float64)](const KernelInput& input) {
        const ColumnPtr signs = subtract(swapped ? inputOf({input.columns[1], input.columns[0]}) : input);
        const ColumnPtr zeros = defaultColumn(TypeId::Float64, input.rows);
        return compare(swapped ? inputOf({zeros, signs}) : inputOf({signs, zeros}));
    };
}

}  // namespace millrace
