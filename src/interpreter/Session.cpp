#include "interpreter/Session.h"

#include "interpreter/StatementContext.h"

namespace millrace {

Instance::Instance(const std::string& path, FileSystem& fileSystem, bool mergesInBackground)
    : directory(path),
      files(fileSystem),
      bindDefinition([this](const ast::ExpressionPtr& expression, const Header& columns) {
          Session session(*this);
          // It is bound with nobody there whose rights could be checked.
          StatementContext context(session, session.settings, Rights());
          return bindExpression(expression, columns, context);
      }),
      catalog(path, bindDefinition, files, mergesInBackground) {}

void Session::set(const ast::SettingChanges& changes) {
    constexpr std::string_view kParameterPrefix = "param_";
    QueryParameters newParameters = parameters;
    ast::SettingChanges settingChanges;
    for (const ast::SettingChange& change : changes) {
        if (change.name.starts_with(kParameterPrefix)) {
            newParameters[change.name.substr(kParameterPrefix.size())] = change.value.value_or("");
        } else {
            settingChanges.push_back(change);
        }
    }
    settings = withChanges(settings, settingChanges);
    parameters = std::move(newParameters);
}

Settings withChanges(Settings settings, const ast::SettingChanges& changes) {
    const UInt64 readonly = settings.number("readonly");
    for (const auto& [name, value] : changes) {
        const std::string before = settings.text(name);
        value ? settings.set(name, *value) : settings.reset(name);
        const bool isFrozen = readonly == 1 || (readonly != 0 && name == "readonly");
        if (isFrozen && settings.text(name) != before) {
            fail(ErrorCode::READONLY, "Setting {} cannot be changed in readonly mode", name);
        }
    }
    return settings;
}

}  // namespace millrace
