#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

/// Millrace as a library. These headers need C++20 and nothing but the standard library.
namespace millrace::api {

/// What every function here throws.
class Error : public std::runtime_error {
public:
    Error(int code, const std::string& message) : std::runtime_error(message), code_(code) {}

    /// ClickHouse's number for the error, such as 60.
    int code() const { return code_; }
    /// And its name, such as UNKNOWN_TABLE.
    std::string_view name() const;

private:
    int code_;
};

struct Field {
    std::string name;
    /// As in SQL: `UInt64`, `Nullable(String)`, `Array(Date)`.
    std::string type;
};

using Schema = std::vector<Field>;

template <class T>
concept Number = (std::integral<T> && !std::same_as<T, bool>) || std::same_as<T, float> || std::same_as<T, double>;

/// An immutable sequence of values of one type. Cheap to copy, and safe to share between threads. The views that it
/// gives last as long as any copy of it.
class Column {
public:
    /// These copy the values. The type is the number's own, such as Int32 or Float64, or String.
    template <Number T>
    explicit Column(std::span<const T> values) : Column(typeOf<T>(), values.data(), values.size()) {}
    template <Number T>
    explicit Column(const std::vector<T>& values) : Column(std::span(values)) {}
    explicit Column(std::span<const std::string_view> values);
    explicit Column(std::span<const std::string> values);

    /// The Nullable column that is NULL in the rows whose flag is not 0.
    Column withNulls(std::span<const std::uint8_t> flags) const;
    /// Converts as INSERT does: text is parsed, and a value that does not fit is refused.
    Column to(std::string_view type) const;

    std::size_t size() const;
    std::string type() const;
    bool isNull(std::size_t row) const;

    /// Refuses a T other than the one that the type is stored as: std::uint16_t days for a Date, std::int64_t ticks for
    /// a DateTime64. A row that is NULL has an arbitrary value.
    template <Number T>
    std::span<const T> values() const {
        return {static_cast<const T*>(valuesAs(typeOf<T>())), size()};
    }
    /// The bytes of a String or a FixedString.
    std::string_view bytes(std::size_t row) const;
    /// A value of any type, as toString spells it.
    std::string text(std::size_t row) const;

    struct State;
    explicit Column(std::shared_ptr<const State> state) : state_(std::move(state)) {}
    const State& state() const { return *state_; }

private:
    template <Number T>
    static std::string typeOf() {
        if constexpr (std::floating_point<T>) return "Float" + std::to_string(8 * sizeof(T));
        return (std::is_signed_v<T> ? "Int" : "UInt") + std::to_string(8 * sizeof(T));
    }

    Column(const std::string& type, const void* values, std::size_t rows);
    const void* valuesAs(const std::string& type) const;

    std::shared_ptr<const State> state_;
};

/// Some rows: a column for each field of a schema, all of one length. Wherever Millrace takes a chunk, it converts each
/// column to its field's type as Column::to does.
using Chunk = std::vector<Column>;

}  // namespace millrace::api
