#include <charconv>

#include "base/ByteScan.h"
#include "base/Quoting.h"
#include "columns/text/ScalarText.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Composition.h"

// An IPv6 address is handled as its column stores it, and as a number only for arithmetic.

namespace millrace {
namespace {

using View = std::string_view;

constexpr UInt128 kMappedPrefix = UInt128{0xFFFF} << 32;

UInt128 mappedToIPv6(UInt32 address) { return std::byteswap(kMappedPrefix | address); }

/// For each number of bits, the address that has only so many of its first bits set.
template <class Address>
constexpr auto kPrefixMasks = [] {
    std::array<Address, 256> masks{};
    for (size_t bits = 0; bits < masks.size(); ++bits) {
        const Address mask = bits >= sizeof(Address) * 8 ? ~Address{0} : ~(~Address{0} >> bits);
        masks[bits] = sizeof(Address) == sizeof(UInt128) ? std::byteswap(mask) : mask;
    }
    return masks;
}();

void requireIPv4(Call& call) {
    const DataType type = call.type(0);
    call.require(0, type.is(TypeId::IPv4) || (type.isUnsigned() && type.width() <= 4), "an IPv4 or a UInt32");
    if (type.isUnsigned()) call.cast(0, TypeId::UInt32);
}

void requireIPv6(const Call& call) {
    const DataType type = call.type(0);
    call.require(0, type.is(TypeId::IPv6) || type == DataType::fixedString(16), "an IPv6 or a FixedString(16)");
}

void requireByte(Call& call, size_t index) {
    call.require(index, call.type(index).isInteger(), "an integer");
    call.cast(index, TypeId::UInt8);
}

Binding writingIPv4(bool hidesHost) {
    return [hidesHost](Call& call) {
        requireIPv4(call);
        return call.returns(TypeId::String, rowKernel([hidesHost](Text& out, UInt32 address) {
                                writeIPv4(hidesHost ? address | 0xFF : address, out);
                                if (hidesHost) std::fill_n(out.end() - 3, 3, 'x');
                            }));
    };
}

ExprPtr bindIPv6Text(Call& call) {
    requireIPv6(call);
    return call.returns(TypeId::String, rowKernel([](Text& out, UInt128 address) { writeIPv6(address, out); }));
}

/// Unlike toIPv4, these functions take no zeros in front of a number, which some systems would read as octal.
UInt32 requirePlainIPv4(View text) {
    if (const std::optional<UInt32> address = parsePlainIPv4(text)) return *address;
    fail(ErrorCode::CANNOT_PARSE_IPV4, "{} is not an IPv4 address", quote(text));
}

UInt128 requireIPv6Text(View text) {
    if (const std::optional<UInt128> address = parseIPv6(text)) return *address;
    fail(ErrorCode::CANNOT_PARSE_IPV6, "{} is not an IPv6 address", quote(text));
}

/// A function of text that gives the 16 bytes of an address.
Binding asBytes(const Binding& parse) {
    return [parse](Call& call) {
        const ExprPtr address = parse(call);
        return relabel(address, DataType::fixedString(sizeof(UInt128)).nullable(address->type.isNullable()));
    };
}

ExprPtr bindIPv4ToIPv6(Call& call) {
    const DataType result = call.type(0).is(TypeId::IPv4) ? TypeId::IPv6 : DataType::fixedString(16);
    requireIPv4(call);
    return call.returns(result, rowKernel([](UInt32 address) { return mappedToIPv6(address); }));
}

ExprPtr bindCutIPv6(Call& call) {
    requireIPv6(call);
    requireByte(call, 1);
    requireByte(call, 2);
    return call.returns(TypeId::String, rowKernel([](Text& out, UInt128 address, UInt8 cut, UInt8 cutIfMapped) {
                            if (std::max(cut, cutIfMapped) > 16) {
                                fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "cutIPv6 can cut at most 16 bytes");
                            }
                            const UInt128 number = std::byteswap(address);
                            const size_t kept = 16 - (number >> 32 == kMappedPrefix >> 32 ? cutIfMapped : cut);
                            writeIPv6(address & kPrefixMasks<UInt128>[kept * 8], out);
                        }));
}

template <class Address>
ExprPtr bindRange(Call& call) {
    constexpr bool kIsIPv4 = sizeof(Address) == 4;
    kIsIPv4 ? requireIPv4(call) : requireIPv6(call);
    requireByte(call, 1);
    const DataType element = kIsIPv4 ? TypeId::IPv4 : TypeId::IPv6;
    return call.returns(DataType::tuple({element, element}), [](const KernelInput& input) {
        const Columns flat = flatten(input.columns);
        const Address* addresses = flat[0]->values<Address>().data();
        const UInt8* bits = flat[1]->values<UInt8>().data();
        PodVector<Address> lower(input.rows);
        PodVector<Address> upper(input.rows);
        Address* last = upper.data();
        for (Address& first : lower) {
            const Address mask = kPrefixMasks<Address>[*bits++];
            const Address address = *addresses++;
            first = address & mask;
            *last++ = address | ~mask;
        }
        return Column::tuple({Column::fixed(std::move(lower)), Column::fixed(std::move(upper))}, input.rows);
    });
}

/// An IPv4 subnet is kept as the IPv6 one that stands for it.
struct Subnet {
    explicit Subnet(View range) : isIPv6(range.contains(':')) {
        const size_t slash = range.find('/');
        const View length = range.substr(slash + 1);
        const std::optional<UInt128> parsed = parseIPv6(range.substr(0, slash));
        size_t bits = 0;
        const auto [end, error] = std::from_chars(length.begin(), length.end(), bits);
        if (!parsed || error != std::errc() || end != length.end() || bits > (isIPv6 ? 128 : 32)) {
            fail(ErrorCode::CANNOT_PARSE_TEXT, "{} is not a range such as 10.0.0.0/8", quote(range));
        }
        network = *parsed;
        mask = kPrefixMasks<UInt128>[isIPv6 ? bits : bits + 96];
    }

