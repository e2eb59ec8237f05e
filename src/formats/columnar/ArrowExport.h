#pragma once

#include "base/Settings.h"
#include "columns/Chunk.h"
#include "columns/Header.h"
#include "formats/columnar/ArrowAbi.h"

namespace millrace {

/// Hands out chunks through the Arrow C data interface, with ClickHouse's mapping of types and its
/// `output_format_arrow_*` settings. Arrays share the memory of columns where the layouts agree, and may outlive this.
class ArrowExporter {
public:
    ArrowExporter(const Header& header, const Settings& settings);
    ~ArrowExporter();

    /// If so, each batch's dictionaries continue those of the batch before, and exportBatch() is not thread-safe.
    bool hasDictionaries() const { return hasDictionaries_; }

    // Both give a struct that has a child for each column.
    void exportSchema(ArrowSchema& out) const;
    void exportBatch(const Chunk& chunk, ArrowArray& out) const;

    struct Node;

private:
    std::unique_ptr<Node> root_;
    bool hasDictionaries_ = false;
};

}  // namespace millrace
