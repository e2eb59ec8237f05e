#include "base/Vectorize.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Text.h"

namespace millrace {
namespace {

bool hasOffsets(const DataType& type) { return type.isString() || type.physical() == Physical::Array; }

/// Computes from the length of each string or array.
template <class Result, class Compute>
ExprPtr bindLengths(const Call& call, Compute compute) {
    const Kernel kernel = [compute](const KernelInput& input) {
        const ColumnPtr column = input.flat(0);
        PodVector<Result> result(input.rows);
        vectorized([compute, offsets = column->offsets().data(), out = result.data(), rows = input.rows] {
            for (size_t row = 0; row < rows; ++row) out[row] = compute(offsets[row + 1] - offsets[row]);
        });
        return Column::fixed(std::move(result));
    };
    return call.returns(numberType<Result>(), kernel, {.cost = 0.5});
}

ExprPtr bindLength(Call& call) {
    const DataType type = call.type(0);
    if (type.is(TypeId::FixedString)) return call.returns(TypeId::UInt64, constantKernel(TypeId::UInt64, type.width()));
    call.require(0, hasOffsets(type), "a string, an array or a map");
    return bindLengths<UInt64>(call, std::identity());
}

Binding emptiness(bool wanted) {
    return [wanted](Call& call) {
        const DataType type = call.type(0);
        if (hasOffsets(type)) {
            return bindLengths<UInt8>(call, [wanted](UInt64 length) { return (length == 0) == wanted; });
        }
        call.require(0, type.isText() || type.is(TypeId::UUID) || type.is(TypeId::IPv4) || type.is(TypeId::IPv6),
                     "a string, an array, a map, a UUID or an address");
        return call.returns(TypeId::UInt8, rowKernel([wanted](std::string_view bytes) {
                                return (bytes.find_first_not_of('\0') == std::string_view::npos) == wanted;
                            }));
    };
}

void define(FunctionRegistry& registry) {
    registry.add({"length* OCTET_LENGTH* cardinality*",
                  "x",
                  "The bytes in a string, or the elements in an array or a map.",
                  "length('größe') => 7",
                  {1},
                  bindLength});
    registry.add({"lengthUTF8 CHAR_LENGTH* CHARACTER_LENGTH*",
                  "text",
                  "The characters in a UTF-8 string.",
                  "lengthUTF8('größe') => 5",
                  {1},
                  perRow([](std::string_view text) -> UInt64 { return textLength(text, TextUnit::Character); })});
    registry.add({"empty",
                  "x",
                  "Whether a string, array or map has nothing in it, or a UUID or address is all zeros.",
                  "empty('') => 1",
                  {1},
                  emptiness(true)});
    registry.add({"notEmpty", "x", "The opposite of empty.", "notEmpty('a') => 1", {1}, emptiness(false)});
}

const FunctionFamily kFamily("Strings", define);

}  // namespace
}  // namespace millrace
