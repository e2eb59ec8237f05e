#pragma once

#include <bit>
#include <tuple>

#include "base/Vectorize.h"
#include "columns/PaddedCopy.h"
#include "expression/BlockKernel.h"
#include "expression/FunctionRegistry.h"
#include "types/Dispatch.h"

// Turns a lambda over one row into a kernel. Its parameters are numbers, which must match the arguments' physical
// types, or std::string_view, for String and FixedString. It gives its result in one of these ways:
//
//     a number or bool                               [](Float64 x) { return std::sqrt(x); }
//     a std::string_view or std::string              [](std::string_view s) { return s.substr(0, 1); }
//     a std::optional of those, for a Nullable type
//     by appending to a first parameter              [](Text& out, std::string_view s) { out.append(s); }

namespace millrace {

using Text = PodVector<char>;

/// The rows of a String or Fixed column in any encoding. A local one stays in registers while a loop writes bytes,
/// which could alias a Column.
class TextRows {
public:
    explicit TextRows(const Column& column) : TextRows(column, column.isFlat() ? column : *column.dictionary()) {}
    std::string_view operator[](size_t row) const {
        row = codes_ != nullptr ? codes_[row] : row & rowMask_;
        if (width_ != 0) return {chars_ + (row * width_), width_};
        return {chars_ + offsets_[row], offsets_[row + 1] - offsets_[row]};
    }

private:
    TextRows(const Column& column, const Column& values)
        : chars_(values.chars()),
          offsets_(values.offsets().data()),
          codes_(column.isCoded() ? column.codes().data() : nullptr),
          rowMask_(column.isConstant() ? 0 : ~size_t{0}),
          width_(values.width()) {}

    const char* chars_;
    const UInt64* offsets_;
    const UInt32* codes_;
    size_t rowMask_;
    size_t width_;
};

/// Builds a String column of a known number of rows.
class TextWriter {
public:
    explicit TextWriter(size_t rows);
    static DataType type() { return TypeId::String; }
    Text& text() { return chars_; }
    void endRow(size_t row) { offsets_[row + 1] = chars_.size(); }
    /// Values that are parts of this column's rows will be copied faster.
    void expectPartsOf(const Column& column);
    [[gnu::always_inline]] void set(size_t row, std::string_view value) {
        const bool isPadded = std::bit_cast<size_t>(value.data()) - paddedStart_ < paddedSize_;
        isPadded ? appendPadded(chars_, value) : chars_.append(value);
        endRow(row);
    }
    ColumnPtr finish();

private:
    PodVector<UInt64> offsets_;
    Text chars_;
    size_t paddedStart_ = 0;
    size_t paddedSize_ = 0;
};

namespace detail {

template <class T>
class Reader {
public:
    Reader(const KernelInput& input, size_t index) : column_(input.flat(index)), values_(column_->values<T>().data()) {}
    T operator[](size_t row) const { return values_[row]; }

private:
    ColumnPtr column_;
    const T* values_;
};

template <>
class Reader<std::string_view> : public TextRows {
public:
    Reader(const KernelInput& input, size_t index) : TextRows(input[index]) {}
};

template <class T>
class Writer {
public:
    using Stored = std::conditional_t<std::is_same_v<T, bool>, UInt8, T>;

    explicit Writer(size_t rows) : values_(rows), out_(values_.data()) {}
    static DataType type() { return numberType<Stored>(); }
    void set(size_t row, T value) { out_[row] = value; }
    ColumnPtr finish() { return Column::fixed(std::move(values_)); }

private:
    PodVector<Stored> values_;
    Stored* out_;
};

template <class T>
    requires std::is_void_v<T> || std::is_convertible_v<T, std::string_view>
class Writer<T> : public TextWriter {
    using TextWriter::TextWriter;
};

template <class T>
class Writer<std::optional<T>> {
public:
    explicit Writer(size_t rows) : inner_(rows), nulls_(rows) {}
    static DataType type() { return Writer<T>::type().nullable(); }
    void set(size_t row, const std::optional<T>& value) {
        nulls_[row] = !value;
        inner_.set(row, value ? *value : T{});
    }
    ColumnPtr finish() { return Column::nullable(inner_.finish(), std::move(nulls_)); }

private:
    Writer<T> inner_;
    PodVector<UInt8> nulls_;
};

/// Checks that an argument can be read as a parameter of that type, and converts it.
void bindParameter(Call& call, size_t index, const DataType& parameter);

template <class Result, class... Parameters>
struct RowSignature {
    static DataType resultType() { return Writer<Result>::type(); }

