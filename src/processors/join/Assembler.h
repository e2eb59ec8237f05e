#pragma once

#include "processors/join/Matcher.h"

namespace millrace {

/// Puts a join's output together from the columns of its sides.
class Assembler {
public:
    Assembler(const Header& left, const Header& right, Header output);

    Chunk ofPairs(const Chunk& left, const Columns& right, const RowPairs& pairs) const;
    Chunk ofRightOnly(const Columns& right, Rows rows) const;
    /// One row, of which either side may be missing.
    Chunk ofTotals(const Chunk& left, const Chunk& right) const;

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

Columns defaultsOf(const Header& header, size_t rows);

}  // namespace millrace
