#pragma once

#include "expression/Evaluator.h"
#include "pipeline/Transform.h"

namespace millrace {

/// Keeps the rows for which a predicate is neither zero nor NULL, and of their columns those in `output`.
class FilterTransform final : public SimpleTransform {
public:
    FilterTransform(const Header& input, const Header& output, ExprPtr predicate);

    std::string name() const override { return "FilterTransform"; }

private:
    void transform(Chunk& chunk) override;

    ExprPtr predicate_;
    /// Gives the output's columns, then the predicate.
    Evaluator evaluator_;
};

}  // namespace millrace
