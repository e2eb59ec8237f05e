#include "functions/aggregate/Bitmap.h"

#include <hwy/contrib/sort/vqsort.h>

#include "columns/StateAccumulator.h"
#include "functions/aggregate/DerivedArguments.h"

namespace millrace {
namespace {

void requireAscending(std::span<const UInt64> members) {
    if (std::ranges::adjacent_find(members, std::greater_equal<>()) != members.end()) {
        fail(ErrorCode::INCORRECT_DATA, "A bitmap is damaged: its members are out of order");
    }
}

}  // namespace

void makeMembers(PodVector<UInt64>& numbers) {
    if (numbers.size() < 2) return;
    hwy::VQSort(numbers.data(), numbers.size(), hwy::SortAscending());
    UInt64* last = numbers.data();
    for (UInt64 previous = *last; const UInt64 number : numbers) {
        last += number != std::exchange(previous, number) ? 1 : 0;
        *last = number;
    }
    numbers.resize(last - numbers.data() + 1);
}

bool readListed(ByteReader& in, PodVector<UInt64>& members) {
    if (!in.rest().starts_with(static_cast<char>(BitmapForm::Listed))) return false;
    in.read<BitmapForm>();
    readVector(members, in);
    requireAscending(members);
    return true;
}

void writeMembers(std::span<const UInt64> members, ByteWriter& out) {
    if (members.size() > kMostListedMembers) {
        Bitmap bitmap;
        bitmap.add(members);
        return bitmap.write(out);
    }
    out.write(BitmapForm::Listed);
    out.writeVarint(members.size());
    out.writeBytes({reinterpret_cast<const char*>(members.data()), members.size_bytes()});
}

std::optional<Bitmap> Bitmap::read(ByteReader& in) {
    Bitmap bitmap;
    if (PodVector<UInt64> members; readListed(in, members)) {
        bitmap.add(members);
        return bitmap;
    }
    if (in.read<BitmapForm>() == BitmapForm::NoRows) return std::nullopt;
    const std::string_view bytes = in.readString();
    bitmap.bits_.reset(roaring64_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()));
    const char* reason = "it is cut short";
    if (!bitmap.bits_ || !roaring64_bitmap_internal_validate(bitmap.get(), &reason)) {
        fail(ErrorCode::INCORRECT_DATA, "A bitmap is damaged: {}", reason);
    }
    return bitmap;
}

void Bitmap::write(ByteWriter& out) const {
    if (const size_t count = size(); count <= kMostListedMembers) {
        std::array<UInt64, kMostListedMembers> members;
        roaring64_bitmap_to_uint64_array(get(), members.data());
        return writeMembers({members.data(), count}, out);
    }
    PodVector<char> bytes(roaring64_bitmap_portable_size_in_bytes(get()));
    out.write(BitmapForm::Roaring);
    out.writeString({bytes.data(), roaring64_bitmap_portable_serialize(get(), bytes.data())});
}

void BitmapValue::readUnlisted(std::string_view value) {
    bitmap_.reset();
    if (ByteReader in(value); !in.atEnd()) {
        if (in.read<UInt8>() != kStateVersion) {
            fail(ErrorCode::UNKNOWN_FORMAT_VERSION, "A bitmap is of an unknown version");
        }
        bitmap_ = Bitmap::read(in);
    }
    hasBitmap_ = bitmap_.has_value();
    isListed_ = !hasBitmap_;
    listedCount_ = 0;
}

UInt64 BitmapValue::countShared(const Bitmap& other) const {
    if (!isListed_) return roaring64_bitmap_and_cardinality(bitmap_->get(), other.get());
    UInt64 shared = 0;
    for (size_t i = 0; i < listedCount_; ++i) shared += other.contains(memberAt(listed_, i)) ? 1 : 0;
    return shared;
}

std::span<const UInt64> BitmapValue::members() {
    if (!std::exchange(hasMembers_, true)) {
        members_.clear();
        appendMembers(members_);
        requireAscending(members_);
    }
    return members_;
}

const Bitmap& BitmapValue::bitmap() {
    if (!std::exchange(hasBitmap_, true)) bitmap_.emplace().add(members());
    return *bitmap_;
}

void appendBitmap(const Bitmap& bitmap, ColumnBuilder& column) {
    ByteWriter out(column.bytes());
    out.write(kStateVersion);
    bitmap.write(out);
    column.endString();
}

void appendBitmap(std::span<const UInt64> members, ColumnBuilder& column) {
    ByteWriter out(column.bytes());
    out.write(kStateVersion);
    writeMembers(members, out);
    column.endString();
}

bool fitsBitmap(const DataType& type) { return type.isInteger() && type.width() <= sizeof(UInt64); }

ExprPtr bitsOf(const Call& call, size_t index) {
    const DataType type = call.type(index);
    call.require(index, fitsBitmap(type), "an integer of at most 64 bits");
    return storedNumber(
        relabel(call[index], DataType::integer(false, type.width()).nullable(call[index]->type.isNullable())),
        TypeId::UInt64, call.context());
}

DataType memberType(const Call& call, size_t index) {
    const auto isBitmap = [](const DataType& type) {
        return type.is(TypeId::AggregateFunction) && type.aggregateName().starts_with("groupBitmap") &&
               !type.children().empty();
    };
    DataType type = call.type(index);
    call.require(index, isBitmap(type), "a bitmap");
    while (isBitmap(type)) type = DataType(type.children()[0]);
    call.require(index, fitsBitmap(type) && !type.isNullable(), "a bitmap of integers that are not Nullable");
    return type;
}

}  // namespace millrace
