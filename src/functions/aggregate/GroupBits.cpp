// The aggregates of the bits of integers, and those that make and combine bitmaps.

#include "base/Vectorize.h"
#include "columns/StateAccumulator.h"
#include "functions/aggregate/Bitmap.h"

namespace millrace {
namespace {

template <class Operation, UInt64 Neutral>
struct Bitwise {
    struct State {
        UInt64 bits = Neutral;
    };
    static void add(State& state, UInt64 bits) { state.bits = Operation()(state.bits, bits); }
    static void addAll(State& state, const Columns& arguments, size_t firstRow, size_t rows) {
        state.bits = vectorized([bits = state.bits, words = arguments[0]->values<UInt64>().subspan(firstRow, rows)] {
            return std::accumulate(words.begin(), words.end(), bits, Operation());
        });
    }
    static void merge(State& state, const State& later) { add(state, later.bits); }
    static void result(State& state, ColumnBuilder& out) { out.appendValue(state.bits); }

    static BoundAggregate bind(AggregateBinding& call) {
        return call.returns(aggregateOf<Bitwise>(call.type(0)), {bitsOf(call, 0)});
    }
};

/// Members wait in a list, since a bitmap takes them much faster in order, and a small set needs none.
struct UnionOfIntegers {
    struct State {
        PodVector<UInt64> waiting;
        std::optional<Bitmap> bitmap;
        /// An intersection must tell an empty set from no set.
        bool hasRows = false;
    };

    static void add(State& state, UInt64 member) {
        if (state.waiting.size() == state.waiting.capacity()) [[unlikely]] {
            makeRoom(state);
        }
        state.waiting.push_back(member);
    }

    static void merge(State& state, const State& later) {
        state.hasRows |= later.hasRows;
        for (const UInt64 member : later.waiting) add(state, member);
        if (later.bitmap) bitmapOf(state).add(*later.bitmap);
    }

    static void result(State& state, ColumnBuilder& out) {
        makeMembers(state.waiting);
        if (state.bitmap) flush(state);
        out.push<UInt64>(state.bitmap ? state.bitmap->size() : state.waiting.size());
    }

    static void save(const State& state, ByteWriter& out) {
        if (!state.hasRows) return out.write(BitmapForm::NoRows);
        PodVector<UInt64> members{std::span<const UInt64>(state.waiting)};
        makeMembers(members);
        if (!state.bitmap) return writeMembers(members, out);
        Bitmap all;
        all.add(*state.bitmap);
        all.add(members);
        all.write(out);
    }
    static void load(State& state, ByteReader& in) {
        state.hasRows = !in.rest().starts_with(static_cast<char>(BitmapForm::NoRows));
        if (!readListed(in, state.waiting)) state.bitmap = Bitmap::read(in);
    }

    static Bitmap& bitmapOf(State& state) { return state.bitmap ? *state.bitmap : state.bitmap.emplace(); }

private:
    static void flush(State& state) {
        bitmapOf(state).add(state.waiting);
        state.waiting.clear();
    }

    [[gnu::noinline]] static void makeRoom(State& state) {
        constexpr size_t kMostWaiting = 1024;
        state.hasRows = true;
        if (state.waiting.size() < kMostListedMembers) return;
        makeMembers(state.waiting);
        if (state.waiting.size() >= kMostWaiting / 2) return flush(state);
        state.waiting.reserve(2 * state.waiting.size());
    }
};

struct UnionOfBitmaps : UnionOfIntegers {
    static void add(State& state, std::string_view bytes) {
        BitmapValue value;
        value.read(bytes);
        state.hasRows = true;
        if (!value.isListed()) return bitmapOf(state).add(value.bitmap());
        for (const UInt64 member : value.members()) UnionOfIntegers::add(state, member);
    }
};

/// The intersection or the symmetric difference of the rows' bitmaps. A group has none until its first row.
struct CombinedBitmaps {
    struct State {
        std::optional<Bitmap> bitmap;
        /// A copy of an intersection's members once they are few. A row that has them all changes nothing.
        std::optional<PodVector<UInt64>> few;
    };

    bool intersects;

    void add(State& state, std::string_view bytes) const {
        if (state.few && state.few->empty()) return;
        BitmapValue value;
        value.read(bytes);
        if (state.few && std::ranges::all_of(*state.few, [&](UInt64 member) { return value.contains(member); })) return;
        combine(state, value.bitmap());
    }
    void merge(State& state, const State& later) const {
        if (later.bitmap) combine(state, *later.bitmap);
    }
    static void result(State& state, ColumnBuilder& out) { out.push<UInt64>(state.bitmap ? state.bitmap->size() : 0); }
    static void save(const State& state, ByteWriter& out) {
        state.bitmap ? state.bitmap->write(out) : out.write(BitmapForm::NoRows);
    }
    static void load(State& state, ByteReader& in) { state = {.bitmap = Bitmap::read(in)}; }

    void combine(State& state, const Bitmap& later) const {
        // Either kind begins as the symmetric difference with an empty set.
        const bool keepsShared = intersects && state.bitmap;
        const Bitmap& bitmap = state.bitmap ? *state.bitmap : state.bitmap.emplace();
        (keepsShared ? roaring64_bitmap_and_inplace : roaring64_bitmap_xor_inplace)(bitmap.get(), later.get());
        if (!intersects || bitmap.size() > kMostListedMembers) return;
        roaring64_bitmap_to_uint64_array(bitmap.get(), state.few.emplace(bitmap.size()).data());
    }
};

auto combining(auto logic) {
    return [logic](AggregateBinding& call) {
        memberType(call, 0);
        return call.returns(aggregateOf(TypeId::UInt64, logic));
    };
}

void define(AggregateRegistry& registry) {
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
                      return call.returns(aggregateOf<UnionOfIntegers>(TypeId::UInt64), {bitsOf(call, 0)});
                  }});
    registry.add({"groupBitmapAnd",
                  "bitmap",
                  "The size of the intersection of bitmaps. Its state is that bitmap.",
                  "groupBitmapAnd(bitmapBuild([number, 9])) => 1",
                  {1},
                  combining(CombinedBitmaps{.intersects = true})});
    registry.add({"groupBitmapOr",
                  "bitmap",
                  "The size of the union of bitmaps. Its state is that bitmap.",
                  "groupBitmapOr(bitmapBuild([number, 9])) => 6",
                  {1},
                  combining(UnionOfBitmaps())});
    registry.add({"groupBitmapXor",
                  "bitmap",
                  "How many integers are in an odd number of the bitmaps. Its state is their bitmap.",
                  "groupBitmapXor(bitmapBuild([number % 2])) => 1",
                  {1},
                  combining(CombinedBitmaps{.intersects = false})});
}

const AggregateFamily kFamily("Bits and bitmaps", define);

}  // namespace
}  // namespace millrace
