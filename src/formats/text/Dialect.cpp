#include "formats/text/Dialect.h"

namespace millrace {
namespace {

void addFields(const DelimitedField& field, std::vector<DelimitedField>& fields) {
    const DataType& type = field.type;
    if (!type.isTuple() || type.isNullable() || type.children().empty()) {
        fields.push_back(field);
        return;
    }
    for (size_t i = 0; i < type.children().size(); ++i) {
        DelimitedField element = field;
        element.name += "." + (type.elementNames().empty() ? std::to_string(i + 1) : type.elementNames()[i]);
        element.type = type.children()[i];
        element.path.push_back(i);
        addFields(element, fields);
    }
}

}  // namespace

Dialect Dialect::of(TextStyle style, HeaderLines header, const Settings& settings) {
    Dialect dialect{.fields = FieldRules::of(style, settings), .header = header};
    const auto flag = [&](std::string_view name) {
        return settings.flag(fmt::format("input_format_{}_{}", dialect.isCsv() ? "csv" : "tsv", name));
    };
    dialect.separator = dialect.isCsv() ? settings.text("format_csv_delimiter")[0] : '\t';
    dialect.raggedRows = flag("allow_variable_number_of_columns");
    dialect.skipsEmptyLinesAtEnd = flag("skip_trailing_empty_lines");
    return dialect;
}

std::vector<DelimitedField> fieldsOf(const Header& header, bool splitTuples) {
    std::vector<DelimitedField> fields;
    for (size_t column = 0; column < header.size(); ++column) {
        const DelimitedField field{.name = header[column].name, .type = header[column].type, .column = column};
        if (splitTuples) {
            addFields(field, fields);
        } else {
            fields.push_back(field);
        }
    }
    return fields;
}

Header headerOf(std::span<const DelimitedField> fields) {
    Header header;
    for (const DelimitedField& field : fields) header.push_back({.name = field.name, .type = field.type});
    return header;
}

}  // namespace millrace
