#include <random>

#include <gtest/gtest.h>
#include <re2/re2.h>

#include "functions/scalar/strings/SimpleRegex.h"

namespace millrace {
namespace {

class PatternTest : public testing::Test {
protected:
    size_t below(size_t limit) { return random_() % limit; }
    std::string pick(std::initializer_list<const char*> choices) { return choices.begin()[below(choices.size())]; }

    std::string randomText(size_t longest) {
        std::string text;
        for (size_t left = below(longest + 1); left > 0; --left)
            text += pick({"a", "a", "b", "b", "A", "1", "/", ".", " ", "\n", "é", "я"});
        return text;
    }

    std::string randomPattern(int depth) {
        std::string pattern;
        for (size_t left = below(5); left > 0; --left) {
            if (depth > 0 && below(4) == 0) {
                pattern += pick({"(", "(?:"}) + randomPattern(depth - 1) + pick({")", ")", ")?"});
            } else if (below(6) == 0) {
                pattern += pick({"^", "$", "|", "é", "ab"});
            } else {
                pattern += pick({"a", "b", "/", "\\.", ".", "[^/]", "[a-b1]", "[^\\d ]", "\\w", "\\S", "[.-]"});
                pattern += pick({"", "", "", "?", "*", "+", "*?", "+?", "??", "{2}", "{1,2}", "{2,}", "{0,2}?"});
            }
        }
        return pattern;
    }

    /// The text, with the padding that a column has.
    std::string_view padded(const std::string& text) {
        storage_ = text + std::string(kPadding, 'a');
        return {storage_.data(), text.size()};
    }

private:
    std::mt19937 random_{7};  // NOLINT(bugprone-random-generator-seed)
    std::string storage_;
};

void expectSameMatch(const SimpleRegex& simple, const RE2& reference, std::string_view text) {
    std::vector<std::string_view> groups(reference.NumberOfCapturingGroups() + 1);
    const bool found =
        reference.Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(groups.size()));
    std::vector<const char*> bounds(2 * groups.size());
    Int64 budget = 1'000'000'000;
    ASSERT_EQ(simple.find(text, 0, bounds, budget),
              found ? SimpleRegex::Outcome::Match : SimpleRegex::Outcome::NoMatch);
    if (!found) return;
    EXPECT_TRUE(text.contains(simple.required().text()));
    for (size_t i = 0; i < groups.size(); ++i) {
        ASSERT_EQ(static_cast<const void*>(bounds[2 * i]), groups[i].data()) << "group " << i;
        ASSERT_EQ(std::string_view(bounds[2 * i], bounds[(2 * i) + 1]), groups[i]) << "group " << i;
    }
}

TEST_F(PatternTest, SimpleRegexAgreesWithRe2) {
    RE2::Options options;
    options.set_dot_nl(true);
    for (int round = 0; round < 3000 && !HasFailure(); ++round) {
        const std::string pattern = (below(4) == 0 ? "(?i)" : "") + randomPattern(2);
        const RE2 reference(pattern, options);
        const std::optional<SimpleRegex> simple = SimpleRegex::compile(pattern);
        if (pattern.starts_with("(?i)") && pattern.contains("é")) continue;
        if (!reference.ok() || !simple) FAIL() << pattern;
        for (int i = 0; i < 20; ++i) {
            const std::string_view text = padded(randomText(10));
            SCOPED_TRACE(fmt::format("/{}/ on '{}'", pattern, text));
            if (simple->canSearch(text)) expectSameMatch(*simple, reference, text);
        }
    }
}

TEST_F(PatternTest, SimpleRegexGivesUpWhenItsBudgetIsSpent) {
    const std::optional<SimpleRegex> simple = SimpleRegex::compile("a*a*a*a*a*b");
    if (!simple) FAIL();
    std::array<const char*, 2> bounds{};
    Int64 budget = 1000;
    EXPECT_EQ(simple->find(padded(std::string(200, 'a')), 0, bounds, budget), SimpleRegex::Outcome::GaveUp);
}

TEST_F(PatternTest, NeedleFindsWhatAPlainSearchDoes) {
    for (int round = 0; round < 20000; ++round) {
        const std::string needle = randomText(3);
        const std::string_view text = padded(randomText(150));
        const size_t from = below(text.size() + 2);
        ASSERT_EQ(Needle(needle).find(text, from), text.find(needle, from)) << needle << " in " << text;
    }
}

}  // namespace
}  // namespace millrace
