#pragma once

#include "formats/binary/SchemaText.h"
#include "formats/binary/rows/Shape.h"

namespace millrace::proto {

/// How the messages of an input are told apart.
enum class Framing : UInt8 {
    Delimited,  ///< Each follows its length.
    Single,     ///< There is just one.
    List,       ///< They are the repeated field 1 of one delimited message.
};

/// The low three bits of a field's key.
enum class WireType : UInt8 { Varint, Fixed64, Sized, StartGroup, EndGroup, Fixed32 };

enum class Encoding : UInt8 { Signed32, Signed, Unsigned, Zigzag, Fixed32, Fixed64, Float, Double, Bytes, Message };

/// A member's tag is its field number. A repeated field is a List.
struct ProtobufShape : Shape {
    /// Of a List: those of its elements.
    Encoding encoding = Encoding::Message;
    WireType wireType = WireType::Sized;
    bool isPacked = false;
    /// A zero or an empty string is left out, since it is what a reader assumes.
    bool omitsZero = false;
    /// Of a message: the positions of its required fields.
    std::vector<size_t> required;
};

/// The schema that the settings name, or else that of the columns, which may be none.
Schema loadSchema(Framing framing, const Header& header, const Settings& settings);

}  // namespace millrace::proto
