#pragma once

#include "interpreter/ExecuteQuery.h"
#include "interpreter/StatementContext.h"
#include "sql/Statement.h"

/// An interpreter for each statement. It adds the statement's changes to the context's transaction, and returns the
/// pipeline that must run before they are committed: one that gives a result, one that writes rows, or an empty one.
namespace millrace {

// Select.cpp
QueryPipeline interpret(const ast::SelectStatement& select, StatementContext& context);
QueryPipeline interpret(const ast::Explain& explain, StatementContext& context);

// insert/Insert.cpp
QueryPipeline interpret(const ast::Insert& insert, StatementContext& context, const InsertData& data);

// definition/Create.cpp
QueryPipeline interpret(const ast::CreateTable& create, StatementContext& context);
QueryPipeline interpret(const ast::CreateDatabase& create, StatementContext& context);
QueryPipeline interpret(const ast::CreateFunction& create, StatementContext& context);
QueryPipeline interpret(const ast::Drop& drop, StatementContext& context);

// definition/Alter.cpp
QueryPipeline interpret(const ast::Alter& alter, StatementContext& context);

// Backup.cpp
QueryPipeline interpret(const ast::Backup& backup, StatementContext& context);

// Commands.cpp
QueryPipeline interpret(const ast::Rename& rename, StatementContext& context);
QueryPipeline interpret(const ast::Attachment& attachment, StatementContext& context);
QueryPipeline interpret(const ast::CheckTable& check, StatementContext& context);
QueryPipeline interpret(const ast::SystemHint& hint, StatementContext& context);
QueryPipeline interpret(const ast::Truncate& truncate, StatementContext& context);
QueryPipeline interpret(const ast::Optimize& optimize, StatementContext& context);
QueryPipeline interpret(const ast::SystemMerges& command, StatementContext& context);
QueryPipeline interpret(const ast::ReloadDictionaries& reload, StatementContext& context);
QueryPipeline interpret(const ast::Set& set, StatementContext& context);
QueryPipeline interpret(const ast::Use& use, StatementContext& context);

// access/Statements.cpp
QueryPipeline interpret(const ast::ManageAccess& manage, StatementContext& context);
QueryPipeline interpret(const ast::KillQuery& kill, StatementContext& context);

// Show.cpp
QueryPipeline interpret(const ast::Describe& describe, StatementContext& context);
QueryPipeline interpret(const ast::Exists& exists, StatementContext& context);
QueryPipeline interpret(const ast::ShowCreate& show, StatementContext& context);
QueryPipeline interpret(const ast::ShowList& show, StatementContext& context);

// Interpreters.cpp: what they share

/// The parts that a PARTITION or PART clause names, or all of them if there is none.
PartSelector selectParts(const std::optional<ast::Partition>& partition, StatementContext& context);
/// Reads an option of one statement, such as `header = 1`, as a Bool setting is read.
bool isOn(const ast::SettingChange& option);
Header stringColumns(std::initializer_list<const char*> names);
/// A pulling pipeline of rows that are already known.
QueryPipeline constantResult(const Header& header, const std::vector<Value::List>& rows);

}  // namespace millrace
