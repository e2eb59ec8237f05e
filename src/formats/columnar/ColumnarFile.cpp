#include "formats/columnar/ColumnarFile.h"

#include "base/Error.h"
#include "columns/ColumnOperations.h"
#include "formats/ColumnMatching.h"
#include "formats/UnknownColumns.h"
#include "formats/columnar/Adaptation.h"

namespace millrace {
namespace {

/// Does `work`. An error gets the place that `where` describes, and one from a library is taken for damage.
template <class Work, class Where>
auto guarded(Work work, Where where) {
    try {
        return work();
    } catch (...) {
        Error error = Error::current();
        if (error.code() == ErrorCode::STD_EXCEPTION) error = Error(ErrorCode::INCORRECT_DATA, error.message());
        error.addContext("in " + where());
        throw Error(error);
    }
}

/// A name that comes again gets a number, as in the header of a text format.
std::vector<StoredColumn> distinctlyNamed(std::vector<StoredColumn> columns) {
    std::unordered_map<std::string, size_t> uses;
    for (StoredColumn& column : columns) {
        const std::string base = column.name;
        while (!uses.try_emplace(column.name, 1).second) column.name = fmt::format("{}_{}", base, ++uses[base]);
    }
    return columns;
}

/// Where a wanted column comes from.
struct Origin {
    Field field;
    /// Nothing if the file lacks it.
    std::optional<size_t> position;
    Adaptation adaptation;
};

struct Scan {
    std::string name;
    std::unique_ptr<ColumnarFile> file;
    std::vector<StoredColumn> stored;
    std::vector<Origin> origins;
};

class AdaptedPiece final : public InputPiece {
public:
    AdaptedPiece(std::shared_ptr<const Scan> scan, std::unique_ptr<StoredPiece> piece)
        : scan_(std::move(scan)), piece_(std::move(piece)), adapted_(scan_->origins.size()) {}

    ValueRange range(size_t column) const override { return rangeBy(&StoredPiece::range, column); }
    ValueRange batchRange(size_t column) const override { return rangeBy(&StoredPiece::batchRange, column); }

    size_t nextBatch(size_t limit) override {
        stored_.clear();
        std::ranges::fill(adapted_, nullptr);
        return rows_ = guarded([&] { return piece_->nextBatch(limit); }, [&] { return scan_->name; });
    }

    ColumnPtr column(size_t column) override {
        const Origin& origin = scan_->origins[column];
        if (!origin.position) return defaultColumn(origin.field.type, rows_);
        ColumnPtr& adapted = adapted_[column];
        if (!adapted)
            adapted = guarded([&] { return origin.adaptation(stored(origin)); }, [&] { return place(origin); });
        return adapted;
    }

    ColumnPtr omissions(size_t index) override {
        column(index);
        const Origin& origin = scan_->origins[index];
        return omissionsOf(origin.position ? stored(origin) : nullptr, origin.field.type, rows_);
    }

private:
    std::string place(const Origin& origin) const {
        return fmt::format("column {} of {}", origin.field.name, scan_->name);
    }

    const ColumnPtr& stored(const Origin& origin) {
        ColumnPtr& column = stored_[*origin.position];
        if (!column) column = piece_->column(*origin.position);
        return column;
    }

    ValueRange rangeBy(ValueRange (StoredPiece::*method)(size_t), size_t column) const {
        const Origin& origin = scan_->origins[column];
        if (!origin.position) return {};
        const DataType& stored = scan_->stored[*origin.position].type;
        if (stored.physical() >= Physical::Array || stored.bare() != origin.field.type.bare()) return {};
        ValueRange range = guarded([&] { return (*piece_.*method)(*origin.position); }, [&] { return place(origin); });
        range.mayBeNull = range.mayBeNull && stored.isNullable();
        // A NULL that is read as a default value may lie outside the bounds.
        return range.mayBeNull && !origin.field.type.isNullable() ? ValueRange{} : range;
    }

    std::shared_ptr<const Scan> scan_;
    std::unique_ptr<StoredPiece> piece_;
    size_t rows_ = 0;
    /// Of the batch, as far as they have been asked for.
    std::unordered_map<size_t, ColumnPtr> stored_;
    Columns adapted_;
};

class AdaptingReader final : public FormatReader {
public:
    explicit AdaptingReader(std::shared_ptr<const Scan> scan) : scan_(std::move(scan)) {}

