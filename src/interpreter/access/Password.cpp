#include "interpreter/access/Password.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include "base/Error.h"

namespace millrace {
namespace {

using Digest = Password::Digest;

constexpr int kRounds = 600'000;
constexpr int kMostRounds = 10'000'000;

/// Slow checks take turns, so that a flood of wrong passwords occupies only one core.
std::mutex slowChecks;

void require(bool succeeded) {
    if (!succeeded) fail(ErrorCode::LOGICAL_ERROR, "OpenSSL could not hash a password");
}

const unsigned char* bytesOf(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
std::string textOf(const Digest& digest) { return {digest.begin(), digest.end()}; }

std::string randomBytes() {
    Digest bytes{};
    require(RAND_bytes(bytes.data(), bytes.size()) == 1);
    return textOf(bytes);
}

Digest slowDigest(std::string_view password, std::string_view salt, int rounds) {
    Digest digest{};
    require(PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()), bytesOf(salt),
                              static_cast<int>(salt.size()), rounds, EVP_sha256(), digest.size(), digest.data()) == 1);
    return digest;
}

Digest quickDigest(std::string_view password) {
    static const std::string key = randomBytes();
    Digest digest{};
    require(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytesOf(password), password.size(),
                 digest.data(), nullptr) != nullptr);
    return digest;
}

}  // namespace

std::string Password::hash(std::string_view password) {
    const std::string salt = randomBytes();
    return fmt::format("{}:{}:{}", kRounds, absl::Base64Escape(salt),
                       absl::Base64Escape(textOf(slowDigest(password, salt, kRounds))));
}

void Password::pretendToCheck(std::string_view password) {
    const std::scoped_lock turn(slowChecks);
    slowDigest(password, randomBytes(), kRounds);
}

Password::Password(std::string text) : text_(std::move(text)) {
    const std::vector<std::string_view> parts = absl::StrSplit(text_, ':');
    if (parts.size() != 3 || !absl::SimpleAtoi(parts[0], &rounds_) || rounds_ < 1 || rounds_ > kMostRounds ||
        !absl::Base64Unescape(parts[1], &salt_) || !absl::Base64Unescape(parts[2], &digest_) ||
        digest_.size() != sizeof(Digest)) {
        fail(ErrorCode::BAD_ARGUMENTS, "A pbkdf2_hash is written rounds:salt:digest, with the last two in Base64");
    }
}

bool Password::isRemembered(const Digest& quick) const {
    const std::scoped_lock lock(mutex_);
    return remembered_ && CRYPTO_memcmp(remembered_->data(), quick.data(), quick.size()) == 0;
}

bool Password::matches(std::string_view password) const {
    const Digest quick = quickDigest(password);
    if (isRemembered(quick)) return true;
    const std::scoped_lock turn(slowChecks);
    if (isRemembered(quick)) return true;
    if (CRYPTO_memcmp(slowDigest(password, salt_, rounds_).data(), digest_.data(), digest_.size()) != 0) return false;
    const std::scoped_lock lock(mutex_);
    remembered_ = quick;
    return true;
}

}  // namespace millrace
