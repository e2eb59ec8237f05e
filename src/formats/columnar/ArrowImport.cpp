#include "formats/columnar/ArrowImport.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "base/Error.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "formats/columnar/Adaptation.h"
#include "formats/columnar/Bits.h"
#include "types/Calendar.h"

namespace millrace {
namespace {

using ArrayPtr = std::shared_ptr<const ArrowArray>;

/// Some rows of an array.
struct Slice {
    template <class T>
    const T* buffer(size_t index) const {
        return static_cast<const T*>(array->buffers[index]);
    }
    /// The entry of a buffer that belongs to the first row.
    template <class T>
    const T* values(size_t index = 1) const {
        return buffer<T>(index) + position();
    }
    size_t position() const { return array->offset + begin; }
    ArrayPtr child(size_t index) const { return {array, array->children[index]}; }
    bool isNull(size_t row) const { return !nulls.empty() && nulls[row] != 0; }

    const ArrayPtr& array;
    size_t begin;
    size_t count;
    /// Empty if there are none. What lies under a NULL may be invalid.
    Flags nulls;
};

}  // namespace

struct ArrowImporter::Node {
    ColumnPtr read(const ArrayPtr& array, size_t begin, size_t count) const;

    DataType type;
    /// Gives at least one row, and need not apply the slice's NULLs.
    std::function<ColumnPtr(const Slice&)> values;
    bool hasValidity = true;
};

namespace {

using Node = ArrowImporter::Node;

void require(bool holds, std::string_view otherwise) {
    if (!holds) fail(ErrorCode::INCORRECT_DATA, "The Arrow data is damaged: {}", otherwise);
}

ColumnPtr copyValues(const Slice& slice, size_t width) {
    const std::span bytes(slice.buffer<char>(1) + (slice.position() * width), slice.count * width);
    return Column::fixed(PodVector<char>(bytes), width);
}

Node verbatim(const DataType& type) {
    return {type, [width = type.width()](const Slice& slice) { return copyValues(slice, width); }};
}

template <class From, class To>
Node mapped(const DataType& type, To (*map)(From)) {
    return {type, [map](const Slice& slice) {
                PodVector<To> values(slice.count);
                std::transform(slice.values<From>(), slice.values<From>() + slice.count, values.begin(), map);
                return Column::fixed(std::move(values));
            }};
}

/// The slice's offsets, made to start from 0, and what was taken from them.
template <class Offset>
std::pair<PodVector<UInt64>, size_t> readOffsets(const Slice& slice) {
    const Offset* all = slice.buffer<Offset>(1) + slice.array->offset;
    const Offset* offsets = all + slice.begin;
    bool ascend = all[0] <= offsets[0] && offsets[slice.count] <= all[slice.array->length];
    PodVector<UInt64> rebased(slice.count + 1);
    UInt64* out = rebased.data();
    const Offset first = offsets[0];
    out[0] = 0;
    for (size_t i = 1; i <= slice.count; ++i) {
        ascend &= offsets[i - 1] <= offsets[i];
        out[i] = offsets[i] - first;
    }
    require(ascend, "offsets do not ascend");
    return {std::move(rebased), first};
}

template <class Offset>
ColumnPtr readStrings(const Slice& slice) {
    auto [offsets, first] = readOffsets<Offset>(slice);
    PodVector<char> chars(std::span(slice.buffer<char>(2) + first, offsets.back()));
    return Column::strings(std::move(offsets), std::move(chars));
}

ColumnPtr readStringViews(const Slice& slice) {
    /// A short string follows its length. A long one has its first bytes there, and then the place of all.
    struct View {
        UInt32 length, prefix, buffer, offset;
    };
    const size_t buffers = slice.array->n_buffers - 3;
    const auto* sizes = slice.buffer<UInt64>(buffers + 2);
    ColumnBuilder strings(TypeId::String);
    for (size_t row = 0; row < slice.count; ++row) {
        const View& view = slice.values<View>()[row];
        if (slice.isNull(row)) {
            strings.endString();
        } else if (view.length <= sizeof(View) - sizeof(view.length)) {
            strings.pushString({reinterpret_cast<const char*>(&view.prefix), view.length});
        } else {
            require(view.buffer < buffers && UInt64{view.offset} + view.length <= sizes[view.buffer],
                    "a string lies outside its buffer");
            strings.pushString({slice.buffer<char>(view.buffer + 2) + view.offset, view.length});
        }
    }
    return strings.finish();
}

/// Takes `length(row)` elements from `start(row)` for each row that is not NULL.
ColumnPtr gatherLists(const Slice& slice, const Node& element, const std::function<UInt64(size_t)>& start,
                      const std::function<UInt64(size_t)>& length) {
    const ArrayPtr child = slice.child(0);
    const auto size = static_cast<UInt64>(child->length);
    UInt64 first = size;
    UInt64 end = 0;
    const auto isEmpty = [&](size_t row) { return slice.isNull(row) || length(row) == 0; };
    for (size_t row = 0; row < slice.count; ++row) {
        if (isEmpty(row)) continue;
        require(start(row) <= size && length(row) <= size - start(row), "a list lies outside its elements");
        first = std::min(first, start(row));
        end = std::max(end, start(row) + length(row));
    }
    const ColumnPtr elements = element.read(child, first, std::max(first, end) - first);
    ColumnBuilder lists(DataType::array(element.type));
    for (size_t row = 0; row < slice.count; ++row) {
        if (!isEmpty(row)) lists.child().append(*elements, start(row) - first, length(row));
        lists.endArray();
    }
    return lists.finish();
}

template <class Offset>
ColumnPtr readLists(const Slice& slice, const Node& element) {
    auto [offsets, first] = readOffsets<Offset>(slice);
    const auto length = [&](size_t row) { return offsets[row + 1] - offsets[row]; };
    for (size_t row = 0; row < slice.nulls.size(); ++row) {
        if (slice.isNull(row) && length(row) != 0) {
            return gatherLists(slice, element, [&](size_t each) { return first + offsets[each]; }, length);
        }
    }
    const ColumnPtr elements = element.read(slice.child(0), first, offsets.back());
    return Column::array(std::move(offsets), elements);
}

template <class Offset>
ColumnPtr readListViews(const Slice& slice, const Node& element) {
    return gatherLists(
        slice, element, [&](size_t row) { return slice.values<Offset>(1)[row]; },
        [&](size_t row) { return slice.values<Offset>(2)[row]; });
}

/// A Fixed column of integers, as unsigned ones. Those that were negative come out too large for any use.
PodVector<UInt64> asPositions(const Column& integers, const DataType& type) {
    PodVector<UInt64> positions(integers.size());
    const auto widen = [&]<class T>(T /*tag*/) { std::ranges::copy(integers.values<T>(), positions.begin()); };
    switch (type.physical()) {
        case Physical::UInt8: widen(UInt8{}); break;
        case Physical::UInt16: widen(UInt16{}); break;
        case Physical::Int8: widen(Int8{}); break;
        case Physical::Int16: widen(Int16{}); break;
        default: type.width() == 4 ? widen(Int32{}) : widen(Int64{});
    }
    return positions;
}

ColumnPtr readRuns(const Slice& slice, const DataType& endType, const Node& value) {
    const ArrayPtr endArray = slice.child(0);
    const auto endOf = [&](size_t run) {
        return asPositions(*copyValues({.array = endArray, .begin = run, .count = 1}, endType.width()), endType)[0];
    };
    const auto runs = std::views::iota(size_t{0}, static_cast<size_t>(endArray->length));
    const size_t first =
        std::ranges::partition_point(runs, [&](size_t run) { return endOf(run) <= slice.position(); }) - runs.begin();
    const size_t count = std::min(slice.count, runs.size() - first);
    const PodVector<UInt64> ends =
        asPositions(*copyValues({.array = endArray, .begin = first, .count = count}, endType.width()), endType);
    PodVector<UInt32> codes(slice.count);
    size_t run = 0;
    for (size_t row = 0; row < slice.count; ++row) {
        while (run < count && ends[run] <= slice.position() + row) ++run;
        require(run < count, "the runs end before the rows");
        codes[row] = run;
    }
    return Column::coded(std::move(codes), value.read(slice.child(1), first, run + 1));
}

/// Reads codes. Batches mostly share their dictionary, so the last one is kept.
class DictionaryReader {
public:
    DictionaryReader(DataType indexType, Node value) : indexType_(std::move(indexType)), value_(std::move(value)) {}

