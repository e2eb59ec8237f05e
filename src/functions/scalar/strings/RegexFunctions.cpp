#include "columns/ColumnBuilder.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Regex.h"
#include "functions/scalar/strings/StringRows.h"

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

size_t checkedGroup(const Regex& regex, Int64 group) {
    if (group >= 0 && std::cmp_less_equal(group, regex.groups())) return group;
    fail(ErrorCode::BAD_ARGUMENTS, "There is no group {} in a regular expression with {}", group, regex.groups());
}

/// The first group, or the whole match if there is none.
size_t mainGroup(const Regex& regex) { return std::min<size_t>(regex.groups(), 1); }

/// Where each row first has the pattern's prefilter, or else null. If there is no prefilter, where it starts.
PodVector<const char*> findPrefilter(const RegexArgument& pattern, const Column& strings) {
    PodVector<const char*> firsts(strings.size(), nullptr);
    flagMatches(strings, pattern.prefilter(), false, [out = firsts.data()](size_t row, const char* first) {
        out[row] = first;
        return true;
    });
    return firsts;
}

/// One row of a call whose first arguments are a text and a regular expression.
struct RegexRow {
    const Regex& regex;
    std::string_view text;
    /// From findPrefilter().
    const char* first;
    RegexMatcher& matcher;
    const KernelInput& input;
    size_t row;
    /// Memory that one row leaves to the next.
    PodVector<std::string_view>& scratch;

    Int64 countArgument(size_t index) const {
        const Column::Cell cell = input[index].cell(row);
        return cell.column.values<Int64>()[cell.row];
    }
    void start(size_t groups) const {
        first != nullptr ? matcher.start(regex, text, groups, regex.earliestStart(text, first)) : matcher.finish();
    }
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
        const PodVector<const char*> firsts = findPrefilter(pattern, *strings);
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

/// The text that takes a match's place, in which `\N` stands for a group.
class Replacement {
public:
    explicit Replacement(std::string_view text) : literals_(text.size()) {
        literals_.clear();
        size_t start = 0;
        for (size_t i = 0; i < text.size(); ++i) {
            const bool isEscaped = text[i] == '\\' && i + 1 < text.size();
            const char byte = text[isEscaped ? ++i : i];
            if (!isEscaped || !absl::ascii_isdigit(byte)) {
                literals_.push_back(byte);
                continue;
            }
            const size_t group = byte - '0';
            steps_.push_back({.literalSize = literals_.size() - start, .group = group});
            start = literals_.size();
            groups_ = std::max(groups_, group);
        }
    }

    /// The greatest that it names.
    size_t groups() const { return groups_; }

    /// Appends `before`, and then itself for the current match.
    [[gnu::always_inline]] void append(Text& out, std::string_view before, const RegexMatcher& matcher) const {
        size_t size = before.size() + literals_.size();
        for (const Step& step : steps_) size += matcher.group(step.group).size();
        char* to = copyPadded(before, out.extend(size));
        const char* literal = literals_.data();
        for (const Step& step : steps_) {
            to = copyPadded<kShortText>({std::exchange(literal, literal + step.literalSize), step.literalSize}, to);
            if (const std::string_view group = matcher.group(step.group); group.data() != nullptr)
                to = copyPadded(group, to);
        }
        copyPadded<kShortText>({literal, literals_.end()}, to);
    }

private:
    /// Some of the literal bytes, and then a group.
    struct Step {
        size_t literalSize;
        size_t group;
    };

