#include "functions/scalar/logic/CompareKernels.h"

#include "base/ByteScan.h"
#include "columns/ColumnOperations.h"
#include "expression/RowKernel.h"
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

/// Lengths decide most rows, and all of them for the empty string.
ColumnPtr equalsConstant(const Column& strings, std::string_view constant, bool negated) {
    const size_t rows = strings.size();
    const UInt64* offsets = strings.offsets().data();
    PodVector<UInt8> result(rows);
    UInt8* out = result.data();
    const size_t length = constant.size();
    if (length == 0) {
        const PairLoop loop =
            negated ? pairLoop<UInt64, std::not_equal_to<>, UInt8> : pairLoop<UInt64, std::equal_to<>, UInt8>;
        loop(offsets, offsets + 1, out, rows);
        return Column::fixed(std::move(result));
    }
    const auto headOf = [mask = ~UInt64{0} >> (64 - (8 * std::min<size_t>(length, 8)))](const char* text) {
        UInt64 head = 0;
        std::memcpy(&head, text, sizeof(head));
        return head & mask;
    };
    const UInt64 head = headOf(constant.data());
    const char* chars = strings.chars();
    for (size_t row = 0; row < rows; ++row) {
        const char* text = chars + offsets[row];
        bool equal = ((offsets[row + 1] - offsets[row] - length) | (headOf(text) ^ head)) == 0;
        if (length > 8 && equal) equal = std::memcmp(text, constant.data(), length) == 0;
        out[row] = static_cast<UInt8>(equal != negated);
    }
    return Column::fixed(std::move(result));
}

Kernel compareStrings(Role role) {
    if (!isEquality(role)) {
        return rowKernel([outcomes = outcomesOf(role)](std::string_view a, std::string_view b) {
            return holds(outcomes, compareTexts(a, b));
        });
    }
    return [negated = role == Role::NotEquals](const KernelInput& input) {
        for (size_t i = 0; i < 2; ++i) {
            if (input[i].isFlat() && input[1 - i].isConstant()) {
                return equalsConstant(input[i], input[1 - i].dictionary()->bytesAt(0), negated);
            }
        }
        return rowKernel([negated](std::string_view a, std::string_view b) { return (a == b) != negated; })(input);
    };
}

/// The shorter operand counts as padded with zero bytes.
Kernel comparePadded(Role role) {
    return rowKernel([outcomes = outcomesOf(role)](std::string_view a, std::string_view b) {
        const auto unpadded = [](std::string_view text) { return text.substr(0, text.find_last_not_of('\0') + 1); };
        return holds(outcomes, unpadded(a).compare(unpadded(b)));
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