    ColumnPtr read(const Slice& slice) {
        const ColumnPtr entries = dictionary({slice.array, slice.array->dictionary});
        const size_t null = entries->size() - 1;
        const PodVector<UInt64> indices = asPositions(*copyValues(slice, indexType_.width()), indexType_);
        PodVector<UInt32> codes(slice.count);
        bool valid = true;
        for (size_t row = 0; row < slice.count; ++row) {
            valid &= slice.isNull(row) || indices[row] < null;
            codes[row] = slice.isNull(row) ? null : indices[row];
        }
        require(valid, "an index lies outside its dictionary");
        return Column::coded(std::move(codes), entries);
    }

private:
    /// Its values, and then a default one for the NULLs.
    ColumnPtr dictionary(const ArrayPtr& array) {
        const std::scoped_lock lock(mutex_);
        const auto buffersOf = [](const ArrayPtr& each) { return std::span(each->buffers, each->n_buffers); };
        if (!last_ || array->n_children != 0 || array->length != last_->length || array->offset != last_->offset ||
            !std::ranges::equal(buffersOf(array), buffersOf(last_))) {
            entries_ = concatenate(Columns{value_.read(array, 0, array->length), defaultColumn(value_.type, 1)});
            last_ = array;
        }
        return entries_;
    }

