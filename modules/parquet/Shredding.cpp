#include "Shredding.h"

#include "Schema.h"
#include "base/Error.h"
#include "columns/ColumnOperations.h"
#include "functions/scalar/strings/Text.h"

namespace millrace::pq {
namespace {

using Kind = Annotation::Kind;

/// How a scalar type is stored.
struct Storage {
    /// The type to convert the values to first.
    DataType type;
    StoredType stored;
    Annotation annotation;
};

Storage integerStorage(const DataType& type) {
    const size_t width = type.width();
    const bool isSigned = type.physical() >= Physical::Int8;
    return {width < 4 ? TypeId::Int32 : type,
            width <= 4 ? StoredType::Int32 : StoredType::Int64,
            {.kind = Kind::Integer, .precision = width * 8, .isSigned = isSigned}};
}

Storage timestampStorage(const DataType& type) {
    const size_t scale = std::max<size_t>(divideRoundingUp(type.scale(), 3), 1) * 3;
    return {DataType::dateTime64(scale, type.zoneName()), StoredType::Int64, {.kind = Kind::Timestamp, .scale = scale}};
}

class SchemaBuilder {
public:
    SchemaBuilder(const Settings& settings, OutputSchema& schema) : settings_(settings), schema_(schema) {}

    void add(const std::string& name, const DataType& type, LeafPath path) {
        if (path.elements.size() + path.maxDefinition >= kMaxDepth) {
            fail(ErrorCode::TOO_DEEP_RECURSION, "Columns nest over {} deep", kMaxDepth);
        }
        SchemaElement element{.name = name};
        if (type.isNullable() || type.isNothing()) {
            element.repetition = Repetition::Optional;
            ++path.maxDefinition;
        }
        if (type.isTuple()) {
            addGroup(std::move(element), type, path);
        } else if (type.isArray() || type.isMap()) {
            addList(std::move(element), type, std::move(path));
        } else {
            addLeaf(std::move(element), type.bare(), std::move(path));
        }
    }

private:
    bool flag(std::string_view name) const { return settings_.flag(fmt::format("output_format_parquet_{}", name)); }

    void addGroup(SchemaElement element, const DataType& tuple, LeafPath path) {
        if (tuple.children().empty()) fail(ErrorCode::BAD_ARGUMENTS, "Parquet cannot store an empty Tuple");
        element.children = tuple.children().size();
        schema_.elements.push_back(std::move(element));
        path.elements.push_back(0);
        for (size_t i = 0; i < tuple.children().size(); ++i) {
            path.elements.back() = i;
            add(tuple.elementNames().empty() ? std::to_string(i + 1) : tuple.elementNames()[i], tuple.children()[i],
                path);
        }
    }

    void addList(SchemaElement element, const DataType& type, LeafPath path) {
        element.children = 1;
        element.annotation.kind = type.isMap() ? Kind::Map : Kind::List;
        schema_.elements.push_back(std::move(element));
        ++path.maxDefinition;
        ++path.maxRepetition;
        if (type.isMap()) {
            addGroup({.name = "key_value", .repetition = Repetition::Repeated},
                     DataType::tuple(type.element().children(), {"key", "value"}), std::move(path));
        } else {
            schema_.elements.push_back({.name = "list", .repetition = Repetition::Repeated, .children = 1});
            add("element", type.element(), std::move(path));
        }
    }

    void addLeaf(SchemaElement element, const DataType& type, LeafPath path) {
        const Storage storage = storageOf(type);
        element.type = storage.stored;
        element.length = storage.type.width();
        element.annotation = storage.annotation;
        schema_.elements.push_back(std::move(element));
        path.type = storage.type;
        if (type.is(TypeId::FixedString) && storage.type.isString()) {
            path.convert = flatStrings;
        } else if (storage.type != type && !type.isNothing()) {
            path.convert = checkedConverter(type, storage.type, settings_);
        }
        schema_.leaves.push_back(std::move(path));
    }

