#include "storage/outside/Secrets.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include "base/Quoting.h"
#include "sql/Lexer.h"
#include "sql/OutsideSystems.h"
#include "storage/file/ObjectTable.h"

namespace millrace {
namespace {

using sql::Token;
/// The tokens between two commas.
using Argument = std::vector<Token>;

constexpr std::string_view kHidden = "[HIDDEN]";

bool namesSecret(std::string_view name) {
    constexpr std::array kWords{"password", "passwd", "pwd", "secret", "token", "key", "sig", "credential", "auth"};
    const std::string lower = absl::AsciiStrToLower(name);
    return !lower.ends_with("_id") &&
           std::ranges::any_of(kWords, [&](const char* word) { return lower.contains(word); });
}

/// Whether it is one of ClickHouse's functions or engines that take secrets and that Millrace lacks. A statement that
/// calls one is refused, but still logged.
bool takesUnknownSecrets(std::string_view name) {
    constexpr std::array kNames{"s3Cluster",
                                "S3Queue",
                                "urlCluster",
                                "gcs",
                                "oss",
                                "cosn",
                                "azureBlobStorage",
                                "AzureQueue",
                                "iceberg",
                                "icebergS3",
                                "icebergAzure",
                                "deltaLake",
                                "hudi",
                                "mongodb",
                                "redis",
                                "jdbc",
                                "odbc",
                                "MaterializedPostgreSQL",
                                "DataLakeCatalog",
                                "encrypt",
                                "decrypt",
                                "tryDecrypt",
                                "aes_encrypt_mysql",
                                "aes_decrypt_mysql"};
    return std::ranges::any_of(kNames, [&](const char* known) { return absl::EqualsIgnoreCase(name, known); });
}

/// Copies a text, with some of its tokens replaced. They must come in order.
class Masker {
public:
    explicit Masker(std::string_view text) : text_(text) {}

    std::string run() && {
        Token name;
        for (Token token = next(); !token.is(Token::Kind::End);) {
            const Token before = std::exchange(name, std::exchange(token, next()));
            // A dictionary's source gives SQL as a string.
            const bool isSql = (name.spells("QUERY") || name.spells("WHERE")) && token.is(Token::Kind::String);
            if (isSql && callsOutsideSystem(sql::decode(token))) replace(token, token, kHidden);
            if (token.is(Token::Kind::String) && mayBePath(before, name, token)) maskUrl(token);
            // After a dot it is a table's name, with its columns.
            if (!name.isName() || !token.spells("(") || before.spells(".")) continue;
            const std::string called = sql::decode(name);
            if (const OutsideSystem* system = findOutsideSystem(called)) {
                maskCall(*system, readArguments());
            } else if (takesUnknownSecrets(called)) {
                for (const Argument& argument : readArguments()) maskWithin(argument, true);
            } else {
                continue;
            }
            token = next();
        }
        return std::move(masked_.append(text_.substr(copied_)));
    }

private:
    Token next() {
        const Token token = sql::scanToken(text_, scanned_);
        scanned_ = token.end;
        return token;
    }

    /// Up to the closing parenthesis. None is empty.
    std::vector<Argument> readArguments() {
        std::vector<Argument> arguments(1);
        size_t depth = 0;
        for (Token token = next(); !token.is(Token::Kind::End); token = next()) {
            if (token.spells("(") || token.spells("[")) ++depth;
            if ((token.spells(")") || token.spells("]")) && depth-- == 0) break;
            if (depth == 0 && token.spells(",")) {
                arguments.emplace_back();
            } else {
                arguments.back().push_back(token);
            }
        }
        std::erase_if(arguments, [](const Argument& argument) { return argument.empty(); });
        return arguments;
    }

    void replace(const Token& first, const Token& last, std::string_view value) {
        masked_.append(text_.substr(copied_, first.begin - copied_)).append(quote(value));
        copied_ = last.end;
    }

    void maskUrl(const Token& string) {
        const std::string value = sql::decode(string);
        if (const std::string shown = hideUrlSecrets(value); shown != value) replace(string, string, shown);
    }

    /// Whether a string stands where a file is named, in which place people write URLs too.
    static bool mayBePath(const Token& beforeLast, const Token& last, const Token& string) {
        constexpr std::array kWords{"FROM", "JOIN", "TABLE", "DESC", "DESCRIBE", "INFILE", "OUTFILE"};
        // A comma may join tables, but mostly does not, so there it takes a user's name.
        return std::ranges::any_of(kWords, [&](const char* word) { return last.spells(word); }) ||
               (beforeLast.spells("FILE") && last.spells("(")) || (last.spells(",") && string.text.contains('@'));
    }

    static bool isNamed(const Argument& argument) {
        const bool isList = argument[0].spells("HEADERS") || argument[0].spells("SETTINGS");
        return argument.size() > 2 && (argument[1].spells("=") || isList);
    }

