#include "formats/FormatRegistry.h"

namespace millrace {
namespace {

class NullWriter final : public FormatWriter {
public:
    void write(const Chunk& /*chunk*/) override {}
    void finish() override {}
};

void define(std::vector<FormatDefinition>& formats) {
    formats.push_back({.name = "Null", .appendable = true, .write = [](const auto&... /*arguments*/) {
                           return std::make_unique<NullWriter>();
                       }});
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
