#include "formats/binary/rows/ScalarMapping.h"

#include <absl/strings/ascii.h>

#include "base/Quoting.h"
#include "columns/ColumnOperations.h"
#include "columns/text/ScalarText.h"
#include "columns/text/ValueText.h"
#include "functions/scalar/Conversion.h"
#include "functions/scalar/date/Temporal.h"
#include "types/Decimal.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

using Kind = Shape::Kind;
using NumberPairs = std::vector<std::pair<Int32, Int32>>;

bool storesIntegers(const DataType& type) {
    return isInteger(type.physical()) && !type.is(TypeId::UUID) && !type.isNothing();
}

/// An integer that stands for a date, a time, a decimal or the like.
bool isLogical(const Shape& shape) { return shape.kind == Kind::Integer && !shape.type.isInteger(); }

/// Sixteen bytes that have a type of their own, such as UUID.
bool isWideBinary(const Shape& shape) {
    return shape.kind == Kind::Binary && !shape.type.isText() && shape.type.width() == sizeof(UInt128);
}

/// Whether the integers of a shape's type count what those of a column do.
bool countAlike(const DataType& shape, const DataType& column) {
    if (!storesIntegers(column)) return false;
    if (shape.is(TypeId::IPv4)) return column.is(TypeId::IPv4) || column.isInteger();
    if (shape.isAnyDate()) return column.isAnyDate() || column.isInteger();
    return !(shape.isAnyDateTime() || shape.isDecimal()) || !column.isAnyDate();
}

std::optional<Int128> findPaired(const NumberPairs& pairs, Int128 number) {
    const auto found = std::ranges::lower_bound(pairs, number, {}, [](const auto& pair) { return Int128{pair.first}; });
    return found != pairs.end() && found->first == number ? std::optional<Int128>(found->second) : std::nullopt;
}

const std::string* findSymbol(const Shape& shape, Int128 number) {
    const auto found =
        std::ranges::lower_bound(shape.symbols, number, {}, [](const auto& symbol) { return Int128{symbol.second}; });
    return found != shape.symbols.end() && found->second == number ? &found->first : nullptr;
}

/// A time is cut towards the past, and a number towards zero.
std::optional<Int128> changeScale(Int128 number, unsigned from, unsigned to, bool isTime) {
    if (from == to) return number;
    return isTime && from > to ? floorDivide(number, powerOfTen(from - to)) : rescale(number, from, to);
}

}  // namespace

ScalarMapping::Range ScalarMapping::Range::ofWidth(const DataType& type) {
    if (type.is(TypeId::Bool)) return {.most = 1};
    const bool isSigned = isSignedInteger(type.physical());
    const size_t bits = std::min<size_t>((type.width() * 8) - (isSigned ? 1 : 0), 127);
    const auto most = static_cast<Int128>((UInt128{1} << bits) - 1);
    return {.least = isSigned ? ~most : 0, .most = most};
}

ScalarMapping::Range ScalarMapping::Range::ofValues(const DataType& type) {
    if (type.isTemporal()) return {.least = rangeOf(type).first, .most = rangeOf(type).last};
    if (type.isDecimal()) return {.least = 1 - powerOfTen(type.precision()), .most = powerOfTen(type.precision()) - 1};
    return ofWidth(type);
}

ScalarMapping::ScalarMapping(const Shape& shape, const DataType& type, std::string column, Conventions conventions,
                             const Settings& settings)
    : width_(type.width()),
      type_(type.bare()),
      shape_(shape),
      conventions_(conventions),
      reader_(type_, TextStyle::Raw, TextOptions::fromSettings(settings)),
      writer_(type_.is(TypeId::Bool) ? TypeId::UInt8 : type_, TextStyle::Raw, TextOptions::fromSettings(settings)),
      column_(std::move(column)) {
    isBinary_ = shape.kind == Kind::Binary && width_ == sizeof(UInt128) && !type_.isText() &&
                (conventions.wideAsBinary || type_.is(TypeId::IPv6));
    // ClickHouse declares 18 digits for the 19 of a time in nanoseconds.
    if (storesIntegers(type_))
        range_ = type_.isDecimal() && type_ == shape.type ? Range::ofWidth(type_) : Range::ofValues(type_);
    if (shape.kind == Kind::Enum) {
        if (type_.isEnum()) matchSymbols();
    } else if (isWideBinary(shape) && shape.type != type_) {
        isBinary_ = true;
        convert_ = checkedConverter(shape.type, type_, settings);
    } else if (countAlike(shape.type, type_)) {
        matchIntegers();
    } else if (isLogical(shape)) {
        convert_ = checkedConverter(shape.type, type_, settings);
    }
}

