#pragma once

// Only the DOM is used. The rest of the one header that simdjson installs would be most of these files' compile time.
#define SIMDJSON_BUILDER_H
#define SIMDJSON_ONDEMAND_H
#define SIMDJSON_CONVERT_H
#define SIMDJSON_CONVERT_INL_H
#include <simdjson.h>

#include "columns/ColumnBuilder.h"
#include "columns/text/ValueReader.h"

namespace millrace::json {

using Element = simdjson::dom::element;
using Kind = simdjson::dom::element_type;

/// The parsed rows of a text column, for one run of a kernel. Functions of one query that are given the same column in
/// turn share the work, so a thread has only one of these at a time.
class Documents {
public:
    /// `query` tells queries apart.
    Documents(const ColumnPtr& texts, Int64 query);
    Documents(const Documents&) = delete;
    Documents& operator=(const Documents&) = delete;
    ~Documents();

    /// Nothing for a row that is not JSON. An element lasts until the next call.
    std::optional<Element> at(size_t row) { return roots_.empty() ? parseAlone(row) : roots_[row]; }

private:
    std::optional<Element> parseAlone(size_t row);

    const Column& texts_;
    /// Of all rows, or empty if each must be parsed alone.
    std::span<const std::optional<Element>> roots_;
    simdjson::dom::parser parser_;
    /// The longest text that the query's account has paid the parser's memory for.
    size_t paidFor_ = 0;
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
    /// The usual cases, which need not go by way of text. False for all others.
    bool appendNumber(Element element, ColumnBuilder& out) const;
    bool appendScalar(Element element, ColumnBuilder& out) const;
    bool appendArray(Element element, ColumnBuilder& out) const;
    bool appendMap(Element element, ColumnBuilder& out) const;
    bool appendTuple(Element element, ColumnBuilder& out) const;

    DataType type_;
    ValueReader text_;
    std::vector<Extractor> children_;
};

}  // namespace millrace::json
