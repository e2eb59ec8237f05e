#include "expression/RowKernel.h"

namespace millrace {

TextWriter::TextWriter(size_t rows) : offsets_(rows + 1) {
    constexpr size_t kUsualLength = 16;
    offsets_[0] = 0;
    chars_.reserve(rows * kUsualLength);
}

void TextWriter::expectPartsOf(const Column& column) {
    const Buffer& bytes = (column.isFlat() ? column : *column.dictionary()).dataBuffer();
    paddedStart_ = std::bit_cast<size_t>(bytes.data());
    paddedSize_ = bytes.size() + 1;
}

ColumnPtr TextWriter::finish() { return Column::strings(std::move(offsets_), std::move(chars_)); }

void detail::bindParameter(Call& call, size_t index, const DataType& parameter) {
    const DataType given = call.type(index);
    if (parameter.isString()) return call.require(index, given.isText(), "a string");
    call.require(index, parameter.isFloat() ? given.isNumber() : given.isInteger(),
                 parameter.isFloat() ? "a number" : "an integer");
    call.cast(index, parameter);
}

}  // namespace millrace
