#include "storage/file/FileSet.h"

#include <mutex>

#include "base/NameIndex.h"
#include "storage/TableSchema.h"
#include "types/CommonType.h"

namespace millrace {

struct FileSet::Peeked {
    std::mutex mutex;
    std::map<size_t, ByteSourcePtr> sources;
};

namespace {

DataType withNullability(const DataType& type, bool nullable) {
    if (type.isArray()) return DataType::array(withNullability(type.element(), nullable));
    if (type.isMap()) return DataType::map(type.mapKey(), withNullability(type.mapValue(), nullable));
    if (!type.isTuple()) return type.nullable(nullable);
    DataTypes elements;
    for (const DataType& element : type.children()) elements.push_back(withNullability(element, nullable));
    return DataType::tuple(std::move(elements), type.elementNames());
}

void applyInferenceSettings(Header& header, const Settings& settings) {
    const std::string nullable = settings.text("schema_inference_make_columns_nullable");
    const std::string hinted = settings.text("schema_inference_hints");
    const Header hints = hinted.empty() ? Header() : resolveStructure(hinted);
    const NameIndex hinting(hints);
    for (Field& field : header) {
        if (nullable == "0" || nullable == "1") field.type = withNullability(field.type, nullable == "1");
        if (const std::optional<size_t> hint = hinting.find(field.name)) field.type = hints[*hint].type;
    }
}

void unite(Header& united, const Header& added, std::string_view source) {
    // The index refers to the names, which therefore must not move.
    united.reserve(united.size() + added.size());
    const NameIndex positions(united);
    for (const Field& field : added) {
        const std::optional<size_t> known = positions.find(field.name);
        if (!known) {
            united.push_back(field);
            continue;
        }
        DataType& type = united[*known].type;
        const std::optional<DataType> common = tryCommonType(type, field.type);
        if (!common) {
            fail(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE,
                 "Column {} is {} in {}, and {} before that: give its type in schema_inference_hints", field.name,
                 field.type, source, type);
        }
        type = *common;
    }
}

}  // namespace

bool FileSet::isColumnar() const {
    return format != nullptr && (format->name == "Parquet" || format->name == "ORC" || format->name == "Arrow");
}

ByteSourcePtr FileSet::open(size_t index) {
    if (peeked) {
        const std::scoped_lock lock(peeked->mutex);
        if (auto kept = peeked->sources.extract(index)) return std::move(kept.mapped());
    }
    StoredObject& object = objects[index];
    const std::string_view skipSetting = store->traits.skipEmptySetting;
    // Spark and Hadoop leave this mark beside their files.
    const bool skipsEmpty = object.name.ends_with("/_SUCCESS") || (!skipSetting.empty() && settings.flag(skipSetting));
    if (skipsEmpty && object.size == 0U) return nullptr;
    const Compression named = chooseCompression(compression, store->pathOf(object.name));
    const bool isRandom = named == Compression::None && isColumnar();
    const ByteSourcePtr source =
        store->open(object, isRandom ? ObjectStore::Access::Random : ObjectStore::Access::Sequential);
    if (!source || (skipsEmpty && object.size == 0U)) return nullptr;
    // Web servers call the gzip of a .gz file its Content-Encoding.
    return decompressed(object.encoding == named ? source : decompressed(source, object.encoding), named);
}

void FileSet::putBack(size_t index, ByteSourcePtr source) {
    if (!peeked) peeked = std::make_shared<Peeked>();
    const std::scoped_lock lock(peeked->mutex);
    peeked->sources[index] = std::move(source);
}

std::unique_ptr<FormatReader> FileSet::read(ByteSourcePtr source, std::vector<size_t> wanted) const {
    std::vector<bool> isWanted(schema.size());
    for (const size_t column : wanted) isWanted[column] = true;
    // A query for all that was inferred means all that there is.
    bool wantsAll = inferred;
    for (size_t column = 0; wantsAll && column < schema.size(); ++column)
        wantsAll = isWanted[column] || findColumnNamed(pathColumns, schema[column].name);
    Settings reading = settings;
    if (wantsAll && !settings.isChanged("input_format_skip_unknown_fields"))
        reading.set("input_format_skip_unknown_fields", "0");
    if (settings.isChanged("input_format_allow_errors_num") || settings.isChanged("input_format_allow_errors_ratio")) {
        // Which rows are bad must not depend on the columns that a query reads.
        for (size_t column = 0; column < schema.size(); ++column) {
            if (!isWanted[column]) wanted.push_back(column);
        }
    }
    return inputFormat(format->name)
        .read({.source = std::move(source), .schema = schema, .wanted = std::move(wanted), .inferred = inferred},
              reading);
}

void FileSet::detectFormat(std::string_view name) {
    for (size_t index = 0; index < objects.size() && format == nullptr; ++index) {
        format = formatOfPath(store->pathOf(objects[index].name));
    }
    for (size_t index = 0; index < objects.size() && format == nullptr; ++index) {
        const ByteSourcePtr source = open(index);
        if (!source) continue;
        if (!source->peek(1).empty() || index + 1 == objects.size()) format = &millrace::detectFormat(*source);
        putBack(index, source);
    }
    if (format == nullptr) fail(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE, "No file matches {}", name);
}

Header FileSet::infer(std::string_view name) {
    const FormatDefinition& input = inputFormat(format->name);
    if (!input.inferSchema) {
        fail(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE,
             "Cannot infer the columns of {}, which does not describe itself: give the structure", name);
    }
    const bool unites = settings.text("schema_inference_mode") == "union";
    Header header;
    for (size_t index = 0; index < objects.size() && (unites || header.empty()); ++index) {
        if (objects[index].size == 0U && objects.size() > 1) continue;
        const ByteSourcePtr source = open(index);
        if (!source) continue;
        Header found = input.inferSchema(source, settings);
        applyInferenceSettings(found, settings);
        const bool isFirst = header.empty();
        if (isFirst) {
            header = std::move(found);
        } else {
            unite(header, found, source->name());
        }
        // What was peeked at in a pipe cannot be read from it again, and what came over a network need not be.
        if (store->traits.isRemote ? isFirst : !source->expectedSize() || !store->traits.isRepeatable)
            putBack(index, source);
    }
    if (objects.empty()) fail(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE, "No file matches {}", name);
    if (header.empty()) {
        fail(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE,
             "Cannot infer the columns of {}, which has no data: give the structure", name);
    }
    return header;
}

}  // namespace millrace
