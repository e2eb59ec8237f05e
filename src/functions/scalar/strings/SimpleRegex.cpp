#include "functions/scalar/strings/SimpleRegex.h"

#include <absl/strings/ascii.h>

#include "base/ByteScan.h"
#include "functions/scalar/strings/Text.h"

namespace millrace {
namespace {

constexpr size_t kUnbounded = ~size_t{0};
/// Bounds the depth of recursion, in compiling and in matching.
constexpr size_t kLongestPattern = 256;

}  // namespace

/// Each method reads one construct from the front of the pattern, and returns false if it is not a simple one.
class SimpleRegex::Compiler {
    using Kind = Instruction::Kind;

public:
    Compiler(std::string_view pattern, std::vector<Instruction>& program) : rest_(pattern), program_(program) {}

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
        CharacterSet set;
        if (skip(".")) {
            set.has.fill(true);
            return repeat(set);
        }
        if (skip("[")) return bracket(set) && repeat(set);
        if (namedClass(set)) return repeat(set);
        const std::string_view character = literal();
        if (character.empty()) return false;
        if (atRepeat()) {
            set.has[static_cast<UInt8>(character[0])] = true;
            return character.size() == 1 && repeat(set);
        }
        if (!extends) program_.push_back({.kind = Kind::Literal});
        program_.back().literal = Needle(program_.back().literal.text() + std::string(character));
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

    bool namedClass(CharacterSet& set) {
        if (rest_.size() < 2 || rest_[0] != '\\' || !std::string_view("dDsSwW").contains(rest_[1])) return false;
        const char name = absl::ascii_tolower(rest_[1]);
        for (size_t byte = 0; byte < set.has.size(); ++byte) {
            bool member = absl::ascii_isdigit(byte);
            if (name == 's') member = absl::ascii_isspace(byte) && byte != '\v';
            if (name == 'w') member = absl::ascii_isalnum(byte) || byte == '_';
            if (member == (name == rest_[1])) set.has[byte] = true;
        }
        rest_.remove_prefix(2);
        return true;
    }

    bool bracket(CharacterSet& set) {
        const bool negated = skip("^");
        if (rest_.starts_with(']')) return false;
        while (!skip("]")) {
            if (rest_.starts_with("[:")) return false;
            if (namedClass(set)) continue;
            const std::string_view first = literal();
            const std::string_view last = !rest_.starts_with("-]") && skip("-") ? literal() : first;
            if (first.size() != 1 || last.size() != 1) return false;
            std::fill(set.has.begin() + first[0], set.has.begin() + last[0] + 1, true);
        }
        if (negated) std::ranges::transform(set.has, set.has.begin(), std::logical_not<>());
        return true;
    }

    bool number(size_t& value) {
        if (rest_.size() > 1 && rest_[0] == '0' && absl::ascii_isdigit(rest_[1])) return false;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        rest_.remove_prefix(end - rest_.data());
        return error == std::errc() && value <= kLongestPattern;
    }

    bool repeat(CharacterSet set) {
        set.gaps = std::ranges::count(set.has, false);
        set.gap = static_cast<char>(std::ranges::find(set.has, false) - set.has.begin());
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
    std::vector<Instruction>& program_;
    size_t groups_ = 0;
    bool extendsLiteral_ = false;
};

class SimpleRegex::Search {
    using Kind = Instruction::Kind;

public:
    Search(std::string_view text, std::span<const char*> bounds, Int64& budget)
        : begin_(text.data()), end_(text.data() + text.size()), bounds_(bounds), budget_(budget) {}

    /// Whether the program from `step` on matches at `at`. Running out of budget looks like a match, to end the search.
    bool matches(const Instruction* step, const char* at) {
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
        while (step->kind == Kind::Save) ++step;
        if (step->kind == Kind::Literal) return *at == step->literal.text()[0];
        if (step->kind == Kind::Repeat && step->least > 0) return step->set.has[static_cast<UInt8>(*at)];
        return step->kind != Kind::End || at == end_;
    }

