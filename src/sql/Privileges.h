#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/Integers.h"

namespace millrace {

/// A set of the bits in `privilege`.
using Privileges = UInt32;

namespace privilege {

inline constexpr Privileges kShow = 1U << 0U;
inline constexpr Privileges kSelect = 1U << 1U;
inline constexpr Privileges kInsert = 1U << 2U;
inline constexpr Privileges kAlter = 1U << 3U;
inline constexpr Privileges kCreate = 1U << 4U;
inline constexpr Privileges kDrop = 1U << 5U;
inline constexpr Privileges kTruncate = 1U << 6U;
inline constexpr Privileges kOptimize = 1U << 7U;
inline constexpr Privileges kBackup = 1U << 8U;
inline constexpr Privileges kDictGet = 1U << 9U;
/// Those above, which can be held on a database or a table. The rest are held on `*.*` or not at all.
inline constexpr Privileges kOnTables = (1U << 10U) - 1;
inline constexpr Privileges kCreateTemporary = 1U << 10U;
inline constexpr Privileges kKillQuery = 1U << 11U;
inline constexpr Privileges kSystem = 1U << 12U;
inline constexpr Privileges kFile = 1U << 13U;
inline constexpr Privileges kManageAccess = 1U << 14U;
inline constexpr Privileges kUrl = 1U << 15U;
inline constexpr Privileges kS3 = 1U << 16U;
inline constexpr Privileges kExecutable = 1U << 17U;
inline constexpr Privileges kSqlite = 1U << 18U;
inline constexpr Privileges kPostgres = 1U << 19U;
inline constexpr Privileges kMysql = 1U << 20U;
inline constexpr Privileges kRemote = 1U << 21U;
inline constexpr Privileges kAll = (1U << 22U) - 1;

/// In the order of the bits.
inline constexpr auto kNames = std::to_array<std::string_view>({"SHOW",
                                                                "SELECT",
                                                                "INSERT",
                                                                "ALTER",
                                                                "CREATE",
                                                                "DROP",
                                                                "TRUNCATE",
                                                                "OPTIMIZE",
                                                                "BACKUP",
                                                                "dictGet",
                                                                "CREATE TEMPORARY TABLE",
                                                                "KILL QUERY",
                                                                "SYSTEM",
                                                                "FILE",
                                                                "ACCESS MANAGEMENT",
                                                                "URL",
                                                                "S3",
                                                                "EXECUTABLE",
                                                                "SQLITE",
                                                                "POSTGRES",
                                                                "MYSQL",
                                                                "REMOTE"});

}  // namespace privilege

/// What privileges are held on. An empty name stands for `*`.
struct GrantScope {
    std::string database;
    std::string table;

    /// All the privileges that can be held on it.
    Privileges applicable() const { return database.empty() ? privilege::kAll : privilege::kOnTables; }
    bool contains(const GrantScope& other) const {
        return database.empty() || (database == other.database && (table.empty() || table == other.table));
    }
    auto operator<=>(const GrantScope&) const = default;
};

/// `SELECT, INSERT ON db.*`
std::string privilegesToSql(Privileges privileges, const GrantScope& scope);

}  // namespace millrace
