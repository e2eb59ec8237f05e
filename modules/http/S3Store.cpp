// s3() and the S3 engine.

#include <random>

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

#include "Bucket.h"
#include "Download.h"
#include "base/Cancellation.h"
#include "columns/text/ValueText.h"
#include "storage/file/Globs.h"
#include "storage/file/ObjectTable.h"
#include "storage/file/PartitionPaths.h"

namespace millrace::http {
namespace {

constexpr long kPreconditionFailed = 412;

using BucketPtr = std::shared_ptr<const Bucket>;

/// An object that is small is put whole, and any other in parts. Neither shows before finish().
class S3Upload final : public ByteSink {
public:
    S3Upload(BucketPtr bucket, std::string key, bool replaces, size_t partBytes)
        : bucket_(std::move(bucket)), key_(std::move(key)), replaces_(replaces), partBytes_(partBytes) {}
    S3Upload(const S3Upload&) = delete;
    S3Upload& operator=(const S3Upload&) = delete;

    /// The store charges for parts until it is told to drop them.
    ~S3Upload() override {
        if (uploadId_.empty()) return;
        try {
            constexpr double kMostSeconds = 2;
            const auto briefly = std::make_shared<Cancellation>(kMostSeconds);
            const CancellationScope scope(briefly);
            Limits once = bucket_->limits();
            once.tries = 1;
            bucket_->send(key_, {.method = "DELETE", .url = uploadQuery()}, once);
        } catch (...) {  // NOLINT(bugprone-empty-catch): the statement is already failing for another cause.
        }
    }

    void write(std::string_view bytes) override {
        while (!bytes.empty()) {
            if (pending_.size() == partBytes_) sendPart();
            const std::string_view taken = bytes.substr(0, partBytes_ - pending_.size());
            pending_.append(taken);
            bytes.remove_prefix(taken.size());
        }
    }

    void finish() override {
        if (!uploadId_.empty()) sendPart();
        try {
            if (uploadId_.empty()) {
                putWhole();
            } else {
                joinParts();
            }
        } catch (const Error& error) {
            // If only the answer was lost, the next try was refused because of the first.
            if (error.code() != ErrorCode::S3_ERROR || !hasArrived()) throw;
        }
        uploadId_.clear();
    }

private:
    static constexpr const char* kMarkHeader = "x-amz-meta-millrace-upload";

    std::string uploadQuery() const { return "uploadId=" + escape(uploadId_); }
    std::string markHeader() const { return fmt::format("{}: {}", kMarkHeader, mark_); }
    bool hasArrived() const { return bucket_->send(key_, {.method = "HEAD"})->header(kMarkHeader) == mark_; }

    Request lastRequest(Request request, std::string_view body) const {
        if (!replaces_) request.headers.emplace_back("If-None-Match: *");
        request.setBody(body);
        return request;
    }

    void putWhole() const {
        const ExchangePtr response =
            bucket_->send(key_, lastRequest({.method = "PUT", .headers = {markHeader()}}, std::string_view(pending_)));
        if (response->status() == kPreconditionFailed)
            fail(ErrorCode::S3_ERROR, "{} was made by someone else in the meantime", bucket_->pathOf(key_));
        if (!response->succeeded()) bucket_->refuse(key_, *response);
    }

    void sendPart() {
        if (uploadId_.empty()) {
            Request begin{.method = "POST", .url = "uploads=", .headers = {markHeader()}};
            begin.setBody({});
            uploadId_ = bucket_->ask(key_, begin).document_element().child_value("UploadId");
            if (uploadId_.empty()) fail(ErrorCode::S3_ERROR, "S3 began no upload of {}", bucket_->pathOf(key_));
        }
        Request request{.method = "PUT", .url = fmt::format("partNumber={}&{}", tags_.size() + 1, uploadQuery())};
        request.setBody(std::string_view(pending_));
        const ExchangePtr response = bucket_->send(key_, request);
        if (!response->succeeded()) bucket_->refuse(key_, *response);
        tags_.push_back(response->header("ETag"));
        pending_.clear();
        // An object has at most 10,000 parts.
        constexpr size_t kPartsOfOneSize = 1000;
        if (tags_.size() % kPartsOfOneSize == 0) partBytes_ *= 2;
    }