    Storage storageOf(const DataType& type) const {
        Storage text{TypeId::String, StoredType::ByteArray, {flag("string_as_string") ? Kind::String : Kind::None}};
        Storage date{TypeId::Date32, StoredType::Int32, {Kind::Date}};
        switch (type.id()) {
            case TypeId::Nothing: return {TypeId::Int32, StoredType::Int32, {Kind::Null}};
            case TypeId::Bool: return {type, StoredType::Boolean};
            case TypeId::Float32: return {type, StoredType::Float};
            case TypeId::Float64: return {type, StoredType::Double};
            case TypeId::Date: return flag("date_as_uint16") ? integerStorage(type) : date;
            case TypeId::Date32: return date;
            case TypeId::DateTime: return flag("datetime_as_uint32") ? integerStorage(type) : timestampStorage(type);
            case TypeId::DateTime64: return timestampStorage(type);
            case TypeId::Enum8:
            case TypeId::Enum16:
                return flag("enum_as_byte_array") ? Storage{text.type, text.stored, {Kind::String}}
                                                  : integerStorage(type);
            case TypeId::String: return text;
            case TypeId::FixedString:
                return flag("fixed_string_as_fixed_byte_array") ? Storage{type, StoredType::FixedByteArray} : text;
            case TypeId::AggregateFunction: return {type, StoredType::ByteArray};
            case TypeId::UUID: return {type, StoredType::FixedByteArray, {Kind::Uuid}};
            case TypeId::Decimal:
                return {type,
                        type.width() == 16 ? StoredType::FixedByteArray : integerStorage(type).stored,
                        {.kind = Kind::Decimal, .precision = type.precision(), .scale = type.scale()}};
            default: return type.width() == 16 ? Storage{type, StoredType::FixedByteArray} : integerStorage(type);
        }
    }

    const Settings& settings_;
    OutputSchema& schema_;
};

/// Walks down a column. The entries whose definition level is `depth_` are the rows of `values` in order.
class Shredder {
public:
    Shredder(ColumnPtr column, const LeafPath& leaf) {
        const size_t rows = column->size();
        out_.values = std::move(column);
        if (leaf.maxDefinition != 0) out_.definitions.resize(rows, 0);
        if (leaf.maxRepetition != 0) out_.repetitions.resize(rows, 0);
    }

    Shredded walk(std::span<const size_t> elements) {
        ColumnPtr& values = out_.values;
        while (true) {
            switch ((values->isFlat() ? values : values->dictionary())->layout()) {
                case Column::Layout::Nullable: dropNulls(); break;
                case Column::Layout::Array: enterArray(); break;
                case Column::Layout::Tuple:
                    values = ColumnPtr(flatten(values)->children()[elements.front()]);
                    elements = elements.subspan(1);
                    break;
                default: return std::move(out_);
            }
        }
    }

private:
    void enterArray() {
        const ColumnPtr array = flatten(out_.values);
        const size_t most = out_.definitions.size() + array->elements()->size();
        const UInt8 inside = depth_ + 1;
        Shredded inner{.values = array->elements(), .definitions = {most, inside}, .repetitions = {most, ++lists_}};
        const UInt64* offset = array->offsets().data();
        size_t entries = 0;
        for (size_t i = 0; i < out_.definitions.size(); ++i) {
            const UInt8 level = out_.definitions[i];
            const size_t count = level == depth_ ? offset[1] - offset[0] : 0;
            offset += level == depth_ ? 1 : 0;
            inner.definitions[entries] = count == 0 ? level : inside;
            inner.repetitions[entries] = out_.repetitions[i];
            entries += std::max<size_t>(count, 1);
        }
        inner.definitions.resize(entries);
        inner.repetitions.resize(entries);
        out_ = std::move(inner);
        depth_ = inside;
    }

    void dropNulls() {
        const Column& column = *out_.values;
        const ColumnPtr flags = Column::fixed((column.isFlat() ? column : *column.dictionary()).dataBuffer(), 1);
        ColumnPtr nulls = flags;
        if (!column.isFlat())
            nulls = column.isCoded() ? take(flags, column.codes()) : flatten(Column::constant(flags, column.size()));
        const UInt8* null = nulls->values<UInt8>().data();
        const UInt8 depth = depth_++;
        for (UInt8& level : out_.definitions) {
            if (level == depth) level = depth + 1 - *null++;
        }
        out_.values = removeNullable(out_.values);
        if (countSet(nulls->values<UInt8>()) != 0)
            out_.values = take(out_.values, positionsOf(nulls->values<UInt8>(), false));
    }

    Shredded out_;
    UInt8 depth_ = 0;
    UInt8 lists_ = 0;
};

}  // namespace

Shredded LeafPath::shred(ColumnPtr rows) const {
    Shredded result = Shredder(std::move(rows), *this).walk(elements);
    if (result.values->size() == 0) {
        result.values = defaultColumn(type, 0);
    } else if (convert) {
        result.values = convert(result.values);
    }
    return result;
}

OutputSchema::OutputSchema(const Header& header, const Settings& settings) {
    elements.push_back({.name = "schema", .children = header.size()});
    SchemaBuilder builder(settings, *this);
    for (size_t i = 0; i < header.size(); ++i) builder.add(header[i].name, header[i].type, {.column = i});
}

}  // namespace millrace::pq
