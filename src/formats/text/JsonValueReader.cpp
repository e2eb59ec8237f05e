#include "formats/text/JsonValueReader.h"

#include "base/Error.h"
#include "base/JsonText.h"
#include "base/Quoting.h"
#include "formats/UnknownColumns.h"
#include "formats/text/FieldRules.h"

namespace millrace {
namespace {

/// A bare number is an Enum's value, even if another element has it for a name.
std::string_view enumName(const DataType& type, std::string_view json) {
    for (const auto& [name, value] : type.enumValues()) {
        if (json == fmt::format_int(value).c_str()) return name;
    }
    return json;
}

}  // namespace

JsonValueReader::JsonValueReader(const DataType& type, const TextOptions& options, bool refusesUnknown)
    : type_(type.bare()),
      text_(type_, TextStyle::Raw, options),
      exact_(options.exact),
      refusesUnknown_(refusesUnknown) {
    if (!exact_ && (type_.isAnyDate() || type_.is(TypeId::DateTime))) {
        count_.emplace(DataType::integer(type_.is(TypeId::Date32), type_.width()), TextStyle::Raw);
    }
    if (type_.is(TypeId::AggregateFunction)) return;
    for (const DataType& child : type_.children()) children_.emplace_back(child, options, refusesUnknown);
}

bool JsonValueReader::isNull(std::string_view json) const {
    return json == "null" || (json == "\"\"" && !type_.isText() && !type_.isEnum());
}

void JsonValueReader::read(std::string_view json, ColumnBuilder& out, PodVector<char>& scratch) const {
    if (json.empty() || isNull(json)) {
        out.appendDefaults();
    } else if (json.front() == '"') {
        readScalar(jsonStringText(json, scratch), out.pushNotNull());
    } else if (count_ && json.find_first_not_of("-0123456789") == std::string_view::npos) {
        count_->read(json, out.pushNotNull());
    } else if (children_.empty()) {
        const bool boolAsNumber =
            (json == "true" || json == "false") && type_.isNumber() && !type_.is(TypeId::Bool) && !exact_;
        if (boolAsNumber) json = json == "true" ? "1" : "0";
        readScalar(type_.isEnum() ? enumName(type_, json) : json, out.pushNotNull());
    } else if (type_.isTuple()) {
        readTuple(json, out.pushNotNull(), scratch);
    } else if (type_.isMap() && json.front() == '{') {
        readMap(json, out, scratch);
    } else {
        JsonCursor cursor(json);
        cursor.forEach('[', [&] { children_[0].read(cursor.value(), out.child(), scratch); });
        out.endArray();
    }
}

void JsonValueReader::readScalar(std::string_view text, ColumnBuilder& out) const {
    if (type_.isString()) {
        out.pushString(text);
    } else if (!text_.tryRead(text, out)) {
        if (exact_) failBeyondSample(text, type_);
        text_.refuse(text);
    }
}

void JsonValueReader::readMap(std::string_view json, ColumnBuilder& out, PodVector<char>& scratch) const {
    const std::vector<JsonValueReader>& pair = children_[0].children_;
    ColumnBuilder& entries = out.child();
    JsonCursor cursor(json);
    cursor.forEach('{', [&] {
        pair[0].read(cursor.value(), entries.child(0), scratch);
        cursor.expect(':');
        pair[1].read(cursor.value(), entries.child(1), scratch);
        entries.endTuple();
    });
    out.endArray();
}

void JsonValueReader::readTuple(std::string_view json, ColumnBuilder& out, PodVector<char>& scratch) const {
    const std::vector<std::string>& names = type_.elementNames();
    std::vector<std::string_view> elements;
    elements.reserve(children_.size());
    JsonCursor cursor(json);
    if (json.front() == '{' && !names.empty()) {
        elements.resize(names.size());
        size_t likely = 0;
        cursor.forEach('{', [&] {
            const std::string_view name = cursor.key(scratch);
            const size_t index = likely < names.size() && names[likely] == name
                                     ? likely
                                     : std::ranges::find(names, name) - names.begin();
            likely = index + 1;
            const std::string_view value = cursor.value();
            if (index < elements.size()) {
                elements[index] = value;
            } else if (refusesUnknown_) {
                failUnknown("The member " + quote(name));
            }
        });
    } else {
        cursor.forEach('[', [&] {
            if (elements.size() == children_.size()) text_.refuse(json);
            elements.push_back(cursor.value());
        });
        if (elements.size() != children_.size()) text_.refuse(json);
    }
    for (size_t i = 0; i < elements.size(); ++i) children_[i].read(elements[i], out.child(i), scratch);
    out.endTuple();
}

}  // namespace millrace
