#pragma once

#include <cstdint>

// The Arrow C data interface, whose layout and guard its specification fixes:
// https://arrow.apache.org/docs/format/CDataInterface.html

// NOLINTBEGIN
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

extern "C" {

struct ArrowSchema {
    const char* format;
    const char* name;
    const char* metadata;
    int64_t flags;
    int64_t n_children;
    ArrowSchema** children;
    ArrowSchema* dictionary;
    void (*release)(ArrowSchema*);
    void* private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void** buffers;
    ArrowArray** children;
    ArrowArray* dictionary;
    void (*release)(ArrowArray*);
    void* private_data;
};
}

#endif
// NOLINTEND

namespace millrace {

/// An ArrowSchema or ArrowArray that is released with this object, unless a consumer has moved it away.
template <class Struct>
struct ArrowHandle : Struct {
    ArrowHandle() : Struct{} {}
    ArrowHandle(const ArrowHandle&) = delete;
    ArrowHandle& operator=(const ArrowHandle&) = delete;
    ~ArrowHandle() {
        if (this->release != nullptr) this->release(this);
    }
};

}  // namespace millrace
