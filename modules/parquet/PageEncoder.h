#pragma once

#include "Shredding.h"

namespace millrace::pq {

struct PageOptions {
    Codec codec = Codec::None;
    std::optional<int> level;
    bool hasChecksums = false;
};

/// A page as the file holds it, header and all.
struct EncodedPage {
    PodVector<char> bytes;
    size_t uncompressedSize = 0;
};

/// A flat column of a leaf's type, with the bytes of each value in the order that the file has them.
ColumnPtr inStoredOrder(const ColumnPtr& values, const DataType& type);

/// The least and the greatest of a flat column that has rows. Null if the file could not order them as we do.
ColumnPtr boundsOf(const ColumnPtr& values, const DataType& type);

/// Builds the bytes of one page.
class PageEncoder {
public:
    /// Repetitions come first, and then definitions. Does nothing if `greatest` is 0.
    void addLevels(std::span<const UInt8> levels, UInt8 greatest);
    /// A flat column in stored order. Booleans must come all at once.
    void addPlain(const Column& values, const DataType& type);
    void addCodes(Rows codes, size_t dictionarySize);

    /// `header` lacks only what depends on the bytes.
    EncodedPage finish(PageHeader header, const PageOptions& options) const;

private:
    PodVector<char> bytes_;
};

}  // namespace millrace::pq
