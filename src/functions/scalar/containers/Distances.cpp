// Norms and distances of vectors, which are arrays or tuples of numbers.

#include "functions/scalar/containers/Arrays.h"

namespace millrace {
namespace {

// A measure has some totals, which start at 0, and `add`s the two numbers in each place to them. For a norm the second
// is 0. They may be lanes of numbers, and so go by reference.

struct Summed {
    static constexpr size_t kTotals = 1;
    static void join(auto& total, const auto& more) { total += more; }
};
struct Gaps : Summed {
    static void add(auto& totals, const auto& x, const auto& y) { totals[0] += __builtin_elementwise_abs(x - y); }
};
struct SquaredGaps : Summed {
    static void add(auto& totals, const auto& x, const auto& y) { totals[0] += (x - y) * (x - y); }
};
struct Products : Summed {
    static void add(auto& totals, const auto& x, const auto& y) { totals[0] += x * y; }
};
struct GreatestGap {
    static constexpr size_t kTotals = 1;
    static void join(auto& total, const auto& more) { total = more > total ? more : total; }
    static void add(auto& totals, const auto& x, const auto& y) { join(totals[0], __builtin_elementwise_abs(x - y)); }
};
struct Cosine : Summed {
    static constexpr size_t kTotals = 3;
    static void add(auto& totals, const auto& x, const auto& y) {
        totals[0] += x * y;
        totals[1] += x * x;
        totals[2] += y * y;
    }
    static Float64 result(const auto& totals) { return 1 - (totals[0] / std::sqrt(totals[1] * totals[2])); }
};

constexpr size_t kLanes = 4;
/// Past this length, a row is added up in lanes.
constexpr size_t kLongRow = 4 * kLanes;

/// Adds all but the last few places of a long row, and returns how many. For a norm, `y` is null.
template <class Measure, class Stored, class T>
[[gnu::noinline]] size_t addInLanes(std::array<T, Measure::kTotals>& totals, const Stored* x, const Stored* y,
                                    size_t size) {
    using Lanes = T __attribute__((ext_vector_type(kLanes)));
    using StoredLanes = Stored __attribute__((ext_vector_type(kLanes)));
    const size_t whole = size - (size % (2 * kLanes));
    vectorized([&totals, x, y, whole] {
        std::array<std::array<Lanes, Measure::kTotals>, 2> halves{};
#pragma clang loop unroll(disable)
        for (size_t at = 0; at < whole;) {
            for (auto& half : halves) {
                StoredLanes first;
                StoredLanes second = 0;
                std::memcpy(&first, x + at, sizeof(first));
                if (y != nullptr) std::memcpy(&second, y + at, sizeof(second));
                Measure::add(half, __builtin_convertvector(first, Lanes), __builtin_convertvector(second, Lanes));
                at += kLanes;
            }
        }
        for (size_t i = 0; i < totals.size(); ++i) {
            for (size_t lane = 0; lane < 2 * kLanes; ++lane) {
                Measure::join(totals[i], T{halves[lane / kLanes][i][lane % kLanes]});
            }
        }
    });
    return whole;
}

/// The rows of an argument that is a flat or constant column of arrays.
template <class Stored>
struct Operand {
    explicit Operand(const Column& column)
        : values(ArrayView(column).elements()->values<Stored>().data()),
          offsets((column.isConstant() ? *column.dictionary() : column).offsets().data()),
          rowMask(column.isConstant() ? 0 : ~size_t{0}) {}

    const Stored* values;
    const UInt64* offsets;
    size_t rowMask;
};

/// Fails unless one or two arguments have the same length in each row. Returns it if all rows do.
std::optional<size_t> commonLength(const KernelInput& input) {
    const size_t length = ArrayView(input[0])[0].size();
    const auto hasLength = [&](const ColumnPtr& column) {
        const ArrayView view(*column);
        return view.elements()->size() == length * (view.isConstant() ? 1 : input.rows) && view.longest() == length;
    };
    if (std::ranges::all_of(input.columns, hasLength)) return length;
    requireSameLengths(*input.flat(0), *input.flat(input.size() - 1), "a function of vectors");
    return std::nullopt;
}

/// Some neighbouring rows, listed by their length, so that the end of a loop over each one's elements can be predicted.
class RowsByLength {
public:
    static constexpr size_t kMostRows = 512;
    /// Stands for all lengths past kLongRow.
    static constexpr size_t kLonger = kLongRow + 1;

