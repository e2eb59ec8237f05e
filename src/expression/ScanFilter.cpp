#include "expression/ScanFilter.h"

#include <chrono>

#include "base/Error.h"
#include "base/Vectorize.h"
#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"

namespace millrace {
namespace {

/// How much of what was measured is kept with each new block, so that the order follows the data.
constexpr double kMemory = 0.75;
/// A dynamic filter that passes more than this share of its rows sits out, and is tried again every few blocks.
constexpr double kUselessShare = 0.75;
constexpr UInt64 kBlocksBetweenTrials = 16;
/// Rough nanoseconds to load a row, until it has been measured.
constexpr double kFixedLoadCost = 0.5;
constexpr double kVariableLoadCost = 10;

/// Whether a predicate compares a column with a constant, and so is cheap and cannot fail.
bool isSimpleComparison(const Expr& predicate) {
    return predicate.role() >= Role::Equals && predicate.role() <= Role::GreaterOrEquals &&
           predicate.arguments[0]->isColumn() && predicate.arguments[1]->isConstant();
}

/// Puts the simple comparisons of one column together, so that the two ends of a range load it once.
std::vector<Exprs> grouped(const Exprs& filters) {
    std::vector<Exprs> groups;
    std::unordered_map<ColumnId, size_t> groupOfColumn;
    for (const ExprPtr& filter : filters) {
        size_t group = groups.size();
        if (isSimpleComparison(*filter)) {
            group = groupOfColumn.try_emplace(filter->arguments[0]->column, group).first->second;
        }
        if (group == groups.size()) groups.emplace_back();
        groups[group].push_back(filter);
    }
    return groups;
}

}  // namespace

void appendFlagged(Flags flags, const RowSelection& rows, PodVector<UInt32>& selected) {
    const PodVector<UInt32> flagged = positionsOf(flags.first(rows.count));
    vectorized([rows, at = Rows(flagged), out = selected.extend(flagged.size())] {
        if (rows.isRange()) {
            for (size_t i = 0; i < at.size(); ++i) out[i] = rows.begin + at[i];
        } else {
            for (size_t i = 0; i < at.size(); ++i) out[i] = rows.positions[at[i]];
        }
    });
}

/// One filter, or several on the same column, and what has been learnt about it.
class ScanFilter::Condition {
public:
    Condition(const Header& input, Exprs conjuncts) { prepare(input, std::move(conjuncts)); }
    explicit Condition(DynamicFilterPtr dynamic) : dynamic_(std::move(dynamic)) {}

    bool isDeterministic() const { return conjuncts_.empty() || conjuncts_.front()->deterministic; }
    bool isUseless() const { return dynamic_ && passShare() > kUselessShare; }
    /// The cost of rejecting a row.
    double rank() const { return (nanoseconds_ / tested_) / std::max(1 - passShare(), 1e-3); }

    Verdict enter(const Header& input, LazyBlock& block) {
        entryFlags_.reset();
        // A dynamic filter with nothing published yet may still come to have something during this block.
        if (!refresh(input)) return Verdict::Some;
        return analysis_->judge([&](size_t index) { return block.range(columns_[index]); });
    }

    /// Takes up a dynamic filter's newest predicate. Returns whether there is any.
    bool refresh(const Header& input) {
        if (dynamic_ && dynamic_->version() != version_) {
            version_ = dynamic_->version();
            prepare(input, {dynamic_->predicate()});
        }
        return !conjuncts_.empty();
    }

    void select(LazyBlock& block, const RowSelection& rows, PodVector<UInt32>& selected) {
        const auto start = std::chrono::steady_clock::now();
        const size_t before = selected.size();
        if (!selectByEntry(block, rows, selected)) {
            Columns loaded;
            for (const size_t column : columns_) loaded.push_back(block.load(column, rows));
            appendFlagged(evaluate(loaded, rows.count).as<UInt8>(), rows, selected);
        }
        if (!std::exchange(measured_, true)) tested_ = passed_ = nanoseconds_ = 0;
        tested_ += static_cast<double>(rows.count);
        passed_ += static_cast<double>(selected.size() - before);
        nanoseconds_ += std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
        ranInBlock_ = true;
    }

    void age() {
        if (!std::exchange(ranInBlock_, false)) return;
        tested_ *= kMemory;
        passed_ *= kMemory;
        nanoseconds_ *= kMemory;
    }

private:
    double passShare() const { return passed_ / tested_; }

    void prepare(const Header& input, Exprs conjuncts) {
        conjuncts_ = std::move(conjuncts);
        const ExprPtr& predicate = conjuncts_.front();
        entryFlags_.reset();
        columns_.clear();
        Header read;
        double cost = estimateCost(*predicate);
        for (const ColumnId id : columnsOf(predicate)) {
            columns_.push_back(positionOf(input, id));
            read.push_back(input[columns_.back()]);
            cost += read.back().type.width() != 0 ? kFixedLoadCost : kVariableLoadCost;
        }
        evaluator_.emplace(read, conjuncts_);
        analysis_.emplace(conjuncts_, makeColumns(read));
        mayTestEntries_ = read.size() == 1 && predicate->deterministic;
        if (!measured_) nanoseconds_ = cost;
    }

