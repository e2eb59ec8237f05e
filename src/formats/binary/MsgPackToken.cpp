#include "formats/binary/MsgPackToken.h"

#include "base/Error.h"
#include "base/Quoting.h"

namespace millrace {

constexpr std::array<MsgPackToken::Form, 256> MsgPackToken::kForms = [] {
    std::array<Form, 256> forms{};
    const auto inTag = [&](unsigned tag, Kind kind, int number) {
        forms[tag] = {.kind = kind, .inTag = static_cast<Int8>(number), .isUsed = true};
    };
    const auto counted = [&](unsigned first, Kind kind, int least, int count) {
        for (int i = 0; i < count; ++i) inTag(first + i, kind, least + i);
    };
    const auto sized = [&](unsigned tag, Kind kind, std::initializer_list<UInt8> widths) {
        for (const UInt8 width : widths) {
            const auto unusedBits = static_cast<UInt8>(64 - (width * 8));
            forms[tag++] = {.kind = kind, .numberBytes = width, .unusedBits = unusedBits, .isUsed = true};
        }
    };
    counted(0x00, Kind::Unsigned, 0, 128);
    counted(0x80, Kind::Map, 0, 16);
    counted(0x90, Kind::Array, 0, 16);
    counted(0xA0, Kind::Text, 0, 32);
    inTag(0xC0, Kind::Nil, 0);
    forms[0xC1] = {.kind = Kind::Extension, .isUsed = false};
    counted(0xC2, Kind::Boolean, 0, 2);
    sized(0xC4, Kind::Binary, {1, 2, 4});
    sized(0xC7, Kind::Extension, {1, 2, 4});
    sized(kFloat32, Kind::Float32, {4});
    sized(kFloat64, Kind::Float64, {8});
    sized(0xCC, Kind::Unsigned, {1, 2, 4, 8});
    sized(0xD0, Kind::Signed, {1, 2, 4, 8});
    for (unsigned i = 0; i < 5; ++i) inTag(0xD4 + i, Kind::Extension, 1 << i);
    sized(0xD9, Kind::Text, {1, 2, 4});
    sized(0xDC, Kind::Array, {2, 4});
    sized(0xDE, Kind::Map, {2, 4});
    counted(0xE0, Kind::Signed, -32, 32);
    return forms;
}();

void MsgPackToken::skip(ByteReader& in, UInt64 count) {
    for (; count != 0; --count) count += read(in).valuesInside();
}

void MsgPackToken::readExtension(ByteReader& in, bool isUsed) {
    if (!isUsed) fail(ErrorCode::INCORRECT_DATA, "No value of MessagePack begins with the byte 0xC1");
    const size_t length = std::exchange(number, in.read<Int8>());
    bytes = in.readBytes(length);
}

std::string MsgPackToken::describe() const {
    switch (kind) {
        case Kind::Array: return fmt::format("An array of {} values", number);
        case Kind::Map: return fmt::format("A map of {} entries", number);
        case Kind::Extension: return fmt::format("An extension of type {}", static_cast<Int64>(number));
        case Kind::Text:
        case Kind::Binary: return fmt::format("The string {}", quote(bytes.substr(0, 100)));
        default: return "A single value";
    }
}

}  // namespace millrace
