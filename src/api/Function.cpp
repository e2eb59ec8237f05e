#include "millrace/Function.h"

#include "api/Boundary.h"
#include "columns/ColumnOperations.h"
#include "expression/AddedFunctions.h"
#include "types/TypeNames.h"

namespace millrace::api {

void registerFunction(Function function) {
    forProgram([&] {
        Schema fields;
        for (const std::string& type : function.argumentTypes) fields.push_back({.type = type});
        const Header arguments = toHeader(fields);
        if (std::ranges::any_of(typesOf(arguments), &DataType::isNullable)) {
            fail(ErrorCode::BAD_ARGUMENTS, "A function is never shown a NULL, so its arguments cannot be Nullable");
        }
        const Header result = toHeader({{.name = function.name, .type = function.resultType}});

        const Kernel kernel = [arguments, result, compute = std::move(function.compute)](const KernelInput& input) {
            const Column values = forEngine([&] { return compute(exportChunk(input.columns, arguments)); });
            if (values.size() != input.rows) {
                fail(ErrorCode::SIZES_OF_COLUMNS_DOESNT_MATCH, "Function {} gave {} results for {} rows",
                     result.front().name, values.size(), input.rows);
            }
            return importChunk({values}, result)[0];
        };
        addFunction(function.name, {arguments.size()}, [arguments, type = result.front().type, kernel](Call& call) {
            for (size_t i = 0; i < call.size(); ++i) {
                const DataType wanted = arguments[i].type.nullable(call[i]->type.isNullable());
                call.replace(i, castChecked(call[i], wanted, call.context()));
            }
            return call.returns(type, kernel);
        });
    });
}

}  // namespace millrace::api