    /// Whether it is one that may follow an S3 address in place of a key.
    static bool isPublic(const Argument& argument) {
        if (argument.size() != 1 || !(argument[0].isName() || argument[0].is(Token::Kind::String))) return false;
        return endsS3Credentials(sql::decode(argument[0]));
    }

    static std::vector<const Argument*> secretsByPosition(OutsideSystem::Secrets rule,
                                                          const std::vector<Argument>& arguments) {
        std::vector<const Argument*> given;
        for (const Argument& argument : arguments) {
            if (!isNamed(argument)) given.push_back(&argument);
        }
        if (rule == OutsideSystem::Secrets::S3Keys) {
            // Named arguments may have taken the place of the first ones.
            if (!arguments.empty() && isNamed(arguments[0])) return given;
            if (given.size() < 3 || isPublic(*given[1])) return {};
            if (given.size() < 4 || isPublic(*given[3])) return {given[2]};
            return {given[2], given[3]};
        }
        if (rule == OutsideSystem::Secrets::None) return {};
        // After a named argument, the place of one that has no name does not tell what it is.
        const auto named = std::ranges::find_if(arguments, isNamed);
        if (named != arguments.end() && !given.empty() && given.back() > &*named)
            return {given.begin() + std::min<Int64>(named - arguments.begin(), 3), given.end()};
        if (given.size() < 4) return {};
        // Four arguments end with the password if the second names the table too, or if they make a database.
        const auto isCompound = [](const Token& token) { return token.text.contains('.') || token.spells("("); };
        const size_t first = given.size() == 4 || std::ranges::any_of(*given[1], isCompound) ? 3 : 4;
        return {given.begin() + static_cast<Int64>(first), given.begin() + std::min<Int64>(5, std::ssize(given))};
    }

    void maskCall(const OutsideSystem& system, const std::vector<Argument>& arguments) {
        const std::vector<const Argument*> secrets = secretsByPosition(system.secrets, arguments);
        for (const Argument& argument : arguments) {
            if (std::ranges::contains(secrets, &argument)) {
                replace(argument.front(), argument.back(), kHidden);
            } else if (argument.size() > 2 && argument[1].spells("=") && namesSecret(argument[0].text)) {
                replace(argument[2], argument.back(), kHidden);
            } else {
                maskWithin(argument);
            }
        }
    }

    /// The values of headers, the parts of URLs, a dictionary's `PASSWORD 'text'`, and all the strings of a subquery
    /// that reads an outside table itself.
    void maskWithin(const Argument& argument, bool hidesAll = false) {
        const bool isHeaders = argument[0].spells("HEADERS");
        for (size_t i = 0; i < argument.size(); ++i) {
            const Token& token = argument[i];
            const Token& before = argument[i == 0 ? 0 : i - 1];
            if (isHeaders && (token.spells("=") || token.spells(","))) hidesAll = token.spells("=");
            if (token.spells("(") && before.isName() && findOutsideSystem(sql::decode(before))) hidesAll = true;
            const bool isUnclosed = token.is(Token::Kind::Invalid) && token.text.size() > 1;
            const bool isPassword = i != 0 && before.spells("PASSWORD") && !token.is(Token::Kind::Symbol);
            if (isUnclosed || isPassword || (hidesAll && token.is(Token::Kind::String))) {
                replace(token, token, kHidden);
            } else if (token.is(Token::Kind::String)) {
                maskUrl(token);
            }
        }
    }

    std::string_view text_;
    size_t scanned_ = 0;
    size_t copied_ = 0;
    std::string masked_;
};

}  // namespace

std::string hideSecrets(std::string_view text) { return Masker(text).run(); }

std::string hideUrlSecrets(std::string_view url) {
    constexpr std::string_view kAfterScheme = "://";
    if (!url.contains(kAfterScheme)) return std::string(url);
    const size_t host = url.find(kAfterScheme) + kAfterScheme.size();
    const size_t query = std::min(url.find('?', host), url.size());
    std::string shown(url.substr(0, query));
    if (const size_t at = shown.rfind('@', shown.find('/', host)); at != std::string::npos && at >= host) {
        // A user with no password is often a token.
        const size_t colon = shown.find(':', host);
        const size_t secret = colon < at ? colon + 1 : host;
        shown.replace(secret, at - secret, kHidden);
    }
    if (query == url.size()) return shown;
    char separator = '?';
    for (const std::string_view parameter : absl::StrSplit(url.substr(query + 1), '&')) {
        const std::string_view name = parameter.substr(0, parameter.find('='));
        shown += std::exchange(separator, '&');
        shown += name != parameter && namesSecret(name) ? fmt::format("{}={}", name, kHidden) : std::string(parameter);
    }
    return shown;
}

}  // namespace millrace
