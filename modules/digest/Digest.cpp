#include "functions/scalar/hash/Digest.h"

// For MD5's own functions.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/evp.h>
#include <openssl/md5.h>

#include "base/Error.h"

namespace millrace {
namespace {

/// The general interface would add a third to the time of a short text.
void computeMd5(std::string_view bytes, char* out) {
    MD5_CTX context;
    MD5_Init(&context);
    MD5_Update(&context, bytes.data(), bytes.size());
    MD5_Final(reinterpret_cast<unsigned char*>(out), &context);
}

Digest findDigest(const char* name) {
    if (std::string_view(name) == "MD5") return {.size = MD5_DIGEST_LENGTH, .compute = computeMd5};
    const std::shared_ptr<EVP_MD> algorithm(EVP_MD_fetch(nullptr, name, nullptr), EVP_MD_free);
    if (!algorithm) fail(ErrorCode::NOT_IMPLEMENTED, "OpenSSL does not provide the digest {}", name);
    const auto compute = [algorithm](std::string_view bytes, char* out) {
        thread_local const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> kContext(EVP_MD_CTX_new(),
                                                                                       EVP_MD_CTX_free);
        if (EVP_DigestInit_ex2(kContext.get(), algorithm.get(), nullptr) != 1 ||
            EVP_DigestUpdate(kContext.get(), bytes.data(), bytes.size()) != 1 ||
            EVP_DigestFinal_ex(kContext.get(), reinterpret_cast<unsigned char*>(out), nullptr) != 1) {
            fail(ErrorCode::STD_EXCEPTION, "OpenSSL failed to compute a digest");
        }
    };
    return {.size = static_cast<size_t>(EVP_MD_get_size(algorithm.get())), .compute = compute};
}

}  // namespace

extern "C" const DigestFinder kFindDigest = findDigest;

}  // namespace millrace
