#pragma once

#include "Http.h"
#include "storage/file/ObjectStore.h"
#include "storage/outside/OutsideTable.h"

namespace millrace::http {

/// Removes `headers(...)` from a call, and gives them as a Request takes them.
std::vector<std::string> takeHeaders(OutsideCall& call);

/// How one object is asked for.
struct Origin {
    /// For errors.
    std::string name;
    Limits limits;
    /// Sends a GET, with a further header unless that is empty. Thread-safe.
    std::function<ExchangePtr(const std::string& header)> get;
    /// Throws the Error for a response that is a refusal.
    std::function<void(Exchange&)> refuse;
    /// May be null. Throws if a 404 means more than that this one object is missing. Only download() calls it.
    std::function<void(Exchange&)> checkAbsence;
};

/// ObjectStore::open() over HTTP. A transfer that breaks goes on from the byte that it had reached, if the server can
/// show that the object has not changed, and otherwise fails. Random access takes a request for each range.
ByteSourcePtr download(Origin origin, StoredObject& object, ObjectStore::Access access);

}  // namespace millrace::http
