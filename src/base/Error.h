#pragma once

#include <exception>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace millrace {

enum class ErrorCode {
#define ERROR_CODE(name, number) name = (number),
#include "base/ErrorCodes.inc"
#undef ERROR_CODE
};

std::string_view errorName(ErrorCode code);

/// The one exception type. Its message names the place and the cause.
class Error : public std::exception {
public:
    Error(ErrorCode code, std::string message) : code_(code), message_(std::move(message)) {}

    /// The exception being handled, whatever its type. Call it inside a catch block.
    static Error current();

    ErrorCode code() const { return code_; }
    const std::string& message() const { return message_; }
    const char* what() const noexcept override { return message_.c_str(); }

    /// Appends where the error happened, as it passes through a caller that knows more.
    void addContext(std::string_view context);

    /// `Code: 47. DB::Exception: ... (UNKNOWN_IDENTIFIER)`, the form that clients parse.
    std::string describe() const;

private:
    ErrorCode code_;
    std::string message_;
};

[[noreturn]] void failFormatted(ErrorCode code, fmt::string_view format, fmt::format_args arguments);

/// Throws an Error. Formatting stays out of line, so a call costs a hot loop almost nothing.
template <class... Arguments>
[[noreturn]] [[gnu::cold]] void fail(ErrorCode code, fmt::format_string<Arguments...> format,
                                     Arguments&&... arguments) {
    failFormatted(code, format.get(), fmt::make_format_args(arguments...));
}

}  // namespace millrace
