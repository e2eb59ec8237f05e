#include "functions/scalar/hash/Digest.h"

// For the functions of single algorithms.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/evp.h>
#include <openssl/md5.h>
#include <openssl/sha.h>

#include "base/Error.h"

namespace millrace {
namespace {

/// A digest of 64-byte blocks, whose context begins with the words of its result. OpenSSL's own last step clears and
/// copies so much that a short text would take half as long again, so the last block is padded here.
template <class Context, auto Start, auto Add, auto AddBlock, size_t Size, std::endian Order>
Digest blockDigest() {
    const auto compute = [](std::string_view bytes, char* out) {
        constexpr size_t kBlock = 64;
        const auto ordered = [](auto word) { return Order == std::endian::native ? word : std::byteswap(word); };
        Context context;
        Start(&context);
        const size_t rest = bytes.size() % kBlock;
        if (bytes.size() >= kBlock) Add(&context, bytes.data(), bytes.size() - rest);

        std::array<unsigned char, kBlock> last{};
        bytes.copy(reinterpret_cast<char*>(last.data()), rest, bytes.size() - rest);
        last[rest] = 0x80;
        const UInt64 bits = ordered(UInt64{bytes.size()} * 8);
        if (rest >= kBlock - sizeof(bits)) {
            AddBlock(&context, last.data());
            last = {};
        }
        std::memcpy(&last[kBlock - sizeof(bits)], &bits, sizeof(bits));
        AddBlock(&context, last.data());

        std::array<UInt32, Size / sizeof(UInt32)> words;
        std::memcpy(words.data(), &context, Size);
        for (UInt32& word : words) word = ordered(word);
        std::memcpy(out, words.data(), Size);
    };
    return {.size = Size, .compute = compute};
}

Digest findDigest(const char* name) {
    using enum std::endian;
    const std::string_view wanted = name;
    if (wanted == "MD5") return blockDigest<MD5_CTX, MD5_Init, MD5_Update, MD5_Transform, MD5_DIGEST_LENGTH, little>();
    if (wanted == "SHA-1")
        return blockDigest<SHA_CTX, SHA1_Init, SHA1_Update, SHA1_Transform, SHA_DIGEST_LENGTH, big>();
    if (wanted == "SHA-224")
        return blockDigest<SHA256_CTX, SHA224_Init, SHA224_Update, SHA256_Transform, SHA224_DIGEST_LENGTH, big>();
    if (wanted == "SHA-256")
        return blockDigest<SHA256_CTX, SHA256_Init, SHA256_Update, SHA256_Transform, SHA256_DIGEST_LENGTH, big>();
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
