#pragma once

#include <filesystem>
#include <functional>

#include "formats/BlockReader.h"

namespace millrace::fuzz {

using Inputs = std::vector<std::string>;

/// Something that Millrace parses. Each gives its input an error or a result; anything else is a finding.
struct Target {
    /// Also of its folder in tests/fuzz/inputs, which keeps past findings and files that other programs wrote.
    std::string_view name;
    /// Valid inputs, most of which Millrace itself writes. `tests` is the project's folder of that name.
    Inputs (*seeds)(const std::filesystem::path& tests);
    void (*run)(std::string_view input);
};

extern const Target kAvro, kNative, kParquet, kPart, kRowBinary, kSql, kText, kWire;
inline constexpr std::array kTargets{&kParquet, &kPart, &kNative, &kRowBinary, &kAvro, &kWire, &kText, &kSql};

/// What one input, or one statement, may allocate.
inline constexpr size_t kMostBytes = size_t{32} << 20;

// For the programs.

/// Keeps this process from opening sockets, and its statements from any file or program outside `folder`.
void enterSandbox(const std::filesystem::path& folder);
/// Aborts on a finding: an error that no input should cause, or far too much time on the processor.
void runInput(const Target& target, std::string_view input);
/// The contents of the files beneath a folder, if it is there, by their paths.
std::map<std::filesystem::path, std::string> filesUnder(const std::filesystem::path& folder);

// For the targets.

/// Passes over an error that bad input may cause, and aborts on any other.
void allowingErrors(const std::function<void()>& work);
/// Reads every value of a column, and aborts unless it has these rows.
void inspect(const ColumnPtr& column, const DataType& type, size_t rows);

/// The output of a query that reads no table.
std::string resultOf(std::string_view query, std::string_view format, const Settings& settings = {});
/// The same, for a query that gives one block.
Block blockOf(std::string_view query);

/// A few columns each, which between them have every kind of type. They share names, so that one can be read as
/// another.
inline constexpr auto kStructures = std::to_array<std::string_view>({
    "a UInt8, b Int32, c Nullable(Int64), d Bool",
    "a Float64, b Decimal(9, 2), c Decimal(38, 10), d Int128",
    "a Date, b Date32, c DateTime('Asia/Tokyo'), d DateTime64(3)",
    "a Enum8('x' = -1, 'y' = 1), b UUID, c IPv4, d IPv6",
    "a String, b FixedString(3), c LowCardinality(Nullable(String))",
    "a Array(Array(UInt16)), b Tuple(x Float32, y Nullable(String))",
    "a Map(String, Array(Date)), b Array(Tuple(x Nullable(Int8), y LowCardinality(String)))",
});

/// A query of short values, which are the same each time.
std::string randomRows(std::string_view structure, size_t rows);

}  // namespace millrace::fuzz
