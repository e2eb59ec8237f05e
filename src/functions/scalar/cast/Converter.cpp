// Conversions of NULLs, text and nested types.

#include "functions/scalar/cast/Converter.h"

#include "base/Error.h"
#include "base/Settings.h"
#include "columns/ColumnOperations.h"
#include "columns/text/ValueReader.h"
#include "columns/text/ValueText.h"
#include "columns/text/ValueWriter.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Bytes.h"
#include "functions/scalar/cast/ScalarConversion.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

[[noreturn]] void refuseTypes(const DataType& from, const DataType& to) {
    const bool nested = to.physical() >= Physical::Array;
    fail(nested ? ErrorCode::TYPE_MISMATCH : ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "Cannot convert {} to {}", from, to);
}

std::optional<size_t> firstFailure(const Converted& converted) {
    const size_t row =
        std::string_view(reinterpret_cast<const char*>(converted.failed.data()), converted.failed.size()).find(1);
    return row == std::string_view::npos ? std::nullopt : std::optional(row);
}

/// A row of text without the padding of a FixedString.
std::string_view textAt(const Column& column, size_t row) {
    const std::string_view text = column.bytesAt(row);
    return column.layout() == Column::Layout::Fixed ? withoutTrailingZeros(text) : text;
}

/// Between two types that are not Nullable, text or nested.
Converter betweenScalars(const DataType& from, const DataType& to, const CastRules& rules) {
    const std::optional<ScalarConversion> conversion = scalarConversion(from, to, rules);
    if (!conversion) refuseTypes(from, to);
    std::vector<Formula> parts{conversion->value};
    if (conversion->failed) parts.push_back(*conversion->failed);
    return [compute = Formulas(parts)](const ColumnPtr& column) {
        const Columns columns = compute({column}, column->size());
        Converted result{.column = columns.front()};
        if (columns.size() > 1 && countSet(columns[1]->values<UInt8>()) != 0)
            result.addFailures(columns[1]->values<UInt8>());
        return result;
    };
}

Converter parse(const DataType& to, const TextOptions& options) {
    return [to, reader = ValueReader(to, TextStyle::Raw, options)](const ColumnPtr& column) {
        const size_t rows = column->size();
        PodVector<std::string_view> texts(rows);
        for (size_t row = 0; row < rows; ++row) texts[row] = textAt(*column, row);
        ColumnBuilder builder(to);
        builder.reserve(rows);
        PodVector<UInt8> failed;
        for (size_t row = 0; (row += reader.tryReadMany(std::span(texts).subspan(row), builder)) < rows; ++row) {
            builder.appendDefaults();
            failed.resize(rows, 0);
            failed[row] = 1;
        }
        return Converted{.column = builder.finish(), .failed = std::move(failed)};
    };
}

Converter toFixedString(size_t width) {
    return [width](const ColumnPtr& column) {
        Converted result{.column = cutOrPad(*column, width)};
        for (size_t row = 0; row < column->size(); ++row) {
            if (textAt(*column, row).size() <= width) continue;
            result.failed.resize(column->size(), 0);
            result.failed[row] = 1;
        }
        return result;
    };
}

Converter fromText(const DataType& to, const CastRules& rules) {
    if (to.is(TypeId::FixedString)) return toFixedString(to.width());
    if (rules.strictness != Strictness::Wrapping) return parse(to, rules.text);
    if (to.isDecimal()) return parse(DataType::decimal(decimalDigitsOfWidth(to.width()), to.scale()), rules.text);
    Converter direct = parse(to, rules.text);
    if (!to.isInteger() || to.is(TypeId::Bool) || to.width() == sizeof(Int128)) return direct;
    // Digits that do not fit wrap, as their number would.
    const DataType wide = DataType::integer(to.isSignedInteger(), sizeof(Int128));
    return [direct = std::move(direct), parseWide = parse(wide, rules.text),
            narrow = betweenScalars(wide, to, rules)](const ColumnPtr& column) {
        Converted result = direct(column);
        if (result.failed.empty()) return result;
        result = parseWide(column);
        result.column = narrow(result.column).column;
        return result;
    };
}

Converter toText(const DataType& from, TextOptions options) {
    options.decimalTrailingZeros = false;
    return [writer = ValueWriter(from, TextStyle::Raw, options)](const ColumnPtr& column) {
        return Converted{.column = writer.writeAll(*column)};
    };
}

Converter fromNullable(const DataType& from, const DataType& to, const CastRules& rules) {
    const bool keepsNulls = to.isNullable();
    const bool givesDefault = rules.nullAsDefault;
    return [=, inner = makeConverter(from.nullable(false), to, rules)](const ColumnPtr& column) {
        Converted result = inner(column->inner());
        const Flags nulls = column->nulls();
        if (keepsNulls || givesDefault) {
            if (firstFailure(result) && to.isEnum()) {
                result.column = replaceFailures(result, defaultColumn(to, column->size()));
            }
            for (size_t row = 0; row < result.failed.size(); ++row) result.failed[row] &= nulls[row] ^ 1;
        }
        if (keepsNulls) {
            result.column = Column::nullable(result.column, column->dataBuffer());
        } else if (givesDefault) {
            result.column = replaceFailures({.column = result.column, .failed = PodVector<UInt8>(nulls)},
                                            defaultColumn(to, column->size()));
        } else {
            result.addFailures(nulls);
        }
        return result;
    };
}

