#include "server/Server.h"

#include <filesystem>

#include "base/UserFiles.h"
#include "server/Listener.h"
#include "server/http/HttpHandler.h"
#include "server/native/NativeHandler.h"

namespace millrace {

Server::Server(ServerConfig configuration)
    : config(std::move(configuration)), instance(config.path), watchdog(instance.processes) {}

std::unique_ptr<Session> Server::logIn(const Credentials& credentials, const Connection& connection) {
    const std::string user = credentials.user.empty() ? "default" : credentials.user;
    if (user != "default" || !credentials.password.empty()) {
        fail(ErrorCode::AUTHENTICATION_FAILED, "{}: the password is wrong, or there is no such user", user);
    }
    if (!credentials.isLocal) {
        fail(ErrorCode::AUTHENTICATION_FAILED,
             "{} has no password, and so can connect only from this machine, and not for another site's page", user);
    }
    auto session = std::make_unique<Session>(instance);
    session->client = {.user = user, .address = connection.peer()};
    session->set(config.settings);
    return session;
}

void runServer(ServerConfig config) {
    if (config.userFilesPath.empty()) config.userFilesPath = config.path + "/user_files";
    // The working directory is about to change.
    for (std::string* path : {&config.path, &config.userFilesPath, &config.certificateFile, &config.privateKeyFile}) {
        if (!path->empty()) *path = std::filesystem::absolute(*path);
    }
    Server server(std::move(config));
    confineUserFiles(server.config.userFilesPath);
    listenUntilSignalled(server.config, [&](Protocol protocol, const ConnectionPtr& connection) {
        (protocol == Protocol::Http ? serveHttp : serveNative)(server, connection);
    });
}

}  // namespace millrace
