#include "columns/ColumnOperations.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/cast/BindCast.h"
#include "functions/scalar/date/PerZone.h"
#include "functions/scalar/date/Temporal.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

/// A time keeps its zone unless it is given another.
DataType inheritZone(const DataType& type, const DataType& source) {
    if (!type.isAnyDateTime() || !type.zoneName().empty() || source.zoneName().empty()) return type;
    const DataType zoned = type.is(TypeId::DateTime) ? DataType::dateTime(source.zoneName())
                                                     : DataType::dateTime64(type.scale(), source.zoneName());
    return zoned.nullable(type.isNullable()).lowCardinality(type.isLowCardinality());
}

DataType namedType(const Call& call) { return parseType(call.constantString(1)); }

ExprPtr bindCastFunction(Call& call) {
    DataType type = inheritZone(namedType(call), call.type(0));
    if (call.type(0).isNullable() && call.settings().flag("cast_keep_nullable")) type = type.nullable();
    return castTo(call[0], type, call.context());
}

ExprPtr bindOrDefault(Call& call, const DataType& type, size_t defaultIndex, const Value& zero) {
    const ExprPtr otherwise =
        defaultIndex < call.size() ? castTo(call[defaultIndex], type, call.context()) : makeConstant(type, zero);
    CastRules rules(Strictness::Accurate, call.settings());
    rules.text.bestEffortDateTime = false;
    return bindConversionOr(call.name(), call[0], otherwise, rules);
}

void defineCasts(FunctionRegistry& registry) {
    registry.add({"CAST*",
                  "x, type",
                  "Converts a value to the type that is named. Integers wrap.",
                  "CAST('12', 'UInt8') => 12",
                  {2},
                  bindCastFunction,
                  Nulls::Handle});
    registry.add({"_CAST*",
                  "x, type",
                  "CAST to exactly the type that is named, whatever the settings.",
                  "_CAST(1, 'String') => 1",
                  {2},
                  [](Call& call) { return castTo(call[0], namedType(call), call.context()); },
                  Nulls::Handle});
    registry.add({"accurateCast",
                  "x, type",
                  "CAST that refuses to change a number.",
                  "accurateCast(5, 'Int8') => 5",
                  {2},
                  [](Call& call) {
                      return bindConversion(call.name(), call[0], namedType(call),
                                            {Strictness::Accurate, call.settings()});
                  },
                  Nulls::Handle});
    registry.add({"accurateCastOrNull",
                  "x, type",
                  "accurateCast with NULL for a value that does not fit.",
                  "accurateCastOrNull(300, 'Int8') => \\N",
                  {2},
                  [](Call& call) {
                      const DataType type = namedType(call);
                      call.require(1, type.canBeNullable(), "the name of a type that can be Nullable");
                      return bindConversionOrNull(call.name(), call[0], type, {Strictness::Accurate, call.settings()});
                  },
                  Nulls::Handle});
    registry.add({"accurateCastOrDefault",
                  "x, type[, default]",
                  "accurateCast with a default for a value that does not fit.",
                  "accurateCastOrDefault(300, 'Int8') => 0",
                  {2, 3},
                  [](Call& call) {
                      const DataType type = namedType(call);
                      return bindOrDefault(call, type, 2, defaultValue(type));
                  },
                  Nulls::Handle});
}

unsigned scaleArgument(const Call& call, size_t index, unsigned most) {
    const Int64 scale = call.constantInteger(index);
    if (scale < 0 || scale > most) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "Function {} takes a scale from 0 to {}, not {}", call.name(), most,
             scale);
    }
    return scale;
}

/// What `toT(x, parameters...)` converts to.
struct Target {
    DataType type;
    /// The zone that is named for a type that does not keep one.
    std::string zoneName;
    /// The arguments that this took, with the value.
    size_t arguments = 1;
};

/// `family` gives the type apart from its parameters.
Target targetOf(const Call& call, const DataType& family) {
    Target target{.type = family};
    size_t& next = target.arguments;
    const bool hasScale = call.size() > 1 && call.type(1).isInteger();
    if (family.isDecimal()) {
        target.type = DataType::decimal(family.precision(), scaleArgument(call, next++, family.precision()));
    }
    if (!family.isTemporal() && !family.isString()) return target;

    unsigned scale = family.scale();
    if (family.isAnyDateTime() && hasScale) scale = precisionArgument(call, next++);
    if (next < call.size() && call.type(next).isText()) target.zoneName = zoneNameArgument(call, next++);
    if (family.isAnyDateTime()) {
        const bool precise = scale > 0 || family.is(TypeId::DateTime64);
        target.type = inheritZone(
            precise ? DataType::dateTime64(scale, target.zoneName) : DataType::dateTime(target.zoneName), call.type(0));
    }
    return target;
}

