#pragma once

#include "interpreter/StatementContext.h"
#include "sql/Alter.h"

namespace millrace {

/// A table's definition while the commands of an ALTER change it.
class DefinitionChange {
public:
    explicit DefinitionChange(const ast::CreateTable& before);

    /// Returns false for a command that changes rows or parts, and not the definition.
    bool apply(const ast::AlterCommand& command, StatementContext& context);

    /// Checks the new definition, and works out the values of the columns that are new or have another type.
    Alteration finish(StatementContext& context) &&;

private:
    void addColumn(const ast::AlterCommand& command, const Settings& settings);
    void modifyColumn(const ast::AlterCommand& command);
    void dropColumn(const ast::AlterCommand& command);
    void renameColumn(const ast::AlterCommand& command);
    void modifyOrderBy(const ast::ExpressionPtr& key);
    void modifySettings(const ast::SettingChanges& changes);
    /// Fills in the inputs of a Redefine, and the columns that it computes from them.
    void convertColumns(Alteration& step, StatementContext& context) const;
    /// Null only if there is no such column and the command has IF EXISTS.
    ast::ColumnDefinition* columnOf(const ast::AlterCommand& command);

    const ast::CreateTable before_;
    ast::CreateTable after_;
    /// For each column that was there before, its name then, by its name now.
    std::map<std::string, std::string, std::less<>> origins_;
};

/// Whether the order of the rows, their partition or the way that they merge depends on the column.
bool isKeyColumn(const ast::CreateTable& table, const std::string& column);

}  // namespace millrace
