#include <gtest/gtest.h>

#include "base/Error.h"
#include "interpreter/RunSql.h"
#include "interpreter/Session.h"
#include "interpreter/SimulatedFileSystem.h"
#include "interpreter/TableModel.h"

namespace millrace {
namespace {

constexpr const char* kPath = "/data";

/// A process on the data directory. It merges only when told to, so that a seed always gives the same operations.
struct Running {
    explicit Running(FileSystem& files) : instance(kPath, files, false) {}

    Instance instance;
    Session session{instance};
};

struct Violation : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Runs seeded statements, and before each one tries it on copies of the files with a fault at each operation in turn.
/// An acknowledged statement must be whole and any other whole or absent, both at once and after a power cut.
class Campaign {
public:
    /// Tries one point in `stride`.
    Campaign(UInt64 seed, size_t stride) : generator_(seed), random_(seed), stride_(stride) {
        files.createDirectory("/backups");
        files.syncDirectory("/");
    }

    /// Returns how many points it tried.
    size_t run(size_t statements) {
        std::optional<Running> process;
        for (size_t count = 0; count < statements; ++count) {
            statement_ = generator_.next(model_);
            expect();
            // The first statement's faults also strike while the directory is made, and later some during recovery.
            const bool strikesOpening = count % 5 == 0;
            for (const Fault fault : {Fault::IoError, Fault::FullDisk, Fault::PowerCut}) {
                for (size_t point = random_() % stride_; tryPoint(fault, point, strikesOpening); point += stride_) {
                    ++points_;
                }
            }
            if (!process) process.emplace(files);
            runSql(process->session, statement_.sql);
            statement_.apply(model_);
        }
        return points_;
    }

    SimulatedFileSystem files;

private:
    /// What should be seen, and what should be seen after the next insert.
    struct Outcome {
        std::string state;
        std::string later;
    };

    void expect() {
        TableModel after = model_;
        statement_.apply(after);
        TableModel before = model_;
        if (after.backupPath != before.backupPath) before.backup.reset();
        backupPath_ = after.backupPath;
        nextInsert_ = generator_.insert(3);
        const auto outcomeOf = [&](TableModel& model) {
            Outcome outcome{.state = model.describe()};
            if (model.events) nextInsert_.apply(model);
            outcome.later = model.events ? model.describe() : "";
            return outcome;
        };
        absent_ = outcomeOf(before);
        whole_ = outcomeOf(after);
    }

    /// Returns false if the statement has fewer operations than that.
    bool tryPoint(Fault fault, size_t point, bool strikesOpening) {
        const auto trial = files.afterKill();
        std::optional<Running> process;
        if (!strikesOpening) process.emplace(*trial);
        trial->arm(fault, point);
        std::string error;
        try {
            if (!process) process.emplace(*trial);
            runSql(process->session, statement_.sql);
        } catch (const Error& failure) {
            error = failure.message();
        }
        auto survivor = trial->afterPowerCut(random_());
        const std::string struck = trial->disarm();

        try {
            if (struck.empty() && !error.empty()) throw Violation("It failed with no fault");
            std::vector allowed{whole_.state};
            if (!error.empty()) allowed.push_back(absent_.state);
            require(*survivor, allowed);
            if (fault != Fault::PowerCut && !struck.empty()) {
                if (!process) process.emplace(*trial);
                carryOn(*process, *trial, allowed);
            }
        } catch (const std::exception& cause) {
            throw Violation(fmt::format("{}\nwith fault {} at point {} ({}), which gave '{}':\n{}", statement_.sql,
                                        std::to_underlying(fault), point, struck, error, cause.what()));
        }
        return !struck.empty();
    }

    /// A process that outlives a fault must show a valid state, and be able to build on it.
    void carryOn(Running& process, SimulatedFileSystem& trial, const std::vector<std::string>& allowed) {
        const Outcome& outcome = require(process, trial, allowed) == whole_.state ? whole_ : absent_;
        require(*trial.afterKill(), allowed);
        if (outcome.later.empty()) return;
        runSql(process.session, nextInsert_.sql);
        std::vector later{outcome.later};
        // Nothing builds on a backup, so one that was not acknowledged may yet be lost.
        if (allowed.size() > 1 && backupPath_ != model_.backupPath) later.push_back(absent_.later);
        require(*trial.afterPowerCut(random_()), later);
    }

    std::string require(Running& process, FileSystem& disk, const std::vector<std::string>& allowed) const {
        std::string seen = observe(process.session, disk, backupPath_);
        if (!std::ranges::contains(allowed, seen)) {
            throw Violation(fmt::format("Found\n{}instead of\n{}", seen, fmt::join(allowed, "or\n")));
        }
        return seen;
    }

    void require(FileSystem& disk, const std::vector<std::string>& allowed) const {
        Running process(disk);
        require(process, disk, allowed);
    }

    StatementGenerator generator_;
    std::mt19937_64 random_;
    size_t stride_;
    size_t points_ = 0;
    TableModel model_;
    ModelStatement statement_;
    ModelStatement nextInsert_;
    std::string backupPath_;
    Outcome absent_;
    Outcome whole_;
};

TEST(Durability, HoldsAtASampleOfPoints) { EXPECT_GT(Campaign(4, 11).run(25), 100); }

/// Takes minutes. Run it with --gtest_also_run_disabled_tests.
TEST(Durability, DISABLED_HoldsAtTenThousandPoints) {
    size_t points = 0;
    for (UInt64 seed = 2; points < 10000; ++seed) {
        SCOPED_TRACE(seed);
        points += Campaign(seed, 1).run(25);
    }
    RecordProperty("points", std::to_string(points));
}

/// A large part is first synced by another thread, and a second sync would not report that failure again.
TEST(Durability, AnInsertFailsWithAnySyncOfALargePart) {
    for (const int failing : {1, 2}) {
        SimulatedFileSystem files;
        files.skipsSync = [failing, syncs = 0](std::string_view path) mutable {
            if (path.ends_with(".tmp") && ++syncs == failing) fail(ErrorCode::CANNOT_FSYNC, "Cannot sync {}", path);
            return false;
        };
        Running process(files);
        runSql(process.session, "CREATE TABLE t (x UInt64) ENGINE = MergeTree ORDER BY tuple()");
        EXPECT_THROW(runSql(process.session, "INSERT INTO t SELECT intHash64(number) FROM numbers(600000)"), Error);
        EXPECT_EQ(runSql(process.session, "SELECT count() FROM t"), "0\n") << failing;
    }
}

TEST(Durability, FailsWhenASyncIsTakenOut) {
    // Of a part's file, of the directory that names it, and of the catalog's log.
    for (const std::string_view ending : {".tmp", "/parts", "-wal"}) {
        Campaign campaign(1, 50);
        campaign.files.skipsSync = [ending](std::string_view path) { return path.ends_with(ending); };
        EXPECT_THROW(campaign.run(25), Violation) << ending;
    }
}

}  // namespace
}  // namespace millrace
