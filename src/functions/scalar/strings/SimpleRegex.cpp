#include "functions/scalar/strings/SimpleRegex.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

namespace millrace {
namespace {

constexpr size_t kUnbounded = ~size_t{0};
/// Bounds the depth of recursion, in compiling and in matching.
constexpr size_t kLongestPattern = 256;

constexpr ByteSet kAnyByte = ~ByteSet();

}  // namespace

/// Each method reads one construct from the front of the pattern, and returns false if it is not a simple one.
class SimpleRegex::Compiler {
    using Kind = Instruction::Kind;

public:
    Compiler(std::string_view pattern, Folding folding, std::vector<Instruction>& program)
        : rest_(pattern), folding_(folding), program_(program) {}

    bool alternatives() {
        const size_t start = program_.size();
        while (!rest_.empty() && rest_.front() != '|' && rest_.front() != ')') {
            if (!term()) return false;
        }
        extendsLiteral_ = false;
        if (!skip("|")) return true;
        const size_t jump = program_.size() + 1;
        program_.push_back({.kind = Kind::Jump});
        makeOptional(start);
        if (!alternatives()) return false;
        program_[jump].target = program_.size() - jump;
        for (Instruction& instruction : std::span(program_).subspan(jump)) instruction.certain = false;
        return true;
    }

private:
    bool skip(std::string_view prefix) {
        if (!rest_.starts_with(prefix)) return false;
        rest_.remove_prefix(prefix.size());
        return true;
    }
    bool atRepeat() const { return !rest_.empty() && std::string_view("?*+{").contains(rest_.front()); }

    void makeOptional(size_t start) {
        for (Instruction& instruction : std::span(program_).subspan(start)) instruction.certain = false;
        const Instruction fork{.kind = Kind::Fork, .target = program_.size() + 1 - start};
        program_.insert(program_.begin() + static_cast<ptrdiff_t>(start), fork);
    }

    bool term() {
        const bool extends = std::exchange(extendsLiteral_, false);
        if (skip("(")) return group();
        if (const bool begin = skip("^"); begin || skip("$")) {
            program_.push_back({.kind = begin ? Kind::Begin : Kind::End});
            return !atRepeat();
        }
        if (skip(".")) return repeat(kAnyByte);
        ByteSet set;
        if (skip("[")) return bracket(set) && repeat(set);
        if (namedClass(set)) return repeat(set);
        const std::string_view character = literal();
        if (character.empty()) return false;
        add(character[0], set);
        if (atRepeat()) return character.size() == 1 && repeat(set);
        if (!extends) program_.push_back({.kind = Kind::Literal, .set = set});
        program_.back().literal = Needle(fmt::format("{}{}", program_.back().literal.text(), character), folding_);
        extendsLiteral_ = true;
        return true;
    }

    bool group() {
        const size_t start = program_.size();
        const bool captures = !skip("?:");
        if (atRepeat()) return false;
        const size_t bound = captures ? 2 * ++groups_ : 0;
        if (captures) program_.push_back({.kind = Kind::Save, .target = bound});
        if (!alternatives() || !skip(")")) return false;
        if (captures) program_.push_back({.kind = Kind::Save, .target = bound + 1});
        if (skip("?")) makeOptional(start);
        return !atRepeat();
    }

    /// One character that stands for itself, or nothing.
    std::string_view literal() {
        if (skip("\\n")) return "\n";
        if (skip("\\r")) return "\r";
        if (skip("\\t")) return "\t";
        const bool escaped = skip("\\");
        if (rest_.empty() || (escaped && !absl::ascii_ispunct(rest_.front()))) return {};
        return takeUnit(rest_, TextUnit::Character);
    }

    void add(char byte, ByteSet& set) const {
        set.add(byte);
        if (folding_ == Folding::None) return;
        set.add(absl::ascii_tolower(byte));
        set.add(absl::ascii_toupper(byte));
    }

    bool namedClass(ByteSet& set) {
        if (rest_.size() < 2 || rest_[0] != '\\' || !std::string_view("dDsSwW").contains(rest_[1])) return false;
        const char name = absl::ascii_tolower(rest_[1]);
        ByteSet members(name == 's' ? " \t\n\f\r" : "0123456789");
        if (name == 'w') members = ByteSet([](char byte) { return absl::ascii_isalnum(byte) || byte == '_'; });
        set |= name == rest_[1] ? members : ~members;
        rest_.remove_prefix(2);
        return true;
    }

    bool bracket(ByteSet& set) {
        const bool negated = skip("^");
        if (rest_.starts_with(']')) return false;
        while (!skip("]")) {
            if (rest_.starts_with("[:")) return false;
            if (namedClass(set)) continue;
            const std::string_view first = literal();
            const std::string_view last = !rest_.starts_with("-]") && skip("-") ? literal() : first;
            if (first.size() != 1 || last.size() != 1) return false;
            for (int byte = first[0]; byte <= last[0]; ++byte) add(static_cast<char>(byte), set);
        }
        if (negated) set = ~set;
        return true;
    }

