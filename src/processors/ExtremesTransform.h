#pragma once

#include "pipeline/Transform.h"

namespace millrace {

/// Passes rows on, and sums them up in two: each column's least and greatest value, leaving out NULLs and NaNs unless
/// there is nothing else. A tuple's are those of its elements.
class ExtremesTransform final : public SummarizingTransform {
public:
    explicit ExtremesTransform(const Header& header) : SummarizingTransform(header, header) {}
    std::string name() const override { return "ExtremesTransform"; }

private:
    void transform(Chunk& chunk) override;
    Chunk summarize() override { return extremes_.empty() ? Chunk() : Chunk(extremes_, 2); }

    Columns extremes_;
};

}  // namespace millrace
