#include <openssl/evp.h>

#include "base/Error.h"
#include "interpreter/access/Password.h"

namespace millrace {
namespace {

Password::Digest derive(std::string_view password, std::string_view salt, int rounds) {
    Password::Digest digest{};
    if (PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()),
                          reinterpret_cast<const unsigned char*>(salt.data()), static_cast<int>(salt.size()), rounds,
                          EVP_sha256(), digest.size(), digest.data()) != 1) {
        fail(ErrorCode::STD_EXCEPTION, "OpenSSL could not hash a password");
    }
    return digest;
}

}  // namespace

extern "C" const Password::Derivation kDerivePassword = derive;

}  // namespace millrace
