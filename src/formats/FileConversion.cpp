#include "formats/FileConversion.h"

#include "columns/ColumnOperations.h"
#include "functions/scalar/cast/Converter.h"

namespace millrace {
namespace {

/// `from`, with the integer types of `to` in place of the floats and decimals that are to become them.
DataType withIntegersOf(const DataType& from, const DataType& to) {
    if ((from.isFloat() || from.isDecimal()) && to.isInteger() && !to.is(TypeId::Bool))
        return to.bare().nullable(from.isNullable());
    if (from.physical() == Physical::Array && to.physical() == Physical::Array) {
        const DataType element = withIntegersOf(from.element(), to.element());
        return from.isMap() ? DataType::map(element.children()[0], element.children()[1]) : DataType::array(element);
    }
    if (!from.isTuple() || !to.isTuple()) return from;
    const std::vector<std::string>& names = from.elementNames();
    const std::vector<std::string>& wanted = to.elementNames();
    const bool byName = std::ranges::find_first_of(names, wanted) != names.end();
    DataTypes elements = from.children();
    for (size_t i = 0; i < elements.size(); ++i) {
        const size_t match = byName ? std::ranges::find(wanted, names[i]) - wanted.begin() : i;
        if (match < to.children().size()) elements[i] = withIntegersOf(elements[i], to.children()[match]);
    }
    return DataType::tuple(std::move(elements), names).nullable(from.isNullable());
}

}  // namespace

ColumnConverter fileConverter(const DataType& from, const DataType& to, const Settings& settings) {
    const DataType whole = withIntegersOf(from.plain(), to.plain());
    if (whole == from.plain()) return checkedConverter(from, to, settings);
    return [from, whole, exact = makeConverter(from, whole, {Strictness::Exact, settings}),
            rest = checkedConverter(whole, to, settings)](const ColumnPtr& column) {
        const ColumnPtr flat = flatten(column);
        return rest(requireConverted(exact(flat), *flat, from, whole));
    };
}

Chunk convertChunk(const Chunk& chunk, const DataTypes& from, const DataTypes& to, const Settings& settings) {
    Columns columns = chunk.columns();
    for (size_t i = 0; i < columns.size(); ++i) {
        if (from[i].plain() != to[i].plain()) columns[i] = checkedConverter(from[i], to[i], settings)(columns[i]);
    }
    return {std::move(columns), chunk.rows()};
}

}  // namespace millrace
