#include "pipeline/Pipe.h"
#include "storage/TableRegistry.h"

namespace millrace {
namespace {

/// Takes any rows and keeps none.
class NullTable final : public Table {
public:
    using Table::Table;

    std::string_view engine() const override { return "Null"; }
    Pipe read(const ScanRequest& request) override { return {request.columns, {}}; }
    TableStatistics statistics() const override { return {.rows = 0, .exact = true, .bytes = 0}; }

    SinkFactory write(QueryPipelineBuilder& /*rows*/, Transaction& /*transaction*/,
                      const FunctionContext& /*context*/) override {
        return [](const Header& header) { return makeSink("NullTableSink", header, [](Chunk /*chunk*/) {}); };
    }
    void truncate(Transaction& /*transaction*/) override {}
    void alter(const std::vector<Alteration>& /*steps*/, Transaction& /*transaction*/,
               const FunctionContext& /*context*/) override {}
};

const TableEngine kNull("Null", [](EngineArguments arguments) -> TablePtr {
    return std::make_shared<NullTable>(std::move(arguments.schema));
});

}  // namespace
}  // namespace millrace