    Buffer evaluate(const Columns& columns, size_t rows) {
        const Columns results = evaluator_->evaluate(columns, rows);
        Buffer flags = truthFlags(results.front(), conjuncts_.front()->type);
        for (size_t i = 1; i < results.size(); ++i) {
            const Buffer further = truthFlags(results[i], conjuncts_[i]->type);
            PodVector<char> both(rows);
            vectorized([rows, left = flags.data(), right = further.data(), out = both.data()] {
                std::transform(left, left + rows, right, out, std::bit_and<char>());
            });
            flags = std::move(both);
        }
        return flags;
    }

    /// Tests each of the column's entries once for the whole block. False if that cannot be done.
    bool selectByEntry(LazyBlock& block, const RowSelection& rows, PodVector<UInt32>& selected) {
        if (!entryFlags_) {
            const ColumnPtr entries = mayTestEntries_ ? block.entries(columns_.front(), rows) : nullptr;
            if (!entries) return false;
            try {
                entryFlags_ = evaluate({entries}, entries->size());
            } catch (const Error&) {
                // The entry at fault may belong to none of these rows.
                mayTestEntries_ = false;
                return false;
            }
            anyEntryPasses_ = std::memchr(entryFlags_->data(), 1, entryFlags_->size()) != nullptr;
        }
        if (anyEntryPasses_) block.selectByEntry(columns_.front(), entryFlags_->as<UInt8>(), rows, selected);
        return true;
    }

    DynamicFilterPtr dynamic_;
    UInt64 version_ = 0;
    Exprs conjuncts_;
    /// Positions in the scan's input.
    std::vector<size_t> columns_;
    std::optional<Evaluator> evaluator_;
    std::optional<RangeAnalysis> analysis_;

    bool mayTestEntries_ = false;
    std::optional<Buffer> entryFlags_;
    bool anyEntryPasses_ = false;

    /// Until the first measurement, a guess for one row.
    bool measured_ = false;
    bool ranInBlock_ = false;
    double tested_ = 1;
    double passed_ = 0.5;
    double nanoseconds_ = 1;
};

ScanFilter::ScanFilter(Header input, const Exprs& filters, const std::vector<DynamicFilterPtr>& dynamicFilters)
    : input_(std::move(input)) {
    for (const Exprs& group : grouped(filters)) conditions_.push_back(std::make_unique<Condition>(input_, group));
    for (const DynamicFilterPtr& filter : dynamicFilters) conditions_.push_back(std::make_unique<Condition>(filter));
    mayReorder_ = std::ranges::all_of(conditions_, &Condition::isDeterministic);
}

ScanFilter::~ScanFilter() = default;

Verdict ScanFilter::enter(LazyBlock& block) {
    open_.clear();
    ++blockNumber_;
    const bool isTrial = blockNumber_ % kBlocksBetweenTrials == 0 || std::has_single_bit(blockNumber_);
    for (const auto& condition : conditions_) {
        const Verdict verdict = condition->enter(input_, block);
        if (verdict == Verdict::None) return Verdict::None;
        condition->age();
        if (verdict == Verdict::Some && (isTrial || !condition->isUseless())) open_.push_back(condition.get());
    }
    return open_.empty() ? Verdict::All : Verdict::Some;
}

void ScanFilter::select(LazyBlock& block, const RowSelection& rows, PodVector<UInt32>& selected) {
    std::vector<Condition*> order;
    for (Condition* condition : open_) {
        if (condition->refresh(input_)) order.push_back(condition);
    }
    if (mayReorder_ && order.size() > 1) {
        std::vector<Condition*> cheapest = order;
        std::ranges::sort(cheapest, {}, &Condition::rank);
        try {
            return run(cheapest, block, rows, selected);
        } catch (const Error&) {
            // A filter may have met a row that one written before it rejects. If not, it fails again.
            mayReorder_ = false;
        }
    }
    run(order, block, rows, selected);
}

void ScanFilter::run(std::span<Condition* const> order, LazyBlock& block, RowSelection rows,
                     PodVector<UInt32>& selected) {
    if (order.empty()) {
        if (!rows.isRange()) return selected.append(rows.listed());
        UInt32* out = selected.extend(rows.count);
        std::iota(out, selected.end(), rows.begin);
        return;
    }
    for (Condition* condition : order.first(order.size() - 1)) {
        nextSurvivors_.clear();
        condition->select(block, rows, nextSurvivors_);
        if (nextSurvivors_.empty()) return;
        std::swap(survivors_, nextSurvivors_);
        rows = RowSelection::of(survivors_);
    }
    order.back()->select(block, rows, selected);
}

}  // namespace millrace