    bool number(size_t& value) {
        if (rest_.size() > 1 && rest_[0] == '0' && absl::ascii_isdigit(rest_[1])) return false;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        rest_.remove_prefix(end - rest_.data());
        return error == std::errc() && value <= kLongestPattern;
    }

    bool repeat(const ByteSet& set) {
        Instruction run{.kind = Kind::Repeat, .set = set};
        if (skip("?")) {
            run.least = 0;
        } else if (const bool star = skip("*"); star || skip("+")) {
            run.least = star ? 0 : 1;
            run.most = kUnbounded;
        } else if (skip("{")) {
            if (!number(run.least)) return false;
            run.most = rest_.starts_with(",}") ? kUnbounded : run.least;
            if (skip(",") && run.most != kUnbounded && !number(run.most)) return false;
            if (!skip("}")) return false;
        }
        run.greedy = !skip("?");
        program_.push_back(run);
        return !atRepeat();
    }

    std::string_view rest_;
    Folding folding_;
    std::vector<Instruction>& program_;
    size_t groups_ = 0;
    bool extendsLiteral_ = false;
};

class SimpleRegex::Search {
    using Kind = Instruction::Kind;

public:
    Search(std::string_view text, bool byCharacters, std::span<const char*> bounds, Int64& budget)
        : begin_(text.begin()), end_(text.end()), byCharacters_(byCharacters), bounds_(bounds), budget_(budget) {}

    /// matches(), with no call for the steps at the start that have no choices, which are often all of them.
    [[gnu::always_inline]] bool matchesFromStart(const Instruction* step, const char* at) {
        for (;; ++step) {
            if (step->kind == Kind::Save && step->certain) {
                bounds_[step->target] = at;
            } else if (step->kind == Kind::Literal) {
                if (!step->literal.starts({at, end_})) return false;
                at += step->literal.size();
            } else if (step->possessive && step->most == kUnbounded && step->least <= 1) {
                const char* start = std::exchange(at, step->set.skip(at, end_));
                budget_ -= at - start;
                if (at == start && step->least == 1) return false;
            } else if (step->kind == Kind::Accept) {
                bounds_[1] = at;
                return true;
            } else {
                return matches(step, at);
            }
        }
    }

    /// Whether the program from `step` on matches at `at`. Running out of budget looks like a match, to end the search.
    [[gnu::noinline]] bool matches(const Instruction* step, const char* at) {
        if (--budget_ < 0) return true;
        for (;; ++step) {
            switch (step->kind) {
                case Kind::Literal:
                    if (!step->literal.starts({at, end_})) return false;
                    at += step->literal.size();
                    break;
                case Kind::Repeat:
                    if (!step->possessive) return matchesRepeat(step, at);
                    if (!passLeast(*step, at)) return false;
                    at = passMost(*step, at);
                    break;
                case Kind::Fork:
                    if (mayMatch(step + 1, at) && matches(step + 1, at)) return true;
                    [[fallthrough]];
                case Kind::Jump: step += step->target - 1; break;
                case Kind::Save:
                    bounds_[step->target] = at;
                    // If this try fails, any later one sets the bound again.
                    if (step->certain) break;
                    if (matches(step + 1, at)) return true;
                    bounds_[step->target] = nullptr;
                    return false;
                case Kind::Begin:
                    if (at != begin_) return false;
                    break;
                case Kind::End:
                    if (at != end_) return false;
                    break;
                case Kind::Accept: bounds_[1] = at; return true;
            }
        }
    }

    /// A look at one byte, which saves most calls of matches().
    bool mayMatch(const Instruction* step, const char* at) const {
        step = afterSaves(step);
        if (step->needsCharacter()) return step->set.contains(*at);
        return step->kind != Kind::End || at == end_;
    }

    bool isBoundary(const char* at) const { return !byCharacters_ || at == end_ || !isContinuation(*at); }

    [[gnu::always_inline]] const char* endOfRun(const ByteSet& set, const char* at) const {
        return set == kAnyByte ? end_ : set.skip(at, end_);
    }

private:
    /// Passes one character of the set.
    bool advance(const ByteSet& set, const char*& at) const {
        if (at == end_ || !set.contains(*at)) return false;
        for (++at; !isBoundary(at);) ++at;
        return true;
    }

    bool passLeast(const Instruction& repeat, const char*& at) const {
        for (size_t count = 0; count < repeat.least; ++count) {
            if (!advance(repeat.set, at)) return false;
        }
        return true;
    }

    [[gnu::always_inline]] const char* passMost(const Instruction& repeat, const char* from) {
        const char* at = repeat.most == kUnbounded ? endOfRun(repeat.set, from) : from;
        for (size_t count = repeat.least; repeat.most != kUnbounded && count < repeat.most; ++count) {
            if (!advance(repeat.set, at)) break;
        }
        budget_ -= at - from;
        return at;
    }

