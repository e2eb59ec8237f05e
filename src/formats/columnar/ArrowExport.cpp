#include "formats/columnar/ArrowExport.h"

#include "base/Error.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"
#include "formats/columnar/Adaptation.h"
#include "formats/columnar/Bits.h"
#include "functions/scalar/strings/Text.h"
#include "types/TimeZone.h"

namespace millrace {

struct ArrowExporter::Node {
    std::string name;
    std::string format;
    std::string metadata;
    bool nullable = false;
    /// Gives values the form that Arrow has for them. Empty if they have it.
    ColumnConverter convert;
    std::vector<Node> children;
    /// Of a dictionary: the values so far, and how they are exported.
    std::unique_ptr<KeyTable> keys;
    std::unique_ptr<Node> dictionary;
};

namespace {

using Node = ArrowExporter::Node;

/// The strings as the interface encodes metadata: the number of pairs, then each string after its length.
std::string encodeMetadata(std::initializer_list<std::string_view> keysAndValues) {
    std::string bytes;
    const auto appendCount = [&](Int32 count) { bytes.append(reinterpret_cast<const char*>(&count), sizeof(count)); };
    appendCount(static_cast<Int32>(keysAndValues.size() / 2));
    for (const std::string_view text : keysAndValues) {
        appendCount(static_cast<Int32>(text.size()));
        bytes += text;
    }
    return bytes;
}

template <class From, class To>
ColumnPtr widened(const ColumnPtr& column) {
    PodVector<To> wide(column->size());
    std::ranges::copy(column->values<From>(), wide.begin());
    return Column::fixed(std::move(wide));
}

class Mapper {
public:
    explicit Mapper(const Settings& settings) : settings_(settings) {}

    bool hasDictionaries() const { return hasDictionaries_; }

    Node field(std::string name, const DataType& type) {
        Node node = type.isLowCardinality() && flag("low_cardinality_as_dictionary") ? dictionary(type.bare())
                                                                                     : values(type.nullable(false));
        node.name = std::move(name);
        node.nullable = type.isNullable() || type.isNothing();
        return node;
    }

private:
    bool flag(std::string_view name) const { return settings_.flag(fmt::format("output_format_arrow_{}", name)); }

    Node dictionary(const DataType& type) {
        hasDictionaries_ = true;
        const bool wide = flag("use_64_bit_indexes_for_dictionary");
        Node node = values(DataType::integer(flag("use_signed_indexes_for_dictionary"), wide ? 8 : 4));
        if (wide) node.convert = widened<UInt32, UInt64>;
        node.keys = std::make_unique<KeyTable>(DataTypes{type});
        node.dictionary = std::make_unique<Node>(values(type));
        return node;
    }

    Node tuple(const DataTypes& types, const std::vector<std::string>& names) {
        Node node{.format = "+s"};
        for (size_t i = 0; i < types.size(); ++i) {
            node.children.push_back(field(names.empty() ? std::to_string(i + 1) : names[i], types[i]));
        }
        return node;
    }

    Node list(const DataType& type) {
        Node node{.format = type.isMap() ? "+m" : "+l"};
        node.children.push_back(type.isMap() ? tuple(type.element().children(), {"key", "value"})
                                             : field({}, type.element()));
        node.children[0].name = type.isMap() ? "entries" : "item";
        return node;
    }

    Node timestamp(const DataType& type) const {
        const size_t thousands = divideRoundingUp(type.scale(), 3);
        std::string zone = TimeZone::of(type, TimeZone::session(settings_)).name();
        // Arrow spells Fixed/UTC+02:00:00 as +02:00.
        if (constexpr std::string_view kFixed = "Fixed/UTC"; zone.starts_with(kFixed))
            zone = zone.substr(kFixed.size(), 6);
        Node node{.format = fmt::format("ts{}:{}", "smun"[thousands], zone)};
        if (type.scale() % 3 != 0)
            node.convert = checkedConverter(type, DataType::dateTime64(thousands * 3), settings_);
        return node;
    }

    static Node decimal(const DataType& type) {
        Node node{.format = fmt::format("d:{},{}", type.precision(), type.scale())};
        if (type.width() < 16) node.convert = type.width() == 4 ? widened<Int32, Int128> : widened<Int64, Int128>;
        return node;
    }

    Node uuid() const {
        Node node{.format = "w:16", .convert = [](const ColumnPtr& uuids) { return swapUuidBytes(*uuids); }};
        if (!flag("uuid_as_fixed_byte_array")) {
            node.metadata = encodeMetadata({"ARROW:extension:name", "arrow.uuid", "ARROW:extension:metadata", ""});
        }
        return node;
    }

    Node values(const DataType& type) {
        const char* text = flag("string_as_string") ? "u" : "z";
        switch (type.id()) {
            case TypeId::Nothing: return {.format = "n"};
            case TypeId::Bool: return {.format = "b"};
            case TypeId::Date32: return {.format = "tdD"};
            case TypeId::String: return {.format = text};
            case TypeId::Decimal: return decimal(type);
            case TypeId::DateTime64: return timestamp(type.plain());
            case TypeId::UUID: return uuid();
            case TypeId::Tuple: return tuple(type.children(), type.elementNames());
            case TypeId::Array:
            case TypeId::Map: return list(type);
            case TypeId::Date:
                if (flag("date_as_uint16")) break;
                return {.format = "tdD", .convert = widened<UInt16, Int32>};
            case TypeId::FixedString:
                if (flag("fixed_string_as_fixed_byte_array")) break;
                return {.format = text, .convert = flatStrings};
            case TypeId::Interval:
                if (type.intervalUnit() > IntervalUnit::Second) break;
                return {.format = fmt::format("tD{}", "nums"[static_cast<size_t>(type.intervalUnit())])};
            case TypeId::AggregateFunction:
                if (!flag("unsupported_types_as_binary"))
                    fail(ErrorCode::UNKNOWN_TYPE, "Arrow has no type for {}", type);
                return {.format = "z"};
            default: break;
        }
        if (type.physical() == Physical::Bytes || type.width() == 16) {
            return {.format = fmt::format("w:{}", type.width())};
        }
        // In the order of Physical.
        return {.format = {"CSIL?csil?fg"[static_cast<size_t>(type.physical())]}};
    }

