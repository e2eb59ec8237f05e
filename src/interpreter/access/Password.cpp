#include "interpreter/access/Password.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include "base/Error.h"
#include "base/Module.h"

namespace millrace {
namespace {

using Digest = Password::Digest;

constexpr int kRounds = 600'000;
constexpr int kMostRounds = 10'000'000;

/// Slow checks take turns, so that a flood of wrong passwords occupies only one core.
std::mutex slowChecks;

std::string textOf(const Digest& digest) { return {digest.begin(), digest.end()}; }

std::string randomBytes() {
    Digest bytes{};
    if (getentropy(bytes.data(), bytes.size()) != 0) {
        fail(ErrorCode::SYSTEM_ERROR, "The system gives no random numbers");
    }
    return textOf(bytes);
}

/// No client knows a salt, so the time that two digests take to compare tells it nothing.
Digest digestOf(std::string_view password, std::string_view salt, int rounds) {
    static const auto derive = moduleExport<Password::Derivation>("digest", "kDerivePassword");
    return derive(password, salt, rounds);
}

Digest quickDigest(std::string_view password) {
    static const std::string key = randomBytes();
    return digestOf(password, key, 1);
}

}  // namespace

std::string Password::hash(std::string_view password) {
    const std::string salt = randomBytes();
    return fmt::format("{}:{}:{}", kRounds, absl::Base64Escape(salt),
                       absl::Base64Escape(textOf(digestOf(password, salt, kRounds))));
}

void Password::pretendToCheck(std::string_view password) {
    const std::scoped_lock turn(slowChecks);
    digestOf(password, randomBytes(), kRounds);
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
    return remembered_ == quick;
}

bool Password::matches(std::string_view password) const {
    const Digest quick = quickDigest(password);
    if (isRemembered(quick)) return true;
    const std::scoped_lock turn(slowChecks);
    if (isRemembered(quick)) return true;
    if (textOf(digestOf(password, salt_, rounds_)) != digest_) return false;
    const std::scoped_lock lock(mutex_);
    remembered_ = quick;
    return true;
}

}  // namespace millrace
