// Data written with no schema can only be read by a program that generates the same one, so these number their fields
// exactly as ClickHouse does.

#include <absl/strings/ascii.h>

#include "base/Quoting.h"
#include "expression/FunctionRegistry.h"
#include "formats/binary/SchemaText.h"
#include "functions/scalar/hash/Algorithms.h"
#include "sql/Parser.h"
#include "types/Dispatch.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

bool isPrime(size_t number) {
    for (size_t factor = 2; factor * factor <= number; ++factor) {
        if (number % factor == 0) return false;
    }
    return true;
}

/// The order in which libc++'s unordered_map lists names that were added in turn, which is the order that ClickHouse
/// gives its groups of columns. A name goes before the others of its bucket, or else before all.
std::vector<std::string> inHashTableOrder(const std::vector<std::string>& names) {
    std::vector<std::pair<UInt64, std::string>> listed;
    size_t buckets = 0;
    const auto firstOfBucket = [&](UInt64 hash) {
        return std::ranges::find(listed, hash % buckets, [&](const auto& entry) { return entry.first % buckets; });
    };
    for (const std::string& name : names) {
        if (listed.size() == buckets) {
            buckets = std::max<size_t>((2 * buckets) + 1, 2);
            while (!isPrime(buckets)) ++buckets;
            for (const auto& entry : std::exchange(listed, {})) {
                const bool followsItsBucket = !listed.empty() && listed.back().first % buckets == entry.first % buckets;
                listed.insert(followsItsBucket ? listed.end() : firstOfBucket(entry.first), entry);
            }
        }
        const UInt64 hash = cityHash64(name);
        const auto first = firstOfBucket(hash);
        listed.emplace(first != listed.end() ? first : listed.begin(), hash, name);
    }
    std::vector<std::string> ordered;
    for (auto& [hash, name] : listed) ordered.push_back(std::move(name));
    return ordered;
}

/// Makes a Tuple `a` of the fields `a.x` and `a.y`, and puts it after the plain fields.
Header grouped(const Header& fields, std::string_view separators) {
    Header plain;
    std::vector<std::string> prefixes;
    std::map<std::string, std::pair<DataTypes, std::vector<std::string>>> groups;
    for (const Field& field : fields) {
        const size_t split = field.name.find_first_of(separators);
        if (split == std::string::npos || split + 1 == field.name.size()) {
            plain.push_back(field);
            continue;
        }
        const std::string prefix = field.name.substr(0, split);
        if (!groups.contains(prefix)) prefixes.push_back(prefix);
        groups[prefix].first.push_back(field.type);
        groups[prefix].second.push_back(field.name.substr(split + 1));
    }
    for (const std::string& prefix : inHashTableOrder(prefixes))
        plain.push_back({.name = prefix, .type = DataType::tuple(groups[prefix].first, groups[prefix].second)});
    return plain;
}

Header elementsOf(const DataType& tuple) {
    Header elements;
    for (const DataType& type : tuple.children()) {
        const size_t index = elements.size();
        const auto& names = tuple.elementNames();
        elements.push_back({.name = names.empty() ? fmt::format("e{}", index + 1) : names[index], .type = type});
    }
    return elements;
}

/// What the two languages share.
class SchemaPrinter {
protected:
    explicit SchemaPrinter(std::string_view language) : language_(language) {}

    void line(std::string_view text) { text_ += fmt::format("{:{}}{}\n", "", depth_ * 4, text); }

    /// A definition in braces, whose name it returns.
    std::string block(std::string_view keyword, const std::string& name, const std::function<void()>& body) {
        std::string typeName = name.empty() ? name : identifier(name);
        if (!name.empty()) typeName[0] = absl::ascii_toupper(name[0]);
        line(name.empty() ? std::string(keyword) : fmt::format("{} {}", keyword, typeName));
        line("{");
        ++depth_;
        body();
        --depth_;
        line("}");
        return typeName;
    }

    std::string identifier(const std::string& name) const {
        const auto isWordLetter = [](char letter) { return absl::ascii_isalnum(letter) || letter == '_'; };
        if (name.empty() || absl::ascii_isdigit(name[0]) || !std::ranges::all_of(name, isWordLetter))
            fail(ErrorCode::BAD_ARGUMENTS, "A {} schema cannot have the name {}", language_, quote(name));
        return name;
    }

    /// In lower case up to the first letter that is so already.
    std::string fieldName(std::string name) const {
        identifier(name);
        std::transform(name.begin(), std::ranges::find_if(name, absl::ascii_islower), name.begin(),
                       absl::ascii_tolower);
        return name;
    }

    [[noreturn]] void refuse(const DataType& type, const std::string& name) const {
        fail(ErrorCode::BAD_ARGUMENTS, "A {} schema cannot have {}, the type of {}", language_, type, name);
    }

    std::string text() && { return std::move(text_); }

private:
    std::string_view language_;
    std::string text_;
    size_t depth_ = 0;
};

bool hasScalarForm(const DataType& type) {
    return !type.isNothing() && !type.is(TypeId::Interval) && type.id() <= TypeId::FixedString;
}

class ProtobufPrinter : SchemaPrinter {
public:
    ProtobufPrinter() : SchemaPrinter("Protobuf") {}

    std::string print(const Header& header, const std::string& name) && {
        line("syntax = \"proto3\";\n");
        message(name, header);
        return std::move(*this).text();
    }

private:
    std::string message(const std::string& name, const Header& fields) {
        return block("message", name, [&] {
            size_t number = 0;
            for (const Field& field : grouped(fields, ".")) {
                const std::string type = fieldType(field.type, field.name);
                line(fmt::format("{} {} = {};", type, fieldName(field.name), ++number));
            }
        });
    }

