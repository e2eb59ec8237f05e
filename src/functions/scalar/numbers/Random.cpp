#include <random>

#include "functions/scalar/numbers/Operators.h"
#include "functions/scalar/strings/Text.h"

namespace millrace {
namespace {

/// Wang Yi's wyrand: fast, and not for secrets.
class Generator {
public:
    using result_type = UInt64;
    static constexpr UInt64 min() { return 0; }
    static constexpr UInt64 max() { return ~UInt64{0}; }

    UInt64 operator()() {
        state_ += 0xA0761D6478BD642F;
        const UInt128 product = UInt128{state_} * (state_ ^ 0xE7037ED1A0B428DB);
        return static_cast<UInt64>(product ^ (product >> 64));
    }

private:
    UInt64 state_ = (UInt64{std::random_device()()} << 32) | std::random_device()();
};

Generator& generator() {
    thread_local Generator ofThread;
    return ofThread;
}

/// Of padded memory. It runs Blackman and Vigna's xoshiro256++ in each lane of a vector.
void fillRandom(std::span<char> bytes) {
    using Lanes = UInt64 __attribute__((ext_vector_type(4)));
    std::array<UInt64, 16> seeds{};
    std::ranges::generate(seeds, std::ref(generator()));
    vectorized([bytes, seeds] {
        Lanes state[4];
        std::memcpy(state, seeds.data(), sizeof(state));
        auto& [a, b, c, d] = state;
        for (size_t at = 0; at < bytes.size(); at += sizeof(Lanes)) {
            const Lanes sum = a + d;
            const Lanes bits = ((sum << 23) | (sum >> 41)) + a;
            std::memcpy(&bytes[at], &bits, sizeof(bits));
            const Lanes shifted = b << 17;
            c ^= a;
            d ^= b;
            b ^= c;
            a ^= d;
            c ^= shifted;
            d = (d << 45) | (d >> 19);
        }
    });
}

ColumnPtr randomBytes(size_t rows, size_t width) {
    PodVector<char> bytes(rows * width);
    fillRandom(bytes);
    return Column::fixed(std::move(bytes), width);
}

ExprPtr bindRandomBits(const Call& call, const DataType& type) {
    const Kernel kernel = [width = type.width()](const KernelInput& input) { return randomBytes(input.rows, width); };
    return call.returns(type, kernel, {.propagatesNulls = false, .deterministic = false});
}

/// Draws with up to two constant parameters.
struct Distribution {
    size_t parameters;
    TypeId result;
    bool (*accepts)(Float64, Float64);
    void (*draw)(std::span<Float64> out, Float64, Float64);
};

Binding drawing(Distribution distribution) {
    return [distribution](Call& call) {
        std::array<Float64, 2> given{1, 1};
        for (size_t i = 0; i < distribution.parameters; ++i) {
            call.require(i, call.type(i).isInteger() || call.type(i).isFloat(), "a constant number");
            given[i] = call.constant(i).as<Float64>();
        }
        if (!std::isfinite(given[0]) || !std::isfinite(given[1]) || !distribution.accepts(given[0], given[1])) {
            fail(ErrorCode::BAD_ARGUMENTS, "The parameters of function {} are out of range", call.name());
        }
        const Kernel kernel = [=](const KernelInput& input) {
            PodVector<Float64> values(input.rows);
            distribution.draw(values, given[0], given[1]);
            return Column::fixed(std::move(values));
        };
        return convertTo(call, call.returns(TypeId::Float64, kernel, {.deterministic = false}), distribution.result);
    };
}

using Draws = std::span<Float64>;

/// `next` is given a generator, as a standard distribution is.
void drawEach(Draws out, auto next) {
    Generator bits = generator();
    for (Float64& value : out) value = static_cast<Float64>(next(bits));
    generator() = bits;
}

/// From 0 up to 1.
Float64 canonical(Generator& bits) { return static_cast<Float64>(static_cast<Int64>(bits() >> 11)) * 0x1p-53; }

void drawUniform(Draws out, Float64 low, Float64 high) {
    drawEach(out, [=](Generator& bits) {
        const Float64 share = canonical(bits);
        // The difference of the bounds could overflow.
        return std::clamp(((1 - share) * low) + (share * high), low, high);
    });
}

void drawNormal(Draws out, Float64 mean, Float64 deviation) {
    drawEach(out, std::normal_distribution());
    for (Float64& value : out) value = mean + (deviation * value);
}

void drawBinomial(Draws out, Float64 trials, Float64 p) {
    if (p == 0 || p == 1) return std::fill(out.begin(), out.end(), p * std::floor(trials));
    drawEach(out, std::binomial_distribution<Int64>(static_cast<Int64>(trials), p));
}

void drawNegativeBinomial(Draws out, Float64 successes, Float64 p) {
    // A few trials are quicker to run than to model.
    constexpr Float64 kFewTrials = 32;
    const auto wanted = static_cast<Int64>(successes);
    if (successes / p > kFewTrials) return drawEach(out, std::negative_binomial_distribution<Int64>(wanted, p));
    drawEach(out, [wanted, threshold = static_cast<UInt64>(p * 0x1p64)](Generator& bits) {
        Int64 trials = 0;
        for (Int64 left = wanted; left > 0; ++trials) left -= bits() < threshold ? 1 : 0;
        return trials - wanted;
    });
}

void drawLogNormal(Draws out, Float64 mean, Float64 deviation) {
    drawNormal(out, mean, deviation);
    for (Float64& value : out) value = std::exp(value);
}

/// `fill` is given the lengths of all rows, and makes their text.
Binding randomText(ColumnPtr (*fill)(std::span<const UInt64> lengths)) {
    return [fill](Call& call) {
        bindCount(call, 0);
        const Kernel kernel = [fill](const KernelInput& input) {
            const ColumnPtr lengths = input.flat(0);
            checkTextSize(std::ranges::max(lengths->values<UInt64>()));
            return fill(lengths->values<UInt64>());
        };
        return call.returns(TypeId::String, kernel, {.deterministic = false});
    };
}

template <bool Printable>
ColumnPtr randomStrings(std::span<const UInt64> lengths) {
    PodVector<UInt64> offsets(lengths.size() + 1);
    offsets[0] = 0;
    std::inclusive_scan(lengths.begin(), lengths.end(), offsets.begin() + 1);
    Text chars(offsets.back() * (Printable ? sizeof(UInt16) : 1));
    fillRandom(chars);
    if constexpr (Printable) {
        const auto* words = reinterpret_cast<const UInt16*>(chars.data());
        chars.resize(offsets.back());
        for (char& byte : chars) byte = static_cast<char>(' ' + ((*words++ * ('~' - ' ' + 1)) >> 16));
    }
    return Column::strings(std::move(offsets), std::move(chars));
}

ColumnPtr randomCharacters(std::span<const UInt64> lengths) {
    constexpr UInt64 kFirstSurrogate = 0xD800;
    constexpr UInt64 kSurrogates = 0x800;
    constexpr UInt64 kCodePoints = 0x110000;
    TextWriter out(lengths.size());
    for (size_t row = 0; row < lengths.size(); out.endRow(row++)) {
        for (UInt64 left = lengths[row]; left > 0; --left) {
            const UInt64 index = ((generator()() >> 32) * (kCodePoints - kSurrogates)) >> 32;
            appendCodePoint(out.text(), static_cast<Int32>(index < kFirstSurrogate ? index : index + kSurrogates));
        }
    }
    return out.finish();
}

void defineDistributions(FunctionRegistry& registry) {
    const auto add = [&](std::string_view name, std::string_view signature, std::string_view summary,
                         std::string_view example, Distribution distribution) {
        registry.add({name,
                      signature,
                      summary,
                      example,
                      {distribution.parameters, distribution.parameters + 1},
                      drawing(distribution)});
    };
    constexpr Float64 kMostTrials = 1e15;
    const auto positive = [](Float64 a, Float64 b) { return a > 0 && b > 0; };
    const auto spread = [](Float64, Float64 deviation) { return deviation >= 0; };
    const auto trials = [](Float64 count, Float64 p) { return count >= 0 && count < kMostTrials && p >= 0 && p <= 1; };
    const TypeId real = TypeId::Float64;
    add("randCanonical", "", "A random Float64 from 0 up to 1.", "randCanonical() < 1 => 1",
        {0, real, positive,
         [](Draws out, Float64, Float64) { drawEach(out, [](Generator& bits) { return canonical(bits); }); }});
    add("randUniform", "low, high", "A random Float64 between the bounds.", "randUniform(5, 6) >= 5 => 1",
        {2, real, [](Float64 low, Float64 high) { return low <= high; }, drawUniform});
    add("randNormal", "mean, deviation", "A draw from a normal distribution.", "randNormal(3, 0) => 3",
        {2, real, spread, drawNormal});
    add("randLogNormal", "mean, deviation", "A draw from a log-normal distribution.", "randLogNormal(0, 0) => 1",
        {2, real, spread, drawLogNormal});
    add("randExponential", "rate", "A draw from an exponential distribution.", "randExponential(2) >= 0 => 1",
        {1, real, positive, [](Draws out, Float64 rate, Float64) {
             drawEach(out, [=](Generator& bits) { return std::abs(std::log(1 - canonical(bits))) / rate; });
         }});
    add("randChiSquared", "freedom", "A draw from a chi-squared distribution.", "randChiSquared(3) >= 0 => 1",
        {1, real, positive,
         [](Draws out, Float64 freedom, Float64) { drawEach(out, std::chi_squared_distribution(freedom)); }});
    add("randStudentT", "freedom", "A draw from Student's t-distribution.", "isNaN(randStudentT(3)) => 0",
        {1, real, positive,
         [](Draws out, Float64 freedom, Float64) { drawEach(out, std::student_t_distribution(freedom)); }});
    add("randFisherF", "freedom1, freedom2", "A draw from an F-distribution.", "randFisherF(3, 4) >= 0 => 1",
        {2, real, positive, [](Draws out, Float64 m, Float64 n) { drawEach(out, std::fisher_f_distribution(m, n)); }});
    add("randBernoulli", "p", "1 with probability `p`, and otherwise 0.", "randBernoulli(1) => 1",
        {1, TypeId::UInt8, [](Float64 p, Float64) { return p >= 0 && p <= 1; },
         [](Draws out, Float64 p, Float64) { drawEach(out, [=](Generator& bits) { return canonical(bits) < p; }); }});
    add("randBinomial", "trials, p", "The successes in that many trials.", "randBinomial(7, 1) => 7",
        {2, TypeId::UInt64, trials, drawBinomial});
    add("randNegativeBinomial", "successes, p", "The failures before that many successes.",
        "randNegativeBinomial(7, 0.5) >= 0 => 1",
        {2, TypeId::UInt64,
         [](Float64 count, Float64 p) { return count >= 1 && p > 0 && p < 1 && count / p < kMostTrials; },
         drawNegativeBinomial});
    add("randPoisson", "mean", "A draw from a Poisson distribution.", "randPoisson(3) >= 0 => 1",
        {1, TypeId::UInt64, [](Float64 mean, Float64) { return mean > 0 && mean < kMostTrials; },
         [](Draws out, Float64 mean, Float64) { drawEach(out, std::poisson_distribution<Int64>(mean)); }});
}

void define(FunctionRegistry& registry) {
    defineDistributions(registry);
    registry.add({"rand* rand32",
                  "[x]",
                  "A random UInt32. The argument only tells one call from another.",
                  "toTypeName(rand()) => UInt32",
                  {0, 1},
                  [](Call& call) { return bindRandomBits(call, TypeId::UInt32); },
                  Nulls::Handle});
    registry.add({"rand64",
                  "[x]",
                  "A random UInt64.",
                  "toTypeName(rand64()) => UInt64",
                  {0, 1},
                  [](Call& call) { return bindRandomBits(call, TypeId::UInt64); },
                  Nulls::Handle});
    registry.add({"randConstant",
                  "[x]",
                  "One random UInt32 for all rows.",
                  "isConstant(randConstant()) => 1",
                  {0, 1},
                  [](Call& /*call*/) { return makeConstant(TypeId::UInt32, randomBytes(1, sizeof(UInt32))); },
                  Nulls::Handle});
    registry.add({"randomFixedString",
                  "length",
                  "A FixedString of random bytes.",
                  "length(randomFixedString(4)) => 4",
                  {1, 2},
                  [](Call& call) { return bindRandomBits(call, DataType::fixedString(call.constantInteger(0))); }});
    registry.add({"randomString",
                  "length",
                  "A string of random bytes.",
                  "length(randomString(4)) => 4",
                  {1, 2},
                  randomText(randomStrings<false>)});
    registry.add({"randomPrintableASCII",
                  "length",
                  "A string of random printable ASCII.",
                  "length(randomPrintableASCII(4)) => 4",
                  {1, 2},
                  randomText(randomStrings<true>)});
    registry.add({"randomStringUTF8",
                  "length",
                  "A string of random code points.",
                  "lengthUTF8(randomStringUTF8(4)) => 4",
                  {1, 2},
                  randomText(randomCharacters)});
}

const FunctionFamily kFamily("Random", define);

}  // namespace
}  // namespace millrace
