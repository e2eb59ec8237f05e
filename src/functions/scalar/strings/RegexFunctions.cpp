#include "base/ByteScan.h"
#include "columns/ColumnBuilder.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Regex.h"

namespace millrace {
namespace {

ExprPtr bindMatch(Call& call) {
    bindHaystack(call);
    const RegexArgument pattern(call, 1, Folding::None);
    const Kernel kernel = [pattern, required = pattern.prefilter()](const KernelInput& input) {
        const ColumnPtr strings = flatStrings(input.columns[0]);
        auto patterns = pattern.read(input);
        RegexMatcher matcher;
        const TextRows texts(*strings);
        return Column::fixed(flagMatches(*strings, required, false, [&](size_t row, const char* first) {
            const Regex& regex = patterns.at(row);
            return matcher.any(regex, texts[row], regex.earliestStart(texts[row], first));
        }));
    };
    return call.returns(TypeId::UInt8, kernel, {.cost = 50});
}

/// One row of a call whose first arguments are a text and a regular expression.
struct RegexRow {
    const Regex& regex;
    std::string_view text;
    /// Where it first has the prefilter of a constant regex, or its start for any other. Null if it cannot match.
    const char* first;
    RegexMatcher& matcher;
    const KernelInput& input;
    size_t row;
    /// Memory that one row leaves to the next.
    PodVector<std::string_view>& scratch;

    std::string_view textArgument(size_t index) const {
        const Column::Cell cell = input[index].cell(row);
        return cell.column.bytesAt(cell.row);
    }
    Int64 countArgument(size_t index) const {
        const Column::Cell cell = input[index].cell(row);
        return cell.column.values<Int64>()[cell.row];
    }
    void start(size_t groups) const {
        first != nullptr ? matcher.start(regex, text, groups, regex.earliestStart(text, first)) : matcher.finish();
    }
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
        PodVector<std::string_view> scratch;
        PodVector<const char*> firsts(input.rows, nullptr);
        flagMatches(*strings, pattern.prefilter(), false, [out = firsts.data()](size_t row, const char* first) {
            out[row] = first;
            return true;
        });
        const TextRows texts(*strings);
        for (size_t row = 0; row < input.rows; ++row) {
            write({patterns.at(row), texts[row], firsts[row], matcher, input, row, scratch}, out);
        }
        return out.finish();
    };
    return call.returns(result, kernel, {.cost = 80});
}

Binding regexRows(const DataType& result, RegexWriter write, Folding folding = Folding::None) {
    return [=](Call& call) { return bindRegexRows(call, result, write, folding); };
}

/// Calls `literal` for each run of a replacement's own text, and `group` for each `\N`.
void readReplacement(std::string_view replacement, auto literal, auto group) {
    const char* end = replacement.end();
    const char* run = replacement.begin();
    for (const char* at = findByte(run, end, '\\'); end - at > 1; at = findByte(at + 2, end, '\\')) {
        literal({run, at});
        const bool isGroup = absl::ascii_isdigit(at[1]);
        if (isGroup) group(at[1] - '0');
        run = at + (isGroup ? 2 : 1);
    }
    literal({run, end});
}

template <Occurrences Which>
void replaceMatches(const RegexRow& row, ColumnBuilder& out) {
    const std::string_view replacement = row.textArgument(2);
    size_t groups = 0;
    readReplacement(
        replacement, [](std::string_view /*run*/) {},
        [&](int group) { groups = std::max(groups, row.checkedGroup(group)); });
    row.start(groups);
    Text& text = out.bytes();
    size_t copied = 0;
    for (bool more = !row.textArgument(1).empty(); more && row.matcher.next(); more = Which == Occurrences::All) {
        appendPadded(text, row.text.substr(copied, row.matcher.matchBegin() - copied));
        readReplacement(
            replacement, [&](std::string_view run) { appendPadded<kShortText>(text, run); },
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

void pushPart(std::string_view part, ColumnBuilder& strings) {
    appendPadded(strings.bytes(), part);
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
        extractGroup(row, row.checkedGroup(row.countArgument(2)), out);
    });
}

void extractAll(const RegexRow& row, ColumnBuilder& out) {
    for (row.start(row.mainGroup()); row.matcher.next() && !row.matcher.group(0).empty();) {
        pushPart(row.matcher.group(row.mainGroup()), out.child());
    }
    out.endArray();
}

void startGroups(const RegexRow& row) {
    if (row.regex.groups() == 0) fail(ErrorCode::BAD_ARGUMENTS, "The regular expression has no groups to extract");
    row.start(row.regex.groups());
}

void pushGroups(const RegexRow& row, ColumnBuilder& strings) {
    for (size_t group = 1; group <= row.regex.groups(); ++group) pushPart(row.matcher.group(group), strings);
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
    const size_t groups = row.regex.groups();
    row.scratch.clear();
    for (startGroups(row); row.matcher.next() && row.matcher.matchBegin() < row.text.size();) {
        for (size_t group = 1; group <= groups; ++group) row.scratch.push_back(row.matcher.group(group));
    }
    for (size_t group = 0; group < groups; ++group) {
        for (size_t i = group; i < row.scratch.size(); i += groups) pushPart(row.scratch[i], out.child().child());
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
        const Int64 start = row.countArgument(2);
        Int64 occurrence = row.countArgument(3);
        if (start < 1 || occurrence < 1) fail(ErrorCode::BAD_ARGUMENTS, "Positions and occurrences count from 1");
        row.matcher.start(row.regex, row.text.substr(offsetFromStart(row.text, start - 1, TextUnit::Byte)));
        while (occurrence > 0 && start - 1 <= std::ssize(row.text) && row.matcher.next()) --occurrence;
        if (occurrence > 0) return out.push<UInt64>(0);
        out.push<UInt64>(start + (row.countArgument(4) == 0 ? row.matcher.matchBegin() : row.matcher.matchEnd()));
    });
}

void quoteMeta(Text& out, std::string_view text) {
    using std::string_view_literals::operator""sv;
    static constexpr ByteSet kSpecial("\0\\|()^$.[]?*+{:-"sv);
    appendRewritten(out, text, kSpecial, [&](const char* at) {
        out.append(std::array{'\\', *at});
        return at + 1;
    });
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
                  replacing(replaceMatches<Occurrences::First>)});
    registry.add({"replaceRegexpAll REGEXP_REPLACE*",
                  kReplacement,
                  "As replaceRegexpOne, for every match.",
                  "replaceRegexpAll('a1b2', '[0-9]', '#') => a#b#",
                  {3},
                  replacing(replaceMatches<Occurrences::All>)});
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
