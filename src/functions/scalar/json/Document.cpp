#include "functions/scalar/json/Document.h"

#include <cmath>
#include <random>

#include "base/MemoryAccount.h"
#include "columns/text/Escaping.h"
#include "columns/text/ScalarText.h"

namespace millrace::json {
namespace {

TextOptions withOverflowingFloats(TextOptions options) {
    options.floatsOverflow = true;
    return options;
}

bool isWord(const DataType& type) { return type.isInteger() && type.width() <= sizeof(Int64); }

/// A Bool is read as a UInt8 is, so any whole number from 1 to 255 is true.
template <class Number>
Number narrowedIfBool(Number whole, const DataType& type) {
    return type.is(TypeId::Bool) && whole > 0 && whole <= UINT8_MAX ? 1 : whole;
}

/// The most that a parser takes for a byte of text: its index, its tape and its copy of the strings.
constexpr size_t kParserBytesPerByte = 14;

/// The rows of a small column, parsed at once.
struct Batch {
    void load(const ColumnPtr& column, Int64 ofQuery);
    bool parse(const Column& column);

    simdjson::dom::parser parser;
    std::weak_ptr<const Column> texts;
    Int64 query = 0;
    /// Empty if the rows must be parsed one by one, as when some row is not JSON.
    std::vector<std::optional<Element>> roots;
    size_t columnsToPassOver = 0;
};

void Batch::load(const ColumnPtr& column, Int64 ofQuery) {
    constexpr size_t kMaxBytes = 2 << 20;
    // A parse that fails is wasted, and where one chunk has a bad row the next ones tend to.
    constexpr size_t kPassedOverAfterFailure = 16;
    if (query != ofQuery) {
        columnsToPassOver = 0;
    } else if (texts.lock() == column) {
        return;
    }
    texts.reset();
    roots.clear();
    if (columnsToPassOver > 0) {
        --columnsToPassOver;
    } else if (column->isFlat() && column->byteSize() <= kMaxBytes && !parse(*column)) {
        roots.clear();
        columnsToPassOver = kPassedOverAfterFailure;
    }
    texts = column;
    query = ofQuery;
}

// Starting a parse costs as much as a small document does, so the rows become the members of one object. Their key is
// random: a row that is not one whole value cannot make up for the keys that it swallows or adds.
bool Batch::parse(const Column& column) {
    static const std::string kKey = fmt::format("{:x}", std::random_device()());
    // Text that is seldom JSON most likely shows it in its first row, which is cheap to try.
    const std::string_view first = column.size() == 0 ? "" : column.bytesAt(0);
    if (!first.empty() && parser.parse(first.data(), first.size(), false).error() != simdjson::SUCCESS) return false;
    const std::string before = fmt::format(",\n\"{}\":", kKey);
    PodVector<char> joined;
    joined.reserve(column.byteSize() + (column.size() * before.size()));
    for (size_t row = 0; row < column.size(); ++row) {
        if (column.bytesAt(row).empty()) continue;
        joined.append(before);
        joined.append(column.bytesAt(row));
    }
    joined.push_back('}');
    joined[0] = '{';
    simdjson::dom::object members;
    if (parser.parse(joined.data(), joined.size(), false).get(members) != simdjson::SUCCESS) return false;
    auto member = members.begin();
    for (size_t row = 0; row < column.size(); ++row) {
        if (column.bytesAt(row).empty()) {
            roots.emplace_back();
        } else if (member != members.end() && member.key() == kKey) {
            roots.emplace_back((member++).value());
        }
    }
    return roots.size() == column.size() && member == members.end();
}

}  // namespace

static_assert(kPadding >= simdjson::SIMDJSON_PADDING);

Documents::Documents(const ColumnPtr& texts, Int64 query) : texts_(*texts) {
    thread_local Batch batch;
    batch.load(texts, query);
    roots_ = batch.roots;
}

Documents::~Documents() { MemoryAccount::current()->release(paidFor_ * kParserBytesPerByte); }

std::optional<Element> Documents::parseAlone(size_t row) {
    const Column::Cell cell = texts_.cell(row);
    const std::string_view text = cell.column.bytesAt(cell.row);
    if (text.size() > paidFor_) {
        MemoryAccount::current()->charge((text.size() - paidFor_) * kParserBytesPerByte);
        paidFor_ = text.size();
    }
    Element root;
    if (parser_.parse(text.data(), text.size(), false).get(root) != simdjson::SUCCESS) return std::nullopt;
    return root;
}

void writeRaw(Element element, PodVector<char>& out) {
    const auto close = [&](char mark) {
        if (out.back() == ',') out.pop_back();
        out.push_back(mark);
    };
    switch (element.type()) {
        case Kind::INT64: writeInteger(Int64{element}, out); break;
        case Kind::UINT64: writeInteger(UInt64{element}, out); break;
        case Kind::DOUBLE: writeFloat(Float64{element}, out); break;
        case Kind::STRING: writeJsonString(std::string_view(element), out, false); break;
        case Kind::BOOL: out.append(std::string_view(bool{element} ? "true" : "false")); break;
        case Kind::ARRAY:
            out.push_back('[');
            for (const Element item : simdjson::dom::array(element)) {
                writeRaw(item, out);
                out.push_back(',');
            }
            close(']');
            break;
        case Kind::OBJECT:
            out.push_back('{');
            for (const auto [key, value] : simdjson::dom::object(element)) {
                writeJsonString(key, out, false);
                out.push_back(':');
                writeRaw(value, out);
                out.push_back(',');
            }
            close('}');
            break;
        default: out.append(std::string_view("null"));
    }
}

Extractor::Extractor(const DataType& type, const TextOptions& options)
    : type_(type.bare()), text_(type_, TextStyle::Raw, withOverflowingFloats(options)) {
    for (const DataType& child : type_.children()) children_.emplace_back(child, options);
}

bool Extractor::append(Element element, ColumnBuilder& out) const {
    const bool converted = tryAppend(element, out);
    if (!converted) out.appendDefaults();
    return converted;
}

bool Extractor::tryAppend(Element element, ColumnBuilder& out) const {
    if (element.is_null()) {
        if (out.type().isNullable()) out.pushNull();
        return out.type().isNullable();
    }
    if (out.layout() < Column::Layout::Array) return appendScalar(element, out);
    const size_t rows = out.size();
    bool converted = false;
    switch (type_.id()) {
        case TypeId::Array: converted = appendArray(element, out); break;
        case TypeId::Map: converted = appendMap(element, out); break;
        case TypeId::Tuple: converted = appendTuple(element, out); break;
        default: converted = appendScalar(element, out.pushNotNull());
    }
    if (!converted) out.truncate(rows);
    return converted;
}

bool Extractor::appendNumber(Element element, ColumnBuilder& out) const {
    if (type_.is(TypeId::Float64) && element.is_number()) {
        out.push(Float64{element});
        return true;
    }
    if (element.type() != Kind::INT64 || !isWord(type_)) return false;
    const Int64 number = narrowedIfBool(Int64{element}, type_);
    const size_t spareBits = 64 - (8 * type_.width());
    const bool fits = type_.isUnsigned() ? number >= 0 && std::cmp_less_equal(number, ~UInt64{0} >> spareBits)
                                         : number << spareBits >> spareBits == number;
    // The bytes beyond the width fall in the padding.
    if (fits) std::memcpy(out.bytes().extend(type_.width()), &number, sizeof(number));
    return fits;
}

bool Extractor::appendScalar(Element element, ColumnBuilder& out) const {
    if (appendNumber(element, out)) return true;
    if (element.type() == Kind::INT64 && isWord(type_)) return false;
    if ((element.is_array() || element.is_object()) && type_.isNumber()) return false;
    std::optional<Float64> number;
    if (element.is_string()) {
        if (text_.tryRead(std::string_view(element), out)) return true;
        number = parseFloat(std::string_view(element));
    } else if (element.is_bool() && type_.isNumber()) {
        number = bool{element} ? 1 : 0;
    } else {
        PodVector<char> text;
        writeRaw(element, text);
        if (text_.tryRead(std::string_view(text), out)) return true;
        if (element.is_number()) number = Float64{element};
    }
    if (!number || !type_.isNumber()) return false;
    return text_.tryRead(fmt::format("{:.0f}", narrowedIfBool(std::trunc(*number) + 0.0, type_)), out);
}

bool Extractor::appendArray(Element element, ColumnBuilder& out) const {
    if (!element.is_array()) return false;
    bool any = false;
    for (const Element item : simdjson::dom::array(element)) any = children_[0].append(item, out.child()) || any;
    out.endArray();
    return any;
}

bool Extractor::appendMap(Element element, ColumnBuilder& out) const {
    if (!element.is_object()) return false;
    const std::vector<Extractor>& pair = children_[0].children_;
    ColumnBuilder& entries = out.child();
    for (const auto [key, value] : simdjson::dom::object(element)) {
        if (!pair[0].text_.tryRead(key, entries.child(0))) return false;
        pair[1].append(value, entries.child(1));
        entries.endTuple();
    }
    out.endArray();
    return true;
}

bool Extractor::appendTuple(Element element, ColumnBuilder& out) const {
    const std::vector<std::string>& names = type_.elementNames();
    const size_t rows = out.size();
    size_t position = 0;
    bool any = false;
    const auto take = [&](size_t index, Element value) {
        if (index >= children_.size() || out.child(index).size() != rows) return;
        any = children_[index].append(value, out.child(index)) || any;
    };
    if (element.is_array()) {
        for (const Element item : simdjson::dom::array(element)) take(position++, item);
    } else if (element.is_object()) {
        for (const auto [key, value] : simdjson::dom::object(element)) {
            take(names.empty() ? position++ : std::ranges::find(names, key) - names.begin(), value);
        }
    }
    for (size_t i = 0; i < children_.size(); ++i) {
        if (out.child(i).size() == rows) out.child(i).appendDefaults();
    }
    out.endTuple();
    return any;
}

}  // namespace millrace::json
