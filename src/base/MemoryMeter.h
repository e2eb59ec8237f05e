#pragma once

#include "base/Integers.h"

namespace millrace {

/// Measures data that cannot report its size, such as the states of aggregates: it counts what is allocated within its
/// scopes, until that is freed within one. For one thread at a time.
class MemoryMeter {
public:
    MemoryMeter() = default;
    MemoryMeter(const MemoryMeter&) = delete;
    MemoryMeter& operator=(const MemoryMeter&) = delete;

    class Scope {
    public:
        explicit Scope(MemoryMeter& meter);
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope();

    private:
        MemoryMeter* outer_;
    };

    size_t bytes() const { return bytesSince(0); }
    /// The growth since bytes() gave `earlier`, or 0.
    size_t bytesSince(size_t earlier) const { return balance_ > static_cast<Int64>(earlier) ? balance_ - earlier : 0; }
    void add(Int64 bytes) { balance_ += bytes; }

private:
    Int64 balance_ = 0;
};

}  // namespace millrace
