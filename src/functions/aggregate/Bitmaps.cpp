// Bitwise aggregates, and sets of integers as Roaring bitmaps. A bitmap in SQL is a state of groupBitmap.

#include <roaring/roaring64.h>

#include "columns/StateAccumulator.h"
#include "functions/aggregate/DerivedArguments.h"

namespace millrace {
namespace {

/// A set of integers. A signed one is kept as the unsigned integer of the same width and bits.
class Bitmap {
public:
    Bitmap() : bits_(roaring64_bitmap_create()) {}

    static Bitmap read(ByteReader& in) {
        const std::string_view bytes = in.readString();
        Bitmap bitmap;
        bitmap.bits_.reset(roaring64_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()));
        const char* reason = "it is cut short";
        if (!bitmap.bits_ || !roaring64_bitmap_internal_validate(bitmap.get(), &reason)) {
            fail(ErrorCode::INCORRECT_DATA, "A bitmap is damaged: {}", reason);
        }
        return bitmap;
    }

    void write(ByteWriter& out) const {
        PodVector<char> bytes(roaring64_bitmap_portable_size_in_bytes(get()));
        out.writeString({bytes.data(), roaring64_bitmap_portable_serialize(get(), bytes.data())});
    }

    /// From a value of an AggregateFunction column. The state of no rows is an empty set.
    static Bitmap ofValue(std::string_view value) {
        if (value.empty()) return {};
        ByteReader in(value);
        if (in.read<UInt8>() != kStateVersion)
            fail(ErrorCode::UNKNOWN_FORMAT_VERSION, "A bitmap is of an unknown version");
        return in.read<UInt8>() != 0 ? read(in) : Bitmap();
    }

    void appendTo(ColumnBuilder& column) const {
        ByteWriter out(column.bytes());
        out.write(kStateVersion);
        out.write<UInt8>(1);
        write(out);
        column.endString();
    }

    roaring64_bitmap_t* get() const { return bits_.get(); }
    UInt64 size() const { return roaring64_bitmap_get_cardinality(get()); }
    PodVector<UInt64> values() const {
        PodVector<UInt64> values(size());
        roaring64_bitmap_to_uint64_array(get(), values.data());
        return values;
    }
    void add(std::span<const UInt64> values) { roaring64_bitmap_add_many(get(), values.size(), values.data()); }

private:
    struct Free {
        void operator()(roaring64_bitmap_t* bits) const { roaring64_bitmap_free(bits); }
    };
    std::unique_ptr<roaring64_bitmap_t, Free> bits_;
};

using Combine = void (*)(roaring64_bitmap_t*, const roaring64_bitmap_t*);

/// Combines the bitmaps of the rows. A group has none until its first row, which an intersection must know.
struct CombinedBitmaps {
    using State = std::optional<Bitmap>;

    Combine combine = roaring64_bitmap_or_inplace;

