#include "Thrift.h"

namespace millrace::pq {
namespace {

constexpr size_t kMaxDepth = 32;
/// The greatest length of a list, and step between the numbers of fields, that share a byte with a type.
constexpr size_t kShortList = 14;
constexpr int kShortStep = 15;

}  // namespace

void ThriftReader::take(ThriftType type) {
    if (std::exchange(type_, ThriftType::None) != type) failDamaged("a field of its metadata has the wrong type");
}

Int64 ThriftReader::integer() {
    const ThriftType type = type_;
    take(std::clamp(type, ThriftType::I8, ThriftType::I64));
    return type == ThriftType::I8 ? static_cast<Int8>(takeByte(bytes_)) : takeSignedVarint(bytes_);
}

size_t ThriftReader::count() {
    const Int64 value = integer();
    if (value < 0) failDamaged("a size is negative");
    return value;
}

bool ThriftReader::boolean() {
    const bool value = type_ == ThriftType::True;
    take(value ? ThriftType::True : ThriftType::False);
    return value;
}

std::string_view ThriftReader::binary() {
    take(ThriftType::Binary);
    return takeBytes(bytes_, takeVarint(bytes_));
}

bool ThriftReader::nextField(Int64& id) {
    const UInt8 byte = takeByte(bytes_);
    type_ = static_cast<ThriftType>(byte % 16);
    if (type_ == ThriftType::None) return false;
    id = byte >= 16 ? id + (byte / 16) : takeSignedVarint(bytes_);
    return true;
}

std::pair<ThriftType, size_t> ThriftReader::startList() {
    take(type_ == ThriftType::Set ? ThriftType::Set : ThriftType::List);
    const UInt8 byte = takeByte(bytes_);
    const size_t size = byte / 16 <= kShortList ? byte / 16 : takeVarint(bytes_);
    if (size > bytes_.size()) failDamaged("it ends too soon");
    return {static_cast<ThriftType>(byte % 16), size};
}

void ThriftReader::startElement(ThriftType type) {
    type_ = type;
    if (type <= ThriftType::False) type_ = takeByte(bytes_) == 1 ? ThriftType::True : ThriftType::False;
}

void ThriftReader::skip() {
    if (type_ <= ThriftType::False) return;
    if (type_ <= ThriftType::I64) {
        integer();
    } else if (type_ <= ThriftType::Binary) {
        takeBytes(bytes_, type_ == ThriftType::Double ? sizeof(Float64) : takeVarint(bytes_));
    } else if (++depth_ > kMaxDepth || type_ == ThriftType::Map) {
        failDamaged("its metadata nests as none does");
    } else {
        type_ == ThriftType::Struct ? fields([](Int64 /*id*/) {}) : elements([] {});
        --depth_;
    }
    type_ = ThriftType::None;
}

void ThriftWriter::startField(int id, ThriftType type) {
    if (id == kElement) return;
    const int step = id - std::exchange(lastId_, id);
    out_.write<UInt8>((step <= kShortStep ? step * 16 : 0) + std::to_underlying(type));
    if (step > kShortStep) out_.writeVarint(toZigzag(id));
}

void ThriftWriter::startList(int id, ThriftType type, size_t size) {
    startField(id, ThriftType::List);
    out_.write<UInt8>((std::min(size, kShortList + 1) * 16) + std::to_underlying(type));
    if (size > kShortList) out_.writeVarint(size);
}

void ThriftWriter::integer(int id, ThriftType type, Int64 value) {
    startField(id, type);
    if (type == ThriftType::I8) {
        out_.write(static_cast<Int8>(value));
    } else {
        out_.writeVarint(toZigzag(value));
    }
}

void ThriftWriter::boolean(int id, bool value) {
    const ThriftType type = value ? ThriftType::True : ThriftType::False;
    startField(id, type);
    if (id == kElement) out_.write(type);
}

void ThriftWriter::binary(int id, std::string_view bytes) {
    startField(id, ThriftType::Binary);
    out_.writeString(bytes);
}

std::string ThriftWriter::finish() {
    out_.write(ThriftType::None);
    return {bytes_.begin(), bytes_.end()};
}

}  // namespace millrace::pq
