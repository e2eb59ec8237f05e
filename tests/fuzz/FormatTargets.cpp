// An input is a line and then a file. The line names the format and, unless it is to be inferred, the structure.

#include <absl/strings/str_split.h>

#include "Harness.h"
#include "storage/generated/Arguments.h"

namespace millrace::fuzz {
namespace {

using Formats = std::vector<std::string>;

const Settings& fixedSettings() {
    static const Settings kSettings = [] {
        Settings settings;
        settings.set("max_threads", "1");
        settings.set("input_format_parquet_verify_checksums", "0");
        settings.set("input_format_msgpack_number_of_columns", "2");
        settings.set("format_regexp", R"(([^\t]*)\t([^\t]*).*)");
        settings.set("format_regexp_escaping_rule", "Escaped");
        settings.set("format_template_row_format", "${a:JSON} and ${b:Quoted}");
        settings.set("format_custom_escaping_rule", "Quoted");
        settings.set("format_custom_field_delimiter", " | ");
        return settings;
    }();
    return kSettings;
}

void inspectRange(const ValueRange& range) {
    if (range.mayContain && range.low) range.mayContain(*range.low);
}

/// Reads batches of a few rows, and passes over some as a filter would.
void readPiece(InputPiece& piece, const Header& schema) {
    constexpr size_t kBatchRows = 7;
    constexpr size_t kMostBatches = 20;
    for (size_t column = 0; column < schema.size(); ++column) inspectRange(piece.range(column));
    for (size_t batch = 0; batch < kMostBatches; ++batch) {
        const size_t rows = piece.nextBatch(kBatchRows);
        if (rows == 0) return;
        if (batch % 5 == 1 || batch % 5 == 2) continue;
        for (size_t column = 0; column < schema.size(); ++column) {
            inspectRange(piece.batchRange(column));
            inspect(piece.column(column), schema[column].type, rows);
            if (const ColumnPtr omitted = piece.omissions(column)) inspect(omitted, TypeId::UInt8, rows);
        }
    }
}

void readFile(const Formats& allowed, std::string_view input) {
    const std::pair<std::string_view, std::string_view> lineAndFile = absl::StrSplit(input, absl::MaxSplits('\n', 1));
    const auto [line, file] = lineAndFile;
    const auto [name, structure] = std::pair<std::string, std::string>(absl::StrSplit(line, absl::MaxSplits(' ', 1)));
    if (!std::ranges::contains(allowed, name)) return;
    const FormatDefinition& format = inputFormat(name);

    ReadRequest request{.source = memorySource(file), .inferred = structure.empty()};
    if (!request.inferred) {
        request.schema = resolveStructure(structure);
    } else if (format.inferSchema) {
        request.schema = format.inferSchema(request.source, fixedSettings());
    }
    if (request.schema.empty()) return;
    // Now and then the first column is left out, to be skipped and not decoded.
    Header wanted;
    for (size_t column = input.size() % 4 == 0 ? 1 : 0; column < request.schema.size(); ++column) {
        request.wanted.push_back(column);
        wanted.push_back(request.schema[column]);
    }
    const std::unique_ptr<FormatReader> reader = format.read(request, fixedSettings());
    reader->rowCount();
    while (const std::unique_ptr<InputPiece> piece = reader->nextPiece()) readPiece(*piece, wanted);
}

/// Each structure in each format: to be inferred, read as it is, and read as another.
void addSeeds(const Formats& formats, size_t rows, const Settings& settings, Inputs& seeds) {
    for (const std::string& name : formats) {
        const std::string_view written = findFormat(name).write ? std::string_view(name) : "TabSeparated";
        for (size_t i = 0; i < kStructures.size(); ++i) {
            allowingErrors([&] {
                const std::string file = resultOf(randomRows(kStructures[i], rows), written, settings);
                for (const std::string_view structure : {{}, kStructures[i], kStructures[i - std::min<size_t>(i, 1)]})
                    seeds.push_back(fmt::format("{} {}\n{}", name, structure, file));
            });
        }
    }
}

Inputs seedsOf(const Formats& formats) {
    Inputs seeds;
    addSeeds(formats, 3, fixedSettings(), seeds);
    return seeds;
}

Inputs seedsWithCodecs(const std::string& format, Settings settings, std::string_view codecSetting,
                       std::initializer_list<std::string_view> codecs) {
    Inputs seeds;
    for (const std::string_view codec : codecs) {
        settings.set(codecSetting, codec);
        addSeeds({format}, 24, settings, seeds);
    }
    return seeds;
}

Inputs parquetSeeds(const std::filesystem::path& /*tests*/) {
    Settings settings;
    settings.set("output_format_parquet_data_page_size", "64");
    settings.set("output_format_parquet_write_checksums", "0");
    return seedsWithCodecs("Parquet", settings, "output_format_parquet_compression_method", {"none", "snappy"});
}

Inputs avroSeeds(const std::filesystem::path& /*tests*/) {
    return seedsWithCodecs("Avro", {}, "output_format_avro_codec", {"null", "deflate"});
}

const Formats& rowFormats() {
    static const Formats kFormats{"RowBinary",
                                  "RowBinaryWithNames",
                                  "RowBinaryWithNamesAndTypes",
                                  "RowBinaryWithDefaults",
                                  "RowBinaryWithNamesAndTypesAndDefaults",
                                  "MsgPack"};
    return kFormats;
}

const Formats& textFormats() {
    static const Formats kFormats = [] {
        constexpr auto kFamilies = std::to_array<std::string_view>(
            {"TabSeparated", "TSKV", "CSV", "CustomSeparated", "JSON", "Values", "LineAsString", "Regexp", "Template"});
        Formats names;
        for (const FormatDefinition& format : allFormats()) {
            const auto isItsFamily = [&](std::string_view family) { return format.name.starts_with(family); };
            if (format.read && std::ranges::any_of(kFamilies, isItsFamily)) names.push_back(format.name);
        }
        return names;
    }();
    return kFormats;
}

}  // namespace

const Target kParquet{"parquet", parquetSeeds, [](std::string_view input) { readFile({"Parquet"}, input); }};
const Target kAvro{"avro", avroSeeds, [](std::string_view input) { readFile({"Avro"}, input); }};
const Target kNative{"native", [](const std::filesystem::path& /*tests*/) { return seedsOf({"Native"}); },
                     [](std::string_view input) { readFile({"Native"}, input); }};
const Target kRowBinary{"rowbinary", [](const std::filesystem::path& /*tests*/) { return seedsOf(rowFormats()); },
                        [](std::string_view input) { readFile(rowFormats(), input); }};
const Target kText{"text", [](const std::filesystem::path& /*tests*/) { return seedsOf(textFormats()); },
                   [](std::string_view input) { readFile(textFormats(), input); }};

}  // namespace millrace::fuzz
