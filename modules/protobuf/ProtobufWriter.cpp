#include "ProtobufSchema.h"
#include "base/Error.h"
#include "formats/binary/rows/RowOutput.h"

namespace millrace::proto {
namespace {

using Form = Binding::Form;

class Encoder {
public:
    Encoder(RowSource& source, PodVector<char>& bytes) : source_(source), bytes_(bytes), out_(bytes) {}

    void writeRow(Framing framing, size_t row) {
        const Binding& message = source_.mapping().row();
        if (framing == Framing::Single) return writeFields(message, row);
        if (framing == Framing::List) writeKey(1, WireType::Sized);
        writeMessage(message, row);
    }

private:
    void writeKey(UInt64 number, WireType type) { out_.writeVarint((number * 8) + std::to_underlying(type)); }

    /// Leaves one byte for a length that is not yet known, which is mostly enough.
    size_t beginSized() {
        bytes_.push_back(0);
        return bytes_.size();
    }

    size_t endSized(size_t start) {
        const size_t length = bytes_.size() - start;
        if (length < 0x80) {
            bytes_[start - 1] = static_cast<char>(length);
            return length;
        }
        out_.writeVarint(length);
        std::array<char, 10> varint{};
        const size_t width = bytes_.size() - start - length;
        std::memcpy(varint.data(), &bytes_[start + length], varint.size());
        std::memmove(&bytes_[start - 1 + width], &bytes_[start], length);
        std::memcpy(&bytes_[start - 1], varint.data(), width);
        bytes_.pop_back();
        return length;
    }

    size_t writeMessage(const Binding& message, size_t row) {
        const size_t start = beginSized();
        writeFields(message, row);
        return endSized(start);
    }

    /// Returns whether it was other than zero or empty.
    [[gnu::always_inline]] bool writeValue(const Binding& from, size_t row) {
        const auto varint = [this](UInt64 bits) {
            out_.writeVarint(bits);
            return bits != 0;
        };
        const auto fixed = [this](auto bits) {
            out_.write(bits);
            return bits != 0;
        };
        switch (from.as<ProtobufShape>().encoding) {
            case Encoding::Zigzag: return varint(toZigzag(source_.integer(from, row)));
            case Encoding::Fixed32: return fixed(static_cast<UInt32>(source_.integer(from, row)));
            case Encoding::Fixed64: return fixed(source_.integer(from, row));
            case Encoding::Float: return fixed(std::bit_cast<UInt32>(static_cast<Float32>(source_.real(from, row))));
            case Encoding::Double: return fixed(std::bit_cast<UInt64>(source_.real(from, row)));
            case Encoding::Bytes: {
                const std::string_view text = source_.bytes(from, row);
                out_.writeString(text);
                return !text.empty();
            }
            case Encoding::Message: return writeMessage(from, row) != 0;
            default: return varint(source_.integer(from, row));
        }
    }

    void writeList(const Binding& list, size_t row) {
        const auto& shape = list.as<ProtobufShape>();
        const Binding& element = list.members[0];
        const auto elements = source_.elements(list, row);
        if (elements.empty()) return;
        if (shape.isPacked) writeKey(list.tag, WireType::Sized);
        const size_t start = shape.isPacked ? beginSized() : 0;
        for (const size_t each : elements) {
            if (element.form != Form::Other) source_.requireValue(element, each);
            if (!shape.isPacked) writeKey(list.tag, shape.wireType);
            writeValue(element, each);
        }
        if (shape.isPacked) endSized(start);
    }

    /// A NULL is left out, so a zero in a Nullable column is not.
    void writeFields(const Binding& message, size_t row) {
        const std::vector<size_t>& required = message.as<ProtobufShape>().required;
        for (const size_t position : required) source_.requireValue(message.members[position], row);
        for (const Binding& field : message.members) {
            if (field.isSkipped()) continue;
            const auto& shape = field.as<ProtobufShape>();
            if (shape.isList()) {
                writeList(field, row);
            } else if (!source_.isNull(field, row)) {
                const size_t start = bytes_.size();
                writeKey(field.tag, shape.wireType);
                if (writeValue(field, row) || source_.isNullable(field)) continue;
                if (shape.omitsZero || (field.form != Form::Scalar && required.empty())) bytes_.resize(start);
            }
        }
    }

    RowSource& source_;
    PodVector<char>& bytes_;
    ByteWriter out_;
};

/// Holds all the rows back, since their length comes first.
class ListSink final : public ByteSink {
public:
    explicit ListSink(ByteSinkPtr sink) : sink_(std::move(sink)) {}

    void write(std::string_view bytes) override {
        parts_.emplace_back(bytes);
        length_ += bytes.size();
    }

    void finish() override {
        PodVector<char> length;
        ByteWriter(length).writeVarint(length_);
        sink_->write(std::string_view(length));
        for (const PodVector<char>& part : parts_) sink_->write(std::string_view(part));
        sink_->finish();
    }

private:
    ByteSinkPtr sink_;
    std::vector<PodVector<char>> parts_;
    size_t length_ = 0;
};

void requireColumnsOfRequiredFields(const Binding& binding) {
    if (binding.isSkipped()) return;
    for (const size_t position : binding.as<ProtobufShape>().required) {
        if (!binding.members[position].isSkipped()) continue;
        fail(ErrorCode::NO_COLUMN_SERIALIZED_TO_REQUIRED_PROTOBUF_FIELD, "There is no column for the required field {}",
             binding.shape->members[position].name);
    }
    for (const Binding& member : binding.members) requireColumnsOfRequiredFields(member);
}

FormatDefinition output(Framing framing) {
    return {.write = [framing](ByteSinkPtr sink, const Header& header, const Settings& settings, bool /*appending*/) {
        RowMapping mapping(loadSchema(framing, header, settings), header, settings);
        mapping.requireAnyColumn(ErrorCode::NO_COLUMNS_SERIALIZED_TO_PROTOBUF_FIELDS);
        requireColumnsOfRequiredFields(mapping.row());
        const auto encode = [framing, rows = std::make_shared<std::atomic<size_t>>()](RowSource& source,
                                                                                      PodVector<char>& bytes) {
            if (framing == Framing::Single && rows->fetch_add(source.rows()) + source.rows() > 1)
                fail(ErrorCode::NO_ROW_DELIMITER, "ProtobufSingle holds one row, and there are more");
            Encoder encoder(source, bytes);
            for (size_t row = 0; row < source.rows(); ++row) encoder.writeRow(framing, row);
        };
        if (framing == Framing::List) sink = std::make_shared<ListSink>(std::move(sink));
        return makeEncodingWriter(std::move(sink), rowEncoder(std::move(mapping), encode));
    }};
}

}  // namespace

extern "C" const FormatDefinition kProtobufOutput = output(Framing::Delimited);
extern "C" const FormatDefinition kProtobufSingleOutput = output(Framing::Single);
extern "C" const FormatDefinition kProtobufListOutput = output(Framing::List);

}  // namespace millrace::proto
