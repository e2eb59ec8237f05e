#pragma once

#include "base/Error.h"
#include "columns/Chunk.h"
#include "columns/Header.h"
#include "columns/text/ValueWriter.h"
#include "functions/scalar/Conversion.h"
#include "millrace/Database.h"

/// What crosses between the public API and the engine. Within millrace::api, the engine's names take `engine::`.
namespace millrace::api {

namespace engine = millrace;

struct Column::State {
    /// Flat.
    ColumnPtr values;
    DataType type;
    mutable std::once_flag madeWriter;
    mutable std::optional<ValueWriter> writer;
};

struct Result::State {
    virtual ~State() = default;
    virtual std::optional<engine::Chunk> pull() = 0;

    Header header;
    Settings settings;
};

[[noreturn]] void rethrowForProgram();
[[noreturn]] void rethrowForEngine();

/// Does the engine's work for the program, which gets api::Error whatever was thrown.
template <class Work>
auto forProgram(const Work& work) {
    try {
        return work();
    } catch (...) {
        rethrowForProgram();
    }
}

/// Calls the program's code for the engine. An api::Error keeps its code.
template <class Work>
auto forEngine(const Work& work) {
    try {
        return work();
    } catch (...) {
        rethrowForEngine();
    }
}

Header toHeader(const Schema& schema);
Schema toSchema(const Header& header);

Column exportColumn(const ColumnPtr& column, const DataType& type);
Chunk exportChunk(const Columns& columns, const Header& header);
/// Checks the number of columns and their lengths, and converts each to its field's type.
engine::Chunk importChunk(const Chunk& chunk, const Header& header, const Settings& settings = {});

}  // namespace millrace::api