    static void bindParameters(Call& call) {
        [[maybe_unused]] size_t index = 0;
        (bindParameter(call, index++, Writer<Parameters>::type()), ...);
    }

    template <class Row, size_t... Index>
    static ColumnPtr run(const Row& compute, const KernelInput& input, std::index_sequence<Index...> /*unused*/) {
        const size_t rows = input.rows;
        Writer<Result> writer(rows);
        if constexpr (std::is_same_v<Result, std::string_view> && sizeof...(Index) > 0) writer.expectPartsOf(input[0]);
        [&](const Reader<Parameters>... readers) {
            for (size_t row = 0; row < rows; ++row) {
                if constexpr (std::is_void_v<Result>) {
                    compute(writer.text(), readers[row]...);
                    writer.endRow(row);
                } else {
                    writer.set(row, compute(readers[row]...));
                }
            }
        }(Reader<Parameters>(input, Index)...);
        return writer.finish();
    }

    template <class Row, size_t... Index>
    static Kernel inVectors(const Row& compute, std::index_sequence<Index...> /*unused*/) {
        using Stored = typename Writer<Result>::Stored;
        const auto loop = [compute](const void* first, const void* second, void* results, size_t rows) {
            vectorizedWidely([compute, rows, out = static_cast<Stored*>(results),
                              ... in = static_cast<const Parameters*>(Index == 0 ? first : second)] {
#pragma clang loop unroll(disable) interleave(disable)
                for (size_t row = 0; row < rows; ++row) out[row] = compute(in[row]...);
            });
        };
        static_assert(sizeof...(Index) <= 2);
        return blockKernel(loop, sizeof(Stored), {Index...});
    }

    using Indices = std::index_sequence_for<Parameters...>;
};

template <class Row, class Result, class... Parameters>
RowSignature<Result, Parameters...> signatureOf(Result (Row::*)(Parameters...) const);
template <class Row, class... Parameters>
RowSignature<void, Parameters...> signatureOf(void (Row::*)(Text&, Parameters...) const);

template <class Row>
using SignatureOf = decltype(signatureOf(&Row::operator()));

}  // namespace detail

/// The lambda reads the first arguments, one for each of its parameters, and ignores any others.
template <class Row>
Kernel rowKernel(Row compute) {
    using Signature = detail::SignatureOf<Row>;
    return [compute = std::move(compute)](const KernelInput& input) {
        return Signature::run(compute, input, typename Signature::Indices{});
    };
}

/// rowKernel() for a lambda of a few operations on one or two numbers: a BlockKernel, built for wide vectors too.
template <class Row>
Kernel vectorKernel(Row compute) {
    using Signature = detail::SignatureOf<Row>;
    return Signature::inVectors(compute, typename Signature::Indices{});
}

/// Binds a call to a lambda whose C++ types are its SQL types: an integer parameter takes any integer, a float one any
/// number, and a std::string_view any text.
template <class Row>
ExprPtr bindRows(Call& call, Row compute) {
    using Signature = detail::SignatureOf<Row>;
    Signature::bindParameters(call);
    return call.returns(Signature::resultType(), rowKernel(std::move(compute)));
}

/// bindRows as a whole FunctionDefinition::bind.
template <class Row>
std::function<ExprPtr(Call&)> perRow(Row compute) {
    return [compute](Call& call) { return bindRows(call, compute); };
}

/// perRow() through vectorKernel().
template <class Row>
std::function<ExprPtr(Call&)> perVector(Row compute) {
    return [compute](Call& call) {
        using Signature = detail::SignatureOf<Row>;
        Signature::bindParameters(call);
        return call.returns(Signature::resultType(), vectorKernel(compute));
    };
}

}  // namespace millrace
