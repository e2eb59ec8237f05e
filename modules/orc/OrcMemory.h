#pragma once

#include <orc/MemoryPool.hh>

#include "base/Memory.h"

namespace millrace {

/// Gives liborc memory that is padded and charged to the query. Passing the limit throws.
class OrcMemory final : public orc::MemoryPool {
public:
    static orc::MemoryPool& pool() {
        static OrcMemory instance;
        return instance;
    }

    char* malloc(UInt64 size) override { return static_cast<char*>(allocate(size)); }
    void free(char* memory) override { deallocate(memory); }
};

}  // namespace millrace
