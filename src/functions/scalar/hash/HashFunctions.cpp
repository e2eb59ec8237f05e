#include <xxhash.h>
#include <zlib.h>

#include "base/Module.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Bytes.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/Formula.h"
#include "functions/scalar/hash/Algorithms.h"
#include "functions/scalar/hash/AnyHash.h"
#include "functions/scalar/hash/Digest.h"

namespace millrace {
namespace {

using Bytes = std::string_view;

UInt64 combine32(UInt64 earlier, UInt64 next) { return intHash32(earlier) ^ next; }
UInt64 combine64(UInt64 earlier, UInt64 next) { return intHash64(earlier) ^ next; }

Digest findDigest(const char* name) { return moduleExport<DigestFinder>("digest", "kFindDigest")(name); }

Binding digestOf(const char* algorithm) {
    return [algorithm](Call& call) {
        call.require(0, call.type(0).isText() || call.type(0).is(TypeId::IPv6), "a string");
        const Digest digest = findDigest(algorithm);
        return call.returns(DataType::fixedString(digest.size), [digest](const KernelInput& input) {
            const ColumnPtr texts = input.flat(0);
            PodVector<char> out(input.rows * digest.size);
            for (size_t row = 0; row < input.rows; ++row) digest.compute(texts->bytesAt(row), &out[row * digest.size]);
            return Column::fixed(std::move(out), digest.size);
        });
    };
}

UInt64 halfMd5(Bytes bytes) {
    static const Digest kMd5 = findDigest("MD5");
    std::array<char, 16> digest{};
    kMd5.compute(bytes, digest.data());
    return std::byteswap(wordAt(digest.data()));
}

/// A hash that takes no key, as a HashScheme wants it.
template <auto Hash, class Word = UInt64>
Word unkeyed(Bytes bytes, UInt128 /*key*/) {
    return Hash(bytes);
}

template <class Word, SipOutput Output>
Binding sipHashOf(bool keyed) {
    const HashScheme<Word> scheme{
        .result = Output == SipOutput::Bits64 ? DataType(TypeId::UInt64) : DataType::fixedString(sizeof(Word)),
        .hash = [](Bytes bytes, UInt128 key) { return static_cast<Word>(sipHash(bytes, key, Output)); },
        .isKeyed = keyed};
    return [scheme](Call& call) { return bindHash(call, scheme); };
}

UInt32 xxHash32(Bytes bytes) { return XXH32(bytes.data(), bytes.size(), 0); }
UInt64 xxHash64(Bytes bytes) { return XXH64(bytes.data(), bytes.size(), 0); }
UInt64 xxh3(Bytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }
UInt32 plainMurmurHash2x32(Bytes bytes) { return murmurHash2x32(bytes, 0); }
UInt64 plainMurmurHash2x64(Bytes bytes) { return murmurHash2x64(bytes, 0); }
UInt64 gccMurmurHash(Bytes bytes) { return murmurHash2x64(bytes, 0xC70F6907); }
UInt32 kafkaMurmurHash(Bytes bytes) { return murmurHash2x32(bytes, 0x9747B28C) & INT32_MAX; }

UInt64 murmurHash3x64(Bytes bytes) {
    const UInt128 hash = murmurHash3x128(bytes);
    return static_cast<UInt64>(hash ^ (hash >> 64));
}

/// Over the units of a Java string, which are signed if they are bytes.
template <class Unit>
Int32 javaStringHash(Bytes bytes) {
    UInt32 hash = 0;
#pragma clang loop unroll(disable) vectorize(disable)
    for (size_t at = 0; at < bytes.size(); at += sizeof(Unit)) hash = (hash * 31) + wordAt<Unit>(&bytes[at]);
    return static_cast<Int32>(hash);
}

ExprPtr bindJavaHash(Call& call) {
    const DataType type = call.type(0);
    if (type.isText()) return bindRows(call, [](Bytes bytes) { return javaStringHash<Int8>(bytes); });
    call.require(0, type.isSignedInteger() && type.width() <= 8, "a string or a signed integer");
    return bindRows(call, [isLong = type.width() == 8](UInt64 number) {
        return static_cast<Int32>(isLong ? number ^ (number >> 32) : number);
    });
}

Int32 javaUtf16Hash(Bytes bytes) {
    if (bytes.starts_with("\xFF\xFE")) bytes.remove_prefix(2);
    if (bytes.size() % 2 != 0) fail(ErrorCode::BAD_ARGUMENTS, "UTF-16 text cannot have an odd number of bytes");
    return javaStringHash<UInt16>(bytes);
}

/// Takes the bits of a date, an address or any other number of up to 64 bits.
template <auto Hash>
ExprPtr bindIntegerHash(Call& call) {
    const DataType type = call.type(0);
    call.require(0, isInteger(type.physical()) && type.width() <= 8 && !type.isDecimal(), "an integer");
    call.replace(0, storedIntegers(call[0]));
    const Formula number = Formula::argument(call, 0);
    // A high half that is known to be zero spares vectors some multiplications.
    const bool isNarrow = number.width() <= sizeof(UInt32) && !isSignedInteger(number.physical());
    const Formula hash = isNarrow ? inVectors([](UInt32 x) { return Hash(x); }, number)
                                  : inVectors([](UInt64 x) { return Hash(x); }, number);
    return hash.bind(call, numberType<decltype(Hash(0))>());
}

Int32 jumpConsistentHash(UInt64 key, Int64 buckets) {
    if (buckets <= 0 || buckets > std::numeric_limits<Int32>::max()) {
        fail(ErrorCode::BAD_ARGUMENTS, "The number of buckets must be a positive Int32, not {}", buckets);
    }
    Int64 bucket = 0;
    for (Int64 next = 0; next < buckets;) {
        bucket = next;
        key = (key * 2862933555777941757) + 1;
        next = static_cast<Int64>(static_cast<Float64>(bucket + 1) * (0x1p31 / static_cast<Float64>((key >> 33) + 1)));
    }
    return static_cast<Int32>(bucket);
}

UInt32 crc32Of(Bytes bytes, UInt32 start) {
    return crc32_z(start, reinterpret_cast<const UInt8*>(bytes.data()), bytes.size());
}

UInt64 crc64Of(Bytes bytes) {
    static constexpr auto kTable = [] {
        std::array<UInt64, 256> table{};
        for (size_t byte = 0; byte < table.size(); ++byte) {
            table[byte] = byte;
            for (int bit = 0; bit < 8; ++bit) table[byte] = (table[byte] >> 1) ^ (table[byte] % 2 * 0xC96C5795D7870F42);
        }
        return table;
    }();
    UInt64 crc = 0;
    for (const char byte : bytes) crc = kTable[static_cast<UInt8>(crc ^ byte)] ^ (crc >> 8);
    return crc;
}

ExprPtr bindUrlHash(Call& call) {
    if (call.size() == 2) {
        const ExprPtr level = call.apply("plus", {call[1], unsignedLiteral(1)});
        return call.apply("URLHash", {call.apply("arrayElement", {call.apply("URLHierarchy", {call[0]}), level})});
    }
    return bindRows(call, [](Bytes url) {
        const char last = url.empty() ? '\0' : url.back();
        // As a branch, this does not hold up the hash's own branches on the length.
        if (last == '/' || last == '?' || last == '#') [[unlikely]] {
            return cityHash64(url.substr(0, url.size() - 1));
        }
        return cityHash64(url);
    });
}

void defineGeneral(FunctionRegistry& registry) {
    const auto add = [&](Bytes name, Bytes summary, Bytes example, const HashScheme<UInt64>& scheme) {
        registry.add(
            {name, "x, ...", summary, example, {0, kAny}, [scheme](Call& call) { return bindHash(call, scheme); }});
    };
    add("cityHash64", "CityHash 1.0.2 of any values.", "cityHash64('mill') => 14771312699963317904",
        {TypeId::UInt64, unkeyed<cityHash64>, cityHashPair, true});
    add("farmFingerprint64", "FarmHash's fingerprint of any values.",
        "farmFingerprint64('mill') => 18232298059568030642",
        {TypeId::UInt64, unkeyed<farmFingerprint64>, farmFingerprintPair, true});
    add("xxHash32", "The 32-bit xxHash of any values.", "xxHash32('mill') => 2594283839",
        {TypeId::UInt32, unkeyed<xxHash32>, combine32});
    add("xxHash64", "The 64-bit xxHash of any values.", "xxHash64('mill') => 12778797740110734815",
        {TypeId::UInt64, unkeyed<xxHash64>, cityHashPair});
    add("xxh3", "The 64-bit XXH3 of any values.", "xxh3('mill') => 14360622997923679785",
        {TypeId::UInt64, unkeyed<xxh3>, cityHashPair});
    add("murmurHash2_32", "The 32-bit MurmurHash2 of any values.", "murmurHash2_32('mill') => 2791117879",
        {TypeId::UInt32, unkeyed<plainMurmurHash2x32>, combine32});
    add("murmurHash2_64", "The 64-bit MurmurHash2 of any values.", "murmurHash2_64('mill') => 99672896855128240",
        {TypeId::UInt64, unkeyed<plainMurmurHash2x64>, combine64});
    add("gccMurmurHash", "MurmurHash2 with the seed of GCC's std::hash.",
        "gccMurmurHash('mill') => 8876148480175547019", {TypeId::UInt64, unkeyed<gccMurmurHash>, combine64});
    add("kafkaMurmurHash", "The hash by which Kafka chooses a partition.", "kafkaMurmurHash('mill') => 966104072",
        {TypeId::UInt32, unkeyed<kafkaMurmurHash>, combine32});
    add("murmurHash3_32", "The 32-bit MurmurHash3 of any values.", "murmurHash3_32('mill') => 3037678787",
        {TypeId::UInt32, unkeyed<murmurHash3x32>, combine32});
    add("murmurHash3_64", "The halves of murmurHash3_128, joined by XOR.",
        "murmurHash3_64('mill') => 17547215079750694544", {TypeId::UInt64, unkeyed<murmurHash3x64>, combine64});
    add("halfMD5", "The first eight bytes of MD5, as a number.", "halfMD5('mill') => 12179867140040533903",
        {TypeId::UInt64, unkeyed<halfMd5>});
    const HashScheme<UInt128> wide{DataType::fixedString(sizeof(UInt128)), unkeyed<murmurHash3x128, UInt128>};
    registry.add({"murmurHash3_128",
                  "x, ...",
                  "The 128-bit MurmurHash3 of any values.",
                  "hex(murmurHash3_128('mill')) => 2424BA2D2793D0BFB4D2507402A8544C",
                  {0, kAny},
                  [wide](Call& call) { return bindHash(call, wide); }});
}

void defineSipHashes(FunctionRegistry& registry) {
    const auto add = [&](Bytes name, Bytes summary, Bytes example, Binding (*bind)(bool keyed)) {
        const bool keyed = name.ends_with("Keyed");
        registry.add(
            {name, keyed ? "(k0, k1), x, ..." : "x, ...", summary, example, {keyed ? 1U : 0U, kAny}, bind(keyed)});
    };
    const auto narrow = sipHashOf<UInt64, SipOutput::Bits64>;
    const auto folded = sipHashOf<UInt128, SipOutput::Folded128>;
    const auto reference = sipHashOf<UInt128, SipOutput::Reference128>;
    add("sipHash64", "SipHash-2-4 of any values.", "sipHash64('mill') => 9375818688529203579", narrow);
    add("sipHash128", "ClickHouse's 128-bit SipHash of any values.",
        "hex(sipHash128('mill')) => 5BE73862AD6E9CAB2066786AC1F78129", folded);
    add("sipHash128Reference", "The 128-bit SipHash of its authors.",
        "hex(sipHash128Reference('mill')) => 77A22A49EC3AA69EE6073BC851D8FB30", reference);
    add("sipHash64Keyed", "sipHash64 with a key.", "sipHash64Keyed((1::UInt64, 2::UInt64), 'a') => 5158252350249958646",
        narrow);
    add("sipHash128Keyed", "sipHash128 with a key.",
        "hex(sipHash128Keyed((1::UInt64, 2::UInt64), 'a')) => 7A8AD4F2115F08188C76AC243F949D5F", folded);
    add("sipHash128ReferenceKeyed", "sipHash128Reference with a key.",
        "hex(sipHash128ReferenceKeyed((1::UInt64, 2::UInt64), 'a')) => 9B458EFAD72B6ACBA51B89563BB82AD4", reference);
}

void defineDigests(FunctionRegistry& registry) {
    const auto add = [&](Bytes name, const char* algorithm, Bytes example) {
        const Bytes summary = registry.keep(fmt::format("The {} digest, as a FixedString.", algorithm));
        registry.add({name, "text", summary, example, {1}, digestOf(algorithm)});
    };
    add("MD5", "MD5", "left(hex(MD5('mill')), 8) => A90794A1");
    add("SHA1", "SHA-1", "left(hex(SHA1('mill')), 8) => BE37EC2E");
    add("SHA224", "SHA-224", "left(hex(SHA224('mill')), 8) => 69317237");
    add("SHA256", "SHA-256", "left(hex(SHA256('mill')), 8) => 901FAC08");
    add("SHA384", "SHA-384", "left(hex(SHA384('mill')), 8) => AA391921");
    add("SHA512", "SHA-512", "left(hex(SHA512('mill')), 8) => 0261A017");
    add("SHA512_256", "SHA-512/256", "left(hex(SHA512_256('mill')), 8) => 1C6D136D");
    add("RIPEMD160", "RIPEMD-160", "left(hex(RIPEMD160('mill')), 8) => 9264E710");
    add("keccak256", "KECCAK-256", "left(hex(keccak256('mill')), 8) => 2D60FAEC");
}

void define(FunctionRegistry& registry) {
    defineGeneral(registry);
    defineSipHashes(registry);
    defineDigests(registry);
    registry.add({"intHash32",
                  "n",
                  "A quick 32-bit hash of an integer.",
                  "intHash32(7) => 3844986530",
                  {1},
                  bindIntegerHash<intHash32>});
    registry.add({"intHash64",
                  "n",
                  "A quick 64-bit hash of an integer.",
                  "intHash64(7) => 13365811232860260488",
                  {1},
                  bindIntegerHash<intHash64>});
    registry.add({"javaHash",
                  "x",
                  "Java's hashCode of a string or a signed integer.",
                  "javaHash('mill') => 3351580",
                  {1},
                  bindJavaHash});
    registry.add({"javaHashUTF16LE",
                  "text",
                  "Java's hashCode of a string in UTF-16LE.",
                  "javaHashUTF16LE('a\\0') => 97",
                  {1},
                  perRow([](Bytes bytes) { return javaUtf16Hash(bytes); })});
    registry.add({"hiveHash",
                  "text",
                  "javaHash without its sign bit, as Hive has it.",
                  "hiveHash('millrace') => 734068973",
                  {1},
                  perRow([](Bytes bytes) { return javaStringHash<Int8>(bytes) & INT32_MAX; })});
    registry.add(
        {"CRC32*", "text", "The checksum of zlib and gzip.", "CRC32('mill') => 574753205", {1}, perRow([](Bytes bytes) {
             return crc32Of(bytes, 0);
         })});
    registry.add({"CRC32IEEE*",
                  "text",
                  "CRC32 with no inversion before or after.",
                  "CRC32IEEE('mill') => 50779817",
                  {1},
                  perRow([](Bytes bytes) { return ~crc32Of(bytes, ~0U); })});
    registry.add({"CRC64*",
                  "text",
                  "The checksum of the ECMA polynomial.",
                  "CRC64('mill') => 11576549531399057094",
                  {1},
                  perRow([](Bytes bytes) { return crc64Of(bytes); })});
    registry.add({"URLHash",
                  "url[, level]",
                  "cityHash64 of a URL, or of a level of its URLHierarchy, without a final /, ? or #.",
                  "URLHash('http://a.example/') => 3474071401306424143",
                  {1, 2},
                  bindUrlHash});
    registry.add({"jumpConsistentHash",
                  "key, buckets",
                  "A bucket for the key, which few keys leave when one is added.",
                  "jumpConsistentHash(7, 100) => 97",
                  {2},
                  perRow([](UInt64 key, Int64 buckets) { return jumpConsistentHash(key, buckets); })});
}

const FunctionFamily kFamily("Hashes", define);

}  // namespace
}  // namespace millrace
