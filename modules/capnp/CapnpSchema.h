#pragma once

#include <kj/exception.h>

#include "formats/binary/SchemaText.h"
#include "formats/binary/rows/Shape.h"

namespace millrace::capn {

/// Where a value lies in a struct. An element of a list is as the only field of one.
enum class Slot : UInt8 {
    None,  ///< A Void, or a group, whose fields lie in the struct around it.
    Bit,
    Data,
    Pointer,
};

/// A member's tag is its offset, in units of its own size. The members of a Union are in the order of their
/// discriminants, and one of the two is Null.
struct CapnpShape : Shape {
    Slot slot = Slot::None;
    /// Of a value in the data section: its bytes, and the bits of its default, with which it is stored XORed.
    UInt8 width = 0;
    UInt64 mask = 0;
    /// Of a struct.
    UInt16 dataWords = 0;
    UInt16 pointers = 0;
    /// Of a Union, in units of two bytes.
    UInt32 discriminantOffset = 0;
};

/// The schema that the settings name, or else that of the columns, which may be none.
Schema loadSchema(const Header& header, const Settings& settings);

inline std::string_view messageOf(const kj::Exception& error) { return error.getDescription().cStr(); }

}  // namespace millrace::capn
