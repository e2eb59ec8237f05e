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
    /// Where a search can start in a text that first has the prefilter() at `first`.
    size_t earliestStart(std::string_view text, const char* first) const {
        return prefilter_.size() == 0 ? 0 : simple_->earliestStart(text, first - text.data());
    }

private:
    friend class RegexMatcher;

    Re2 general_;
    std::optional<SimpleRegex> simple_;
    size_t groups_;
    bool isAnchored_;
    Needle prefilter_;
    ByteSet firstBytes_;
};

using RegexArgument = PatternArgument<Regex, Folding>;

/// Walks through the matches in one text after another. Texts are a column's bytes, with its padding.
class RegexMatcher {
public:
    /// `groups` is how many will be read, after the whole match: RE2 is slower for each.
    void start(const Regex& regex, std::string_view text, size_t groups = 0, size_t from = 0) {
        constexpr Int64 kStepsPerByte = 8;
        constexpr Int64 kSpareSteps = 64;
        regex_ = &regex;
        text_ = text;
        from_ = from;
        captures_ = groups + 1;
        bounds_.resize(2 * (regex.groups() + 1));
        const bool isSimple = regex.simple_ && regex.simple_->canSearch(text);
        budget_ = isSimple ? kSpareSteps + (kStepsPerByte * std::ssize(text)) : -1;
    }

    /// Makes next() find nothing.
    void finish() { from_ = std::string_view::npos; }
    /// Moves to the next match, which starts after the last one ends, and a character later if that was empty.
    bool next();

    /// Whether there is any match. For RE2 this is faster than next().
    bool any(const Regex& regex, std::string_view text, size_t from = 0) {
        if (!text.empty() && !regex.firstBytes_.contains(text[0])) return false;
        start(regex, text, 0, from);
        captures_ = 0;
        return find();
    }

    /// Group 0 is the whole match. One that took no part is empty.
    std::string_view group(size_t index) const { return {bounds_[2 * index], bounds_[(2 * index) + 1]}; }
    size_t matchBegin() const { return bounds_[0] - text_.data(); }
    size_t matchEnd() const { return bounds_[1] - text_.data(); }

private:
    bool find() {
        using Outcome = SimpleRegex::Outcome;
        const Outcome outcome = budget_ < 0 ? Outcome::GaveUp : regex_->simple_->find(text_, from_, bounds_, budget_);
        return outcome == Outcome::GaveUp ? findWithRe2() : outcome == Outcome::Match;
    }
    bool findWithRe2();

    const Regex* regex_ = nullptr;
    std::string_view text_;
    size_t from_ = 0;
    /// The work left for the simple matcher. When it is negative, RE2 does the matching.
    Int64 budget_ = 0;
    size_t captures_ = 0;
    PodVector<const char*> bounds_;
    PodVector<std::string_view> pieces_;
};

}  // namespace millrace
