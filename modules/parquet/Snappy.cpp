#include "Snappy.h"

#include <array>

#include "Bytes.h"
#include "base/Vectorize.h"

namespace millrace::pq {
namespace {

/// A block is a sequence of elements. The low two bits of an element's first byte, its tag, give its kind.
enum Kind : UInt8 { kLiteral, kNearCopy, kCopy, kFarCopy };

constexpr size_t kMove = 32;
/// No element gives more bytes than this for each of its own.
constexpr size_t kMaxExpansion = 22;

struct Shape {
    /// Of a literal whose length follows its tag: over 60.
    UInt32 length;
    UInt32 offsetMask;
    UInt32 offsetInTag;
    /// With a lesser offset than this, one move does not do for the element.
    UInt32 leastOffset;
};

constexpr auto kShapes = [] {
    std::array<Shape, 256> shapes{};
    for (unsigned tag = 0; tag < shapes.size(); ++tag) {
        const unsigned kind = tag % 4;
        Shape& shape = shapes[tag];
        shape.length = kind == kNearCopy ? 4 + (tag / 4 % 8) : 1 + (tag / 4);
        shape.offsetMask = std::array<UInt32, 4>{0, 0xFF, 0xFFFF, 0}[kind];
        shape.offsetInTag = kind == kNearCopy ? tag / 32 * 256 : 0;
        shape.leastOffset = kind == kLiteral ? 0 : shape.length;
        if (shape.length > kMove) shape.leastOffset = ~UInt32{0};
    }
    return shapes;
}();

void move(char* to, const char* from) {
    char bytes __attribute__((vector_size(kMove)));
    std::memcpy(&bytes, from, kMove);
    std::memcpy(to, &bytes, kMove);
}

/// A copy may overlap what it writes, and then repeats a pattern.
[[gnu::always_inline]] inline void repeat(char* to, size_t offset, size_t length) {
    if (offset >= kMove) {
        move(to, to - offset);
        if (length > kMove) move(to + kMove, to + kMove - offset);
        return;
    }
    if (offset <= sizeof(UInt64) && std::has_single_bit(offset)) {
        // A run of one number, which a product spreads over a word.
        constexpr std::array<UInt64, 4> kSpread{0x0101'0101'0101'0101, 0x0001'0001'0001'0001, 0x1'0000'0001, 1};
        const UInt64 number = load(to - offset) & (~UInt64{0} >> (64 - (8 * offset)));
        UInt64 words __attribute__((vector_size(kMove))) = {};
        words += number * kSpread[std::countr_zero(offset)];
        std::memcpy(to, &words, kMove);
        std::memcpy(to + kMove, &words, kMove);
        return;
    }
    char pattern __attribute__((vector_size(kMove)));
    std::memcpy(&pattern, to - offset, kMove);
    for (size_t done = 0; done < length; done += offset) std::memcpy(to + done, &pattern, kMove);
}

struct Cursor {
    const char* in;
    const char* inEnd;
    char* outBegin;
    char* out;
    char* outEnd;

    [[gnu::always_inline]] void anyElement() {
        const auto tag = static_cast<UInt8>(*in);
        const Shape shape = kShapes[tag];
        const UInt64 after = load(++in);
        size_t length = shape.length;
        if (tag % 4 == kLiteral) {
            if (length > 60) {
                in += length - 60;
                length = 1 + (after & ((UInt64{1} << (8 * (length - 60))) - 1));
            }
            if (std::cmp_greater(length, std::min(inEnd - in, outEnd - out)))
                failDamaged("a Snappy literal is too long");
            std::memcpy(out, in, length);
            in += length;
        } else {
            const size_t offset =
                tag % 4 == kFarCopy ? static_cast<UInt32>(after) : (after & shape.offsetMask) + shape.offsetInTag;
            if (offset == 0 || std::cmp_greater(offset, out - outBegin) || std::cmp_greater(length, outEnd - out)) {
                failDamaged("a Snappy copy lies outside its block");
            }
            repeat(out, offset, length);
            in += tag % 4 == kFarCopy ? 4 : tag % 4;
        }
        out += length;
    }

    /// Decodes the elements that begin in the next few hundred bytes. Finding each from the one before is what takes
    /// the time, so the size of an element is first worked out for every byte that might begin one.
    [[gnu::always_inline]] void someElements() {
        constexpr size_t kWindow = 512;
        using Bytes = UInt8 __attribute__((vector_size(32)));
        const char* window = in;
        const size_t count = std::min<size_t>(kWindow, inEnd - in);
        std::array<UInt8, kWindow> sizes;  // NOLINT(*-member-init)
        for (size_t i = 0; i < count; i += sizeof(Bytes)) {
            Bytes tags;
            std::memcpy(&tags, window + i, sizeof(tags));
            const Bytes each = (tags & 3) == 0 ? (tags >> 2) + 2 : (tags & 3) + 1;
            std::memcpy(&sizes[i], &each, sizeof(each));
        }
        size_t at = 0;
        while (at < count && out < outEnd) {
            const Shape& shape = kShapes[static_cast<UInt8>(window[at])];
            const size_t offset = (load<UInt32>(window + at + 1) & shape.offsetMask) + shape.offsetInTag;
            if (offset < shape.leastOffset || offset > static_cast<size_t>(out - outBegin)) [[unlikely]] {
                in = window + at;
                anyElement();
                at = in - window;
                continue;
            }
            // Literals and copies come in no order that a processor could predict, so no branch tells them apart.
            move(out, __builtin_unpredictable(offset == 0) ? window + at + 1 : out - offset);
            out += shape.length;
            at += sizes[at];
        }
        in = window + at;
    }
};

}  // namespace

void decompressSnappy(std::string_view block, PodVector<char>& out) {
    const size_t size = takeVarint(block);
    if (size / kMaxExpansion > block.size()) failDamaged("a Snappy block is too short for its length");
    if (size == 0) return;
    char* begin = out.extend(size);
    const bool whole = vectorized([block, begin, size] {
        Cursor cursor{
            .in = block.begin(), .inEnd = block.end(), .outBegin = begin, .out = begin, .outEnd = begin + size};
        while (cursor.in < cursor.inEnd && cursor.out < cursor.outEnd) cursor.someElements();
        return cursor.in == cursor.inEnd && cursor.out == cursor.outEnd;
    });
    if (!whole) failDamaged("a Snappy block does not have the length that it states");
}

}  // namespace millrace::pq
