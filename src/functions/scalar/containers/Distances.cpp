// Norms and distances of vectors, which are arrays or tuples of numbers.

#include "functions/scalar/containers/Arrays.h"

namespace millrace {
namespace {

/// For each row of two arrays of T, joins a term of the elements in each place. Long rows go in lanes.
template <class T, class Term, class Join = std::plus<>>
ColumnPtr totals(const KernelInput& input) {
    constexpr UInt32 kLanes = 8;
    const ArrayView left(input[0]);
    const ArrayView right(input[1]);
    PodVector<T> results(input.rows);
    const bool fits = vectorized([left, right, out = std::span(results)] {
        const T* leftValues = left.elements()->values<T>().data();
        const T* rightValues = right.elements()->values<T>().data();
        for (size_t row = 0; row < out.size(); ++row) {
            const UInt32 size = left[row].size();
            if (size != right[row].size()) return false;
            const T* x = leftValues + left[row].begin;
            const T* y = rightValues + right[row].begin;
            T total = 0;
            size_t i = 0;
            if (size >= 2 * kLanes) {
                std::array<T, kLanes> lanes{};
                for (; i + kLanes <= size; i += kLanes) {
                    for (size_t lane = 0; lane < kLanes; ++lane)
                        lanes[lane] = Join()(lanes[lane], Term()(x[i + lane], y[i + lane]));
                }
                for (const T lane : lanes) total = Join()(total, lane);
            }
#pragma clang loop unroll(disable) vectorize(disable)
            for (; i < size; ++i) total = Join()(total, Term()(x[i], y[i]));
            out[row] = total;
        }
        return true;
    });
    if (!fits) fail(ErrorCode::SIZES_OF_ARRAYS_DONT_MATCH, "Two vectors must have equal lengths");
    return Column::fixed(std::move(results));
}

using Magnitude = decltype([](Float64 x, Float64 /*same*/) { return std::abs(x); });
using Gap = decltype([](Float64 x, Float64 y) { return std::abs(x - y); });
using SquaredGap = decltype([](Float64 x, Float64 y) { return (x - y) * (x - y); });
using Greater = decltype([](Float64 x, Float64 y) { return y > x ? y : x; });

/// A kernel of totals() over two arrays of numbers, whose elements are converted to `type`.
ExprPtr totalsOf(const Call& call, Exprs arrays, const DataType& type, std::string name, Kernel kernel) {
    for (ExprPtr& array : arrays) array = castTo(array, DataType::array(type), call.context());
    const Function function{.name = std::move(name), .kernel = std::move(kernel)};
    return makeCall(std::make_shared<const Function>(function), type, std::move(arrays));
}

ExprPtr sumOfProducts(const Call& call, const Exprs& arrays) {
    return totalsOf(call, arrays, TypeId::Float64, "sumOfProducts", totals<Float64, std::multiplies<>>);
}

/// Builds the measures of a call's vectors out of other functions.
class Vectors {
public:
    using Term = std::function<ExprPtr(const Exprs&)>;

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
    ExprPtr total(const Exprs& vectors, const Term& term, bool greatest = false) const {
        if (!isTuple_) return call_.apply(greatest ? "arrayMax" : "arraySum", {mapElements(call_, vectors, term)});
        std::vector<Exprs> places(vectors.front()->type.children().size());
        for (const ExprPtr& vector : vectors) {
            const Exprs elements = tupleElements(vector);
            for (size_t i = 0; i < places.size(); ++i) places[i].push_back(elements[i]);
        }
        ExprPtr result;
        for (const Exprs& place : places)
            result = result ? call_.apply(greatest ? "max2" : "plus", {result, term(place)}) : term(place);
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

/// The metric of a plain array, or of the difference between two, short of any root. It is not Lp.
ExprPtr plainTotal(const Call& call, Metric metric, bool ofTwo) {
    const Exprs arrays{call[0], call[ofTwo ? 1 : 0]};
    const auto total = [&](std::string name, Kernel kernel) {
        return totalsOf(call, arrays, TypeId::Float64, std::move(name), std::move(kernel));
    };
    if (metric == Metric::L1)
        return ofTwo ? total("sumOfGaps", totals<Float64, Gap>) : total("sumOfMagnitudes", totals<Float64, Magnitude>);
    if (metric == Metric::Linf)
        return ofTwo ? total("greatestGap", totals<Float64, Gap, Greater>)
                     : total("greatestMagnitude", totals<Float64, Magnitude, Greater>);
    return ofTwo ? total("sumOfSquaredGaps", totals<Float64, SquaredGap>) : sumOfProducts(call, arrays);
}

/// Of the first argument, or of the difference between the first two.
ExprPtr bindMetric(Call& call, Metric metric, size_t count) {
    const Vectors vectors(call, count);
    const auto term = [&](const Exprs& elements) {
        const ExprPtr x = vectors.component(elements);
        if (metric == Metric::L2 || metric == Metric::L2Squared) return call.apply("multiply", {x, x});
        return metric == Metric::Lp ? call.apply("pow", {call.apply("abs", {x}), call[count]}) : call.apply("abs", {x});
    };
    if (metric == Metric::Lp) {
        const auto p = castTo(call[count], TypeId::Float64, call.context());
        call.require(count, p->isConstant() && p->value() >= Value(1) && std::isfinite(p->value().as<Float64>()),
                     "a constant of at least 1");
    }
    ExprPtr total =
        vectors.isPlain() && metric != Metric::Lp
            ? plainTotal(call, metric, count == 2)
            : vectors.total(count == 1 ? Exprs{call[0]} : Exprs{call[0], call[1]}, term, metric == Metric::Linf);
    if (metric == Metric::L2) total = call.apply("sqrt", {total});
    if (metric == Metric::Lp)
        total = call.apply("pow", {total, call.apply("divide", {makeConstant(TypeId::UInt8, 1), call[count]})});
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
        sum = sumOfProducts(call, call.arguments());
    } else {
        sum =
            totalsOf(call, call.arguments(), TypeId::Int64, "wrappingSumOfProducts", totals<Int64, std::multiplies<>>);
    }
    return vectors.result(castTo(sum, type, call.context()));
}

ExprPtr bindCosineDistance(Call& call) {
    const Vectors vectors(call, 2);
    const auto dot = [&](const ExprPtr& a, const ExprPtr& b) {
        if (vectors.isPlain()) return sumOfProducts(call, {a, b});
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
        call.apply("minus", {makeConstant(TypeId::UInt8, 1), call.apply("divide", {dot(call[0], call[1]), lengths})}));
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