    void add(State& state, std::string_view bitmap) const { merge(state, Bitmap::ofValue(bitmap)); }
    void merge(State& state, const State& later) const {
        if (!later) return;
        const Combine apply = state ? combine : roaring64_bitmap_or_inplace;
        apply((state ? *state : state.emplace()).get(), later->get());
    }
    static void result(State& state, ColumnBuilder& out) { out.push<UInt64>(state ? state->size() : 0); }
    static void save(const State& state, ByteWriter& out) {
        out.write<UInt8>(state ? 1 : 0);
        if (state) state->write(out);
    }
    static void load(State& state, ByteReader& in) {
        if (in.read<UInt8>() != 0) state = Bitmap::read(in);
    }
};

struct CollectedIntegers : CombinedBitmaps {
    static void add(State& state, UInt64 value) {
        roaring64_bitmap_add((state ? *state : state.emplace()).get(), value);
    }
};

bool fitsBitmap(const DataType& type) { return type.isInteger() && type.width() <= sizeof(UInt64); }

/// An integer's bits, as a UInt64.
ExprPtr bitsOf(const Call& call, size_t index) {
    const DataType type = call.type(index);
    call.require(index, fitsBitmap(type), "an integer of at most 64 bits");
    return storedNumber(
        relabel(call[index], DataType::integer(false, type.width()).nullable(call[index]->type.isNullable())),
        TypeId::UInt64, call.context());
}

/// The type of the integers in a bitmap argument.
DataType memberType(const Call& call, size_t index) {
    const auto isBitmap = [](const DataType& type) {
        return type.is(TypeId::AggregateFunction) && type.aggregateName().starts_with("groupBitmap") &&
               !type.children().empty();
    };
    DataType type = call.type(index);
    call.require(index, isBitmap(type), "a bitmap");
    while (isBitmap(type)) type = DataType(type.children()[0]);
    call.require(index, fitsBitmap(type) && !type.isNullable(), "a bitmap of integers that are not Nullable");
    return type;
}

DataType bitmapOf(const DataType& member) { return DataType::aggregateState("groupBitmap", {member}); }

auto combining(Combine combine) {
    return [combine](AggregateBinding& call) {
        memberType(call, 0);
        return call.returns(aggregateOf(TypeId::UInt64, CombinedBitmaps{combine}));
    };
}

template <class Operation, UInt64 Neutral>
struct Bitwise {
    struct State {
        UInt64 bits = Neutral;
    };
    static void add(State& state, UInt64 bits) { state.bits = Operation()(state.bits, bits); }
    static void merge(State& state, const State& later) { add(state, later.bits); }
    static void result(State& state, ColumnBuilder& out) { out.appendValue(state.bits); }

    static BoundAggregate bind(AggregateBinding& call) {
        return call.returns(aggregateOf<Bitwise>(call.type(0)), {bitsOf(call, 0)});
    }
};

void defineAggregates(AggregateRegistry& registry) {
    registry.add({"groupBitAnd BIT_AND*",
                  "x",
                  "The bitwise AND of the integers.",
                  "groupBitAnd(number + 8) => 8",
                  {1},
                  Bitwise<std::bit_and<>, ~UInt64{0}>::bind});
    registry.add({"groupBitOr BIT_OR*",
                  "x",
                  "The bitwise OR of the integers.",
                  "groupBitOr(number) => 7",
                  {1},
                  Bitwise<std::bit_or<>, 0>::bind});
    registry.add({"groupBitXor BIT_XOR*",
                  "x",
                  "The bitwise XOR of the integers.",
                  "groupBitXor(number) => 4",
                  {1},
                  Bitwise<std::bit_xor<>, 0>::bind});
    registry.add({"groupBitmap",
                  "x",
                  "The number of distinct integers. Its state is their bitmap.",
                  "bitmapToArray(groupBitmapState(number % 3)) => [0,1,2]",
                  {1},
                  [](AggregateBinding& call) {
                      return call.returns(aggregateOf<CollectedIntegers>(TypeId::UInt64), {bitsOf(call, 0)});
                  }});
    registry.add({"groupBitmapAnd",
                  "bitmap",
                  "The size of the intersection of bitmaps. Its state is that bitmap.",
                  "groupBitmapAnd(bitmapBuild([number, 9])) => 1",
                  {1},
                  combining(roaring64_bitmap_and_inplace)});
    registry.add({"groupBitmapOr",
                  "bitmap",
                  "The size of the union of bitmaps. Its state is that bitmap.",
                  "groupBitmapOr(bitmapBuild([number, 9])) => 6",
                  {1},
                  combining(roaring64_bitmap_or_inplace)});
    registry.add({"groupBitmapXor",
                  "bitmap",
                  "How many integers are in an odd number of the bitmaps. Its state is their bitmap.",
                  "groupBitmapXor(bitmapBuild([number % 2])) => 1",
                  {1},
                  combining(roaring64_bitmap_xor_inplace)});
}

/// One row of a scalar function's arguments. A constant bitmap is read once for all rows.
class Arguments {
public:
    explicit Arguments(const KernelInput& input) : input_(input), bitmaps_(input.size()) {}

