#pragma once

#include "interpreter/Session.h"
#include "storage/generated/ComputedTable.h"

/// What the files of the system tables share.
namespace millrace::system_tables {

using Listing = std::vector<Value::List>;
using Definitions = std::vector<std::shared_ptr<const ast::CreateTable>>;

/// Who asks for a table. Its rows are only those that they may see.
struct Subject {
    const Session& session;
    const Rights& rights;
    const FunctionContext& context;

    const Catalog& catalog() const { return session.instance.catalog; }
    bool sees(const ast::TableName& name) const { return rights.sees({name.database, name.table}); }
};

/// `structure` names the values in each row. Further columns may be computed on demand.
TablePtr tableOf(std::string_view structure, Listing listing, std::vector<ComputedColumn> further = {});

// Schema.cpp
/// Those of the catalog that the subject sees.
Definitions storedDefinitions(const Subject& subject);
TablePtr databases(const Subject& subject);
TablePtr tables(const Subject& subject);
TablePtr columns(const Subject& subject);
TablePtr mutations(const Subject& subject);
TablePtr skippingIndexes(const Subject& subject);
TablePtr detachedTables(const Subject& subject);

// Storage.cpp
TablePtr parts(const Subject& subject);
TablePtr detachedParts(const Subject& subject);
TablePtr merges(const Subject& subject);
TablePtr disks(const Subject& subject);
TablePtr dictionaries(const Subject& subject);

struct ListedColumn {
    std::shared_ptr<const ast::CreateTable> table;
    std::string name;
};
/// The sizes in system.columns, whose rows are those listed.
std::vector<ComputedColumn> columnSizes(const Subject& subject, std::vector<ListedColumn> listed);

// Activity.cpp
TablePtr processes(const Subject& subject);
TablePtr queryLog(const Subject& subject);
TablePtr users(const Subject& subject);
TablePtr roles(const Subject& subject);
TablePtr grants(const Subject& subject);
TablePtr roleGrants(const Subject& subject);

}  // namespace millrace::system_tables
