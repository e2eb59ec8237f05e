#include "storage/file/PartitionPaths.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "columns/text/ValueReader.h"
#include "columns/text/ValueWriter.h"

namespace millrace {
namespace {

constexpr std::string_view kNullValue = "__HIVE_DEFAULT_PARTITION__";

/// The keys and the escaped values, outermost first.
std::vector<std::pair<std::string, std::string_view>> foldersOf(std::string_view name) {
    // A URL's parameters are not folders.
    if (name.contains("://")) name = name.substr(0, name.find('?'));
    std::vector<std::string_view> folders = absl::StrSplit(name, '/');
    folders.pop_back();
    std::vector<std::pair<std::string, std::string_view>> pairs;
    for (const std::string_view folder : folders) {
        const size_t equals = folder.find('=');
        if (equals == 0 || equals == std::string_view::npos || (name.contains("://") && folder.contains('@'))) continue;
        pairs.emplace_back(percentDecoded(folder.substr(0, equals)), folder.substr(equals + 1));
    }
    return pairs;
}

/// Nothing for a NULL, or if there is no such folder.
std::optional<std::string> textOf(std::string_view name, std::string_view key) {
    std::optional<std::string> text;
    for (const auto& [known, value] : foldersOf(name)) {
        if (known == key) text = value == kNullValue ? std::nullopt : std::optional(percentDecoded(value));
    }
    return text;
}

bool keepsSpelling(const DataType& type, const std::set<std::string>& texts) {
    const ValueReader reader(type, TextStyle::Raw);
    const ValueWriter writer(type, TextStyle::Raw);
    return std::ranges::all_of(texts, [&](const std::string& text) {
        ColumnBuilder value(type);
        return reader.tryRead(text, value) && writer.writeAll(*value.finish())->bytesAt(0) == text;
    });
}

DataType typeOfTexts(const std::set<std::string>& texts) {
    for (const TypeId candidate : {TypeId::Int64, TypeId::UInt64, TypeId::Float64, TypeId::Date}) {
        if (!texts.empty() && keepsSpelling(candidate, texts)) return candidate;
    }
    return DataType(TypeId::String).lowCardinality();
}

}  // namespace

std::string percentEncoded(std::string_view text, bool (*keeps)(char)) {
    std::string encoded;
    for (const char byte : text)
        encoded += keeps(byte) ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<UInt8>(byte));
    return encoded;
}

std::string percentDecoded(std::string_view text) {
    std::string decoded;
    for (const char* at = text.begin(); at != text.end(); ++at) {
        UInt8 byte = 0;
        const bool isEscape =
            *at == '%' && text.end() - at > 2 && std::from_chars(at + 1, at + 3, byte, 16).ptr == at + 3;
        decoded += isEscape ? static_cast<char>(byte) : *at;
        if (isEscape) at += 2;
    }
    return decoded;
}

std::string escapePartitionValue(std::optional<std::string_view> text) {
    if (!text) return std::string(kNullValue);
    const auto keeps = [](char byte) {
        return !absl::ascii_iscntrl(byte) && !std::string_view("/\\%*?{}").contains(byte);
    };
    const bool escapesFirst = text->starts_with('.') || text == kNullValue;
    return percentEncoded(text->substr(0, escapesFirst ? 1 : 0), [](char /*byte*/) { return false; }) +
           percentEncoded(text->substr(escapesFirst ? 1 : 0), keeps);
}

Header inferPathColumns(std::span<const StoredObject> objects) {
    Header columns;
    for (const StoredObject& object : objects) {
        for (const auto& [key, value] : foldersOf(object.name)) {
            if (!findColumnNamed(columns, key)) columns.push_back({.name = key, .type = TypeId::String});
        }
    }
    for (Field& column : columns) {
        std::set<std::string> texts;
        bool hasNull = false;
        for (const StoredObject& object : objects) {
            std::optional<std::string> text = textOf(object.name, column.name);
            hasNull = hasNull || !text;
            if (text) texts.insert(std::move(*text));
        }
        column.type = typeOfTexts(texts).nullable(hasNull);
    }
    return columns;
}

Value pathValue(const StoredObject& object, const Field& column, const ObjectStore& store) {
    const std::optional<std::string> text = textOf(object.name, column.name);
    if (!text) return defaultValue(column.type);
    ColumnBuilder value(column.type);
    try {
        ValueReader(column.type, TextStyle::Raw).read(*text, value);
    } catch (Error& error) {
        error.addContext(fmt::format("in column {}, which a folder of {} gives unless use_hive_partitioning = 0",
                                     column.name, store.pathOf(object.name)));
        throw;
    }
    return valueAt(*value.finish(), 0, column.type);
}

}  // namespace millrace
