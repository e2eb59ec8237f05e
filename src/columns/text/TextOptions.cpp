#include "columns/text/TextOptions.h"

#include "base/Settings.h"
#include "types/TimeZone.h"

namespace millrace {

TextOptions TextOptions::fromSettings(const Settings& settings) {
    const std::string output = settings.text("date_time_output_format");
    DateTimeOutput dateTimeOutput = DateTimeOutput::Simple;
    if (output == "iso") dateTimeOutput = DateTimeOutput::Iso;
    if (output == "unix_timestamp") dateTimeOutput = DateTimeOutput::UnixTimestamp;
    return {
        .zone = &TimeZone::session(settings),
        .trueText = settings.text("bool_true_representation"),
        .falseText = settings.text("bool_false_representation"),
        .decimalTrailingZeros = settings.flag("output_format_decimal_trailing_zeros"),
        .dateTimeOutput = dateTimeOutput,
        .bestEffortDateTime = settings.text("date_time_input_format") != "basic",
        .monthFirst = settings.text("date_time_input_format") == "best_effort_us",
        .shortSubseconds = settings.flag("date_time_64_output_format_cut_trailing_zeros_align_to_groups_of_thousands"),
        .trimFixedStrings = settings.flag("output_format_trim_fixed_string"),
        .jsonQuote64BitIntegers = settings.flag("output_format_json_quote_64bit_integers"),
        .jsonQuote64BitFloats = settings.flag("output_format_json_quote_64bit_floats"),
        .jsonQuoteDenormals = settings.flag("output_format_json_quote_denormals"),
        .jsonQuoteDecimals = settings.flag("output_format_json_quote_decimals"),
        .jsonEscapeSlashes = settings.flag("output_format_json_escape_forward_slashes"),
        .jsonNamedTuplesAsObjects = settings.flag("output_format_json_named_tuples_as_objects"),
        .jsonMapsAsArrays = settings.flag("output_format_json_map_as_array_of_tuples")};
}

const TimeZone& TextOptions::zoneFor(const DataType& type) const {
    return TimeZone::of(type, zone != nullptr ? *zone : TimeZone::system());
}

}  // namespace millrace
