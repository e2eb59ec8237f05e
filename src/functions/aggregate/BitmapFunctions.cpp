// The scalar functions of bitmaps.

#include "base/Vectorize.h"
#include "functions/aggregate/Bitmap.h"
#include "functions/scalar/cast/NumberKernels.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

DataType bitmapOf(const DataType& member) { return DataType::aggregateState("groupBitmap", {member}); }

/// A bitmap argument, row by row. A constant is read once.
class BitmapArgument {
public:
    explicit BitmapArgument(const Column& column) {
        if (column.isConstant()) {
            value_.read(column.dictionary()->bytesAt(0));
        } else {
            offsets_ = column.offsets().data();
            chars_ = column.chars();
        }
    }

    [[gnu::always_inline]] BitmapValue& at(size_t row) {
        if (offsets_) value_.read({chars_ + offsets_[row], chars_ + offsets_[row + 1]});
        return value_;
    }

private:
    const UInt64* offsets_ = nullptr;
    const char* chars_ = nullptr;
    BitmapValue value_;
};

/// One row of a scalar function's arguments, of which the first one or two may be bitmaps.
class Arguments {
public:
    explicit Arguments(const KernelInput& input) : input_(input) {
        for (size_t index = 0; index < std::min(input.size(), bitmaps_.size()); ++index) {
            if (input[index].cell(0).column.layout() == Column::Layout::String) bitmaps_[index].emplace(input[index]);
        }
    }

    [[gnu::always_inline]] BitmapValue& value(size_t index) { return bitmaps_[index]->at(row); }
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
    /// For a function to use as it likes.
    PodVector<UInt64> scratch;

private:
    const KernelInput& input_;
    std::array<std::optional<BitmapArgument>, 2> bitmaps_;
};

using Compute = std::function<void(Arguments& arguments, ColumnBuilder& out)>;

ExprPtr eachRow(const Call& call, const DataType& result, const Compute& compute) {
    return call.returns(result, [=](const KernelInput& input) {
        ColumnBuilder out(result);
        for (Arguments arguments(input); arguments.row < input.rows; ++arguments.row) compute(arguments, out);
        return out.finish();
    });
}