    [[gnu::noinline]] bool matchesRepeat(const Instruction* step, const char* at) {
        if (!passLeast(*step, at)) return false;
        if (!step->greedy) {
            size_t count = step->least;
            while (!(mayMatch(step + 1, at) && matches(step + 1, at))) {
                if (count++ == step->most || !advance(step->set, at)) return false;
                --budget_;
            }
            return true;
        }
        const char* shortest = at;
        for (at = passMost(*step, at);; --at) {
            if (mayMatch(step + 1, at) && isBoundary(at) && matches(step + 1, at)) return true;
            if (at == shortest) return false;
        }
    }

    const char* begin_;
    const char* end_;
    /// Whether a repeat can take characters of several bytes, so that the search must keep to their boundaries.
    bool byCharacters_;
    std::span<const char*> bounds_;
    Int64& budget_;
};

bool SimpleRegex::isPossessive(const Instruction* repeat) {
    using Kind = Instruction::Kind;
    const Instruction* next = afterSaves(repeat + 1);
    if (next->needsCharacter()) return !repeat->set.intersects(next->set);
    return next->kind == Kind::End || next->kind == Kind::Accept;
}

std::optional<SimpleRegex> SimpleRegex::compile(std::string_view pattern, bool ignoresCase) {
    using Kind = Instruction::Kind;
    SimpleRegex regex;
    regex.ignoresCase_ = absl::ConsumePrefix(&pattern, "(?i)") || ignoresCase;
    if (pattern.size() > kLongestPattern) return std::nullopt;
    if (regex.ignoresCase_ && !std::ranges::all_of(pattern, absl::ascii_isascii)) return std::nullopt;
    const Folding folding = regex.ignoresCase_ ? Folding::Ascii : Folding::None;
    if (!Compiler(pattern, folding, regex.program_).alternatives()) return std::nullopt;
    regex.program_.push_back({.kind = Kind::Accept});
    for (Instruction& step : regex.program_) {
        step.possessive = step.kind == Kind::Repeat && step.greedy && isPossessive(&step);
        regex.repeatsPastAscii_ |= step.kind == Kind::Repeat && step.set.reachesPastAscii();
        regex.hasOptionalGroups_ |= step.kind == Kind::Save && !step.certain;
    }
    regex.findLiterals();
    return regex;
}

void SimpleRegex::findLiterals() {
    using Kind = Instruction::Kind;
    const Instruction* step = afterSaves(program_.data());
    for (; step->kind == Kind::Repeat && step->most != kUnbounded; step = afterSaves(step + 1)) {
        beforeOpening_ += step->most;
    }
    std::string opening;
    for (; step->kind == Kind::Literal; step = afterSaves(step + 1)) opening += step->literal.text();
    opening_ = Needle(opening, ignoresCase_ ? Folding::Ascii : Folding::None);
    if (ignoresCase_) return;
    required_ = opening_;
    for (const Instruction& other : program_) {
        if (other.certain && other.literal.size() > required_.size()) required_ = other.literal;
    }
    requiredOpens_ = required_.size() == opening_.size();
}

ByteSet SimpleRegex::firstBytes() const {
    if (!isAnchored() || ignoresCase_) return kAnyByte;
    const Instruction* first = afterSaves(program_.data() + 1);
    return first->needsCharacter() ? first->set : kAnyByte;
}

SimpleRegex::Outcome SimpleRegex::find(std::string_view text, size_t from, std::span<const char*> bounds,
                                       Int64& budget) const {
    if (hasOptionalGroups_) std::ranges::fill(bounds, nullptr);
    Search search(text, repeatsPastAscii_, bounds, budget);
    const Instruction* first = afterSaves(program_.data());
    const bool startsWithRepeat = first->kind == Instruction::Kind::Repeat;
    const bool scansForClass = first->needsCharacter() && opening_.size() <= (startsWithRepeat ? 0 : 1);
    const size_t last = isAnchored() ? 0 : text.size();
    for (size_t pastOpening = 0; from <= last; ++from) {
        if (scansForClass) {
            // A caller that has searched for the prefilter starts at a candidate.
            const bool isAtCandidate =
                first->kind == Instruction::Kind::Literal && first->set.contains(*(text.begin() + from));
            if (!isAtCandidate) from = first->set.find(text.begin() + from, text.end()) - text.begin();
            if (from == text.size()) break;
        } else if (opening_.size() > 0 && from >= pastOpening) {
            const size_t found = opening_.starts(text.substr(from)) ? from : opening_.find(text, from);
            if (found == std::string_view::npos) break;
            from += offsetFromEnd(text.substr(from, found - from), beforeOpening_, TextUnit::Character);
            pastOpening = found + 1;
        }
        const char* at = text.data() + from;
        if (!search.isBoundary(at)) continue;
        if (budget < 0) return Outcome::GaveUp;
        if (search.matchesFromStart(program_.data(), at)) {
            bounds[0] = at;
            // A match that was found as the budget ran out cannot be told from giving up.
            return budget < 0 ? Outcome::GaveUp : Outcome::Match;
        }
        // A later start in the same run could only try again some of the same ends for it.
        if (startsWithRepeat && first->most == kUnbounded) from = search.endOfRun(first->set, at) - text.begin();
    }
    return Outcome::NoMatch;
}

}  // namespace millrace
