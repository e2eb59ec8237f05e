#include "functions/aggregate/Bitmap.h"

#include "base/Error.h"
#include "columns/Accumulator.h"

namespace millrace {
namespace {

enum class Form : UInt8 { NoRows, Roaring, Listed };
constexpr size_t kMostListed = 32;

void writeListed(std::span<const UInt64> members, ByteWriter& out) {
    out.write(Form::Listed);
    out.writeVarint(members.size());
    out.writeBytes({reinterpret_cast<const char*>(members.data()), members.size_bytes()});
}

/// What follows the form.
void readListed(ByteReader& in, PodVector<UInt64>& members) {
    members.resize(in.readCount(sizeof(UInt64)));
    in.readBytes(members.sizeInBytes()).copy(reinterpret_cast<char*>(members.data()), members.sizeInBytes());
    if (std::ranges::adjacent_find(members, std::greater_equal<>()) != members.end()) {
        fail(ErrorCode::INCORRECT_DATA, "A bitmap is damaged: its members are out of order");
    }
}

}  // namespace

std::optional<Bitmap> Bitmap::read(ByteReader& in) {
    const auto form = in.read<Form>();
    if (form == Form::NoRows) return std::nullopt;
    Bitmap bitmap;
    if (form == Form::Listed) {
        PodVector<UInt64> members;
        readListed(in, members);
        bitmap.add(members);
        return bitmap;
    }
    const std::string_view bytes = in.readString();
    bitmap.bits_.reset(roaring64_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()));
    const char* reason = "it is cut short";
    if (!bitmap.bits_ || !roaring64_bitmap_internal_validate(bitmap.get(), &reason)) {
        fail(ErrorCode::INCORRECT_DATA, "A bitmap is damaged: {}", reason);
    }
    return bitmap;
}

void Bitmap::write(ByteWriter& out) const {
    if (const size_t count = size(); count <= kMostListed) {
        std::array<UInt64, kMostListed> members;
        roaring64_bitmap_to_uint64_array(get(), members.data());
        return writeListed({members.data(), count}, out);
    }
    PodVector<char> bytes(roaring64_bitmap_portable_size_in_bytes(get()));
    out.write(Form::Roaring);
    out.writeString({bytes.data(), roaring64_bitmap_portable_serialize(get(), bytes.data())});
}

void BitmapValue::read(std::string_view value) {
    members_.clear();
    bitmap_.reset();
    isListed_ = true;
    if (value.empty()) return;
    ByteReader in(value);
    if (in.read<UInt8>() != kStateVersion) fail(ErrorCode::UNKNOWN_FORMAT_VERSION, "A bitmap is of an unknown version");
    if (in.rest().starts_with(static_cast<char>(Form::Listed))) {
        in.read<Form>();
        return readListed(in, members_);
    }
    bitmap_ = Bitmap::read(in);
    isListed_ = !bitmap_;
}

std::span<const UInt64> BitmapValue::members() {
    if (!isListed_ && members_.empty()) {
        members_.resize(bitmap_->size());
        roaring64_bitmap_to_uint64_array(bitmap_->get(), members_.data());
    }
    return members_;
}

const Bitmap& BitmapValue::bitmap() {
    if (!bitmap_) bitmap_.emplace().add(members_);
    return *bitmap_;
}

void appendBitmap(const Bitmap& bitmap, ColumnBuilder& column) {
    ByteWriter out(column.bytes());
    out.write(kStateVersion);
    bitmap.write(out);
    column.endString();
}

void appendBitmap(std::span<const UInt64> members, ColumnBuilder& column) {
    if (members.size() > kMostListed) {
        Bitmap bitmap;
        bitmap.add(members);
        return appendBitmap(bitmap, column);
    }
    ByteWriter out(column.bytes());
    out.write(kStateVersion);
    writeListed(members, out);
    column.endString();
}

}  // namespace millrace