/// For a function that is too cheap to be called through a pointer.
template <class Measure>
ExprPtr numberForEachRow(const Call& call, Measure measure) {
    using Number = std::invoke_result_t<Measure, Arguments&>;
    return call.returns(numberType<Number>(), [measure](const KernelInput& input) {
        PodVector<Number> numbers(input.rows);
        Arguments arguments(input);
        vectorized([&arguments, measure, rows = input.rows, out = numbers.data()] {
            for (size_t row = 0; row < rows; ++row) {
                arguments.row = row;
                out[row] = measure(arguments);
            }
        });
        return Column::fixed(std::move(numbers));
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

ExprPtr build(Call& call) {
    call.require(0, call.type(0).isArray() && fitsBitmap(call.type(0).element()), "an array of integers");
    const DataType member = call.type(0).element().bare();
    castToMembers(call, 0, member);
    return eachRow(call, bitmapOf(member), [](Arguments& arguments, ColumnBuilder& out) {
        PodVector<UInt64>& members = arguments.scratch;
        members.clear();
        members.append(arguments.numbers(0));
        makeMembers(members);
        appendBitmap(members, out);
    });
}

ExprPtr toArray(Call& call) {
    const DataType member = memberType(call, 0);
    return call.returns(DataType::array(member), [member](const KernelInput& input) {
        BitmapArgument bitmaps(input[0]);
        PodVector<UInt64> members;
        members.reserve(input[0].byteSize() / sizeof(UInt64));
        PodVector<UInt64> offsets(input.rows + 1, 0);
        for (size_t row = 0; row < input.rows; ++row) {
            bitmaps.at(row).appendMembers(members);
            offsets[row + 1] = members.size();
        }
        return Column::array(std::move(offsets),
                             castNumbers(Column::fixed(std::move(members)), Physical::UInt64, member.physical()));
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
        result.add(arguments.value(0).members());
        for (size_t index = 0; index < from.size(); ++index) {
            if (roaring64_bitmap_remove_checked(result.get(), from[index]))
                roaring64_bitmap_add(result.get(), to[index]);
        }
        appendBitmap(result, out);
    });
}

/// Some of a bitmap's sorted values, which two numbers choose.
auto subset(std::span<const UInt64> (*choose)(std::span<const UInt64> values, UInt64 first, UInt64 second)) {
    return [choose](Call& call) {
        for (const size_t index : {1, 2}) call.replace(index, bitsOf(call, index));
        return eachRow(call, bitmapOf(memberType(call, 0)), [choose](Arguments& arguments, ColumnBuilder& out) {
            appendBitmap(choose(arguments.value(0).members(), arguments.number(1), arguments.number(2)), out);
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
    return numberForEachRow(call, [] [[gnu::always_inline]] (Arguments & arguments) -> UInt8 {
        return arguments.value(0).contains(arguments.number(1));
    });
}

ExprPtr cardinality(Call& call) {
    memberType(call, 0);
    return numberForEachRow(call, [](Arguments& arguments) { return arguments.value(0).size(); });
}

auto extreme(bool greatest) {
    return [greatest](Call& call) {
        const UInt64 leastOfEmpty = memberType(call, 0).width() < sizeof(UInt64) ? ~UInt32{0} : ~UInt64{0};
        return numberForEachRow(call, [=](Arguments& arguments) -> UInt64 {
            const BitmapValue& set = arguments.value(0);
            if (set.size() == 0) return greatest ? 0 : leastOfEmpty;
            return greatest ? set.greatest() : set.least();
        });
    };
}

DataType sharedMemberType(const Call& call) {
    const DataType member = memberType(call, 0);
    call.require(1, memberType(call, 1) == member, fmt::format("a bitmap of {}", member));
    return member;
}

/// Which members an operation on two sets keeps.
struct Kept {
    bool firstAlone;
    bool secondAlone;
    bool both;
};

[[gnu::always_inline]] inline UInt64 countKept(const BitmapValue& first, const BitmapValue& second, Kept kept) {
    const UInt64 shared = first.countShared(second);
    return (kept.firstAlone ? first.size() - shared : 0) + (kept.secondAlone ? second.size() - shared : 0) +
           (kept.both ? shared : 0);
}

auto counting(Kept kept) {
    return [kept](Call& call) {
        sharedMemberType(call);
        return numberForEachRow(call, [kept] [[gnu::always_inline]] (Arguments & arguments) {
            return countKept(arguments.value(0), arguments.value(1), kept);
        });
    };
}

/// Whether the count of an operation is, or is not, zero.
auto testing(Kept kept, std::string_view comparison) {
    return [=](Call& call) {
        const ExprPtr count = counting(kept)(call);
        return call.apply(comparison, {count, makeConstant(TypeId::UInt64, Value(0))});
    };
}

void mergeListed(std::span<const UInt64> first, std::span<const UInt64> second, Kept kept, PodVector<UInt64>& members) {
    members.resize(first.size() + second.size() + 1);
    const std::array<UInt8, 4> isKept{0, kept.firstAlone, kept.secondAlone, kept.both};
    UInt64* out = members.data();
    size_t i = 0;
    size_t j = 0;
    while (i < first.size() && j < second.size()) {
        const bool fromFirst = first[i] <= second[j];
        const bool fromSecond = second[j] <= first[i];
        *out = std::min(first[i], second[j]);
        out += isKept[int{fromFirst} + (2 * int{fromSecond})];
        i += fromFirst ? 1 : 0;
        j += fromSecond ? 1 : 0;
    }
    members.resize(out - members.data());
    if (kept.firstAlone) members.append(first.subspan(i));
    if (kept.secondAlone) members.append(second.subspan(j));
}

auto combination(Bitmap::Operation combine, Kept kept) {
    return [=](Call& call) {
        return eachRow(call, bitmapOf(sharedMemberType(call)), [=](Arguments& arguments, ColumnBuilder& out) {
            BitmapValue& first = arguments.value(0);
            BitmapValue& second = arguments.value(1);
            if (first.isListed() && second.isListed()) {
                mergeListed(first.members(), second.members(), kept, arguments.scratch);
                return appendBitmap(arguments.scratch, out);
            }
            Bitmap result;
            result.add(first.bitmap());
            combine(result.get(), second.bitmap().get());
            appendBitmap(result, out);
        });
    };
}

void define(FunctionRegistry& registry) {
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
                  cardinality});
    registry.add({"bitmapMin",
                  "bitmap",
                  "The least integer of a bitmap.",
                  "bitmapMin(bitmapBuild([1, 5])) => 1",
                  {1},
                  extreme(false)});
    registry.add({"bitmapMax",
                  "bitmap",
                  "The greatest integer of a bitmap.",
                  "bitmapMax(bitmapBuild([1, 5])) => 5",
                  {1},
                  extreme(true)});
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
                  testing({.both = true}, "notEquals")});
    registry.add({"bitmapHasAll",
                  "bitmap, other",
                  "Whether a bitmap has all the integers of another.",
                  "bitmapHasAll(bitmapBuild([1, 2]), bitmapBuild([2, 3])) => 0",
                  {2},
                  testing({.secondAlone = true}, "equals")});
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
        Bitmap::Operation combine;
        Kept kept;
        std::string_view example;
    };
    for (const Operation& operation : {
             Operation{"And", "both bitmaps", roaring64_bitmap_and_inplace, {.both = true}, "[2]"},
             Operation{"Or",
                       "either bitmap",
                       roaring64_bitmap_or_inplace,
                       {.firstAlone = true, .secondAlone = true, .both = true},
                       "[1,2,3]"},
             Operation{"Xor",
                       "just one of the bitmaps",
                       roaring64_bitmap_xor_inplace,
                       {.firstAlone = true, .secondAlone = true},
                       "[1,3]"},
             Operation{
                 "Andnot", "the first bitmap alone", roaring64_bitmap_andnot_inplace, {.firstAlone = true}, "[1]"},
         }) {
        constexpr std::string_view kOperands = "(bitmapBuild([1, 2]), bitmapBuild([2, 3]))";
        registry.add({registry.keep(fmt::format("bitmap{}", operation.name)),
                      "bitmap, other",
                      registry.keep(fmt::format("The integers in {}.", operation.members)),
                      registry.keep(
                          fmt::format("bitmapToArray(bitmap{}{}) => {}", operation.name, kOperands, operation.example)),
                      {2},
                      combination(operation.combine, operation.kept)});
        registry.add({registry.keep(fmt::format("bitmap{}Cardinality", operation.name)),
                      "bitmap, other",
                      registry.keep(fmt::format("How many integers are in {}.", operation.members)),
                      registry.keep(fmt::format("bitmap{}Cardinality{} => {}", operation.name, kOperands,
                                                operation.example.size() / 2)),
                      {2},
                      counting(operation.kept)});
    }
}

const FunctionFamily kFamily("Bitmaps", define);

}  // namespace
}  // namespace millrace
