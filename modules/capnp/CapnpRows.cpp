// Each row is a message of its own, after the table of its segments.

#include <capnp/any.h>
#include <capnp/serialize.h>

#include "CapnpSchema.h"
#include "base/Error.h"
#include "formats/binary/rows/RowInput.h"
#include "formats/binary/rows/RowOutput.h"
#include "types/Dispatch.h"

namespace millrace::capn {
namespace {

using capnp::AnyPointer;
using capnp::AnyStruct;
using capnp::word;
using Kind = Shape::Kind;

/// The two sections of a struct, for reading or for building.
template <class Struct>
struct Sections {
    explicit Sections(Struct value) : data(value.getDataSection()), pointers(value.getPointerSection()) {}

    decltype(std::declval<Struct>().getDataSection()) data;
    decltype(std::declval<Struct>().getPointerSection()) pointers;
};
using InputStruct = Sections<AnyStruct::Reader>;
using OutputStruct = Sections<AnyStruct::Builder>;

/// What lies past the end of a struct, as an older schema wrote it, is zero.
UInt64 load(const InputStruct& in, size_t offset, size_t width) {
    if ((offset + 1) * width > in.data.size()) return 0;
    UInt64 bits = 0;
    std::memcpy(&bits, in.data.begin() + (offset * width), sizeof(bits));
    return bits & (~UInt64{0} >> (64 - (width * 8)));
}

/// Of a list of neither bits nor structs.
capnp::ElementSize elementSize(const CapnpShape& element) {
    using capnp::ElementSize;
    constexpr std::array kByWidth{ElementSize::BYTE, ElementSize::TWO_BYTES, ElementSize::FOUR_BYTES,
                                  ElementSize::EIGHT_BYTES};
    if (element.slot == Slot::Data) return kByWidth[std::countr_zero(element.width)];
    return element.slot == Slot::Pointer ? ElementSize::POINTER : ElementSize::VOID;
}

void readField(const InputStruct& in, const Binding& to, RowBuilder& out);

void readStruct(const InputStruct& in, const Binding& to, RowBuilder& out) {
    if (to.kind == Kind::Union) {
        const size_t branch = load(in, to.as<CapnpShape>().discriminantOffset, sizeof(UInt16));
        if (branch >= to.members.size()) fail(ErrorCode::INCORRECT_DATA, "A union has no field {}", branch);
        return readField(in, to.members[branch], out);
    }
    for (const Binding& member : to.members) {
        if (!member.isSkipped()) readField(in, member, out);
    }
    out.endRecord(to);
}

void readNumber(UInt64 bits, const Binding& to, RowBuilder& out) {
    const auto& shape = to.as<CapnpShape>();
    if (shape.type.is(TypeId::Float32)) return out.putFloat(to, std::bit_cast<Float32>(static_cast<UInt32>(bits)));
    if (shape.type.is(TypeId::Float64)) return out.putFloat(to, std::bit_cast<Float64>(bits));
    if (!shape.type.isSignedInteger()) return out.putUnsigned(to, bits);
    const size_t unused = 64 - (shape.width * 8);
    out.putInteger(to, static_cast<Int64>(bits << unused) >> unused);
}

void readList(const AnyPointer::Reader& pointer, const Binding& to, RowBuilder& out) {
    const Binding& element = to.members[0];
    if (element.as<CapnpShape>().slot == Slot::Bit) {
        for (const bool bit : pointer.getAs<capnp::List<bool>>()) out.putInteger(element, bit ? 1 : 0);
    } else {
        const bool areStructs = element.kind == Kind::Record || element.kind == Kind::Union;
        const auto list = pointer.getAs<capnp::AnyList>();
        if (list.size() != 0 && list.getElementSize() != capnp::ElementSize::INLINE_COMPOSITE && !areStructs &&
            list.getElementSize() != elementSize(element.as<CapnpShape>())) {
            fail(ErrorCode::INCORRECT_DATA, "The list of column {} has elements of another size than the schema's",
                 out.mapping().columnName(to.place));
        }
        for (const AnyStruct::Reader each : list.as<capnp::List<AnyStruct>>())
            areStructs ? readStruct(InputStruct(each), element, out) : readField(InputStruct(each), element, out);
    }
    out.endList(to);
}

void readField(const InputStruct& in, const Binding& to, RowBuilder& out) {
    const auto& shape = to.as<CapnpShape>();
    switch (shape.slot) {
        case Slot::None: return to.kind == Kind::Null ? out.putNull(to) : readStruct(in, to, out);
        case Slot::Bit: return out.putUnsigned(to, ((load(in, to.tag / 8, 1) >> (to.tag % 8)) & 1) ^ shape.mask);
        case Slot::Data: return readNumber(load(in, to.tag, shape.width) ^ shape.mask, to, out);
        case Slot::Pointer: break;
    }
    const AnyPointer::Reader pointer = to.tag < in.pointers.size() ? in.pointers[to.tag] : AnyPointer::Reader();
    if (to.kind == Kind::List) return readList(pointer, to, out);
    if (!shape.isScalar()) return readStruct(InputStruct(pointer.getAs<AnyStruct>()), to, out);
    if (pointer.isNull()) return out.putFallback(to);
    const auto bytes =
        to.kind == Kind::Text ? pointer.getAs<capnp::Text>().asArray() : pointer.getAs<capnp::Data>().asChars();
    out.putBytes(to, {bytes.begin(), bytes.size()});
}

std::string_view readMessage(ByteReader& in) {
    const std::string_view start = in.rest();
    const size_t segments = size_t{in.read<UInt32>()} + 1;
    // One more number makes the table end at a whole word.
    ByteReader table(in.readBytes(checkedLength((segments | 1) * sizeof(UInt32))));
    size_t words = 0;
    for (size_t i = 0; i < segments; ++i) words += table.read<UInt32>();
    in.readBytes(checkedLength(words * sizeof(word)));
    return start.substr(0, start.size() - in.rest().size());
}

class Decoder final : public RowDecoder {
public:
    RowRun cut(ByteSource& source) override { return cutRows(source, readMessage); }