void ScalarMapping::matchIntegers() {
    isCounted_ = true;
    const bool takesTicks =
        isLogical(shape_) ? shape_.type.isTemporal() && type_.isInteger() : conventions_.integersAreTicks;
    shapeScale_ = takesTicks ? type_.scale() : shape_.type.scale();
    if (shapeScale_ != type_.scale() || width_ > sizeof(Int64)) return;
    if (!type_.isEnum()) {
        least_ = static_cast<Int64>(range_.least);
        most_ = static_cast<Int64>(std::min<Int128>(range_.most, INT64_MAX));
    }
    valueMask_ = ~UInt64{0} >> (64 - (width_ * 8));
    signBit_ = isSignedInteger(type_.physical()) ? (valueMask_ >> 1) + 1 : 0;
    const Range all = Range::ofWidth(type_);
    fitsShape_ = shape_.kind == Kind::Integer && Range::ofWidth(shape_.type).has(all.least) &&
                 Range::ofWidth(shape_.type).has(all.most);
}

/// By name, in any case. By number only if each side has names that the other lacks.
void ScalarMapping::matchSymbols() {
    std::unordered_map<std::string, Int32> numbers(shape_.symbols.begin(), shape_.symbols.end());
    std::unordered_map<std::string, Int32> inLowerCase;
    for (const auto& [name, number] : shape_.symbols) inLowerCase.emplace(absl::AsciiStrToLower(name), number);
    for (const auto& [name, number] : type_.enumValues()) {
        if (numbers.contains(name)) inLowerCase.erase(absl::AsciiStrToLower(name));
    }
    for (const auto& [name, number] : type_.enumValues()) {
        auto symbol = numbers.extract(name);
        if (!symbol) symbol = inLowerCase.extract(absl::AsciiStrToLower(name));
        if (symbol) toSymbols_.emplace_back(number, symbol.mapped());
    }
    if (conventions_.enumsByNumber && toSymbols_.size() < std::min(type_.enumValues().size(), shape_.symbols.size()) &&
        std::ranges::all_of(toSymbols_, [](const auto& pair) { return pair.first == pair.second; })) {
        toSymbols_.clear();
        for (const auto& [name, number] : type_.enumValues()) {
            if (findSymbol(shape_, number) != nullptr) toSymbols_.emplace_back(number, number);
        }
    }
    for (const auto& [number, symbol] : toSymbols_) fromSymbols_.emplace_back(symbol, number);
    std::ranges::sort(fromSymbols_);
}

void ScalarMapping::putWide(Int128 number, ColumnBuilder& out) const {
    if (shape_.kind == Kind::Enum) return putSymbol(number, out);
    const auto text = [&] {
        const bool isDecimal = shape_.type.isDecimal() && Range::ofWidth(shape_.type).has(number);
        return isDecimal ? valueText(Value(number), shape_.type) : fmt::to_string(number);
    };
    if (isCounted_) {
        if (conventions_.unsignedAsSigned && number < 0 && range_.least == 0 && width_ == shape_.type.width() &&
            shape_.type.isInteger()) {
            number += range_.most + 1;
        }
        // ClickHouse writes a time before 1970 to MessagePack as the unsigned number of the same bits.
        if (type_.is(TypeId::DateTime64) && conventions_.integersAreTicks && shape_.type.isInteger())
            number = static_cast<Int64>(number);
        if (shape_.type.isDecimal() && type_.isInteger() && number % powerOfTen(shapeScale_) != 0) refuseInput(text());
        if (!store(changeScale(number, shapeScale_, type_.scale(), type_.isTemporal()), out)) refuseInput(text());
    } else if (convert_) {
        if (!Range::ofValues(shape_.type).has(number)) refuseInput(fmt::to_string(number));
        putConverted(constantColumn(shape_.type, Value(number), 1), out);
    } else if (type_.isFloat()) {
        putFloat(static_cast<Float64>(number), out);
    } else {
        putText(shape_.type.is(TypeId::Bool) ? (number != 0 ? "true" : "false") : text(), out);
    }
}

