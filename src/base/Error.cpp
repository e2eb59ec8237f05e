#include "base/Error.h"

#include <new>
#include <utility>

namespace millrace {

std::string_view errorName(ErrorCode code) {
    struct Entry {
        ErrorCode code;
        char name[80];  // Not a pointer, which the loader would have to relocate at each start.
    };
    static constexpr Entry kEntries[] = {
#define ERROR_CODE(name, number) {ErrorCode::name, #name},
#include "base/ErrorCodes.inc"
#undef ERROR_CODE
    };
    const auto* found = std::ranges::find(kEntries, code, &Entry::code);
    return found == std::end(kEntries) ? "UNKNOWN_EXCEPTION" : found->name;
}

Error Error::current() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const std::bad_alloc&) {
        return {ErrorCode::CANNOT_ALLOCATE_MEMORY, "The system has no more memory to give"};
    } catch (const std::exception& error) {
        return {ErrorCode::STD_EXCEPTION, error.what()};
    }
}

void Error::addContext(std::string_view context) { message_ += fmt::format(": {}", context); }

std::string Error::describe() const {
    return fmt::format("Code: {}. DB::Exception: {}{} ({})", std::to_underlying(code_), message_,
                       message_.ends_with('.') || message_.ends_with('?') ? "" : ".", errorName(code_));
}

void failFormatted(ErrorCode code, fmt::string_view format, fmt::format_args arguments) {
    throw Error(code, fmt::vformat(format, arguments));
}

}  // namespace millrace
