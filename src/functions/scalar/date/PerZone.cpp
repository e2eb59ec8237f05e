#include "functions/scalar/date/PerZone.h"

#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "functions/scalar/Composition.h"

namespace millrace {

bool zoneVaries(const Call& call, size_t index) {
    return index + 1 == call.size() && call.type(index).isText() && !call.isConstant(index);
}

ExprPtr bindPerZone(const Call& call) {
    Header header;
    Exprs leading;
    for (size_t i = 0; i + 1 < call.size(); ++i) {
        header.push_back({.type = call.type(i)});
        leading.push_back(call.isConstant(i) ? makeConstant(call.type(i), removeNullable(call[i]->constant))
                                             : makeColumn(header.back()));
    }
    const auto inZone = [leading, name = call.name(), context = call.context()](std::string_view zone) {
        Exprs arguments = leading;
        arguments.push_back(stringLiteral(zone));
        return callFunction(name, std::move(arguments), context);
    };
    // Refuses any other argument now, rather than with the first row.
    inZone("UTC");

    return call.returns(TypeId::String, [=](const KernelInput& input) {
        const ColumnPtr zones = input.flat(header.size());
        std::unordered_map<std::string_view, PodVector<UInt32>> rowsOfZone;
        for (UInt32 row = 0; row < input.rows; ++row) rowsOfZone[zones->bytesAt(row)].push_back(row);

        ColumnBuilder results(TypeId::String);
        PodVector<UInt32> positions(input.rows);
        for (const auto& [zone, rows] : rowsOfZone) {
            for (size_t i = 0; i < rows.size(); ++i) positions[rows[i]] = results.size() + i;
            const Columns arguments = take(Columns(input.columns.begin(), input.columns.end() - 1), rows);
            results.append(*Evaluator(header, {inZone(zone)}).evaluate(arguments, rows.size()).front());
        }
        return take(results.finish(), positions);
    });
}

}  // namespace millrace
