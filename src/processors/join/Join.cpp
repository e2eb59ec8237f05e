#include "processors/join/Join.h"

#include "pipeline/BasicTransforms.h"
#include "processors/join/JoiningTransform.h"

namespace millrace {
namespace {

void checkSupported(const JoinDescription& join) {
    using enum JoinStrictness;
    const bool isOneSided = join.kind == JoinKind::Left || join.kind == JoinKind::Right;
    if ((join.strictness == Semi || join.strictness == Anti) && !isOneSided) {
        fail(ErrorCode::NOT_IMPLEMENTED, "A SEMI or ANTI join must be LEFT or RIGHT");
    }
    if (join.strictness == Any && join.kind == JoinKind::Full) {
        fail(ErrorCode::NOT_IMPLEMENTED, "An ANY join cannot be FULL");
    }
    if (join.strictness == Asof && join.kind >= JoinKind::Right) {
        fail(ErrorCode::NOT_IMPLEMENTED, "An ASOF join must be INNER or LEFT");
    }
}

}  // namespace

void addJoin(QueryPipelineBuilder& left, QueryPipelineBuilder right, const JoinDescription& description,
             const Header& output, const FunctionContext& context, size_t chunkRows) {
    checkSupported(description);
    const size_t threads = left.maxThreads();
    const auto join = std::make_shared<SharedJoin>(description, left.header(), right.header(), output, chunkRows,
                                                   std::min(left.streamCount(), threads));
    // All who hold this let go when they are done, which frees its memory for the rest of the query.
    const auto build = std::make_shared<BuildSide>(description, left.header(), right.header());

    const bool rightHasTotals = right.hasTotals();
    const auto rightTotals = std::make_shared<Chunk>();
    right.dropExtremes();
    right.addSideTransform([&](const Header& input) {
        return makeTransform("TakingTotalsTransform", input, input,
                             [rightTotals](Chunk& chunk) { *rightTotals = std::move(chunk); });
    });
    right.appendTotalsToStream();
    if (rightHasTotals && !left.hasTotals()) {
        left.setTotals(makeSource(left.header(), Chunk(defaultsOf(left.header(), 1), 1)));
    }

    const auto makeFiller = [&](const Header& input) {
        return makeSink("FillingRightJoinSide", input, [join](const Chunk& chunk) { join->addRight(chunk); });
    };
    const size_t rightStreams = right.streamCount();
    left.runFirst(std::move(right), makeFiller, [=] {
        if (join->finishRight(*build, rightStreams, threads)) build->publishKeyFilters(context, threads);
    });
    left.dropExtremes();
    left.addSideTransform([&](const Header& input) {
        return makeTransform("JoiningTotalsTransform", input, output,
                             [=](Chunk& chunk) { chunk = join->assembler.ofTotals(chunk, *rightTotals); });
    });
    left.addSimpleTransform([&](const Header& /*input*/) { return makeJoiningTransform(join, build); });
    if (!description.givesUnmatchedRight()) return;

    Sources unmatched;
    for (size_t i = 0; i < left.streamCount(); ++i) {
        unmatched.push_back(makeSource("UnmatchedRowsSource", output, [join, held = build] mutable {
            std::optional<Chunk> chunk = join->nextUnmatchedRight(*held);
            if (!chunk) held = nullptr;
            return chunk;
        }));
    }
    left.addTrailingSources(std::move(unmatched));
}

}  // namespace millrace