void ScalarMapping::putConverted(const ColumnPtr& value, ColumnBuilder& out) const {
    try {
        out.appendRow(*convert_(value), 0);
    } catch (Error& error) {
        error.addContext(fmt::format("in column {}", quoteIfNeeded(column_)));
        throw;
    }
}

void ScalarMapping::putSymbol(Int128 number, ColumnBuilder& out) const {
    if (storesIntegers(type_) && store(type_.isEnum() ? findPaired(fromSymbols_, number) : number, out)) return;
    const std::string* name = findSymbol(shape_, number);
    if (name == nullptr || storesIntegers(type_)) refuseInput(name != nullptr ? quote(*name) : fmt::to_string(number));
    putText(*name, out);
}

bool ScalarMapping::store(std::optional<Int128> number, ColumnBuilder& out) const {
    if (!number || !range_.has(*number)) return false;
    if (type_.isEnum() && !std::ranges::binary_search(type_.enumValues(), static_cast<Int16>(*number), {},
                                                      &EnumValues::value_type::second)) {
        return false;
    }
    std::memcpy(out.pushNotNull().bytes().extend(width_), &*number, sizeof(Int128));
    return true;
}

void ScalarMapping::putFloat(Float32 number, ColumnBuilder& out) const {
    if (type_.is(TypeId::Float32)) return out.pushNotNull().push(number);
    type_.is(TypeId::Float64) ? out.pushNotNull().push<Float64>(number) : putOtherFloat(number, out);
}

void ScalarMapping::putFloat(Float64 number, ColumnBuilder& out) const {
    if (type_.is(TypeId::Float64)) return out.pushNotNull().push(number);
    const auto narrow = static_cast<Float32>(number);
    const bool fits = type_.is(TypeId::Float32) && std::isinf(narrow) == std::isinf(number);
    fits ? out.pushNotNull().push(narrow) : putOtherFloat(number, out);
}

template <class T>
void ScalarMapping::putOtherFloat(T number, ColumnBuilder& out) const {
    const bool isCut = type_.isDecimal() || type_.isAnyDateTime();
    if ((isCut || number == std::trunc(number)) && store(decimalFromFloat(number, type_.scale()), out)) return;
    PodVector<char> text;
    writeFloat(number, text);
    type_.isText() ? putText(std::string_view(text), out) : refuseInput(std::string_view(text));
}

void ScalarMapping::parse(std::string_view text, ColumnBuilder& out) const {
    try {
        reader_.read(text, out.pushNotNull());
    } catch (Error& error) {
        error.addContext(fmt::format("in column {}", quoteIfNeeded(column_)));
        throw;
    }
}

UInt128 ScalarMapping::swapUuid(UInt128 bits, const DataType& type) const {
    return type.is(TypeId::UUID) && !conventions_.littleEndianUuids ? std::rotl(std::byteswap(bits), 64) : bits;
}

void ScalarMapping::putBinary(std::string_view bytes, ColumnBuilder& out) const {
    Int128 bits = 0;
    std::memcpy(&bits, bytes.data(), sizeof(bits));
    bits = swapUuid(bits, convert_ ? shape_.type : type_);
    if (convert_) return putConverted(Column::fixed(PodVector<Int128>(1, bits)), out);
    if (type_.isDecimal() && !range_.has(bits)) refuseInput(valueText(Value(bits), type_));
    out.pushNotNull().push(bits);
}

