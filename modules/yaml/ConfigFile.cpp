#include <yaml-cpp/yaml.h>

#include "base/Error.h"
#include "server/ServerConfig.h"

namespace millrace {
namespace {

ServerConfig::Options readFile(const std::string& path) {
    ServerConfig::Options options;
    try {
        for (const auto& entry : YAML::LoadFile(path)) {
            const auto name = entry.first.as<std::string>();
            if (!entry.second.IsSequence()) options.emplace_back(name, entry.second.as<std::string>());
            for (const auto& item : entry.second) options.emplace_back(name, item.as<std::string>());
        }
    } catch (const YAML::Exception& error) {
        fail(ErrorCode::INVALID_CONFIG_PARAMETER, "Cannot read the configuration in {}: {}", path, error.what());
    }
    return options;
}

}  // namespace

extern "C" const ServerConfig::FileReader kReadConfig = readFile;

}  // namespace millrace