    DataType indexType_;
    Node value_;
    std::mutex mutex_;
    ArrayPtr last_;
    ColumnPtr entries_;
};

/// Reads a schema's fields. One whose type we lack sets `unsupported`.
class Translator {
public:
    explicit Translator(std::string& unsupported) : unsupported_(unsupported) {}

    Node field(const ArrowSchema& schema) { return field(schema, (schema.flags & ARROW_FLAG_NULLABLE) != 0); }

private:
    Node field(const ArrowSchema& schema, bool nullable) {
        Node node = schema.dictionary != nullptr ? dictionary(schema, nullable) : values(schema);
        node.type = node.type.nullable(nullable || node.type.isNothing());
        return node;
    }

    Node lacking(std::string description) {
        unsupported_ = std::move(description);
        return {TypeId::String};
    }

    static Int64 number(std::string_view text) {
        Int64 value = 0;
        require(absl::SimpleAtoi(text, &value), "a type has a parameter that is no number");
        return value;
    }

    static bool isUuid(const ArrowSchema& schema) {
        const char* at = schema.metadata;
        const auto count = [&] {
            Int32 value = 0;
            std::memcpy(&value, std::exchange(at, at + sizeof(value)), sizeof(value));
            return static_cast<size_t>(value);
        };
        for (size_t strings = at != nullptr ? count() * 2 : 0; strings != 0; --strings) {
            const size_t length = count();
            if (std::string_view(std::exchange(at, at + length), length) == "arrow.uuid") return true;
        }
        return false;
    }

    Node dictionary(const ArrowSchema& schema, bool nullable) {
        const Node value = field(*schema.dictionary, nullable);
        const auto reader = std::make_shared<DictionaryReader>(values(schema).type, value);
        return {value.type, [reader](const Slice& slice) { return reader->read(slice); }};
    }

    Node decimal(std::string_view parameters) {
        const std::vector<std::string_view> parts = absl::StrSplit(parameters, ',');
        const Int64 precision = number(parts.at(0));
        const Int64 scale = number(parts.at(1));
        if (precision > DataType::kMaxDecimalDigits || scale < 0 || scale > precision) {
            return lacking(fmt::format("decimals of precision {} and scale {}", precision, scale));
        }
        const DataType type = DataType::decimal(precision, scale);
        const size_t stored = parts.size() > 2 ? number(parts[2]) / 8 : 16;
        require(stored >= type.width(), "a decimal is too narrow for its precision");
        if (stored == type.width()) return verbatim(type);
        return {type, [stored, width = type.width()](const Slice& slice) {
                    const char* from = slice.buffer<char>(1) + (slice.position() * stored);
                    PodVector<char> low(slice.count * width);
                    // Each copy is partly overwritten by the next, and the last ends in the padding.
                    for (size_t row = 0; row < slice.count; ++row, from += stored) {
                        stored == 8 ? std::memcpy(&low[row * width], from, 8)
                                    : std::memcpy(&low[row * width], from, 16);
                    }
                    return Column::fixed(std::move(low), width);
                }};
    }

    Node temporal(std::string_view format) {
        if (format == "tdD") return verbatim(TypeId::Date32);
        if (format == "tdm") {
            return mapped(DataType::dateTime64(0), +[](Int64 milli) { return floorDivide<Int64>(milli, 1000); });
        }
        if (format[1] == 'i') return lacking("Arrow's intervals");
        const size_t thousands = std::string_view("smun").find(format[2]);
        if (format[1] == 'D') return verbatim(DataType::interval(static_cast<IntervalUnit>(3 - thousands)));
        if (format[1] == 't') {
            const DataType type = DataType::dateTime64(thousands * 3, "UTC");
            return thousands >= 2 ? verbatim(type) : mapped(type, +[](Int32 ticks) { return Int64{ticks}; });
        }
        std::string zone(format.substr(4));
        if (zone.starts_with('+') || zone.starts_with('-')) zone = fmt::format("Fixed/UTC{}:00", zone);
        return verbatim(DataType::dateTime64(thousands * 3, zone));
    }

    static Node tuple(const std::vector<Node>& elements, std::vector<std::string> names) {
        DataTypes types;
        for (const Node& element : elements) types.push_back(element.type);
        if (std::set<std::string>(names.begin(), names.end()).size() < names.size()) names.clear();
        return {DataType::tuple(std::move(types), std::move(names)), [elements](const Slice& slice) {
                    Columns columns;
                    for (const Node& element : elements) {
                        columns.push_back(element.read(slice.child(columns.size()), slice.position(), slice.count));
                    }
                    return Column::tuple(std::move(columns), slice.count);
                }};
    }

