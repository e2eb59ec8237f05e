#pragma once

#include <string>

namespace millrace {

/// Whether a numeric IPv4 or IPv6 address, or a host's name, is one at which a cloud gives a machine its credentials.
bool isMetadataAddress(const std::string& host);
[[noreturn]] void refuseMetadataAddress(std::string_view host);

}  // namespace millrace
