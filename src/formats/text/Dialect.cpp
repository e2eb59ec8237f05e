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
    Dialect dialect{.style = style, .header = header, .options = TextOptions::fromSettings(settings)};
    dialect.separator = dialect.isCsv() ? settings.text("format_csv_delimiter")[0] : '\t';
    dialect.options.nullText =
        settings.text(dialect.isCsv() ? "format_csv_null_representation" : "format_tsv_null_representation");
    dialect.raggedRows = settings.flag(dialect.isCsv() ? "input_format_csv_allow_variable_number_of_columns"
                                                       : "input_format_tsv_allow_variable_number_of_columns");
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

}  // namespace millrace
