#pragma once

#include <functional>
#include <map>
#include <optional>
#include <random>
#include <string>

#include "base/Integers.h"

namespace millrace {

class FileSystem;
struct Session;

/// What a data directory should hold: the table `events`, the sums that a materialized view keeps of all that was
/// inserted there, a second table `other`, and the latest backup.
struct TableModel {
    struct Contents {
        /// Column v by column k.
        std::map<UInt64, UInt64> rows;
        /// Whether it has the column `extra`, which is always 7.
        bool isWide = false;
    };

    std::optional<Contents> events;
    std::optional<Contents> other;
    std::optional<Contents> sums;
    bool hasView = false;
    std::optional<Contents> backup;
    std::string backupPath;

    /// What observe() should return.
    std::string describe() const;
};

struct ModelStatement {
    std::string sql;
    std::function<void(TableModel&)> apply;
};

/// Makes statements that are valid in a model's state.
class StatementGenerator {
public:
    explicit StatementGenerator(UInt64 seed) : random_(seed) {}

    ModelStatement next(const TableModel& model);
    /// Valid in any state that has `events`.
    ModelStatement insert(UInt64 rows);

private:
    ModelStatement mutation();
    ModelStatement reshaping(const TableModel& model);
    ModelStatement copying(const TableModel& model);
    UInt64 below(UInt64 bound) { return random_() % bound; }

    std::mt19937_64 random_;
    UInt64 nextKey_ = 0;
    size_t backups_ = 0;
};

/// Sums up the tables and a backup, which counts as absent if it cannot be restored.
std::string observe(Session& session, FileSystem& files, const std::string& backupPath);

}  // namespace millrace
