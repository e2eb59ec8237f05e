#include "server/Server.h"

#include <filesystem>

#include "base/Module.h"
#include "base/ThreadHeap.h"
#include "base/UserFiles.h"
#include "server/Listener.h"
#include "server/http/HttpHandler.h"
#include "server/native/NativeHandler.h"

namespace millrace {

Server::Server(ServerConfig configuration)
    : config(std::move(configuration)), instance(config.path), watchdog(instance.processes) {
    instance.processes.limitTo(config.maxConcurrentQueries);
}

std::unique_ptr<Session> Server::logIn(const Credentials& credentials, const Connection& connection) {
    const std::string user = credentials.user.empty() ? "default" : credentials.user;
    const UInt64 serial = instance.access.authenticate(user, credentials.password, credentials.isLocal);
    auto session = std::make_unique<Session>(instance);
    session->client = {.user = user, .userSerial = serial, .address = connection.peer()};
    session->settings = config.settings;
    return session;
}

void runServer(ServerConfig config) {
    configureSharedHeaps();
    if (config.userFilesPath.empty()) config.userFilesPath = config.path + "/user_files";
    if (config.backupsPath.empty()) config.backupsPath = config.path + "/backups";
    if (config.formatSchemaPath.empty()) config.formatSchemaPath = config.path + "/format_schemas";
    if (config.userScriptsPath.empty()) config.userScriptsPath = config.path + "/user_scripts";
    // The working directory is about to change.
    for (std::string* path : {&config.path, &config.userFilesPath, &config.backupsPath, &config.formatSchemaPath,
                              &config.userScriptsPath, &config.certificateFile, &config.privateKeyFile}) {
        if (!path->empty()) *path = std::filesystem::absolute(*path);
    }
    limitProcessMemory(config.maxMemory);
    Server server(std::move(config));
    confineUserFiles(server.config.userFilesPath, server.config.backupsPath);
    confineFormatSchemas(server.config.formatSchemaPath);
    confineScripts(server.config.userScriptsPath);
    moduleExport<Listen>("sockets", "kListen")(server.config, [&](Protocol protocol, const ConnectionPtr& connection) {
        (protocol == Protocol::Http ? serveHttp : serveNative)(server, connection);
    });
}

}  // namespace millrace
