#include "cli/Shell.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include "base/Module.h"
#include "base/Version.h"
#include "cli/LineEditor.h"
#include "cli/Runner.h"
#include "sql/Lexer.h"
#include "storage/outside/Secrets.h"

namespace millrace {
namespace {

constexpr std::string_view kKeywords =
    "ADD ALL ALTER ANALYZE AND ANTI ANY ARRAY AS ASC ASOF ATTACH BACKUP BETWEEN BY CASE CAST CHECK COLUMN CREATE CROSS "
    "CUBE DATABASE DATABASES DEFAULT DELETE DESC DESCRIBE DETACH DICTIONARY DISTINCT DROP ELSE END ENGINE EXCEPT "
    "EXCHANGE EXISTS EXPLAIN FILL FINAL FORMAT FROM FULL FUNCTION GRANT GROUP HAVING ILIKE IN INFILE INNER INSERT "
    "INTERSECT INTERVAL INTO IS JOIN KEY KILL LEFT LIKE LIMIT MATERIALIZED MODIFY NOT NULL OFFSET ON OPTIMIZE OR ORDER "
    "OUTER OUTFILE OVER PARTITION PIPELINE PREWHERE PRIMARY PROCESSLIST QUALIFY QUERY RENAME REPLACE RESTORE REVOKE "
    "RIGHT ROLE ROLLUP SAMPLE SELECT SEMI SET SETTINGS SHOW SYSTEM TABLE TABLES TEMPORARY THEN TOTALS TRUNCATE TTL "
    "UNION UPDATE USE USER USING VALUES VIEW WHEN WHERE WINDOW WITH";

constexpr std::string_view kNamesQuery =
    "SELECT name FROM system.functions UNION ALL SELECT name FROM system.databases "
    "UNION ALL SELECT name FROM system.tables UNION ALL SELECT DISTINCT name FROM system.columns";

/// The keywords and names that begin with a word, in any case.
std::vector<std::string> completions(Runner& runner, std::string_view begun) {
    std::set<std::string> words;
    // A keyword takes the case in which it was begun.
    const bool isLower = absl::ascii_islower(begun.front());
    for (const std::string_view keyword : absl::StrSplit(kKeywords, ' ')) {
        if (absl::StartsWithIgnoreCase(keyword, begun)) {
            words.insert(isLower ? absl::AsciiStrToLower(keyword) : std::string(keyword));
        }
    }
    try {
        const std::string names = runner.fetch(kNamesQuery);
        for (const std::string_view name : absl::StrSplit(names, '\n')) {
            if (absl::StartsWithIgnoreCase(name, begun)) words.emplace(name);
        }
    } catch (const Error& error) {
        fmt::println(stderr, "\n{}", error.describe());
    }
    // Those that match in case too are the likelier.
    const auto differs = [&](const std::string& word) { return !word.starts_with(begun); };
    if (!std::ranges::all_of(words, differs)) std::erase_if(words, differs);
    return {words.begin(), words.end()};
}

/// Whether a text that has no closing semicolon plainly goes on: inside brackets, quotes or a comment, or after a
/// comma.
bool isUnfinished(std::string_view text, bool needsSemicolon) {
    int depth = 0;
    sql::Token last;
    for (sql::Token token = sql::scanToken(text, 0); !token.is(sql::Token::Kind::End);
         token = sql::scanToken(text, token.end)) {
        if (token.is(sql::Token::Kind::Invalid) && std::string_view("'\"`/").contains(text[token.begin])) return true;
        depth += int{token.spells("(") || token.spells("[")} - int{token.spells(")") || token.spells("]")};
        last = token;
    }
    if (last.is(sql::Token::Kind::End) || last.spells(";") || text.ends_with("\\G")) return false;
    return needsSemicolon || depth > 0 || last.spells(",");
}

/// Statements that end where a line does, or nothing at the end of the input.
std::optional<std::string> readScript(LineEditor& editor, const std::string& database, bool multiline) {
    std::string script;
    while (true) {
        const auto line =
            editor.read(script.empty() ? database + " :) " : fmt::format("{:{}}:-] ", "", database.size()));
        if (!line) return std::nullopt;
        if (line->discarded) return "";
        script += line->text;
        if (script.ends_with('\\')) {
            script.pop_back();
        } else if (!isUnfinished(script, multiline || editor.hasMore())) {
            return std::string(absl::StripAsciiWhitespace(script));
        }
        script += '\n';
    }
}

/// It goes by words, so that a mistyped statement is recognized too.
bool mayHoldPassword(std::string_view script) {
    return absl::StrContainsIgnoreCase(script, "identified") || absl::StrContainsIgnoreCase(script, "password") ||
           hideSecrets(script) != script;
}

bool isFarewell(std::string_view script) {
    const std::string word = absl::AsciiStrToLower(absl::StripSuffix(script, ";"));
    return word == "exit" || word == "quit" || word == "\\q";
}

std::string historyFileOf(const Options& options) {
    const char* home = std::getenv("HOME");  // NOLINT(concurrency-mt-unsafe): nothing changes the environment.
    return options.historyFile.empty() && home != nullptr ? fmt::format("{}/.millrace_history", home)
                                                          : options.historyFile;
}

}  // namespace

void runShell(const Options& options) {
    Runner runner(options, true);
    const std::unique_ptr<LineEditor> editor = moduleExport<LineEditor::Maker>("editor", "kMakeEditor")(
        historyFileOf(options), [&](std::string_view begun) { return completions(runner, begun); });
    fmt::println("Millrace {}{}. Tab completes, Ctrl-C cancels, Ctrl-D leaves.\n", kVersion,
                 options.mode == Options::Mode::Client
                     ? fmt::format(", connected to {} as {}", options.host, options.user)
                     : "");
    while (const std::optional<std::string> script = readScript(*editor, runner.database(), options.multiline)) {
        if (isFarewell(*script)) return;
        if (script->empty()) continue;
        if (!mayHoldPassword(*script)) editor->remember(*script);
        try {
            runner.run(absl::StripSuffix(*script, "\\G"), script->ends_with("\\G") ? "Vertical" : "");
        } catch (...) {
            fmt::println(stderr, "\n{}\n", Error::current().describe());
        }
    }
    fmt::println("");
}

}  // namespace millrace
