#include "interpreter/TableModel.h"

#include "base/Error.h"
#include "interpreter/RunSql.h"

namespace millrace {
namespace {

using Contents = TableModel::Contents;

constexpr std::string_view kLayout = "ENGINE = MergeTree PARTITION BY k % 3 ORDER BY k";
constexpr std::string_view kAbsent = "absent\n";
/// Too many, as v does not compress, for a part to be kept inside the catalog.
constexpr UInt64 kManyRows = 15000;

std::string summary(const std::optional<Contents>& table) {
    if (!table) return std::string(kAbsent);
    UInt64 sum = 0;
    UInt64 products = 0;
    for (const auto& [k, v] : table->rows) {
        sum += v;
        products += k * v;
    }
    return fmt::format("{}\t{}\t{}{}\n", table->rows.size(), sum, products,
                       table->isWide ? fmt::format("\t{}", 7 * table->rows.size()) : "");
}

std::string observeTable(Session& session, std::string_view name) {
    if (!session.instance.catalog.definition(session.database, name)) return std::string(kAbsent);
    const bool isWide = runSql(session, fmt::format("DESCRIBE {}", name)).contains("extra");
    return runSql(session, fmt::format("SELECT count(), sum(v), sum(k * v){} FROM {}{}", isWide ? ", sum(extra)" : "",
                                       name, name == "sums" ? " FINAL" : ""));
}

std::string observeBackup(FileSystem& files, const std::string& path) {
    if (path.empty()) return std::string(kAbsent);
    Instance scratch({}, files, false);
    Session session(scratch);
    try {
        runSql(session, fmt::format("RESTORE TABLE events FROM File('{}')", path));
    } catch (const Error&) {
        return std::string(kAbsent);
    }
    return observeTable(session, "events");
}

/// A statement that changes the rows of `events`.
ModelStatement onEvents(std::string sql, const std::function<void(Contents&)>& change) {
    return {.sql = std::move(sql), .apply = [change](TableModel& model) { change(model.events.value()); }};
}

}  // namespace

std::string TableModel::describe() const {
    return fmt::format("events {}other {}sums {}view {}\nbackup {}", summary(events), summary(other), summary(sums),
                       hasView, summary(backup));
}

std::string observe(Session& session, FileSystem& files, const std::string& backupPath) {
    return fmt::format("events {}other {}sums {}view {}\nbackup {}", observeTable(session, "events"),
                       observeTable(session, "other"), observeTable(session, "sums"),
                       session.instance.catalog.definition(session.database, "summing") != nullptr,
                       observeBackup(files, backupPath));
}

ModelStatement StatementGenerator::next(const TableModel& model) {
    if (!model.events) {
        return {.sql = fmt::format("CREATE TABLE events (k UInt64, v UInt64) {}", kLayout),
                .apply = [](TableModel& state) { state.events = Contents{}; }};
    }
    if (!model.sums) {
        return {.sql = "CREATE TABLE sums (k UInt64, v UInt64) ENGINE = SummingMergeTree ORDER BY k",
                .apply = [](TableModel& state) { state.sums = Contents{}; }};
    }
    if (!model.hasView) {
        return {
            .sql = "CREATE MATERIALIZED VIEW summing TO sums AS SELECT k % 5 AS k, sum(v) AS v FROM events GROUP BY k",
            .apply = [](TableModel& state) { state.hasView = true; }};
    }
    switch (below(model.events->rows.empty() ? 2 : 9)) {
        case 0: return insert(1 + below(20));
        case 1: return insert(kManyRows);
        case 2:
            return {.sql = fmt::format("OPTIMIZE TABLE {} FINAL", below(3) == 0 ? "sums" : "events"),
                    .apply = [](TableModel& /*state*/) {}};
        case 3:
        case 4: return mutation();
        case 5:
        case 6: return reshaping(model);
        default: return copying(model);
    }
}

ModelStatement StatementGenerator::insert(UInt64 rows) {
    const UInt64 first = std::exchange(nextKey_, nextKey_ + rows);
    const UInt64 factor = random_() | 1;
    return {.sql = fmt::format("INSERT INTO events (k, v) SELECT number, number * number * {} + 1 FROM numbers({}, {})",
                               factor, first, rows),
            .apply = [=](TableModel& model) {
                for (UInt64 k = first; k < first + rows; ++k) {
                    model.events.value().rows[k] = (k * k * factor) + 1;
                    if (model.hasView) model.sums.value().rows[k % 5] += (k * k * factor) + 1;
                }
            }};
}

ModelStatement StatementGenerator::mutation() {
    const UInt64 divisor = 2 + below(5);
    if (below(2) == 0) {
        return onEvents(fmt::format("DELETE FROM events WHERE k % {} = 0", divisor), [=](Contents& table) {
            std::erase_if(table.rows, [=](const auto& row) { return row.first % divisor == 0; });
        });
    }
    return onEvents(fmt::format("ALTER TABLE events UPDATE v = v + k WHERE k % {} = 1", divisor), [=](Contents& table) {
        for (auto& [k, v] : table.rows) v += k % divisor == 1 ? k : 0;
    });
}

ModelStatement StatementGenerator::reshaping(const TableModel& model) {
    const UInt64 choice = below(8);
    if (choice == 0) return onEvents("TRUNCATE TABLE events", [](Contents& table) { table.rows.clear(); });
    if (choice <= 3) {
        return onEvents(fmt::format("ALTER TABLE events DROP PARTITION {}", choice - 1), [=](Contents& table) {
            std::erase_if(table.rows, [=](const auto& row) { return row.first % 3 == choice - 1; });
        });
    }
    return onEvents(model.events.value().isWide ? "ALTER TABLE events DROP COLUMN extra"
                                                : "ALTER TABLE events ADD COLUMN extra UInt8 DEFAULT 7",
                    [](Contents& table) { table.isWide = !table.isWide; });
}

ModelStatement StatementGenerator::copying(const TableModel& model) {
    if (!model.backup || below(4) == 0) {
        const std::string path = fmt::format("/backups/{}", ++backups_);
        return {.sql = fmt::format("BACKUP TABLE events TO File('{}')", path), .apply = [path](TableModel& state) {
                    state.backup = state.events;
                    state.backupPath = path;
                }};
    }
    if (!model.other) {
        return {.sql = fmt::format("RESTORE TABLE events AS other FROM File('{}')", model.backupPath),
                .apply = [](TableModel& state) { state.other = state.backup; }};
    }
    if (below(2) == 0) return {.sql = "DROP TABLE other", .apply = [](TableModel& state) { state.other.reset(); }};
    return {.sql = fmt::format("CREATE OR REPLACE TABLE other {} AS SELECT * FROM events", kLayout),
            .apply = [](TableModel& state) { state.other = state.events; }};
}

}  // namespace millrace
