// remote() and remoteSecure(): a table of a ClickHouse or Millrace server.

#include "base/Cancellation.h"
#include "base/Quoting.h"
#include "columns/spill/SpillableChunks.h"
#include "formats/FileConversion.h"
#include "protocol/NativeClient.h"
#include "storage/outside/ForeignLogin.h"
#include "storage/outside/ForeignTable.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

bool holdsStates(const DataType& type) {
    return type.is(TypeId::AggregateFunction) || std::ranges::any_of(type.children(), holdsStates);
}

ForeignColumn columnOf(std::string_view name, std::string_view typeName) {
    ForeignColumn column{.name = std::string(name), .typeThere = std::string(typeName), .isUtc = true};
    try {
        column.type = parseType(typeName);
    } catch (const Error&) {
        column.type = DataType(TypeId::String).nullable(typeName.starts_with("Nullable("));
        column.selected = fmt::format("toString({})", quote(name, '`'));
        return column;
    }
    const DataType& type = column.type;
    // A longer integer literal would be read as a float.
    if ((type.isInteger() && type.width() <= sizeof(UInt64)) || type.isString() || type.isTemporal())
        column.comparisons = ForeignColumn::Comparisons::All;
    return column;
}

/// Fails unless rows of the first types can become rows of the second.
void requireMovable(const DataTypes& from, const DataTypes& to) {
    if (from.size() != to.size())
        fail(ErrorCode::INCORRECT_DATA, "The server has {} columns for the {} that were asked for", from.size(),
             to.size());
    for (const auto& [source, target] : std::views::zip(from, to)) {
        if (holdsStates(source) || holdsStates(target)) {
            fail(ErrorCode::NOT_IMPLEMENTED,
                 "The states of {} do not move between servers. Move the rows that they were made of", source);
        }
    }
}

DataTypes declaredTypes(const ForeignColumns& columns) {
    DataTypes types;
    for (const ForeignColumn& column : columns) types.push_back(column.declared);
    return types;
}

/// Gives up if connecting and logging in take longer than `patience`.
NativeClient logIn(NativeClient::Options options, std::chrono::seconds patience) {
    using Clock = std::chrono::steady_clock;
    const auto deadline = std::make_shared<Clock::time_point>(Clock::now() + patience);
    options.waiting = [deadline, patience, address = options.address](bool /*toWrite*/) {
        checkCancelled();
        if (Clock::now() > *deadline)
            fail(ErrorCode::SOCKET_TIMEOUT, "The server at {}:{}: no answer in {} s", address.host, address.port,
                 patience.count());
    };
    NativeClient client(options);
    *deadline = Clock::time_point::max();
    return client;
}

class RemoteSession final : public ForeignSession {
public:
    RemoteSession(const NativeClient::Options& options, std::chrono::seconds patience, std::string table,
                  Settings settings)
        : server_(logIn(options, patience)), table_(std::move(table)), settings_(std::move(settings)) {}

    /// The columns of `SELECT *`.
    ForeignColumns describe() override {
        server_.begin({.text = "DESCRIBE TABLE " + table_});
        ForeignColumns columns;
        while (const std::optional<Block> block = nextBlock()) {
            const Chunk& rows = block->chunk;
            const auto isText = [](const Field& field) { return field.type == TypeId::String; };
            if (rows.rows() != 0 &&
                (block->header.size() < 3 || !std::ranges::all_of(std::span(block->header).first(3), isText)))
                fail(ErrorCode::INCORRECT_DATA, "The server's description of {} is not one", table_);
            for (size_t row = 0; row < rows.rows(); ++row) {
                const auto field = [&](size_t position) {
                    const Column::Cell cell = rows[position]->cell(row);
                    return cell.column.bytesAt(cell.row);
                };
                const bool hasDefault = field(2) == "DEFAULT";
                if (hasDefault || field(2).empty())
                    columns.emplace_back(columnOf(field(0), field(1))).hasDefault = hasDefault;
            }
        }
        return columns;
    }

    std::string table() override { return table_; }
    std::string quoteName(std::string_view name) override { return quote(name, '`'); }

