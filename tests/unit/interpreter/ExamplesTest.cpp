#include "SessionFixture.h"
#include "expression/AggregateRegistry.h"
#include "expression/WindowRegistry.h"

namespace millrace {
namespace {

class Examples : public SessionFixture {
protected:
    /// An example is `expression => result`, where the rows of a result have spaces between them.
    void check(std::string_view example, std::string_view source) {
        constexpr std::string_view kArrow = " => ";
        const size_t arrow = example.rfind(kArrow);
        ASSERT_NE(arrow, std::string_view::npos) << example;
        std::string printed;
        try {
            printed = run(fmt::format("SELECT {} FROM {}", example.substr(0, arrow), source));
        } catch (const Error& error) {
            printed = error.describe();
        }
        std::ranges::replace(printed, '\n', ' ');
        EXPECT_EQ(printed, fmt::format("{} ", example.substr(arrow + kArrow.size()))) << example;
    }
};

TEST_F(Examples, OfScalarFunctionsGiveTheirResults) {
    for (const FunctionDefinition* function : FunctionRegistry::instance().all())
        check(function->example, "system.one");
}

TEST_F(Examples, OfAggregatesGiveTheirResults) {
    const AggregateRegistry& registry = AggregateRegistry::instance();
    for (const AggregateDefinition* function : registry.all()) check(function->example, "numbers(5)");
    for (const CombinatorDefinition& combinator : registry.combinators()) check(combinator.example, "numbers(5)");
}

TEST_F(Examples, OfWindowFunctionsGiveTheirResults) {
    for (const WindowDefinition& function : windowDefinitions()) check(function.example, "numbers(3)");
}

}  // namespace
}  // namespace millrace
