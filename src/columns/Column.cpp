#include "columns/Column.h"

#include "base/Error.h"
#include "columns/ColumnOperations.h"

namespace millrace {

std::shared_ptr<Column> Column::make(Layout layout, size_t rows) {
    return std::make_shared<Column>(Private{}, layout, rows);
}

ColumnPtr Column::fixed(Buffer values, size_t width) {
    auto column = make(Layout::Fixed, values.size() / width);
    column->width_ = width;
    column->data_ = std::move(values);
    return column;
}

ColumnPtr Column::strings(Buffer offsets, Buffer chars) {
    auto column = make(Layout::String, offsets.as<UInt64>().size() - 1);
    column->offsets_ = std::move(offsets);
    column->data_ = std::move(chars);
    return column;
}

ColumnPtr Column::array(Buffer offsets, const ColumnPtr& elements) {
    const auto bounds = offsets.as<UInt64>();
    if (bounds.empty() || bounds.front() != 0 || bounds.back() != elements->size()) {
        fail(ErrorCode::LOGICAL_ERROR, "An array column's offsets do not span its {} elements", elements->size());
    }
    auto column = make(Layout::Array, bounds.size() - 1);
    column->offsets_ = std::move(offsets);
    column->children_ = {flatten(elements)};
    return column;
}

ColumnPtr Column::tuple(Columns elements, size_t rows) {
    auto column = make(Layout::Tuple, rows);
    column->children_ = flatten(std::move(elements));
    return column;
}

ColumnPtr Column::nullable(const ColumnPtr& inner, Buffer nulls) {
    const ColumnPtr flat = flatten(inner);
    if (flat->isNullable()) {
        PodVector<UInt8> either(flat->nulls());
        const Flags more = nulls.as<UInt8>();
        std::ranges::transform(either, more, either.begin(), std::bit_or<UInt8>());
        return nullable(flat->inner(), std::move(either));
    }
    auto column = make(Layout::Nullable, flat->size());
    column->data_ = std::move(nulls);
    column->children_ = {flat};
    return column;
}

ColumnPtr Column::constant(const ColumnPtr& value, size_t rows) {
    auto column = make(Layout::Constant, rows);
    column->children_ = {value->isConstant() ? value->dictionary() : flatten(slice(value, 0, 1))};
    return column;
}

ColumnPtr Column::coded(Buffer codes, const ColumnPtr& dictionary) {
    const Rows rows = codes.as<UInt32>();
    if (!dictionary->isFlat()) return take(dictionary, rows);
    auto column = make(Layout::Coded, rows.size());
    column->data_ = std::move(codes);
    column->children_ = {dictionary};
    return column;
}

size_t Column::byteSize() const {
    size_t bytes = offsets_.size() + (layout_ == Layout::String ? offsets().back() - offsets().front() : data_.size());
    for (const ColumnPtr& child : children_) bytes += child->byteSize();
    return bytes;
}

}  // namespace millrace
