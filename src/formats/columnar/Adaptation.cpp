#include "formats/columnar/Adaptation.h"

#include <bit>

#include "base/Error.h"
#include "columns/ColumnOperations.h"
#include "formats/FileConversion.h"

namespace millrace {
namespace {

/// Applies `inner`, which takes and gives flat columns, to the values under the NULL flags of any column.
Adaptation underNulls(const Adaptation& inner) {
    if (!inner.convert) return {.type = inner.type.nullable()};
    return {.type = inner.type.nullable(), .convert = [inner](const ColumnPtr& column) {
                const ColumnPtr flat = flatten(column);
                return Column::nullable(inner(flat->inner()), flat->dataBuffer());
            }};
}

Adaptation inArrays(const DataType& type, const Adaptation& element) {
    if (!element.convert) return {.type = type};
    return {.type = type, .convert = [element](const ColumnPtr& column) {
                const ColumnPtr flat = flatten(column);
                return Column::array(flat->offsetsBuffer(), element(flat->elements()));
            }};
}

Adaptation defaultsForNulls(const DataType& nullable) {
    const DataType type = nullable.nullable(false);
    return {.type = type, .convert = [type](const ColumnPtr& column) {
                const ColumnPtr flat = flatten(column);
                return withDefaultsWhere(flat->nulls(), flat->inner(), type);
            }};
}

/// Strings that are the bytes of values. Those under NULL flags are empty.
ColumnPtr fromBytes(const ColumnPtr& column, const DataType& type) {
    const ColumnPtr strings = flatten(column);
    PodVector<char> bytes(strings->size() * type.width(), 0);
    for (size_t row = 0; row < strings->size(); ++row) {
        const std::string_view value = strings->bytesAt(row);
        if (!value.empty() && value.size() != type.width()) {
            fail(ErrorCode::CANNOT_CONVERT_TYPE, "A value of {} bytes cannot be read as {}", value.size(), type);
        }
        value.copy(&bytes[row * type.width()], type.width());
    }
    return Column::fixed(std::move(bytes), type.width());
}

/// Brings a stored type nearer to a wanted one, in the ways that a conversion would not.
class Reinterpreter {
public:
    explicit Reinterpreter(bool hasUnsignedIntegers) : hasUnsignedIntegers_(hasUnsignedIntegers) {}

    Adaptation operator()(const DataType& stored, const DataType& wanted) const {
        if (stored.isNullable()) {
            const Adaptation inner = (*this)(stored.nullable(false), wanted);
            return stored.isTuple() && !wanted.isNullable() ? defaultsForNulls(stored).then(inner) : underNulls(inner);
        }
        if (stored.isTuple()) return tuple(stored, wanted);
        if (stored.physical() != Physical::Array) return scalar(stored, wanted.bare());
        const Adaptation element =
            (*this)(stored.element(), wanted.physical() == Physical::Array ? wanted.element() : DataType());
        const DataTypes& pair = element.type.children();
        return inArrays(stored.isMap() ? DataType::map(pair[0], pair[1]) : DataType::array(element.type), element);
    }

private:
    Adaptation tuple(const DataType& stored, const DataType& wanted) const {
        std::vector<Adaptation> elements;
        DataTypes types;
        for (size_t i = 0; i < stored.children().size(); ++i) {
            size_t match = i;
            if (!stored.elementNames().empty()) {
                const auto named = std::ranges::find(wanted.elementNames(), stored.elementNames()[i]);
                if (named != wanted.elementNames().end()) match = named - wanted.elementNames().begin();
            }
            const bool isWanted = wanted.isTuple() && match < wanted.children().size();
            elements.push_back((*this)(stored.children()[i], isWanted ? wanted.children()[match] : DataType()));
            types.push_back(elements.back().type);
        }
        Adaptation result{.type = DataType::tuple(std::move(types), stored.elementNames())};
        if (std::ranges::all_of(elements, [](const Adaptation& element) { return !element.convert; })) return result;
        result.convert = [elements](const ColumnPtr& column) {
            Columns children = flatten(column)->children();
            for (size_t i = 0; i < children.size(); ++i) children[i] = elements[i](children[i]);
            return Column::tuple(std::move(children), column->size());
        };
        return result;
    }

    Adaptation scalar(const DataType& stored, const DataType& wanted) const {
        const bool isBytes = wanted.width() == 16 && (wanted.isInteger() || wanted.is(TypeId::IPv6));
        if (stored.is(TypeId::FixedString) && stored.width() == 16) {
            if (isBytes) return {.type = wanted};
            if (wanted.is(TypeId::UUID)) {
                return {.type = wanted, .convert = [](const ColumnPtr& in) { return swapUuidBytes(*flatten(in)); }};
            }
        }
        if (stored.isString() && isBytes && !hasUnsignedIntegers_) {
            return {.type = wanted, .convert = [wanted](const ColumnPtr& in) { return fromBytes(in, wanted); }};
        }
        const bool isUnsigned = wanted.is(TypeId::IPv4) || (wanted.isUnsigned() && !hasUnsignedIntegers_);
        const bool hasSameBits = stored.isSignedInteger() && stored.width() == wanted.width() && isUnsigned;
        return {.type = hasSameBits && !wanted.is(TypeId::Bool) ? wanted : stored};
    }

    bool hasUnsignedIntegers_;
};

}  // namespace

Adaptation Adaptation::then(Adaptation next) const {
    if (convert) next.convert = [first = convert, next](const ColumnPtr& column) { return next(first(column)); };
    return next;
}

DataType withoutNullableTuples(const DataType& stored) {
    const DataType type = Reinterpreter(true)(stored.plain(), DataType()).type;
    return type.lowCardinality(stored.isLowCardinality());
}

Adaptation adapt(const DataType& stored, const DataType& wanted, bool hasUnsignedIntegers, const Settings& settings) {
    Adaptation nearer = Reinterpreter(hasUnsignedIntegers)(stored.plain(), wanted);
    if (nearer.type == wanted.plain()) return nearer;
    return nearer.then({.type = wanted, .convert = fileConverter(nearer.type, wanted, settings)});
}

std::optional<Adaptation> elementAt(const DataType& stored, std::string_view path) {
    if (stored.isArray()) {
        const std::optional<Adaptation> element = elementAt(stored.element(), path);
        return element ? std::optional(inArrays(DataType::array(element->type), *element)) : std::nullopt;
    }
    for (size_t i = 0; i < stored.elementNames().size(); ++i) {
        const std::string& name = stored.elementNames()[i];
        if (path != name && !path.starts_with(name + ".")) continue;
        Adaptation child{.type = stored.children()[i],
                         .convert = [i](const ColumnPtr& tuple) { return flatten(tuple)->children()[i]; }};
        if (stored.isNullable()) child = defaultsForNulls(stored).then(child);
        if (path == name) return child;
        if (const auto rest = elementAt(child.type, path.substr(name.size() + 1))) return child.then(*rest);
    }
    return std::nullopt;
}

ColumnPtr withDefaultsWhere(Flags flags, const ColumnPtr& column, const DataType& type) {
    if (countSet(flags) == 0) return column;
    PodVector<UInt32> rows(flags.size());
    for (UInt32 row = 0; row < rows.size(); ++row) rows[row] = flags[row] != 0 ? kNoRow : row;
    return takeOrDefault(column, rows, type);
}

ColumnPtr swapUuidBytes(const Column& uuids) {
    PodVector<UInt64> halves(uuids.dataBuffer().as<UInt64>());
    for (UInt64& half : halves) half = std::byteswap(half);
    return Column::fixed(std::move(halves), sizeof(UInt128));
}

}  // namespace millrace