    std::string quoteValue(std::string_view text, const ForeignColumn& column) override {
        const DataType type = column.spelledType().bare();
        if (type.is(TypeId::Date) || type.is(TypeId::DateTime)) {
            // Older servers read the text of any day after 2105 as 1970-01-01.
            const Value value =
                convertExactly(Value(std::string(text)), TypeId::String, type, {.settings = settings_}).value();
            return fmt::format("{}({})", type.is(TypeId::Date) ? "toDate" : "toDateTime", value.as<UInt64>());
        }
        if (type.is(TypeId::DateTime64)) return fmt::format("toDateTime64({}, {}, 'UTC')", quote(text), type.scale());
        return type.is(TypeId::Date32) ? fmt::format("toDate32({})", quote(text)) : quote(text);
    }

    ChunkGenerator select(const std::string& sql, const ForeignColumns& columns) override {
        server_.begin({.text = sql});
        return [this, types = declaredTypes(columns)] {
            return nextBlock().transform([&](const Block& block) {
                if (block.chunk.rows() == 0) return Chunk();
                const DataTypes sent = typesOf(block.header);
                requireMovable(sent, types);
                return convertChunk(block.chunk, sent, types, settings_);
            });
        };
    }

    /// ClickHouse keeps the rows of an insert that breaks off, so none is sent until the statement has them all.
    std::function<void(const Chunk&)> beginInsert(const std::string& target, const ForeignColumns& columns) override {
        insert_ = fmt::format("INSERT INTO {} VALUES", target);
        insertedTypes_ = declaredTypes(columns);
        rows_.emplace(std::make_shared<SpillFile>("INSERT INTO remote()"));
        return [this](const Chunk& chunk) { rows_->add(Chunk(chunk.columns(), chunk.rows())); };
    }

    void commit() override {
        server_.begin({.text = insert_});
        const std::optional<Block> wanted = nextBlock();
        if (!wanted) fail(ErrorCode::UNEXPECTED_PACKET_FROM_SERVER, "The server did not ask for the rows");
        const DataTypes taken = typesOf(wanted->header);
        requireMovable(insertedTypes_, taken);
        for (size_t i = 0; i < rows_->size(); ++i) {
            // It speaks now only to report progress or an error, which this throws.
            while (server_.hasSpoken() && server_.receive()) {
            }
            server_.send(wanted->header, convertChunk(rows_->take(i), insertedTypes_, taken, settings_));
        }
        server_.send({}, {});
        while (server_.receive()) {
        }
    }

private:
    std::optional<Block> nextBlock() {
        while (std::optional<NativeClient::Reply> reply = server_.receive()) {
            if (reply->type == ServerPacket::Data) return std::move(reply->block);
        }
        return {};
    }

    NativeClient server_;
    std::string table_;
    Settings settings_;
    std::string insert_;
    DataTypes insertedTypes_;
    std::optional<SpillableChunks> rows_;
};

/// `database.table`, or those two as arguments of their own, or a call of a table function.
std::string takeTable(OutsideCall& call) {
    if (std::optional<std::string> function = call.take("function")) return std::move(*function);
    std::string database = call.takeNext("database").value_or("system.one");
    std::string table;
    if (const size_t dot = database.find('.'); dot != std::string::npos && !call.named.contains("table")) {
        table = database.substr(dot + 1);
        database.resize(dot);
    } else {
        table = call.require("table");
    }
    return (database.empty() ? "" : quote(database, '`') + ".") + quote(table, '`');
}

TablePtr makeRemoteTable(OutsideCall call) {
    const bool isSecure = absl::EqualsIgnoreCase(call.name, "remoteSecure");
    const ForeignLogin login = ForeignLogin::withAddress(call, isSecure ? "9440" : "9000");
    const std::string table = takeTable(call);
    const NativeClient::Options options{.address = {.host = login.host, .port = login.port, .secure = isSecure},
                                        .hello = {.user = call.takeNext("user").value_or("default"),
                                                  .password = call.takeNext("password").value_or("")},
                                        .timeout = login.timeout};
    return makeForeignTable(std::string(kRemoteEngine), call, [=, settings = call.settings](bool /*toWrite*/) {
        return std::make_unique<RemoteSession>(options, login.connectTimeout, table, settings);
    });
}

}  // namespace

extern "C" const OutsideFactory kRemoteTable = makeRemoteTable;

}  // namespace millrace
