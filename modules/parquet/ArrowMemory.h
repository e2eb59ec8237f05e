#pragma once

#include <cstring>

#include <arrow/memory_pool.h>

#include "base/Memory.h"

namespace millrace::pq {

/// Gives libparquet memory that is padded and charged to the query. Passing the limit throws.
class ArrowMemory final : public arrow::MemoryPool {
public:
    static arrow::MemoryPool* pool() {
        static ArrowMemory instance;
        return &instance;
    }

    arrow::Status Allocate(Int64 size, Int64 /*alignment*/, UInt8** out) override {
        *out = static_cast<UInt8*>(allocate(size));
        return {};
    }

    arrow::Status Reallocate(Int64 oldSize, Int64 newSize, Int64 /*alignment*/, UInt8** memory) override {
        void* moved = std::memcpy(allocate(newSize), *memory, std::min(oldSize, newSize));
        deallocate(std::exchange(*memory, static_cast<UInt8*>(moved)));
        return {};
    }

    void Free(UInt8* memory, Int64 /*size*/, Int64 /*alignment*/) override { deallocate(memory); }

    // The query's account keeps the figures.
    Int64 bytes_allocated() const override { return 0; }
    Int64 total_bytes_allocated() const override { return 0; }
    Int64 num_allocations() const override { return 0; }
    std::string backend_name() const override { return "millrace"; }
};

}  // namespace millrace::pq
