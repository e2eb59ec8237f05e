#pragma once

#include <string>

#include "base/Integers.h"

namespace millrace {

/// Whether a numeric IPv4 or IPv6 address, or a host's name, is one at which a cloud gives a machine its credentials.
bool isMetadataAddress(const std::string& host);
[[noreturn]] void refuseMetadataAddress(std::string_view host);

/// Notes a port on which this process serves the native protocol. A server calls it before it takes connections.
void addOwnPort(UInt16 port);
/// Whether a port on this machine stands for this process. If that has none, the protocol's usual ports do.
bool isOwnPort(std::string_view port);

}  // namespace millrace
