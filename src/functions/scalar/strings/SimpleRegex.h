#pragma once

#include <optional>
#include <vector>

#include "functions/scalar/strings/Needle.h"

namespace millrace {

/// A backtracking matcher for everyday regular expressions: literals, ASCII classes and their negations, repeats of
/// those, groups, optional groups, alternatives, `^` and `$`. On valid UTF-8 it finds the match and the captures that
/// RE2 does, several times as fast. Its work is bounded, and when it gives up RE2 takes over.
class SimpleRegex {
public:
    enum class Outcome : UInt8 { Match, NoMatch, GaveUp };

    /// Empty if the pattern, which RE2 has accepted, needs more than this class does.
    static std::optional<SimpleRegex> compile(std::string_view pattern);

    /// Finds the first match at or after `from`. `bounds` gets the start and end of the match and of each group, or
    /// nulls for a group that took no part. Each step costs one of the `budget`.
    Outcome find(std::string_view text, size_t from, std::span<const char*> bounds, Int64& budget) const;

    /// The longest literal that every match has.
    const Needle& required() const { return required_; }
    bool isAnchored() const { return program_.front().kind == Instruction::Kind::Begin; }

private:
    /// The characters that a repeat accepts. It has all of those past ASCII, or none.
    struct CharacterSet {
        std::array<bool, 256> has{};
        /// The number of bytes that it lacks, and one of them.
        size_t gaps = 0;
        char gap = 0;
    };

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
        CharacterSet set{};
    };

    static bool isPossessive(const Instruction* repeat);

    class Compiler;
    class Search;

    std::vector<Instruction> program_;
    Needle required_;
    /// The literal that every match starts with, across the starts and ends of groups.
    Needle opening_;
};

}  // namespace millrace
