#pragma once

#include "formats/FormatRegistry.h"
#include "formats/text/Dialect.h"

namespace millrace {

class FieldReader;
class FieldTable;
struct Segment;

/// The fields of an input's rows.
struct InputFields {
    /// Empty if they go by position.
    std::vector<std::string> names;
    /// One for each field.
    std::vector<FieldRules> rules;
    /// Each element of a Tuple has a field of its own.
    bool splitTuples = false;
    /// The input says what its types are, so they were not guessed.
    bool declaresTypes = false;
};

/// Says which fields the wanted columns need, and converts them. Thread-safe.
class FieldMap {
public:
    static constexpr size_t kUnwanted = ~size_t{0};

    FieldMap(const ReadRequest& request, const InputFields& input, const Settings& settings);
    FieldMap(const FieldMap&) = delete;
    FieldMap& operator=(const FieldMap&) = delete;
    ~FieldMap();

    /// For each field of a row, its slot in a FieldTable or kUnwanted.
    const std::vector<size_t>& slotOf() const { return slotOf_; }
    size_t slots() const;
    size_t columns() const { return targets_.size(); }

    ColumnPtr convert(const Segment& segment, const FieldTable& fields, size_t column) const;
    /// As InputPiece::omissions.
    ColumnPtr omissions(const FieldTable& fields, size_t column) const;

private:
    struct Target {
        DataType type;
        /// For each of its fields.
        std::vector<size_t> slots;
    };

    ColumnPtr assemble(const Segment& segment, const FieldTable& fields, const DataType& type,
                       std::span<const size_t>& slots) const;

    bool splitTuples_;
    std::vector<size_t> slotOf_;
    std::vector<FieldReader> readers_;
    std::vector<Target> targets_;
};

}  // namespace millrace
