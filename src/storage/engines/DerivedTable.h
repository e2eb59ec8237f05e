#pragma once

#include <chrono>
#include <mutex>

#include "storage/Table.h"
#include "storage/engines/Lookup.h"

namespace millrace {

/// A table whose rows are those of others: Merge, Buffer or Dictionary. The binder reads the others in its place.
class DerivedTable : public Table {
public:
    DerivedTable(TableSchema schema, std::string engine) : Table(std::move(schema)), engine_(std::move(engine)) {}

    std::string_view engine() const override { return engine_; }
    Pipe read(const ScanRequest& request) override;
    void optimize(const OptimizeRequest& /*request*/, const FunctionContext& /*context*/) override {}
    void alter(const std::vector<Alteration>& /*steps*/, Transaction& /*transaction*/,
               const FunctionContext& /*context*/) override {}

private:
    std::string engine_;
};

/// A dictionary, which keeps the rows that it last loaded.
class DictionaryTable final : public DerivedTable {
public:
    /// With no lifetime, rows are kept until forget().
    DictionaryTable(TableSchema schema, std::optional<std::chrono::seconds> lifetime)
        : DerivedTable(std::move(schema), "Dictionary"), lifetime_(lifetime) {}

    /// The rows, from `load` if none are kept or they are too old.
    LookupPtr contents(const std::function<LookupPtr()>& load);
    void forget();
    /// What is kept, which may be null.
    LookupPtr kept() {
        const std::scoped_lock lock(mutex_);
        return contents_;
    }
    void alter(const std::vector<Alteration>& /*steps*/, Transaction& /*transaction*/,
               const FunctionContext& /*context*/) override {
        refuse("ALTER");
    }

private:
    std::optional<std::chrono::seconds> lifetime_;
    std::mutex mutex_;
    LookupPtr contents_;
    std::chrono::steady_clock::time_point loadedAt_;
};

}  // namespace millrace
