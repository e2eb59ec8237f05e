#pragma once

#include "base/FileSystem.h"
#include "storage/Alteration.h"
#include "storage/TableRegistry.h"

namespace millrace {

struct CatalogEntry {
    std::shared_ptr<const ast::CreateTable> definition;
    /// Null for a view that has no engine, and for a table defined AS a table function.
    TablePtr table;
};

/// The databases, tables, views and SQL functions of one data directory. The database `default` is there from the
/// start. Thread-safe. Changes take effect when their transaction commits, which the catalog must outlive.
class Catalog {
public:
    /// Opens the directory, which is made if it is missing, and locks it against other processes. With an empty path
    /// nothing outlives the catalog, nothing is synced, and the disk is not touched until a table needs it.
    /// Unless `mergesInBackground`, the insert that leaves too many parts merges some before it returns.
    Catalog(const std::string& path, DefinitionBinder bind, FileSystem& files = FileSystem::local(),
            bool mergesInBackground = true);
    ~Catalog();

    /// Sorted, as all the lists are.
    std::vector<std::string> databases() const;
    bool hasDatabase(std::string_view name) const;
    /// Fails with DATABASE_ALREADY_EXISTS.
    void createDatabase(const std::string& name, Transaction& transaction);
    /// With all that is in it. Fails with UNKNOWN_DATABASE.
    void dropDatabase(const std::string& name, Transaction& transaction);

    /// Tables and views. Fails with UNKNOWN_DATABASE.
    std::vector<std::string> tables(std::string_view database) const;
    /// Without opening the table. Null if there is none, or no such database.
    std::shared_ptr<const ast::CreateTable> definition(std::string_view database, std::string_view name) const;
    /// Of all databases, without those that are detached. It takes no longer where there are many tables.
    std::vector<std::shared_ptr<const ast::CreateTable>> materializedViews() const;
    /// Opens the table on first use. Fails with UNKNOWN_DATABASE or UNKNOWN_TABLE, and the nearest names.
    CatalogEntry get(std::string_view database, std::string_view name) const;

    /// The definition is complete: it names its database and its engine, every column has its whole type, and only a
    /// view has a query. With `orReplace` it takes the place of any namesake; without, one is TABLE_ALREADY_EXISTS.
    /// The new table can be written in the same transaction. A `temporary` one is not listed: the caller keeps it.
    CatalogEntry create(ast::CreateTable definition, Transaction& transaction);
    /// Fails as get() does.
    void drop(const std::string& database, const std::string& name, Transaction& transaction);

    /// Does the work now, and has the transaction show all of it or none. A view takes only Redefine. Inserts that
    /// overlap a Redefine fail.
    void alter(const std::string& database, const std::string& name, std::vector<Alteration> steps,
               Transaction& transaction, const FunctionContext& context);

    struct Renaming {
        std::string fromDatabase;
        std::string from;
        std::string toDatabase;
        std::string to;
        /// The two tables swap names.
        bool exchanges = false;
    };
    /// One after another, as one change.
    void rename(std::vector<Renaming> renamings, Transaction& transaction);
    void renameDatabase(const std::string& from, const std::string& to, Transaction& transaction);

    /// Hides a table, and keeps its name and its data. Unless `permanently`, it is back at the next start.
    void detach(const std::string& database, const std::string& name, bool permanently, Transaction& transaction);
    /// Fails with TABLE_ALREADY_EXISTS or UNKNOWN_TABLE unless the table is detached.
    void attach(const std::string& database, const std::string& name, Transaction& transaction);
    std::vector<std::string> detachedTables(std::string_view database) const;

    /// The Lambda of a function made by CREATE FUNCTION, or null.
    ast::ExpressionPtr function(std::string_view name) const;
    std::vector<std::string> functions() const;
    /// Creates or replaces it. A null lambda drops it.
    void setFunction(const std::string& name, const ast::ExpressionPtr& lambda, Transaction& transaction);

    /// The SQL that makes all users and roles. Empty if it was never set.
    std::string accessRules() const;
    void setAccessRules(const std::string& sql, Transaction& transaction);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace millrace
