// What tools ask of a server: who it is, and which of its queries are alike.

#include "base/Version.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Composition.h"
#include "sql/Normalization.h"

namespace millrace {
namespace {

const auto kStart = std::chrono::steady_clock::now();

void define(FunctionRegistry& registry) {
    registry.add({"displayName",
                  "",
                  "The name by which clients show the server.",
                  "displayName() => millrace",
                  {0},
                  [](Call& /*call*/) { return stringLiteral(kDisplayName); }});
    registry.add({"revision",
                  "",
                  "The revision of the native protocol that the server speaks.",
                  "revision() => 54460",
                  {0},
                  [](Call& /*call*/) { return makeConstant(TypeId::UInt32, kProtocolRevision); }});
    registry.add(
        {"uptime", "", "The seconds since the program started.", "uptime() >= 0 => 1", {0}, [](Call& /*call*/) {
             return makeConstant(TypeId::UInt32, (std::chrono::steady_clock::now() - kStart) / std::chrono::seconds(1));
         }});
    registry.add({"normalizeQuery",
                  "sql",
                  "A query with placeholders for its values and its generated names.",
                  "normalizeQuery('SELECT 1, 2 FROM t') => SELECT ?.. FROM t",
                  {1},
                  perRow([](std::string_view query) { return sql::normalizedText(query); })});
    registry.add({"normalizedQueryHash",
                  "sql",
                  "A hash that queries share if they differ only in those.",
                  "normalizedQueryHash('SELECT 1') = normalizedQueryHash('SELECT 2') => 1",
                  {1},
                  [](Call& call) {
                      return call.apply(
                          "sipHash64",
                          {bindRows(call, [](std::string_view query) { return sql::normalizedKey(query); })});
                  }});
}

const FunctionFamily kFamily("Utilities", define);

}  // namespace
}  // namespace millrace
