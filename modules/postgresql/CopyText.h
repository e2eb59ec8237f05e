#pragma once

#include "storage/outside/ForeignText.h"

/// The text format of PostgreSQL's COPY, and its spellings of booleans, bytes, instants and arrays.
namespace millrace::postgresql {

enum class Spelling : UInt8 { Plain, Boolean, Bytes, Instant };

class CopyReader {
public:
    CopyReader(const ForeignColumns& columns, const Settings& settings);

    /// Takes one line, with its line break. Returns whether there is room for another.
    bool addRow(std::string_view line);
    std::optional<Chunk> takeChunk() { return rows_.takeChunk(); }

private:
    void addScalar(size_t column, std::string_view text, ColumnBuilder& out);
    /// Moves `text` past one array.
    void addArray(size_t column, std::string_view& text, ColumnBuilder& out);
    [[noreturn]] void refuseArray(size_t column) const;

    ForeignColumns columns_;
    std::vector<Spelling> spellings_;
    ForeignRows rows_;
    std::string unescaped_;
};

class CopyWriter {
public:
    CopyWriter(const ForeignColumns& columns, const Settings& settings);

    void writeRow(const Chunk& chunk, size_t row, PodVector<char>& out) const;

private:
    /// For a value that is not NULL, before COPY's escapes.
    void writeValue(size_t column, const Column& values, size_t row, PodVector<char>& out) const;

    ForeignColumns columns_;
    std::vector<ValueWriter> writers_;
};

}  // namespace millrace::postgresql
