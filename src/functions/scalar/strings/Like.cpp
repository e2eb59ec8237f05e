#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Pattern.h"

namespace millrace {
namespace {

constexpr size_t kNoMatch = std::string_view::npos;
constexpr size_t kMostSteps = 65536;

/// A LIKE pattern, as the pieces between its `%`. Each piece has a fixed number of characters, so the earliest place
/// for it is the best, and matching never goes back.
class LikePattern {
public:
    struct Syntax {
        Folding folding;
        char escape;
    };

    LikePattern(std::string_view pattern, Syntax syntax) : pieces_(1) {
        size_t blanks = 0;
        std::string literal;
        size_t steps = 0;
        const auto endStep = [&] {
            if (++steps > kMostSteps) {
                fail(ErrorCode::CANNOT_COMPILE_REGEXP, "A LIKE pattern has more than {} wildcards", kMostSteps);
            }
            pieces_.back().push_back({.blanks = blanks, .literal = Needle(literal, syntax.folding)});
            blanks = 0;
            literal.clear();
        };
        for (size_t i = 0; i < pattern.size(); ++i) {
            if (pattern[i] == syntax.escape) {
                if (i + 1 == pattern.size()) {
                    fail(ErrorCode::CANNOT_PARSE_ESCAPE_SEQUENCE, "LIKE pattern '{}' ends with its escape character",
                         pattern);
                }
                const char next = pattern[i + 1];
                literal += next == '%' || next == '_' || next == syntax.escape ? pattern[++i] : pattern[i];
            } else if (pattern[i] == '%') {
                endStep();
                pieces_.emplace_back();
            } else if (pattern[i] == '_') {
                if (!literal.empty()) endStep();
                ++blanks;
            } else {
                literal += pattern[i];
            }
        }
        endStep();
    }

    bool matches(std::string_view text) const {
        size_t at = matchForwards(pieces_.front(), text, 0);
        if (at == kNoMatch || pieces_.size() == 1) return at == text.size();
        const size_t end = matchBackwards(pieces_.back(), text);
        if (end == kNoMatch || end < at) return false;
        for (size_t i = 1; i + 1 < pieces_.size() && at != kNoMatch; ++i) {
            at = find(pieces_[i], text.substr(0, end), at);
        }
        return at != kNoMatch;
    }

    /// A literal that is worth a search through all rows first. It is empty if the edges of a row rule most rows out.
    Needle prefilter() const {
        if (prefix().size() + suffix().size() > 0) return Needle();
        const auto size = [](const Step& step) { return step.literal.size(); };
        return std::ranges::max(pieces_ | std::views::join, {}, size).literal;
    }

    /// Whether every text with the prefilter matches.
    bool isSubstring() const {
        return pieces_.size() == 3 && std::ranges::all_of(pieces_, isLiteral) && prefix().size() + suffix().size() == 0;
    }

    /// Whether it is a literal at one end, and a `%` at the other.
    bool isAffix() const {
        return pieces_.size() == 2 && std::ranges::all_of(pieces_, isLiteral) &&
               (prefix().size() == 0 || suffix().size() == 0);
    }

    /// For a pattern that isAffix(): flags the rows that match, or with `negated` the others.
    ColumnPtr flagAffixes(const ColumnPtr& strings, bool negated) const {
        return prefix().size() == 0 ? flagEdges(strings, suffix(), Edge::End, negated)
                                    : flagEdges(strings, prefix(), Edge::Start, negated);
    }

private:
    /// Any `blanks` characters, and then a literal.
    struct Step {
        size_t blanks;
        Needle literal;
    };
    using Piece = std::vector<Step>;

    static bool isLiteral(const Piece& piece) { return piece.size() == 1 && piece[0].blanks == 0; }
    const Needle& prefix() const { return pieces_.front().front().literal; }
    const Needle& suffix() const { return pieces_.back().back().literal; }

