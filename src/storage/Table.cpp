#include "storage/Table.h"

#include "base/Error.h"
#include "storage/PartInfo.h"

namespace millrace {

Header ScanRequest::inputs() const {
    Header all = columns;
    all.insert(all.end(), filterColumns.begin(), filterColumns.end());
    return all;
}

SinkFactory Table::write(QueryPipelineBuilder& /*rows*/, Transaction& /*transaction*/,
                         const FunctionContext& /*context*/) {
    refuse("INSERT");
}

void Table::truncate(Transaction& /*transaction*/) { refuse("TRUNCATE"); }

void Table::optimize(const OptimizeRequest& /*request*/, const FunctionContext& /*context*/) { refuse("OPTIMIZE"); }

std::vector<PartInfo> Table::parts() const { return {}; }

std::vector<PartCheck> Table::check() const { refuse("CHECK TABLE"); }

void Table::copyParts(const Table& /*source*/, const PartSelector& /*selected*/, Transaction& /*transaction*/) {
    refuse("partitions");
}

void Table::alter(const std::vector<Alteration>& /*steps*/, Transaction& /*transaction*/,
                  const FunctionContext& /*context*/) {
    refuse("ALTER");
}

void Table::refuse(std::string_view operation) const {
    fail(ErrorCode::NOT_IMPLEMENTED, "A table with the engine {} does not support {}", engine(), operation);
}

}  // namespace millrace
