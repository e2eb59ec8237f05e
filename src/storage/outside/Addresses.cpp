#include "storage/outside/Addresses.h"

#include <absl/strings/match.h>
#include <arpa/inet.h>

#include "base/Error.h"

namespace millrace {
namespace {

std::vector<std::string> ownPorts;

}  // namespace

bool isMetadataAddress(const std::string& host) {
    using namespace std::string_view_literals;
    // All that is link-local, then Alibaba's and Azure's.
    constexpr std::array kIpv4Prefixes{"\xA9\xFE"sv, "\x64\x64\x64\xC8"sv, "\xA8\x3F\x81\x10"sv};
    // Link-local, then Amazon's, Google's and Oracle's.
    constexpr std::array kIpv6Prefixes{"\xFE\x80"sv, "\xFD\x00\x0E\xC2"sv, "\xFD\x20\x00\xCE"sv, "\xFD\x00\x00\xC1"sv};
    constexpr std::string_view kMappedIpv4 = "\0\0\0\0\0\0\0\0\0\0\xFF\xFF"sv;

    std::array<char, sizeof(in6_addr)> bytes{};
    std::string_view address(bytes);
    const auto begins = [&](std::string_view prefix) { return address.starts_with(prefix); };
    if (inet_pton(AF_INET6, host.c_str(), bytes.data()) == 1) {
        if (!begins(kMappedIpv4)) return std::ranges::any_of(kIpv6Prefixes, begins);
        address.remove_prefix(kMappedIpv4.size());
    } else if (inet_pton(AF_INET, host.c_str(), bytes.data()) != 1) {
        return absl::StartsWithIgnoreCase(host, "metadata.google.internal");
    }
    return std::ranges::any_of(kIpv4Prefixes, begins);
}

void refuseMetadataAddress(std::string_view host) {
    fail(ErrorCode::UNACCEPTABLE_URL, "{} is where a cloud keeps a machine's credentials, and is never contacted",
         host);
}

void addOwnPort(UInt16 port) { ownPorts.push_back(fmt::to_string(port)); }

bool isOwnPort(std::string_view port) {
    return ownPorts.empty() ? port == "9000" || port == "9440" : std::ranges::contains(ownPorts, port);
}

}  // namespace millrace