    void joinParts() const {
        std::string list = "<CompleteMultipartUpload>";
        for (const auto& [index, tag] : tags_ | std::views::enumerate) {
            list += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", index + 1,
                                valueText(Value(tag), TypeId::String, TextStyle::Xml));
        }
        list += "</CompleteMultipartUpload>";
        bucket_->ask(key_, lastRequest({.method = "POST", .url = uploadQuery()}, list));
    }

    BucketPtr bucket_;
    std::string key_;
    bool replaces_;
    size_t partBytes_;
    /// Tells this upload's object from another's.
    std::string mark_ = fmt::format("{:08x}{:08x}", std::random_device()(), std::random_device()());
    PodVector<char> pending_;
    /// Empty unless parts have been sent and not yet joined.
    std::string uploadId_;
    std::vector<std::string> tags_;
};

StoredObject listedObject(const pugi::xml_node& entry, bool isEncoded) {
    const std::string key = entry.child_value("Key");
    StoredObject object{.name = isEncoded ? percentDecoded(absl::StrReplaceAll(key, {{"+", " "}})) : key,
                        .size = entry.child("Size").text().as_ullong()};
    if (absl::Time time; absl::ParseTime(absl::RFC3339_full, entry.child_value("LastModified"), &time, nullptr))
        object.modified = absl::ToUnixSeconds(time);
    return object;
}

class S3Store final : public ObjectStore {
public:
    S3Store(BucketPtr bucket, const Settings& settings)
        : ObjectStore({.engine = "S3",
                       .isRemote = true,
                       .partitionsByFolder = true,
                       .replaceSetting = "s3_truncate_on_insert",
                       .newNameSetting = "s3_create_new_file_on_insert",
                       .skipEmptySetting = "s3_skip_empty_files"}),
          bucket_(std::move(bucket)),
          settings_(settings) {}

    std::vector<StoredObject> match(const std::string& pattern) const override {
        requireKey(pattern);
        // A range of numbers may have gaps.
        const bool mayBeMissing =
            settings_.flag("s3_ignore_file_doesnt_exist") || (pattern.contains('{') && pattern.contains(".."));
        std::vector<StoredObject> objects;
        for (const std::string& choice : expandBraces(pattern)) {
            if (hasWildcards(choice)) {
                list(choice, objects);
            } else {
                objects.push_back({.name = choice, .mayBeMissing = mayBeMissing});
            }
        }
        if (hasWildcards(pattern)) dropRepeats(objects);
        if (objects.empty() && settings_.flag("s3_throw_on_zero_files_match"))
            fail(ErrorCode::FILE_DOESNT_EXIST, "No object matches {}", pathOf(pattern));
        return objects;
    }

    ByteSourcePtr open(StoredObject& object, Access access) const override {
        const auto get = [bucket = bucket_, key = object.name](const std::string& header) {
            return bucket->send(key, {.headers = std::vector(header.empty() ? 0 : 1, header)});
        };
        const auto refuse = [bucket = bucket_, key = object.name](Exchange& response) {
            bucket->refuse(key, response);
        };
        const auto checkAbsence = [&](Exchange& response) { bucket_->checkExists(object.name, response); };
        return download({pathOf(object.name), bucket_->limits(), get, refuse, checkAbsence}, object, access);
    }

    std::optional<StoredObject> find(const std::string& name) const override {
        // A user who may only write cannot ask. The upload's own condition then protects the object.
        const ExchangePtr response = bucket_->send(name, {.method = "HEAD"});
        return response->succeeded() ? std::optional(StoredObject{.name = name}) : std::nullopt;
    }

