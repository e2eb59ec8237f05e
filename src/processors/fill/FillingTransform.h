#pragma once

#include "expression/Expr.h"
#include "pipeline/Processor.h"
#include "processors/fill/FillGrid.h"

namespace millrace {

struct Filling {
    /// Each run of rows that tie in these keys is filled by itself, and the added rows repeat the keys.
    SortDescription prefix;
    std::vector<FillAxis> axes;
    /// In an added row, these columns are computed from the row before. Any others take their defaults.
    Header interpolated;
    Exprs interpolations;
};

/// Adds to a sorted stream the rows that it lacks.
ProcessorPtr makeFillingTransform(const Header& header, Filling filling, size_t chunkRows);

}  // namespace millrace
