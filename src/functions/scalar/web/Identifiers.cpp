#include <chrono>
#include <mutex>

#include "columns/text/ScalarText.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/Formula.h"
#include "functions/scalar/web/Unpredictable.h"

// A UUID's column holds its halves swapped: rotating by 64 bits gives the number that its text spells.

namespace millrace {
namespace {

using View = std::string_view;

constexpr unsigned kUuidTimeShift = 80;
constexpr unsigned kSnowflakeTimeShift = 22;

constexpr UInt128 swapHalves(UInt128 bits) { return std::rotl(bits, 64); }

constexpr UInt128 withVersion(UInt128 number, UInt128 version) {
    const UInt128 marks = (UInt128{0xF} << 76) | (UInt128{3} << 62);
    return swapHalves((number & ~marks) | (version << 76) | (UInt128{2} << 62));
}

ColumnPtr randomUuids(const KernelInput& input) {
    PodVector<UInt128> uuids = unpredictableNumbers(input.rows);
    // Only the version and the variant change, so the halves can be taken as they lie.
    constexpr UInt128 kAlwaysSet = withVersion(0, 4);
    constexpr UInt128 kMayBeSet = withVersion(~UInt128{0}, 4);
    vectorized([halves = reinterpret_cast<UInt64*>(uuids.data()), rows = input.rows] {
        for (size_t i = 0; i < 2 * rows; i += 2) {
            halves[i] = (halves[i] & static_cast<UInt64>(kMayBeSet)) | static_cast<UInt64>(kAlwaysSet);
            halves[i + 1] =
                (halves[i + 1] & static_cast<UInt64>(kMayBeSet >> 64)) | static_cast<UInt64>(kAlwaysSet >> 64);
        }
    });
    return Column::fixed(std::move(uuids));
}

/// After its milliseconds, each has a 42-bit counter around the version and variant, so they rise within a process.
ColumnPtr timedUuids(const KernelInput& input) {
    constexpr unsigned kCounterBits = 42;
    constexpr unsigned kLowCounterBits = 30;
    static std::mutex mutex;
    static UInt128 last = 0;
    PodVector<UInt128> uuids = unpredictableNumbers(input.rows);
    const UInt128 now = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
    UInt128 stamp = (now << kCounterBits) | (uuids[0] >> (129 - kCounterBits));
    {
        const std::scoped_lock lock(mutex);
        stamp = std::max(stamp, last);
        last = stamp + input.rows;
    }
    for (UInt128& uuid : uuids) {
        const UInt128 counter = ++stamp % (UInt128{1} << kCounterBits);
        uuid = withVersion((stamp >> kCounterBits << kUuidTimeShift) | (counter >> kLowCounterBits << 64) |
                               (counter % (1U << kLowCounterBits) << 32) | static_cast<UInt32>(uuid),
                           7);
    }
    return Column::fixed(std::move(uuids));
}

Binding generating(ColumnPtr (*generate)(const KernelInput&)) {
    return [generate](Call& call) {
        return call.returns(TypeId::UUID, generate, {.propagatesNulls = false, .deterministic = false});
    };
}

/// Microsoft's variant stores the first three groups with their low bytes first.
UInt128 reorderGroups(UInt128 bytes, bool microsoft) {
    if (!microsoft) return bytes;
    const UInt64 first = std::byteswap(static_cast<UInt32>(bytes));
    const UInt64 second = std::byteswap(static_cast<UInt16>(bytes >> 32));
    const UInt64 third = std::byteswap(static_cast<UInt16>(bytes >> 48));
    return (bytes >> 64 << 64) | (third << 48) | (second << 32) | first;
}

bool isMicrosoft(const Call& call) {
    const Int64 variant = call.size() > 1 ? call.constantInteger(1) : 1;
    if (variant != 1 && variant != 2) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "A UUID's variant is 1 or 2, not {}", variant);
    }
    return variant == 2;
}

ExprPtr bindUuidToBytes(Call& call) {
    call.require(0, call.type(0).isText() || call.type(0).is(TypeId::UUID), "a UUID");
    call.cast(0, TypeId::UUID);
    const auto reverseHalves = [](const void* uuids, const void* /*second*/, void* bytes, size_t rows) {
        vectorized([in = static_cast<const UInt64*>(uuids), out = static_cast<UInt64*>(bytes), rows] {
            for (size_t half = 0; half < 2 * rows; ++half) out[half] = std::byteswap(in[half]);
        });
    };
    Formula bytes(reverseHalves, Physical::UInt128, {Formula::argument(call, 0)});
    if (isMicrosoft(call)) bytes = rowByRow([](UInt128 plain) { return reorderGroups(plain, true); }, bytes);
    return call.returns(DataType::fixedString(16), bytes.kernel());
}

ExprPtr bindBytesToText(Call& call) {
    call.require(0, call.type(0) == DataType::fixedString(16), "a FixedString(16)");
    return call.returns(TypeId::String, rowKernel([microsoft = isMicrosoft(call)](Text& out, UInt128 bytes) {
                            writeUuid(swapHalves(std::byteswap(reorderGroups(bytes, microsoft))), out);
                        }));
}

DataType millisecondsIn(const Call& call, size_t zoneIndex) {
    return DataType::dateTime64(3, call.size() > zoneIndex ? call.constantString(zoneIndex) : "");
}

