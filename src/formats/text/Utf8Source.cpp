#include "formats/text/Utf8Source.h"

#include <simdutf.h>

namespace millrace {
namespace {

class Utf16Source final : public RewritingSource {
public:
    Utf16Source(const ByteSourcePtr& source, Access access, bool littleEndian)
        : RewritingSource(source, access), littleEndian_(littleEndian) {}

private:
    std::optional<size_t> rewrite(std::string_view text, bool last, PodVector<char>& out) override {
        const auto* units = reinterpret_cast<const char16_t*>(text.data());
        size_t count = text.size() / 2;
        if (!last)
            count = littleEndian_ ? simdutf::trim_partial_utf16le(units, count)
                                  : simdutf::trim_partial_utf16be(units, count);
        out.resize(count * 3);
        out.resize(littleEndian_ ? simdutf::convert_utf16le_to_utf8(units, count, out.data())
                                 : simdutf::convert_utf16be_to_utf8(units, count, out.data()));
        if (out.empty() && !text.empty())
            fail(ErrorCode::INCORRECT_DATA, "{} is marked as UTF-16, but is not valid", name());
        return count * 2;
    }

    bool littleEndian_;
};

}  // namespace

ByteSourcePtr asUtf8(const ByteSourcePtr& source, Access access) {
    const std::string_view mark = source->peek(2);
    if (mark != "\xFF\xFE" && mark != "\xFE\xFF") return source;
    return std::make_shared<Utf16Source>(source, access, mark == "\xFF\xFE");
}

size_t byteOrderMarkSize(ByteSource& source) { return source.peek(3) == "\xEF\xBB\xBF" ? 3 : 0; }

}  // namespace millrace
