#pragma once

#include <tuple>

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
class Reader<std::string_view> {
public:
    Reader(const KernelInput& input, size_t index)
        : column_(input[index].cell(0).column), rowMask_(input[index].isConstant() ? 0 : ~size_t{0}) {}
    std::string_view operator[](size_t row) const { return column_.bytesAt(row & rowMask_); }

private:
    const Column& column_;
    size_t rowMask_;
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

class TextWriter {
public:
    explicit TextWriter(size_t rows);
    static DataType type() { return TypeId::String; }
    Text& text() { return chars_; }
    void endRow(size_t row) { offsets_[row + 1] = chars_.size(); }
    void set(size_t row, std::string_view value) {
        chars_.append(value);
        endRow(row);
    }
    ColumnPtr finish();

private:
    PodVector<UInt64> offsets_;
    Text chars_;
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

}  // namespace millrace
