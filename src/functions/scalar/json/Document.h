#pragma once

#include <simdjson.h>

#include "columns/ColumnBuilder.h"
#include "columns/text/ValueReader.h"

namespace millrace::json {

using Element = simdjson::dom::element;
using Kind = simdjson::dom::element_type;

/// Parses the rows of a text column, for one thread. Functions of one query that are given the same column in turn
/// share the work.
class Documents {
public:
    /// What it returns lasts until this thread's next call. `query` tells queries apart.
    static Documents& of(const ColumnPtr& texts, Int64 query);

    /// Nothing for a row that is not JSON. An element lasts until the next call.
    std::optional<Element> at(const Column& texts, size_t row);

private:
    void parseTogether(const Column& texts);

    simdjson::dom::parser parser_;
    std::weak_ptr<const Column> texts_;
    Int64 query_ = 0;
    /// Of all rows, or empty if each must be parsed alone.
    std::vector<std::optional<Element>> roots_;
};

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
