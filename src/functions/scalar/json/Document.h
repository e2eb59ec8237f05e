#pragma once

#include <simdjson.h>

#include "columns/ColumnBuilder.h"
#include "columns/text/ValueReader.h"

namespace millrace::json {

using Element = simdjson::dom::element;
using Kind = simdjson::dom::element_type;

/// Nothing unless the padded text is valid. The result lasts until this thread's next call.
std::optional<Element> parse(std::string_view text);

/// With no white space.
void writeRaw(Element element, PodVector<char>& out);

/// Converts elements to one type.
class Extractor {
public:
    Extractor(const DataType& type, const TextOptions& options);

    /// Appends a row, or returns false and leaves the builder as it was.
    bool tryAppend(Element element, ColumnBuilder& out) const;
    /// Appends the default for what does not convert.
    bool append(Element element, ColumnBuilder& out) const;

private:
    bool appendScalar(Element element, ColumnBuilder& out) const;
    bool appendArray(Element element, ColumnBuilder& out) const;
    bool appendMap(Element element, ColumnBuilder& out) const;
    bool appendTuple(Element element, ColumnBuilder& out) const;

    DataType type_;
    ValueReader text_;
    std::vector<Extractor> children_;
};

}  // namespace millrace::json