Converter toNullable(const DataType& from, const DataType& to, CastRules rules) {
    const bool parsesOrNull = from.isText() && !to.isText() && !to.isEnum() && rules.strictness == Strictness::Wrapping;
    if (parsesOrNull) rules.strictness = Strictness::Checked;
    return [=, inner = makeConverter(from, to.nullable(false), rules)](const ColumnPtr& column) {
        Converted result = inner(column);
        if (parsesOrNull) return Converted{.column = failuresAsNull(std::move(result), to)};
        result.column = addNullable(result.column);
        return result;
    };
}

Converter eachElement(Converter element) {
    return [element = std::move(element)](const ColumnPtr& column) {
        const Converted elements = element(column->elements());
        Converted result{.column = Column::array(column->offsetsBuffer(), elements.column)};
        if (!firstFailure(elements)) return result;
        result.failed.resize(column->size(), 0);
        const PodVector<UInt32> parents = parentRows(*column);
        for (size_t i = 0; i < parents.size(); ++i) result.failed[parents[i]] |= elements.failed[i];
        return result;
    };
}

/// Elements go by name if the two types share any, and else by position.
Converter tupleToTuple(const DataType& from, const DataType& to, const CastRules& rules) {
    const std::vector<std::string>& names = from.elementNames();
    const bool byName = std::ranges::find_first_of(names, to.elementNames()) != names.end();
    if (!byName && from.children().size() != to.children().size()) refuseTypes(from, to);
    std::vector<Converter> elements;
    for (const DataType& type : to.children()) {
        const size_t source =
            byName ? std::ranges::find(names, to.elementNames()[elements.size()]) - names.begin() : elements.size();
        if (source == from.children().size()) {
            elements.push_back(makeConverter(TypeId::Nothing, type, rules));
        } else {
            elements.emplace_back([source, convert = makeConverter(from.children()[source], type, rules)](
                                      const ColumnPtr& tuple) { return convert(tuple->children()[source]); });
        }
    }
    return [elements = std::move(elements)](const ColumnPtr& column) {
        Converted result;
        Columns children;
        for (const Converter& element : elements) {
            const Converted child = element(column);
            children.push_back(child.column);
            result.addFailures(child.failed);
        }
        result.column = Column::tuple(std::move(children), column->size());
        return result;
    };
}

DataType unnamed(const DataType& element) { return element.isTuple() ? DataType::tuple(element.children()) : element; }

/// From a tuple of the keys and the values.
Converter arraysToMap(const DataType& from, const DataType& to, const CastRules& rules) {
    const DataTypes& arrays = from.children();
    if (arrays.size() != 2 || !arrays[0].isArray() || !arrays[1].isArray()) refuseTypes(from, to);
    const DataType pairs = DataType::array(DataType::tuple({arrays[0].element(), arrays[1].element()}));
    return [convert = makeConverter(pairs, to, rules)](const ColumnPtr& column) {
        const Column& keys = *column->children()[0];
        const Column& values = *column->children()[1];
        if (!std::ranges::equal(keys.offsets(), values.offsets())) {
            fail(ErrorCode::TYPE_MISMATCH, "A Map needs as many keys as values");
        }
        return convert(Column::array(keys.offsetsBuffer(),
                                     Column::tuple({keys.elements(), values.elements()}, keys.elements()->size())));
    };
}

bool sharesBytes(const DataType& from, const DataType& to) {
    if (from.is(TypeId::AggregateFunction) || to.is(TypeId::AggregateFunction)) return from.isString() || to.isString();
    const bool wide = from.width() == 16 && to.width() == 16;
    if (wide && from.is(TypeId::FixedString)) return to.is(TypeId::IPv6) || to.is(TypeId::UUID);
    return wide && from.is(TypeId::IPv6) && to.is(TypeId::FixedString);
}

ErrorCode codeForMisfit(const DataType& from, const DataType& to) {
    if (to.isEnum()) return ErrorCode::UNKNOWN_ELEMENT_OF_ENUM;
    if (to.isTemporal()) return ErrorCode::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;
    return from.isDecimal() || to.isDecimal() ? ErrorCode::DECIMAL_OVERFLOW : ErrorCode::CANNOT_CONVERT_TYPE;
}

}  // namespace

CastRules::CastRules(Strictness level, const Settings& settings)
    : strictness(level), text(TextOptions::fromSettings(settings)) {
    const std::string mode = settings.text("cast_string_to_date_time_mode");
    text.bestEffortDateTime = mode != "basic";
    text.monthFirst = mode == "best_effort_us";
    text.floatsOverflow = level == Strictness::Wrapping;
}

