#pragma once

#include "protocol/Connection.h"

namespace millrace {

struct Server;

/// Speaks the native protocol with one client, until it leaves.
void serveNative(Server& server, const ConnectionPtr& connection);

}  // namespace millrace