    [[gnu::noinline]] RowsByLength(const UInt64* offsets, size_t begin, size_t end) {
        for (size_t length = 0; length <= kLonger; ++length) ends_[length] = lists_[length].data();
        for (size_t row = begin; row < end; ++row) {
            *ends_[std::min<size_t>(offsets[row + 1] - offsets[row], kLonger)]++ = row;
        }
    }
    std::span<const UInt32> operator[](size_t length) const { return {lists_[length].data(), ends_[length]}; }

private:
    /// With a line to spare, so that the lists do not compete for one place in the cache.
    std::array<std::array<UInt32, kMostRows + 16>, kLonger + 1> lists_;
    std::array<UInt32*, kLonger + 1> ends_;
};

/// Takes a measure of rows of one or two arrays of `Stored`, as T.
template <class Measure, class Stored, class T>
class RowMeasurer {
public:
    using Totals = std::array<T, Measure::kTotals>;

    RowMeasurer(const KernelInput& input, std::span<Totals> out)
        : left_(input[0]), right_(input[input.size() - 1]), ofTwo_(input.size() == 2), out_(out) {}

    /// Of points of a few dimensions.
    void measurePoints(size_t length) const {
        const size_t leftStep = length & left_.rowMask;
        const size_t rightStep = ofTwo_ ? length & right_.rowMask : 0;
        const Stored* x = left_.values;
        const Stored* y = ofTwo_ ? right_.values : kZeros.data();
        const auto measureAll = [&](auto size) {
#pragma clang loop unroll(disable) vectorize(disable)
            for (Totals& row : out_) {
                row = added({}, x, y, size);
                x += leftStep;
                y += rightStep;
            }
        };
        if (length == 2) return measureAll(std::integral_constant<size_t, 2>());
        if (length == 3) return measureAll(std::integral_constant<size_t, 3>());
        measureAll(length);
    }

    [[gnu::noinline]] void measureRow(size_t row) const {
        const UInt64* bounds = left_.offsets + (row & left_.rowMask);
        const size_t size = bounds[1] - bounds[0];
        const Stored* x = left_.values + bounds[0];
        const Stored* y = ofTwo_ ? right_.values + right_.offsets[row & right_.rowMask] : nullptr;
        Totals sums{};
        const size_t done = size > kLongRow ? addInLanes<Measure>(sums, x, y, size) : 0;
        out_[row] = added(sums, x + done, ofTwo_ ? y + done : kZeros.data(), size - done);
    }

    /// Of rows of differing lengths. So neither argument is constant, and both have the same offsets.
    void measureNeighbours(size_t begin, size_t end) const {
        const UInt64* offsets = left_.offsets;
        const RowsByLength rows(offsets, begin, end);
        const Stored* x = left_.values;
        const Stored* y = ofTwo_ ? right_.values : kZeros.data();
        const size_t rightMask = ofTwo_ ? ~size_t{0} : 0;
        // The processor cannot foresee this order, so each row fetches as much as it reads from those that come next.
        size_t ahead = offsets[end];
        for (size_t length = 0; length <= kLongRow; ++length) {
            for (Totals* out = out_.data(); const size_t row : rows[length]) {
                __builtin_prefetch(x + ahead);
                __builtin_prefetch(x + ahead + (length / 2));
                __builtin_prefetch(y + (ahead & rightMask));
                ahead += length;
                out[row] = added({}, x + offsets[row], y + (offsets[row] & rightMask), length);
            }
        }
        for (const size_t row : rows[RowsByLength::kLonger]) measureRow(row);
    }

private:
    static constexpr std::array<Stored, kLongRow> kZeros{};

    [[gnu::always_inline]] static Totals added(Totals sums, const Stored* x, const Stored* y, size_t size) {
        const auto add = [&](size_t i) { Measure::add(sums, static_cast<T>(x[i]), static_cast<T>(y[i])); };
        if (size % 2 != 0) add(0);
#pragma clang loop unroll(disable) vectorize(disable)
        for (size_t i = size % 2; i < size; i += 2) {
            add(i);
            add(i + 1);
        }
        return sums;
    }

