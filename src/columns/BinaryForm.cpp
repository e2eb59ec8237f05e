#include "columns/BinaryForm.h"

#include "base/Error.h"
#include "columns/PaddedCopy.h"

namespace millrace {

void ByteWriter::writeLongVarint(UInt64 number) {
    char* at = out_.extend((std::bit_width(number) + 6) / 7);
    for (; number >= 0x80; number >>= 7) *at++ = static_cast<char>(number | 0x80);
    *at = static_cast<char>(number);
}

void ByteWriter::writeRow(const Columns& columns, size_t row) {
    for (const ColumnPtr& column : columns) {
        const Column::Cell cell = column->cell(row);
        if (cell.column.layout() > Column::Layout::String) {
            writeValue(cell.column, cell.row);
            continue;
        }
        const std::string_view bytes = cell.column.bytesAt(cell.row);
        if (cell.column.layout() == Column::Layout::String) writeVarint(bytes.size());
        appendPadded(out_, bytes);
    }
}

void ByteWriter::writeValue(const Column& column, size_t row) {
    switch (column.layout()) {
        case Column::Layout::Fixed: return writeBytes(column.bytesAt(row));
        case Column::Layout::String: return writeString(column.bytesAt(row));
        case Column::Layout::Array: {
            const auto offsets = column.offsets();
            writeVarint(offsets[row + 1] - offsets[row]);
            const Column& elements = *column.elements();
            if (elements.layout() == Column::Layout::Fixed) {
                return writeBytes(
                    {elements.bytesAt(offsets[row]).data(), (offsets[row + 1] - offsets[row]) * elements.width()});
            }
            for (size_t i = offsets[row]; i < offsets[row + 1]; ++i) writeValue(elements, i);
            return;
        }
        case Column::Layout::Tuple: return writeRow(column.children(), row);
        case Column::Layout::Nullable:
            write(column.nulls()[row]);
            if (column.nulls()[row] == 0) writeValue(*column.inner(), row);
            return;
        case Column::Layout::Constant:
        case Column::Layout::Coded: return writeValue(*column.dictionary(), column.cell(row).row);
    }
}

UInt64 ByteReader::readLongVarint(UInt8 first) {
    UInt64 number = first & 0x7FU;
    for (unsigned shift = 7; shift < 64; shift += 7) {
        const auto byte = read<UInt8>();
        number |= UInt64{byte & 0x7FU} << shift;
        if (byte < 0x80) return number;
    }
    fail(ErrorCode::INCORRECT_DATA, "A variable-length integer is longer than 64 bits");
}

size_t ByteReader::readCount(size_t itemBytes) {
    const UInt64 count = readVarint();
    if (count > rest_.size() / std::max<size_t>(itemBytes, 1)) {
        fail(ErrorCode::CANNOT_READ_ALL_DATA, "Cannot read all data: {} items cannot fit in the {} bytes that remain",
             count, rest_.size());
    }
    return count;
}

void ByteReader::readValue(ColumnBuilder& out) {
    switch (out.layout()) {
        case Column::Layout::String: return out.pushString(readString());
        case Column::Layout::Array:
            for (size_t left = readCount(); left > 0; --left) readValue(out.child());
            return out.endArray();
        case Column::Layout::Tuple:
            for (size_t i = 0; i < out.type().children().size(); ++i) readValue(out.child(i));
            return out.endTuple();
        case Column::Layout::Nullable: return read<UInt8>() != 0 ? out.pushNull() : readValue(out.pushNotNull());
        default: return out.bytes().append(readBytes(out.type().width()));
    }
}

void ByteReader::failShort(size_t wanted) const {
    fail(ErrorCode::CANNOT_READ_ALL_DATA, "Cannot read all data: {} bytes are needed and {} remain", wanted,
         rest_.size());
}

}  // namespace millrace
