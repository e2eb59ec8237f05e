#pragma once

#include "interpreter/MutationLog.h"
#include "interpreter/ProcessList.h"
#include "interpreter/access/AccessControl.h"
#include "sql/Parser.h"
#include "sql/Query.h"
#include "storage/Catalog.h"

namespace millrace {

/// What all the sessions on one data directory share. Thread-safe.
struct Instance {
    /// The arguments are the Catalog's. With an empty path, nothing outlives the instance.
    explicit Instance(const std::string& path = {}, FileSystem& fileSystem = FileSystem::local(),
                      bool mergesInBackground = true);

    const std::string directory;
    FileSystem& files;
    const DefinitionBinder bindDefinition;
    ProcessList processes;
    MutationLog mutations;
    Catalog catalog;
    AccessControl access{catalog};
};

/// What lasts from one of a client's statements to the next. It runs one statement at a time.
struct Session {
    explicit Session(Instance& shared) : instance(shared) {}

    /// Changes settings and parameters, as SET does: all of them, or none.
    void set(const ast::SettingChanges& changes);

    Instance& instance;
    ClientInfo client;
    Settings settings;
    QueryParameters parameters;
    std::string database = "default";
    std::map<std::string, CatalogEntry, std::less<>> temporaryTables;
    /// Data that the client brings, such as standard input, by names that any other table hides. Each use opens it.
    std::map<std::string, std::function<TablePtr(const FunctionContext&)>, std::less<>> externalTables;
};

/// `settings` after the changes, as far as their `readonly` allows any.
Settings withChanges(Settings settings, const ast::SettingChanges& changes);

}  // namespace millrace