    Operand<Stored> left_;
    Operand<Stored> right_;
    bool ofTwo_;
    std::span<Totals> out_;
};

/// A measure of each row of one or two arrays of `Stored`, which are taken as T.
template <class Measure, class Stored, class T = Float64>
ColumnPtr totals(const KernelInput& input) {
    using Totals = std::array<T, Measure::kTotals>;
    PodVector<Totals> all(input.rows);
    const RowMeasurer<Measure, Stored, T> measurer(input, all);
    if (const std::optional<size_t> length = commonLength(input); !length) {
        for (size_t row = 0; row < input.rows; row += RowsByLength::kMostRows) {
            measurer.measureNeighbours(row, std::min(row + RowsByLength::kMostRows, input.rows));
        }
    } else if (*length < kLongRow) {
        measurer.measurePoints(*length);
    } else {
        for (size_t row = 0; row < input.rows; ++row) measurer.measureRow(row);
    }
    if constexpr (Measure::kTotals == 1) {
        return Column::fixed(std::move(all));
    } else {
        PodVector<T> results(input.rows);
        std::ranges::transform(all, results.data(), [](const Totals& row) { return Measure::result(row); });
        return Column::fixed(std::move(results));
    }
}

ExprPtr totalsOf(const Call& call, Exprs arrays, const DataType& stored, const DataType& result, Function step) {
    for (ExprPtr& array : arrays) array = castTo(array, DataType::array(stored), call.context());
    return callStep(std::move(step), result, std::move(arrays));
}

bool haveNarrowUnsigned(const Exprs& arrays) {
    return std::ranges::all_of(arrays, [](const ExprPtr& array) {
        return array->type.element().isUnsigned() && array->type.element().width() <= sizeof(UInt32);
    });
}

/// totals() of one or two arrays of any numbers, as a Float64.
template <class Measure>
ExprPtr realTotals(const Call& call, const Exprs& arrays, const std::string& name) {
    const auto allHave = [&](TypeId element) {
        return std::ranges::all_of(arrays, [=](const ExprPtr& array) { return array->type.element().is(element); });
    };
    const auto stored = [&](TypeId type, const Kernel& kernel) {
        return totalsOf(call, arrays, type, TypeId::Float64, {.name = name, .kernel = kernel});
    };
    // Embeddings are Float32, and to convert an integer takes as long as to add it.
    if (allHave(TypeId::Float32)) return stored(TypeId::Float32, totals<Measure, Float32>);
    if (allHave(TypeId::Int64)) return stored(TypeId::Int64, totals<Measure, Int64>);
    if (haveNarrowUnsigned(arrays)) return stored(TypeId::UInt32, totals<Measure, UInt32>);
    return stored(TypeId::Float64, totals<Measure, Float64>);
}

/// Builds the measures of a call's vectors out of other functions.
class Vectors {
public:
    Vectors(Call& call, size_t count) : call_(call), isTuple_(call.type(0).isTuple()) {
        for (size_t i = 0; i < count; ++i) {
            call.require(i, isTuple_ ? call.type(i).isTuple() : call.type(i).isArray(),
                         "arrays, or tuples, of numbers");
            call.require(
                i, call.type(i).children().size() == call.type(0).children().size() && !call.type(i).children().empty(),
                "vectors of one length");
            if (isTuple_) continue;
            const DataType element = call.type(i).element();
            isFloat32_ = isFloat32_ && element.is(TypeId::Float32);
            isPlain_ = isPlain_ && !element.isNullable() && (element.isFloat() || element.isInteger()) &&
                       element.width() <= sizeof(Int64);
        }
    }

    /// Whether they are arrays of numbers that totals() can take.
    bool isPlain() const { return !isTuple_ && isPlain_; }

