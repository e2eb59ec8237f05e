#include "functions/scalar/strings/Utf8.h"

#include <simdutf.h>
#include <utf8proc.h>

namespace millrace {

bool isValidUtf8(std::string_view text) { return isAscii(text) || simdutf::validate_utf8(text.data(), text.size()); }

Int32 codePointOf(std::string_view character) {
    Int32 codePoint = 0;
    const auto size = std::ssize(character);
    return utf8proc_iterate(reinterpret_cast<const UInt8*>(character.data()), size, &codePoint) == size ? codePoint
                                                                                                        : -1;
}

void appendCodePoint(PodVector<char>& out, Int32 codePoint) {
    if (codePoint >= 0 && codePoint < 0x80) return out.push_back(static_cast<char>(codePoint));
    const size_t start = out.size();
    const auto size = utf8proc_encode_char(codePoint, reinterpret_cast<UInt8*>(out.extend(4)));
    out.resize(start + size);
}

}  // namespace millrace
