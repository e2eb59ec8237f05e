#pragma once

#include "formats/FormatRegistry.h"
#include "pipeline/Sink.h"
#include "storage/file/ObjectStore.h"

namespace millrace {

class QueryPipelineBuilder;
class Transaction;

/// How rows are dealt out among objects.
struct Partitioning {
    /// Over the table's columns. None for a table that is not partitioned.
    Exprs keys;
    /// If there are any, the keys are the columns of these names, each of which makes a `name=value` folder and is left
    /// out of the objects. Otherwise there is one key, whose value replaces `{_partition_id}`.
    std::vector<std::string> folders;
};

struct FileTarget {
    ObjectLocation location;
    const FormatDefinition* format = nullptr;
    /// A name, or empty to go by the extension.
    std::string compression;
    Settings settings;
    Header columns;
    Partitioning partitioning;
    /// It is a table of a database, which must find all that is written to it under its own name.
    bool isReadBack = false;
};

/// Table::write() for objects in a store. None of them changes before the transaction commits.
SinkFactory writeFiles(FileTarget target, QueryPipelineBuilder& rows, Transaction& transaction);

/// That of the objects in `name=value` folders, with its dot.
std::string folderedExtension(const FormatDefinition& format, std::string_view compression);

}  // namespace millrace
