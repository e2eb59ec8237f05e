#include <re2/re2.h>

#include "base/Error.h"
#include "base/Re2.h"

namespace millrace {
namespace {

class Re2Program final : public Re2::Program {
public:
    Re2Program(std::string_view pattern, const RE2::Options& options) : regex_(pattern, options) {
        if (regex_.ok()) return;
        fail(ErrorCode::CANNOT_COMPILE_REGEXP, "Cannot compile the regular expression '{}': {}", pattern,
             regex_.error());
    }

    size_t groups() const override { return regex_.NumberOfCapturingGroups(); }

    bool match(std::string_view text, size_t from, Re2::Anchor anchor,
               std::span<std::string_view> pieces) const override {
        static constexpr std::array kAnchors{RE2::UNANCHORED, RE2::ANCHOR_START, RE2::ANCHOR_BOTH};
        return regex_.Match(text, from, text.size(), kAnchors[std::to_underlying(anchor)], pieces.data(),
                            static_cast<int>(pieces.size()));
    }

private:
    RE2 regex_;
};

std::shared_ptr<const Re2::Program> compile(std::string_view pattern, Re2::Options wanted) {
    RE2::Options options(RE2::Quiet);
    options.set_dot_nl(wanted.dotMatchesLineBreak);
    options.set_case_sensitive(!wanted.ignoresCase);
    if (wanted.isLatin1) options.set_encoding(RE2::Options::EncodingLatin1);
    return std::make_shared<Re2Program>(pattern, options);
}

}  // namespace

extern "C" const Re2::Compiler kCompileRe2 = compile;

}  // namespace millrace
