#pragma once

#include "server/Server.h"
#include "server/http/HttpResponse.h"

namespace millrace {

/// Runs the statement that the request's URL and body hold, and writes its result. The caller ends the response.
void answerQuery(Server& server, std::unique_ptr<Session> fresh, Connection& connection, HttpRequest& http,
                 const std::shared_ptr<HttpResponse>& response);

}  // namespace millrace
