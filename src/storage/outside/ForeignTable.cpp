#include "storage/outside/ForeignTable.h"

#include <set>

#include <absl/strings/match.h>

#include "base/Quoting.h"
#include "columns/ColumnOperations.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "processors/FilterTransform.h"
#include "storage/Transaction.h"
#include "storage/outside/ForeignFilters.h"

namespace millrace {
namespace {

ForeignColumns matchColumns(ForeignSession& session, const Header& wanted) {
    const ForeignColumns all = session.describe();
    std::unordered_map<std::string_view, const ForeignColumn*> byName;
    for (const ForeignColumn& column : all) byName[column.name] = &column;
    ForeignColumns matched;
    for (const Field& field : wanted) {
        const auto found = byName.find(field.name);
        const auto caseless = [&](const ForeignColumn& one) { return absl::EqualsIgnoreCase(one.name, field.name); };
        if (found == byName.end() && std::ranges::count_if(all, caseless) != 1)
            fail(ErrorCode::THERE_IS_NO_COLUMN, "The table {} has no column {}", session.table(), quote(field.name));
        matched.push_back(found != byName.end() ? *found->second : *std::ranges::find_if(all, caseless));
        matched.back().declared = field.type;
    }
    return matched;
}

/// One read. It connects when it is first called, by when the sets of any IN are known.
class Scan {
public:
    Scan(ForeignConnector connect, ScanRequest request, Settings settings)
        : connect_(std::move(connect)), request_(std::move(request)), settings_(std::move(settings)) {}

    std::optional<Chunk> operator()() {
        if (!session_) begin();
        std::optional<Chunk> chunk = next_();
        if (!chunk) {
            // The other database's locks go now, since this statement may go on to write there.
            next_ = nullptr;
            session_.reset();
        }
        return chunk;
    }

private:
    void begin() {
        session_ = connect_(false);
        const Header inputs = request_.inputs();
        const ForeignColumns columns = matchColumns(*session_, inputs);
        if (columns.empty()) return beginCounting();

        std::vector<std::string> selected;
        for (const ForeignColumn& column : columns)
            selected.push_back(column.selected.empty() ? session_->quoteName(column.name) : column.selected);
        std::string clauses;
        const ForeignFilter filter = translateFilters(request_.filters, inputs, columns, *session_, settings_);
        if (!filter.sql.empty()) clauses += " WHERE " + filter.sql;
        if (request_.limit && filter.isExact && std::in_range<Int64>(*request_.limit))
            clauses += fmt::format(" LIMIT {}", *request_.limit);
        next_ = session_->select(query(fmt::to_string(fmt::join(selected, ", ")), clauses), columns);
    }

    /// The setting `final`, unlike the word, passes over a table whose engine has no FINAL.
    std::string query(std::string_view selected, std::string_view clauses) const {
        const bool bySetting = request_.final && settings_.flag("final");
        return fmt::format("SELECT {} FROM {}{}{}{}", selected, session_->table(),
                           request_.final && !bySetting ? " FINAL" : "", clauses,
                           bySetting ? " SETTINGS final = 1" : "");
    }

    void beginCounting() {
        ChunkGenerator result = session_->select(
            query("count(*)", ""), {{.name = "count", .type = TypeId::UInt64, .declared = TypeId::UInt64}});
        UInt64 count = 0;
        while (const std::optional<Chunk> chunk = result()) {
            if (chunk->rows() != 0) count = valueAt(*(*chunk)[0], 0, TypeId::UInt64).as<UInt64>();
        }
        next_ = [count, most = request_.chunkRows]() mutable -> std::optional<Chunk> {
            const size_t rows = std::min<UInt64>(count, most);
            count -= rows;
            return rows == 0 ? std::nullopt : std::optional(Chunk({}, rows));
        };
    }

    ForeignConnector connect_;
    ScanRequest request_;
    Settings settings_;
    std::unique_ptr<ForeignSession> session_;
    ChunkGenerator next_;
};

/// The other database commits just before the statement's own changes do.
class Insertion final : public Change {
public:
    Insertion(ForeignConnector connect, Header header, std::set<std::string> omitted)
        : connect_(std::move(connect)), header_(std::move(header)), omitted_(std::move(omitted)) {}

