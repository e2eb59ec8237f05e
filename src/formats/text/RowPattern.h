#pragma once

#include "formats/text/GrammarReader.h"

namespace millrace {

/// Values between fixed pieces of text, as a template has them.
struct Pattern {
    struct Place {
        /// The text before the value.
        std::string before;
        /// Empty for a value that is stepped over.
        std::string name;
        /// Nothing where there is no escaping rule.
        std::optional<TextStyle> style;
    };

    std::vector<Place> places;
    std::string end;

    /// From a template, such as `${name:CSV} costs $$${price:Raw}`.
    static Pattern parse(std::string_view text);
};

/// An input of Template or CustomSeparated.
struct PatternedInput {
    Pattern prefix;
    Pattern row;
    /// If set, the row's last value repeats any number of times, each after this.
    std::optional<std::string> separator;
    std::string betweenRows;
    Pattern suffix;
    /// White space may stand around any piece of fixed text.
    bool ignoresSpaces = false;
    bool skipsEmptyLinesAtEnd = false;
};

/// Its fields are the values of the places that have names.
Grammar patternGrammar(PatternedInput input);

}  // namespace millrace