void Converted::addFailures(Flags more) {
    if (more.empty()) return;
    failed.resize(more.size(), 0);
    std::ranges::transform(failed, more, failed.begin(), std::bit_or<UInt8>());
}

Converter makeConverter(const DataType& labelledFrom, const DataType& labelledTo, const CastRules& rules) {
    const DataType from = labelledFrom.plain();
    const DataType to = labelledTo.plain();
    if (from == to) return [](const ColumnPtr& column) { return Converted{.column = column}; };
    if (from.isNullable()) return fromNullable(from, to, rules);
    if (from.isNothing() || to.isNothing()) {
        return [to, fails = !from.isNothing()](const ColumnPtr& column) {
            return Converted{.column = flatten(defaultColumn(to, column->size())),
                             .failed = PodVector<UInt8>(column->size(), fails ? 1 : 0)};
        };
    }
    if (to.isNullable()) return toNullable(from, to, rules);
    if (sharesBytes(from, to)) return makeConverter(to, to, rules);
    if (from.isText()) return fromText(to, rules);
    if (to.isString()) return toText(from, rules.text);
    if (to.isText()) {
        return [write = toText(from, rules.text), pad = fromText(to, rules)](const ColumnPtr& column) {
            return pad(write(column).column);
        };
    }
    if (from.physical() == Physical::Array && to.physical() == Physical::Array) {
        const bool positional = from.isMap() || to.isMap();
        return eachElement(makeConverter(positional ? unnamed(from.element()) : from.element(), to.element(), rules));
    }
    if (from.isTuple() && to.isTuple()) return tupleToTuple(from, to, rules);
    if (from.isTuple() && to.isMap()) return arraysToMap(from, to, rules);
    return betweenScalars(from, to, rules);
}

ColumnPtr requireConverted(const Converted& converted, const Column& source, const DataType& from, const DataType& to) {
    const std::optional<size_t> row = firstFailure(converted);
    if (!row) return converted.column;
    if (source.isNullAt(*row)) {
        fail(ErrorCode::CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN, "Cannot convert NULL to {}, which is not Nullable", to);
    }
    if (from.isText()) {
        ValueReader(to.bare(), TextStyle::Raw).refuse(textAt(source.isNullable() ? *source.inner() : source, *row));
    }
    refuseMisfit(valueText(source, *row, from), from, to);
}

void refuseMisfit(std::string_view value, const DataType& from, const DataType& to) {
    fail(codeForMisfit(from, to), "Cannot convert {:.200} from {} to {}: the value does not fit", value, from.bare(),
         to.bare());
}

ColumnPtr failuresAsNull(Converted converted, const DataType& to) {
    if (!firstFailure(converted)) return addNullable(converted.column);
    const DataType type = to.nullable(converted.column->isNullable());
    const ColumnPtr valid = replaceFailures(converted, defaultColumn(type, converted.column->size()));
    return Column::nullable(valid, std::move(converted.failed));
}

ColumnPtr replaceFailures(const Converted& converted, const ColumnPtr& replacement) {
    if (!firstFailure(converted)) return converted.column;
    const size_t size = converted.column->size();
    const size_t width = converted.column->width();
    if (width != 0 && replacement->cell(0).column.width() == width) {
        PodVector<char> bytes{std::span(converted.column->chars(), size * width)};
        const TextRows replacements(*replacement);
        for (const size_t row : positionsOf(converted.failed)) replacements[row].copy(&bytes[row * width], width);
        return Column::fixed(std::move(bytes), width);
    }
    PodVector<UInt32> rows(size);
    for (size_t row = 0; row < size; ++row) rows[row] = row + (converted.failed[row] * size);
    return take(concatenate(std::array{converted.column, replacement}), rows);
}

ColumnPtr cutOrPad(const Column& column, size_t width) {
    using Bytes = Int8 __attribute__((vector_size(16)));
    constexpr Bytes kPositions{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const size_t rows = column.size();
    const TextRows texts(column);
    if (width > sizeof(Bytes)) {
        PodVector<char> bytes(rows * width, 0);
        for (size_t row = 0; row < rows; ++row) texts[row].copy(&bytes[row * width], width);
        return Column::fixed(std::move(bytes), width);
    }
    PodVector<char> bytes(rows * width);
    char* const out = bytes.data();
    // Each copy runs on into the next row, or the padding.
    for (size_t row = 0; row < rows; ++row) {
        const std::string_view text = texts[row];
        Bytes value;
        std::memcpy(&value, text.data(), sizeof(value));
        value &= kPositions < static_cast<Int8>(std::min(text.size(), sizeof(Bytes)));
        std::memcpy(out + (row * width), &value, sizeof(value));
    }
    return Column::fixed(std::move(bytes), width);
}

}  // namespace millrace