ExprPtr bindUuidTime(Call& call) {
    call.require(0, call.type(0).is(TypeId::UUID), "a UUID");
    return call.returns(millisecondsIn(call, 1), rowKernel([](UInt128 uuid) {
                            const UInt128 number = swapHalves(uuid);
                            return static_cast<Int64>((number >> 76) % 16 == 7 ? number >> kUuidTimeShift : 0);
                        }));
}

Int64 epochOf(const Call& call) { return call.size() > 1 ? call.constantInteger(1) : 0; }

void requireSnowflake(Call& call) {
    call.require(0, call.type(0).isUnsigned(), "a UInt64");
    call.cast(0, TypeId::UInt64);
}

Int64 millisecondsOf(UInt64 snowflake, Int64 epoch) {
    return static_cast<Int64>(snowflake >> kSnowflakeTimeShift) + epoch;
}

ExprPtr bindSnowflakeTime(Call& call) {
    requireSnowflake(call);
    return call.returns(millisecondsIn(call, 2),
                        vectorKernel([epoch = epochOf(call)](UInt64 id) { return millisecondsOf(id, epoch); }));
}

ExprPtr bindSnowflakeSeconds(Call& call) {
    requireSnowflake(call);
    const Formula id = Formula::argument(call, 0);
    const Formula milliseconds = inVectors([epoch = epochOf(call)](UInt64 x) { return millisecondsOf(x, epoch); }, id);
    const Formula isOutside = inVectors([](UInt64 x) { return x >= UInt64{1000} << 32; }, milliseconds);
    const auto refuse = [](const Value& culprit) {
        fail(ErrorCode::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "The time of the Snowflake ID {} does not fit a DateTime",
             culprit.as<UInt64>());
    };
    // A Float64 holds these numbers exactly, and vectors can divide it.
    const auto seconds = [](Float64 x) { return static_cast<UInt32>(x / 1000); };
    return inVectors(seconds, milliseconds.unless(isOutside, id, refuse))
        .bind(call, DataType::dateTime(millisecondsIn(call, 2).zoneName()));
}

ExprPtr bindTimeToSnowflake(Call& call) {
    call.require(0, call.type(0).isAnyDateTime(), "a DateTime or a DateTime64");
    const auto snowflakeOf = [epoch = epochOf(call)](Int64 milliseconds) {
        return static_cast<UInt64>(milliseconds - epoch) << kSnowflakeTimeShift;
    };
    if (call.type(0).is(TypeId::DateTime)) {
        return call.returns(TypeId::UInt64,
                            vectorKernel([=](UInt32 seconds) { return snowflakeOf(Int64{seconds} * 1000); }));
    }
    call.cast(0, DataType::dateTime64(3));
    return call.returns(TypeId::UInt64, vectorKernel(snowflakeOf));
}

void define(FunctionRegistry& registry) {
    registry.add({"generateUUIDv4",
                  "[tag]",
                  "A random UUID. Calls with different tags give different values.",
                  "substring(toString(generateUUIDv4()), 15, 1) => 4",
                  {0, 1},
                  generating(randomUuids),
                  Nulls::Handle});
    registry.add({"generateUUIDv7",
                  "[tag]",
                  "A random UUID that begins with the time, so that later ones are greater.",
                  "substring(toString(generateUUIDv7()), 15, 1) => 7",
                  {0, 1},
                  generating(timedUuids),
                  Nulls::Handle});
    registry.add({"UUIDToNum UUIDStringToNum",
                  "uuid[, variant]",
                  "The 16 bytes of a UUID or its text. Variant 2 is Microsoft's order.",
                  "hex(UUIDStringToNum('00112233-4455-6677-8899-aabbccddeeff', 2)) => 33221100554477668899AABBCCDDEEFF",
                  {1, 2},
                  bindUuidToBytes});
    registry.add({"UUIDNumToString",
                  "bytes[, variant]",
                  "The text of a UUID's 16 bytes.",
                  "UUIDNumToString(toFixedString('0123456789abcdef', 16)) => 30313233-3435-3637-3839-616263646566",
                  {1, 2},
                  bindBytesToText});
    registry.add({"UUIDv7ToDateTime",
                  "uuid[, zone]",
                  "The time in a version 7 UUID.",
                  "UUIDv7ToDateTime(toUUID('01900000-0000-7000-8000-000000000000'), 'UTC') => 2024-06-10 02:35:18.400",
                  {1, 2},
                  bindUuidTime});
    registry.add({"snowflakeIDToDateTime",
                  "id[, epoch[, zone]]",
                  "The second in a Snowflake ID, whose epoch is in milliseconds.",
                  "snowflakeIDToDateTime(7200000000000000000, 0, 'UTC') => 2024-05-25 05:09:29",
                  {1, 3},
                  bindSnowflakeSeconds});
    registry.add({"snowflakeIDToDateTime64",
                  "id[, epoch[, zone]]",
                  "The millisecond in a Snowflake ID.",
                  "snowflakeIDToDateTime64(7200000000000000000, 0, 'UTC') => 2024-05-25 05:09:29.531",
                  {1, 3},
                  bindSnowflakeTime});
    registry.add({"dateTimeToSnowflakeID dateTime64ToSnowflakeID",
                  "time[, epoch]",
                  "The first Snowflake ID of a time.",
                  "dateTimeToSnowflakeID(toDateTime(1)) => 4194304000",
                  {1, 2},
                  bindTimeToSnowflake});
}

const FunctionFamily kFamily("UUIDs", define);

}  // namespace
}  // namespace millrace