    /// The sum, or the greatest, of a term of the elements in each place of the given vectors.
    ExprPtr total(const Exprs& vectors, const LambdaBody& term, bool greatest = false) const {
        if (!isTuple_) return call_.apply(greatest ? "arrayMax" : "arraySum", {mapElements(call_, vectors, term)});
        std::vector<Exprs> places(vectors.front()->type.children().size());
        for (const ExprPtr& vector : vectors) {
            const Exprs elements = tupleElements(call_, vector);
            for (size_t i = 0; i < places.size(); ++i) places[i].push_back(elements[i]);
        }
        ExprPtr result;
        for (const Exprs& place : places) {
            result = result ? call_.apply(greatest ? "max2" : "plus", {result, term(place)}) : term(place);
        }
        return result;
    }

    /// One vector's element, or the difference of two. Those of arrays are taken as floats.
    ExprPtr component(Exprs elements) const {
        for (ExprPtr& element : elements) element = asReal(element);
        return elements.size() == 1 ? elements[0] : call_.apply("minus", std::move(elements));
    }
    ExprPtr asReal(const ExprPtr& element) const {
        return isTuple_ ? element : castTo(element, TypeId::Float64, call_.context());
    }
    ExprPtr result(const ExprPtr& value) const {
        return !isTuple_ && isFloat32_ ? castTo(value, TypeId::Float32, call_.context()) : value;
    }

private:
    Call& call_;
    bool isTuple_;
    bool isFloat32_ = true;
    bool isPlain_ = true;
};

enum class Metric : UInt8 { L1, L2, L2Squared, Linf, Lp };

/// The metric of one plain array, or of the difference between two, short of any root. It is not Lp.
ExprPtr plainTotal(const Call& call, Metric metric, const Exprs& arrays) {
    if (metric == Metric::L1) return realTotals<Gaps>(call, arrays, "sumOfGaps");
    if (metric == Metric::Linf) return realTotals<GreatestGap>(call, arrays, "greatestGap");
    return realTotals<SquaredGaps>(call, arrays, "sumOfSquaredGaps");
}

/// Of the first argument, or of the difference between the first two. Lp's `p` follows them.
ExprPtr bindMetric(Call& call, Metric metric, size_t count) {
    const Vectors vectors(call, count);
    const bool takesP = metric == Metric::Lp;
    if (takesP) {
        const ExprPtr constant = castTo(call[count], TypeId::Float64, call.context());
        const Float64 p = constant->isConstant() ? constant->value().as<Float64>() : 0;
        call.require(count, p >= 1 && std::isfinite(p), "a constant of at least 1");
        // The two usual values need no powers.
        if (p == 1 || p == 2) metric = p == 1 ? Metric::L1 : Metric::L2;
    }
    const auto term = [&](const Exprs& elements) {
        ExprPtr x = vectors.component(elements);
        if (takesP) x = convertTo(call, x, TypeId::Float64);
        if (metric == Metric::L2 || metric == Metric::L2Squared) return call.apply("multiply", {x, x});
        return metric == Metric::Lp ? call.apply("pow", {call.apply("abs", {x}), call[count]}) : call.apply("abs", {x});
    };
    const Exprs operands = count == 1 ? Exprs{call[0]} : Exprs{call[0], call[1]};
    ExprPtr total = vectors.isPlain() && metric != Metric::Lp ? plainTotal(call, metric, operands)
                                                              : vectors.total(operands, term, metric == Metric::Linf);
    if (metric == Metric::L2) total = call.apply("sqrt", {total});
    if (metric == Metric::Lp)
        total = call.apply("pow", {total, call.apply("divide", {unsignedLiteral(1), call[count]})});
    return vectors.result(total);
}

ExprPtr bindDotProduct(Call& call) {
    const Vectors vectors(call, 2);
    const auto product = [&](const Exprs& pair) { return call.apply("multiply", pair); };
    if (call.type(0).isTuple()) return vectors.total(call.arguments(), product);
    const DataType type =
        product({makeConstant(call.type(0).element(), Value()), makeConstant(call.type(1).element(), Value())})->type;
    ExprPtr sum;
    if (!vectors.isPlain()) {
        sum = vectors.total(call.arguments(), product);
    } else if (type.isFloat()) {
        sum = realTotals<Products>(call, call.arguments(), "sumOfProducts");
    } else {
        const bool areNarrow = haveNarrowUnsigned(call.arguments());
        const auto kernel = areNarrow ? totals<Products, UInt32, Int64> : totals<Products, Int64, Int64>;
        sum = totalsOf(call, call.arguments(), areNarrow ? TypeId::UInt32 : TypeId::Int64, TypeId::Int64,
                       {.name = "wrappingSumOfProducts", .kernel = kernel});
    }
    return vectors.result(castTo(sum, type, call.context()));
}

ExprPtr bindCosineDistance(Call& call) {
    const Vectors vectors(call, 2);
    if (vectors.isPlain()) return vectors.result(realTotals<Cosine>(call, call.arguments(), "cosineOfArrays"));
    const auto dot = [&](const ExprPtr& a, const ExprPtr& b) {
        return vectors.total({a, b}, [&](const Exprs& pair) {
            return call.apply("multiply", {vectors.asReal(pair[0]), vectors.asReal(pair[1])});
        });
    };
    const Exprs squares{dot(call[0], call[0]), dot(call[1], call[1])};
    const ExprPtr lengths =
        call.type(0).isTuple()
            ? call.apply("multiply", {call.apply("sqrt", {squares[0]}), call.apply("sqrt", {squares[1]})})
            : call.apply("sqrt", {call.apply("multiply", squares)});
    return vectors.result(
        call.apply("minus", {unsignedLiteral(1), call.apply("divide", {dot(call[0], call[1]), lengths})}));
}

void define(FunctionRegistry& registry) {
    struct Kind {
        std::string_view name;
        Metric metric;
        std::string_view meaning;
        int example;
    };
    for (const Kind& kind :
         {Kind{"L1", Metric::L1, "sum of the magnitudes", 7}, Kind{"L2", Metric::L2, "Euclidean length", 5},
          Kind{"L2Squared", Metric::L2Squared, "sum of the squares", 25},
          Kind{"Linf", Metric::Linf, "greatest magnitude", 4}, Kind{"Lp", Metric::Lp, "p-norm", 5}}) {
        const auto& [name, metric, meaning, example] = kind;
        const size_t extra = metric == Metric::Lp ? 1 : 0;
        const std::string_view p = extra != 0 ? ", 2" : "";
        registry.add({registry.keep(fmt::format("{0}Norm norm{0}*", name)),
                      extra != 0 ? "vector, p" : "vector",
                      registry.keep(fmt::format("The {} of a vector.", meaning)),
                      registry.keep(fmt::format("{}Norm([3, -4]{}) => {}", name, p, example)),
                      {1 + extra},
                      [metric](Call& call) { return bindMetric(call, metric, 1); }});
        registry.add({registry.keep(fmt::format("{0}Distance distance{0}*", name)),
                      extra != 0 ? "a, b, p" : "a, b",
                      registry.keep(fmt::format("The {} of the difference between two vectors.", meaning)),
                      registry.keep(fmt::format("{}Distance([3, 0], [0, 4]{}) => {}", name, p, example)),
                      {2 + extra},
                      [metric](Call& call) { return bindMetric(call, metric, 2); }});
        if (metric == Metric::L2Squared) continue;
        registry.add({registry.keep(fmt::format("{0}Normalize normalize{0}*", name)),
                      extra != 0 ? "vector, p" : "vector",
                      registry.keep(fmt::format("A vector divided by its {}.", meaning)),
                      registry.keep(fmt::format("{}Normalize((0, 2){}) => (0,1)", name, p)),
                      {1 + extra},
                      [name](Call& call) {
                          const ExprPtr norm = call.apply(fmt::format("{}Norm", name), call.arguments());
                          if (call.type(0).isTuple()) return call.apply("tupleDivideByNumber", {call[0], norm});
                          return mapElements(call, {call[0]},
                                             [&](const Exprs& x) { return call.apply("divide", {x[0], norm}); });
                      }});
    }
    registry.add({"dotProduct scalarProduct* arrayDotProduct",
                  "a, b",
                  "The sum of the products of two vectors' elements.",
                  "dotProduct([1, 2], [3, 4]) => 11",
                  {2},
                  bindDotProduct});
    registry.add({"cosineDistance distanceCosine*",
                  "a, b",
                  "One less the cosine of the angle between two vectors.",
                  "cosineDistance([1, 0], [0, 1]) => 1",
                  {2},
                  bindCosineDistance});
}

const FunctionFamily kFamily("Distances", define);

}  // namespace
}  // namespace millrace
