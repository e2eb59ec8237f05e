#pragma once

#include "protocol/Connection.h"

namespace millrace {

struct Server;

/// Speaks HTTP with one client, until it leaves.
void serveHttp(Server& server, const ConnectionPtr& connection);

}  // namespace millrace
