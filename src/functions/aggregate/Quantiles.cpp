#include "functions/aggregate/Quantiles.h"

namespace millrace {
namespace {

BoundAggregate bindQuantiles(AggregateBinding& call, const QuantileMethod& method, bool many) {
    const DataType type = call.type(0);
    call.require(0, type.isNumber() || type.isTemporal() || type.isEnum(), "a number, a date or a time");
    if (call.size() > 1) {
        call.require(1, call.type(1).isInteger(), "an integer");
        call.cast(1, TypeId::UInt64);
    }
    QuantileLevels levels{.many = many};
    for (size_t index = 0; index < call.parameters().size(); ++index) {
        const Float64 number = call.numberParameter(index);
        if (index == 0 && !method.accuracy.empty()) {
            if (!(number > 0))
                fail(ErrorCode::BAD_ARGUMENTS, "The accuracy of aggregate function {} must be positive", call.name());
        } else if (number >= 0 && number <= 1) {
            levels.levels.push_back(number);
        } else {
            fail(ErrorCode::PARAMETER_OUT_OF_BOUND, "A level of aggregate function {} must be from 0 to 1, not {}",
                 call.name(), number);
        }
    }
    if (levels.levels.empty()) levels.levels = {0.5};
    return method.bind(call, levels);
}

}  // namespace

void QuantileLevels::append(ColumnBuilder& out, const std::function<Value(Float64 level)>& quantileAt) const {
    for (const Float64 level : levels) (many ? out.child() : out).appendValue(quantileAt(level));
    if (many) out.endArray();
}

void QuantileLevels::appendNone(ColumnBuilder& out) const {
    const bool hasNan = (many ? out.child() : out).type().isFloat();
    append(out, [&](Float64 /*level*/) { return hasNan ? Value(std::numeric_limits<Float64>::quiet_NaN()) : Value(); });
}

void defineQuantiles(AggregateRegistry& registry, const QuantileMethod& method) {
    const bool hasAccuracy = !method.accuracy.empty();
    const size_t before = hasAccuracy ? 1 : 0;
    const size_t arguments = method.arguments.contains(',') ? 2 : 1;
    const std::string_view lead = hasAccuracy ? "accuracy, " : "";
    const std::string call = fmt::format("{}({}{}0.3)(number{})", method.suffix, method.accuracy,
                                         hasAccuracy ? ", " : "", arguments == 2 ? ", 1" : "");
    registry.add({.names = registry.keep(fmt::format("quantile{0} median{0}", method.suffix)),
                  .signature = registry.keep(fmt::format("{}[level])({}", lead, method.arguments)),
                  .summary = method.summary,
                  .example = registry.keep(fmt::format("quantile{} => {}", call, method.example)),
                  .arity = {arguments},
                  .bind = [method](AggregateBinding& binding) { return bindQuantiles(binding, method, false); },
                  .parameters = {before, before + 1}});
    registry.add({.names = registry.keep(fmt::format("quantiles{}", method.suffix)),
                  .signature = registry.keep(fmt::format("{}level, ...)({}", lead, method.arguments)),
                  .summary = registry.keep(fmt::format("An array with quantile{} at each level.", method.suffix)),
                  .example = registry.keep(fmt::format("quantiles{} => [{}]", call, method.example)),
                  .arity = {arguments},
                  .bind = [method](AggregateBinding& binding) { return bindQuantiles(binding, method, true); },
                  .parameters = {before + 1, kAny},
                  .nulls = AggregateNulls::SkipAndKeepType});
}

DataType interpolatedType(const DataType& values, TypeId forNumbers) {
    return values.isInteger() || values.isFloat() ? forNumbers : values;
}

}  // namespace millrace