    bool contains(View address) const {
        if (const std::optional<UInt32> short4 = parsePlainIPv4(address))
            return !isIPv6 && covers(mappedToIPv6(*short4));
        const std::optional<UInt128> candidate = parseIPv6(address);
        if (!candidate) fail(ErrorCode::CANNOT_PARSE_TEXT, "{} is not an IP address", quote(address));
        return isIPv6 && covers(*candidate);
    }
    bool covers(UInt128 address) const { return ((address ^ network) & mask) == 0; }

    bool isIPv6;
    UInt128 network;
    UInt128 mask;
};

ExprPtr bindInRange(Call& call) {
    if (call.type(0).is(TypeId::IPv4) || call.type(0).is(TypeId::IPv6)) call.cast(0, TypeId::String);
    for (size_t i = 0; i < 2; ++i) call.require(i, call.type(i).isText(), "a string");
    const ExprPtr inRange = call.returns(TypeId::UInt8, [](const KernelInput& input) {
        const TextRows addresses(input[0]);
        const TextRows ranges(input[1]);
        PodVector<UInt8> flags(input.rows);
        Subnet subnet(ranges[0]);
        for (size_t row = 0; row < input.rows; ++row) {
            if (row > 0 && !input[1].isConstant() && ranges[row] != ranges[row - 1]) subnet = Subnet(ranges[row]);
            flags[row] = static_cast<UInt8>(subnet.contains(addresses[row]));
        }
        return Column::fixed(std::move(flags));
    });
    return call[0]->type.isNullable() ? call.apply("ifNull", {inRange, unsignedLiteral(0)}) : inRange;
}

void define(FunctionRegistry& registry) {
    const auto add = [&](View names, View signature, View summary, View example, Binding bind) {
        const size_t arity = 1 + std::ranges::count(signature, ',');
        registry.add({names, signature, summary, example, {arity}, std::move(bind)});
    };
    add("IPv4NumToString INET_NTOA*", "n", "The text of an IPv4 address.", "IPv4NumToString(167772161) => 10.0.0.1",
        writingIPv4(false));
    add("IPv4NumToStringClassC", "n", "The text of an IPv4 address, with `xxx` for its last byte.",
        "IPv4NumToStringClassC(167772161) => 10.0.0.xxx", writingIPv4(true));
    add("IPv4StringToNum INET_ATON*", "text", "An IPv4 address as a UInt32.",
        "IPv4StringToNum('10.0.0.1') => 167772161", perRow([](View text) { return requirePlainIPv4(text); }));
    add("IPv4StringToNumOrDefault", "text", "IPv4StringToNum, or 0 for other text.",
        "IPv4StringToNumOrDefault('x') => 0", perRow([](View text) { return parsePlainIPv4(text).value_or(0); }));
    add("IPv4StringToNumOrNull", "text", "IPv4StringToNum, or NULL for other text.",
        "IPv4StringToNumOrNull('x') => \\N", perRow([](View text) { return parsePlainIPv4(text); }));
    add("IPv6NumToString INET6_NTOA*", "bytes", "The text of an IPv6 address.",
        "IPv6NumToString(toIPv6('1:0::2')) => 1::2", bindIPv6Text);
    add("IPv6StringToNum INET6_ATON*", "text", "An IPv6 address as a FixedString(16).",
        "hex(IPv6StringToNum('1::2')) => 00010000000000000000000000000002",
        asBytes(perRow([](View text) { return requireIPv6Text(text); })));
    add("IPv6StringToNumOrDefault", "text", "IPv6StringToNum, or zeros for other text.",
        "IPv6NumToString(IPv6StringToNumOrDefault('x')) => ::",
        asBytes(perRow([](View text) { return parseIPv6(text).value_or(0); })));
    add("IPv6StringToNumOrNull", "text", "IPv6StringToNum, or NULL for other text.",
        "IPv6StringToNumOrNull('x') => \\N", asBytes(perRow([](View text) { return parseIPv6(text); })));
    add("IPv4ToIPv6", "address", "The IPv6 address that stands for an IPv4 one.",
        "IPv6NumToString(IPv4ToIPv6(167772161)) => ::ffff:10.0.0.1", bindIPv4ToIPv6);
    add("cutIPv6", "address, bytes, bytesOfIPv4", "The text of an address with its last bytes zeroed.",
        "cutIPv6(toIPv6('1:2::3'), 2, 1) => 1:2::", bindCutIPv6);
    add("IPv4CIDRToRange", "address, bits", "The first and last addresses of a subnet.",
        "IPv4CIDRToRange(toIPv4('10.1.2.3'), 16) => ('10.1.0.0','10.1.255.255')", bindRange<UInt32>);
    add("IPv6CIDRToRange", "address, bits", "The first and last addresses of a subnet.",
        "IPv6CIDRToRange(toIPv6('1::2'), 120) => ('1::','1::ff')", bindRange<UInt128>);
    add("isIPAddressInRange", "address, range", "Whether an address lies in a subnet.",
        "isIPAddressInRange('10.1.2.3', '10.0.0.0/8') => 1", bindInRange);
    add("isIPv4String", "text", "Whether text is an IPv4 address.", "isIPv4String('10.0.0.256') => 0",
        perRow([](View text) { return parsePlainIPv4(text).has_value(); }));
    add("isIPv6String", "text", "Whether text is an IPv6 address.", "isIPv6String('::1') => 1",
        perRow([](View text) { return findByte(text.begin(), text.end(), ':') != text.end() && parseIPv6(text); }));
}

const FunctionFamily kFamily("IP addresses", define);

}  // namespace
}  // namespace millrace