    const Settings& settings_;
    bool hasDictionaries_ = false;
};

/// What an exported struct points into. The children are released with it, unless they have been moved away.
template <class Struct>
struct Storage {
    Struct& addChild() { return *children.emplace_back(&owned.emplace_back()); }

    static void handOver(std::unique_ptr<Storage> storage, Struct& out) {
        out.n_children = std::ssize(storage->children);
        out.children = storage->children.data();
        out.dictionary = storage->dictionary.release != nullptr ? &storage->dictionary : nullptr;
        out.private_data = storage.release();
        out.release = [](Struct* released) {
            const std::unique_ptr<Storage> freed(static_cast<Storage*>(released->private_data));
            released->release = nullptr;
        };
    }

    std::array<std::string, 3> texts;
    std::vector<Buffer> buffers;
    std::vector<const void*> addresses;
    std::deque<ArrowHandle<Struct>> owned;
    std::vector<Struct*> children;
    ArrowHandle<Struct> dictionary;
};

void exportField(const Node& node, ArrowSchema& out) {
    auto storage = std::make_unique<Storage<ArrowSchema>>();
    storage->texts = {node.format, node.name, node.metadata};
    for (const Node& child : node.children) exportField(child, storage->addChild());
    if (node.dictionary) exportField(*node.dictionary, storage->dictionary);
    out = {.format = storage->texts[0].c_str(),
           .name = storage->texts[1].c_str(),
           .metadata = node.metadata.empty() ? nullptr : storage->texts[2].data(),
           .flags = node.nullable ? ARROW_FLAG_NULLABLE : 0};
    Storage<ArrowSchema>::handOver(std::move(storage), out);
}

Buffer narrowOffsets(std::span<const UInt64> offsets) {
    const UInt64 first = offsets.front();
    if (offsets.back() - first > std::numeric_limits<Int32>::max()) {
        fail(ErrorCode::TOO_LARGE_ARRAY_SIZE, "A column of an Arrow batch cannot hold 2 GiB: lower max_block_size");
    }
    PodVector<UInt32> narrow(offsets.size());
    std::ranges::transform(offsets, narrow.begin(), [first](UInt64 offset) { return offset - first; });
    return narrow;
}

void exportColumn(const Node& node, ColumnPtr column, ArrowArray& out) {
    auto storage = std::make_unique<Storage<ArrowArray>>();
    std::vector<Buffer>& buffers = storage->buffers;
    const size_t rows = column->size();
    column = flatten(column);
    const size_t nulls = column->isNullable() ? countSet(column->nulls()) : 0;
    buffers.push_back(nulls != 0 ? packBits(column->nulls(), true) : Buffer());
    if (column->isNullable()) column = column->inner();
    if (node.keys) {
        column = Column::fixed(PodVector<UInt32>(node.keys->insert({column}, rows)));
        exportColumn(*node.dictionary, node.keys->allKeys().front(), storage->dictionary);
    }
    if (node.convert && rows != 0) column = flatten(node.convert(column));

    switch (node.format.front()) {
        case 'n': buffers.clear(); break;
        case 'b': buffers.push_back(packBits(column->values<UInt8>(), false)); break;
        case 'u':
        case 'z': {
            if (rows == 0) column = flatten(defaultColumn(TypeId::String, 0));
            const std::span<const UInt64> offsets = column->offsets();
            buffers.push_back(narrowOffsets(offsets));
            buffers.push_back(column->dataBuffer().slice(offsets.front(), offsets.back() - offsets.front()));
            break;
        }
        case '+':
            if (node.format != "+s") buffers.push_back(narrowOffsets(column->offsets()));
            for (size_t i = 0; i < node.children.size(); ++i) {
                exportColumn(node.children[i], column->children()[i], storage->addChild());
            }
            break;
        default: buffers.push_back(column->dataBuffer());
    }

    for (const Buffer& buffer : buffers) storage->addresses.push_back(buffer.data());
    if (nulls == 0 && !buffers.empty()) storage->addresses.front() = nullptr;
    out = {.length = static_cast<Int64>(rows),
           .null_count = static_cast<Int64>(buffers.empty() ? rows : nulls),
           .n_buffers = std::ssize(buffers),
           .buffers = storage->addresses.data()};
    Storage<ArrowArray>::handOver(std::move(storage), out);
}

}  // namespace

ArrowExporter::ArrowExporter(const Header& header, const Settings& settings)
    : root_(std::make_unique<Node>(Node{.format = "+s"})) {
    Mapper mapper(settings);
    for (const Field& field : header) root_->children.push_back(mapper.field(field.name, field.type));
    hasDictionaries_ = mapper.hasDictionaries();
}

ArrowExporter::~ArrowExporter() = default;

void ArrowExporter::exportSchema(ArrowSchema& out) const { exportField(*root_, out); }

void ArrowExporter::exportBatch(const Chunk& chunk, ArrowArray& out) const {
    exportColumn(*root_, Column::tuple(chunk.columns(), chunk.rows()), out);
}

}  // namespace millrace
