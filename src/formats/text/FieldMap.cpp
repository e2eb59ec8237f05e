#include "formats/text/FieldMap.h"

#include "columns/ColumnOperations.h"
#include "formats/ColumnMatching.h"
#include "formats/UnknownColumns.h"
#include "formats/text/FieldReader.h"

namespace millrace {

FieldMap::FieldMap(const ReadRequest& request, const InputFields& input, const Settings& settings)
    : splitTuples_(input.splitTuples), slotOf_(input.rules.size(), kUnwanted) {
    const std::vector<DelimitedField> fields = fieldsOf(request.schema, splitTuples_);
    const Header expected = headerOf(fields);
    std::vector<std::optional<size_t>> positions;
    if (!input.names.empty()) positions = matchColumns(expected, input.names, request.source->name());
    Header named;
    for (const std::string& name : input.names) named.push_back({.name = name});
    requireKnownColumns(named, expected, request, settings);
    const bool isStrict = refusesUnknown(request, settings);
    const bool guessed = request.inferred && !input.declaresTypes;
    const std::vector<std::string> hinted = request.inferred ? hintedColumns(settings) : std::vector<std::string>();
    for (const size_t column : request.wanted) {
        Target& target = targets_.emplace_back(request.schema[column].type);
        for (const DelimitedField& field : std::ranges::equal_range(fields, column, {}, &DelimitedField::column)) {
            const size_t index = &field - fields.data();
            const size_t position = positions.empty() ? index : positions[index].value_or(kUnwanted);
            target.slots.push_back(position < slotOf_.size() ? readers_.size() : kUnwanted);
            if (position >= slotOf_.size()) continue;
            slotOf_[position] = readers_.size();
            FieldRules rules = input.rules[position];
            const bool isHinted = std::ranges::contains(hinted, request.schema[column].name);
            rules.options.exact = guessed && !isHinted;
            readers_.emplace_back(expected[index], std::move(rules), isStrict && !isHinted);
        }
    }
}

FieldMap::~FieldMap() = default;

size_t FieldMap::slots() const { return readers_.size(); }

ColumnPtr FieldMap::convert(const Segment& segment, const FieldTable& fields, size_t column) const {
    std::span<const size_t> slots = targets_[column].slots;
    return assemble(segment, fields, targets_[column].type, slots);
}

ColumnPtr FieldMap::omissions(const FieldTable& fields, size_t column) const {
    PodVector<UInt8> flags(fields.rows(), 1);
    for (const size_t slot : targets_[column].slots) {
        for (size_t row = 0; slot != kUnwanted && row < flags.size(); ++row) {
            if (!readers_[slot].omits(fields.slot(slot)[row])) flags[row] = 0;
        }
    }
    return Column::fixed(std::move(flags));
}

ColumnPtr FieldMap::assemble(const Segment& segment, const FieldTable& fields, const DataType& type,
                             std::span<const size_t>& slots) const {
    if (splitTuples_ && type.isTuple() && !type.isNullable() && !type.children().empty()) {
        Columns elements;
        for (const DataType& child : type.children()) elements.push_back(assemble(segment, fields, child, slots));
        return Column::tuple(std::move(elements), fields.rows());
    }
    const size_t slot = slots.front();
    slots = slots.subspan(1);
    if (slot == kUnwanted) return defaultColumn(type, fields.rows());
    return readers_[slot].convert(segment, fields.slot(slot));
}

}  // namespace millrace