    ByteSinkPtr create(const std::string& name, IfFileExists ifExists, const Content& /*content*/) const override {
        requireKey(name);
        constexpr UInt64 kLeastPartBytes = 5 << 20;
        const size_t partBytes = std::max(settings_.number("s3_min_upload_part_size"), kLeastPartBytes);
        return std::make_shared<S3Upload>(bucket_, name, ifExists == IfFileExists::Replace, partBytes);
    }

    std::string pathOf(const std::string& name) const override { return bucket_->pathOf(name); }

private:
    void requireKey(const std::string& key) const {
        if (key.empty()) fail(ErrorCode::BAD_ARGUMENTS, "The address of {} has no key", pathOf({}));
    }

    void list(const std::string& pattern, std::vector<StoredObject>& found) const {
        const size_t wildcard = pattern.find_first_of("*?");
        const std::vector<std::string> parts = splitPattern(pattern);
        const bool descends = pattern.contains("**") || pattern.find('/', wildcard) != std::string::npos;
        const std::string query = fmt::format("list-type=2&encoding-type=url&max-keys={}&prefix={}{}",
                                              std::max<UInt64>(settings_.number("s3_list_object_keys_size"), 1),
                                              escape(pattern.substr(0, wildcard)), descends ? "" : "&delimiter=%2F");
        for (std::string token;;) {
            const pugi::xml_document page =
                bucket_->ask({}, {.url = token.empty() ? query : query + "&continuation-token=" + escape(token)});
            const pugi::xml_node result = page.child("ListBucketResult");
            const bool isEncoded = std::string_view(result.child_value("EncodingType")) == "url";
            for (const pugi::xml_node& entry : result.children("Contents")) {
                StoredObject object = listedObject(entry, isEncoded);
                if (!object.name.ends_with('/') && matchesPath(parts, object.name)) found.push_back(std::move(object));
            }
            if (!result.empty() && !result.child("IsTruncated").text().as_bool()) return;
            const std::string previous = std::exchange(token, result.child_value("NextContinuationToken"));
            if (token.empty() || token == previous)
                fail(ErrorCode::S3_ERROR, "The listing of {} is not one that S3 would give", pathOf(pattern));
        }
    }

    BucketPtr bucket_;
    Settings settings_;
};

S3Credentials takeCredentials(OutsideCall& call) {
    const auto isKeyNext = [&] { return !call.arguments.empty() && !endsS3Credentials(call.arguments[0]); };
    if (!call.arguments.empty() && absl::EqualsIgnoreCase(call.arguments[0], "NOSIGN")) {
        call.arguments.erase(call.arguments.begin());
        return {};
    }
    if (call.take("no_sign_request").value_or("0") != "0") return {};
    if (!call.named.contains("access_key_id") && !(isKeyNext() && call.arguments.size() > 1)) {
        if (isKeyNext())
            fail(ErrorCode::BAD_ARGUMENTS, "The second argument of {} is not a format, nor a key with its secret",
                 call.name);
        return {fromEnvironment({"AWS_ACCESS_KEY_ID"}), fromEnvironment({"AWS_SECRET_ACCESS_KEY"}),
                fromEnvironment({"AWS_SESSION_TOKEN"})};
    }
    S3Credentials credentials{.keyId = call.require("access_key_id"), .secret = call.require("secret_access_key")};
    credentials.sessionToken = (isKeyNext() ? call.takeNext("session_token") : call.take("session_token")).value_or("");
    return credentials;
}

ObjectLocation locate(OutsideCall& call) {
    const S3Address address = S3Address::parse(call.require("url"));
    S3Credentials credentials = takeCredentials(call);
    const auto bucket = std::make_shared<Bucket>(address, std::move(credentials), takeHeaders(call), call.settings);
    return {std::make_shared<S3Store>(bucket, call.settings), address.key};
}

TablePtr makeS3Table(OutsideCall call) {
    ObjectLocation location = locate(call);
    return makeObjectTable(std::move(location), std::move(call));
}

}  // namespace

extern "C" const OutsideFactory kS3Table = makeS3Table;
extern "C" const ObjectLocator kS3Location = locate;

}  // namespace millrace::http
