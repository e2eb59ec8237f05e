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
    UInt8 length;
    /// The element is at most kMove long, and is not a far copy.
    bool isShort;
    UInt16 offsetMask;
    UInt32 offsetInTag;
};

constexpr auto kShapes = [] {
    std::array<Shape, 256> shapes{};
    for (unsigned tag = 0; tag < shapes.size(); ++tag) {
        const unsigned kind = tag % 4;
        Shape& shape = shapes[tag];
        shape.length = kind == kNearCopy ? 4 + (tag / 4 % 8) : 1 + (tag / 4);
        shape.isShort = shape.length <= kMove && kind != kFarCopy;
        shape.offsetMask = std::array<UInt16, 4>{0, 0xFF, 0xFFFF, 0}[kind];
        shape.offsetInTag = kind == kNearCopy ? tag / 32 * 256 : 0;
    }
    return shapes;
}();

void move(char* to, const char* from) {
    char bytes __attribute__((vector_size(kMove)));
    std::memcpy(&bytes, from, kMove);
    std::memcpy(to, &bytes, kMove);
}

/// A copy may overlap what it writes, and then repeats a pattern.
void repeat(char* to, size_t offset, size_t length) {
    if (offset >= kMove) {
        move(to, to - offset);
        if (length > kMove) move(to + kMove, to + kMove - offset);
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

    void anyElement() {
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

    /// Literals and copies come in no order that a processor could predict, so no branch tells them apart.
    void shortElements() {
        size_t tag = static_cast<UInt8>(*in);
        while (in < inEnd && out < outEnd) {
            const Shape shape = kShapes[tag];
            const size_t kind = tag % 4;
            const size_t offset = (load(in + 1) & shape.offsetMask) + shape.offsetInTag;
            const size_t reach = kind == kLiteral ? 0 : shape.length;
            if (!shape.isShort || offset < reach || offset > static_cast<size_t>(out - outBegin)) [[unlikely]] {
                return;
            }
            const char* afterLiteral = in + 2 + (tag / 4);
            const char* afterCopy = in + 1 + kind;
            move(out, __builtin_unpredictable(kind == kLiteral) ? in + 1 : out - offset);
            out += shape.length;
            size_t tagAfterLiteral = static_cast<UInt8>(*afterLiteral);
            size_t tagAfterCopy = static_cast<UInt8>(*afterCopy);
            asm("" : "+r"(tagAfterLiteral), "+r"(tagAfterCopy));  // Keeps both loads ahead of the choice.
            in = __builtin_unpredictable(kind == kLiteral) ? afterLiteral : afterCopy;
            tag = __builtin_unpredictable(kind == kLiteral) ? tagAfterLiteral : tagAfterCopy;
        }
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
        for (cursor.shortElements(); cursor.in < cursor.inEnd && cursor.out < cursor.outEnd; cursor.shortElements()) {
            cursor.anyElement();
        }
        return cursor.in == cursor.inEnd && cursor.out == cursor.outEnd;
    });
    if (!whole) failDamaged("a Snappy block does not have the length that it states");
}

}  // namespace millrace::pq
