#pragma once

#include "formats/columnar/ArrowAbi.h"

// The Arrow C stream interface, whose layout and guard its specification fixes:
// https://arrow.apache.org/docs/format/CStreamInterface.html

// NOLINTBEGIN
#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

extern "C" struct ArrowArrayStream {
    int (*get_schema)(ArrowArrayStream*, ArrowSchema* out);
    int (*get_next)(ArrowArrayStream*, ArrowArray* out);
    const char* (*get_last_error)(ArrowArrayStream*);
    void (*release)(ArrowArrayStream*);
    void* private_data;
};

#endif
// NOLINTEND