    Node nested(const ArrowSchema& schema, std::string_view format) {
        const std::span<ArrowSchema*> children(schema.children, schema.n_children);
        if (format.starts_with("+u")) return lacking("a union");
        if (format == "+s") {
            std::vector<Node> elements;
            std::vector<std::string> names;
            for (const ArrowSchema* child : children) {
                elements.push_back(field(*child));
                names.emplace_back(child->name != nullptr ? child->name : "");
            }
            return tuple(elements, std::move(names));
        }
        if (format == "+r") {
            const Node value = field(*children[1], (schema.flags & ARROW_FLAG_NULLABLE) != 0);
            return {value.type, std::bind_back(readRuns, values(*children[0]).type, value), false};
        }
        if (format == "+m") {
            const Node key = field(*children[0]->children[0], false);
            const Node value = field(*children[0]->children[1]);
            return {DataType::map(key.type, value.type), std::bind_back(readLists<Int32>, tuple({key, value}, {}))};
        }
        const Node element = field(*children[0]);
        const DataType type = DataType::array(element.type);
        if (format == "+l") return {type, std::bind_back(readLists<Int32>, element)};
        if (format == "+L") return {type, std::bind_back(readLists<Int64>, element)};
        if (format == "+vl") return {type, std::bind_back(readListViews<Int32>, element)};
        if (format == "+vL") return {type, std::bind_back(readListViews<Int64>, element)};
        return {type, [element, length = number(format.substr(3))](const Slice& slice) {
                    return gatherLists(
                        slice, element, [&](size_t row) { return (slice.position() + row) * length; },
                        [&](size_t /*row*/) { return length; });
                }};
    }

    Node values(const ArrowSchema& schema) {
        const std::string_view format = schema.format;
        if (const size_t integer = std::string_view("cCsSiIlL").find(format[0]); integer != std::string_view::npos) {
            return verbatim(DataType::integer(integer % 2 == 0, size_t{1} << (integer / 2)));
        }
        switch (format[0]) {
            case 'n':
                return {DataType::null(), [](const Slice& in) { return defaultColumn(DataType::null(), in.count); },
                        false};
            case 'b':
                return {
                    TypeId::Bool, [](const Slice& slice) {
                        return Column::fixed(unpackBits(slice.buffer<char>(1), slice.position(), slice.count, false));
                    }};
            case 'e': return mapped(TypeId::Float32, +[](_Float16 half) { return static_cast<Float32>(half); });
            case 'f': return verbatim(TypeId::Float32);
            case 'g': return verbatim(TypeId::Float64);
            case 'u':
            case 'z': return {TypeId::String, readStrings<Int32>};
            case 'U':
            case 'Z': return {TypeId::String, readStrings<Int64>};
            case 'v': return {TypeId::String, readStringViews};
            case 'd': return decimal(format.substr(2));
            case 't': return temporal(format);
            case '+': return nested(schema, format);
            case 'w':
                if (format == "w:16" && isUuid(schema)) {
                    return {TypeId::UUID, [](const Slice& slice) { return swapUuidBytes(*copyValues(slice, 16)); }};
                }
                if (format != "w:0") return verbatim(DataType::fixedString(number(format.substr(2))));
                [[fallthrough]];
            default: return lacking(fmt::format("the Arrow type '{}'", format));
        }
    }

    std::string& unsupported_;
};

}  // namespace

ColumnPtr Node::read(const ArrayPtr& array, size_t begin, size_t count) const {
    if (count == 0) return defaultColumn(type, 0);
    require(std::cmp_less_equal(begin + count, array->length), "an array is shorter than its parent");
    const bool hasNulls = hasValidity && array->null_count != 0 && array->buffers[0] != nullptr;
    PodVector<UInt8> nulls =
        hasNulls ? unpackBits(array->buffers[0], array->offset + begin, count, true) : PodVector<UInt8>();
    ColumnPtr column = values({.array = array, .begin = begin, .count = count, .nulls = nulls});
    // Codes already lead to NULLs, and NULL lists are already empty.
    if (!column->isFlat() || type.physical() == Physical::Array) return column;
    if (!type.isNullable()) return withDefaultsWhere(nulls, column, type);
    return hasNulls ? Column::nullable(column, std::move(nulls)) : addNullable(column);
}

ArrowImporter::ArrowImporter(const ArrowSchema& field) {
    root_ = std::make_shared<Node>(Translator(column_.unsupported).field(field));
    column_.name = field.name != nullptr ? field.name : "";
    column_.type = root_->type.lowCardinality(field.dictionary != nullptr);
}

ColumnPtr ArrowImporter::read(const ArrayPtr& array, size_t begin, size_t count) const {
    return root_->read(array, begin, count);
}

}  // namespace millrace
