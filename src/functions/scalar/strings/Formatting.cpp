// Values laid out as text: by a format, in another base, or as a bar.

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <utf8proc.h>

#include "functions/scalar/Composition.h"
#include "functions/scalar/numbers/Operators.h"
#include "functions/scalar/strings/Text.h"

namespace millrace {
namespace {

ExprPtr bindBar(Call& call) {
    if (call.size() == 3) call.append(unsignedLiteral(80));
    return bindRows(call, [](Text& out, Float64 x, Float64 low, Float64 high, Float64 width) {
        // The characters after the full block each lack one more eighth of it.
        constexpr std::string_view kFullBlock = "█";
        if (std::isnan(width) || width < 1 || width > 1000) {
            fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "A bar's width is from 1 to 1000, not {}", width);
        }
        const Float64 filled = x >= high ? width : (x - low) / (high - low) * width;
        if (x <= low || !std::isfinite(filled)) return;
        const auto eighths = static_cast<size_t>(filled * 8);
        const size_t blocks = divideRoundingUp(eighths, 8);
        char* to = out.extend(blocks * kFullBlock.size());
        for (size_t i = 0; i < blocks; ++i) to += kFullBlock.copy(to, kFullBlock.size());
        if (blocks > 0) out.back() = static_cast<char>(out.back() + (blocks * 8) - eighths);
    });
}

ExprPtr bindVisibleWidth(Call& call) {
    call.replace(0, call.apply("ifNull", {call.apply("toString", {call[0]}), stringLiteral("NULL")}));
    return bindRows(call, [](std::string_view text) {
        if (isAscii(text)) return static_cast<UInt64>(std::ranges::count_if(text, absl::ascii_isprint));
        UInt64 width = 0;
        while (!text.empty()) width += utf8proc_charwidth(codePointOf(takeUnit(text, TextUnit::Character)));
        return width;
    });
}

/// Lets Abseil format into accounted memory, so that a huge width meets the query's limit.
struct TextSink {
    Text& text;
    // NOLINTNEXTLINE(readability-identifier-naming)
    friend void AbslFormatFlush(TextSink* sink, std::string_view part) { sink->text.append(part); }
};

/// The numbers among the arguments have 64 bits.
ColumnPtr formatRows(const KernelInput& input, const DataTypes& types) {
    std::vector<TextRows> columns;
    for (const ColumnPtr& column : input.columns) columns.emplace_back(*column);
    std::vector<std::string_view> texts(types.size());
    std::vector<absl::FormatArg> arguments;
    TextWriter out(input.rows);
    for (size_t row = 0; row < input.rows; out.endRow(row++)) {
        arguments.clear();
        for (size_t i = 1; i < types.size(); ++i) {
            const char* value = (texts[i] = columns[i][row]).data();
            if (types[i].isText()) arguments.emplace_back(texts[i]);
            if (types[i].isFloat()) arguments.emplace_back(*reinterpret_cast<const Float64*>(value));
            if (types[i].isSignedInteger()) arguments.emplace_back(*reinterpret_cast<const Int64*>(value));
            if (types[i].isUnsigned()) arguments.emplace_back(*reinterpret_cast<const UInt64*>(value));
        }
        TextSink sink{out.text()};
        if (!absl::FormatUntyped(&sink, absl::UntypedFormatSpec(columns[0][row]), arguments)) {
            fail(ErrorCode::BAD_ARGUMENTS, "The format '{}' does not fit the arguments of printf", columns[0][row]);
        }
    }
    return out.finish();
}

/// A constant format that converts each argument in turn, as the concatenation of its pieces, so that those of
/// constants are made once and plain ones need no formatting. Null for any other format.
ExprPtr splitFormat(const Call& call) {
    if (!call.isConstant(0) || call[0]->type.isNullable() || call.size() < 3) return nullptr;
    const std::string format = call.constantString(0);
    if (format.find_first_of("*$") != std::string::npos || format.contains("%%")) return nullptr;
    if (std::cmp_not_equal(std::ranges::count(format, '%'), call.size() - 1)) return nullptr;
    size_t at = format.find('%');
    Exprs pieces{stringLiteral(format.substr(0, at))};
    for (size_t i = 1; i < call.size(); ++i) {
        const size_t end = format.find('%', at + 1);
        const std::string piece = format.substr(at, end - at);
        if (piece.starts_with(call.type(i).isText() ? "%s" : "%d") && !call.type(i).isFloat()) {
            pieces.append_range(Exprs{call[i], stringLiteral(piece.substr(2))});
        } else {
            pieces.push_back(call.apply("printf", {stringLiteral(piece), call[i]}));
        }
        at = end;
    }
    return call.apply("concat", pieces);
}

ExprPtr bindPrintf(Call& call) {
    requireText(call, 0);
    for (size_t i = 1; i < call.size(); ++i) {
        const DataType type = call.type(i);
        call.require(i, type.isInteger() || type.isFloat() || type.isText(), "an integer, a float or a string");
        if (type.isText()) continue;
        call.cast(i, type.isFloat() ? DataType(TypeId::Float64) : DataType::integer(hasSign(type), sizeof(Int64)));
    }
    if (ExprPtr pieces = splitFormat(call)) return pieces;
    return call.returns(TypeId::String,
                        [types = call.types()](const KernelInput& input) { return formatRows(input, types); });
}

ExprPtr bindConv(Call& call) {
    call.cast(0, TypeId::String);
    return bindRows(call, [](std::string_view digits, Int64 from, Int64 to) {
        if (std::min(from, to) < 2 || std::max(from, to) > 36) fail(ErrorCode::BAD_ARGUMENTS, "A base is from 2 to 36");
        digits = absl::StripLeadingAsciiWhitespace(digits);
        const bool negative = digits.starts_with('-');
        UInt64 number = 0;
        const auto read = std::from_chars(digits.data() + (negative ? 1 : 0), digits.data() + digits.size(), number,
                                          static_cast<int>(from));
        if (read.ec == std::errc::result_out_of_range) number = ~UInt64{0};
        std::array<char, 64> text{};
        const char* end =
            std::to_chars(text.begin(), text.end(), negative ? -number : number, static_cast<int>(to)).ptr;
        return absl::AsciiStrToUpper(std::string_view(text.data(), end));
    });
}

void define(FunctionRegistry& registry) {
    registry.add({"bar",
                  "x, low, high[, width]",
                  "A bar for a chart, up to 80 characters long unless told.",
                  "bar(5, 0, 10, 5) => ██▌",
                  {3, 4},
                  bindBar});
    registry.add({"visibleWidth",
                  "x",
                  "The columns that the value's text takes on a terminal.",
                  "visibleWidth([1, 2]) => 5",
                  {1},
                  bindVisibleWidth,
                  Nulls::Handle});
    registry.add({"printf",
                  "format, x, ...",
                  "Formats the arguments as C's printf does.",
                  "printf('%s=%.1f', 'a', 2.5) => a=2.5",
                  {1, kAny},
                  bindPrintf});
    registry.add({"conv",
                  "number, from, to",
                  "Rewrites an integer from one base in another.",
                  "conv('ff', 16, 2) => 11111111",
                  {3},
                  bindConv});
}

const FunctionFamily kFamily("Formatting", define);

}  // namespace
}  // namespace millrace
