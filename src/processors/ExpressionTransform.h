#pragma once

#include "expression/Evaluator.h"
#include "pipeline/Transform.h"

namespace millrace {

/// Replaces a chunk's columns with expressions over them, one for each column of the output.
class ExpressionTransform final : public SimpleTransform {
public:
    ExpressionTransform(const Header& input, const Header& output, const Exprs& exprs)
        : SimpleTransform(input, output), evaluator_(input, exprs) {}

    std::string name() const override { return "ExpressionTransform"; }

private:
    void transform(Chunk& chunk) override {
        chunk.setColumns(evaluator_.evaluate(chunk.columns(), chunk.rows()), chunk.rows());
    }

    Evaluator evaluator_;
};

}  // namespace millrace
