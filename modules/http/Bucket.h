#pragma once

#include <mutex>

#include <pugixml.hpp>

#include "Http.h"

namespace millrace::http {

struct S3Credentials {
    /// Empty for requests that are not signed.
    std::string keyId;
    std::string secret;
    std::string sessionToken;
};

/// Where a bucket is.
struct S3Address {
    /// The scheme, the host and the port.
    std::string origin;
    std::string bucket;
    /// The bucket is the first name of the path, and not part of the host's name.
    bool isInPath = true;
    std::string region;
    /// What followed the bucket: a key, or a pattern.
    std::string key;

    /// Of `s3://bucket/key`, `https://bucket.s3.region.amazonaws.com/key` or `http://host/bucket/key`.
    static S3Address parse(const std::string& url);
};

/// The value of the first of these environment variables that has one. A server's statements see none.
std::string fromEnvironment(std::initializer_list<const char*> names);

/// Sends requests to one bucket of S3, or of a store that speaks its protocol. Thread-safe.
class Bucket {
public:
    Bucket(S3Address address, S3Credentials credentials, std::vector<std::string> headers, const Settings& settings);

    const Limits& limits() const { return limits_; }
    /// `bucket/key`
    std::string pathOf(std::string_view key) const { return fmt::format("{}/{}", address_.bucket, key); }

    /// Completes `request`, whose `url` holds only the query, if there is one.
    ExchangePtr send(std::string_view key, Request request) const { return send(key, std::move(request), limits_); }
    ExchangePtr send(std::string_view key, Request request, const Limits& limits) const;
    /// Sends a request whose answer is XML, and fails if that is a refusal.
    pugi::xml_document ask(std::string_view key, const Request& request) const;
    /// Throws the Error that a response describes.
    [[noreturn]] void refuse(std::string_view key, Exchange& response) const;
    /// Refuses if the 404 for a key says that the bucket itself is missing.
    void checkExists(std::string_view key, Exchange& notFound) const;

private:
    [[noreturn]] void refuse(std::string_view key, long status, const pugi::xml_document& body) const;

    S3Address address_;
    S3Credentials credentials_;
    std::vector<std::string> headers_;
    Limits limits_;
    /// The region that the store has said the bucket is in.
    mutable std::mutex mutex_;
    mutable std::string region_;
};

}  // namespace millrace::http