    void add(const Chunk& chunk) {
        if (!session_) begin();
        Columns columns;
        for (const size_t position : sent_) columns.push_back(chunk[position]);
        insert_(Chunk(std::move(columns), chunk.rows()));
    }

    void prepare() override {
        if (session_) session_->commit();
    }
    bool isIndependent() const override { return true; }
    void publish() override {}

private:
    void begin() {
        session_ = connect_(true);
        ForeignColumns columns;
        std::vector<std::string> names;
        for (const auto& [position, column] : matchColumns(*session_, header_) | std::views::enumerate) {
            if (column.hasDefault && omitted_.contains(header_[position].name)) continue;
            sent_.push_back(position);
            columns.push_back(column);
            names.push_back(session_->quoteName(column.name));
        }
        insert_ = session_->beginInsert(fmt::format("{} ({})", session_->table(), fmt::join(names, ", ")), columns);
    }

    ForeignConnector connect_;
    Header header_;
    std::set<std::string> omitted_;
    /// The positions of the columns that go to the other database.
    std::vector<size_t> sent_;
    std::unique_ptr<ForeignSession> session_;
    std::function<void(const Chunk&)> insert_;
};

class ForeignTable final : public Table {
public:
    ForeignTable(TableSchema schema, std::string engine, ForeignConnector connect, Settings settings)
        : Table(std::move(schema)),
          engine_(std::move(engine)),
          connect_(std::move(connect)),
          settings_(std::move(settings)) {}

    std::string_view engine() const override { return engine_; }
    bool appliesFilters() const override { return true; }
    bool supportsFinal() const override { return engine_ == kRemoteEngine; }

    Pipe read(const ScanRequest& request) override {
        std::vector<ChunkGenerator> scans;
        scans.emplace_back(Scan(connect_, request, settings_));
        Pipe pipe = readAsync(engine_ + "Source", request.inputs(), std::move(scans));
        if (request.filters.empty()) return pipe;
        // The other database may have kept more rows than the filters do.
        const ExprPtr predicate = conjunction(request.filters, {.settings = settings_});
        pipe.addSimpleTransform(
            [&](const Header& input) { return std::make_unique<FilterTransform>(input, request.columns, predicate); });
        return pipe;
    }

    SinkFactory write(QueryPipelineBuilder& rows, Transaction& transaction,
                      const FunctionContext& /*context*/) override {
        const auto insertion = std::make_shared<Insertion>(connect_, schema().storedColumns(), omitted_);
        transaction.add(insertion);
        return writeAsync(rows, engine_ + "Sink", [insertion](const Chunk& chunk) { insertion->add(chunk); });
    }

    TablePtr givenOnly(const Header& given) const {
        const auto copy = std::make_shared<ForeignTable>(schema(), engine_, connect_, settings_);
        for (const TableColumn& column : schema().columns) {
            if (!column.expression) copy->omitted_.insert(column.name);
        }
        for (const Field& field : given) copy->omitted_.erase(field.name);
        return copy;
    }

private:
    std::string engine_;
    ForeignConnector connect_;
    Settings settings_;
    /// The columns for which write() gets only the default of their type.
    std::set<std::string> omitted_;
};

}  // namespace

DataType ForeignColumn::spelledType() const {
    const auto inUtc = [](this const auto& self, const DataType& given) -> DataType {
        if (given.isArray()) return DataType::array(self(given.element()));
        if (!given.isAnyDateTime()) return given;
        return (given.is(TypeId::DateTime) ? DataType::dateTime("UTC") : DataType::dateTime64(given.scale(), "UTC"))
            .nullable(given.isNullable());
    };
    return isUtc ? inUtc(declared.plain()) : declared.plain();
}

TablePtr makeForeignTable(std::string engine, const OutsideCall& call, ForeignConnector connect) {
    call.finish();
    Header discovered;
    if (!call.declared) {
        for (const ForeignColumn& column : connect(false)->describe())
            discovered.push_back({.name = column.name, .type = column.type});
    }
    return std::make_shared<ForeignTable>(call.declared.value_or(TableSchema::of(discovered)), std::move(engine),
                                          std::move(connect), call.settings);
}

TablePtr givenOnly(const TablePtr& table, const Header& given) {
    const auto* foreign = dynamic_cast<const ForeignTable*>(table.get());
    return foreign != nullptr ? foreign->givenOnly(given) : table;
}

}  // namespace millrace
