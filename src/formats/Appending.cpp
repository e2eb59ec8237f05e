#include "formats/Appending.h"

#include <absl/strings/ascii.h>

#include "base/Quoting.h"
#include "formats/ColumnMatching.h"
#include "formats/text/DelimitedSurvey.h"
#include "formats/text/Utf8Source.h"

namespace millrace {
namespace {

constexpr size_t kBlockBytes = 64 << 10;

[[noreturn]] void refuse(const ByteSource& file, std::string_view reason) {
    fail(ErrorCode::CANNOT_APPEND_TO_FILE, "Rows cannot be added to {}, since {}", file.name(), reason);
}

bool isLineBased(const FormatDefinition& format) {
    constexpr std::array kFamilies{"CSV", "TabSeparated", "TSKV", "JSON", "LineAsString"};
    return std::ranges::any_of(kFamilies, [&](const char* family) { return format.name.starts_with(family); });
}

/// Of a text that is not empty. A compressed one is read to its end.
char lastByte(ByteSource& text) {
    char last = 0;
    if (text.isLocalFile()) {
        text.readAt(text.size() - 1, {&last, 1});
        return last;
    }
    PodVector<char> block(kBlockBytes);
    while (const size_t size = text.read(block)) last = block[size - 1];
    return last;
}

/// Nothing unless the format is a kind of CSV or TabSeparated.
std::optional<Dialect> dialectOf(const FormatDefinition& format, const Settings& settings) {
    constexpr std::array<std::pair<TextStyle, std::string_view>, 3> kFamilies{
        {{TextStyle::Csv, "CSV"}, {TextStyle::Escaped, "TabSeparated"}, {TextStyle::Raw, "TabSeparatedRaw"}}};
    for (const auto& [style, family] : kFamilies) {
        for (const auto& [header, suffix] : kHeaderVariants) {
            if (format.name == fmt::format("{}{}", family, suffix)) return Dialect::of(style, header, settings);
        }
    }
    return std::nullopt;
}

/// Rows are written by position, so a name that the header lacks does no harm, but one that it has elsewhere does.
void requireSameOrder(const ByteSource& file, const std::vector<std::string>& names, const Header& fields) {
    if (names.size() != fields.size())
        refuse(file, fmt::format("it has {} columns and they have {}", names.size(), fields.size()));
    const auto loose = names | std::views::transform(looseName) | std::ranges::to<std::vector>();
    for (size_t i = 0; i < fields.size(); ++i) {
        const std::string name = looseName(fields[i].name);
        if (name != loose[i] && std::ranges::contains(loose, name))
            refuse(file,
                   fmt::format("it has the column {} where they have {}", quote(names[i]), quote(fields[i].name)));
    }
}

/// For the other formats that name their columns once, above rows that go by position.
void requireSameHeader(const ByteSourcePtr& file, const FormatDefinition& format, const Header& columns,
                       const Settings& settings) {
    const bool isBinary = format.name == "RowBinaryWithNamesAndTypes";
    if (!isBinary && !(format.name.starts_with("JSON") && format.name.contains("WithNames"))) return;
    const Header found = format.inferSchema(file, settings);
    requireSameOrder(*file, columnNames(found), columns);
    for (const auto& [old, added] : std::views::zip(found, columns)) {
        if (isBinary && old.type != added.type)
            refuse(*file, fmt::format("its column {} is {} and theirs is {}", quote(old.name), old.type, added.type));
    }
}

}  // namespace

std::string_view jointForRows(const ByteSourcePtr& file, Compression compression, const FormatDefinition& format) {
    if (!isLineBased(format)) return "";
    const ByteSourcePtr text = decompressed(file, compression);
    if (asUtf8(text, Access::Peek) != text) refuse(*file, "it is in UTF-16");
    const size_t start = byteOrderMarkSize(*text);
    const std::string_view head = text->peek(kBlockBytes).substr(start);
    if (head.empty()) return "";
    if (format.name == "JSONEachRow" && absl::StripLeadingAsciiWhitespace(head).starts_with('['))
        refuse(*file, "it is one JSON array");
    const char last = lastByte(*text);
    return last == '\n' || last == '\r' ? "" : "\n";
}

void requireSameLayout(const ByteSourcePtr& file, Compression compression, const FormatDefinition& format,
                       const Header& columns, const Settings& settings) {
    const std::optional<Dialect> written = dialectOf(format, settings);
    if (!written) return requireSameHeader(decompressed(file, compression), format, columns, settings);
    const Header fields = headerOf(fieldsOf(
        columns, written->isCsv() && settings.flag("output_format_csv_serialize_tuple_into_separate_columns")));
    const Survey found = surveyDelimited(*decompressed(file, compression), *written, fields, false, settings);
    if (found.dialect.separator != written->separator) {
        refuse(*file, fmt::format("it has {} between its fields: set format_csv_delimiter to that",
                                  quote(std::string(1, found.dialect.separator))));
    }
    if (found.dialect.newline != written->newline) refuse(*file, "its lines end in carriage returns");
    if (!found.names.empty()) requireSameOrder(*file, found.names, fields);
    for (const auto& [field, rules] : std::views::zip(fields, found.rules)) {
        if (rules.numbers == NumberSpelling::DecimalComma && (field.type.isFloat() || field.type.isDecimal()))
            refuse(*file, fmt::format("its column {} has decimal commas", quote(field.name)));
    }
}

}  // namespace millrace