Target wholeTarget(const Call& call, const DataType& family) {
    Target target = targetOf(call, family);
    if (target.arguments < call.size()) call.refuse(target.arguments, "a scale or a time zone");
    return target;
}

ExprPtr bindTo(Call& call, const DataType& family) {
    const Target target = wholeTarget(call, family);
    const DataType source = call.type(0);
    if (!target.zoneName.empty() && !target.type.isAnyDateTime()) {
        if (source.is(TypeId::DateTime)) call.cast(0, DataType::dateTime(target.zoneName));
        if (source.is(TypeId::DateTime64)) call.cast(0, DataType::dateTime64(source.scale(), target.zoneName));
    }
    const DataType type = target.type.nullable(call[0]->type.isNullable());
    CastRules rules(Strictness::Wrapping, call.settings());

    if (target.zoneName.empty() || !type.isAnyDate()) return bindConversion("CAST", call[0], type, rules);
    rules.text.zone = &TimeZone::named(target.zoneName);
    return bindConversion(fmt::format("{}[{}]", call.name(), target.zoneName), call[0], type, rules);
}

Value zeroOf(const DataType& type) { return type.is(TypeId::Date32) ? kFirstDate32 : defaultValue(type.bare()); }

ExprPtr bindParseOr(Call& call, const DataType& family, bool null) {
    call.require(0, call.type(0).isText() || family.isTemporal(), "a string");
    const DataType type = wholeTarget(call, family).type.nullable(call[0]->type.isNullable());
    CastRules rules(Strictness::Checked, call.settings());
    rules.text.floatsOverflow = true;
    rules.text.bestEffortDateTime = false;
    if (null) return bindConversionOrNull(call.name(), call[0], type, rules);
    return bindConversionOr(call.name(), call[0], makeConstant(type, zeroOf(type)), rules);
}

struct TypeFunctions {
    /// What follows `to`.
    std::string_view name;
    DataType family;
    /// For the examples: a value as text, and the type's zero.
    std::string_view sample = "7";
    std::string_view zero = "0";
};

void defineTypeFunctions(FunctionRegistry& registry, const TypeFunctions& type) {
    const DataType& family = type.family;
    std::string_view parameters;
    Arity arity{1};
    if (family.isDecimal()) std::tie(parameters, arity) = std::pair(", scale", Arity{2});
    if (family.isAnyDate()) std::tie(parameters, arity) = std::pair("[, zone]", Arity{1, 2});
    if (family.isAnyDateTime()) std::tie(parameters, arity) = std::pair("[, scale][, zone]", Arity{1, 3});

    const auto add = [&](std::string_view suffix, std::string_view summary, std::string_view input,
                         std::string_view output, std::function<ExprPtr(Call&)> bind) {
        const bool takesDefault = suffix == "OrDefault";
        const std::string_view alias = type.name == "Date" && suffix.empty() ? " DATE*" : "";
        registry.add({registry.keep(fmt::format("to{}{}{}", type.name, suffix, alias)),
                      registry.keep(fmt::format("x{}{}", parameters, takesDefault ? "[, default]" : "")),
                      summary,
                      registry.keep(fmt::format("to{}{}('{}'{}) => {}", type.name, suffix, input,
                                                family.isDecimal() ? ", 2" : "", output)),
                      {arity.least, arity.most + (takesDefault ? 1 : 0)},
                      std::move(bind),
                      takesDefault ? Nulls::Handle : Nulls::Propagate});
    };
    add("", "Converts a value to this type, as CAST does.", type.sample, type.sample,
        [family](Call& call) { return bindTo(call, family); });
    add("OrNull", "Parses text as this type, or gives NULL.", "?", "\\N",
        [family](Call& call) { return bindParseOr(call, family, true); });
    add("OrZero", "Parses text as this type, or gives its zero.", "?", type.zero,
        [family](Call& call) { return bindParseOr(call, family, false); });
    add("OrDefault", "Converts a value to this type, or gives a default if it does not fit.", "?", type.zero,
        [family](Call& call) {
            const Target target = targetOf(call, family);
            return bindOrDefault(call, target.type, target.arguments, zeroOf(target.type));
        });
}

