#include "storage/encoding/StoredBytes.h"

#include <xxhash.h>

#include "base/Error.h"

namespace millrace {

UInt64 checksumOf(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

void StoredBytes::read(UInt64 offset, std::span<char> into) const {
    if (file_) return file_->readAt(offset, into);
    if (offset > bytes_.size() || into.size() > bytes_.size() - offset) {
        fail(ErrorCode::CORRUPTED_DATA, "The file {} ends before byte {}", name_, offset + into.size());
    }
    std::copy_n(bytes_.data() + offset, into.size(), into.data());
}

void StoredBytes::verify(std::string_view bytes, UInt64 checksum, UInt64 offset) const {
    if (checksumOf(bytes) == checksum) return;
    fail(ErrorCode::CHECKSUM_DOESNT_MATCH, "The file {} is damaged: the {} bytes at {} do not match their checksum",
         name_, bytes.size(), offset);
}

}  // namespace millrace
