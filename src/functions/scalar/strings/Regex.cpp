#include "functions/scalar/strings/Regex.h"

#include <re2/re2.h>
#include <simdutf.h>

namespace millrace {
namespace {

bool isValidUtf8(std::string_view text) {
    // Most text is ASCII, and short: reading it as words, the last of them partly padding, is faster than a call.
    constexpr UInt64 kHighBits = 0x8080808080808080;
    UInt64 seen = 0;
    for (size_t at = 0; at < text.size(); at += 4 * sizeof(UInt64)) {
        std::array<UInt64, 4> words{};
        std::memcpy(words.data(), text.data() + at, sizeof(words));
        seen |= words[0] | words[1] | words[2] | words[3];
    }
    return (seen & kHighBits) == 0 || simdutf::validate_utf8(text.data(), text.size());
}

}  // namespace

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
    if (from_ > (regex_->isAnchored_ ? 0 : text_.size()) || !find()) return false;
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