    void decode(ByteReader& in, const Binding& row, RowBuilder& out) const override {
        const std::string_view bytes = readMessage(in);
        if (row.isSkipped()) return;
        const size_t words = bytes.size() / sizeof(word);
        // Pointers may share their targets, and an empty element counts as a word, so a little is allowed to be more.
        const capnp::ReaderOptions limits{.traversalLimitInWords = (words * 8) + (1 << 16),
                                          .nestingLimit = kMaxNesting};
        try {
            capnp::FlatArrayMessageReader message({reinterpret_cast<const word*>(bytes.data()), words}, limits);
            readStruct(InputStruct(message.getRoot<AnyStruct>()), row, out);
        } catch (const kj::Exception& error) {
            fail(ErrorCode::INCORRECT_DATA, "A message is damaged, or has another schema: {}", messageOf(error));
        }
    }
};

class Encoder final : kj::OutputStream {
public:
    Encoder(RowSource& source, PodVector<char>& out) : source_(source), out_(out), firstSegment_(kSegmentWords, 0) {}

    void writeRow(size_t row) {
        const Binding& root = source_.mapping().row();
        try {
            capnp::MallocMessageBuilder message({reinterpret_cast<word*>(firstSegment_.data()), kSegmentWords});
            writePointer(message.getRoot<AnyPointer>(), root, row);
            capnp::writeMessage(*this, message);
        } catch (const kj::Exception& error) {
            fail(ErrorCode::CAPN_PROTO_BAD_CAST, "A row does not fit a message: {}", messageOf(error));
        }
    }

private:
    static constexpr size_t kSegmentWords = 8192;

    void write(const void* bytes, size_t count) override { out_.append({static_cast<const char*>(bytes), count}); }

    static void store(OutputStruct& out, size_t offset, size_t width, UInt64 bits) {
        dispatchWidth(width, [&]<class T>() { reinterpret_cast<T*>(out.data.begin())[offset] = static_cast<T>(bits); });
    }

    UInt64 bitsOf(const Binding& from, size_t row) const {
        source_.requireValue(from, row);
        if (from.kind != Kind::Float) return source_.integer(from, row);
        const Float64 number = source_.real(from, row);
        if (from.shape->type.is(TypeId::Float64)) return std::bit_cast<UInt64>(number);
        return std::bit_cast<UInt32>(static_cast<Float32>(number));
    }

