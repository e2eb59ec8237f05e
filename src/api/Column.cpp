#include "api/Boundary.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "types/TypeNames.h"

namespace millrace::api {
namespace {

template <class Text>
Column stringColumn(std::span<const Text> values) {
    return forProgram([&] {
        ColumnBuilder builder(TypeId::String);
        for (const Text& value : values) builder.pushString(value);
        return exportColumn(builder.finish(), TypeId::String);
    });
}

Column numberColumn(const std::string& typeName, const void* values, size_t rows) {
    return forProgram([&] {
        ColumnBuilder builder(parseType(typeName));
        builder.bytes().append(std::string_view(static_cast<const char*>(values), rows * builder.type().width()));
        return exportColumn(builder.finish(), builder.type());
    });
}

void requireRow(const Column& column, size_t row) {
    if (row < column.size()) return;
    throw Error(std::to_underlying(ErrorCode::ARGUMENT_OUT_OF_BOUND),
                fmt::format("There is no row {} in a column of {}", row, column.size()));
}

const engine::Column& withoutNulls(const Column::State& column) {
    return column.values->isNullable() ? *column.values->inner() : *column.values;
}

}  // namespace

Column::Column(std::span<const std::string_view> values) : Column(stringColumn(values)) {}

Column::Column(std::span<const std::string> values) : Column(stringColumn(values)) {}

Column::Column(const std::string& type, const void* values, size_t rows) : Column(numberColumn(type, values, rows)) {}

Column Column::withNulls(std::span<const std::uint8_t> flags) const {
    return forProgram([&] {
        if (flags.size() != size()) {
            fail(ErrorCode::SIZES_OF_COLUMNS_DOESNT_MATCH, "There are {} flags for {} rows", flags.size(), size());
        }
        const DataType type = state_->type.nullable();
        if (!type.isNullable()) fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "A value of {} cannot be NULL", type);
        PodVector<UInt8> nulls;
        for (const std::uint8_t flag : flags) nulls.push_back(flag != 0);
        return exportColumn(engine::Column::nullable(state_->values, std::move(nulls)), type);
    });
}

Column Column::to(std::string_view type) const {
    return forProgram([&] {
        const DataType target = parseType(type);
        return exportColumn(checkedConverter(state_->type, target, {})(state_->values), target);
    });
}

size_t Column::size() const { return state_->values->size(); }

std::string Column::type() const { return state_->type.name(); }

bool Column::isNull(size_t row) const {
    requireRow(*this, row);
    return state_->values->isNullAt(row);
}

const void* Column::valuesAs(const std::string& type) const {
    return forProgram([&] {
        if (state_->type.physical() != parseType(type).physical()) {
            fail(ErrorCode::TYPE_MISMATCH, "A column of {} is not stored as {}", state_->type, type);
        }
        return withoutNulls(*state_).chars();
    });
}

std::string_view Column::bytes(size_t row) const {
    requireRow(*this, row);
    return forProgram([&] {
        if (!state_->type.is(TypeId::String) && !state_->type.is(TypeId::FixedString)) {
            fail(ErrorCode::TYPE_MISMATCH, "A column of {} does not hold strings", state_->type);
        }
        return withoutNulls(*state_).bytesAt(row);
    });
}

std::string Column::text(size_t row) const {
    requireRow(*this, row);
    return forProgram([&] {
        std::call_once(state_->madeWriter, [&] { state_->writer.emplace(state_->type, TextStyle::Raw); });
        PodVector<char> text;
        state_->writer->write(*state_->values, row, text);
        return std::string(text.data(), text.size());
    });
}

}  // namespace millrace::api
