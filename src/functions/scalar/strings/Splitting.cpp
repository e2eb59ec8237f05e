#include <absl/strings/ascii.h>

#include "base/Vectorize.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Pieces.h"
#include "functions/scalar/strings/Regex.h"

namespace millrace {
namespace {

/// Every run of `length` units.
void addGrams(Pieces& pieces, std::string_view text, size_t length, TextUnit unit) {
    if (textLength(text, unit) < length) return;
    const auto after = [&](const char* at) { return at + offsetFromStart({at, text.end()}, 1, unit); };
    const char* end = text.begin() + offsetFromStart(text, length, unit);
    for (const char* begin = text.begin();; begin = after(begin), end = after(end)) {
        pieces.add(begin, end);
        if (end == text.end()) return;
        checkTextSize(pieces.byteSize());
    }
}

/// Every run of the bytes that belong.
void addRuns(Pieces& pieces, std::string_view text, const ByteSet& belongs) {
    const char* begin = nullptr;
    UInt64 inside = 0;
    for (size_t at = 0; at <= text.size(); at += kWordOfBytes) {
        const UInt64 members = belongs.membersAt(text.data() + at) & lowBits(text.size() - at);
        const UInt64 followers = (members << 1) | inside;
        UInt64 starts = members & ~followers;
        const auto takeStart = [&] {
            begin = text.data() + at + std::countr_zero(starts);
            starts &= starts - 1;
        };
        for (UInt64 ends = followers & ~members; ends != 0; ends &= ends - 1) {
            if (std::exchange(inside, 0) == 0) takeStart();
            pieces.add(begin, text.data() + at + std::countr_zero(ends));
        }
        if (starts != 0) takeStart();
        inside = members >> (kWordOfBytes - 1);
    }
}

/// Adds the pieces of one text.
using Split = std::function<void(Pieces&, std::string_view)>;

/// The text is argument `index`, and if it `mayBeLimited` any limit follows it.
Kernel splitKernel(Call& call, size_t index, bool mayBeLimited, Split split) {
    requireText(call, index);
    const bool isLimited = mayBeLimited && call.size() > index + 1;
    if (isLimited) bindCount(call, index + 1);
    const bool keepsRest = call.settings().flag("splitby_max_substrings_includes_remaining_string");
    return [=, split = std::move(split)](const KernelInput& input) {
        const TextRows texts(input[index]);
        const ColumnPtr limits = isLimited ? input.flat(index + 1) : nullptr;
        Pieces pieces(input.rows, keepsRest);
        for (size_t row = 0; row < input.rows; ++row) {
            if (limits) pieces.limitRow(texts[row], limits->values<Int64>()[row]);
            split(pieces, texts[row]);
            pieces.endRow();
        }
        return pieces.finish();
    };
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
    const Kernel kernel = splitKernel(call, 1, true, [separator](Pieces& pieces, std::string_view text) {
        if (separator.size() == 0) return addGrams(pieces, text, 1, TextUnit::Byte);
        for (size_t end = 0; (end = separator.find(text)) != std::string_view::npos;) {
            pieces.add(text.substr(0, end));
            text.remove_prefix(end + separator.size());
        }
        pieces.add(text);
    });
    return call.returns(Pieces::type(), [=](const KernelInput& input) {
        const bool fast = atEveryByte && input[1].isFlat() && std::in_range<UInt32>(allBytes(input[1]).size());
        return fast ? splitAtByte(*flatStrings(input.columns[1]), separator.text()[0]) : kernel(input);
    });
}

ExprPtr bindSplitByChar(Call& call) {
    if (call.constantString(0).size() != 1) {
        fail(ErrorCode::BAD_ARGUMENTS, "The separator of splitByChar must be one byte");
    }
    return bindSplitByString(call);
}

ExprPtr bindSplitByRegexp(Call& call) {
    if (call.constantString(0).empty()) return bindSplitByString(call);
    const auto split = [separator = Regex(call.constantString(0), Folding::None)](Pieces& pieces,
                                                                                  std::string_view text) {
        RegexMatcher matcher;
        const char* begin = text.begin();
        for (matcher.start(separator, text); matcher.next() && !matcher.group(0).empty();) {
            pieces.add(std::exchange(begin, matcher.group(0).end()), matcher.group(0).begin());
        }
        pieces.add(begin, text.end());
    };
    const Kernel kernel = splitKernel(call, 1, true, split);
    return call.returns(Pieces::type(), kernel);
}

Split intoRuns(const ByteSet& belongs) {
    return [belongs](Pieces& pieces, std::string_view text) { addRuns(pieces, text, belongs); };
}

Binding runsOf(bool (*belongs)(char)) {
    return [belongs](Call& call) {
        const Kernel kernel = splitKernel(call, 0, true, intoRuns(ByteSet(belongs)));
        return call.returns(Pieces::type(), kernel);
    };
}

ExprPtr bindTokenizer(Call& call, Split split) {
    return call.returns(Pieces::type(), splitKernel(call, 0, false, std::move(split)));
}

ExprPtr bindGrams(Call& call, Int64 length) {
    if (length <= 0) fail(ErrorCode::BAD_ARGUMENTS, "An n-gram has at least one character, not {}", length);
    return bindTokenizer(
        call, [length](Pieces& pieces, std::string_view text) { addGrams(pieces, text, length, TextUnit::Character); });
}

void splitAtAny(Pieces& pieces, std::string_view text, const Value::List& separators) {
    const char* begin = text.begin();
    for (const char* at = begin; at < text.end();) {
        const auto found = std::ranges::find_if(separators, [&](const Value& separator) {
            return !separator.string().empty() && std::string_view(at, text.end()).starts_with(separator.string());
        });
        if (found == separators.end()) {
            ++at;
            continue;
        }
        if (at > begin) pieces.add(begin, at);
        begin = at += found->string().size();
    }
    if (begin < text.end()) pieces.add(begin, text.end());
}

ExprPtr bindTokens(Call& call) {
    const std::string tokenizer = call.size() > 1 ? call.constantString(1) : "splitByNonAlpha";
    if (tokenizer == "splitByNonAlpha") return bindTokenizer(call, intoRuns(kTokenBytes));
    if (tokenizer == "ngrams") return bindGrams(call, call.size() > 2 ? call.constantInteger(2) : 3);
    if (tokenizer != "splitByString" && tokenizer != "array") {
        fail(ErrorCode::BAD_ARGUMENTS,
             "Unknown tokenizer '{}': expected splitByNonAlpha, splitByString, ngrams or array", tokenizer);
    }
    Value::List separators;
    if (tokenizer == "splitByString") {
        call.require(2, call.size() < 3 || call.type(2) == Pieces::type(), "an array of strings");
        separators = call.size() < 3 ? Value::List{" "} : call.constant(2).list();
    }
    return bindTokenizer(call,
                         [separators](Pieces& pieces, std::string_view text) { splitAtAny(pieces, text, separators); });
}

/// A hasToken for each of a few constant tokens, which costs less than splitting the text. Otherwise none.
Exprs tokenSearches(const Call& call, const ExprPtr& tokens) {
    constexpr size_t kFewTokens = 8;
    if (call.size() > 2 || !call.type(0).isString() || !tokens->isConstant() || tokens->type != Pieces::type())
        return {};
    const Value wanted = tokens->value();
    if (wanted.list().size() > kFewTokens) return {};
    Exprs searches;
    for (const Value& token : wanted.list()) {
        if (!hasOnlyTokenBytes(token.string())) return {};
        searches.push_back(call.apply("hasToken", {call[0], stringLiteral(token.string())}));
    }
    return searches;
}

/// `test` is hasAny or hasAll, and `join` the `or` or the `and` that goes with it.
Binding tokenTest(std::string_view test, std::string_view join) {
    return [=](Call& call) {
        const auto tokensOf = [&](size_t i) {
            if (call.type(i).isArray()) return call[i];
            return call.apply("tokens", call.size() > 2 ? Exprs{call[i], call[2]} : Exprs{call[i]});
        };
        const ExprPtr wanted = tokensOf(1);
        if (const Exprs searches = tokenSearches(call, wanted); !searches.empty())
            return combineAll(call, join, searches);
        const ExprPtr found =
            call.apply("and", {call.apply("notEmpty", {wanted}), call.apply(test, {tokensOf(0), wanted})});
        return nullWhereNull(call, call[0], found);
    };
}

struct PairSyntax {
    char assignment;
    std::string separators;
    char quote;
};

/// Removes a quoted field, or a plain one up to any of `ends`. Empty if a quote is not closed.
std::optional<std::string_view> takeField(std::string_view& text, char quote, std::string_view ends) {
    const bool quoted = text.starts_with(quote);
    const size_t end = quoted ? text.find(quote, 1) : std::min(text.find_first_of(ends), text.size());
    if (end == std::string_view::npos) return std::nullopt;
    const std::string_view field = quoted ? text.substr(1, end - 1) : text.substr(0, end);
    text.remove_prefix(quoted ? end + 1 : end);
    return field;
}

void extractPairs(std::string_view text, const PairSyntax& syntax, ColumnBuilder& pairs) {
    const std::string keyEnds = syntax.separators + syntax.assignment;
    while (!text.empty()) {
        text.remove_prefix(std::min(text.find_first_not_of(keyEnds), text.size()));
        const std::optional<std::string_view> key = takeField(text, syntax.quote, keyEnds);
        if (!key) return;
        if (key->empty() || !text.starts_with(syntax.assignment)) continue;
        text.remove_prefix(1);
        const std::optional<std::string_view> value = takeField(text, syntax.quote, syntax.separators);
        if (!value) return;
        pairs.child(0).pushString(*key);
        pairs.child(1).pushString(*value);
        pairs.endTuple();
    }
}

ExprPtr bindKeyValuePairs(Call& call) {
    requireText(call, 0);
    const auto given = [&](size_t i, const char* fallback) {
        return i < call.size() ? call.constantString(i) : fallback;
    };
    const std::string assignment = given(1, ":");
    const std::string quote = given(3, "\"");
    const PairSyntax syntax{.assignment = assignment[0], .separators = given(2, " ,;"), .quote = quote[0]};
    if (assignment.size() != 1 || quote.size() != 1 || assignment == quote ||
        syntax.separators.find_first_of(assignment + quote) != std::string::npos) {
        fail(ErrorCode::BAD_ARGUMENTS, "The delimiters and the quote of function {} must be distinct bytes",
             call.name());
    }
    const DataType result = DataType::map(TypeId::String, TypeId::String);
    return call.returns(result, [result, syntax](const KernelInput& input) {
        const TextRows texts(input[0]);
        ColumnBuilder out(result);
        for (size_t row = 0; row < input.rows; ++row) {
            extractPairs(texts[row], syntax, out.child());
            out.endArray();
        }
        return out.finish();
    });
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
                  tokenTest("hasAny", "or")});
    registry.add({"hasAllTokens hasAllToken",
                  "text, needles[, tokenizer]",
                  "Whether the text has all of the tokens in an array or another text.",
                  "hasAllTokens('old mill', 'new mill') => 0",
                  {2, 3},
                  tokenTest("hasAll", "and")});
    registry.add({"extractKeyValuePairs str_to_map* mapFromString",
                  "text[, assignment[, separators[, quote]]]",
                  "A map of the `key:value` pairs in a text such as a log line.",
                  "extractKeyValuePairs('a:1, noise b:2') => {'a':'1','b':'2'}",
                  {1, 4},
                  bindKeyValuePairs});
}

const FunctionFamily kFamily("String splitting", define);

}  // namespace
}  // namespace millrace
