#include "functions/scalar/web/Url.h"

#include <absl/strings/ascii.h>

#include "base/ByteScan.h"
#include "columns/text/ScalarText.h"
#include "functions/scalar/strings/ByteSet.h"

namespace millrace::url {
namespace {

constexpr auto kNotFound = std::string_view::npos;

constexpr ByteSet kEndsHost(":/?#");
/// Those, the end of a user's name, and what no host has.
constexpr ByteSet kNotInHost(":/?#@ \t<>%{}|\\^~[];=&");
constexpr ByteSet kInScheme("+-.0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");

std::string_view afterScheme(std::string_view url) {
    constexpr size_t kLongestStart = 16;
    if (url.starts_with("//")) return url.substr(2);
    const std::string_view start = url.substr(0, kLongestStart);
    const char* colon = kInScheme.skip(start.begin() + (start.empty() ? 0 : 1), start.end());
    return std::string_view(colon, start.end()).starts_with("://") ? std::string_view(colon + 3, url.end()) : url;
}

}  // namespace

std::string_view scheme(std::string_view url) {
    if (url.empty() || !absl::ascii_isalpha(url.front())) return {};
    const char* end = kInScheme.skip(url.begin(), url.end());
    return url.end() - end >= 4 && *end == ':' ? std::string_view(url.begin(), end) : std::string_view();
}

std::string_view host(std::string_view url, bool rfc) {
    std::string_view rest = afterScheme(url);
    if (rfc) {
        const std::string_view authority(rest.begin(), findByte(rest.begin(), rest.end(), '/', '?', '#'));
        rest.remove_prefix(offsetAfterLast(authority, '@'));
        if (rest.starts_with('[')) {
            const size_t end = rest.find(']');
            const std::string_view address = rest.substr(1, end - 1);
            return end != kNotFound && address.contains(':') && parseIPv6(address) ? address : std::string_view();
        }
    }
    const char* start = rest.begin();
    const char* end = kNotInHost.find(start, rest.end());
    for (; end != rest.end() && *end == '@'; end = kNotInHost.find(start, rest.end())) start = end + 1;
    if (end != rest.end() && !kEndsHost.contains(*end)) return {};
    const bool hasDot = findByte(rest.begin(), end, '.') != end;
    return hasDot && end[-1] != '.' ? std::string_view(start, end) : std::string_view();
}

std::string_view fullPath(std::string_view url) {
    const char* slash = findByte(url.begin(), url.end(), '/');
    if (url.end() - slash > 1 && slash[1] == '/') slash = findByte(slash + 2, url.end(), '/');
    return {slash, url.end()};
}

std::string_view query(std::string_view url) {
    const char* start = findByte(url.begin(), url.end(), '?');
    return {start, findByte(start, url.end(), '#')};
}

std::string_view fragment(std::string_view url) { return {findByte(url.begin(), url.end(), '#'), url.end()}; }

std::string_view queryAndFragment(std::string_view url) {
    const std::string_view found = query(url);
    return found.empty() ? fragment(url) : std::string_view(found.begin(), url.end());
}

std::string_view parameter(std::string_view url, std::string_view name) {
    const char* end = url.end();
    constexpr size_t kBlock = 32;
    for (const char* at = findByte(url.begin(), end, '?', '#'); at < end; at += kBlock) {
        for (UInt32 marks = matchingBytes(at, '?', '#', '&'); marks != 0; marks &= marks - 1) {
            const char* start = at + std::countr_zero(marks) + 1;
            if (end - start <= std::ssize(name)) return {};
            if (start[name.size()] == '=' && std::mismatch(name.begin(), name.end(), start).first == name.end()) {
                return {start, findByte(start + name.size(), end, '&', '#')};
            }
        }
    }
    return {};
}

}  // namespace millrace::url
