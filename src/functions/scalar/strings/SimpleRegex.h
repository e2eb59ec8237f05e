#pragma once

#include <optional>
#include <vector>

#include "functions/scalar/strings/Needle.h"

namespace millrace {

/// A backtracking matcher for everyday regular expressions: literals, ASCII classes and their negations, repeats of
/// those, groups, optional groups, alternatives, `^`, `$` and a leading `(?i)`. It finds the match and the captures
/// that RE2 does, several times as fast. Its work is bounded, and when it gives up RE2 takes over.
class SimpleRegex {
public:
    enum class Outcome : UInt8 { Match, NoMatch, GaveUp };

    /// Empty if the pattern, which RE2 has accepted, needs more than this class does.
    static std::optional<SimpleRegex> compile(std::string_view pattern, bool ignoresCase = false);

    /// Whether find() may be given this padded text. Letters past ASCII fold to some within it, and a negated class
    /// has no invalid character.
    bool canSearch(std::string_view text) const {
        return ignoresCase_ ? isAscii(text) : !repeatsPastAscii_ || isValidUtf8(text);
    }

    /// Finds the first match at or after `from`. `bounds` gets the start and end of the match and of each group, or
    /// nulls for a group that took no part. Each step costs one of the `budget`.
    Outcome find(std::string_view text, size_t from, std::span<const char*> bounds, Int64& budget) const;

    /// The longest literal that every match has, in any text.
    const Needle& required() const { return required_; }
    /// No match starts before this offset, in a text where required() first occurs at `required`.
    size_t earliestStart(std::string_view text, size_t required) const {
        return requiredOpens_ ? offsetFromEnd(text.substr(0, required), beforeOpening_, TextUnit::Character) : 0;
    }
    /// The bytes that a text with a match can start with.
    ByteSet firstBytes() const;
    bool isAnchored() const { return program_.front().kind == Instruction::Kind::Begin; }

private:
    struct Instruction {
        enum class Kind : UInt8 {
            Literal,  ///< literal
            Repeat,   ///< From `least` to `most` characters of `set`, the most first if `greedy`.
            Fork,     ///< Tries what follows, and then `target` instructions further on.
            Jump,     ///< Goes `target` instructions on.
            Save,     ///< Notes the position in bound `target`.
            Begin,
            End,
            Accept,
        };
        Kind kind;
        bool greedy = true;
        /// What follows cannot start with a character of the set, so a Repeat need never give one back.
        bool possessive = false;
        /// Every match passes through it.
        bool certain = true;
        size_t target = 0;
        size_t least = 1;
        size_t most = 1;
        Needle literal{};
        /// For a Literal, the bytes that it may start with.
        ByteSet set{};

        /// Whether it fails unless the next byte is in the set.
        bool needsCharacter() const { return kind == Kind::Literal || (kind == Kind::Repeat && least > 0); }
    };

    static const Instruction* afterSaves(const Instruction* step) {
        while (step->kind == Instruction::Kind::Save) ++step;
        return step;
    }
    static bool isPossessive(const Instruction* repeat);
    void findLiterals();

    class Compiler;
    class Search;

    std::vector<Instruction> program_;
    Needle required_;
    /// The first literal of every match, across the starts and ends of groups, and the most characters before it.
    Needle opening_;
    size_t beforeOpening_ = 0;
    bool requiredOpens_ = false;
    bool ignoresCase_ = false;
    bool repeatsPastAscii_ = false;
    bool hasOptionalGroups_ = false;
};

}  // namespace millrace
