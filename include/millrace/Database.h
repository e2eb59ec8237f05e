#pragma once

#include <functional>
#include <map>
#include <optional>

#include "millrace/Data.h"

/// Defined by Arrow's C stream interface.
struct ArrowArrayStream;

namespace millrace::api {

/// The values of a statement's `{name:Type}` placeholders, as text. A value is never read as SQL.
using Parameters = std::map<std::string, std::string>;

/// Rows, which are computed as they are asked for. Destroying it stops the work. For one thread at a time.
class Result {
public:
    Schema schema() const;
    /// The next chunk, which has rows, or nothing at the end.
    std::optional<Chunk> next();
    /// Hands the remaining rows over to an Arrow C stream, which the caller must release.
    void exportTo(ArrowArrayStream& stream) &&;

    struct State;
    explicit Result(std::shared_ptr<State> state) : state_(std::move(state)) {}
    State& state() const { return *state_; }

private:
    std::shared_ptr<State> state_;
};

/// An INSERT that is waiting for its rows. Destroyed before commit(), or after an error, it changes no table.
class Insertion {
public:
    Schema schema() const;
    void push(const Chunk& chunk);
    /// When this returns, all the rows are on disk and visible.
    void commit();

    struct State;
    explicit Insertion(std::shared_ptr<State> state) : state_(std::move(state)) {}

private:
    std::shared_ptr<State> state_;
};

/// Gives the next chunk each time that it is called, or nothing at the end. Any thread may call it, but one at a time.
using Source = std::function<std::optional<Chunk>()>;

/// A session: its settings, current database and temporary tables. For one thread at a time, except for cancel().
class Connection {
public:
    /// Runs statements, separated by semicolons, to their ends. Any rows that they give are dropped.
    void execute(std::string_view sql, const Parameters& parameters = {});
    /// Begins one statement that gives rows.
    Result query(std::string_view sql, const Parameters& parameters = {});
    /// Begins one INSERT that has no data of its own: `INSERT INTO t (a, b) VALUES`.
    Insertion insert(std::string_view sql, const Parameters& parameters = {});

    /// Makes the statements that this connection is running fail with QUERY_WAS_CANCELLED. Thread-safe.
    void cancel();

    /// Lets this connection's queries read a table of the program's own. Each read of it calls `open`.
    void addTable(const std::string& name, const Schema& schema, std::function<Source()> open);

    struct State;
    explicit Connection(std::shared_ptr<State> state) : state_(std::move(state)) {}

private:
    std::shared_ptr<State> state_;
};

/// A data directory, which stays open as long as this or anything that came from it. Thread-safe.
class Database {
public:
    /// Creates the directory if it is new. With no path, the tables are gone when the database is.
    explicit Database(const std::string& path = {});

    Connection connect();

private:
    struct State;
    std::shared_ptr<State> state_;
};

}  // namespace millrace::api