    static size_t skip(std::string_view text, size_t at, size_t characters) {
        text.remove_prefix(at);
        for (; characters > 0 && !text.empty(); --characters) at += takeUnit(text, TextUnit::Character).size();
        return characters == 0 ? at : kNoMatch;
    }

    /// Where the steps end if they match from `at`.
    static size_t matchForwards(std::span<const Step> steps, std::string_view text, size_t at) {
        for (const Step& step : steps) {
            at = skip(text, at, step.blanks);
            if (at == kNoMatch || !step.literal.starts(text.substr(at))) return kNoMatch;
            at += step.literal.size();
        }
        return at;
    }

    /// Where the piece starts if it matches the end of the text.
    static size_t matchBackwards(const Piece& piece, std::string_view text) {
        for (const Step& step : std::views::reverse(piece)) {
            const size_t size = step.literal.size();
            if (text.size() < size || !step.literal.matchesAt(text.data() + text.size() - size)) return kNoMatch;
            text.remove_suffix(size);
            for (size_t i = 0; i < step.blanks; ++i) {
                if (text.empty()) return kNoMatch;
                text = text.substr(0, offsetFromEnd(text, 1, TextUnit::Character));
            }
        }
        return text.size();
    }

    /// Where the first match at or after `at` ends.
    static size_t find(const Piece& piece, std::string_view text, size_t at) {
        const Needle& first = piece.front().literal;
        for (at = first.find(text, skip(text, at, piece.front().blanks)); at != kNoMatch;
             at = first.find(text, at + 1)) {
            const size_t end = matchForwards(std::span(piece).subspan(1), text, at + first.size());
            if (end != kNoMatch) return end;
        }
        return kNoMatch;
    }

    std::vector<Piece> pieces_;
};

Binding like(Folding folding, bool negated) {
    return [=](Call& call) {
        bindHaystack(call);
        if (folding == Folding::Unicode) foldUnevenLetters(call);
        const std::string escape = call.size() > 2 ? call.constantString(2) : "\\";
        if (escape.size() != 1) fail(ErrorCode::BAD_ARGUMENTS, "The escape of LIKE must be one ASCII character");
        const PatternArgument<LikePattern, LikePattern::Syntax> pattern(call, 1, {folding, escape[0]});
        const LikePattern* constant = pattern.constant();
        const bool isAffix = constant != nullptr && constant->isAffix();
        const bool isSubstring = constant != nullptr && constant->isSubstring();
        return call.returns(TypeId::UInt8, [=, required = pattern.prefilter()](const KernelInput& input) {
            if (isAffix) return pattern.constant()->flagAffixes(input.columns[0], negated);
            const ColumnPtr strings = flatStrings(input.columns[0]);
            auto patterns = pattern.read(input);
            return Column::fixed(flagMatches(*strings, required, negated, [&](size_t row, const char* /*first*/) {
                return isSubstring || patterns.at(row).matches(strings->bytesAt(row));
            }));
        });
    };
}

void define(FunctionRegistry& registry) {
    constexpr std::string_view kSignature = "haystack, pattern[, escape]";
    registry.add({"like",
                  kSignature,
                  "Whether the text fits the pattern, where `%` is any text and `_` any character.",
                  "like('millrace', 'm_ll%') => 1",
                  {2, 3},
                  like(Folding::None, false)});
    registry.add({"notLike",
                  kSignature,
                  "The opposite of like.",
                  "notLike('millrace', '%race') => 0",
                  {2, 3},
                  like(Folding::None, true)});
    registry.add({"ilike",
                  kSignature,
                  "As like, but ignoring case.",
                  "ilike('Ärger', 'äR%') => 1",
                  {2, 3},
                  like(Folding::Unicode, false)});
    registry.add({"notILike",
                  kSignature,
                  "The opposite of ilike.",
                  "notILike('Abc', 'a%') => 0",
                  {2, 3},
                  like(Folding::Unicode, true)});
}

const FunctionFamily kFamily("String search", define);

}  // namespace
}  // namespace millrace