    Text literals_;
    PodVector<Step> steps_;
    size_t groups_ = 0;
};

ColumnPtr replaceMatches(const KernelInput& input, const RegexArgument& pattern, Occurrences which) {
    const ColumnPtr strings = flatStrings(input.columns[0]);
    const PodVector<const char*> firsts = findPrefilter(pattern, *strings);
    const TextRows texts(*strings);
    const TextRows sources(input[1]);
    const TextRows replacements(input[2]);
    const bool replacementVaries = !input[2].isConstant();
    auto patterns = pattern.read(input);
    Replacement replacement(replacements[0]);
    RegexMatcher matcher;
    TextWriter out(input.rows);
    for (size_t row = 0; row < input.rows; out.endRow(row++)) {
        if (replacementVaries && row > 0 && replacements[row] != replacements[row - 1])
            replacement = Replacement(replacements[row]);
        const Regex& regex = patterns.at(row);
        const size_t groups = checkedGroup(regex, static_cast<Int64>(replacement.groups()));
        const std::string_view text = texts[row];
        const char* copied = text.begin();
        if (firsts[row] != nullptr && !sources[row].empty()) {
            matcher.start(regex, text, groups, regex.earliestStart(text, firsts[row]));
            for (bool more = true; more && matcher.next(); more = which == Occurrences::All) {
                const std::string_view match = matcher.group(0);
                replacement.append(out.text(), {std::exchange(copied, match.end()), match.begin()}, matcher);
            }
        }
        appendPadded(out.text(), {copied, text.end()});
    }
    return out.finish();
}

Binding replacing(Occurrences which) {
    return [which](Call& call) {
        bindHaystack(call);
        requireText(call, 2);
        const Kernel kernel = [which, pattern = RegexArgument(call, 1, Folding::None)](const KernelInput& input) {
            return replaceMatches(input, pattern, which);
        };
        return call.returns(TypeId::String, kernel, {.cost = 80});
    };
}

void pushPart(std::string_view part, ColumnBuilder& strings) {
    appendPadded(strings.bytes(), part);
    strings.endString();
}

/// One group of each row's first match: the one that a third argument gives, or else the main one. It copies them after
/// it has found them all, so that rows that cannot match cost no branch.
ExprPtr bindExtract(Call& call) {
    bindHaystack(call);
    if (call.size() == 3) bindCount(call, 2);
    const Kernel kernel = [pattern = RegexArgument(call, 1, Folding::None)](const KernelInput& input) {
        const ColumnPtr strings = flatStrings(input.columns[0]);
        const ColumnPtr numbers = input.size() == 3 ? input.flat(2) : nullptr;
        const TextRows texts(*strings);
        auto patterns = pattern.read(input);
        const auto groupOf = [&](const Regex& regex, size_t row) {
            return numbers ? checkedGroup(regex, numbers->values<Int64>()[row]) : mainGroup(regex);
        };
        for (size_t row = 0; numbers && row < input.rows; ++row) groupOf(patterns.at(row), row);
        RegexMatcher matcher;
        PodVector<std::string_view> groups(input.rows, allBytes(*strings).substr(0, 0));
        flagMatches(*strings, pattern.prefilter(), false, [&](size_t row, const char* first) {
            const Regex& regex = patterns.at(row);
            const size_t group = groupOf(regex, row);
            matcher.start(regex, texts[row], group, regex.earliestStart(texts[row], first));
            if (matcher.next() && matcher.group(group).data() != nullptr) groups[row] = matcher.group(group);
            return true;
        });
        return takeParts(strings, [next = groups.data()](std::string_view /*text*/) mutable { return *next++; });
    };
    return call.returns(TypeId::String, kernel, {.cost = 80});
}

void extractAll(const RegexRow& row, ColumnBuilder& out) {
    for (row.start(mainGroup(row.regex)); row.matcher.next() && !row.matcher.group(0).empty();) {
        pushPart(row.matcher.group(mainGroup(row.regex)), out.child());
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
                  replacing(Occurrences::First)});
    registry.add({"replaceRegexpAll REGEXP_REPLACE*",
                  kReplacement,
                  "As replaceRegexpOne, for every match.",
                  "replaceRegexpAll('a1b2', '[0-9]', '#') => a#b#",
                  {3},
                  replacing(Occurrences::All)});
    registry.add({"extract",
                  kPattern,
                  "The first match, or its first group if the pattern has groups.",
                  "extract('id=42;', '=([0-9]+)') => 42",
                  {2},
                  bindExtract});
    registry.add({"regexpExtract REGEXP_EXTRACT* REGEXP_SUBSTR*",
                  "haystack, pattern[, group]",
                  "A group of the first match. Group 0 is all of it.",
                  "regexpExtract('10-20', '([0-9]+)-([0-9]+)', 2) => 20",
                  {2, 3},
                  bindExtract});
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
