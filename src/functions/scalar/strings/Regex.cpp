#include "functions/scalar/strings/Regex.h"

namespace millrace {
namespace {

/// RE2 reads a pattern that is not UTF-8 as bytes.
bool isUtf8(std::string_view pattern) { return pattern.empty() || isValidUtf8(std::string_view(Text(pattern))); }

}  // namespace

Regex::Regex(std::string_view pattern, Folding folding)
    : general_(pattern,
               {.dotMatchesLineBreak = true, .ignoresCase = folding != Folding::None, .isLatin1 = !isUtf8(pattern)}),
      simple_(isUtf8(pattern) ? SimpleRegex::compile(pattern, folding != Folding::None) : std::nullopt),
      groups_(general_.groups()),
      isAnchored_(simple_ && simple_->isAnchored()),
      prefilter_(simple_ && !isAnchored_ ? simple_->required() : Needle()),
      firstBytes_(simple_ ? simple_->firstBytes() : ~ByteSet()) {}

bool RegexMatcher::findWithRe2() {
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
    if (from_ == matchBegin()) {
        from_ += std::max<size_t>(offsetFromStart(text_.substr(from_), 1, TextUnit::Character), 1);
    }
    return true;
}

}  // namespace millrace