    bool isBoundary(const char* at) const { return at == end_ || !isContinuation(*at); }

private:
    /// Passes one character of the set.
    bool advance(const CharacterSet& set, const char*& at) const {
        if (at == end_ || !set.has[static_cast<UInt8>(*at)]) return false;
        for (++at; !isBoundary(at);) ++at;
        return true;
    }

    const char* endOfRun(const CharacterSet& set, const char* at) const {
        if (set.gaps == 0) return end_;
        if (set.gaps == 1) return findByte(at, end_, set.gap);
        while (at != end_ && set.has[static_cast<UInt8>(*at)]) ++at;
        return at;
    }

    bool passLeast(const Instruction& repeat, const char*& at) const {
        for (size_t count = 0; count < repeat.least; ++count) {
            if (!advance(repeat.set, at)) return false;
        }
        return true;
    }

    const char* passMost(const Instruction& repeat, const char* from) {
        const char* at = repeat.most == kUnbounded ? endOfRun(repeat.set, from) : from;
        for (size_t count = repeat.least; repeat.most != kUnbounded && count < repeat.most && advance(repeat.set, at);)
            ++count;
        budget_ -= at - from;
        return at;
    }

    bool matchesRepeat(const Instruction* step, const char* at) {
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
    std::span<const char*> bounds_;
    Int64& budget_;
};

bool SimpleRegex::isPossessive(const Instruction* repeat) {
    using Kind = Instruction::Kind;
    const Instruction* next = repeat + 1;
    while (next->kind == Kind::Save) ++next;
    const auto& has = repeat->set.has;
    if (next->kind == Kind::Literal) return !has[static_cast<UInt8>(next->literal.text()[0])];
    if (next->kind == Kind::Repeat)
        return next->least > 0 && std::ranges::equal(has, next->set.has, std::not_fn(std::logical_and<>()));
    return next->kind == Kind::End || next->kind == Kind::Accept;
}

std::optional<SimpleRegex> SimpleRegex::compile(std::string_view pattern) {
    SimpleRegex regex;
    if (pattern.size() > kLongestPattern || !Compiler(pattern, regex.program_).alternatives()) return std::nullopt;
    regex.program_.push_back({.kind = Instruction::Kind::Accept});
    for (Instruction& instruction : regex.program_) {
        instruction.possessive =
            instruction.kind == Instruction::Kind::Repeat && instruction.greedy && isPossessive(&instruction);
        if (instruction.certain && instruction.literal.size() > regex.required_.size())
            regex.required_ = instruction.literal;
    }
    std::string opening;
    for (const Instruction* step = regex.program_.data();
         step->kind == Instruction::Kind::Save || step->kind == Instruction::Kind::Literal; ++step)
        opening += step->literal.text();
    regex.opening_ = Needle(opening);
    if (opening.size() > regex.required_.size()) regex.required_ = regex.opening_;
    return regex;
}

SimpleRegex::Outcome SimpleRegex::find(std::string_view text, size_t from, std::span<const char*> bounds,
                                       Int64& budget) const {
    std::ranges::fill(bounds, nullptr);
    Search search(text, bounds, budget);
    const Instruction* first = program_.data();
    const Instruction* opening = first;
    while (opening->kind == Instruction::Kind::Save) ++opening;
    const size_t last = isAnchored() ? 0 : text.size();
    for (; from <= last; ++from) {
        if (opening_.size() > 0) {
            from = opening_.find(text, from);
        } else if (opening->kind == Instruction::Kind::Repeat && opening->least > 0) {
            while (from < text.size() && !opening->set.has[static_cast<UInt8>(text[from])]) ++from;
        }
        if (from > last) break;
        const char* at = text.data() + from;
        if (!search.mayMatch(first, at) || !search.isBoundary(at) || !search.matches(first, at)) continue;
        // A match that was found as the budget ran out cannot be told from giving up.
        if (budget < 0) return Outcome::GaveUp;
        bounds[0] = at;
        return Outcome::Match;
    }
    return Outcome::NoMatch;
}

}  // namespace millrace
