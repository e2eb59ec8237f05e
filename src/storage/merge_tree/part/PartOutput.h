#pragma once

#include "storage/merge_tree/part/PartFile.h"

namespace millrace {

/// The bytes of a new file of a part. A small one stays in memory, to be stored in the catalog's own transaction. If
/// it is destroyed unfinished, it leaves nothing behind. Threads may write at once.
class PartOutput {
public:
    PartOutput(std::shared_ptr<DataDirectory> directory, size_t expectedBytes);
    PartOutput(const PartOutput&) = delete;
    PartOutput& operator=(const PartOutput&) = delete;
    ~PartOutput();

    /// Adds `before`, and right after it `bytes`. Returns where the latter are.
    Extent append(std::span<const char> bytes, std::span<const char> before = {});

    /// Adds the footer and the trailer.
    PartFilePtr finish(const TableLayoutPtr& layout, PartSummary summary, const Columns& partitionKey,
                       const std::map<UInt32, Extent>& directories);

private:
    std::shared_ptr<DataDirectory> directory_;
    UInt64 id_;
    std::atomic<UInt64> size_ = 0;
    std::shared_ptr<File> file_;
    /// Used if there is no file.
    std::mutex mutex_;
    PodVector<char> memory_;
};

}  // namespace millrace
