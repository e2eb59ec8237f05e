#pragma once

#include "base/Re2.h"
#include "functions/scalar/strings/Pattern.h"
#include "functions/scalar/strings/SimpleRegex.h"

namespace millrace {

/// A regular expression in RE2's syntax, in which `.` matches a line break too. Thread-safe.
class Regex {
public:
    /// Fails with CANNOT_COMPILE_REGEXP.
    Regex(std::string_view pattern, Folding folding);

    /// Not counting the whole match.
    size_t groups() const { return groups_; }

    /// A literal that every match has, if one is known and a search for it would save work. Otherwise empty.
    const Needle& prefilter() const { return prefilter_; }

private:
    friend class RegexMatcher;

    Re2 general_;
    std::optional<SimpleRegex> simple_;
    size_t groups_;
    bool isAnchored_;
    Needle prefilter_;
};

using RegexArgument = PatternArgument<Regex, Folding>;

/// Walks through the matches in one text after another. Texts are a column's bytes, with its padding.
class RegexMatcher {
public:
    /// `groups` is how many will be read, after the whole match: RE2 is slower for each.
    void start(const Regex& regex, std::string_view text, size_t groups = 0);

    /// Makes next() find nothing.
    void finish() { from_ = std::string_view::npos; }
    /// Moves to the next match, which starts after the last one ends, and a character later if that was empty.
    bool next();

    /// Whether there is any match. For RE2 this is faster than next().
    bool any(const Regex& regex, std::string_view text);

    /// Group 0 is the whole match. One that took no part is empty.
    std::string_view group(size_t index) const { return {bounds_[2 * index], bounds_[(2 * index) + 1]}; }
    size_t matchBegin() const { return bounds_[0] - text_.data(); }
    size_t matchEnd() const { return bounds_[1] - text_.data(); }

private:
    bool find();

    const Regex* regex_ = nullptr;
    std::string_view text_;
    size_t from_ = 0;
    /// The work left for the simple matcher. When it is negative, RE2 does the matching.
    Int64 budget_ = 0;
    size_t captures_ = 0;
    std::vector<const char*> bounds_;
    std::vector<std::string_view> pieces_;
};

}  // namespace millrace