    const Bitmap& bitmap(size_t index) {
        const Column::Cell cell = input_[index].cell(row);
        if (!bitmaps_[index] || !input_[index].isConstant())
            bitmaps_[index] = Bitmap::ofValue(cell.column.bytesAt(cell.row));
        return *bitmaps_[index];
    }
    UInt64 number(size_t index) const {
        const Column::Cell cell = input_[index].cell(row);
        return cell.column.values<UInt64>()[cell.row];
    }
    std::span<const UInt64> numbers(size_t index) const {
        const Column::Cell cell = input_[index].cell(row);
        const UInt64* offsets = cell.column.offsets().data() + cell.row;
        return cell.column.elements()->values<UInt64>().subspan(offsets[0], offsets[1] - offsets[0]);
    }

    size_t row = 0;

private:
    const KernelInput& input_;
    std::vector<std::optional<Bitmap>> bitmaps_;
};

using Compute = std::function<void(Arguments& arguments, ColumnBuilder& out)>;

ExprPtr eachRow(const Call& call, const DataType& result, const Compute& compute) {
    return call.returns(result, [=](const KernelInput& input) {
        ColumnBuilder out(result);
        for (Arguments arguments(input); arguments.row < input.rows; ++arguments.row) compute(arguments, out);
        return out.finish();
    });
}

/// Converts an array of integers to the bits that they have as `member`s.
void castToMembers(Call& call, size_t index, const DataType& member) {
    const DataType type = call.type(index);
    call.require(index, type.isArray() && (fitsBitmap(type.element()) || type.element().isNothing()),
                 "an array of integers");
    call.cast(index, DataType::array(DataType::integer(false, member.width())));
    call.cast(index, DataType::array(TypeId::UInt64));
}

void appendBitmap(std::span<const UInt64> values, ColumnBuilder& out) {
    Bitmap bitmap;
    bitmap.add(values);
    bitmap.appendTo(out);
}

ExprPtr build(Call& call) {
    call.require(0, call.type(0).isArray() && fitsBitmap(call.type(0).element()), "an array of integers");
    const DataType member = call.type(0).element().bare();
    castToMembers(call, 0, member);
    return eachRow(call, bitmapOf(member),
                   [](Arguments& arguments, ColumnBuilder& out) { appendBitmap(arguments.numbers(0), out); });
}

ExprPtr toArray(Call& call) {
    return eachRow(call, DataType::array(memberType(call, 0)), [](Arguments& arguments, ColumnBuilder& out) {
        for (const UInt64 value : arguments.bitmap(0).values()) out.child().appendValue(value);
        out.endArray();
    });
}

ExprPtr transform(Call& call) {
    const DataType member = memberType(call, 0);
    castToMembers(call, 1, member);
    castToMembers(call, 2, member);
    return eachRow(call, bitmapOf(member), [](Arguments& arguments, ColumnBuilder& out) {
        const auto from = arguments.numbers(1);
        const auto to = arguments.numbers(2);
        if (from.size() != to.size())
            fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "The two arrays of bitmapTransform differ in size");
        Bitmap result;
        roaring64_bitmap_or_inplace(result.get(), arguments.bitmap(0).get());
        for (size_t index = 0; index < from.size(); ++index) {
            if (roaring64_bitmap_remove_checked(result.get(), from[index]))
                roaring64_bitmap_add(result.get(), to[index]);
        }
        result.appendTo(out);
    });
}

/// Some of a bitmap's sorted values, which two numbers choose.
auto subset(std::span<const UInt64> (*choose)(std::span<const UInt64> values, UInt64 first, UInt64 second)) {
    return [choose](Call& call) {
        for (const size_t index : {1, 2}) call.replace(index, bitsOf(call, index));
        return eachRow(call, bitmapOf(memberType(call, 0)), [choose](Arguments& arguments, ColumnBuilder& out) {
            appendBitmap(choose(arguments.bitmap(0).values(), arguments.number(1), arguments.number(2)), out);
        });
    };
}

