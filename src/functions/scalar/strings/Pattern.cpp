#include "functions/scalar/strings/Pattern.h"

#include <utf8proc.h>

#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/StringRows.h"

namespace millrace {

void bindHaystack(Call& call) {
    if (call.type(0).isEnum()) call.cast(0, TypeId::String);
    requireText(call, 0);
}

void foldUnevenLetters(Call& call) {
    if (!call.isConstant(1) || !call.type(1).isString() || call[1]->value().isNull()) return;
    const std::string needle = call.constantString(1);
    std::set<Int32> letters;
    for (std::string_view rest = needle; !rest.empty();) {
        letters.insert(utf8proc_toupper(codePointOf(takeUnit(rest, TextUnit::Character))));
    }
    for (const Int32 letter : letters) {
        Text upper;
        Text lower;
        appendCodePoint(upper, letter);
        appendCodePoint(lower, utf8proc_tolower(letter));
        for (size_t i = 0; i < 2 && upper.size() != lower.size(); ++i) {
            call.replace(i, call.apply("replaceAll", {call[i], stringLiteral(std::string_view(upper)),
                                                      stringLiteral(std::string_view(lower))}));
        }
    }
}

ColumnPtr flagEdges(const ColumnPtr& strings, const Needle& needle, Edge edge, bool negated) {
    const StringRows texts(strings);
    PodVector<UInt8> flags(strings->size());
    // The flags could alias anything but copies.
    vectorized([needle, edge, negated, textAt = texts.reader(), out = std::span(flags)] {
        for (size_t row = 0; row < out.size(); ++row) out[row] = hasAtEdge(textAt(row), needle, edge) != negated;
    });
    return Column::fixed(std::move(flags));
}

}  // namespace millrace
