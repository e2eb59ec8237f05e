#include "storage/engines/DerivedTable.h"

#include <absl/strings/strip.h>

#include "base/Error.h"
#include "pipeline/Pipe.h"
#include "sql/Definition.h"
#include "storage/TableRegistry.h"

namespace millrace {
namespace {

TablePtr makeDerived(EngineArguments& arguments, size_t leastArguments, std::string_view signature) {
    const ast::Storage& storage = arguments.definition.storage;
    if (storage.engineArguments.size() < leastArguments) {
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The engine is written {}({})", storage.engine, signature);
    }
    return std::make_shared<DerivedTable>(std::move(arguments.schema), storage.engine);
}

void checkSource(const std::string& source) {
    static constexpr auto kSources =
        std::to_array<std::string_view>({"CLICKHOUSE", "FILE", "MYSQL", "NULL", "POSTGRESQL", "SQLITE"});
    if (std::ranges::contains(kSources, source)) return;
    fail(ErrorCode::NOT_IMPLEMENTED, "The SOURCE of a dictionary is one of {}, not {}", fmt::join(kSources, ", "),
         source);
}

/// Without `COMPLEX_KEY_`, which makes no difference.
std::string_view checkedLayout(const ast::DictionaryDefinition& dictionary) {
    static constexpr auto kLayouts = std::to_array<std::string_view>(
        {"FLAT", "HASHED", "SPARSE_HASHED", "HASHED_ARRAY", "RANGE_HASHED", "IP_TRIE", "CACHE", "SSD_CACHE", "DIRECT"});
    const std::string_view layout = absl::StripPrefix(dictionary.layout.name, "COMPLEX_KEY_");
    if (!std::ranges::contains(kLayouts, layout)) {
        fail(ErrorCode::NOT_IMPLEMENTED, "The LAYOUT {} is not supported", dictionary.layout.name);
    }
    if ((layout == "RANGE_HASHED") == (dictionary.rangeMin.empty() || dictionary.rangeMax.empty())) {
        fail(ErrorCode::BAD_ARGUMENTS, "RANGE(MIN a MAX b) goes with the layout RANGE_HASHED, and only with that");
    }
    return layout;
}

std::optional<std::chrono::seconds> lifetimeOf(const ast::DictionaryDefinition& dictionary, std::string_view layout) {
    // These layouts promise to ask the source for a key that they have not seen, so they keep nothing.
    if (layout == "DIRECT" || layout.ends_with("CACHE")) return std::chrono::seconds(0);
    if (dictionary.maxLifetime == 0) return std::nullopt;
    return std::chrono::seconds(std::min<UInt64>(dictionary.maxLifetime, std::numeric_limits<Int32>::max()));
}

TablePtr makeDictionary(EngineArguments arguments) {
    const std::optional<ast::DictionaryDefinition>& dictionary = arguments.definition.dictionary;
    if (!dictionary) return makeDerived(arguments, 1, "name");
    checkSource(dictionary->source.name);
    const std::string_view layout = checkedLayout(*dictionary);
    return std::make_shared<DictionaryTable>(std::move(arguments.schema), lifetimeOf(*dictionary, layout));
}

const std::array kEngines{
    TableEngine("Merge", [](EngineArguments arguments) { return makeDerived(arguments, 1, "[database, ]pattern"); }),
    TableEngine("Buffer", [](EngineArguments arguments) { return makeDerived(arguments, 2, "database, table, ..."); }),
    TableEngine("Dictionary", makeDictionary),
};

}  // namespace

Pipe DerivedTable::read(const ScanRequest& /*request*/) { refuse("this operation"); }

LookupPtr DictionaryTable::contents(const std::function<LookupPtr()>& load) {
    const auto now = std::chrono::steady_clock::now();
    std::unique_lock lock(mutex_);
    if (contents_ && (!lifetime_ || now < loadedAt_ + *lifetime_)) return contents_;
    // Loading runs a query, which may use other dictionaries.
    lock.unlock();
    LookupPtr loaded = load();
    lock.lock();
    if (lifetime_ != std::chrono::seconds(0) && now >= loadedAt_) {
        contents_ = loaded;
        loadedAt_ = now;
    }
    return loaded;
}

void DictionaryTable::forget() {
    const std::scoped_lock lock(mutex_);
    contents_ = nullptr;
    loadedAt_ = std::chrono::steady_clock::now();
}

}  // namespace millrace
