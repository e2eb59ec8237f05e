#include "ProtobufSchema.h"
#include "formats/binary/BinaryInput.h"
#include "formats/binary/rows/RowInput.h"

namespace millrace::proto {
namespace {

WireType wireTypeOf(UInt64 key) { return static_cast<WireType>(key % 8); }

[[noreturn]] void failMalformed(std::string_view cause) {
    fail(ErrorCode::UNKNOWN_PROTOBUF_FORMAT,
         "{}. The data is damaged, has another schema, or is not framed as this format is", cause);
}

void skipField(ByteReader& in, UInt64 key, size_t depth = 0) {
    switch (wireTypeOf(key)) {
        case WireType::Varint: in.readVarint(); return;
        case WireType::Fixed64: in.read<UInt64>(); return;
        case WireType::Sized: in.readString(); return;
        case WireType::Fixed32: in.read<UInt32>(); return;
        case WireType::StartGroup:
            if (depth > kMaxNesting) fail(ErrorCode::TOO_DEEP_RECURSION, "Groups nest over {} deep", kMaxNesting);
            for (key = in.readVarint(); wireTypeOf(key) != WireType::EndGroup; key = in.readVarint())
                skipField(in, key, depth + 1);
            return;
        default: failMalformed(fmt::format("Field {} has the wire type {}", key / 8, key % 8));
    }
}

void readMessage(std::string_view bytes, const Binding& message, RowBuilder& out);

[[gnu::always_inline]] inline void readValue(ByteReader& in, const Binding& to, RowBuilder& out) {
    const auto& shape = to.as<ProtobufShape>();
    switch (shape.encoding) {
        case Encoding::Signed32: {
            // Some writers do not extend the sign to 64 bits.
            const UInt64 bits = in.readVarint();
            return out.putInteger(to, bits <= UINT32_MAX ? static_cast<Int32>(bits) : static_cast<Int64>(bits));
        }
        case Encoding::Signed: return out.putInteger(to, static_cast<Int64>(in.readVarint()));
        case Encoding::Unsigned: return out.putUnsigned(to, in.readVarint());
        case Encoding::Zigzag: return out.putInteger(to, fromZigzag(in.readVarint()));
        case Encoding::Fixed32:
            return out.putInteger(to,
                                  shape.type.is(TypeId::Int32) ? Int64{in.read<Int32>()} : Int64{in.read<UInt32>()});
        case Encoding::Fixed64:
            return shape.type.is(TypeId::Int64) ? out.putInteger(to, in.read<Int64>())
                                                : out.putUnsigned(to, in.read<UInt64>());
        case Encoding::Float: return out.putFloat(to, in.read<Float32>());
        case Encoding::Double: return out.putFloat(to, in.read<Float64>());
        case Encoding::Bytes: return out.putBytes(to, in.readString());
        case Encoding::Message: return readMessage(in.readString(), to, out);
    }
}

/// Fields mostly come in order, so the search begins at the last one, whose position is in `last`.
const Binding* findField(const Binding& message, UInt64 number, size_t& last) {
    const size_t count = message.members.size();
    for (size_t tries = 0, i = last; tries < count; ++tries, i = i + 1 == count ? 0 : i + 1) {
        if (message.members[i].tag == number) return &message.members[last = i];
    }
    return nullptr;
}

/// Of a field that is not repeated and comes twice, the last value counts.
void dropEarlierValue(const Binding& field, RowBuilder& out) {
    if (field.kind == Shape::Kind::Record) {
        fail(ErrorCode::PROTOBUF_FIELD_NOT_REPEATED, "The message of column {} comes twice, but is not repeated",
             out.mapping().columnName(field.place));
    }
    out[field.place].truncate(out[field.place].size() - 1);
}

void readMessage(std::string_view bytes, const Binding& message, RowBuilder& out) {
    size_t last = 0;
    for (ByteReader in(bytes); !in.atEnd();) {
        const UInt64 key = in.readVarint();
        if (key / 8 == 0) failMalformed("A field has the number 0");
        const Binding* field = findField(message, key / 8, last);
        if (field == nullptr || field->isSkipped()) {
            skipField(in, key);
            continue;
        }
        const bool isList = field->shape->isList();
        const Binding& value = isList ? field->members[0] : *field;
        if (std::exchange(out.seen(*field), 1) != 0 && !isList) dropEarlierValue(*field, out);
        if (wireTypeOf(key) == field->as<ProtobufShape>().wireType) {
            readValue(in, value, out);
        } else if (isList && wireTypeOf(key) == WireType::Sized) {
            for (ByteReader packed(in.readString()); !packed.atEnd();) readValue(packed, value, out);
        } else {
            failMalformed(fmt::format("The field of column {} has the wire type {}",
                                      out.mapping().columnName(field->place), key % 8));
        }
    }
    for (const Binding& field : message.members) {
        if (std::exchange(out.seen(field), 0) != 0) {
            if (field.shape->isList()) out.endList(field);
        } else if (message.form == Binding::Form::Wrapper && field.form == Binding::Form::Scalar) {
            // A wrapper that is there holds a value, though it need not write a zero.
            out.putFallback(field);
        } else {
            out.putAbsent(field);
        }
    }
    out.endRecord(message);
}

class Decoder final : public RowDecoder {
public:
    explicit Decoder(Framing framing) : framing_(framing) {}

