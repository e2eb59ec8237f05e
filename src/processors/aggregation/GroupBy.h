#pragma once

#include "columns/Chunk.h"
#include "expression/Evaluator.h"
#include "processors/aggregation/Aggregation.h"
#include "processors/aggregation/GroupByDescription.h"

namespace millrace {

/// The state that the threads of one GROUP BY share.
///
/// At its centre is an Aggregation by all the keys. A function of distinct rows, such as uniqExact, keeps no sets in
/// it: an earlier Aggregation by the keys and the arguments finds those rows, which stays parallel however few the
/// groups are. Grouping sets and totals are later Aggregations, of its states and of distinct rows of their own.
class GroupBy {
public:
    GroupBy(const Header& input, GroupByDescription description, size_t threads, size_t chunkRows);

    /// One thread's way in.
    class Intake {
    public:
        explicit Intake(GroupBy& groupBy);
        void add(const Chunk& chunk);

    private:
        const GroupBy& groupBy_;
        Collector* main_ = nullptr;
        std::vector<Collector*> distinct_;
    };

    /// Call it once, after all input and before any output.
    void seal();

    /// One thread's way out. Together they give each group once.
    class Outlet {
    public:
        explicit Outlet(GroupBy& groupBy);
        /// Nothing at the end. A chunk may have no rows.
        std::optional<Chunk> next();

    private:
        struct ResultFilter {
            DynamicFilterPtr filter;
            size_t function;
            UInt64 version = 0;
            std::optional<Evaluator> evaluator;
            DataType type;
        };

        void dropFiltered(PodVector<UInt32>& groups);

        GroupBy& groupBy_;
        std::vector<ResultFilter> filters_;
        size_t set_ = 0;
        std::optional<GroupTable> table_;
        size_t nextGroup_ = 0;
    };

    /// Requires `withTotals`. Gives them once, and never if the query has ended without reading the input.
    std::optional<Chunk> totals();

private:
    struct DistinctRows {
        std::vector<size_t> arguments;
        std::unique_ptr<Aggregation> aggregation;
        DataTypes types;
        std::vector<size_t> functions;
    };
    struct GroupingSet {
        /// Positions among the keys.
        std::vector<size_t> keys;
        Aggregation* aggregation;
    };

    void feedThroughDistinctRows(const Header& input, size_t function, const std::vector<size_t>& arguments);
    GroupingSet makeSet(std::vector<size_t> keys, bool emptyInputGivesGroup);
    DataTypes typesOfKeys(const std::vector<size_t>& keys) const;
    std::unique_ptr<Aggregation> makeDistinctRows(const std::vector<size_t>& keys, const DataTypes& arguments) const;
    /// From columns that are `keyCount` keys and then the arguments.
    std::vector<Feed> feedsOf(const DistinctRows& rows, size_t keyCount) const;
    void drainDistinctRows(DistinctRows& rows);
    void drainIntoSets();
    /// The last outlet to end frees the groups, for the sake of the operators that come later.
    void closeOutlet();
    Columns outputColumns(const GroupingSet& set, size_t setIndex, const GroupTable& table, Rows groups) const;

    GroupByDescription description_;
    size_t threads_;
    size_t chunkRows_;
    std::vector<size_t> keyPositions_;
    AggregateFunctions functions_;
    std::vector<Feed> directFeeds_;
    std::vector<DistinctRows> distinctRows_;

    std::vector<std::unique_ptr<Aggregation>> aggregations_;
    GroupingSet main_;
    /// What the outlets give: the main aggregation, unless there are grouping sets or totals.
    std::vector<GroupingSet> outputs_;
    std::optional<GroupingSet> totals_;
    std::atomic<bool> hasTotals_ = false;
    std::atomic<size_t> openOutlets_ = 0;
};

}  // namespace millrace
