#pragma once

#include "columns/ColumnBuilder.h"
#include "columns/text/ValueReader.h"
#include "columns/text/ValueWriter.h"
#include "formats/binary/rows/Shape.h"

namespace millrace {

class Settings;

/// Converts between a scalar of a row and a column that is not nested. A value that does not fit the other side is an
/// error that names it and the column. Thread-safe.
class ScalarMapping {
public:
    /// `shape` must outlive it.
    ScalarMapping(const Shape& shape, const DataType& type, std::string column, Conventions conventions,
                  const Settings& settings);

    // These append a row to a builder of the column's type. A symbol of an Enum is given as its number.
    void putInteger(Int64 number, ColumnBuilder& out) const {
        if (number < least_ || number > most_) return putWide(number, out);
        // The bytes past the width fall into the padding.
        std::memcpy(out.pushNotNull().bytes().extend(width_), &number, sizeof(number));
    }
    void putUnsigned(UInt64 number, ColumnBuilder& out) const {
        number <= INT64_MAX ? putInteger(static_cast<Int64>(number), out) : putWide(number, out);
    }
    void putWide(Int128 number, ColumnBuilder& out) const;
    void putFloat(Float32 number, ColumnBuilder& out) const;
    void putFloat(Float64 number, ColumnBuilder& out) const;
    void putText(std::string_view text, ColumnBuilder& out) const {
        type_.isString() ? out.pushNotNull().pushString(text) : parse(text, out);
    }
    /// As the shape has them: binary or text.
    void putBytes(std::string_view bytes, ColumnBuilder& out) const {
        if (isBinary_ && bytes.size() == sizeof(UInt128)) return putBinary(bytes, out);
        putText(bytes, out);
    }

    // These give a row of a flat column that is not Nullable, as the shape holds it. A UInt64 comes as its bits.
    Int64 integer(const Column& column, size_t row) const {
        if (!fitsShape_) return static_cast<Int64>(wide(column, row));
        UInt64 bits = 0;
        std::memcpy(&bits, column.chars() + (row * width_), sizeof(bits));
        return static_cast<Int64>(((bits & valueMask_) ^ signBit_) - signBit_);
    }
    Int128 wide(const Column& column, size_t row) const;
    Float64 real(const Column& column, size_t row) const;
    /// The view lasts until `scratch` is used again.
    std::string_view bytes(const Column& column, size_t row, PodVector<char>& scratch) const {
        return type_.isText() ? column.bytesAt(row) : spell(column, row, scratch);
    }

private:
    struct Range {
        Int128 least = 0;
        Int128 most = -1;

        static Range ofWidth(const DataType& type);
        static Range ofValues(const DataType& type);
        bool has(Int128 number) const { return number >= least && number <= most; }
    };

    void matchSymbols();
    /// Sets the scales, and the ranges within which an integer is simply copied.
    void matchIntegers();
    void parse(std::string_view text, ColumnBuilder& out) const;
    void putBinary(std::string_view bytes, ColumnBuilder& out) const;
    void putConverted(const ColumnPtr& value, ColumnBuilder& out) const;
    void putSymbol(Int128 number, ColumnBuilder& out) const;
    template <class T>
    void putOtherFloat(T number, ColumnBuilder& out) const;
    /// False if the column's type has no such stored value.
    bool store(std::optional<Int128> number, ColumnBuilder& out) const;
    UInt128 swapUuid(UInt128 bits, const DataType& type) const;
    std::optional<Int128> stored(const Column& column, size_t row) const;
    std::optional<Int128> symbolOf(const Column& column, size_t row) const;
    std::string_view spell(const Column& column, size_t row, PodVector<char>& scratch) const;
    [[noreturn]] void refuseInput(std::string_view value) const;
    [[noreturn]] void refuseOutput(const Column& column, size_t row) const;

    /// The integers that the column stores as they are.
    Int64 least_ = 0;
    Int64 most_ = -1;
    size_t width_;
    UInt64 valueMask_ = 0;
    UInt64 signBit_ = 0;
    /// The shape holds every value of the column as it is stored.
    bool fitsShape_ = false;
    bool isBinary_ = false;
    /// Both sides count the same thing in integers, though perhaps to different scales.
    bool isCounted_ = false;
    unsigned shapeScale_ = 0;
    DataType type_;
    Range range_;
    const Shape& shape_;
    Conventions conventions_;
    /// The numbers of an Enum column by those of the shape's symbols, and back. Sorted.
    std::vector<std::pair<Int32, Int32>> fromSymbols_;
    std::vector<std::pair<Int32, Int32>> toSymbols_;
    /// From the shape's type, where that gives the bits a meaning that they would not have in the column.
    std::function<ColumnPtr(const ColumnPtr&)> convert_;
    ValueReader reader_;
    ValueWriter writer_;
    std::string column_;
};

}  // namespace millrace
