#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "base/Quoting.h"
#include "base/Re2.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/json/Document.h"
#include "types/TypeNames.h"

namespace millrace::json {
namespace {

using View = std::string_view;
using simdjson::dom::array;
using simdjson::dom::object;

/// An element, and its key if it is a member.
struct Found {
    Element element;
    View key;
};

size_t lengthOf(Element element) {
    // The size that the parser stores is cut off at 2^24.
    const auto count = [](auto items) { return static_cast<size_t>(std::distance(items.begin(), items.end())); };
    if (element.is_array()) return count(array(element));
    return element.is_object() ? count(object(element)) : 0;
}

std::optional<Found> member(Element element, View name, bool anyCase) {
    if (!element.is_object()) return std::nullopt;
    for (const auto [key, value] : object(element)) {
        if (anyCase ? absl::EqualsIgnoreCase(key, name) : key == name) return Found{.element = value, .key = key};
    }
    return std::nullopt;
}

/// From 1, or from -1 at the end.
std::optional<Found> item(Element element, Int64 position) {
    size_t before = position > 0 ? position - 1 : lengthOf(element) + position;
    if (element.is_array()) {
        for (const Element value : array(element)) {
            if (before-- == 0) return Found{.element = value};
        }
    } else if (element.is_object()) {
        for (const auto [key, value] : object(element)) {
            if (before-- == 0) return Found{.element = value, .key = key};
        }
    }
    return std::nullopt;
}

/// Appends one row, or returns false to give the default.
using Answer = std::function<bool(const Found&, ColumnBuilder&)>;

/// The arguments after the first and before `pathEnd` are keys and positions.
ExprPtr bindPath(Call& call, size_t pathEnd, const DataType& result, Answer answer) {
    call.require(0, call.type(0).isText(), "a string");
    std::vector<UInt8> isKey(pathEnd);
    for (size_t i = 1; i < pathEnd; ++i) {
        isKey[i] = call.type(i).isText() ? 1 : 0;
        call.require(i, call.type(i).isText() || call.type(i).isInteger(), "a key or a position");
        if (isKey[i] == 0) call.cast(i, TypeId::Int64);
    }
    const Int64 query = call.context().startTime;
    const bool anyCase = call.name().ends_with("CaseInsensitive");
    return call.returns(result, [=, answer = std::move(answer)](const KernelInput& input) {
        Documents documents(input.columns[0], query);
        ColumnBuilder out(result);
        out.reserve(input.rows);
        for (size_t row = 0; row < input.rows; ++row) {
            std::optional<Found> found;
            if (const std::optional<Element> root = documents.at(row)) found = {.element = *root};
            for (size_t i = 1; i < pathEnd && found; ++i) {
                const Column::Cell step = input[i].cell(row);
                found = isKey[i] != 0 ? member(found->element, step.column.bytesAt(step.row), anyCase)
                                      : item(found->element, step.column.values<Int64>()[step.row]);
            }
            if (!found || !answer(*found, out)) out.appendDefaults();
        }
        return out.finish();
    });
}

Binding answering(const DataType& result, const Answer& answer) {
    return [=](Call& call) { return bindPath(call, call.size(), result, answer); };
}

template <class T>
bool give(ColumnBuilder& out, T value) {
    out.pushNotNull().push(value);
    return true;
}

bool giveRaw(Element element, ColumnBuilder& out) {
    writeRaw(element, out.bytes());
    out.endString();
    return true;
}

ExprPtr bindExtract(Call& call, size_t pathEnd, const DataType& type) {
    const Extractor extractor(type, TextOptions::fromSettings(call.settings()));
    return bindPath(call, pathEnd, type, [extractor](const Found& found, ColumnBuilder& out) {
        return extractor.tryAppend(found.element, out);
    });
}

Binding extracting(TypeId type) {
    return [type](Call& call) { return bindExtract(call, call.size(), type); };
}

DataType lastAsType(const Call& call) { return parseType(call.constantString(call.size() - 1)); }

/// An array with an element for each member whose value `give` appends.
Answer members(auto give) {
    return [give = std::move(give)](const Found& found, ColumnBuilder& out) {
        if (!found.element.is_object()) return false;
        for (const auto [key, value] : object(found.element)) {
            if (!give(value, out.child().child(1))) continue;
            out.child().child(0).pushString(key);
            out.child().endTuple();
        }
        out.endArray();
        return true;
    };
}

DataType pairsOf(const DataType& value) { return DataType::array(DataType::tuple({TypeId::String, value})); }

ExprPtr bindKeysAndValues(Call& call) {
    const DataType type = lastAsType(call);
    const Extractor extractor(type, TextOptions::fromSettings(call.settings()));
    return bindPath(call, call.size() - 1, pairsOf(type), members([extractor](Element value, ColumnBuilder& out) {
                        return extractor.tryAppend(value, out);
                    }));
}

bool giveKeys(const Found& found, ColumnBuilder& out) {
    if (!found.element.is_object()) return false;
    for (const auto pair : object(found.element)) out.child().pushString(pair.key);
    out.endArray();
    return true;
}

bool giveRawItems(const Found& found, ColumnBuilder& out) {
    if (!found.element.is_array()) return false;
    for (const Element value : array(found.element)) giveRaw(value, out.child());
    out.endArray();
    return true;
}

bool giveTruth(const Found& found, ColumnBuilder& out) {
    const Element element = found.element;
    if (element.is_int64() || element.is_uint64()) return give(out, Float64{element} != 0);
    return element.is_bool() && give(out, bool{element});
}

ExprPtr bindKind(Call& call) {
    const EnumValues kinds{{"Null", 0},     {"String", '"'}, {"Array", '['},  {"Bool", 'b'},
                           {"Double", 'd'}, {"Int64", 'i'},  {"UInt64", 'u'}, {"Object", '{'}};
    return bindPath(call, call.size(), DataType::enumeration(TypeId::Enum8, kinds),
                    [](const Found& found, ColumnBuilder& out) {
                        switch (const Kind kind = found.element.type()) {
                            case Kind::NULL_VALUE: return false;
                            case Kind::BOOL: return give(out, 'b');
                            case Kind::INT64: return give(out, 'i');
                            default: return give(out, static_cast<char>(kind));
                        }
                    });
}

/// One step of a JSONPath: a member, or else ranges of an array's positions.
struct Step {
    std::string name;
    std::vector<std::pair<size_t, size_t>> ranges;
};

std::vector<Step> parseJsonPath(View path) {
    static const Re2 kMember(R"re(\.([\w\x{80}-\x{10FFFF}]+)|\."([^"]*)"|\.?\[\s*(?:"([^"]*)"|'([^']*)')\s*\])re");
    static const Re2 kRange(R"([\[,]\s*(\d+)(?:\s+to\s+(\d+))?\s*)");
    static const Re2 kAll(R"(\[\s*\*\s*\])");
    std::vector<Step> steps;
    View rest = path;
    bool valid = absl::ConsumePrefix(&rest, "$");
    while (valid && !rest.empty()) {
        Step& step = steps.emplace_back();
        std::array<View, 4> names;
        if (kMember.consume(rest, names[0], names[1], names[2], names[3])) {
            step.name = fmt::to_string(fmt::join(names, ""));
        } else if (kAll.consume(rest)) {
            step.ranges = {{0, ~size_t{0}}};
        } else {
            size_t first = 0;
            std::optional<size_t> end;
            while (kRange.consume(rest, first, end)) step.ranges.emplace_back(first, end.value_or(first + 1));
            valid = !step.ranges.empty() && absl::ConsumePrefix(&rest, "]");
        }
    }
    if (!valid) fail(ErrorCode::BAD_ARGUMENTS, "Cannot parse the JSONPath {} at {}", quote(path), quote(rest));
    return steps;
}

void collectMatches(Element element, std::span<const Step> steps, PodVector<Element>& matches) {
    if (steps.empty()) {
        matches.push_back(element);
    } else if (steps[0].ranges.empty()) {
        if (const auto found = member(element, steps[0].name, false)) {
            collectMatches(found->element, steps.subspan(1), matches);
        }
    } else if (element.is_array()) {
        for (const auto& [first, end] : steps[0].ranges) {
            size_t index = 0;
            for (const Element value : array(element)) {
                if (index >= first && index < end) collectMatches(value, steps.subspan(1), matches);
                ++index;
            }
        }
    }
}

/// `answer` is given the elements that the path matches, if there are any.
Binding querying(TypeId result, bool (*answer)(std::span<const Element>, ColumnBuilder&)) {
    return [=](Call& call) {
        return bindPath(call, 1, result,
                        [answer, steps = parseJsonPath(call.constantString(1))](const Found& root, ColumnBuilder& out) {
                            PodVector<Element> matches;
                            collectMatches(root.element, steps, matches);
                            return !matches.empty() && answer(matches, out);
                        });
    };
}

bool giveFirstScalar(std::span<const Element> matches, ColumnBuilder& out) {
    for (const Element match : matches) {
        if (match.is_array() || match.is_object()) continue;
        if (!match.is_string()) return giveRaw(match, out);
        out.pushString(View(match));
        return true;
    }
    return false;
}

bool giveAll(std::span<const Element> matches, ColumnBuilder& out) {
    for (const Element& match : matches) {
        out.bytes().append(View(&match == matches.data() ? "[" : ", "));
        writeRaw(match, out.bytes());
    }
    out.pushString("]");
    return true;
}

void defineExtraction(FunctionRegistry& registry) {
    const auto add = [&](View name, View summary, View arguments, View result, const Binding& bind) {
        const bool typed = arguments.contains("Int8");
        const auto define = [&](const std::string& fullName, View sentence, char key) {
            const std::string example =
                fmt::format("{}('{{\"a\":{{\"b\":[1],\"c\":2}}}}', '{}', {}) => {}", fullName, key, arguments, result);
            registry.add({registry.keep(fullName),
                          typed ? "json, step..., type" : "json, step...",
                          sentence,
                          registry.keep(absl::StrReplaceAll(example, {{", )", ")"}})),
                          {typed ? 2U : 1U, kAny},
                          bind});
        };
        define(std::string(name), summary, 'a');
        define(fmt::format("{}CaseInsensitive", name), registry.keep(fmt::format("{}, with keys in any case.", name)),
               'A');
    };
    const DataType strings = DataType::array(TypeId::String);
    add("JSONExtract", "The value that keys and positions lead to, as any type; or that type's default.",
        "'b', 'Array(Int8)'", "[1]", [](Call& call) { return bindExtract(call, call.size() - 1, lastAsType(call)); });
    add("JSONExtractInt", "A value as an Int64, or 0.", "'c'", "2", extracting(TypeId::Int64));
    add("JSONExtractUInt", "A value as a UInt64, or 0.", "'b', -1", "1", extracting(TypeId::UInt64));
    add("JSONExtractFloat", "A value as a Float64, or 0.", "'c'", "2", extracting(TypeId::Float64));
    add("JSONExtractString", "A string's contents, or another value's JSON.", "'c'", "2", extracting(TypeId::String));
    add("JSONExtractBool", "Whether a value is true.", "'b'", "0", answering(TypeId::UInt8, giveTruth));
    add("JSONExtractRaw", "A value as JSON.", "'b'", "[1]",
        answering(TypeId::String, [](const Found& found, ColumnBuilder& out) { return giveRaw(found.element, out); }));
    add("JSONExtractArrayRaw", "Each item of an array as JSON.", "'b'", "['1']", answering(strings, giveRawItems));
    add("JSONExtractKeys", "The keys of an object.", "", "['b','c']", answering(strings, giveKeys));
    add("JSONExtractKeysAndValues", "The members of an object whose values convert to the type.", "'Int8'", "[('c',2)]",
        bindKeysAndValues);
    add("JSONExtractKeysAndValuesRaw", "The members of an object, with their values as JSON.", "",
        "[('b','[1]'),('c','2')]", answering(pairsOf(TypeId::String), members(giveRaw)));
}

void define(FunctionRegistry& registry) {
    defineExtraction(registry);
    const Binding exists =
        answering(TypeId::UInt8, [](const Found& /*found*/, ColumnBuilder& out) { return give(out, true); });
    const Answer length = [](const Found& found, ColumnBuilder& out) { return give(out, lengthOf(found.element)); };
    registry.add({"isValidJSON", "text", "Whether text is JSON.", "isValidJSON('[1,]') => 0", {1}, exists});
    registry.add({"JSONHas",
                  "json, step...",
                  "Whether the keys and positions lead to a value.",
                  "JSONHas('[1]', 2) => 0",
                  {1, kAny},
                  exists});
    registry.add({"JSONLength",
                  "json, step...",
                  "The items of an array or the members of an object.",
                  "JSONLength('[[1,2]]', 1) => 2",
                  {1, kAny},
                  answering(TypeId::UInt64, length)});
    registry.add({"JSONArrayLength JSON_ARRAY_LENGTH*",
                  "json",
                  "The items of an array, or NULL for anything else.",
                  "JSONArrayLength('[1,2]') => 2",
                  {1},
                  answering(DataType(TypeId::UInt64).nullable(), [length](const Found& found, ColumnBuilder& out) {
                      return found.element.is_array() && length(found, out);
                  })});
    registry.add(
        {"JSONType", "json, step...", "The kind of a value.", "JSONType('[1.5]', 1) => Double", {1, kAny}, bindKind});
    registry.add({"JSONKey",
                  "json, step...",
                  "The key of a member.",
                  "JSONKey('{\"a\":1}', 1) => a",
                  {1, kAny},
                  answering(TypeId::String, [](const Found& found, ColumnBuilder& out) {
                      out.pushString(found.key);
                      return true;
                  })});
    registry.add({"JSON_EXISTS",
                  "json, path",
                  "Whether a JSONPath matches anything.",
                  "JSON_EXISTS('{\"a\":1}', '$.a') => 1",
                  {2},
                  querying(TypeId::UInt8,
                           [](std::span<const Element> /*matches*/, ColumnBuilder& out) { return give(out, true); })});
    registry.add({"JSON_VALUE",
                  "json, path",
                  "The first scalar that a JSONPath matches, as text.",
                  "JSON_VALUE('{\"a\":[\"b\"]}', '$.a[0]') => b",
                  {2},
                  querying(TypeId::String, giveFirstScalar)});
    registry.add({"JSON_QUERY",
                  "json, path",
                  "All that a JSONPath matches, as a JSON array.",
                  "JSON_QUERY('{\"a\":[1,2]}', '$.a[*]') => [1, 2]",
                  {2},
                  querying(TypeId::String, giveAll)});
}

const FunctionFamily kFamily("JSON", define);

}  // namespace
}  // namespace millrace::json
