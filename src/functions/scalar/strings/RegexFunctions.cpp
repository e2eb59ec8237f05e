#include "columns/ColumnBuilder.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Regex.h"

namespace millrace {
namespace {

ExprPtr bindMatch(Call& call) {
    bindHaystack(call);
    const RegexArgument pattern(call, 1, Folding::None);
    const Needle required = pattern.constant() != nullptr ? pattern.constant()->prefilter() : Needle();
    const Kernel kernel = [=](const KernelInput& input) {
        const ColumnPtr strings = flatStrings(input.columns[0]);
        auto patterns = pattern.read(input);
        RegexMatcher matcher;
        return flagMatches(*strings, required, false,
                           [&](size_t row) { return matcher.any(patterns.at(row), strings->bytesAt(row)); });
    };
    return call.returns(TypeId::UInt8, kernel, {.cost = 50});
}

/// One row of a call whose first arguments are a text and a regular expression.
struct RegexRow {
    const Regex& regex;
    std::string_view text;
    bool mayMatch;
    RegexMatcher& matcher;
    InputRow arguments;

    void start(size_t groups) const { mayMatch ? matcher.start(regex, text, groups) : matcher.finish(); }
    size_t checkedGroup(Int64 group) const {
        if (group >= 0 && std::cmp_less_equal(group, regex.groups())) return group;
        fail(ErrorCode::BAD_ARGUMENTS, "There is no group {} in a regular expression with {}", group, regex.groups());
    }
    /// The first group, or the whole match if there is none.
    size_t mainGroup() const { return std::min<size_t>(regex.groups(), 1); }
};

using RegexWriter = void (*)(const RegexRow& row, ColumnBuilder& out);

ExprPtr bindRegexRows(Call& call, const DataType& result, RegexWriter write, Folding folding = Folding::None) {
    bindHaystack(call);
    const RegexArgument pattern(call, 1, folding);
    const Kernel kernel = [=](const KernelInput& input) {
        const ColumnPtr strings = flatStrings(input.columns[0]);
        auto patterns = pattern.read(input);
        RegexMatcher matcher;
        ColumnBuilder out(result);
        out.reserve(input.rows);
        // Rows without the literal that every match has need no search.
        PodVector<UInt8> mayMatch(input.rows, 0);
        for (const UInt32 row :
             (pattern.constant() != nullptr ? pattern.constant()->prefilter() : Needle()).rowsContaining(*strings))
            mayMatch[row] = 1;
        const TextRows texts(*strings);
        for (size_t row = 0; row < input.rows; ++row)
            write({patterns.at(row), texts[row], mayMatch[row] != 0, matcher, {input, row}}, out);
        return out.finish();
    };
    return call.returns(result, kernel, {.cost = 80});
}

Binding regexRows(const DataType& result, RegexWriter write, Folding folding = Folding::None) {
    return [=](Call& call) { return bindRegexRows(call, result, write, folding); };
}

/// Calls `literal` for each byte of a replacement, and `group` for each `\N`.
template <class Literal, class Group>
void readReplacement(std::string_view replacement, Literal literal, Group group) {
    for (size_t i = 0; i < replacement.size(); ++i) {
        const bool escaped = replacement[i] == '\\' && i + 1 < replacement.size();
        const char byte = replacement[escaped ? ++i : i];
        if (escaped && byte >= '0' && byte <= '9') {
            group(byte - '0');
        } else {
            literal(byte);
        }
    }
}

template <bool All>
void replaceMatches(const RegexRow& row, ColumnBuilder& out) {
    const std::string_view replacement = row.arguments.text(2);
    size_t groups = 0;
    readReplacement(
        replacement, [](char /*byte*/) {}, [&](int group) { groups = std::max(groups, row.checkedGroup(group)); });
    row.start(groups);
    Text& text = out.bytes();
    size_t copied = 0;
    for (bool more = !row.arguments.text(1).empty(); more && row.matcher.next(); more = All) {
        appendPadded(text, row.text.substr(copied, row.matcher.matchBegin() - copied));
        readReplacement(
            replacement, [&](char byte) { text.push_back(byte); },
            [&](int group) { appendPadded(text, row.matcher.group(group)); });
        copied = row.matcher.matchEnd();
    }
    appendPadded(text, row.text.substr(copied));
    out.endString();
}

Binding replacing(RegexWriter write) {
    return [write](Call& call) {
        requireText(call, 2);
        return bindRegexRows(call, TypeId::String, write);
    };
}

void pushGroup(const RegexRow& row, size_t group, ColumnBuilder& strings) {
    appendPadded(strings.bytes(), row.matcher.group(group));
    strings.endString();
}

void extractGroup(const RegexRow& row, size_t group, ColumnBuilder& out) {
    row.start(group);
    if (row.matcher.next()) appendPadded(out.bytes(), row.matcher.group(group));
    out.endString();
}

ExprPtr bindRegexpExtract(Call& call) {
    if (call.size() == 2) return call.apply("extract", call.arguments());
    bindCount(call, 2);
    return bindRegexRows(call, TypeId::String, [](const RegexRow& row, ColumnBuilder& out) {
        extractGroup(row, row.checkedGroup(row.arguments.integer(2)), out);
    });
}

void extractAll(const RegexRow& row, ColumnBuilder& out) {
    for (row.start(row.mainGroup()); row.matcher.next() && !row.matcher.group(0).empty();) {
        pushGroup(row, row.mainGroup(), out.child());
    }
    out.endArray();
}

void startGroups(const RegexRow& row) {
    if (row.regex.groups() == 0) fail(ErrorCode::BAD_ARGUMENTS, "The regular expression has no groups to extract");
    row.start(row.regex.groups());
}

void pushGroups(const RegexRow& row, ColumnBuilder& strings) {
    for (size_t group = 1; group <= row.regex.groups(); ++group) pushGroup(row, group, strings);
}

void extractGroups(const RegexRow& row, ColumnBuilder& out) {
    startGroups(row);
    if (row.matcher.next()) pushGroups(row, out.child());
    out.endArray();
}

void extractByMatch(const RegexRow& row, ColumnBuilder& out) {
    for (startGroups(row); row.matcher.next() && row.matcher.matchBegin() < row.text.size(); out.child().endArray()) {
        pushGroups(row, out.child().child());
    }
    out.endArray();
}

void extractByGroup(const RegexRow& row, ColumnBuilder& out) {
    startGroups(row);
    for (size_t group = 1; group <= row.regex.groups(); ++group) {
        for (row.start(group); row.matcher.next() && row.matcher.matchBegin() < row.text.size();) {
            pushGroup(row, group, out.child().child());
        }
        out.child().endArray();
    }
    out.endArray();
}

void countMatches(const RegexRow& row, ColumnBuilder& out) {
    UInt64 count = 0;
    for (row.start(0); row.matcher.next();) count += row.matcher.group(0).empty() ? 0 : 1;
    out.push(count);
}

ExprPtr bindRegexpPosition(Call& call) {
    bindCount(call, 2, 1);
    bindCount(call, 3, 1);
    bindCount(call, 4, 0);
    return bindRegexRows(call, TypeId::UInt64, [](const RegexRow& row, ColumnBuilder& out) {
        const Int64 start = row.arguments.integer(2);
        Int64 occurrence = row.arguments.integer(3);
        if (start < 1 || occurrence < 1) fail(ErrorCode::BAD_ARGUMENTS, "Positions and occurrences count from 1");
        row.matcher.start(row.regex, row.text.substr(offsetFromStart(row.text, start - 1, TextUnit::Byte)));
        while (occurrence > 0 && start - 1 <= std::ssize(row.text) && row.matcher.next()) --occurrence;
        if (occurrence > 0) return out.push<UInt64>(0);
        out.push<UInt64>(start + (row.arguments.integer(4) == 0 ? row.matcher.matchBegin() : row.matcher.matchEnd()));
    });
}

void quoteMeta(Text& out, std::string_view text) {
    using std::string_view_literals::operator""sv;
    static constexpr ByteSet kSpecial("\0\\|()^$.[]?*+{:-"sv);
    char* to = out.extend(2 * text.size());
    for (const char byte : text) {
        *to = '\\';
        to += kSpecial(byte) ? 1 : 0;
        *to++ = byte;
    }
    out.resize(to - out.data());
}

void define(FunctionRegistry& registry) {
    const DataType strings = DataType::array(TypeId::String);
    constexpr std::string_view kPattern = "haystack, pattern";
    constexpr std::string_view kReplacement = "haystack, pattern, replacement";
    registry.add({"match REGEXP_MATCHES*",
                  kPattern,
                  "Whether the regular expression, in RE2's syntax, matches anywhere.",
                  "match('a12', '[0-9]+$') => 1",
                  {2},
                  bindMatch});
    registry.add({"replaceRegexpOne",
                  kReplacement,
                  "Replaces the first match. `\\0` to `\\9` stand for its groups.",
                  R"(replaceRegexpOne('a1b2', '[0-9]', '<\\0>') => a<1>b2)",
                  {3},
                  replacing(replaceMatches<false>)});
    registry.add({"replaceRegexpAll REGEXP_REPLACE*",
                  kReplacement,
                  "As replaceRegexpOne, for every match.",
                  "replaceRegexpAll('a1b2', '[0-9]', '#') => a#b#",
                  {3},
                  replacing(replaceMatches<true>)});
    registry.add({"extract",
                  kPattern,
                  "The first match, or its first group if the pattern has groups.",
                  "extract('id=42;', '=([0-9]+)') => 42",
                  {2},
                  regexRows(TypeId::String,
                            [](const RegexRow& row, ColumnBuilder& out) { extractGroup(row, row.mainGroup(), out); })});
    registry.add({"regexpExtract REGEXP_EXTRACT* REGEXP_SUBSTR*",
                  "haystack, pattern[, group]",
                  "A group of the first match. Group 0 is all of it.",
                  "regexpExtract('10-20', '([0-9]+)-([0-9]+)', 2) => 20",
                  {2, 3},
                  bindRegexpExtract});
    registry.add({"extractAll",
                  kPattern,
                  "As extract, for every match.",
                  "extractAll('a1b22', '[0-9]+') => ['1','22']",
                  {2},
                  regexRows(strings, extractAll)});
    registry.add({"extractGroups",
                  kPattern,
                  "The groups of the first match.",
                  "extractGroups('a=1', '(.)=(.)') => ['a','1']",
                  {2},
                  regexRows(strings, extractGroups)});
    registry.add({"extractAllGroupsVertical extractAllGroups",
                  kPattern,
                  "For each match, an array of its groups.",
                  "extractAllGroupsVertical('a=1,b=2', '(.)=(.)') => [['a','1'],['b','2']]",
                  {2},
                  regexRows(DataType::array(strings), extractByMatch)});
    registry.add({"extractAllGroupsHorizontal",
                  kPattern,
                  "For each group, an array of its text in every match.",
                  "extractAllGroupsHorizontal('a=1,b=2', '(.)=(.)') => [['a','b'],['1','2']]",
                  {2},
                  regexRows(DataType::array(strings), extractByGroup)});
    registry.add({"countMatches",
                  kPattern,
                  "The number of matches that are not empty.",
                  "countMatches('a1b22', '[0-9]+') => 2",
                  {2},
                  regexRows(TypeId::UInt64, countMatches)});
    registry.add({"countMatchesCaseInsensitive",
                  kPattern,
                  "As countMatches, but ignoring case.",
                  "countMatchesCaseInsensitive('aAb', 'a') => 2",
                  {2},
                  regexRows(TypeId::UInt64, countMatches, Folding::Unicode)});
    registry.add({"regexpQuoteMeta",
                  "text",
                  "Escapes the characters that are special in a regular expression.",
                  R"(regexpQuoteMeta('a.b') => a\\.b)",
                  {1},
                  perRow([](Text& out, std::string_view text) { quoteMeta(out, text); })});
    registry.add({"regexpPosition regexpInstr* regexp_instr*",
                  "haystack, pattern[, start[, occurrence[, after]]]",
                  "Where a match starts, or with `after` set where the text after it does, or 0.",
                  "regexpPosition('a1b2', '[0-9]', 1, 2) => 4",
                  {2, 5},
                  bindRegexpPosition});
}

const FunctionFamily kFamily("Regular expressions", define);

}  // namespace
}  // namespace millrace