    std::unique_ptr<InputPiece> nextPiece() override {
        auto piece = guarded([&] { return scan_->file->nextPiece(); }, [&] { return scan_->name; });
        return piece ? std::make_unique<AdaptedPiece>(scan_, std::move(piece)) : nullptr;
    }
    size_t parallelism() const override { return scan_->file->parallelism(); }
    std::optional<size_t> rowCount() const override {
        return guarded([&] { return scan_->file->rowCount(); }, [&] { return scan_->name; });
    }

private:
    std::shared_ptr<const Scan> scan_;
};

/// For a field that names an element of a stored Tuple, as those of a Nested column do.
std::optional<Origin> findElement(const Field& field, const std::vector<StoredColumn>& stored) {
    if (!field.name.contains('.')) return std::nullopt;
    for (size_t position = 0; position < stored.size(); ++position) {
        const StoredColumn& column = stored[position];
        if (field.name == column.name) break;
        if (!field.name.starts_with(column.name + ".")) continue;
        if (auto element = elementAt(column.type, std::string_view(field.name).substr(column.name.size() + 1))) {
            return Origin{.field = field, .position = position, .adaptation = std::move(*element)};
        }
    }
    return std::nullopt;
}

/// The origin of each column of the schema, up to its stored values.
std::vector<Origin> findOrigins(const Header& schema, const Scan& scan) {
    std::vector<std::string> names;
    for (const StoredColumn& column : scan.stored) names.push_back(column.name);
    std::vector<Origin> candidates;
    for (const StoredColumn& column : scan.stored) {
        candidates.push_back({.position = candidates.size(), .adaptation = {.type = column.type}});
    }
    for (const Field& field : schema) {
        if (std::optional<Origin> element = findElement(field, scan.stored)) {
            names.push_back(field.name);
            candidates.push_back(std::move(*element));
        }
    }
    std::vector<Origin> origins;
    for (const std::optional<size_t> match : matchColumns(schema, names, "the input")) {
        origins.push_back(match ? candidates[*match] : Origin());
        origins.back().field = schema[origins.size() - 1];
    }
    return origins;
}

/// The columns that inference gives.
Header listedColumns(const ColumnarFormat& format, const std::vector<StoredColumn>& stored, const Settings& settings) {
    const bool skipsUnsupported = settings.flag(
        fmt::format("input_format_{}_skip_columns_with_unsupported_types_in_schema_inference", format.name));
    Header header;
    for (const StoredColumn& column : stored) {
        if (column.unsupported.empty()) {
            header.push_back({.name = column.name, .type = withoutNullableTuples(column.type)});
        } else if (!skipsUnsupported) {
            // Only a query that reads it fails.
            header.push_back({.name = column.name, .type = DataType(TypeId::String).nullable()});
        }
    }
    return header;
}

std::unique_ptr<FormatReader> makeReader(const ColumnarFormat& format, const ReadRequest& request,
                                         const Settings& settings) {
    auto scan = std::make_shared<Scan>(request.source->name(), format.open(request.source, settings, true));
    scan->stored = distinctlyNamed(scan->file->columns());
    const std::vector<Origin> origins = findOrigins(request.schema, *scan);
    if (refusesUnknown(request, settings))
        requireKnownColumns(listedColumns(format, scan->stored, settings), request.schema, request, settings);
    const bool allowsMissing = settings.flag(fmt::format("input_format_{}_allow_missing_columns", format.name));
    std::set<size_t> selected;
    for (const size_t column : request.wanted) {
        Origin& origin = scan->origins.emplace_back(origins[column]);
        const Field& field = origin.field;
        if (!origin.position) {
            if (!allowsMissing) fail(ErrorCode::THERE_IS_NO_COLUMN, "There is no column {}", field.name);
            continue;
        }
        if (const std::string& type = scan->stored[*origin.position].unsupported; !type.empty()) {
            fail(ErrorCode::UNKNOWN_TYPE, "Column {} cannot be read, since it holds {}", field.name, type);
        }
        origin.adaptation =
            origin.adaptation.then(adapt(origin.adaptation.type, field.type, format.hasUnsignedIntegers, settings));
        selected.insert(*origin.position);
    }
    scan->file->select({selected.begin(), selected.end()});
    return std::make_unique<AdaptingReader>(std::move(scan));
}

Header inferSchema(const ColumnarFormat& format, const ByteSourcePtr& source, const Settings& settings) {
    return listedColumns(format, distinctlyNamed(format.open(source, settings, false)->columns()), settings);
}

}  // namespace

FormatDefinition columnarInput(ColumnarFormat format) noexcept {
    FormatDefinition definition;
    definition.inferSchema = [format](const ByteSourcePtr& source, const Settings& settings) {
        return guarded([&] { return inferSchema(format, source, settings); }, [&] { return source->name(); });
    };
    definition.read = [format](const ReadRequest& request, const Settings& settings) {
        return guarded([&] { return makeReader(format, request, settings); }, [&] { return request.source->name(); });
    };
    return definition;
}

}  // namespace millrace
