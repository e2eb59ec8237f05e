#include <absl/strings/ascii.h>

#include "base/Vectorize.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Regex.h"

namespace millrace {
namespace {

/// Collects the pieces of one text, up to a limit.
class Pieces {
public:
    /// With `keepsRest`, the last piece that the limit allows runs to the end of the text.
    Pieces(ColumnBuilder& strings, std::string_view text, Int64 limit, bool keepsRest)
        : strings_(strings), text_(text), room_(limit > 0 ? limit : -1), keepsRest_(keepsRest) {}

    std::string_view text() const { return text_; }

    void add(size_t begin, size_t end) {
        if (room_ == 0) return;
        if (--room_ == 0 && keepsRest_) end = text_.size();
        appendPadded<kShortText>(strings_.bytes(), {text_.data() + begin, end - begin});
        strings_.endString();
    }

    /// Every run of `length` units.
    void addGrams(size_t length, TextUnit unit) {
        if (textLength(text_, unit) < length) return;
        const auto after = [&](size_t at) { return at + offsetFromStart(text_.substr(at), 1, unit); };
        for (size_t begin = 0, end = offsetFromStart(text_, length, unit);; begin = after(begin), end = after(end)) {
            add(begin, end);
            if (end == text_.size()) return;
        }
    }

    /// Lists where runs start and end before it adds them, so that no branch depends on one byte.
    void addRuns(const ByteSet& belongs) {
        constexpr size_t kBlock = 256;
        std::array<size_t, kBlock + 2> edges;
        size_t count = 0;
        const std::string_view text = text_;
        for (size_t start = 0; start < text.size(); start += kBlock) {
            bool inside = count != 0;
            for (size_t at = start, end = std::min(start + kBlock, text.size()); at < end; ++at) {
                const bool here = belongs(text[at]);
                edges[count] = at;

                count += std::exchange(inside, here) != here ? 1 : 0;
            }
            for (size_t i = 1; i < count; i += 2) add(edges[i - 1], edges[i]);
            if (inside) edges[0] = edges[count - 1];
            count %= 2;
        }
        if (count != 0) add(edges[0], text_.size());
    }

private:
    ColumnBuilder& strings_;
    std::string_view text_;
    Int64 room_;
    bool keepsRest_;
};

DataType stringArray() { return DataType::array(TypeId::String); }

/// The text is argument `index`, and any limit follows it.
Kernel splitKernel(Call& call, size_t index, const std::function<void(Pieces&)>& split) {
    requireText(call, index);
    bindCount(call, index + 1);
    const bool keepsRest = call.settings().flag("splitby_max_substrings_includes_remaining_string");
    return buildingKernel(stringArray(), [=](const InputRow& row, ColumnBuilder& out) {
        Pieces pieces(out.child(), row.text(index), row.integer(index + 1), keepsRest);
        split(pieces);
        out.endArray();
    });
}

/// Words are too short for a search to pay, so this first lists the separators of all rows, whose bytes number under
/// 2^32.
ColumnPtr splitAtByte(const Column& strings, char separator) {
    const std::string_view bytes = allBytes(strings);
    PodVector<UInt8> flags(bytes.size());
    vectorized([bytes, separator, out = flags.data()] {
        for (size_t i = 0; i < bytes.size(); ++i) out[i] = static_cast<UInt8>(bytes[i] == separator);
    });
    PodVector<UInt32> separators = positionsOf(flags);
    Text chars(bytes.size() - separators.size());
    PodVector<UInt64> pieceOffsets(strings.size() + separators.size() + 1);
    PodVector<UInt64> rowOffsets(strings.size() + 1);
    separators.push_back(bytes.size());
    const std::span<const UInt64> offsets = strings.offsets();
    const UInt32* next = separators.data();
    UInt64* pieceEnd = pieceOffsets.data();
    char* const out = chars.data();
    size_t size = *pieceEnd = rowOffsets[0] = 0;
    const auto addPiece = [&](size_t begin, size_t end) {
        copyPadded<kShortText>({bytes.data() + begin, end - begin}, out + size);
        *++pieceEnd = size += end - begin;
    };
    for (size_t row = 1, begin = 0; row < offsets.size(); ++row) {
        const size_t end = offsets[row] - offsets[0];
        for (; *next < end; begin = *next++ + 1) addPiece(begin, *next);
        addPiece(std::exchange(begin, end), end);
        rowOffsets[row] = pieceEnd - pieceOffsets.data();
    }
    return Column::array(std::move(rowOffsets), Column::strings(std::move(pieceOffsets), std::move(chars)));
}

ExprPtr bindSplitByString(Call& call) {
    const Needle separator(call.constantString(0));
    const bool atEveryByte = separator.size() == 1 && call.size() == 2;
    const Kernel kernel = splitKernel(call, 1, [separator](Pieces& pieces) {
        if (separator.size() == 0) return pieces.addGrams(1, TextUnit::Byte);
        size_t begin = 0;
        for (size_t end = 0; (end = separator.find(pieces.text(), begin)) != std::string_view::npos;
             begin = end + separator.size()) {
            pieces.add(begin, end);
        }
        pieces.add(begin, pieces.text().size());
    });
    return call.returns(stringArray(), [=](const KernelInput& input) {
        const bool fast = atEveryByte && input[1].isFlat() && std::in_range<UInt32>(allBytes(input[1]).size());
        return fast ? splitAtByte(*flatStrings(input.columns[1]), separator.text()[0]) : kernel(input);
    });
}

ExprPtr bindSplitByChar(Call& call) {
    if (call.constantString(0).size() != 1)
        fail(ErrorCode::BAD_ARGUMENTS, "The separator of splitByChar must be one byte");
    return bindSplitByString(call);
}

ExprPtr bindSplitByRegexp(Call& call) {
    if (call.constantString(0).empty()) return bindSplitByString(call);
    const Kernel kernel =
        splitKernel(call, 1, [separator = Regex(call.constantString(0), Folding::None)](Pieces& pieces) {
            RegexMatcher matcher;
            size_t begin = 0;
            for (matcher.start(separator, pieces.text()); matcher.next() && !matcher.group(0).empty();
                 begin = matcher.matchEnd()) {
                pieces.add(begin, matcher.matchBegin());
            }
            pieces.add(begin, pieces.text().size());
        });
    return call.returns(stringArray(), kernel);
}

Binding runsOf(bool (*belongs)(char)) {
    return [belongs](Call& call) {
        const Kernel kernel = splitKernel(call, 0, [set = ByteSet(belongs)](Pieces& pieces) { pieces.addRuns(set); });
        return call.returns(stringArray(), kernel);
    };
}

ExprPtr bindTokenizer(const Call& call, const std::function<void(Pieces&)>& split) {
    requireText(call, 0);
    return call.returns(stringArray(), buildingKernel(stringArray(), [split](const InputRow& row, ColumnBuilder& out) {
                            Pieces pieces(out.child(), row.text(0), 0, false);
                            split(pieces);
                            out.endArray();
                        }));
}

ExprPtr bindGrams(const Call& call, Int64 length) {
    if (length <= 0) fail(ErrorCode::BAD_ARGUMENTS, "An n-gram has at least one character, not {}", length);
    return bindTokenizer(call, [length](Pieces& pieces) { pieces.addGrams(length, TextUnit::Character); });
}

void splitAtAny(Pieces& pieces, const Value::List& separators) {
    const std::string_view text = pieces.text();
    size_t begin = 0;
    for (size_t at = 0; at < text.size();) {
        const auto isHere = [&](const Value& separator) {
            return !separator.string().empty() && text.substr(at).starts_with(separator.string());
        };
        const auto found = std::ranges::find_if(separators, isHere);
        if (found == separators.end()) {
            ++at;
            continue;
        }
        if (at > begin) pieces.add(begin, at);
        begin = at += found->string().size();
    }
    if (begin < text.size()) pieces.add(begin, text.size());
}

ExprPtr bindTokens(Call& call) {
    const std::string tokenizer = call.size() > 1 ? call.constantString(1) : "splitByNonAlpha";
    if (tokenizer == "splitByNonAlpha")
        return bindTokenizer(call, [set = ByteSet(isTokenByte)](Pieces& pieces) { pieces.addRuns(set); });
    if (tokenizer == "ngrams") return bindGrams(call, call.size() > 2 ? call.constantInteger(2) : 3);
    if (tokenizer != "splitByString" && tokenizer != "array") {
        fail(ErrorCode::BAD_ARGUMENTS,
             "Unknown tokenizer '{}': expected splitByNonAlpha, splitByString, ngrams or array", tokenizer);
    }
    Value::List separators;
    if (tokenizer == "splitByString") {
        call.require(2, call.size() < 3 || call.type(2) == stringArray(), "an array of strings");
        separators = call.size() < 3 ? Value::List{" "} : call.constant(2).list();
    }
    return bindTokenizer(call, [separators](Pieces& pieces) { splitAtAny(pieces, separators); });
}

/// `test` is hasAny or hasAll.
Binding tokenTest(std::string_view test) {
    return [test](Call& call) {
        const auto tokensOf = [&](size_t i) {
            if (call.type(i).isArray()) return call[i];
            return call.apply("tokens", call.size() > 2 ? Exprs{call[i], call[2]} : Exprs{call[i]});
        };
        const ExprPtr wanted = tokensOf(1);
        const ExprPtr found =
            call.apply("and", {call.apply("notEmpty", {wanted}), call.apply(test, {tokensOf(0), wanted})});
        return nullWhereNull(call, call[0], found);
    };
}

void define(FunctionRegistry& registry) {
    constexpr std::string_view kSeparated = "separator, text[, limit]";
    constexpr std::string_view kRuns = "text[, limit]";
    registry.add({"splitByChar",
                  kSeparated,
                  "The pieces between the occurrences of one byte.",
                  "splitByChar(',', 'a,,b') => ['a','','b']",
                  {2, 3},
                  bindSplitByChar});
    registry.add({"splitByString",
                  kSeparated,
                  "The pieces between the occurrences of a string. The empty one splits into bytes.",
                  "splitByString(', ', 'a, b') => ['a','b']",
                  {2, 3},
                  bindSplitByString});
    registry.add({"splitByRegexp",
                  kSeparated,
                  "The pieces between the matches of a regular expression.",
                  "splitByRegexp('[0-9]+', 'a12b') => ['a','b']",
                  {2, 3},
                  bindSplitByRegexp});
    registry.add({"splitByWhitespace",
                  kRuns,
                  "The words between white space.",
                  "splitByWhitespace(' a  b,c') => ['a','b,c']",
                  {1, 2},
                  runsOf([](char byte) { return !absl::ascii_isspace(byte); })});
    registry.add({"splitByNonAlpha",
                  kRuns,
                  "The words between white space and punctuation.",
                  "splitByNonAlpha('a1, b') => ['a1','b']",
                  {1, 2},
                  runsOf([](char byte) { return !absl::ascii_isspace(byte) && !absl::ascii_ispunct(byte); })});
    registry.add({"alphaTokens splitByAlpha",
                  kRuns,
                  "The runs of ASCII letters.",
                  "alphaTokens('ab1c') => ['ab','c']",
                  {1, 2},
                  runsOf([](char byte) { return absl::ascii_isalpha(byte); })});
    registry.add({"ngrams",
                  "text, length",
                  "Every run of that many characters.",
                  "ngrams('abc', 2) => ['ab','bc']",
                  {2},
                  [](Call& call) { return bindGrams(call, call.constantInteger(1)); }});
    registry.add({"tokens",
                  "text[, tokenizer[, parameter]]",
                  "The tokens, by splitByNonAlpha or else splitByString, ngrams or array.",
                  "tokens('old-mill race') => ['old','mill','race']",
                  {1, 3},
                  bindTokens});
    registry.add({"hasAnyTokens hasAnyToken",
                  "text, needles[, tokenizer]",
                  "Whether the text has any of the tokens in an array or another text.",
                  "hasAnyTokens('old mill', 'new mill') => 1",
                  {2, 3},
                  tokenTest("hasAny")});
    registry.add({"hasAllTokens hasAllToken",
                  "text, needles[, tokenizer]",
                  "Whether the text has all of the tokens in an array or another text.",
                  "hasAllTokens('old mill', 'new mill') => 0",
                  {2, 3},
                  tokenTest("hasAll")});
}

const FunctionFamily kFamily("String splitting", define);

}  // namespace
}  // namespace millrace
