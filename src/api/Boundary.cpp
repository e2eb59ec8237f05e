#include "api/Boundary.h"

#include "columns/ColumnOperations.h"
#include "types/TypeNames.h"

namespace millrace::api {

std::string_view Error::name() const { return errorName(static_cast<ErrorCode>(code_)); }

void rethrowForProgram() {
    try {
        rethrowForEngine();
    } catch (const engine::Error& error) {
        throw Error(std::to_underlying(error.code()), error.message());
    }
}

void rethrowForEngine() {
    try {
        throw;
    } catch (const Error& error) {
        throw engine::Error(static_cast<ErrorCode>(error.code()), error.what());
    } catch (...) {
        throw engine::Error::current();
    }
}

Header toHeader(const Schema& schema) {
    if (schema.empty()) fail(ErrorCode::EMPTY_LIST_OF_COLUMNS_PASSED, "A schema needs at least one field");
    Header header;
    for (const Field& field : schema) header.push_back({.name = field.name, .type = parseType(field.type)});
    return header;
}

Schema toSchema(const Header& header) {
    Schema schema;
    for (const engine::Field& field : header) schema.push_back({.name = field.name, .type = field.type.name()});
    return schema;
}

Column exportColumn(const ColumnPtr& column, const DataType& type) {
    return Column(std::make_shared<const Column::State>(flatten(column), type));
}

Chunk exportChunk(const Columns& columns, const Header& header) {
    Chunk chunk;
    for (size_t i = 0; i < header.size(); ++i) chunk.push_back(exportColumn(columns[i], header[i].type));
    return chunk;
}

engine::Chunk importChunk(const Chunk& chunk, const Header& header, const Settings& settings) {
    if (chunk.size() != header.size()) {
        fail(ErrorCode::NUMBER_OF_COLUMNS_DOESNT_MATCH, "A chunk has {} columns, and its schema is {}", chunk.size(),
             describe(header));
    }
    const size_t rows = chunk.front().size();
    Columns columns;
    for (size_t i = 0; i < chunk.size(); ++i) {
        const Column::State& given = chunk[i].state();
        const engine::Field& field = header[i];
        if (chunk[i].size() != rows) {
            fail(ErrorCode::SIZES_OF_COLUMNS_DOESNT_MATCH, "Column {} has {} rows, and column {} has {}", field.name,
                 chunk[i].size(), header.front().name, rows);
        }
        try {
            columns.push_back(given.type == field.type
                                  ? given.values
                                  : checkedConverter(given.type, field.type, settings)(given.values));
        } catch (engine::Error& error) {
            error.addContext(fmt::format("in column {}", field.name));
            throw;
        }
    }
    return {std::move(columns), rows};
}

}  // namespace millrace::api