std::span<const UInt64> atOffset(std::span<const UInt64> values, UInt64 offset, UInt64 count) {
    values = values.subspan(std::min<UInt64>(offset, values.size()));
    return values.first(std::min<UInt64>(count, values.size()));
}
std::span<const UInt64> fromValue(std::span<const UInt64> values, UInt64 least, UInt64 count) {
    return atOffset(values, std::ranges::lower_bound(values, least) - values.begin(), count);
}
std::span<const UInt64> inRange(std::span<const UInt64> values, UInt64 least, UInt64 end) {
    return fromValue({values.begin(), std::ranges::lower_bound(values, end)}, least, values.size());
}

ExprPtr contains(Call& call) {
    memberType(call, 0);
    call.replace(1, bitsOf(call, 1));
    return eachRow(call, TypeId::UInt8, [](Arguments& arguments, ColumnBuilder& out) {
        out.push<UInt8>(roaring64_bitmap_contains(arguments.bitmap(0).get(), arguments.number(1)) ? 1 : 0);
    });
}

ExprPtr minimum(Call& call) {
    const UInt64 ofEmpty = memberType(call, 0).width() < sizeof(UInt64) ? ~UInt32{0} : ~UInt64{0};
    return eachRow(call, TypeId::UInt64, [ofEmpty](Arguments& arguments, ColumnBuilder& out) {
        out.push(std::min<UInt64>(roaring64_bitmap_minimum(arguments.bitmap(0).get()), ofEmpty));
    });
}

auto ofOne(UInt64 (*measure)(const roaring64_bitmap_t*)) {
    return [measure](Call& call) {
        memberType(call, 0);
        return eachRow(call, TypeId::UInt64, [measure](Arguments& arguments, ColumnBuilder& out) {
            out.push(measure(arguments.bitmap(0).get()));
        });
    };
}

DataType sharedMemberType(const Call& call) {
    const DataType member = memberType(call, 0);
    call.require(1, memberType(call, 1) == member, fmt::format("a bitmap of {}", member));
    return member;
}

template <class Result>
auto ofTwo(Result (*measure)(const roaring64_bitmap_t*, const roaring64_bitmap_t*)) {
    return [measure](Call& call) {
        sharedMemberType(call);
        return eachRow(call, DataType::integer(false, sizeof(Result)),
                       [measure](Arguments& arguments, ColumnBuilder& out) {
                           out.push(measure(arguments.bitmap(0).get(), arguments.bitmap(1).get()));
                       });
    };
}

auto combination(Combine combine) {
    return [combine](Call& call) {
        return eachRow(call, bitmapOf(sharedMemberType(call)), [combine](Arguments& arguments, ColumnBuilder& out) {
            const Bitmap result;
            roaring64_bitmap_or_inplace(result.get(), arguments.bitmap(0).get());
            combine(result.get(), arguments.bitmap(1).get());
            result.appendTo(out);
        });
    };
}

bool hasAll(const roaring64_bitmap_t* whole, const roaring64_bitmap_t* part) {
    return roaring64_bitmap_is_subset(part, whole);
}

