#include "functions/scalar/strings/Regex.h"

#include <simdutf.h>

namespace millrace {

Regex::Regex(std::string_view pattern, Folding folding)
    : general_(pattern, {.dotMatchesLineBreak = true,
                         .ignoresCase = folding != Folding::None,
                         .isLatin1 = !simdutf::validate_utf8(pattern.data(), pattern.size())}),
      groups_(general_.groups()) {
    if (folding == Folding::None && simdutf::validate_utf8(pattern.data(), pattern.size()))
        simple_ = SimpleRegex::compile(pattern);
    isAnchored_ = simple_ && simple_->isAnchored();
    if (simple_ && !isAnchored_) prefilter_ = simple_->required();
}

void RegexMatcher::start(const Regex& regex, std::string_view text, size_t groups) {
    constexpr Int64 kStepsPerByte = 8;
    constexpr Int64 kSpareSteps = 64;
    regex_ = &regex;
    text_ = text;
    from_ = 0;
    captures_ = groups + 1;
    bounds_.resize(2 * (regex.groups() + 1));
    budget_ = regex.simple_ && isValidUtf8(text) ? kSpareSteps + (kStepsPerByte * std::ssize(text)) : -1;
}

bool RegexMatcher::find() {
    if (budget_ >= 0) {
        const SimpleRegex::Outcome outcome = regex_->simple_->find(text_, from_, bounds_, budget_);
        if (outcome != SimpleRegex::Outcome::GaveUp) return outcome == SimpleRegex::Outcome::Match;
    }
    pieces_.resize(captures_);
    if (!regex_->general_.match(text_, from_, Re2::Anchor::None, pieces_)) return false;
    for (size_t i = 0; i < captures_; ++i) {
        bounds_[2 * i] = pieces_[i].data();
        bounds_[(2 * i) + 1] = pieces_[i].data() + pieces_[i].size();
    }
    return true;
}

bool RegexMatcher::next() {
    if (from_ > text_.size() || (from_ > 0 && regex_->isAnchored_) || !find()) return false;
    from_ = matchEnd();
    if (from_ == matchBegin())
        from_ += std::max<size_t>(offsetFromStart(text_.substr(from_), 1, TextUnit::Character), 1);
    return true;
}

bool RegexMatcher::any(const Regex& regex, std::string_view text) {
    start(regex, text);
    captures_ = 0;
    return find();
}

}  // namespace millrace
