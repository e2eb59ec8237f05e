#include "functions/scalar/strings/Regex.h"

#include <re2/re2.h>
#include <simdutf.h>

namespace millrace {

Regex::Regex(std::string_view pattern, Folding folding) {
    const bool utf8 = simdutf::validate_utf8(pattern.data(), pattern.size());
    RE2::Options options;
    options.set_log_errors(false);
    options.set_dot_nl(true);
    options.set_case_sensitive(folding == Folding::None);
    if (!utf8) options.set_encoding(RE2::Options::EncodingLatin1);
    general_ = std::make_shared<const RE2>(pattern, options);
    if (!general_->ok()) {
        fail(ErrorCode::CANNOT_COMPILE_REGEXP, "Cannot compile the regular expression '{}': {}", pattern,
             general_->error());
    }
    groups_ = general_->NumberOfCapturingGroups();
    if (utf8 && folding == Folding::None) simple_ = SimpleRegex::compile(pattern);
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
    if (!regex_->general_->Match(text_, from_, text_.size(), RE2::UNANCHORED, pieces_.data(),
                                 static_cast<int>(captures_))) {
        return false;
    }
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
