#include "formats/ModuleFormat.h"

#include "base/Module.h"

namespace millrace {

FormatDefinition inModule(const char* module, FormatDefinition format) {
    const auto part = [module, name = format.name](std::string_view direction) -> const FormatDefinition& {
        return moduleExport<FormatDefinition>(module, fmt::format("k{}{}", name, direction).c_str());
    };
    format.inferSchema = [part](const auto&... arguments) { return part("Input").inferSchema(arguments...); };
    format.read = [part](const auto&... arguments) { return part("Input").read(arguments...); };
    format.write = [part](const auto&... arguments) { return part("Output").write(arguments...); };
    return format;
}

}  // namespace millrace
