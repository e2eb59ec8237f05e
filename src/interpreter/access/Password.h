#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace millrace {

/// A slow, salted hash of a password: PBKDF2 with SHA-256. Thread-safe.
class Password {
public:
    using Digest = std::array<unsigned char, 32>;
    /// What the digest module exports.
    using Derivation = Digest (*)(std::string_view password, std::string_view salt, int rounds);

    /// Hashes a password with a new salt, and gives the text to construct this from.
    static std::string hash(std::string_view password);
    /// Takes as long as matches() does to refuse, for a user who does not exist.
    static void pretendToCheck(std::string_view password);

    /// Fails with BAD_ARGUMENTS unless the text has the form that hash() gives.
    explicit Password(std::string text);

    const std::string& text() const { return text_; }
    /// Slow until the right password has been given once, and always slow for a wrong one.
    bool matches(std::string_view password) const;

private:
    bool isRemembered(const Digest& quick) const;

    std::string text_;
    int rounds_ = 0;
    std::string salt_;
    std::string digest_;

    mutable std::mutex mutex_;
    /// A quick digest of the right password, under a key that only this process has.
    mutable std::optional<Digest> remembered_;
};

}  // namespace millrace