    std::string fieldType(const DataType& type, const std::string& name) {
        if (type.isArray()) return "repeated " + singleType(type.element(), name);
        if (!type.isMap()) return singleType(type, name);
        if (type.mapKey().isFloat() || type.mapKey().isEnum() || !hasScalarForm(type.mapKey())) refuse(type, name);
        const std::string key = scalarType(type.mapKey().is(TypeId::Bool) ? TypeId::UInt8 : type.mapKey());
        return fmt::format("map<{}, {}>", key == "bytes" ? "string" : key, singleType(type.mapValue(), name + "Value"));
    }

    /// One that is neither repeated nor a map.
    std::string singleType(const DataType& type, const std::string& name) {
        if (type.isArray() || type.isMap()) return message(name, {{.name = name, .type = type}});
        if (type.isTuple()) return message(name, elementsOf(type));
        if (!hasScalarForm(type)) refuse(type, name);
        if (!type.isEnum()) return scalarType(type);
        return block("enum", name, [&] {
            size_t number = 0;
            for (const auto& value : type.enumValues())
                line(fmt::format("{} = {};", identifier(value.first), number++));
        });
    }

    static std::string scalarType(const DataType& type) {
        if (type.is(TypeId::Bool)) return "bool";
        if (type.is(TypeId::DateTime64)) return "uint64";
        if (type.isFloat()) return type.is(TypeId::Float32) ? "float" : "double";
        if (type.isDecimal() || type.isText() || type.width() > sizeof(UInt64)) return "bytes";
        return fmt::format("{}int{}", isSignedInteger(type.physical()) ? "" : "u", type.width() == 8 ? 64 : 32);
    }
};

class CapnProtoPrinter : SchemaPrinter {
public:
    CapnProtoPrinter() : SchemaPrinter("CapnProto") {}

    std::string print(const Header& header, const std::string& name) && {
        // A file must have an id, on which no byte of the data depends.
        line("@0xd1c6a8f04b7e9325;\n");
        structure(name, header);
        return std::move(*this).text();
    }

private:
    void field(const std::string& name, size_t number, const std::string& type) {
        line(fmt::format("{} @{} : {};", fieldName(name), number, type));
    }

    /// The language allows no underscore in a name.
    std::string structure(const std::string& name, const Header& fields) {
        return block("struct", name, [&] {
            size_t number = 0;
            for (const Field& each : grouped(fields, "._")) field(each.name, number++, typeOf(each.type, each.name));
        });
    }

    std::string nullable(const DataType& type, const std::string& name) {
        return block("struct", name, [&] {
            const std::string value = typeOf(type.nullable(false), name);
            block("union", "", [&] {
                field("value", 0, value);
                field("null", 1, "Void");
            });
        });
    }

    std::string map(const DataType& type, const std::string& name) {
        return block("struct", name, [&] {
            structure("Entry", {{.name = "key", .type = type.mapKey()}, {.name = "value", .type = type.mapValue()}});
            field("entries", 0, "List(Entry)");
        });
    }

    std::string typeOf(const DataType& type, const std::string& name) {
        if (type.isNullable()) return nullable(type, name);
        if (type.isArray()) return fmt::format("List({})", typeOf(type.element(), name));
        if (type.isMap()) return map(type, name);
        if (type.isTuple()) return structure(name, elementsOf(type));
        if (!hasScalarForm(type)) refuse(type, name);
        if (type.isEnum()) {
            return block("enum", name, [&] {
                size_t number = 0;
                for (const auto& value : type.enumValues())
                    line(fmt::format("{} @{};", fieldName(value.first), number++));
            });
        }
        if (type.isText() || type.width() > sizeof(UInt64)) return "Data";
        if (type.isFloat() || type.is(TypeId::Bool)) return type.bare().name();
        return DataType::integer(isSignedInteger(type.physical()), type.width()).name();
    }
};

std::function<ExprPtr(Call&)> bindGeneration(SchemaLanguage language) {
    return [language](Call& call) {
        Header header;
        for (const ast::TypeName& column : parseStructure(call.constantString(0)))
            header.push_back({.name = column.elementName, .type = resolveType(column)});
        const std::string text = generateSchema(language, header, call.size() > 1 ? call.constantString(1) : "Message");
        return makeConstant(TypeId::String, text);
    };
}

void define(FunctionRegistry& registry) {
    registry.add({"structureToProtobufSchema",
                  "structure[, message]",
                  "Gives the schema that Protobuf has for these columns when no other is set.",
                  "structureToProtobufSchema('id UInt8') LIKE '%uint32 id = 1;%' => 1",
                  {1, 2},
                  bindGeneration(SchemaLanguage::Protobuf)});
    registry.add({"structureToCapnProtoSchema",
                  "structure[, message]",
                  "Gives the schema that CapnProto has for these columns when no other is set.",
                  "structureToCapnProtoSchema('id UInt8') LIKE '%id @0 : UInt8;%' => 1",
                  {1, 2},
                  bindGeneration(SchemaLanguage::CapnProto)});
}

const FunctionFamily kFamily("Schemas of formats", define);

}  // namespace

std::string generateSchema(SchemaLanguage language, const Header& header, std::string_view message) {
    return language == SchemaLanguage::Protobuf ? ProtobufPrinter().print(header, std::string(message))
                                                : CapnProtoPrinter().print(header, std::string(message));
}

}  // namespace millrace
