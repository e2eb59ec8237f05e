#include "formats/UnknownColumns.h"

#include "base/Quoting.h"
#include "formats/ColumnMatching.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

/// The path, such as `.a.b`, of an element of a named Tuple that `wanted` has no place for.
std::optional<std::string> findUnknownElement(const DataType& stored, const DataType& wanted) {
    const std::vector<std::string>& known = wanted.elementNames();
    const bool byName = !stored.elementNames().empty() && !known.empty();
    for (size_t i = 0; i < stored.children().size(); ++i) {
        const std::string step = byName ? "." + stored.elementNames()[i] : "";
        const size_t match = byName ? std::ranges::find(known, stored.elementNames()[i]) - known.begin() : i;
        if (match >= wanted.children().size()) return byName ? std::optional(step) : std::nullopt;
        if (const auto rest = findUnknownElement(stored.children()[i], wanted.children()[match])) return step + *rest;
    }
    return std::nullopt;
}

}  // namespace

bool refusesUnknown(const ReadRequest& request, const Settings& settings) {
    return request.inferred && !settings.flag("input_format_skip_unknown_fields");
}

std::vector<std::string> hintedColumns(const Settings& settings) {
    const std::string hints = settings.text("schema_inference_hints");
    return hints.empty() ? std::vector<std::string>() : parseType("Tuple(" + hints + ")").elementNames();
}

void failUnknown(std::string_view what) {
    fail(kUnknownToInference,
         "{} is not in the structure that was inferred from the first rows of the first file, and would be lost (give "
         "the structure, raise input_format_max_rows_to_read_for_schema_inference and "
         "input_format_max_bytes_to_read_for_schema_inference, set schema_inference_mode = 'union' to look at every "
         "file, or set input_format_skip_unknown_fields = 1 to leave it out)",
         what);
}

void requireKnownColumns(const Header& declared, const Header& schema, const ReadRequest& request,
                         const Settings& settings) {
    if (declared.empty() || !refusesUnknown(request, settings)) return;
    const std::vector<std::string> names = columnNames(declared);
    const auto positions = matchColumns(schema, names, request.source->name());
    std::vector<const Field*> readers(declared.size());
    for (size_t column = 0; column < schema.size(); ++column) {
        if (positions[column]) readers[*positions[column]] = &schema[column];
    }
    const std::vector<std::string> hinted = hintedColumns(settings);
    for (size_t i = 0; i < declared.size(); ++i) {
        if (readers[i] != nullptr && std::ranges::contains(hinted, readers[i]->name)) continue;
        const std::optional<std::string> path =
            readers[i] != nullptr ? findUnknownElement(declared[i].type, readers[i]->type) : "";
        if (path) failUnknown(fmt::format("The column {} of {}", quote(names[i] + *path), request.source->name()));
    }
}

}  // namespace millrace