    RowRun cut(ByteSource& source) override {
        if (framing_ == Framing::Single) return cutSingle(source);
        if (framing_ == Framing::List) return cutList(source);
        return cutRows(source, [](ByteReader& in) { in.readBytes(checkedLength(in.readVarint())); });
    }

    void decode(ByteReader& in, const Binding& row, RowBuilder& out) const override {
        if (framing_ == Framing::List) in.readVarint();
        const std::string_view message = framing_ == Framing::Single ? in.readBytes(in.rest().size()) : in.readString();
        if (!row.isSkipped()) readMessage(message, row, out);
    }

private:
    /// An empty input is taken for no row, and not for a row of zeros.
    static RowRun cutSingle(ByteSource& source) {
        const std::string_view message = source.peek(kMaxRunBytes + 1);
        source.skip(checkedLength(message.size()));
        return {.bytes = PodVector<char>(message), .rows = message.empty() ? 0U : 1U};
    }

    RowRun cutList(ByteSource& source) {
        while (leftInList_ == 0) {
            if (source.peek(1).empty()) return {};
            leftInList_ = BinaryInput(source).varint();
        }
        RowRun run = cutRows(source, [this](ByteReader& in) {
            const size_t before = in.rest().size();
            // The run ends with the list.
            if (leftInList_ == 0 || wireTypeOf(in.readVarint()) != WireType::Sized)
                failMalformed("A row is not a message");
            in.readBytes(checkedLength(in.readVarint()));
            if (before - in.rest().size() > leftInList_) failMalformed("A row goes past the end of the list");
            leftInList_ -= before - in.rest().size();
        });
        if (run.rows == 0) fail(ErrorCode::CANNOT_READ_ALL_DATA, "The list lacks its last {} bytes", leftInList_);
        return run;
    }

    Framing framing_;
    UInt64 leftInList_ = 0;
};

FormatDefinition input(Framing framing) {
    const auto inferSchema = [framing](const ByteSourcePtr& /*source*/, const Settings& settings) {
        return loadSchema(framing, {}, settings)
            .inferColumns(
                settings.flag("input_format_protobuf_skip_fields_with_unsupported_types_in_schema_inference"));
    };
    const auto read = [framing](const ReadRequest& request, const Settings& settings) {
        RowMapping mapping(loadSchema(framing, request.schema, settings), request.schema, settings);
        mapping.requireAnyColumn(ErrorCode::NO_COLUMNS_SERIALIZED_TO_PROTOBUF_FIELDS);
        return makeRowReader(request, settings, std::move(mapping), std::make_unique<Decoder>(framing));
    };
    return {.inferSchema = inferSchema, .read = read};
}

}  // namespace

extern "C" const FormatDefinition kProtobufInput = input(Framing::Delimited);
extern "C" const FormatDefinition kProtobufSingleInput = input(Framing::Single);
extern "C" const FormatDefinition kProtobufListInput = input(Framing::List);

}  // namespace millrace::proto