void defineFunctions(FunctionRegistry& registry) {
    registry.add({"bitmapBuild",
                  "array",
                  "The bitmap of an array's integers.",
                  "bitmapCardinality(bitmapBuild([1, 5, 1])) => 2",
                  {1},
                  build});
    registry.add({"bitmapToArray",
                  "bitmap",
                  "A bitmap's integers.",
                  "bitmapToArray(bitmapBuild([5, 1])) => [1,5]",
                  {1},
                  toArray});
    registry.add({"bitmapCardinality",
                  "bitmap",
                  "How many integers a bitmap has.",
                  "bitmapCardinality(bitmapBuild([1, 5])) => 2",
                  {1},
                  ofOne(roaring64_bitmap_get_cardinality)});
    registry.add(
        {"bitmapMin", "bitmap", "The least integer of a bitmap.", "bitmapMin(bitmapBuild([1, 5])) => 1", {1}, minimum});
    registry.add({"bitmapMax",
                  "bitmap",
                  "The greatest integer of a bitmap.",
                  "bitmapMax(bitmapBuild([1, 5])) => 5",
                  {1},
                  ofOne(roaring64_bitmap_maximum)});
    registry.add({"bitmapContains",
                  "bitmap, x",
                  "Whether a bitmap has an integer.",
                  "bitmapContains(bitmapBuild([1, 5]), 5) => 1",
                  {2},
                  contains});
    registry.add({"bitmapHasAny",
                  "bitmap, other",
                  "Whether two bitmaps share an integer.",
                  "bitmapHasAny(bitmapBuild([1, 2]), bitmapBuild([2, 3])) => 1",
                  {2},
                  ofTwo(roaring64_bitmap_intersect)});
    registry.add({"bitmapHasAll",
                  "bitmap, other",
                  "Whether a bitmap has all the integers of another.",
                  "bitmapHasAll(bitmapBuild([1, 2]), bitmapBuild([2, 3])) => 0",
                  {2},
                  ofTwo(hasAll)});
    registry.add({"bitmapSubsetInRange",
                  "bitmap, least, end",
                  "The integers from `least`, and below `end`.",
                  "bitmapToArray(bitmapSubsetInRange(bitmapBuild([1, 5, 9]), 2, 9)) => [5]",
                  {3},
                  subset(inRange)});
    registry.add({"bitmapSubsetLimit",
                  "bitmap, least, count",
                  "The first integers from `least`.",
                  "bitmapToArray(bitmapSubsetLimit(bitmapBuild([1, 5, 9]), 2, 1)) => [5]",
                  {3},
                  subset(fromValue)});
    registry.add({"subBitmap",
                  "bitmap, offset, count",
                  "The integers that follow the first `offset`.",
                  "bitmapToArray(subBitmap(bitmapBuild([1, 5, 9]), 1, 2)) => [5,9]",
                  {3},
                  subset(atOffset)});
    registry.add({"bitmapTransform",
                  "bitmap, from, to",
                  "Replaces each integer of one array with that of another.",
                  "bitmapToArray(bitmapTransform(bitmapBuild([1, 5]), [1], [7])) => [5,7]",
                  {3},
                  transform});

    struct Operation {
        std::string_view name;
        std::string_view members;
        Combine combine;
        UInt64 (*count)(const roaring64_bitmap_t*, const roaring64_bitmap_t*);
        std::string_view example;
    };
    for (const Operation& operation : {
             Operation{"And", "both bitmaps", roaring64_bitmap_and_inplace, roaring64_bitmap_and_cardinality, "[2]"},
             Operation{"Or", "either bitmap", roaring64_bitmap_or_inplace, roaring64_bitmap_or_cardinality, "[1,2,3]"},
             Operation{"Xor", "just one of the bitmaps", roaring64_bitmap_xor_inplace, roaring64_bitmap_xor_cardinality,
                       "[1,3]"},
             Operation{"Andnot", "the first bitmap alone", roaring64_bitmap_andnot_inplace,
                       roaring64_bitmap_andnot_cardinality, "[1]"},
         }) {
        constexpr std::string_view kOperands = "(bitmapBuild([1, 2]), bitmapBuild([2, 3]))";
        registry.add({registry.keep(fmt::format("bitmap{}", operation.name)),
                      "bitmap, other",
                      registry.keep(fmt::format("The integers in {}.", operation.members)),
                      registry.keep(
                          fmt::format("bitmapToArray(bitmap{}{}) => {}", operation.name, kOperands, operation.example)),
                      {2},
                      combination(operation.combine)});
        registry.add({registry.keep(fmt::format("bitmap{}Cardinality", operation.name)),
                      "bitmap, other",
                      registry.keep(fmt::format("How many integers are in {}.", operation.members)),
                      registry.keep(fmt::format("bitmap{}Cardinality{} => {}", operation.name, kOperands,
                                                operation.example.size() / 2)),
                      {2},
                      ofTwo(operation.count)});
    }
}

const AggregateFamily kAggregates("Bits and bitmaps", defineAggregates);
const FunctionFamily kFunctions("Bitmaps", defineFunctions);

}  // namespace
}  // namespace millrace
