#include "processors/join/Join.h"

#include "columns/ColumnOperations.h"
#include "pipeline/BasicTransforms.h"
#include "processors/ColumnPositions.h"
#include "processors/join/Matcher.h"

namespace millrace {
namespace {

Columns defaultsOf(const Header& header, size_t rows) {
    Columns columns;
    for (const Field& field : header) columns.push_back(defaultColumn(field.type, rows));
    return columns;
}

/// Puts a join's output together from the columns of its sides.
class Assembler {
public:
    Assembler(const Header& left, const Header& right, Header output) : output_(std::move(output)) {
        for (size_t i = 0; i < output_.size(); ++i) {
            if (const auto position = findColumn(left, output_[i].id)) {
                left_.add(*position, i);
            } else if (const auto other = findColumn(right, output_[i].id)) {
                right_.add(*other, i);
            } else {
                mark_ = i;
            }
        }
    }

    Chunk ofPairs(const Chunk& left, const Columns& right, const RowPairs& pairs) const {
        Columns columns(output_.size());
        const bool isEachRowOnce =
            pairs.size() == left.rows() && std::ranges::adjacent_find(pairs.left) == pairs.left.end();
        Columns fromLeft = columnsAt(left.columns(), left_.from);
        left_.place(isEachRowOnce ? std::move(fromLeft) : select(std::move(fromLeft), pairs.left), columns);
        if (pairs.hasGaps) {
            for (size_t i = 0; i < right_.to.size(); ++i) {
                columns[right_.to[i]] = takeOrDefault(right[right_.from[i]], pairs.right, output_[right_.to[i]].type);
            }
        } else {
            right_.place(select(columnsAt(right, right_.from), pairs.right), columns);
        }
        if (mark_) {
            PodVector<UInt8> marks(pairs.size());
            std::ranges::transform(pairs.right, marks.begin(), [](UInt32 row) { return row != kNoRow; });
            columns[*mark_] = Column::fixed(std::move(marks));
        }
        return {std::move(columns), pairs.size()};
    }

    /// One row, of which either side may be missing.
    Chunk ofTotals(const Chunk& left, const Chunk& right) const {
        Columns columns = defaultsOf(output_, 1);
        if (left.rows() != 0) left_.place(slice(columnsAt(left.columns(), left_.from), 0, 1), columns);
        if (right.rows() != 0) right_.place(slice(columnsAt(right.columns(), right_.from), 0, 1), columns);
        return {std::move(columns), 1};
    }

    Chunk ofRightOnly(const Columns& right, Rows rows) const {
        Columns columns = defaultsOf(output_, rows.size());
        right_.place(select(columnsAt(right, right_.from), rows), columns);
        return {std::move(columns), rows.size()};
    }

private:
    struct Side {
        void add(size_t input, size_t output) {
            from.push_back(input);
            to.push_back(output);
        }
        void place(Columns own, Columns& output) const {
            for (size_t i = 0; i < own.size(); ++i) output[to[i]] = std::move(own[i]);
        }

        std::vector<size_t> from;
        std::vector<size_t> to;
    };

    Header output_;
    Side left_;
    Side right_;
    std::optional<size_t> mark_;
};

class JoiningTransform final : public InflatingTransform {
public:
    JoiningTransform(const Header& input, const Header& output, std::shared_ptr<BuildSide> build, size_t chunkRows)
        : InflatingTransform(input, output),
          build_(std::move(build)),
          matcher_(*build_, input, chunkRows),
          assembler_(input, build_->header(), output) {}

    std::string name() const override { return "JoiningTransform"; }

private:
    void consume(Chunk chunk) override {
        if (build_->rows() == 0 && !matcher_.givesUnmatchedLeft()) return stopReading();
        chunk_ = std::move(chunk);
        matcher_.start(chunk_);
    }

    std::optional<Chunk> generate() override {
        if (matcher_.isDone()) return std::nullopt;
        const RowPairs& pairs = matcher_.next();
        return pairs.size() == 0 ? Chunk() : assembler_.ofPairs(chunk_, build_->columns(), pairs);
    }

    std::shared_ptr<BuildSide> build_;
    Matcher matcher_;
    Assembler assembler_;
    Chunk chunk_;
};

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
    const auto build = std::make_shared<BuildSide>(description, left.header(), right.header(), context);
    const Assembler assembler(left.header(), right.header(), output);
    const size_t threads = left.maxThreads();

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
        return makeSink("FillingRightJoinSide", input, [build](Chunk chunk) { build->add(std::move(chunk)); });
    };
    left.runFirst(std::move(right), makeFiller, [build, threads] { build->finish(threads); });
    left.dropExtremes();
    left.addSideTransform([&](const Header& input) {
        return makeTransform("JoiningTotalsTransform", input, output,
                             [=](Chunk& chunk) { chunk = assembler.ofTotals(chunk, *rightTotals); });
    });
    left.addSimpleTransform(
        [&](const Header& input) { return std::make_unique<JoiningTransform>(input, output, build, chunkRows); });
    if (description.kind < JoinKind::Right || description.strictness == JoinStrictness::Semi) return;

    Sources unmatched;
    for (size_t i = 0; i < left.streamCount(); ++i) {
        unmatched.push_back(makeSource("UnmatchedRowsSource", output, [=] {
            return build->takeUnusedRows(chunkRows).transform(
                [&](const PodVector<UInt32>& rows) { return assembler.ofRightOnly(build->columns(), rows); });
        }));
    }
    left.addTrailingSources(std::move(unmatched));
}

}  // namespace millrace