std::optional<Int128> ScalarMapping::stored(const Column& column, size_t row) const {
    const Int128 number =
        dispatchInteger(type_.physical(), [&]<class T>() { return static_cast<Int128>(column.values<T>()[row]); });
    return number >= 0 || !type_.is(TypeId::UInt128) ? std::optional(number) : std::nullopt;
}

std::optional<Int128> ScalarMapping::symbolOf(const Column& column, size_t row) const {
    if (type_.isEnum()) return findPaired(toSymbols_, *stored(column, row));
    if (type_.isText()) {
        const auto found = std::ranges::find(shape_.symbols, column.bytesAt(row), &Shape::Symbols::value_type::first);
        return found != shape_.symbols.end() ? std::optional<Int128>(found->second) : std::nullopt;
    }
    const std::optional<Int128> number = type_.isInteger() ? stored(column, row) : std::nullopt;
    return number && findSymbol(shape_, *number) != nullptr ? number : std::nullopt;
}

Int128 ScalarMapping::wide(const Column& column, size_t row) const {
    std::optional<Int128> number;
    if (shape_.kind == Kind::Enum) {
        number = symbolOf(column, row);
        if (number) return *number;
    } else if (isCounted_) {
        number = stored(column, row);
        if (conventions_.refusesFractions && number && type_.scale() > shapeScale_ &&
            *number % powerOfTen(type_.scale() - shapeScale_) != 0) {
            fail(ErrorCode::CANNOT_CONVERT_TYPE,
                 "The value {} of column {} would lose its fraction in the generated schema: round it, or give a "
                 "format_schema with a string or a double for it",
                 valueText(column, row, type_), quoteIfNeeded(column_));
        }
        if (number) number = changeScale(*number, type_.scale(), shapeScale_, type_.isTemporal());
    } else {
        PodVector<char> scratch;
        const std::string_view text = bytes(column, row, scratch);
        if (text == "true" || text == "false") number = text == "true";
        if (!number && text.find_first_of(".eE") == std::string_view::npos) number = parseDecimal(text, 0);
    }
    if (!number || !Range::ofWidth(shape_.type).has(*number)) refuseOutput(column, row);
    return *number;
}

Float64 ScalarMapping::real(const Column& column, size_t row) const {
    std::optional<Float64> number;
    if (type_.is(TypeId::Float32)) return column.values<Float32>()[row];
    if (type_.is(TypeId::Float64)) {
        number = column.values<Float64>()[row];
    } else if (const std::optional<Int128> ticks = storesIntegers(type_) ? stored(column, row) : std::nullopt) {
        number = static_cast<Float64>(*ticks) / powerOfTen<Float64>(type_.scale());
    } else {
        PodVector<char> scratch;
        number = parseFloat(bytes(column, row, scratch));
    }
    if (!number ||
        (shape_.type.is(TypeId::Float32) && std::isinf(static_cast<Float32>(*number)) != std::isinf(*number)))
        refuseOutput(column, row);
    return *number;
}

std::string_view ScalarMapping::spell(const Column& column, size_t row, PodVector<char>& scratch) const {
    scratch.clear();
    if (isBinary_) {
        const UInt128 bits = swapUuid(column.values<UInt128>()[row], type_);
        std::memcpy(scratch.extend(sizeof(bits)), &bits, sizeof(bits));
    } else {
        writer_.write(column, row, scratch);
    }
    return std::string_view(scratch);
}

void ScalarMapping::refuseInput(std::string_view value) const {
    ErrorCode code = type_.isDecimal() ? ErrorCode::DECIMAL_OVERFLOW : ErrorCode::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;
    if (type_.isEnum()) code = ErrorCode::UNKNOWN_ELEMENT_OF_ENUM;
    fail(code, "The value {:.100} does not fit {:.200}, in column {}", value, type_, quoteIfNeeded(column_));
}

void ScalarMapping::refuseOutput(const Column& column, size_t row) const {
    fail(ErrorCode::CANNOT_CONVERT_TYPE, "The value {:.100} of column {} does not fit its field, which holds {:.200}",
         valueText(column, row, type_), quoteIfNeeded(column_), shape_.type);
}

}  // namespace millrace
