#include <charconv>

#include "base/JsonText.h"
#include "columns/text/ValueWriter.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Needle.h"

// The JSON functions that need no parser.

namespace millrace {
namespace {

using View = std::string_view;

/// `read` is given the text after the first `"name":` at any depth, or nothing.
template <class Read>
Binding afterName(Read read) {
    return [read](Call& call) {
        const auto find =
            [key = Needle(fmt::format("\"{}\":", call.constantString(1)))](View json) -> std::optional<View> {
            const size_t at = key.find(json);
            return at == View::npos ? std::nullopt : std::optional(json.substr(at + key.size()));
        };
        if constexpr (std::is_invocable_v<Read, Text&, View>) {
            return bindRows(call, [=](Text& out, View json) { read(out, find(json).value_or(View())); });
        } else {
            return bindRows(call, [=](View json) { return read(find(json)); });
        }
    };
}

template <class Number>
Number leadingNumber(std::optional<View> found) {
    View text = found.value_or(View());
    if (text.starts_with('"')) text.remove_prefix(1);
    if (text.starts_with('+')) text.remove_prefix(1);
    Number number = 0;
    std::from_chars(text.begin(), text.end(), number);
    return number;
}

void appendRaw(Text& out, View text) {
    const char* end = text.begin();
    while (end != text.end() && *end != ',' && *end != '}') {
        const char* next = View("\"[{").contains(*end) ? skipJsonValue(end, text.end()) : end + 1;
        end = next != nullptr ? next : text.end();
    }
    out.append({text.begin(), end});
}

void appendString(Text& out, View text) {
    const char* end = text.starts_with('"') ? skipJsonString(text.begin(), text.end()) : nullptr;
    const size_t start = out.size();
    if (end != nullptr && !unescapeJson({text.begin() + 1, end - 1}, out)) out.resize(start);
}

ExprPtr bindToJson(Call& call) {
    const ValueWriter writer(call.type(0), TextStyle::Json, TextOptions::fromSettings(call.settings()));
    return call.returns(TypeId::String, [writer](const KernelInput& input) { return writer.writeAll(input[0]); });
}

void define(FunctionRegistry& registry) {
    const auto add = [&](View ending, View summary, View value, View result, Binding bind) {
        registry.add({registry.keep(fmt::format("simpleJSON{0} visitParam{0}", ending)),
                      "json, name",
                      summary,
                      registry.keep(fmt::format("simpleJSON{}('{{\"a\":{}}}', 'a') => {}", ending, value, result)),
                      {2},
                      std::move(bind)});
    };
    add("Has", "Whether `\"name\":` occurs at any depth. The rest of the text need not be JSON.", "0", "1",
        afterName([](std::optional<View> found) { return found.has_value(); }));
    add("ExtractUInt", "The UInt64 that follows a name, or 0.", "\"12kg\"", "12", afterName(leadingNumber<UInt64>));
    add("ExtractInt", "The Int64 that follows a name, or 0.", "-3", "-3", afterName(leadingNumber<Int64>));
    add("ExtractFloat", "The Float64 that follows a name, or 0.", "1.5", "1.5", afterName(leadingNumber<Float64>));
    add("ExtractBool", "Whether `true` follows a name.", "true", "1",
        afterName([](std::optional<View> found) { return found && found->starts_with("true"); }));
    add("ExtractRaw", "The text of the value that follows a name.", "[1, 2]", "[1, 2]", afterName(appendRaw));
    add("ExtractString", "The string that follows a name, or an empty one.", "\"b\"", "b", afterName(appendString));
    registry.add({"toJSONString",
                  "x",
                  "Any value as JSON.",
                  "toJSONString(map('a', [1, NULL])) => {\"a\":[1,null]}",
                  {1},
                  bindToJson});
}

const FunctionFamily kFamily("JSON", define);

}  // namespace
}  // namespace millrace