    void writeStruct(OutputStruct& out, const Binding& from, size_t row) {
        if (from.kind == Kind::Union) {
            const bool isNull = source_.isNull(from, row);
            const size_t branch = (from.members[0].kind == Kind::Null) == isNull ? 0 : 1;
            store(out, from.as<CapnpShape>().discriminantOffset, sizeof(UInt16), branch);
            return writeField(out, from.members[branch], row);
        }
        if (from.form == Binding::Form::Tuple) source_.requireValue(from, row);
        for (const Binding& member : from.members) {
            if (!member.isSkipped()) writeField(out, member, row);
        }
    }

    void writeField(OutputStruct& out, const Binding& from, size_t row) {
        const auto& shape = from.as<CapnpShape>();
        switch (shape.slot) {
            case Slot::None:
                if (from.kind != Kind::Null) writeStruct(out, from, row);
                return;
            case Slot::Bit:
                out.data[from.tag / 8] |= ((bitsOf(from, row) != 0 ? 1 : 0) ^ shape.mask) << (from.tag % 8);
                return;
            case Slot::Data: return store(out, from.tag, shape.width, bitsOf(from, row) ^ shape.mask);
            case Slot::Pointer: return writePointer(out.pointers[from.tag], from, row);
        }
    }

    void writePointer(AnyPointer::Builder pointer, const Binding& from, size_t row) {
        const auto& shape = from.as<CapnpShape>();
        if (from.kind == Kind::List) return writeList(pointer, from, row);
        if (!shape.isScalar()) {
            OutputStruct out(pointer.initAsAnyStruct(shape.dataWords, shape.pointers));
            return writeStruct(out, from, row);
        }
        source_.requireValue(from, row);
        const std::string_view bytes = source_.bytes(from, row);
        const size_t length = checkedLength(bytes.size());
        std::ranges::copy(bytes, from.kind == Kind::Text ? pointer.initAs<capnp::Text>(length).begin()
                                                         : pointer.initAs<capnp::Data>(length).asChars().begin());
    }

    void writeList(AnyPointer::Builder pointer, const Binding& from, size_t row) {
        const Binding& element = from.members[0];
        const auto& shape = element.as<CapnpShape>();
        const auto rows = source_.elements(from, row);
        const size_t count = checkedLength(rows.size());
        if (shape.slot == Slot::Bit) {
            auto bits = pointer.initAs<capnp::List<bool>>(count);
            for (size_t i = 0; i < count; ++i) bits.set(i, bitsOf(element, rows[i]) != 0);
            return;
        }
        const bool areStructs = element.kind == Kind::Record || element.kind == Kind::Union;
        auto list = areStructs ? pointer.initAsListOfAnyStruct(shape.dataWords, shape.pointers, count)
                               : pointer.initAsAnyList(elementSize(shape), count).as<capnp::List<AnyStruct>>();
        for (size_t i = 0; i < count; ++i) {
            OutputStruct out(list[i]);
            areStructs ? writeStruct(out, element, rows[i]) : writeField(out, element, rows[i]);
        }
    }

    RowSource& source_;
    PodVector<char>& out_;
    /// A builder takes it all zeros, and leaves it so.
    PodVector<UInt64> firstSegment_;
};

RowMapping mappingOf(const Header& header, const Settings& settings) {
    RowMapping mapping(loadSchema(header, settings), header, settings);
    mapping.requireAllColumns();
    return mapping;
}

Header inferSchema(const ByteSourcePtr& /*source*/, const Settings& settings) {
    return loadSchema({}, settings)
        .inferColumns(settings.flag("input_format_capn_proto_skip_fields_with_unsupported_types_in_schema_inference"));
}

std::unique_ptr<FormatReader> makeReader(const ReadRequest& request, const Settings& settings) {
    return makeRowReader(request, settings, mappingOf(request.schema, settings), std::make_unique<Decoder>());
}

std::unique_ptr<FormatWriter> makeWriter(ByteSinkPtr sink, const Header& header, const Settings& settings,
                                         bool /*appending*/) {
    const auto encode = [](RowSource& source, PodVector<char>& out) {
        Encoder encoder(source, out);
        for (size_t row = 0; row < source.rows(); ++row) encoder.writeRow(row);
    };
    return makeEncodingWriter(std::move(sink), rowEncoder(mappingOf(header, settings), encode));
}

}  // namespace

extern "C" const FormatDefinition kCapnProtoInput{.inferSchema = inferSchema, .read = makeReader};
extern "C" const FormatDefinition kCapnProtoOutput{.write = makeWriter};

}  // namespace millrace::capn
