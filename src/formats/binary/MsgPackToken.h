#pragma once

#include "columns/BinaryForm.h"

namespace millrace {

/// A whole scalar of MessagePack, or the start of an array or a map.
struct MsgPackToken {
    enum class Kind : UInt8 { Nil, Boolean, Unsigned, Signed, Float32, Float64, Text, Binary, Extension, Array, Map };

    static constexpr UInt8 kFloat32 = 0xCA;
    static constexpr UInt8 kFloat64 = 0xCB;
    /// ClickHouse's own.
    static constexpr Int8 kUuidExtension = 2;

    /// The bytes must be padded.
    [[gnu::always_inline]] static MsgPackToken read(ByteReader& in) {
        const Form form = kForms[in.read<UInt8>()];
        UInt64 number = 0;
        // With no branch on the width, which is hard to foresee.
        std::memcpy(&number, in.readBytes(form.numberBytes).data(), sizeof(number));
        number = (std::byteswap(number) >> form.unusedBits) & -UInt64{form.numberBytes != 0};
        MsgPackToken token{.kind = form.kind, .number = number + form.inTag};
        if (form.kind == Kind::Signed) {
            token.number = static_cast<Int64>(token.number << form.unusedBits) >> form.unusedBits;
        } else if (form.kind == Kind::Text || form.kind == Kind::Binary) {
            token.bytes = in.readBytes(token.number);
        } else if (form.kind == Kind::Extension) [[unlikely]] {
            token.readExtension(in, form.isUsed);
        }
        return token;
    }

    /// Steps over whole values.
    static void skip(ByteReader& in, UInt64 count);

    UInt64 valuesInside() const { return kind < Kind::Array ? 0 : number * (kind == Kind::Map ? 2 : 1); }
    bool isUuid() const { return kind == Kind::Extension && number == kUuidExtension && bytes.size() == 16; }
    /// For a message: `An array of 3 values`.
    std::string describe() const;

    Kind kind;
    /// The bits of a number, the items of an array or a map, or the type of an extension.
    UInt64 number;
    std::string_view bytes;

private:
    /// What the first byte says. The number, or the length, is `inTag` plus the big-endian bytes that follow.
    struct Form {
        Kind kind;
        UInt8 numberBytes;
        UInt8 unusedBits;
        Int8 inTag;
        bool isUsed;
    };

    static const std::array<Form, 256> kForms;

    void readExtension(ByteReader& in, bool isUsed);
};

}  // namespace millrace