void defineTypes(FunctionRegistry& registry) {
    const auto types = std::to_array<TypeFunctions>({
        {"UInt8", TypeId::UInt8},
        {"UInt16", TypeId::UInt16},
        {"UInt32", TypeId::UInt32},
        {"UInt64", TypeId::UInt64},
        {"UInt128", TypeId::UInt128},
        {"Int8", TypeId::Int8},
        {"Int16", TypeId::Int16},
        {"Int32", TypeId::Int32},
        {"Int64", TypeId::Int64},
        {"Int128", TypeId::Int128},
        {"Float32", TypeId::Float32},
        {"Float64", TypeId::Float64},
        {"Decimal32", DataType::decimal(9, 0)},
        {"Decimal64", DataType::decimal(18, 0)},
        {"Decimal128", DataType::decimal(38, 0)},
        {"Date", TypeId::Date, "2024-02-29", "1970-01-01"},
        {"Date32", TypeId::Date32, "1950-02-28", "1900-01-01"},
        {"DateTime", TypeId::DateTime, "2024-02-29 10:30:00", "1970-01-01 00:00:00"},
        {"DateTime64", DataType::dateTime64(3), "2024-02-29 10:30:00.250", "1970-01-01 00:00:00.000"},
        {"UUID", TypeId::UUID, "00112233-4455-6677-8899-aabbccddeeff", "00000000-0000-0000-0000-000000000000"},
        {"IPv4", TypeId::IPv4, "192.0.2.1", "0.0.0.0"},
        {"IPv6", TypeId::IPv6, "2001:db8::1", "::"},
    });
    for (const TypeFunctions& type : types) defineTypeFunctions(registry, type);

    for (UInt8 number = 0; number <= std::to_underlying(IntervalUnit::Year); ++number) {
        const DataType type = DataType::interval(static_cast<IntervalUnit>(number));
        const std::string_view name = registry.keep("to" + type.name());
        registry.add({name,
                      "count",
                      "An interval of so many of this unit.",
                      registry.keep(fmt::format("{}(3) => 3", name)),
                      {1},
                      [type](Call& call) { return bindTo(call, type); }});
    }
}

ExprPtr bindFixedString(Call& call) {
    call.require(0, call.type(0).isText(), "a string");
    const DataType type = parseType(fmt::format("FixedString({})", call.constantInteger(1)));
    call.cast(0, type);
    return relabel(call[0], call[0]->type.plain());
}

ExprPtr bindUnixTimestamp(Call& call) {
    if (!call.type(0).isInteger()) {
        // ClickHouse counts a date from midnight in UTC, whatever the zone.
        const std::string zone = call.type(0).isAnyDate() ? "UTC" : zoneNameArgument(call, 1);
        if (!call.type(0).is(TypeId::DateTime)) call.cast(0, DataType::dateTime(zone));
    }
    return convertTo(call, call[0], TypeId::UInt32);
}

void define(FunctionRegistry& registry) {
    defineCasts(registry);
    defineTypes(registry);
    registry.add(
        {"toString", "x[, zone]", "The text of any value.", "toString([1, 2]) => [1,2]", {1, 2}, [](Call& call) {
             return zoneVaries(call, 1) ? bindPerZone(call) : bindTo(call, TypeId::String);
         }});
    registry.add({"toBool",
                  "x",
                  "False for zero and true for other numbers. Reads words such as 'yes' and 'off'.",
                  "toBool('yes') => true",
                  {1},
                  [](Call& call) { return bindTo(call, TypeId::Bool); }});
    registry.add({"toDateTime32",
                  "x[, zone]",
                  "Converts a value to DateTime.",
                  "toDateTime32(60, 'UTC') => 1970-01-01 00:01:00",
                  {1, 2},
                  [](Call& call) { return bindTo(call, TypeId::DateTime); }});
    registry.add({"toInterval",
                  "count, unit",
                  "An interval of the unit that is named.",
                  "toInterval(3, 'day') => 3",
                  {2},
                  [](Call& call) {
                      call.cast(0, DataType::interval(unitArgument(call, 1)));
                      return call[0];
                  }});
    registry.add({"toFixedString",
                  "text, length",
                  "Pads text with zero bytes to a FixedString.",
                  "toFixedString('ab', 3) => ab\\0",
                  {2},
                  bindFixedString});
    registry.add({"toLowCardinality",
                  "x",
                  "The same values, with the type LowCardinality.",
                  "toTypeName(toLowCardinality('a')) => LowCardinality(String)",
                  {1},
                  [](Call& call) { return relabel(call[0], call[0]->type.lowCardinality()); },
                  Nulls::Handle});
    registry.add({"toUnixTimestamp",
                  "time[, zone]",
                  "Seconds since 1970.",
                  "toUnixTimestamp('1970-01-02', 'UTC') => 86400",
                  {1, 2},
                  bindUnixTimestamp});
}

const FunctionFamily kFamily("Type conversion", define);

}  // namespace
}  // namespace millrace
