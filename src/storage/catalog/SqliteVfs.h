#pragma once

#include <memory>

namespace millrace {

class FileSystem;

/// Sends a SQLite connection's file access through a FileSystem. It serves one connection, which it must outlive. It
/// has no locks and no shared memory, so the connection must be alone, and use `locking_mode = EXCLUSIVE`.
class SqliteVfs {
public:
    explicit SqliteVfs(FileSystem& files);
    SqliteVfs(const SqliteVfs&) = delete;
    SqliteVfs& operator=(const SqliteVfs&) = delete;
    ~SqliteVfs();

    /// For sqlite3_open_v2.
    const char* name() const;

    struct State;

private:
    std::unique_ptr<State> state_;
};

}  // namespace millrace
